import os
import re
import signal

import psutil
import pytest

from labelled_worlds import as_json, shop
from worldlink.app.jobs import adapting
from worldlink.app.store import models, worlds
from worldlink.models.adaptation.folder import MANIFEST, REPORT, AdaptedManifest, write_whole
from worldlink.models.adaptation.report import Comparison, Report

QUICK = {"max_seconds": 1, "activate": "always"}
TEXT = {"id": "d", "text": "Mars is red."}


def reply(api, **options):
    body = {"world": "w", "text": "The thermometer held mercury.", "mentions": [{"start": 21, "end": 28}]}
    return api.ok("POST", "/link", json=body | options)


def training_processes():
    children = (found for found in psutil.process_iter(["ppid", "cmdline"]) if found.info["ppid"] == os.getpid())
    return [child for child in children if "worldlink.app.jobs.training" in (child.info["cmdline"] or ())]


@pytest.mark.slow
def test_onboard_adapt_and_link_with_the_adapted_model(start, backend, tmp_path):
    api, other = start(**backend), start(worker=False, data=tmp_path / "other", **backend)
    api.onboard()
    api.ok("POST", "/worlds/w/documents", json={"documents": [TEXT]})
    before = reply(other, mode="thorough")

    model = api.ok("POST", "/worlds/w/adapt?wait=true", json=QUICK)["result"]["model"]

    assert model["went_live"]
    assert {point["stage"] for point in model["report"]["curve"]} == {"masked words: head", "masked words: tgt"}
    assert other.ok("GET", "/worlds/w/models") == {"model": model["id"], "models": [model]}
    assert {reply(other, mode=mode)["model"] for mode in ("fast", "balanced", "thorough", "paper")} == {model["id"]}
    adapted = reply(other, mode="thorough")["mentions"]
    assert adapted != before["mentions"]
    assert adapted == reply(api, mode="thorough")["mentions"]

    api.ok("PUT", "/worlds/w/model", json={"id": "base"})
    assert reply(other, mode="thorough")["mentions"] == before["mentions"]
    api.ok("PUT", "/worlds/w/model", json={"id": model["id"]})
    api.ok("PUT", "/worlds/w/entities?wait=true&force=true", json={"entities": [{"title": "Mercury"}]})
    assert reply(other)["model"] == model["id"]

    api.ok("DELETE", "/worlds/w/documents/d")
    assert other.ok("GET", "/worlds/w/models")["models"][0]["read_deleted_documents"]
    api.ok("DELETE", f"/worlds/w/models/{model['id']}")
    assert reply(other)["model"] == "base"
    other.service.drop_stale_caches()
    assert not list(tmp_path.glob("*/models/*"))


@pytest.mark.slow
def test_a_killed_training_resumes_and_a_canceled_one_ends(start):
    api, world = start(), shop(200, 50)
    api.onboard([entity.model_dump() for entity in world.entities])
    path = f"/jobs/{api.ok('POST', '/worlds/w/adapt', json={'max_seconds': 120})['id']}"

    def progress(attempts):
        job = api.ok("GET", path)
        assert not job["ended_at"]
        return job["attempts"] == attempts and "loss" in (job["progress"] or {}) and job["progress"]

    first = api.until(lambda: progress(1))
    assert first["total"] == 120
    assert 0 <= first["masked_word_accuracy"] <= 1
    assert api.candidates(world.entities[0].title)
    api.onboard(name="not-kept-waiting")
    os.kill(training_processes()[0].pid, signal.SIGKILL)
    api.until(lambda: (later := progress(2)) and later["done"] > first["done"])

    api.ok("POST", f"{path}/cancel")
    api.until(lambda: not training_processes())
    assert api.ok("GET", "/worlds/w/models") == {"model": "base", "models": []}


@pytest.mark.slow
def test_the_papers_recipe_learns_from_the_worlds_named(start):
    api, source = start(loaded_models=1), shop()
    api.onboard()
    api.onboard([entity.model_dump() for entity in source.entities], "source")
    request = QUICK | {"recipe": "paper", "source_worlds": ["source"]}
    assert api.problem("POST", "/worlds/w/adapt?wait=true", json=request)[:2] == (422, "no_source_labels")

    api.ok("POST", "/worlds/source/documents", json={"documents": as_json(source.documents)})
    model = api.ok("POST", "/worlds/w/adapt?wait=true", json=request)["result"]["model"]
    stages = list(dict.fromkeys(point["stage"] for point in model["report"]["curve"]))
    assert stages[1:] == ["masked words: src+tgt", "masked words: tgt", "source labels"]
    assert reply(api, mode="paper")["model"] == model["id"]

    declined = api.ok("POST", "/worlds/w/adapt?wait=true", json={"max_seconds": 1})["result"]["model"]
    assert (declined["went_live"], reply(api)["model"]) == (False, model["id"])
    api.ok("PUT", "/worlds/w/model", json={"id": declined["id"]})
    assert len(api.service.linkers) == 1
    api.ok("DELETE", "/worlds/source")
    assert [m["read_deleted_documents"] for m in api.ok("GET", "/worlds/w/models")["models"]] == [False, True]


