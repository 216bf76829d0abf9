"""Link mentions in text to the entries of any dictionary.

>>> import worldlink
>>> world = worldlink.load(["Tide mill", "Herring gull"])
>>> [mention.entity.id for mention in world.link("a tide mill", [(2, 11)])]
['Tide mill']
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from worldlink.app.client.client import Client as Client
    from worldlink.app.client.world import RemoteWorld as RemoteWorld
    from worldlink.app.library.loading import load as load
    from worldlink.app.library.world import World as World
    from worldlink.app.schemas.jobs import Job as Job
    from worldlink.app.schemas.link import Candidate as Candidate
    from worldlink.app.schemas.link import LinkedDocument as LinkedDocument
    from worldlink.app.schemas.link import LinkedMention as LinkedMention
    from worldlink.index.entity import Entity as Entity
    from worldlink.index.errors import WorldlinkError as WorldlinkError

# Each is imported when first used: the pipeline takes seconds to import, and every command passes through here.
_HOMES = {
    "Candidate": "app.schemas.link",
    "Client": "app.client.client",
    "Entity": "index.entity",
    "Job": "app.schemas.jobs",
    "LinkedDocument": "app.schemas.link",
    "LinkedMention": "app.schemas.link",
    "RemoteWorld": "app.client.world",
    "World": "app.library.world",
    "WorldlinkError": "index.errors",
    "load": "app.library.loading",
}

if not TYPE_CHECKING:  # A type checker would take any name for valid.
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
