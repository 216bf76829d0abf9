"""`worldlink serve` as a process."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

pytestmark = pytest.mark.slow

COMMAND = [sys.executable, "-m", "worldlink.app.cli", "serve"]


def until(condition):
    deadline = time.monotonic() + 300
    while True:
        with suppress(httpx.TransportError):
            if outcome := condition():
                return outcome
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)


class Server(httpx.Client):
    def __init__(self, folder, *options):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        super().__init__(base_url=f"http://127.0.0.1:{port}", timeout=300, trust_env=False)
        self.log = folder / f"{port}.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*COMMAND, "--data", folder / "data", "--port", str(port), *options],
                env=os.environ | {"WORLDLINK_JOB_LEASE_SECONDS": "3"},
                stderr=log,
                start_new_session=True,
            )

    def await_ready(self):
        until(lambda: self.process.poll() is not None or self.get("/health/ready").is_success)
        assert self.process.poll() is None, self.log.read_text()

    def logged(self, message):
        return [line for line in map(json.loads, self.log.read_text().splitlines()) if line["message"] == message]

    def linking(self):
        return "worldlink_queue_depth 1.0" in self.get("/metrics").text


@pytest.fixture
def serve(tmp_path, pytestconfig):
    servers = []

    def serve():
        servers.append(Server(tmp_path, "--example", pytestconfig.rootpath / "examples/entities.jsonl"))
        servers[-1].await_ready()
        return servers[-1]

    yield serve
    for server in servers:
        with suppress(ProcessLookupError):
            os.killpg(server.process.pid, signal.SIGKILL)
        server.process.wait()
        server.close()


def long_request(title, mentions):
    """Each mention has its own context, so that none is answered from another."""
    documents = [{"text": f"{title} {n}", "mentions": [{"start": 0, "end": len(title)}]} for n in range(mentions)]
    return {"world": "example", "documents": documents, "mode": "thorough"}


def test_the_example_is_there_at_first_and_a_second_serve_is_safe(serve, example_entities):
    first = serve()
    assert first.get("/worlds/example").json()["entity_count"] == len(example_entities)
    assert first.delete("/worlds/example").is_success
    second = serve()
    assert second.get("/worlds").json() == {"worlds": []}
    assert second.post("/worlds?wait=true", json={"name": "w", "entities": [{"title": "Tin"}]}).is_success
    assert first.get("/worlds/w/entities?q=tin").json()["total"] == 1


def test_a_killed_worker_is_restarted_and_its_job_done(serve):
    server = serve()
    many = [{"title": f"Entry {n}", "description": "word " * 100} for n in range(30_000)]
    job = server.post("/worlds", json={"name": "w", "entities": many}).json()
    (started,) = until(lambda: [line for line in server.logged("job started") if line["job"] == job["id"]])
    os.kill(started["process"], signal.SIGKILL)
    until(lambda: server.get("/worlds/w").is_success)
    assert server.get(f"/jobs/{job['id']}").json()["attempts"] == 2


def test_work_is_dropped_for_a_client_that_has_gone_but_finished_on_a_graceful_stop(serve, example_entities):
    server, title = serve(), example_entities[0].title
    with pytest.raises(httpx.ReadTimeout):
        server.post("/link/batch", json=long_request(title, 10_000), timeout=0.5)
    until(lambda: [line for line in server.logged("request") if line["code"] == "abandoned"])
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(server.post, "/link/batch", json=long_request(title, 64))
        until(lambda: reply.done() or server.linking())
        server.process.terminate()
        assert len(reply.result().json()["documents"]) == 64
    assert server.process.wait(60) == 0
    with pytest.raises(ProcessLookupError):
        os.killpg(server.process.pid, 0)


def test_it_refuses_to_listen_beyond_loopback_without_a_key(tmp_path):
    run = subprocess.run([*COMMAND, "--host", "0.0.0.0", "--data", tmp_path / "data"], capture_output=True, timeout=120)
    assert (run.returncode, b"WORLDLINK_API_KEY" in run.stderr, list(tmp_path.iterdir())) == (1, True, [])
