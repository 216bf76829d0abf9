"""The process that trains for an adaptation job. It reads the store, and writes only to the folder that it is given."""

import logging
import os
import sys
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING

from worldlink.app.errors import Problem
from worldlink.app.jobs.adapting import ORDER, POINT, PROBLEM, Order, Reading
from worldlink.app.logs import configure_logs
from worldlink.app.settings import Settings
from worldlink.app.store import documents, worlds
from worldlink.app.store.blobs import BlobGoneError
from worldlink.app.store.opening import open_database
from worldlink.app.worlds.linkers import Linkers
from worldlink.app.worlds.loaded import LoadedWorlds
from worldlink.app.worlds.storage import Storage
from worldlink.app.worlds.switching import again_after_switch
from worldlink.index.errors import InputError
from worldlink.models.adaptation.folder import write_whole
from worldlink.models.linker import Linker

if TYPE_CHECKING:
    from worldlink.models.training.adaptation.material import Material

log = logging.getLogger(__name__)
_NICENESS = 10
"""Linking on the same machine goes first."""


def main(folder: Path) -> None:
    threading.Thread(target=_end_with_worker, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    settings = Settings.read()
    configure_logs(settings.log_level)
    try:
        _train(settings, Order.read(folder), folder)
    except Exception as error:
        if not (folder / ORDER).exists():  # The job was canceled, and its folder removed under this process.
            return
        problem = Problem.of(error)
        log.warning("training failed", exc_info=problem.status == 500)
        write_whole(folder / PROBLEM, problem)


def _train(settings: Settings, order: Order, folder: Path) -> None:
    from worldlink.models.training.adaptation.run import Adaptation

    linker = settings.load_linker()
    storage = Storage(settings, open_database(settings), linker.vectors)
    target, *sources = (_material(storage, reading) for reading in order.worlds)
    adaptation = Adaptation(
        linker,
        target,
        sources,
        order.request.to_recipe(),
        folder,
        on_point=lambda point: write_whole(folder / POINT, point),
        spent=time.time() - order.began_at,
    )
    adaptation.run(_rival(storage, linker, order.rival))


def _rival(storage: Storage, base: Linker, model_id: str) -> Linker:
    """Adapting again is the remedy for a model that no longer fits the weights, so that must not fail on it."""
    try:
        return Linkers(storage, base).get(model_id)
    except InputError, BlobGoneError:
        return base


@again_after_switch
def _material(storage: Storage, reading: Reading) -> Material:
    from worldlink.models.training.adaptation.material import Material

    loaded = LoadedWorlds(storage).current(reading.name)
    if loaded.row.id != reading.id:
        raise worlds.not_found(reading.name)
    with storage.database.snapshot() as connection:
        return Material(loaded.world.dictionary, documents.known_by(connection, reading.id, reading.revision))


def _end_with_worker() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)  # Not a failure, which the launcher of several processes would report at length.


if __name__ == "__main__":
    main(Path(sys.argv[1]))
