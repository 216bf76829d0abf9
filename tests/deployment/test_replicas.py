"""Two replicas and a worker that share only PostgreSQL and the search server."""

import itertools
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx
import pytest

from deployment.plain_docker import outside_environment
from servers.processes import Process, free_port

pytestmark = pytest.mark.slow

REPLICAS = ("first", "second")
LARGE = [{"id": f"e{n}", "title": f"Entry {n}", "description": "Some words to index. " * 10} for n in range(12_000)]


class Cluster(ExitStack):
    def __init__(self, folder, environment):
        super().__init__()
        self.folder, self.environment, self.processes = folder, environment, {}
        self.clients = {
            name: self.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{free_port()}", timeout=300))
            for name in REPLICAS
        }

    def start(self, name):
        """With an empty data folder, as on a new machine."""
        data = self.folder / name
        shutil.rmtree(data, ignore_errors=True)
        role = (
            ["worker"] if name == "worker" else ["serve", "--no-worker", f"--port={self.clients[name].base_url.port}"]
        )
        command = [sys.executable, "-m", "worldlink.app.cli", *role, f"--data={data}"]
        process = self.enter_context(Process(command, self.folder / f"{name}.log", env=self.environment))
        self.processes[name] = process
        process.until((data / "worker.alive").exists if name == "worker" else lambda: self.is_ready(name))

    def is_ready(self, replica):
        with suppress(httpx.TransportError):
            return self.clients[replica].get("/health/ready").is_success

    def call(self, replica, method, path, **body):
        reply = self.clients[replica].request(method, path, json=body or None)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def listed(self, replica, things):
        ids = set()
        while page := self.call(replica, "GET", f"/worlds/live/{things}?limit=1000&offset={len(ids)}")[things]:
            ids |= {thing["id"] for thing in page}
        return ids

    def best(self, replica, world, name):
        mentions = [{"start": 0, "end": len(name)}]
        reply = self.call(replica, "POST", "/link", world=world, text=name, mentions=mentions, mode="fast")
        return reply["mentions"][0]["candidates"][0]["id"]


class Writer:
    """Sends edits and labels through one replica without pause, and notes which were acknowledged."""

    def __init__(self, cluster, replica):
        self.cluster, self.replica, self.stop = cluster, replica, threading.Event()
        self.entities, self.documents = [], []

    def run(self):
        for number in itertools.count():
            if self.stop.wait(0.1):
                return
            name = f"{self.replica} {number}"
            label = {"start": 0, "end": len(name), "entity_id": name}
            with suppress(httpx.TransportError):  # Only a dead replica may fail a write.
                self.cluster.call(self.replica, "POST", "/worlds/live/entities", entities=[{"title": name}])
                self.entities.append(name)
                document = {"id": name, "text": name, "mentions": [label]}
                self.cluster.call(self.replica, "POST", "/worlds/live/documents", documents=[document])
                self.documents.append(name)


@pytest.fixture
def cluster(tmp_path, postgres_url, search_server_url, search_prefix):
    settings = {
        "WORLDLINK_DATABASE_URL": postgres_url,
        "WORLDLINK_ELASTICSEARCH_URL": search_server_url,
        "WORLDLINK_ELASTICSEARCH_PREFIX": search_prefix,
        "WORLDLINK_JOB_LEASE_SECONDS": "5",
        "WORLDLINK_MERGE_EDITS": "50",  # So that merges are among the work that is cut short.
    }
    with Cluster(tmp_path, outside_environment() | settings) as cluster:
        for name in (*REPLICAS, "worker"):
            cluster.start(name)
        yield cluster


def test_nothing_acknowledged_is_lost_when_each_process_is_killed_in_turn(cluster):
    cluster.call("first", "POST", "/worlds?wait=true", name="live", entities=[{"title": "Tin"}])
    writers = [Writer(cluster, replica) for replica in REPLICAS]

    def await_more_writes():
        for writer in writers:
            wanted = len(writer.documents) + 3
            cluster.processes[writer.replica].until(lambda w=writer, n=wanted: len(w.documents) >= n, seconds=60)

    def onboard_while_killing(victim):
        entrance, survivor = reversed(REPLICAS) if victim == "second" else REPLICAS
        path = "/jobs/" + cluster.call(entrance, "POST", "/worlds", name=victim, entities=LARGE)["id"]
        until = cluster.processes[survivor].until
        until(lambda: cluster.call(survivor, "GET", path)["status"] == "running")
        cluster.processes[victim].kill()
        assert cluster.best(survivor, "live", "Tin") == "Tin"
        cluster.start(victim)
        until(lambda: cluster.call(survivor, "GET", path)["ended_at"])
        return cluster.call(survivor, "GET", path)

    with ThreadPoolExecutor() as pool:
        writing = [pool.submit(writer.run) for writer in writers]
        try:
            for victim in (*REPLICAS, "worker"):
                await_more_writes()
                job = onboard_while_killing(victim)
                assert job["status"] == "succeeded", job
            assert job["attempts"] >= 2, "The worker's job was not cut short."
            await_more_writes()
        finally:
            for writer in writers:
                writer.stop.set()
            for future in writing:
                future.result()

    for replica, writer in itertools.product(REPLICAS, writers):
        assert cluster.listed(replica, "entities") >= set(writer.entities)
        assert cluster.listed(replica, "documents") >= set(writer.documents)
        for name in (writer.entities[0], writer.entities[-1]):
            assert cluster.best(replica, "live", name) == name
    for replica, world in itertools.product(REPLICAS, cluster.processes):
        assert cluster.call(replica, "GET", f"/worlds/{world}")["entity_count"] == len(LARGE)
        assert cluster.best(replica, world, "Entry 11999") == "e11999"
