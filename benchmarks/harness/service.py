"""A service of the benchmark's own, on a temporary data folder and a free port."""

import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx2
import orjson
import psutil
import urllib3

from harness.workloads import Json, as_name
from worldlink.index.entity import Entity

COMMAND = (sys.executable, "-P", "-m", "worldlink.app.cli")
# Other variables of the caller's could lead it to a real database.
_INHERITED = tuple(f"WORLDLINK_{name}" for name in ("WEIGHTS", "BASE_MODEL", "DEVICE", "THREADS", "CACHE"))


class Service:
    """Threads may share one."""

    def __init__(self, folder: Path, settings: dict[str, object]) -> None:
        with socket.create_server(("127.0.0.1", 0)) as reserved:
            port = reserved.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self.http = httpx2.Client(base_url=self.url, timeout=None, limits=httpx2.Limits(), trust_env=False)
        self._pool = urllib3.HTTPConnectionPool("127.0.0.1", port, timeout=None, maxsize=64, retries=False)
        self._log = folder / "log"
        inherited = {k: v for k, v in os.environ.items() if k in _INHERITED or not k.startswith("WORLDLINK_")}
        own = {"data": folder / "data", "port": port} | settings
        self._environment = inherited | {f"WORLDLINK_{name.upper()}": str(value) for name, value in own.items()}

    def start(self) -> None:
        """Returns when it answers."""
        with self._log.open("a") as log:
            self._process = subprocess.Popen([*COMMAND, "serve"], env=self._environment, stdout=log, stderr=log)
        while self._process.poll() is None:
            with suppress(httpx2.ConnectError):
                self.call("GET", "/health/live")
                return
            time.sleep(0.05)
        raise SystemExit(f"The service did not start:\n{self._log.read_text()[-3000:]}")

    def stop(self) -> None:
        self._process.terminate()
        self._process.wait()

    def call(self, method: str, path: str, body: Json | None = None, **request: Any) -> Any:
        """The reply's JSON. A failure raises `httpx2.HTTPError`."""
        if body is not None:
            request |= {"content": orjson.dumps(body), "headers": {"Content-Type": "application/json"}}
        reply = self.http.request(method, path, **request)
        if reply.is_error:
            raise httpx2.HTTPError(f"{method} {path} gave {reply.status_code}: {reply.text}")
        return orjson.loads(reply.content) if reply.content else None

    def post(self, path: str, body: Json | str) -> Any:
        """JSON or a form, by a client that leaves the cores to the service. A failure raises urllib3's `HTTPError`."""
        content, kind = (body, "x-www-form-urlencoded") if isinstance(body, str) else (orjson.dumps(body), "json")
        reply = self._pool.urlopen("POST", path, content, {"Content-Type": f"application/{kind}"})
        if reply.status >= 400:
            raise urllib3.exceptions.HTTPError(f"POST {path} gave {reply.status}: {reply.data.decode()}")
        return orjson.loads(reply.data)

    def onboard(self, name: str, dictionary: Path | Iterable[Entity]) -> float:
        """From a file or from entities. Gives the seconds from the upload's start to the job's end."""
        with ExitStack() as stack:
            content = stack.enter_context(dictionary.open("rb")) if isinstance(dictionary, Path) else lines(dictionary)
            file = (dictionary.name if isinstance(dictionary, Path) else "entities.jsonl", content)
            start = time.perf_counter()
            self.call("POST", "/worlds?wait=true", data={"name": name}, files={"file": file})
            return time.perf_counter() - start

    def link(self, world: str, documents: Sequence[Json], **options: Any) -> list[Json]:
        """The answers to the documents' mentions, in one list."""
        reply = self.post("/link/batch", {"world": world, "documents": documents, **options})
        return [mention for document in reply["documents"] for mention in document["mentions"]]

    def load(self, world: str) -> None:
        """A world is opened by its first link."""
        self.link(world, [as_name("first link")])

    def processes(self) -> list[psutil.Process]:
        """The serving process, then its worker and what that has started."""
        serving = psutil.Process(self._process.pid)
        return [serving, *serving.children(recursive=True)]

    def megabytes(self) -> float:
        """Resident in all its processes. A page that two of them map counts twice."""
        total = 0
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total / 1e6


@contextmanager
def running(search_server: str | None = None, **settings: object) -> Iterator[Service]:
    """`settings` are those of docs/settings.md, in lower case and without WORLDLINK_."""
    if search_server:
        settings |= {"elasticsearch_url": search_server, "elasticsearch_prefix": f"benchmark-{secrets.token_hex(4)}"}
    with TemporaryDirectory(prefix="worldlink-benchmark-") as folder:
        service = Service(Path(folder), settings)
        try:
            service.start()
            yield service
        finally:
            with suppress(httpx2.HTTPError):  # The search server would keep their indexes.
                for world in service.call("GET", "/worlds")["worlds"] if search_server else ():
                    service.call("DELETE", f"/worlds/{world['name']}")
            service.stop()


def lines(entities: Iterable[Entity]) -> bytes:
    """As a JSON Lines file."""
    return "\n".join(entity.model_dump_json(exclude_defaults=True) for entity in entities).encode()
