"""The command's options, checked by the models that check a request's."""

from typing import Any

from pydantic import ValidationError

from worldlink.app.schemas.link import LinkOptions
from worldlink.index.errors import InputError
from worldlink.index.formats import Columns


def link_options(**options: Any) -> LinkOptions:
    try:
        return LinkOptions(world="", **{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        raise _bad_option(str(error.errors()[0]["loc"][0]).replace("_", "-"), error) from None


def column_options(as_json: str | None) -> Columns | None:
    try:
        return None if as_json is None else Columns.model_validate_json(as_json)
    except ValidationError as error:
        raise _bad_option(" ".join(["columns", *map(repr, error.errors()[0]["loc"][:1])]), error) from None


def encoding_option(name: str | None) -> str | None:
    try:
        return Columns(encoding=name).encoding
    except ValidationError as error:
        raise _bad_option("encoding", error) from None


def _bad_option(name: str, error: ValidationError) -> InputError:
    return InputError(
        "invalid_option", f"Cannot use --{name}: {error.errors()[0]['msg']}. See `worldlink link --help`."
    )
