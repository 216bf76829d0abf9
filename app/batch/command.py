"""From the options of `worldlink link` to a run."""

import hashlib
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import cast, get_args

from worldlink.app.batch.destination import Destination, ResumableFile, StandardOutput
from worldlink.app.batch.formats import InputFormat, OutputFormat
from worldlink.app.batch.inputs import Inputs
from worldlink.app.batch.messages import describe_dictionary, say, sum_up
from worldlink.app.batch.options import bad_option
from worldlink.app.batch.run import link_records
from worldlink.app.batch.tables import Tables
from worldlink.app.batch.texts import Texts
from worldlink.app.batch.totals import Totals
from worldlink.app.batch.writers import JsonLines, MentionRows, WholeTable, Writer
from worldlink.app.library.loading import load
from worldlink.app.library.local import LocalWorld
from worldlink.app.library.world import World
from worldlink.app.schemas.link import LinkOptions
from worldlink.app.settings import Settings
from worldlink.index.formats import Columns
from worldlink.models.adaptation.folder import MANIFEST


@dataclass(frozen=True)
class Command:
    dictionary: str
    columns: Columns | None
    model: Path | None
    options: LinkOptions

    files: list[Path]
    format: InputFormat
    name_column: str | None
    text_column: str | None
    id_column: str | None
    layout: Columns

    output: Path | None
    to: OutputFormat | None
    rejects: Path | None
    overwrite: bool

    def run(self) -> Totals:
        rejects = self.rejects or (self.output and self.output.with_name(f"{self.output.name}.rejects.jsonl"))
        self._check_targets(rejects)
        reader, writer = self._reader(), self._writer()
        with ExitStack() as resources:
            inputs = Inputs(self.files, reader, resources)
            if isinstance(writer, WholeTable) and len(inputs.files) > 1:
                raise bad_option("name-column", "one CSV holds one table. Link them one by one, or give --to jsonl")
            world = resources.enter_context(load(self.dictionary, columns=self.columns, model=self.model))
            if isinstance(world, LocalWorld) and world.report:
                describe_dictionary(self.dictionary, world.report)
            destination: Destination
            if self.output and rejects:
                destination = ResumableFile(self.output, rejects, self._digest(world), resources)
            else:
                destination = StandardOutput(rejects, resources)
            link_records(world, self.options, inputs, writer, destination)
        sum_up(destination.totals, rejects)
        return destination.totals

    def _check_targets(self, rejects: Path | None) -> None:
        read = [path.resolve() for path in [Path(self.dictionary), *self.files]]
        for option, path in (("output", self.output), ("rejects", rejects)):
            if path is None:
                continue
            if any(map(path.resolve().is_relative_to, read)):
                raise bad_option(option, f"{path} is among the files to read. Write somewhere else")
            if option == "rejects" and self.output and path.resolve() == self.output.resolve():
                raise bad_option(option, "it is also the output. Name another file")
            if not path.parent.is_dir():
                raise bad_option(option, f"there is no folder {path.parent}. Make it first")
            if option == "output" and path.exists() and not path.is_file():
                raise bad_option(option, f"{path} is no plain file. Redirect standard output to it instead")
            if path.is_file() and not self.overwrite:
                raise bad_option(option, f"{path} exists. Name another file, or add --overwrite")

    def _reader(self) -> Texts | Tables:
        say_once = cache(say)  # The input is read twice, to count it.
        if self.name_column and self.text_column:
            raise bad_option("text-column", "--name-column is given too. Choose one")
        if column := self.name_column or self.text_column:
            if self.format != "auto":
                raise bad_option("format", "it is for text, and a column is given. Leave one of them out")
            return Tables(column, bool(self.name_column), self.id_column, self.layout, self.options.offsets, say_once)
        if self.id_column or self.layout != Columns(encoding=self.layout.encoding):
            raise bad_option("id-column, --sheet, --header or --separator", "add --name-column or --text-column")
        return Texts(self.format, self.layout.encoding, self.options.offsets, say_once)

    def _writer(self) -> Writer:
        suffix = self.output.suffix.lower()[1:] if self.output else ""
        if suffix in ("xlsx", "xls", "gz", "zip", "parquet"):
            raise bad_option("output", f".{suffix} is not written. Name a .csv, which Excel opens, or a .jsonl")
        by_name = cast(OutputFormat, suffix) if suffix in get_args(OutputFormat) else None
        to = self.to or by_name or ("csv" if self.name_column else "jsonl")
        if to == "jsonl":
            return JsonLines()
        return (WholeTable if self.name_column else MentionRows)("\t" if to == "tsv" else ",", bool(self.output))

    def _digest(self, world: World) -> str:
        """Of all that decides the answers, but for the input."""
        command = replace(self, files=[], rejects=None, overwrite=False)
        settings = Settings.read()
        local = (world.digest, settings.mode, settings.weights) if isinstance(world, LocalWorld) else None
        model = self.model and (self.model / MANIFEST).read_bytes()
        return hashlib.sha256(repr((command, local, model)).encode()).hexdigest()
