"""Which column holds what: as the user says, then as the columns' names say, then as their contents suggest."""

import json
from collections.abc import Sequence

from worldlink.index.errors import InputError
from worldlink.index.formats.column_contents import Contents
from worldlink.index.formats.column_names import FAMILY_NAMES, GIVEN_NAMES, Meaning, Tier, meaning_of, name_key
from worldlink.index.formats.columns import ROLES, Column, Columns

Roles = dict[str, list[int]]
"""For each role, the positions of its columns."""


def find_column(column: Column, names: Sequence[str]) -> int | None:
    if isinstance(column, int):
        return column - 1 if column <= len(names) else None
    if column in names:
        return names.index(column)
    keys = [name_key(name) for name in names]
    if name_key(column) in keys:
        return keys.index(name_key(column))
    return int(column) - 1 if column in map(str, range(1, len(names) + 1)) else None


def given_roles(columns: Columns, names: Sequence[str]) -> Roles:
    roles: Roles = {}
    for role in ROLES:
        if (given := columns.given(role)) is not None:
            roles[role] = [_require_column(column, role, names) for column in given]
    return roles


def _require_column(column: Column, role: str, names: Sequence[str]) -> int:
    if (position := find_column(column, names)) is None:
        detail = (
            f"`columns` gives {column!r} for {role}, but the file's columns are {listed(names)}. Give one of these."
        )
        raise InputError("unknown_column", detail)
    return position


def listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:80]) for name in names[:50]) + (", …" if len(names) > 50 else "")


def unclear_title(names: Sequence[str], suggestion: Column, place: str = "", otherwise: str = "") -> InputError:
    example = json.dumps({"title": suggestion}, ensure_ascii=False)
    return InputError(
        "unclear_columns",
        f"It is unclear which column holds the title{place}. The columns are {listed(names)}. "
        f"Say which in `columns`, as in {example}{otherwise}.",
    )


