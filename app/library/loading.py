"""`worldlink.load`."""

import re
from os import PathLike
from pathlib import Path

from worldlink.app.errors import quoted
from worldlink.app.library.arguments import ColumnsLike, DictionaryLike, as_columns
from worldlink.app.library.local import LocalWorld
from worldlink.app.library.world import World
from worldlink.index.errors import InputError


def load(dictionary: DictionaryLike, *, columns: ColumnsLike = None, model: str | PathLike[str] | None = None) -> World:
    """A world from a dictionary's file, from entities, or from its address on a service: `http://HOST/worlds/NAME`.

    `columns` says how to read the file. `model` is a folder that `worldlink adapt` wrote.
    """
    if isinstance(dictionary, str) and is_address(dictionary):
        if columns or model:
            detail = "A service has read its dictionary and chosen its model. Leave out `columns` and `model`."
            raise InputError("invalid_option", detail)
        return _remote(dictionary)
    return LocalWorld(
        Path(dictionary).expanduser() if isinstance(dictionary, str | PathLike) else dictionary,
        as_columns(columns),
        Path(model).expanduser() if model else None,
    )


def is_address(dictionary: str) -> bool:
    return dictionary.lower().startswith(("http://", "https://"))


def _remote(address: str) -> World:
    from worldlink.app.client.client import Client

    if not (parts := re.fullmatch(r"(.+)/worlds/([^/]+)/?", address)):
        detail = f"{quoted(address)} is not a world's address. End it with /worlds/NAME, or download the file first."
        raise InputError("invalid_option", detail)
    return Client(parts[1]).world(parts[2])
