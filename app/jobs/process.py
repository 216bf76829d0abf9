"""The worker that `worldlink serve` starts for itself."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from worldlink.app.settings import Settings

log = logging.getLogger(__name__)

_RESTART_SECONDS = 1


@contextmanager
def supervised_worker(settings: Settings) -> Iterator[None]:
    """Keeps a worker running. It stops when its standard input closes, so also when this process is killed."""
    stop = threading.Event()
    supervisor = threading.Thread(target=_supervise, args=(settings, stop), daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stop.set()
        supervisor.join()


def _supervise(settings: Settings, stop: threading.Event) -> None:
    # -P: a folder of the user's named worldlink must not stand in for the package.
    command = [sys.executable, "-P", "-m", "worldlink.app.cli", "worker", "--supervised"]
    environment = os.environ | settings.environment()
    while not stop.is_set():
        worker = subprocess.Popen(command, stdin=subprocess.PIPE, env=environment)
        while not stop.wait(_RESTART_SECONDS) and worker.poll() is None:
            pass
        if not stop.is_set():
            log.warning("worker died, and is being restarted", extra={"fields": {"exit_code": worker.returncode}})
        try:
            worker.communicate(timeout=settings.stop_seconds)
        except subprocess.TimeoutExpired:
            worker.kill()
            worker.wait()
