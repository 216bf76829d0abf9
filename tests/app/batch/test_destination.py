from pathlib import Path

import pytest
from filelock import FileLock

from worldlink.app.batch import destination
from worldlink.app.library import world

TABLE = "nr,seen\n" + "".join(f"{n},{['sea mill', 'gull', 'x' * 2001][n % 3]}\n" for n in range(9))
COMMAND = ["in.csv", "--name-column", "seen", "-o", "out.csv"]


@pytest.fixture
def interrupt(run, monkeypatch):
    """Stops a run after a batch is written and before that is recorded."""
    monkeypatch.setattr(world, "BATCH_MENTIONS", 4)
    monkeypatch.setattr(world, "CHARACTERS_AS_A_MENTION", 10_000)
    Path("in.csv").write_text(TABLE)

    def interrupt(after_batches):
        record, left = destination.write_whole, iter(range(after_batches))

        def record_or_stop(*arguments):
            if next(left, None) is None:
                raise KeyboardInterrupt
            record(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(destination, "write_whole", record_or_stop)
            assert run(*COMMAND).status == 130
        assert not Path("out.csv").exists()

    return interrupt


def outputs():
    return {path.name: path.read_bytes() for path in Path().glob("out.*")}


@pytest.mark.parametrize("after_batches", range(4))
def test_a_resumed_run_writes_what_a_whole_one_does(run, interrupt, after_batches):
    interrupt(after_batches)
    resumed, written = run(*COMMAND), outputs()
    whole = run(*COMMAND, "--overwrite")
    assert written == outputs() and set(written) == {"out.csv", "out.csv.rejects.jsonl"}
    assert (resumed.status, resumed.said.splitlines()[-1]) == (3, whole.said.splitlines()[-1])
    assert ("Resuming" in resumed.said) == bool(after_batches)


def test_only_the_same_work_is_resumed(run, interrupt):
    interrupt(1)
    assert "options" in run(*COMMAND, "--min-confidence", "0.9").error.detail
    Path("in.csv").write_text(TABLE.replace("0,sea", "0,tide"))
    assert "other input" in run(*COMMAND).error.detail
    Path("in.csv").write_text(TABLE + "9,mended below\n")
    with FileLock("out.csv.partial/lock"):
        assert run(*COMMAND).error.code == "output_in_use"
    assert "Resuming" in run(*COMMAND).said and b"mended below" in outputs()["out.csv"]


def test_an_edited_dictionary_is_other_work(run, interrupt):
    interrupt(1)
    Path("harbour.csv").write_text("Rook\n")
    assert run(*COMMAND).error.code == "cannot_resume"


def test_no_file_is_overwritten_unasked_and_no_input_ever(run):
    Path("out.csv").write_text("kept")
    assert "--overwrite" in run("-o", "out.csv", stdin="mill").error.detail
    assert run("harbour.csv", "-o", "out.csv", "--overwrite").error.code == "column_required"
    assert outputs() == {"out.csv": b"kept"}
    for arguments in (["-o", "harbour.csv"], ["--rejects", "harbour.csv"], [".", "-o", "links.jsonl"]):
        assert "among the files to read" in run(*arguments, "--overwrite", stdin="mill").error.detail


def test_no_input_is_an_empty_table(run):
    assert run("-o", "out.tsv", stdin="").status == 0
    assert Path("out.tsv").read_text("utf-8-sig").startswith("document\tstart")
