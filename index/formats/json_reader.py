"""JSON Lines and JSON, with worldlink's field names, those of scispaCy, BLINK and ZESHEL, or any usual ones."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from pydantic import ValidationError

from worldlink.index.entity import Entity
from worldlink.index.errors import InputError
from worldlink.index.formats.cell_lists import list_separator, split_cell
from worldlink.index.formats.columns import ROLES, SINGLE_ROLES
from worldlink.index.formats.json_values import invalid_record, json_lines
from worldlink.index.formats.reader import Reader
from worldlink.index.formats.roles import RoleChooser, find_column, listed, unclear_title
from worldlink.index.formats.unique_ids import Placed

OUR_FIELDS = frozenset(Entity.model_fields)


class JsonLinesReader(Reader):
    def records(self) -> Iterator[tuple[str, Any]]:
        return json_lines(self.source)

    def entities(self) -> Iterator[Placed]:
        self._seen_fields: dict[str, None] = {}
        self._fields_by_role = lru_cache(maxsize=1024)(self._choose_fields)
        is_plain = all(self.columns.given(role) is None for role in ROLES)
        if not is_plain:
            self.report.columns = self.columns
        for place, record in self.records():
            if isinstance(record, str):
                record = {"title": record}
            elif not isinstance(record, dict):
                detail = f'In {place} stands {record!r:.40}, which is no entity. Write one as {{"title": "…"}}.'
                raise InputError("invalid_entity", detail)
            if not (is_plain and record.keys() <= OUR_FIELDS and not _has_bare_name(record)):
                record = self._in_our_fields(record, place)
            try:
                entity = Entity.model_validate(record)
            except ValidationError as error:
                raise invalid_record(place, error) from None
            yield Placed(entity, place, has_own_id=record.get("id") not in (None, ""))
        if not is_plain and self._seen_fields:
            self._check_given_fields()

    def _in_our_fields(self, record: dict[str, Any], place: str) -> dict[str, Any]:
        # A field that merely sounds right, but holds objects, is better kept as metadata than refused.
        usable = tuple(key for key, value in record.items() if key in OUR_FIELDS or _is_flat(value))
        by_role = self._fields_by_role(usable)
        if not by_role["title"]:
            raise self._no_title(record, place)
        fields: dict[str, Any] = {}
        for role, keys in by_role.items():
            values = [record[key] for key in keys if record[key] is not None]
            if role == "title" and len(values) > 1:
                fields[role] = " ".join(map(str, values))
            elif values and role in SINGLE_ROLES:
                fields[role] = values[0]
            elif role == "description":
                parts = [part for value in values for part in (value if isinstance(value, list) else [value])]
                fields[role] = "\n\n".join(map(str, parts)) if _is_flat(parts) else parts
            elif values:
                fields[role] = self._names(values)
        used = {key for keys in by_role.values() for key in keys}
        others = {key: value for key, value in record.items() if key not in used}
        own = others.pop("metadata") if isinstance(others.get("metadata"), dict) else {}
        return fields | {"metadata": others | own}

    def _names(self, values: list[Any]) -> list[Any]:
        names = []
        for value in values:
            if isinstance(value, str):
                found = list_separator([value]).replace(",", "")
                names += split_cell(
                    value, found if self.columns.list_separator is None else self.columns.list_separator
                )
            else:
                names += value if isinstance(value, list) else [value]
        return list(dict.fromkeys(name for name in names if name is not None)) if _is_flat(names) else names

    def _choose_fields(self, keys: tuple[str, ...]) -> dict[str, list[str]]:
        self._seen_fields.update(dict.fromkeys(keys))
        self.report.available_columns = list(self._seen_fields)[:200]
        given = {role: self._given(role, keys) for role in ROLES if self.columns.given(role) is not None}
        if self.columns.title and not given["title"]:
            return {"title": []}
        if not self.columns.title and {"name", "title"} <= set(keys):
            self.report.note("Took 'title' for the title, and not 'name'.")
        taken = {at for positions in given.values() for at in positions}
        for role in SINGLE_ROLES:
            if role in keys and keys.index(role) not in taken:
                given.setdefault(role, [keys.index(role)])
        return {role: [keys[at] for at in found] for role, found in RoleChooser(keys, given).choose().items()}

    def _choose_title(self, keys: list[str]) -> list[int]:
        """Whatever the fields hold."""
        if not self.columns.title:
            return RoleChooser(keys, {}).choose()["title"]
        return self._given("title", keys)

    def _given(self, role: str, keys: Sequence[str]) -> list[int]:
        """Unlike a table's rows, objects leave out what they lack."""
        return [at for column in self.columns.given(role) or [] if (at := find_column(column, keys)) is not None]

    def _check_given_fields(self) -> None:
        seen = list(self._seen_fields)
        for role in ROLES:
            for column in self.columns.given(role) or []:
                if find_column(column, seen) is None:
                    self.report.note(f"`columns` gives {column!r} for {role}, but the fields are {listed(seen)}.")

    def _no_title(self, record: dict[str, Any], place: str) -> InputError:
        keys = list(record)
        if nested := self._choose_title(keys):
            detail = f"In {place}, the field {keys[nested[0]]!r} is not text, so it cannot be the title. Make it text."
            return InputError("invalid_entity", detail)
        if title := self.columns.title:
            detail = f"`columns` gives {title!r} for title, but the fields of {place} are {listed(keys)}."
            return InputError("unknown_column", f"{detail} Give one that every entity has.")
        return unclear_title(keys, next((key for key in keys if key not in OUR_FIELDS), "title"), f" in {place}")


class JsonReader(JsonLinesReader):
    def records(self) -> Iterator[tuple[str, Any]]:
        from worldlink.index.formats.json_stream import json_records

        return ((f"entity {number}", record) for number, record in enumerate(json_records(self.source), 1))


def _has_bare_name(record: dict[str, Any]) -> bool:
    return any(isinstance(record.get(field), str) for field in ("aliases", "related_names", "types"))


def _is_flat(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return not any(isinstance(item, dict | list | bool) for item in items)
