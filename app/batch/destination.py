"""Where answers and bad rows go: to a stream, or to a file that appears whole and can be resumed until then."""

import hashlib
import json
import os
import shutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError
from tqdm import tqdm

from worldlink.app.batch.messages import say
from worldlink.app.batch.records import Answer, Record
from worldlink.app.batch.totals import Totals
from worldlink.index.errors import InputError
from worldlink.models.adaptation.folder import write_whole


class Destination(ABC):
    totals: Totals

    def skip_done(self, records: Iterator[Record]) -> None:  # noqa: B027
        """Consumes the records that an earlier run has answered."""

    @abstractmethod
    def write(self, answers: Sequence[Answer], written: bytes) -> None: ...

    def finish(self) -> None:  # noqa: B027
        """All has been written."""


class StandardOutput(Destination):
    def __init__(self, rejects: Path | None, resources: ExitStack) -> None:
        self.totals = Totals()
        self._rejects = resources.enter_context(rejects.open("wb", buffering=0)) if rejects else None

    def write(self, answers: Sequence[Answer], written: bytes) -> None:
        self.totals.add(answers)
        if self._rejects:
            self._rejects.write(_rejected(answers))
        for record, _, _, error in answers:
            if error and not self._rejects:
                say(f"{record.place}: {error.detail}")
        with tqdm.external_write_mode():
            sys.stdout.buffer.write(written)
            sys.stdout.buffer.flush()


class _Progress(BaseModel):
    command: str
    """A digest of all that decides the answers, but for the input."""
    input: str = ""
    """A digest of the records that are done."""
    sizes: tuple[int, int] = (0, 0)
    """Of the answers and of the rejects. Anything beyond is from a batch that was cut short."""
    totals: Totals = Totals()


class ResumableFile(Destination):
    """The work is kept in the folder OUTPUT.partial, and recorded after each batch."""

    def __init__(self, output: Path, rejects: Path, command: str, resources: ExitStack) -> None:
        self._output, self._rejects = output, rejects
        self._folder = output.with_name(f"{output.name}.partial")
        self._folder.mkdir(exist_ok=True)
        self._open = resources.enter_context(ExitStack())
        try:
            self._open.enter_context(FileLock(self._folder / "lock", timeout=0))
        except Timeout:
            raise InputError("output_in_use", f"Another run is writing {output}. Wait, or name another file.") from None
        self._saved = self._folder / "progress.json"
        self._progress = self._earlier(command)
        self.totals, self._input = self._progress.totals, hashlib.sha256()
        self._files = [self._reopen(*file) for file in zip(("answers", "rejects"), self._progress.sizes, strict=True)]
        resources.callback(self._leave_no_empty_folder)

    def skip_done(self, records: Iterator[Record]) -> None:
        """They are compared, not the files, so a pipe can resume, and so can a file that was mended further down."""
        for record in islice(records, self.totals.records):
            self._note(record)
        if self.totals.records and self._input.hexdigest() != self._progress.input:
            raise self._cannot_resume("read other input")

    def write(self, answers: Sequence[Answer], written: bytes) -> None:
        self.totals.add(answers)
        for answer in answers:
            self._note(answer.record)
        for file, content in zip(self._files, (written, _rejected(answers)), strict=True):
            if content:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        self._progress.input = self._input.hexdigest()
        self._progress.sizes = (self._files[0].tell(), self._files[1].tell())
        write_whole(self._saved, self._progress)

    def finish(self) -> None:
        self._open.close()
        if self.totals.set_aside:
            shutil.copyfile(self._folder / "rejects", self._rejects)  # It may be on another disk.
        elif self._rejects.is_file():
            self._rejects.unlink()
        (self._folder / "answers").replace(self._output)
        self._remove_folder()

    def _earlier(self, command: str) -> _Progress:
        if not self._saved.exists():
            return _Progress(command=command)
        try:
            earlier = _Progress.model_validate_json(self._saved.read_bytes())
        except ValidationError:
            raise self._cannot_resume("has lost its record of progress") from None
        if earlier.command != command:
            raise self._cannot_resume("had another dictionary, model or options")
        return earlier

    def _reopen(self, name: str, size: int) -> IO[bytes]:
        file = self._open.enter_context((self._folder / name).open("ab"))
        if file.tell() < size:
            raise self._cannot_resume("has lost a part of its answers")
        file.truncate(size)
        file.seek(size)
        return file

    def _note(self, record: Record) -> None:
        self._input.update(f"{record.place}\0{record.raw}\0".encode(errors="surrogateescape"))

    def _leave_no_empty_folder(self) -> None:
        if self._folder.exists() and not self._saved.exists():
            self._open.close()
            self._remove_folder()

    def _remove_folder(self) -> None:
        """By name, in case the user had a folder so called."""
        for name in (self._saved.name, "answers", "rejects", "lock"):
            (self._folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            self._folder.rmdir()

    def _cannot_resume(self, cause: str) -> InputError:
        remedy = f"Run it as it was to resume, or delete {self._folder} to start again."
        return InputError("cannot_resume", f"The unfinished run for {self._output} {cause}. {remedy}")


def _rejected(answers: Sequence[Answer]) -> bytes:
    rows = ({"id": r.place, "code": e.code, "detail": e.detail, "line": r.raw} for r, _, _, e in answers if e)
    # json, not orjson: it can write the bytes that were not text, as escapes.
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()
