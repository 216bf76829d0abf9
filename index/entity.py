"""One entry of a dictionary."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, JsonValue, StringConstraints, model_validator

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Entity(BaseModel):
    """Only `title` is required."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    id: str = Field(default="", description="Any string. Defaults to the title.")
    title: Name
    description: str = ""
    aliases: list[str] = Field(default_factory=list, description="Other names for exactly this entity.")
    related_names: list[str] = Field(
        default_factory=list,
        description="Broader, narrower or related terms: they help to find it, but do not name it.",
    )
    types: list[str] = Field(default_factory=list)
    url: str | None = None
    metadata: dict[str, JsonValue] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        given = {name: value for name, value in fields.items() if value is not None}
        if given.get("id", "") == "" and isinstance(given.get("title"), str | int | float):
            given["id"] = str(given["title"]).strip()
        return given

    @property
    def names(self) -> list[str]:
        """The title, then each distinct alias."""
        return list(dict.fromkeys([self.title, *filter(str.strip, self.aliases)]))
