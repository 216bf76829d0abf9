"""A dependency that is down, slow or partial gives 503, and the service recovers with no restart."""

import sqlite3

import pytest
import urllib3
from sqlalchemy import event

LINK = {"world": "w", "text": "Mercury", "mentions": [{"start": 0, "end": 7}], "mode": "fast"}


@pytest.mark.parametrize("fault", ["down", "slow"])
def test_database_outage(postgres_proxy, start, fault):
    api = start(database_url=postgres_proxy.url, database_timeout=1)
    api.onboard()
    answer = api.ok("POST", "/link", json=LINK)
    postgres_proxy.fault = fault
    assert api.problem("POST", "/link", json=LINK)[:2] == (503, "database_unavailable")
    ready = api.get("/health/ready")
    assert (ready.status_code, ready.json()["checks"]) == (503, {"database": "down"})
    assert ready.headers["retry-after"]
    assert api.get("/health/live").status_code == 200
    postgres_proxy.fault = None
    assert api.ok("POST", "/link", json=LINK) == answer
    assert api.onboard(name="later")["status"] == "succeeded"


@pytest.mark.parametrize("fault", ["down", "slow", "partial"])
def test_search_server_outage(search_proxy, search_prefix, start, fault):
    api = start(elasticsearch_url=search_proxy.url, elasticsearch_prefix=search_prefix, elasticsearch_timeout=3)
    api.onboard()
    answer = api.ok("POST", "/link", json=LINK)
    search_proxy.fault = fault
    assert api.problem("POST", "/link", json=LINK)[:2] == (503, "search_unavailable")
    if fault != "partial":
        assert api.get("/health/ready").json()["checks"] == {"database": "ok", "search_server": "down"}
    search_proxy.fault = None
    assert api.ok("POST", "/link", json=LINK) == answer
    assert api.ok("GET", "/health/ready")["checks"] == {"database": "ok", "search_server": "ok"}


def test_an_onboarding_outlasts_a_short_outage(search_proxy, search_prefix, start, entities):
    api = start(elasticsearch_url=search_proxy.url, elasticsearch_prefix=search_prefix)
    search_proxy.fault = "down"
    path = api.post("/worlds", json={"name": "w", "entities": entities}).headers["location"]
    api.until(lambda: (job := api.ok("GET", path))["attempts"] and job["status"] == "queued")
    search_proxy.fault = None
    api.finish_jobs()
    assert api.candidates("quicksilver")[0] == "Hg"


def test_a_lost_index_is_rebuilt_from_the_store(search_server_url, search_prefix, start):
    api = start(elasticsearch_url=search_server_url, elasticsearch_prefix=search_prefix)
    api.onboard()
    answer = api.ok("POST", "/link", json=LINK)
    for index in urllib3.request("GET", f"{search_server_url}/{search_prefix}*/_alias").json():
        urllib3.request("DELETE", f"{search_server_url}/{index}")
    assert api.problem("POST", "/link", json=LINK)[:2] == (503, "index_rebuilding")
    api.finish_jobs()
    assert api.ok("POST", "/link", json=LINK) == answer


def test_a_full_disk_gives_a_clear_error_and_harms_nothing(api):
    engine = api.service.database.engine
    pages = 200

    @event.listens_for(engine, "checkout")
    def set_room(connection: sqlite3.Connection, *_):
        connection.execute(f"PRAGMA max_page_count = {pages}")

    large = [{"title": f"Entry {n}", "description": "word " * 2000} for n in range(200)]
    before = api.ok("GET", "/worlds")
    for method, path in [("POST", "/worlds"), ("PUT", "/worlds/w/entities"), ("POST", "/worlds/w/entities")]:
        body = {"entities": large} | ({"name": "large"} if path == "/worlds" else {})
        assert api.problem(method, path, json=body)[:2] == (507, "disk_full")
    # Room for the upload, but not for the generation as well.
    pages = 800
    assert api.problem("POST", "/worlds?wait=true", json={"name": "large", "entities": large})[:2] == (507, "disk_full")
    assert api.ok("GET", "/worlds") == before
    assert api.candidates("quicksilver")[0] == "Hg"
    pages = 100_000
    assert api.onboard(large, "large")["result"]["entity_count"] == 200
