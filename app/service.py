"""The parts of one serving process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from worldlink.app.linking.queue import LinkQueue
from worldlink.app.metrics import JobCollector, Metrics
from worldlink.app.schedule import repeat
from worldlink.app.worlds.linkers import Linkers
from worldlink.app.worlds.loaded import LoadedWorlds
from worldlink.app.worlds.storage import Storage
from worldlink.models.cross_encoder.loading import cores
from worldlink.models.linker import Linker

_TIDY_SECONDS = 60


class Service:
    def __init__(self, storage: Storage, linker: Linker, metrics: Metrics) -> None:
        self.storage = storage
        self.settings = storage.settings
        self.database = storage.database
        self.linker = linker
        self.metrics = metrics
        self.loaded = LoadedWorlds(storage)
        self.linkers = Linkers(storage, linker)
        self.queue = LinkQueue(self.settings.link_concurrency, cores(), self.settings.link_queue, metrics)
        metrics.queue_depth.set_function(lambda: self.queue.depth)
        metrics.loaded_worlds.set_function(lambda: len(self.loaded))
        metrics.registry.register(JobCollector(self.database))

    def drop_stale_caches(self) -> None:
        """Lets go of the worlds, generations and models that any replica has deleted."""
        self.loaded.prune()
        self.linkers.prune()
        self.storage.prune_files()

    @contextmanager
    def running(self) -> Iterator[None]:
        stop = threading.Event()
        threading.Thread(target=repeat, args=(self.drop_stale_caches, _TIDY_SECONDS, stop), daemon=True).start()
        try:
            yield
        finally:
            stop.set()
            self.queue.close()
