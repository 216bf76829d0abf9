"""What the parts of one run share. Each thing is started when a part first asks for it."""

from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from harness.service import Service, running
from worldlink.app.settings import Settings
from worldlink.index.dictionary import Dictionary
from worldlink.models.labelled_world import LabelledWorld
from worldlink.models.linker import Linker, World


@dataclass
class Bench:
    worlds: list[LabelledWorld]
    scale: float
    search_server: str | None
    plot: Path | None
    minutes: float
    _resources: ExitStack = field(default_factory=ExitStack)
    _local: dict[str, World] = field(default_factory=dict)

    def scaled(self, size: int) -> int:
        return max(1, round(size * self.scale))

    @cached_property
    def service(self) -> Service:
        """Has every world loaded."""
        service = self._resources.enter_context(running())
        for world in self.worlds:
            service.onboard(world.name, world.entities)
            service.load(world.name)
        return service

    @cached_property
    def linker(self) -> Linker:
        linker = self._resources.enter_context(closing(Settings.read().load_linker()))
        linker.warm_up()
        return linker

    def local(self, world: LabelledWorld) -> World:
        """For `linker`."""
        if world.name not in self._local:
            self._local[world.name] = World(Dictionary.of(world.entities, self.linker.vectors))
        return self._local[world.name]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()
