"""The benchmarks still run. Their figures are not judged."""

import subprocess
import sys

import pytest

# `linking` and `indexes` need the peers' libraries and models, which the tests do not install.
TABLES = {
    "interfaces": "Interfaces",
    "clients": "Clients",
    "length": "A text ten times as long",
    "worlds": "Worlds of",
    "restart": "Restart",
    "memory": "Memory under load",
}


@pytest.mark.slow
def test_each_part_prints_its_table(pytestconfig):
    options = ["examples", "--scale", "0.02", "--minutes", "0.02", "--parts", *TABLES]
    command = [sys.executable, "benchmarks/run.py", *options]
    run = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True, timeout=900)
    assert run.returncode == 0, run.stderr
    assert [title for title in TABLES.values() if f"### {title}" not in run.stdout] == []
