"""A service in this process, on a real store, index and linker."""

import os
import socket
import threading
import time
from contextlib import ExitStack, closing, contextmanager

import pytest
import uvicorn
from starlette.testclient import TestClient

from worldlink.app.api.application import create_app
from worldlink.app.jobs.worker import Worker
from worldlink.app.metrics import Metrics
from worldlink.app.service import Service
from worldlink.app.settings import Settings
from worldlink.app.store.opening import open_database
from worldlink.app.worlds.storage import Storage

ENTITIES = [
    {
        "id": "Hg",
        "title": "Mercury (element)",
        "description": "A liquid metal.",
        "aliases": ["quicksilver"],
        "types": ["element"],
    },
    {"id": "p1", "title": "Mercury (planet)", "description": "The planet nearest the Sun.", "types": ["planet"]},
    {"id": "Fe", "title": "Iron", "description": "The metal of steel.", "types": ["element"]},
    {"id": "Au", "title": "Gold", "description": "A yellow precious metal.", "types": ["element"]},
    {"id": "p4", "title": "Mars", "description": "The red planet.", "types": ["planet"]},
    {"id": "p5", "title": "Jupiter", "description": "The largest planet.", "types": ["planet"]},
]


class Replica(TestClient):
    def __init__(self, service):
        super().__init__(create_app(service), base_url="http://localhost")
        self.service = service
        if service.settings.api_key:
            self.headers["Authorization"] = f"Bearer {service.settings.api_key.get_secret_value()}"

    @contextmanager
    def worker(self):
        stop = threading.Event()
        thread = threading.Thread(target=Worker(self.service.storage).run, args=(stop,))
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    @contextmanager
    def listening(self):
        """Its address on a real port, for real clients."""
        server = uvicorn.Server(uvicorn.Config(self.app, log_config=None, lifespan="off"))
        with socket.create_server(("127.0.0.1", 0)) as port:
            thread = threading.Thread(target=server.run, args=([port],))
            thread.start()
            try:
                yield f"http://127.0.0.1:{port.getsockname()[1]}"
            finally:
                server.should_exit = True
                thread.join()

    def ok(self, method, path, **options):
        reply = self.request(method, path, **options)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def problem(self, method, path, **options):
        """The status, the code and the detail."""
        reply = self.request(method, path, **options)
        assert reply.headers["content-type"] == "application/problem+json", reply.text
        assert reply.json()["status"] == reply.status_code
        return reply.status_code, reply.json()["code"], reply.json()["detail"]

    def onboard(self, entities=ENTITIES, name="w"):
        return self.ok("POST", "/worlds?wait=true", json={"name": name, "entities": entities})

    def link(self, mention, text=None, world="w", **options):
        text = text or mention
        span = {"start": text.index(mention), "end": text.index(mention) + len(mention)}
        body = {"world": world, "text": text, "mentions": [span], "mode": "fast", **options}
        return self.ok("POST", "/link", json=body)["mentions"][0]

    def candidates(self, *arguments, **options):
        return [candidate["id"] for candidate in self.link(*arguments, **options)["candidates"]]

    def ids(self, world="w"):
        return [entity["id"] for entity in self.ok("GET", f"/worlds/{world}/entities?limit=1000")["entities"]]

    def until(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not (outcome := condition()):
            assert time.monotonic() < deadline, "the condition never held"
            time.sleep(0.02)
        return outcome

    def finish_jobs(self):
        self.until(lambda: all(job["ended_at"] for job in self.ok("GET", "/jobs")["jobs"]))

    def work(self):
        with self.worker():
            self.finish_jobs()


@pytest.fixture(autouse=True)
def no_settings_from_outside(monkeypatch):
    for name in ("API_KEY", "READ_KEY", "DATABASE_URL", "ELASTICSEARCH_URL", "SECRETS_DIR", "MODE", "DATA", "HOST"):
        if f"WORLDLINK_{name}" in os.environ:
            monkeypatch.delenv(f"WORLDLINK_{name}")


@pytest.fixture
def entities():
    return list(ENTITIES)


@pytest.fixture
def start(tmp_path, linker):
    """Starts a replica. Those of one test share a data folder unless told otherwise."""
    with ExitStack() as stack:

        def start(worker=True, **options):
            settings = Settings(**{"data": tmp_path / "data"} | options)
            database = stack.enter_context(closing(open_database(settings)))
            service = Service(Storage(settings, database, linker.vectors), linker, Metrics())
            stack.callback(service.queue.close)
            replica = stack.enter_context(Replica(service))
            if worker:
                stack.enter_context(replica.worker())
            return replica

        yield start


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.servers)])
def store(request, tmp_path):
    """The settings of each database."""
    url = f"sqlite:///{tmp_path}/store.db" if request.param == "sqlite" else request.getfixturevalue("postgres_url")
    return {"database_url": url}


@pytest.fixture(params=["embedded", pytest.param("server", marks=pytest.mark.servers)])
def backend(request, store):
    """The settings of each database with each index."""
    if request.param == "embedded":
        return store
    url, prefix = map(request.getfixturevalue, ("search_server_url", "search_prefix"))
    return store | {"elasticsearch_url": url, "elasticsearch_prefix": prefix}


@pytest.fixture
def api(start):
    """Embedded, with the world `w`."""
    replica = start()
    replica.onboard()
    return replica


@pytest.fixture
def url(api):
    with api.listening() as url:
        yield url


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def user_folder(tmp_path, cache, linker, monkeypatch):
    """Linkers that a test loads keep their indexes apart, and share the exported graph."""
    for kept in linker.hardware.cache.iterdir():
        if not kept.name.startswith("dictionaries") and not (cache / kept.name).exists():
            (cache / kept.name).symlink_to(kept)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WORLDLINK_CACHE", str(cache))
    return tmp_path
