"""Processes that a test starts, watches and ends."""

import os
import signal
import socket
import subprocess
import time
from contextlib import suppress


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        return reserved.getsockname()[1]


def run(command, **options):
    """What the command printed. If it fails, so does the test."""
    ended = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert ended.returncode == 0, f"{command}\n{ended.stdout[-3000:]}\n{ended.stderr[-3000:]}"
    return ended.stdout


class Process(subprocess.Popen):
    """Leads its own group, so that `kill` also ends what it started."""

    def __init__(self, command, log, **options):
        self.log = log
        with log.open("a") as output:
            super().__init__(command, stdout=output, stderr=output, start_new_session=True, **options)

    def until(self, condition, seconds=600):
        """The first true result of `condition`, as long as the process lives."""
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert self.poll() is None and time.monotonic() < deadline, f"{self.args}\n{self.log.read_text()[-3000:]}"
            time.sleep(0.1)
        return result

    def kill(self):
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self.wait()

    def __exit__(self, *_):
        self.kill()
