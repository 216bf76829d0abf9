import csv
import io
import json

import pytest
from typer.testing import CliRunner

from worldlink.app.cli import app
from worldlink.app.settings import Settings

DICTIONARY = """\
id,name,aliases,type,description
1,Tide mill,sea mill,building,A mill driven by the rise and fall of the tide
2,Herring gull,,bird,A large grey gull of harbours
3,Café Möwe,,building,A coffee house on the quay
"""


class Ended:
    def __init__(self, result):
        self.status, self.said, self.error, self.written = (
            result.exit_code,
            result.stderr,
            result.exception,
            result.stdout_bytes,
        )

    @property
    def answers(self):
        return [json.loads(line) for line in self.written.splitlines()]

    @property
    def best(self):
        return [[mention["candidates"][0]["id"] for mention in answer["mentions"]] for answer in self.answers]

    def rows(self, separator=","):
        return list(csv.reader(io.StringIO(self.written.decode(), newline=""), delimiter=separator))


@pytest.fixture
def run(user_folder, linker, monkeypatch):
    """Runs the command on the session's linker, which takes longer to load than a test takes."""
    monkeypatch.setattr(Settings, "load_linker", lambda *_, **__: linker)
    monkeypatch.setattr(linker, "close", lambda: None)
    (user_folder / "harbour.csv").write_text(DICTIONARY, encoding="utf-8")

    def run(*arguments, dictionary="harbour.csv", stdin=None):
        return Ended(CliRunner().invoke(app, ["link", dictionary, "--mode", "fast", *arguments], input=stdin))

    return run