class RoleChooser:
    """Settles the roles one after another; each takes its columns out of those that are still free.

    `rows` is a sample of a table. Without one, as for the fields of a JSON object, only names count.
    """

    def __init__(self, names: Sequence[str], given: Roles, rows: Sequence[Sequence[str]] = ()) -> None:
        self.roles = dict(given)
        self.notes: list[str] = []
        self._names = names
        self._meanings = [meaning_of(name) for name in names]
        self._rows = rows
        self.contents = [Contents.of(cells) for cells in zip(*rows, strict=True)]

    def choose(self, has_header: bool = True) -> Roles:
        """The title is left empty when it is unclear."""
        if not self.roles.get("title"):
            self.roles["title"] = self._named_title() or self._personal_name()
            self._note_rival()
        guessed = bool(self._rows) and not self.roles["title"]
        if guessed:
            self.roles["title"] = self._guessed_title(has_header)
            for title in self.roles["title"]:
                self.notes.append(f"Took {self._names[title]!r} for the title, by its contents.")
        translations = [column for column in self._named("title") if self._meaning(column).language]
        self.roles.setdefault("aliases", sorted(self._named("aliases") + translations))
        self.roles.setdefault("related_names", self._named("related_names"))
        self.roles.setdefault("description", self._description(guessed or not has_header))
        self.roles.setdefault("id", self._id(has_header))
        self.roles.setdefault("types", self._named("types")[:1])
        self.roles.setdefault("url", self._named("url")[:1])
        return self.roles

    def likeliest_title(self) -> int:
        names = [column for column, contents in enumerate(self.contents) if contents.are_names]
        return min(names, key=lambda column: self._meaning(column).role != "title", default=0)

    def _free(self) -> list[int]:
        taken = {column for columns in self.roles.values() for column in columns}
        return [column for column in range(len(self._names)) if column not in taken]

    def _meaning(self, column: int) -> Meaning:
        return self._meanings[column] or Meaning("", Tier.POSSIBLE)

    def _named(self, role: str) -> list[int]:
        """The free columns whose names suggest `role`: the surest first, then English before other languages."""
        columns = [column for column in self._free() if self._meaning(column).role == role]
        return sorted(columns, key=lambda c: (self._meaning(c).tier, self._meaning(c).language not in ("", "en")))

    def _named_title(self) -> list[int]:
        named = [column for column in self._named("title") if self._meaning(column).tier != Tier.POSSIBLE]
        if person := self._personal_name():
            # After a person's name come their job's title and their company's name.
            named = [column for column in named if column < min(person) or name_key(self._names[column]) == "name"]
        if not self._rows:
            return named[:1]
        # Beside "name", a "label" with three values is a class, and a "title" is somebody's job.
        # Beside "itemLabel", an "item" of addresses is the id.
        varied = [c for c in named if self.contents[c].are_varied and not self.contents[c].are_codes]
        sure = [column for column in named if self._meaning(column).tier == Tier.SURE]
        candidates = [column for column in sure if column in varied or self.contents[column].filled] or named
        return ([column for column in candidates if column in varied] or candidates)[:1]

    def _personal_name(self) -> list[int]:
        """The columns of a first and a last name, if there are both."""
        columns = {name_key(self._names[column]): column for column in self._free()}
        parts = [[columns[key] for key in keys if key in columns] for keys in (GIVEN_NAMES, FAMILY_NAMES)]
        return [found[0] for found in parts] if all(parts) else []

    def _note_rival(self) -> None:
        """Of "Country" and "Capital name", only the user knows which is meant."""
        rivals = [column for column in self._named("title") if self._rows and self.contents[column].are_names]
        title = self.roles["title"]
        if title and rivals and self._meaning(title[0]).tier != Tier.SURE and not self._meaning(rivals[0]).language:
            chosen = listed([self._names[column] for column in title])
            self.notes.append(f"Took {chosen} for the title, and not {self._names[rivals[0]]!r}.")

    def _guessed_title(self, has_header: bool) -> list[int]:
        # After a description as short as a name come details, such as a brand.
        end = min((c for c in self._named("description") if c and self.contents[c].are_names), default=len(self._names))
        unnamed = [column for column in self._free() if column < end and self._meaning(column).role in ("", "title")]
        filled = [column for column in self._free() if self.contents[column].filled]
        if len(filled) == 1:
            return filled
        names = [column for column in unnamed if self.contents[column].are_names]
        if len(names) == 1:
            return names
        if names:
            first, following = names[0], names[0] + 1
            after_id = not has_header and first == 1 and self.contents[0].are_codes
            return [first] if after_id or self._meaning(first).role or self._describes(following, first) else []
        return self._stand_in_title(filled)

    def _stand_in_title(self, filled: list[int]) -> list[int]:
        """For tables with no column of names, such as "acronym, meaning" and "code, description"."""
        forms = [column for column in self._named("aliases") if self._meaning(column).tier != Tier.SURE]
        if forms or not filled:
            return sorted(forms, key=lambda column: -self.contents[column].length * self.contents[column].filled)[:1]
        first, described = filled[0], self._named("description")[:1]
        if self._meaning(first).role == "id" and self.contents[first].are_codes:
            return described if self._meaning(first).tier != Tier.SURE else []
        has_prose = described not in ([], [first]) or any(self.contents[column].are_prose for column in filled[1:])
        return [first] if has_prose and self.contents[first].filled > 0.7 else []

    def _describes(self, column: int, title: int) -> bool:
        contents = self.contents[column]
        longer = contents.words >= 3 and contents.length >= 1.5 * self.contents[title].length
        return self._meaning(column).role == "description" or (
            not contents.are_codes and (contents.are_prose or longer)
        )

    def _description(self, title_was_guessed: bool) -> list[int]:
        if named := self._named("description"):
            best = self._meaning(named[0])
            return [column for column in named if self._meaning(column) == best]
        if not self._rows or not self.roles["title"]:
            return []
        unnamed = [column for column in self._free() if not self._meaning(column).role]
        prose = [column for column in unnamed if self.contents[column].are_prose and self.contents[column].filled > 0.5]
        if title_was_guessed and not prose:
            prose = [c for c in unnamed if c > self.roles["title"][0] and self.contents[c].words >= 2]
            prose = [column for column in prose if not self.contents[column].are_codes]
        return prose[:1]

    def _id(self, has_header: bool) -> list[int]:
        named = self._named("id")
        if not self._rows:
            return [column for column in named if self._meaning(column).tier != Tier.POSSIBLE][:1]
        named += [column for column in self._named("title") if self.contents[column].are_codes]
        if not has_header:
            named = [column for column in self._free()[:1] if column == 0 and self.contents[0].are_codes]
        # A column called "id" is the id, and a repeat in it is the user's to mend. Others must prove themselves.
        return [
            column for column in named if self._meaning(column)[:2] == ("id", Tier.SURE) or self._identifies(column)
        ][:1]

    def _identifies(self, column: int) -> bool:
        merging = {*self.roles["aliases"], *self.roles["related_names"]}
        entities = {tuple(cell for at, cell in enumerate(row) if at not in merging) for row in self._rows}
        return self.contents[column].filled > 0.9 and len({row[column] for row in self._rows}) >= len(entities)
