"""The names of the formats, apart from their code so that `--help` is quick."""

from typing import Literal

InputFormat = Literal["auto", "text", "lines", "marked", "names", "jsonl"]
OutputFormat = Literal["jsonl", "csv", "tsv"]
