"""The OpenAPI description. `python -m worldlink.app.api.openapi > openapi.json` renews the committed copy."""

import json
from functools import cache
from importlib.metadata import version
from typing import Any

from fastapi.openapi.utils import get_openapi
from pydantic.json_schema import models_json_schema

from worldlink.app.api.problems import MEDIA_TYPE
from worldlink.app.api.routes import all_routes
from worldlink.app.errors import Problem
from worldlink.app.schemas.worlds import DictionaryForm, DictionaryJson

_REFERENCE = "#/components/schemas/{model}"
_PROBLEM = {"content": {MEDIA_TYPE: {"schema": {"$ref": _REFERENCE.format(model="Problem")}}}}
_KEYS = {
    "apiKey": {
        "type": "http",
        "scheme": "bearer",
        "description": "WORLDLINK_API_KEY. With no key set, none is needed.",
    },
    "readKey": {"type": "http", "scheme": "bearer", "description": "WORLDLINK_READ_KEY: may link and look up."},
    "token": {"type": "apiKey", "in": "query", "name": "token", "description": "May reconcile against one world."},
}


@cache
def describe_api() -> dict[str, Any]:
    description = get_openapi(
        title="worldlink",
        version=version("worldlink"),
        summary="Links mentions in text to the entries of any dictionary.",
        routes=all_routes().routes,
        separate_input_output_schemas=False,
    )
    unseen = [(model, "validation") for model in (Problem, DictionaryJson, DictionaryForm)]
    _, extra = models_json_schema(unseen, ref_template=_REFERENCE)  # type: ignore[arg-type]
    schemas = extra["$defs"] | description["components"]["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    description["components"] = {"schemas": dict(sorted(schemas.items())), "securitySchemes": _KEYS}
    for operations in description["paths"].values():
        for operation in operations.values():
            operation["responses"].pop("422", None)
            operation["responses"]["4XX"] = {"description": "The request cannot be used as it is.", **_PROBLEM}
            operation["responses"]["5XX"] = {"description": "Something is down (503), or full (507).", **_PROBLEM}
    return description


if __name__ == "__main__":
    print(json.dumps(describe_api(), indent=1, ensure_ascii=False))
