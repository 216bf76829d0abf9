"""Runs the shell and Python blocks of each page in order, in a folder of its own, against one real service.

A block of the kind `output` is what the block before it prints, with … for anything.
A block that cannot run here follows a line such as
`<!-- Not run: needs Docker. See tests/deployment/test_compose.py. -->`, or one that ends in `No test covers it. -->`.
"""

import io
import os
import re
import shutil
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import worldlink
from servers.processes import Process, free_port, run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NOT_RUN = re.compile(r"<!-- Not run: .+\. (?:See (\S+)|No test covers it)\. -->\s*")
SETS_UP = re.compile(r"(?m)^[^#\n]*\b(make \w|docker \w|git \w|pip install|pytest|worldlink (serve|worker))")
RUN, SHOWN = ("sh", "python"), ("", "json", "text", "output")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@dataclass
class Example:
    place: str
    language: str
    code: str
    is_run: bool
    covered_by: str | None
    output: str | None = None


def examples_of(page):
    examples, tokens = [], MarkdownIt().parse(page.read_text("utf-8"))
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type != "fence":
            continue
        place = f"{page.name}:{token.map[0] + 1}"
        assert token.info in RUN + SHOWN, f"{place} would not be run. Make it one of {RUN + SHOWN}."
        if token.info in RUN:
            mark = before and NOT_RUN.fullmatch(before.content)
            examples.append(Example(place, token.info, token.content, not mark, mark and mark[1]))
        elif token.info == "output":
            examples[-1].output = token.content
    return examples


@each_page
def test_an_example_that_is_not_run_names_a_test_that_exists(page):
    for example in examples_of(page):
        assert not example.covered_by or (ROOT / example.covered_by).is_file(), example.place


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("service"), free_port()
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("WORLDLINK_")]:
            if name not in ("WORLDLINK_CACHE", "WORLDLINK_BASE_MODEL"):
                patch.delenv(name)
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        patch.setenv("CURL_HOME", str(folder))
        (folder / ".curlrc").write_text("fail-with-body\nsilent\nshow-error\n")
        with Process(["worldlink", "serve", f"--port={port}"], folder / "log", cwd=folder) as server:
            server.until(lambda: "Uvicorn running" in server.log.read_text())
            yield f"127.0.0.1:{port}"


@pytest.fixture
def fresh_clone(address, tmp_path, monkeypatch):
    """What a reader has after `make serve`."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / ".venv").symlink_to(sys.prefix)
    monkeypatch.chdir(tmp_path)
    with worldlink.Client(f"http://{address}") as client:
        for world in client.worlds():
            client.world(world.name).delete()
        client.create_world("example", "examples/entities.jsonl")


@pytest.mark.slow
@pytest.mark.usefixtures("fresh_clone")
@each_page
def test_the_examples_work(page, address):
    variables = {}
    for example in examples_of(page):
        if not example.is_run:
            continue
        assert not SETS_UP.search(example.code), f"{example.place} installs or starts something. Mark it as not run."
        code = re.sub(r"(localhost|127\.0\.0\.1):8000", address, example.code)
        if example.language == "sh":
            printed = run(["bash", "-euo", "pipefail", "-c", code], input="")
        else:
            with redirect_stdout(io.StringIO()) as stream:
                exec(compile(code, example.place, "exec"), variables)
            printed = stream.getvalue()
        if example.output:
            pattern = ".*".join(map(re.escape, example.output.strip().split("…")))
            assert re.fullmatch(pattern, printed.strip()), f"{example.place} printed:\n{printed}"
