"""The options of a reading: which column, or which field of a JSON object, holds what."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictInt, field_validator

from worldlink.index.formats.source import is_file_encoding

Column = str | Annotated[StrictInt, Field(ge=1)]


def _as_list(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return value
    return [] if value == "" else [value]


ColumnList = Annotated[list[Column], BeforeValidator(_as_list, json_schema_input_type=Column | list[Column])]

SINGLE_ROLES = ("id", "title", "url")
LIST_ROLES = ("description", "aliases", "related_names", "types")
ROLES = SINGLE_ROLES + LIST_ROLES


class Columns(BaseModel):
    """A column is given by its name, in any case, or its number from 1. The reader chooses what is left out."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: Column | None = Field(default=None, description='"" for none: ids are then made from titles.')
    title: Column | list[Column] | None = Field(default=None, description="Several are joined, as first and last name.")
    description: ColumnList | None = Field(default=None, description="Several are joined; [] for none.")
    aliases: ColumnList | None = None
    related_names: ColumnList | None = None
    types: ColumnList | None = None
    url: Column | None = None

    sheet: Column | None = Field(default=None, description="The sheet of a workbook.")
    header: int | None = Field(default=None, ge=0, description="The header's row, from 1; 0 when there is none.")
    separator: str | None = Field(default=None, pattern=r'^[^"\r\n]$', description="What stands between cells.")
    list_separator: str | None = Field(
        default=None, max_length=8, description='What stands between the aliases or types of one cell; "" for nothing.'
    )
    encoding: str | None = Field(default=None, description="Of a table or an OBO file, such as cp1252.")
    language: str | None = Field(default=None, description="The language of titles, in SKOS and OWL, such as de.")
    individuals: bool | None = Field(default=None, description="Whether an ontology's individuals are entities.")

    @field_validator("encoding")
    @classmethod
    def _is_text_encoding(cls, name: str | None) -> str | None:
        if name is not None and not is_file_encoding(name):
            raise ValueError(f"{name!r} is not an encoding; use a name such as utf-8 or cp1252")
        return name

    def given(self, role: str) -> list[Column] | None:
        """The columns asked for in `role`, or None when the choice is left to the reader."""
        value = getattr(self, role)
        return None if value is None else _as_list(value)

    def with_roles(self, roles: dict[str, list[Column]]) -> Columns:
        """These options with every role settled, so that another file is read in the same way."""
        lists = {role: roles.get(role, []) for role in LIST_ROLES}
        singles = {role: next(iter(roles.get(role, [])), "") for role in SINGLE_ROLES}
        joined = {"title": roles["title"]} if len(roles.get("title", [])) > 1 else {}
        return self.model_copy(update=lists | singles | joined)
