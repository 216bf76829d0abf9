"""Dictionaries as users have them. `read_dictionary` is the way in, and each format's library loads when first used."""

from worldlink.index.formats.columns import Columns
from worldlink.index.formats.export import write_export
from worldlink.index.formats.reading import Reading, read_dictionary
from worldlink.index.formats.report import ReadReport
from worldlink.index.formats.unique_ids import checked_entities

__all__ = ["Columns", "ReadReport", "Reading", "checked_entities", "read_dictionary", "write_export"]
