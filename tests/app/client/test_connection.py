"""Against a server that gives the replies that it is told to."""

import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

import worldlink
from worldlink.app.client import connection
from worldlink.app.errors import Problem

NO_WORLDS = (200, {}, '{"worlds": []}')
HANG_UP = None


def refusal(status, after):
    return status, {"Retry-After": after}, Problem(title="", status=status, code="busy", detail="").model_dump_json()


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            script.bodies.append(self.rfile.read(int(self.headers.get("content-length", 0))))
            if reply := script.replies.pop(0):
                self.send_response(reply[0])
                for header in reply[1].items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(reply[2].encode())

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        client = worldlink.Client(f"http://127.0.0.1:{http.server_port}", patience=60)
        script = SimpleNamespace(replies=[], bodies=[], pauses=[], client=client)
        monkeypatch.setattr(connection, "time", SimpleNamespace(sleep=script.pauses.append))
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        yield script
        http.shutdown()


def test_it_waits_as_long_as_it_is_asked_to(server):
    server.replies += [refusal(429, "7"), refusal(503, formatdate(time.time() + 40, usegmt=True)), NO_WORLDS]
    assert server.client.worlds() == []
    assert 7 <= server.pauses[0] < 9 and 10 < server.pauses[1] <= 50


def test_its_patience_ends(server):
    server.replies += [refusal(429, "25")] * 3
    with pytest.raises(worldlink.WorldlinkError) as raised:
        server.client.worlds()
    assert (raised.value.code, raised.value.status, len(server.pauses)) == ("busy", 429, 2)


def test_a_job_is_sent_again_whole_but_only_if_it_was_refused(server, tmp_path):
    (tmp_path / "birds.txt").write_text("Herring gull")
    server.replies += [refusal(429, "1"), refusal(503, "1")]
    with pytest.raises(worldlink.WorldlinkError):
        server.client.create_world("birds", tmp_path / "birds.txt")
    assert [b"Herring gull" in body for body in server.bodies] == [True, True]


def test_it_outlasts_a_restart_but_not_a_wrong_address(server):
    server.replies += [HANG_UP, NO_WORLDS, HANG_UP, (502, {}, "<html>"), NO_WORLDS]
    with pytest.raises(worldlink.WorldlinkError, match="worldlink serve"):
        server.client.worlds()
    assert server.client.worlds() == server.client.worlds() == []


@pytest.mark.parametrize("reply", [(200, {}, "<html>"), (404, {}, "<html>"), (301, {"Location": "/moved"}, "")])
def test_another_kind_of_server(server, reply):
    server.replies += [reply, reply]
    for call in (server.client.worlds, lambda: server.client.world("w").link("text")):
        with pytest.raises(worldlink.WorldlinkError, match="is a worldlink service"):
            call()


def test_an_address_needs_its_scheme():
    with pytest.raises(worldlink.WorldlinkError, match="http://"):
        worldlink.Client("service:8000")
