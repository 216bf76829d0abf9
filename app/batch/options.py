"""The command's options, checked by the models that check a request's."""

from typing import Any

from pydantic import BaseModel, ValidationError

from worldlink.index.errors import InputError
from worldlink.index.formats import Columns


def checked_options[Schema: BaseModel](schema: type[Schema], **options: Any) -> Schema:
    """Each field of `schema` is named as its option is."""
    try:
        return schema(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        raise bad_option(str(first["loc"][0]).replace("_", "-"), first["msg"]) from None


def column_options(as_json: str | None) -> Columns | None:
    try:
        return None if as_json is None else Columns.model_validate_json(as_json)
    except ValidationError as error:
        first = error.errors()[0]
        raise bad_option(" ".join(["columns", *map(repr, first["loc"][:1])]), first["msg"]) from None


def bad_option(name: str, cause: str) -> InputError:
    return InputError("invalid_option", f"Cannot use --{name}: {cause}. See --help.")
