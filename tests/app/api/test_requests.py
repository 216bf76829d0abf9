"""What every request gets: one shape of error, limits, an id, a line in the log, metrics."""

import json
import logging

import pytest

from worldlink.app import limits
from worldlink.app.logs import JsonFormatter

JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize("path", ["/link", "/worlds"])
def test_broken_json_is_a_problem(start, path):
    api = start(worker=False)
    for content in [
        b"",
        b'{"name": "w", ',
        b'{"name": "\xff"}',
        b'{"entities": ' + b"[" * 100_000,
        b'{"name": "\\ud83d"}',
    ]:
        assert api.problem("POST", path, content=content, headers=JSON)[:2] == (400, "invalid_json"), content[:20]
    assert api.problem("POST", path, data={"a": "b"})[:2] == (415, "unsupported_media_type")


def test_the_frameworks_own_errors_are_problems(start):
    api = start(worker=False)
    assert api.problem("GET", "/nowhere")[:2] == (404, "not_found")
    assert api.problem("GET", "/link")[:2] == (405, "method_not_allowed")
    assert api.problem("GET", "/jobs?limit=0")[:2] == (422, "invalid_request")
    assert api.problem("POST", "/worlds", headers={"Content-Type": "multipart/form-data"})[:2] == (400, "invalid_body")


def test_a_body_past_its_limit_is_refused_whether_or_not_its_length_is_declared(start):
    api = start(worker=False, max_upload_bytes=1000)
    for path, limit in [("/link", limits.BODY_BYTES), ("/worlds", limits.JSON_DICTIONARY_BYTES)]:
        headers = JSON | {"Content-Length": str(limit + 1)}
        assert api.problem("POST", path, content=b"{}", headers=headers)[:2] == (413, "body_too_large")
    undeclared = iter([b'--b\r\nContent-Disposition: form-data; name="file"; filename="f"\r\n\r\n', b"x" * 2000])
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    assert api.problem("POST", "/worlds", content=undeclared, headers=headers)[:2] == (413, "body_too_large")


def test_logs_carry_the_request_id_and_no_text_of_the_users(api, caplog, monkeypatch):
    caplog.handler.setFormatter(JsonFormatter())
    caplog.set_level(logging.INFO, logger="worldlink")
    api.link("Confidential")
    api.get("/worlds/w/entities?q=Confidential")
    api.get("/Confidential")
    reply = api.get("/worlds/w/entities/Confidential", headers={"X-Request-ID": "trace-1"})
    monkeypatch.setattr(api.service.loaded, "current", lambda name: int(name))
    bug = api.problem("POST", "/link", json={"world": "Confidential", "text": "", "mentions": []})
    assert bug[:2] == (500, "internal_error")
    lines = [json.loads(line) for line in caplog.text.splitlines()]
    (traced,) = [line for line in lines if line.get("request_id") == reply.headers["x-request-id"] == "trace-1"]
    assert (traced["route"], traced["code"]) == ("/worlds/{name}/entities/{id}", "entity_not_found")
    assert [line["exception"] for line in lines if "traceback" in line] == ["ValueError"]
    assert "Confidential" not in caplog.text + bug[2] + api.get("/metrics").text


def test_metrics_count_requests_mentions_and_jobs(api):
    api.link("Gold")
    lines = api.get("/metrics").text.splitlines()
    assert 'worldlink_request_seconds_count{method="POST",route="/link",status="200"} 1.0' in lines
    assert 'worldlink_mentions_total{mode="fast"} 1.0' in lines
    assert 'worldlink_stage_seconds_count{stage="queue"} 1.0' in lines
    assert 'worldlink_jobs{kind="onboard",status="succeeded"} 1.0' in lines
    assert "worldlink_queue_depth 0.0" in lines
