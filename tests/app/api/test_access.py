import re

import pytest
from fastapi.routing import iter_route_contexts

from worldlink.app.api.access import check_listening
from worldlink.app.settings import Settings
from worldlink.index.errors import InputError

OPEN = {"/", "/web/x", "/health/live", "/health/ready", "/openapi.json", "/docs", "/docs/oauth2-redirect"}
RECONCILE = {
    ("POST", "/worlds/x/reconcile"),
    *(("GET", f"/worlds/x/reconcile{rest}") for rest in ("", "/suggest", "/preview", "/address")),
}
READ = {
    *RECONCILE,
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
        for origin in ("https://other.example", "null", "http://localhost.example", "http://127.0.0.1.example"):
            assert api.problem(method, path, headers={"Origin": origin})[:2] == (403, "forbidden_origin")
    for host in ("localhost:8000", "127.0.0.1:8000", "[::1]:8000"):
        api.ok("GET", "/worlds", headers={"Host": host, "Origin": f"http://{host}"})


def test_other_pages_of_this_machine_may_only_reconcile(start):
    api = start(worker=False)
    for method, path in [*every_call(api), ("DELETE", "/worlds/x/entities/reconcile")]:
        for origin in ("http://127.0.0.1:3333", "http://localhost:3333", "http://[::1]:3333"):
            reply = api.request(method, path, headers={"Origin": origin})
            outcome = (reply.status_code == 403, reply.headers.get("access-control-allow-origin"))
            assert outcome == ((False, origin) if (method, path) in RECONCILE else (True, None)), (method, path)


def test_with_a_key_only_listed_sites_may_read_a_reconciliation(start):
    api = start(worker=False, api_key="key", allowed_origins="https://app.example")
    for origin, expected in [("https://app.example", "https://app.example"), ("https://other.example", None)]:
        reply = api.get("/worlds/x/reconcile", headers={"Origin": origin})
        assert reply.headers.get("access-control-allow-origin") == expected


def test_a_token_opens_one_worlds_reconciliation_and_no_more(start):
    api = start(api_key="write-key")
    api.onboard(name="x")
    address = api.ok("GET", "/worlds/x/reconcile/address")["url"]
    token = address.partition("?token=")[2]
    del api.headers["Authorization"]
    manifest = api.ok("GET", address)
    assert "write-key" not in str(manifest)
    assert api.get(manifest["preview"]["url"].replace("{{id}}", "Fe")).is_success
    assert api.get("".join(manifest["suggest"]["entity"].values()) + "&prefix=iron").is_success
    for method, path in every_call(api):
        is_refused = api.request(method, path, params={"token": token}).status_code == 401
        assert is_refused == (path not in OPEN and (method, path) not in RECONCILE), (method, path)
    for wrong in (f"other/reconcile?token={token}", "x/reconcile?token=write-key", "x/reconcile?token=é"):
        assert api.get(f"/worlds/{wrong}").status_code == 401


def test_listed_hosts_and_origins_are_let_in(start):
    api = start(worker=False, allowed_hosts="linker.test", allowed_origins="https://app.example")
    reply = api.get("/worlds", headers={"Host": "linker.test", "Origin": "https://app.example"})
    assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (200, "https://app.example")


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "linker.example"])
def test_only_loopback_is_served_without_a_key(host):
    check_listening(Settings(host=host, api_key="key"))
    with pytest.raises(InputError, match="WORLDLINK_API_KEY"):
        check_listening(Settings(host=host))
