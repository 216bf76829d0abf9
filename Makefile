# Each target does its own set-up. Options: `make serve ARGS="--port 9000"`, `make install TORCH=cuda`.
# ONNX Runtime and orjson have no build for a later Python yet.
PYTHON ?= python$(shell cat .python-version)
TORCH ?= auto
BIN := .venv/bin

.PHONY: install serve test test-full bench lint format pins

install: .venv/.dev

serve: .venv/.runtime
	$(BIN)/worldlink serve --example examples/entities.jsonl $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -m "not slow and not servers" $(ARGS)

# Also the tests that start processes or need OpenSearch and PostgreSQL. `scripts/test-servers stop` ends the servers.
test-full: .venv/.dev
	servers="$$(scripts/test-servers start)" && eval "$$servers" && $(BIN)/pytest $(ARGS)

# `make bench WORLDS="DIR DIR"`. Some parts alone: PARTS="linking restart". For the other options: ARGS=--help.
bench: .venv/.benchmarks
	$(BIN)/python benchmarks/run.py $(WORLDS) $(if $(PARTS),--parts $(PARTS)) $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

# Moves the image's dependencies to their latest versions. Run it on Linux, with the Dockerfile's Python.
pins:
	rm -rf build/pins && $(PYTHON) -m venv build/pins
	scripts/install-torch build/pins/bin/python cpu
	build/pins/bin/pip install --quiet --editable .
	echo '# Written by `make pins`. scripts/install-torch pins torch, and torch pins its CUDA libraries.' > docker/requirements.txt
	build/pins/bin/pip list --format freeze --exclude-editable --exclude pip --exclude torch | grep -Ev '^(nvidia|cuda|triton)' >> docker/requirements.txt
	rm -rf build/pins

$(BIN)/pip:
	@command -v $(PYTHON) >/dev/null || { echo 'worldlink needs $(PYTHON). Install it, or name it: make PYTHON=PATH' >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml | $(BIN)/pip
	scripts/install-torch $(BIN)/python $(TORCH)
	$(BIN)/pip install --editable .
	touch $@

.venv/.dev: .venv/.runtime
	$(BIN)/pip install --editable '.[dev]'
	touch $@

.venv/.benchmarks: .venv/.runtime
	$(BIN)/pip install --editable '.[benchmarks]' >&2
	touch $@
