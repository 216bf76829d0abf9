"""`worldlink worker`."""

import os
import signal
import sys
import threading
from contextlib import closing
from typing import Annotated

import typer

from worldlink.app.cli.imports import lasting_imports
from worldlink.app.cli.serve import DataFolder


def worker(data: DataFolder = None, supervised: Annotated[bool, typer.Option(hidden=True)] = False) -> None:
    """Run jobs, apart from the service."""
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    # Ctrl-C reaches a supervised worker too, but `serve` may still have requests waiting for it.
    signal.signal(signal.SIGINT, signal.SIG_IGN if supervised else lambda *_: stop.set())
    if supervised:
        threading.Thread(target=_stop_with_parent, args=(stop,), daemon=True).start()

    with lasting_imports():
        from worldlink.app.jobs.worker import Worker
        from worldlink.app.logs import configure_logs
        from worldlink.app.settings import Settings
        from worldlink.app.store.opening import open_database
        from worldlink.app.worlds.storage import Storage
        from worldlink.models.weights_folder import load_vectors

    settings = Settings.read(data=data)
    configure_logs(settings.log_level)
    with closing(open_database(settings)) as database:
        storage = Storage(settings, database, load_vectors(settings.weights))
        storage.generations.warm_up()
        Worker(storage).run(stop)


def _stop_with_parent(stop: threading.Event) -> None:
    os.read(sys.stdin.fileno(), 1)  # Unbuffered: a daemon thread must not hold the lock of sys.stdin at exit.
    stop.set()
