"""Leases, order and cancellation, on both databases."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from worldlink.app.errors import AbandonedError
from worldlink.app.jobs import building
from worldlink.app.jobs.attempt import Attempt
from worldlink.app.jobs.worker import HANDLERS
from worldlink.app.store import jobs
from worldlink.index.document import Label, LabelledDocument
from worldlink.index.entity import Entity
from worldlink.index.formats import write_export


@pytest.fixture
def api(store, start):
    """With no worker, and the onboarding of `w` queued."""
    api = start(worker=False, job_queue=4, **store)
    api.job = api.post("/worlds", json={"name": "w", "entities": [{"title": "Gold"}]}).headers["location"]
    return api


def claim(api, lease=60):
    """Takes the next job as a worker does. With a lease of -1, that worker is at once taken for dead."""
    with api.service.database.read() as connection:
        due = jobs.next_due(connection, list(jobs.LANES))
    with api.service.database.write() as connection:
        return due and jobs.claim(connection, due, lease)


def perform(api, job):
    HANDLERS[job.kind](Attempt(api.service.storage, job))


def test_one_worker_gets_a_job(api):
    with ThreadPoolExecutor(6) as pool:
        assert sum(job is not None for job in pool.map(claim, [api] * 6)) == 1


def test_a_silent_workers_job_is_retaken_and_that_worker_can_change_nothing(api):
    lost = claim(api, lease=-1)
    retaken = claim(api)
    with pytest.raises(AbandonedError):
        perform(api, lost)
    assert api.ok("GET", api.job)["status"] == "running"
    perform(api, retaken)
    assert (api.ok("GET", api.job)["attempts"], api.ids()) == (2, ["Gold"])


def test_a_job_that_keeps_killing_its_worker_fails(api):
    for _ in range(api.service.settings.job_attempts):
        assert claim(api, lease=-1)
    api.work()
    assert api.ok("GET", api.job)["error"]["code"] == "worker_lost"
    assert api.problem("GET", "/worlds/w")[1] == "world_not_found"


@pytest.mark.parametrize("how", ["cancel", "delete the world"])
def test_a_canceled_job_changes_nothing_and_frees_its_name(api, how):
    running = claim(api)
    api.ok(*(("POST", f"{api.job}/cancel") if how == "cancel" else ("DELETE", "/worlds/w")))
    with api.worker():
        api.onboard([{"title": "Tin"}])
    with pytest.raises(Exception, match=r"dropped|deleted"):
        perform(api, running)
    assert (api.ok("GET", api.job)["status"], api.ids()) == ("canceled", ["Tin"])


def test_canceling_an_ended_job_leaves_it_and_its_world(api):
    api.work()
    assert (api.ok("POST", f"{api.job}/cancel")["status"], api.ids()) == ("succeeded", ["Gold"])


def test_a_worlds_jobs_wait_for_each_other_but_not_for_other_worlds_or_lanes(api):
    api.work()
    body = {"entities": [{"title": "Gold"}]}
    first, second = (api.ok("PUT", "/worlds/w/entities", json=body)["id"] for _ in range(2))
    other_lane = api.ok("PUT", "/worlds/w/entities?dry_run=true", json=body)["id"]
    other_world = api.ok("POST", "/worlds", json=body | {"name": "other"})["id"]
    full = api.put("/worlds/w/entities", json=body)
    assert (full.status_code, full.headers["retry-after"]) == (429, "1")
    running = claim(api)
    assert [running.id, claim(api).id, claim(api).id, claim(api)] == [first, other_lane, other_world, None]
    perform(api, running)
    assert claim(api).id == second


def test_a_worker_that_stops_hands_its_job_back_without_spending_an_attempt(api):
    api.work()
    many = [{"title": f"Entry {n}", "description": "word " * 50} for n in range(20_000)]
    path = api.post("/worlds", json={"name": "large", "entities": many}).headers["location"]
    with api.worker():
        api.until(lambda: api.ok("GET", path)["status"] == "running")
    job = api.ok("GET", path)
    assert (job["status"], job["attempts"]) == ("queued", 0)


def replace_with_labels(api, ends):
    """Queues a replacement that brings a document for each of `ends`, where its one label ends."""
    api.work()
    documents = [LabelledDocument(str(n), "Tin", [Label(0, end, "Tin")]) for n, end in enumerate(ends)]
    export = b"".join(write_export([Entity(title="Gold"), Entity(title="Tin")], documents))
    return api.put("/worlds/w/entities", files={"file": ("w.jsonl", export)}).headers["location"]


def test_a_replacement_whose_labels_have_begun_to_show_cannot_be_canceled(api, monkeypatch):
    path, switch = replace_with_labels(api, [3]), building._switch

    def cancel_and_switch(*arguments, **options):
        assert api.problem("POST", f"{path}/cancel")[:2] == (409, "too_late_to_cancel")
        switch(*arguments, **options)

    monkeypatch.setattr(building, "_switch", cancel_and_switch)
    perform(api, claim(api))
    assert (api.ids(), api.ok("GET", "/worlds/w")["label_count"]) == (["Gold", "Tin"], 1)


def test_a_replacement_with_a_bad_label_leaves_none_of_the_others(api):
    path = replace_with_labels(api, [3] * 600 + [4])
    api.work()
    assert api.ok("GET", path)["error"]["code"] == "invalid_file"
    assert (api.ids(), api.ok("GET", "/worlds/w")["label_count"]) == (["Gold"], 0)
