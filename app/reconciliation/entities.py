"""An entity, in the protocol's words."""

from collections.abc import Iterable
from typing import Any

from worldlink.app.schemas.reconciliation import Suggestion, Type
from worldlink.index.entity import Entity

_DESCRIPTION_CHARACTERS = 200


def described(entity: Entity) -> dict[str, Any]:
    return {"id": entity.id, "name": entity.title, "description": lead(entity, _DESCRIPTION_CHARACTERS)}


def suggestions(found: Iterable[Entity], prefix: str) -> list[Suggestion]:
    """The linker takes a prefix for a whole name, so those that it begins are moved to the front."""
    typed = prefix.strip().casefold()
    ordered = sorted(found, key=lambda e: not any(name.casefold().startswith(typed) for name in (e.id, *e.names)))
    return [Suggestion(**described(entity), notable=as_types(entity.types)) for entity in ordered]


def as_types(names: Iterable[str]) -> list[Type]:
    return [Type(id=name, name=name) for name in names]


def lead(entity: Entity, characters: int) -> str:
    """A description may be a whole article."""
    text = entity.description
    return text if len(text) <= characters else text[:characters].rstrip() + "…"
