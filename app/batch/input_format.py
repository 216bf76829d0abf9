"""What the lines of a file to link hold."""

import re
from collections.abc import Sequence
from typing import Literal

InputFormat = Literal["auto", "jsonl", "marked", "names"]

MARK = re.compile(r"\[\[([^\[\]]+)\]\]")


def format_of(name: str, first_lines: Sequence[str]) -> InputFormat:
    if name.lower().endswith((".jsonl", ".ndjson", ".json")) or re.match(r'\s*\{\s*"', "".join(first_lines[:1])):
        return "jsonl"
    return "marked" if any(map(MARK.search, first_lines)) else "names"
