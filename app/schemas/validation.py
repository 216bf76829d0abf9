"""Turns pydantic's list of faults into one message."""

from collections.abc import Mapping, Sequence
from typing import Any

from worldlink.index.entity import Entity
from worldlink.index.errors import InputError

_SINGULAR = {"documents": "document", "mentions": "mention", "entities": "entity"}
_REMEDIES = {
    "missing": "Add it.",
    "extra_forbidden": "Check its spelling against /docs.",
    "misnamed_labels": "Send its labels as `mentions`, or `[]` there if it has none.",
    "too_long": "Split the request.",
    "string_too_long": "Shorten or split it.",
}
_UNKNOWN_ENTITY_FIELD = (
    f"An entity has only {', '.join(Entity.model_fields)}. Put other fields in `metadata`, "
    "or upload the entities as a file, where other names are recognised."
)
# pydantic puts the member of a union that it tried into the path.
_UNION_MEMBERS = ("str", "constrained-int")


def explain(errors: Sequence[Mapping[str, Any]], within: Sequence[str | int] = ()) -> InputError:
    """Names the first fault, counting items from 1: "`start` of mention 2 of document 7 is wrong"."""
    # A misspelt field is why another is missing.
    first = next((fault for fault in errors if fault["type"] == "extra_forbidden"), errors[0])
    is_unknown = first["type"] == "extra_forbidden"
    path = [step for step in (*within, *first["loc"]) if is_unknown or step not in _UNION_MEMBERS]
    place = _place(path)
    if is_unknown and len(path) > 1 and path[0] == "entities":
        return InputError("invalid_request", f"Cannot use {place}. {_UNKNOWN_ENTITY_FIELD}")
    if first["type"] == "json_invalid":
        return InputError("invalid_json", f"In {place}: {first['msg']}. Send well-formed UTF-8 JSON.")
    remedy = _REMEDIES.get(first["type"], "Correct it as /docs describes.")
    return InputError("invalid_request", f"Cannot use {place}: {first['msg']}. {remedy}")


def _place(path: Sequence[str | int]) -> str:
    steps: list[str] = []
    for before, step in zip([None, *path], path[:6], strict=False):
        if isinstance(step, str):
            steps.append(f"`{step[:80]}`")
        elif before in _SINGULAR:
            steps[-1] = f"{_SINGULAR[str(before)]} {step + 1}"
        else:
            steps.append(f"item {step + 1}")
    return " of ".join(reversed(steps)) or "the body"
