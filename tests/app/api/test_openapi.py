import json
import re

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from worldlink.app.api.openapi import describe_api


def test_the_committed_description_is_current(pytestconfig):
    committed = json.loads((pytestconfig.rootpath / "openapi.json").read_text(encoding="utf-8"))
    assert committed == describe_api(), "Run: python -m worldlink.app.api.openapi > openapi.json"


def test_the_examples_work(start):
    api = start()
    schemas = api.ok("GET", "/openapi.json")["components"]["schemas"]
    api.ok("POST", "/worlds?wait=true", json=schemas["DictionaryJson"]["examples"][0] | {"name": "example"})
    for path, schema in [
        ("/worlds/example/entities", "EntitiesToPut"),
        ("/worlds/example/documents", "DocumentsToPut"),
        ("/link", "LinkRequest"),
        ("/link/batch", "BatchRequest"),
    ]:
        api.ok("POST", path, json=schemas[schema]["examples"][0])


def test_the_docs_page_loads_nothing_from_other_sites(start):
    api = start(worker=False)
    addresses = re.findall(r'(?:src|href)="(.*?)"', api.get("/docs").text)
    assert addresses
    assert all(address.startswith("/") and api.get(address).is_success for address in addresses)


OPERATIONS = [(path, method) for path, operations in describe_api()["paths"].items() for method in operations]


@pytest.mark.slow
@pytest.mark.parametrize(("path", "method"), OPERATIONS)
def test_generated_requests_get_no_5xx_and_documented_replies(start, path, method):
    trains = path.endswith("/adapt")  # Its jobs take too long, so they stay in the queue.
    api = start(worker=not trains, allowed_hosts="testserver", mode="fast")
    with api.worker():
        api.onboard()
    operation = schemathesis.openapi.from_asgi("/openapi.json", api.app)[path][method]

    @settings(max_examples=30, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
    @given(st.one_of(operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode))
    def check(case):
        # To a world that exists, or nearly every case would end at its 404.
        if "name" in case.path_parameters:
            case.path_parameters["name"] = "w"
        if isinstance(case.body, dict) and isinstance(case.body.get("world"), str):
            case.body["world"] = "w"
        if trains:
            case.query = {}
        case.call_and_validate(checks=[not_a_server_error, content_type_conformance, response_schema_conformance])

    check()
    if not trains:
        api.finish_jobs()
    assert all(job["error"]["status"] < 500 for job in api.ok("GET", "/jobs?status=failed")["jobs"])
