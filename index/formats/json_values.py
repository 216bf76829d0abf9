"""JSON values from a file, one at a time, with errors that name their place."""

from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from worldlink.index.errors import InputError
from worldlink.index.formats.limits import MAX_JSON_DEPTH, past_limit
from worldlink.index.formats.source import Source


def json_lines(source: Source) -> Iterator[tuple[str, Any]]:
    """The place and the value of each line that is not blank."""
    for number, line in enumerate(source.lines(), 1):
        if not line.isspace():
            yield f"line {number}", parse_line(line, number)


def parse_line(line: str, number: int) -> Any:
    try:
        value = from_json(line.rstrip("\n"), allow_inf_nan=False)  # Not orjson, which rounds an id of twenty digits.
    except ValueError as error:
        fault, _, column = str(error).partition(" at line 1 column ")
        if fault.startswith("recursion"):
            raise too_deep(number) from None
        detail = f"Line {number}, column {column} is not JSON: {fault}. Put one whole object on each line."
        raise InputError("invalid_file", detail) from None
    if line.count("[") + line.count("{") > MAX_JSON_DEPTH and is_deeper(value, MAX_JSON_DEPTH):
        raise too_deep(number)
    return value


def too_deep(line: int) -> InputError:
    return past_limit(f"Line {line} nests lists and objects more than {MAX_JSON_DEPTH} deep. Flatten them.")


def invalid_record(place: str, error: ValidationError) -> InputError:
    fault = error.errors(include_input=False)[0]
    field = f"the field {str(fault['loc'][0])!r}" if fault["loc"] else "the value"
    return InputError("invalid_entity", f"In {place}, {field} is wrong: {fault['msg']}. Correct it and send it again.")


def is_deeper(value: Any, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(is_deeper(child, depth - 1) for child in children)
