"""Which format a file has. Contents decide, since names mislead: ZESHEL's .json files are JSON Lines."""

import re
from importlib import import_module

from worldlink.index.errors import InputError
from worldlink.index.formats.archives import ZIP
from worldlink.index.formats.reader import Reader
from worldlink.index.formats.source import Source

READERS = {
    "csv": "delimited.DelimitedReader",
    "export": "export.ExportReader",
    "json": "json_reader.JsonReader",
    "jsonl": "json_reader.JsonLinesReader",
    "mediawiki": "mediawiki.MediaWikiReader",
    "obo": "obo.OboReader",
    "owl-xml": "owl_xml.OwlXmlReader",
    "rdf-xml": "rdf.RdfXmlReader",
    "turtle": "rdf.TurtleReader",
    "xlsx": "workbook.WorkbookReader",
}
ZESHEL_MENTIONS = "zeshel-mentions"

_XML_ROOT = r"(?s)(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>\s*)*+<(?:[\w.-]+:)?"
_COMMENTS = r"(?:#.*\n\s*)*+"
# The first that matches the file's opening is its format.
_OPENINGS = {
    "export": r'\{\s*"worldlink_export"\s*:',
    ZESHEL_MENTIONS: r'\{(?=.*"context_document_id")(?=.*"label_document_id")',
    "jsonl": r"\{.*\}[^\S\n]*+\n\s*\{",
    "json": r'\{\s*["}]|\[\s*[\[{"\]]',
    "mediawiki": _XML_ROOT + r"mediawiki[\s>]",
    "rdf-xml": _XML_ROOT + r"RDF[\s>/]",
    "owl-xml": _XML_ROOT + r"Ontology[\s>]",
    "turtle": _COMMENTS + r"(?:@prefix\s|@base\s|(?i:prefix\s+[\w.-]*:|base)\s*<|<[a-z]+:[^\s<>]*>\s+(?:<|a\s))",
    "obo": r"(?:(?:!|[\w-]+:).*\n\s*)*?(?:format-version:|\[(?:Term|Typedef)\]\s*\n)",
}
_SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json", ".obo": "obo", ".ttl": "turtle", ".nt": "turtle"}
# What users may well send, and how to make it readable.
_UNREAD = {
    _COMMENTS + r"(?:Prefix|Ontology)(?:\(|: )": (
        "OWL in its functional or Manchester syntax. Save it as RDF/XML or Turtle"
    ),
    r"(?i)<!doctype html|<html": "a web page. Download the file itself, not the page that shows it",
    r"<[?!]|<[\w:.-]+[\s>][^\x00]*</": "XML, but not RDF, OWL or a MediaWiki export. Convert it to CSV or JSON Lines",
    r"version https://git-lfs": "a Git LFS pointer. Fetch the file itself with `git lfs pull`",
    r"%PDF-|\{\\rtf": "a document, not a dictionary. Put its entries in a table",
}


def reader_for(format_name: str) -> type[Reader]:
    module, name = READERS[format_name].split(".")
    reader: type[Reader] = getattr(import_module(f"{__package__}.{module}"), name)
    return reader


def format_of(source: Source) -> str:
    if source.head.startswith(ZIP):
        return "xlsx"
    opening = source.opening
    found = next((name for name, pattern in _OPENINGS.items() if re.match(pattern, opening)), None)
    by_suffix = _SUFFIXES.get(source.suffix)
    if found == "json" and by_suffix == "jsonl" and not re.match(r"\[|\{\s*\n", opening):
        return "jsonl"
    if not found:
        _refuse_unread(source)
    return found or by_suffix or "csv"


def _refuse_unread(source: Source) -> None:
    what = next((what for pattern, what in _UNREAD.items() if re.match(pattern, source.opening)), None)
    if source.head.startswith(b"\xd0\xcf\x11\xe0"):
        what = "an old (.xls) or password-protected Office file. Save it as .xlsx with no password, or as CSV"
    elif source.head[257:262] == b"ustar":
        what = "a tar archive. Pack the files as a zip"
    elif not what and _is_binary(source.opening):
        what = "not text. Send CSV, TSV, xlsx, JSON, JSON Lines, OBO, Turtle, RDF/XML or a MediaWiki export"
    if what:
        raise InputError("unsupported_format", f"{source.name} is {what}.")


def _is_binary(opening: str) -> bool:
    """Fixed-width exports leave NULs in their text, but not the other control characters."""
    return len(re.findall(r"[\x01-\x08]", opening)) > len(opening) / 200 or opening.count("\0") > len(opening) / 2
