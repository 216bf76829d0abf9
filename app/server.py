"""Starts and stops the serving process."""

import gc
import logging
import signal
import sys
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

import uvicorn

from worldlink.app.api.access import check_listening
from worldlink.app.api.application import create_app
from worldlink.app.errors import StatusError
from worldlink.app.jobs.process import supervised_worker
from worldlink.app.logs import configure_logs
from worldlink.app.metrics import Metrics
from worldlink.app.schemas.jobs import ACTIVE
from worldlink.app.service import Service
from worldlink.app.settings import Settings
from worldlink.app.store import jobs
from worldlink.app.store.blobs import CHUNK_BYTES
from worldlink.app.store.database import Database
from worldlink.app.store.opening import is_new_folder, open_database
from worldlink.app.worlds.lifecycle import Upload, submit_dictionary
from worldlink.app.worlds.storage import Storage

log = logging.getLogger(__name__)

EXAMPLE = "example"


def run_server(settings: Settings, *, example: Path | None, with_worker: bool) -> None:
    """The port opens when the service is ready to answer at full speed."""
    check_listening(settings)
    configure_logs(settings.log_level)
    # uvicorn raises the signal again once it has stopped, and the default action would skip what is below.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with ExitStack() as stack:
        is_new = is_new_folder(settings)
        database = stack.enter_context(closing(open_database(settings)))
        tempfile.tempdir = str(settings.data.absolute())  # Uploads are spooled there: /tmp may be memory.
        if example and is_new:
            _submit_example(settings, database, example)
        if with_worker:
            stack.enter_context(supervised_worker(settings))
        log.info("loading the model; the first start also downloads and compiles, which takes a minute or two")
        metrics = Metrics()
        linker = stack.enter_context(closing(settings.load_linker(metrics)))
        linker.warm_up()
        service = Service(Storage(settings, database, linker.vectors), linker, metrics)
        if example and with_worker:
            _await_example(database)
        stack.enter_context(service.running())
        app = create_app(service)
        gc.collect()
        gc.freeze()  # What is left stays to the end, so no request should wait while it is searched for garbage.
        uvicorn.run(
            app,
            host=settings.host,
            port=settings.port,
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=settings.stop_seconds,
        )


def _submit_example(settings: Settings, database: Database, path: Path) -> None:
    with path.open("rb") as file, suppress(StatusError):  # Another replica may have made it.
        pieces = iter(partial(file.read, CHUNK_BYTES), b"")
        submit_dictionary(settings, database, EXAMPLE, pieces, Upload(filename=path.name))


def _await_example(database: Database) -> None:
    deadline = time.monotonic() + 300
    while time.monotonic() < deadline:
        with database.read() as connection:
            found, _ = jobs.page(connection, offset=0, limit=1, world=EXAMPLE, kind="onboard")
        if not found or found[0].status not in ACTIVE:
            return
        time.sleep(0.05)
