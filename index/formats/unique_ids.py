"""What every dictionary must satisfy, however it arrives: at least one entity, and one entity for each id."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from worldlink.index.entity import Entity
from worldlink.index.errors import InputError
from worldlink.index.formats.report import ReadReport

_TABLE_REMEDY = ', or say in `columns` which column holds "aliases", or that there is no id: {"id": ""}'


class Placed(NamedTuple):
    """An entity and where it stands, such as "row 12"."""

    entity: Entity
    place: str
    has_own_id: bool = True
    """False when a file gave no id. Namesakes then get numbered ids, since their owner has no column to mend."""


def checked_entities(entities: Iterable[Entity]) -> Iterator[Entity]:
    """Streams `entities` without exact repeats. Raises InputError if two share an id, or if there are none."""
    placed = (Placed(entity, f"entity {number}") for number, entity in enumerate(entities, 1))
    return distinct(placed, ReadReport())


def distinct(entities: Iterable[Placed], report: ReadReport) -> Iterator[Entity]:
    places: dict[str, str] = {}
    contents: set[int] = set()
    namesakes: dict[str, int] = {}
    for entity, place, has_own_id in entities:
        content = _content_hash(entity)
        if entity.id in places:
            if content in contents:
                report.skip("repeats an earlier entity exactly", place)
                continue
            if has_own_id:
                raise InputError(
                    "duplicate_id",
                    f"{place[0].upper()}{place[1:]} repeats the id {entity.id[:200]!r} of {places[entity.id]} with "
                    f"other contents. Give each entity its own id{_TABLE_REMEDY if report.available_columns else ''}.",
                )
            title = free_id = entity.id
            while free_id in places:
                namesakes[title] = namesakes.get(title, 1) + 1
                free_id = f"{title}#{namesakes[title]}"
            entity = entity.model_copy(update={"id": free_id})
            report.note("Entities with one title and no id got numbered ids (title#2). Add ids to keep them stable.")
        places[entity.id] = place
        contents.add(content)
        yield entity
    if not places:
        skipped = "; ".join(f"{skipped.reason}: {skipped.count}" for skipped in report.skipped)
        reasons = f" (left out: {skipped})" if skipped else ""
        raise InputError("empty_dictionary", f"The dictionary has no entities{reasons}. Send at least one.")


def _content_hash(entity: Entity) -> int:
    lists = tuple(entity.aliases), tuple(entity.related_names), tuple(entity.types)
    return hash((entity.id, entity.title, entity.description, entity.url, lists, repr(entity.metadata)))
