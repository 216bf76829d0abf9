"""What a reader of one format provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from worldlink.index.document import LabelledDocument
from worldlink.index.formats.columns import Columns
from worldlink.index.formats.report import ReadReport
from worldlink.index.formats.source import Source
from worldlink.index.formats.unique_ids import Placed


@dataclass
class Reader(ABC):
    source: Source
    columns: Columns
    report: ReadReport

    @abstractmethod
    def entities(self) -> Iterator[Placed]: ...

    def documents(self) -> Iterator[LabelledDocument]:
        """Called once `entities` is exhausted."""
        return iter(())
