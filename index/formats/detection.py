"""Which format a file has. Contents decide, since names mislead: ZESHEL's .json files are JSON Lines."""

import re
from importlib import import_module

from worldlink.index.formats.reader import Reader
from worldlink.index.formats.source import Source

READERS = {
    "export": "export.ExportReader",
    "jsonl": "json_reader.JsonLinesReader",
    "json": "json_reader.JsonReader",
}


def reader_for(format_name: str) -> type[Reader]:
    module, name = READERS[format_name].split(".")
    reader: type[Reader] = getattr(import_module(f"{__package__}.{module}"), name)
    return reader


def format_of(source: Source) -> str:
    opening = source.opening
    if re.match(r'\{\s*"worldlink_export"', opening):
        return "export"
    if re.match(r"\{.*\}\s*\n\s*\{", opening) or source.suffix in (".jsonl", ".ndjson"):
        return "jsonl"
    return "json"
