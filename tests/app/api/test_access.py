import re

import pytest
from fastapi.routing import iter_route_contexts

from worldlink.app.api.access import check_listening
from worldlink.app.settings import Settings
from worldlink.index.errors import InputError

OPEN = {"/health/live", "/health/ready", "/openapi.json", "/docs", "/docs/oauth2-redirect"}
READ = {
    ("POST", "/link"),
    ("POST", "/link/batch"),
    ("GET", "/worlds"),
    ("GET", "/worlds/x"),
    ("GET", "/worlds/x/entities"),
    ("GET", "/worlds/x/entities/x"),
    ("GET", "/metrics"),
}


def every_call(api):
    routes = [route for route in iter_route_contexts(api.app.routes) if route.methods]
    calls = {(method, re.sub(r"{.*?}", "x", route.path)) for route in routes for method in route.methods - {"HEAD"}}
    assert calls > READ | {("GET", path) for path in OPEN}
    return sorted(calls)


def test_every_route_asks_for_the_right_key(start):
    api = start(worker=False, api_key="write-key", read_key="read-key")
    for method, path in every_call(api):
        sent = ["", "Bearer ", "Bearer write-ke", "Basic write-key", "Bearer read-key", "bearer write-key"]
        statuses = [api.request(method, path, headers={"Authorization": value}).status_code for value in sent]
        refusals = [status if status in (401, 403) else None for status in statuses]
        expected = [None] * 6 if path in OPEN else [401] * 4 + [None if (method, path) in READ else 403, None]
        assert refusals == expected, (method, path)


def test_a_read_key_alone_leaves_nothing_open(start):
    api = start(worker=False, read_key="read-key")
    reply = api.get("/worlds")
    assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")
    assert api.delete("/worlds/x", headers={"Authorization": "Bearer read-key"}).status_code == 403


def test_with_no_key_every_route_refuses_other_sites(start):
    api = start(worker=False)
    for method, path in every_call(api):
        for host in ("rebound.example:8000", "localhost.example", "127.0.0.1.example"):
            assert api.problem(method, path, headers={"Host": host})[:2] == (403, "forbidden_host")
        for origin in ("https://other.example", "null", "http://localhost:3000"):
            assert api.problem(method, path, headers={"Origin": origin})[:2] == (403, "forbidden_origin")
    for host in ("localhost:8000", "127.0.0.1:8000", "[::1]:8000"):
        api.ok("GET", "/worlds", headers={"Host": host, "Origin": f"http://{host}"})


def test_listed_hosts_and_origins_are_let_in(start):
    api = start(worker=False, allowed_hosts="linker.test", allowed_origins="https://app.example")
    reply = api.get("/worlds", headers={"Host": "linker.test", "Origin": "https://app.example"})
    assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (200, "https://app.example")


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "linker.example"])
def test_only_loopback_is_served_without_a_key(host):
    check_listening(Settings(host=host, api_key="key"))
    with pytest.raises(InputError, match="WORLDLINK_API_KEY"):
        check_listening(Settings(host=host))
