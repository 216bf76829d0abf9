"""What a reader of one format provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property

from worldlink.index.document import LabelledDocument
from worldlink.index.errors import InputError
from worldlink.index.formats.columns import Columns
from worldlink.index.formats.report import ReadReport
from worldlink.index.formats.source import Source
from worldlink.index.formats.unique_ids import Placed


@dataclass
class Reader(ABC):
    source: Source
    columns: Columns
    report: ReadReport
    resources: ExitStack
    """Closed when the reading ends."""

    @cached_property
    def encoding(self) -> str:
        """For the formats that do not fix or declare theirs."""
        encoding = self.report.encoding = self.columns.encoding or self.source.detect_encoding()
        if not self.columns.encoding and not encoding.startswith("utf"):
            self.report.note(f"Took the text for {encoding}. If letters look wrong, give `encoding` in `columns`.")
        return encoding

    @abstractmethod
    def entities(self) -> Iterator[Placed]: ...

    def documents(self) -> Iterator[LabelledDocument]:
        """Called once `entities` is exhausted."""
        return iter(())


@contextmanager
def naming_the_file(source: Source) -> Iterator[None]:
    """Among several files, a line or a row is no place without its file."""
    try:
        yield
    except InputError as error:
        raise InputError(error.code, f"{source.name}: {error.detail}") from None
