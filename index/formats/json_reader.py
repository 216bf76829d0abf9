"""JSON Lines and JSON."""

from collections.abc import Iterator

from pydantic import ValidationError

from worldlink.index.entity import Entity
from worldlink.index.formats.json_values import invalid_record, json_lines, parse_line
from worldlink.index.formats.reader import Reader
from worldlink.index.formats.unique_ids import Placed


def _placed(place: str, record: object) -> Placed:
    try:
        return Placed(Entity.model_validate(record), place)
    except ValidationError as error:
        raise invalid_record(place, error) from None


class JsonLinesReader(Reader):
    def entities(self) -> Iterator[Placed]:
        return (_placed(place, record) for place, record in json_lines(self.source))


class JsonReader(Reader):
    def entities(self) -> Iterator[Placed]:
        value = parse_line("".join(self.source.lines()) or "[]", 1)
        records = value.get("entities", [value]) if isinstance(value, dict) else value
        return (_placed(f"entity {number}", record) for number, record in enumerate(records, 1))
