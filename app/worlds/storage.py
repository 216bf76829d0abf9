"""Where worlds are kept: all that a worker needs, and all that replicas share."""

from worldlink.app.settings import Settings
from worldlink.app.store import sweep
from worldlink.app.store.database import Database
from worldlink.app.worlds.generations import Generations
from worldlink.app.worlds.model_files import ModelFiles
from worldlink.index.vectors import StaticVectors


class Storage:
    def __init__(self, settings: Settings, database: Database, vectors: StaticVectors) -> None:
        self.settings = settings
        self.database = database
        self.generations = Generations(settings, database, vectors)
        self.models = ModelFiles(settings.data, database)

    def prune_files(self) -> None:
        self.generations.prune_files()
        self.models.prune()

    def remove_unused(self) -> None:
        # Files first: on a full disk, the database needs room even to delete.
        self.prune_files()
        sweep.sweep_unused(self.database)
        self.generations.prune_search_server()