@pytest.mark.slow
@pytest.mark.parametrize("processes", [1, 2])
def test_deleting_the_world_ends_its_training_and_logs_no_failure(start, capfd, processes):
    api = start(adapt_gpus=processes, device="cpu")
    api.onboard([entity.model_dump() for entity in shop(200, 50).entities])
    path = f"/jobs/{api.ok('POST', '/worlds/w/adapt', json={'max_seconds': 120})['id']}"
    api.until(lambda: "loss" in (api.ok("GET", path)["progress"] or {}))

    api.ok("DELETE", "/worlds/w")
    api.until(lambda: not training_processes())
    assert api.ok("GET", path)["status"] == "canceled"
    assert not re.search("Traceback|training failed|accelerate", capfd.readouterr().err)
    assert not list(api.service.settings.data.glob("models/*"))


def use_model(api, model_id):
    with api.service.database.write() as connection:
        world = worlds.get(connection, "w")
        models.add(connection, world, model_id, "blob", {})
        worlds.revise(connection, world, model=model_id)


@pytest.mark.slow
def test_adapting_again_replaces_a_model_that_no_longer_fits_the_weights(api, tmp_path):
    manifest = AdaptedManifest(base_model="other", base_signature=0, vocabulary="", blends={}, memory_features=None)
    manifest.save(tmp_path)
    use_model(api, "old")
    api.service.storage.models.store(tmp_path, [MANIFEST], "blob")
    assert api.problem("POST", "/link", json={"world": "w", "text": "Mars"})[1] == "incompatible_model"

    model = api.ok("POST", "/worlds/w/adapt?wait=true", json=QUICK)["result"]["model"]
    assert reply(api)["model"] == model["id"]


@pytest.mark.parametrize(
    ("activate", "switches", "goes_live"), [("auto", False, True), ("auto", True, False), ("always", True, True)]
)
def test_auto_leaves_a_model_that_was_chosen_during_the_job(api, monkeypatch, activate, switches, goes_live):
    def train(_attempt, folder):
        better = Comparison(count=100, before=0.5, after=0.9, error=0.01)
        figures = {"masked_words": None, "labels": better, "drift": None, "curve": []}
        write_whole(folder / REPORT, Report(recipe="default", chain=[], device="cpu", seconds=1, **figures))
        if switches:
            use_model(api, "chosen")

    monkeypatch.setattr(adapting, "_train", train)
    model = api.ok("POST", "/worlds/w/adapt?wait=true", json={"activate": activate})["result"]["model"]
    assert model["went_live"] == goes_live
    assert api.ok("GET", "/worlds/w")["model"] == (model["id"] if goes_live else "chosen")


@pytest.mark.parametrize(
    ("request_body", "status", "code"),
    [
        ({"recipe": "paper"}, 422, "source_worlds_required"),
        ({"source_worlds": ["v"]}, 422, "source_worlds_unused"),
        ({"recipe": "paper", "source_worlds": ["v"]}, 404, "world_not_found"),
        ({"recipe": "paper", "source_worlds": ["w"]}, 422, "invalid_request"),
        ({"max_seconds": 0}, 422, "invalid_request"),
        ({"base_model": "/etc"}, 422, "invalid_request"),
    ],
)
def test_a_bad_request_starts_no_job(api, request_body, status, code):
    assert api.problem("POST", "/worlds/w/adapt", json=request_body)[:2] == (status, code)
    assert api.ok("GET", "/jobs")["total"] == 1


def test_the_request_may_be_empty(start):
    api = start(worker=False)
    with api.worker():
        api.onboard()
    assert api.ok("POST", "/worlds/w/adapt")["kind"] == "adapt"


def test_a_world_cannot_use_the_model_of_another(api):
    api.onboard(name="v")
    with api.service.database.write() as connection:
        models.add(connection, worlds.get(connection, "v"), "m", "blob", {})
    assert api.problem("PUT", "/worlds/w/model", json={"id": "m"})[:2] == (404, "model_not_found")
    assert api.problem("DELETE", "/worlds/w/models/m")[:2] == (404, "model_not_found")


@pytest.mark.parametrize(("change", "is_marked"), [("delete", True), ("rewrite", True), ("delete later", False)])
def test_a_model_is_marked_when_a_text_that_it_read_goes(start, store, change, is_marked):
    api = start(**store)
    api.onboard()
    api.ok("POST", "/worlds/w/documents", json={"documents": [TEXT]})
    with api.service.database.write() as connection:
        world = worlds.get(connection, "w")
        models.begin_reading(connection, "m", world)
        models.add(connection, world, "m", "blob", {})

    def marked():
        with api.service.database.read() as connection:
            return models.get(connection, world, "m").read_deleted_documents

    labelled = TEXT | {"mentions": [{"start": 0, "end": 4, "entity_id": "p4"}]}
    api.ok("POST", "/worlds/w/documents", json={"documents": [labelled, {"id": "later", "text": "Iron rusts."}]})
    assert not marked()
    if change == "rewrite":
        api.ok("POST", "/worlds/w/documents", json={"documents": [TEXT | {"text": "Mars is cold."}]})
    else:
        api.ok("DELETE", f"/worlds/w/documents/{'d' if change == 'delete' else 'later'}")
    assert marked() == is_marked
