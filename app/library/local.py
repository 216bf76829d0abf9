"""A world in this process."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from worldlink.app.errors import quoted
from worldlink.app.library.arguments import Checked, EntityLike, as_entities
from worldlink.app.library.cached_world import cached_world
from worldlink.app.library.per_process import PerProcess
from worldlink.app.library.world import World
from worldlink.app.linking.documents import Json, linked_mentions
from worldlink.app.schemas.link import LinkOptions
from worldlink.app.settings import Settings
from worldlink.index.dictionary import Dictionary
from worldlink.index.entity import Entity
from worldlink.index.errors import InputError
from worldlink.index.formats import Columns, ReadReport, checked_entities
from worldlink.models import linker


class LocalWorld(World):
    report: ReadReport | None = None
    """How its file was read."""
    digest: str | None = None
    """Of its file's contents, and of all that decides how they are read."""

    def __init__(self, dictionary: Path | Iterable[EntityLike], columns: Columns | None, model: Path | None) -> None:
        settings = Settings.read()
        self._mode = settings.mode
        self._linker = PerProcess(partial(settings.load_linker, adapted=model))
        vectors = self._linker.get().vectors
        if isinstance(dictionary, Path):
            self._world, self.report, self.digest = cached_world(dictionary, columns, vectors, settings.cache)
        else:
            self._world = linker.World(Dictionary.of(checked_entities(as_entities(dictionary)), vectors))

    def answer(self, documents: Sequence[Checked], options: LinkOptions) -> list[list[Json]]:
        how = linker.Options(options.mode or self._mode, options.top_k, options.min_confidence, options.explain)
        links = self._linker.get().link(self._world, [document for _, document in documents], how)
        return [
            list(linked_mentions(*checked, found, options.offsets))
            for checked, found in zip(documents, links, strict=True)
        ]

    def entity(self, entity_id: str) -> Entity:
        if entity := self._world.dictionary.get(entity_id):
            return entity
        detail = f"The dictionary has no entity with the id {quoted(entity_id)}. Use the `id` of a candidate."
        raise InputError("entity_not_found", detail)

    def close(self) -> None:
        self._linker.get().close()
