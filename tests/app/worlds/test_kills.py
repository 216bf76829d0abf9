"""After kill -9 at any step, a change is whole or absent, and whole if it was acknowledged."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

OLD = {"w": ["Gold", "Iron"]}
AFTER = {
    "onboard": OLD | {"new": ["Tin", "Zinc"]},
    "replace": {"w": ["Tin", "Zinc"]},
    "edit": {"w": ["Gold", "Iron", "Tin", "Zinc"]},
    "delete": {},
}


def state(api):
    worlds = {world["name"]: world["entity_count"] for world in api.ok("GET", "/worlds")["worlds"]}
    contents = {name: api.ids(name) for name in worlds}
    for name, ids in contents.items():
        assert len(ids) == worlds[name]
        assert [api.candidates(entity_id, world=name)[0] for entity_id in ids] == ids
    return contents


@pytest.mark.slow
@pytest.mark.parametrize("change", AFTER)
def test_a_kill_at_each_step(start, tmp_path, change):
    before = start(worker=False)
    with before.worker():
        before.onboard([{"title": title} for title in OLD["w"]])
    script = Path(__file__).with_name("kill_at_each_step.py")
    environment = os.environ | {"TOKENIZERS_PARALLELISM": "false"}
    subprocess.run([sys.executable, script, tmp_path / "data", change], check=True, env=environment, timeout=300)
    folders = list(tmp_path.glob("data-*"))
    assert len(folders) > 5
    for folder in folders:
        api = start(worker=False, data=folder)
        assert state(api) in (OLD, AFTER[change])
        api.work()
        final = state(api)
        assert final == (AFTER[change] if (folder / "acknowledged").exists() else OLD), folder.name
        api.service.storage.remove_unused()
        assert len(list((folder / "generations").iterdir())) == len(final)
