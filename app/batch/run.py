"""Streams records through a world: answers to their destination, bad rows aside, and all else to standard error."""

import sys
from typing import NamedTuple

from tqdm import tqdm

from worldlink.app.batch.destination import Destination
from worldlink.app.batch.inputs import Inputs
from worldlink.app.batch.messages import say
from worldlink.app.batch.records import Answer, Record
from worldlink.app.batch.writers import Writer
from worldlink.app.library.arguments import Checked, check
from worldlink.app.library.world import World, batches
from worldlink.app.linking.documents import Json
from worldlink.app.schemas.link import LinkOptions
from worldlink.index.errors import InputError

NAMES_KEPT = 20_000


class _Item(NamedTuple):
    record: Record
    checked: Checked | None = None
    error: InputError | None = None


def link_records(world: World, options: LinkOptions, inputs: Inputs, writer: Writer, destination: Destination) -> None:
    totals, records = destination.totals, inputs.records()
    destination.skip_done(records)
    if totals.records:
        say(f"Resuming after {totals.documents:,} documents.")
    opening = b"" if totals.records else writer.opening()
    names: dict[str, list[Json]] = {}
    total = inputs.count() if sys.stderr.isatty() else None
    with tqdm(None, "Linking", total, initial=totals.records, unit=" rows", leave=False, disable=None) as bar:
        for batch in batches((_item(record, options) for record in records), lambda item: item.checked):
            answers = _answers(world, options, batch, names)
            destination.write(answers, opening + b"".join(map(writer.write, answers)))
            opening = b""
            bar.update(len(batch))
    destination.write([], opening)
    destination.finish()


def _item(record: Record, options: LinkOptions) -> _Item:
    try:
        return _Item(record, check(record.parse(), options) if record.parse else None)
    except InputError as error:
        return _Item(record, error=error)


def _answers(world: World, options: LinkOptions, batch: list[_Item], names: dict[str, list[Json]]) -> list[Answer]:
    """`names` keeps the answers to names between batches, since a column's values repeat."""
    if len(names) > NAMES_KEPT:
        names.clear()
    keys = [checked.sent.text if checked and record.is_name else at for at, (record, checked, _) in enumerate(batch)]
    asked = {key: item.checked for key, item in zip(keys, batch, strict=True) if item.checked and key not in names}
    links = dict(zip(asked, world.answer(list(asked.values()), options), strict=True)) if asked else {}
    names.update((key, mentions) for key, mentions in links.items() if isinstance(key, str))
    return [
        Answer(record, checked.sent, names[key] if isinstance(key, str) else links[key])
        if checked
        else Answer(record, error=error)
        for key, (record, checked, error) in zip(keys, batch, strict=True)
    ]
