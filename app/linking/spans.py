"""Checks a client's spans, and turns their offsets into code points."""

import numpy as np

from worldlink.app import limits
from worldlink.app.errors import quoted
from worldlink.app.schemas.spans import OffsetUnit, Span
from worldlink.index.errors import InputError

# The first code points that take one unit more than those before them.
_WIDER_FROM = {"utf8": (0x80, 0x800, 0x10000), "utf16": (0x10000,)}
_CHECK_UNIT = "Check its offsets, and that `offsets` names their unit: codepoint, utf16 or utf8."


class Spans:
    """`place` follows a mention's number in messages: " of document 3"."""

    def __init__(self, text: str, unit: OffsetUnit, place: str = "") -> None:
        self._text = text
        self._unit = unit
        self._place = place
        self._boundaries = None
        self._length = len(text)
        if unit != "codepoint" and not text.isascii():
            points = np.frombuffer(text.encode("utf-32-le"), dtype="<u4")
            widths = np.searchsorted(_WIDER_FROM[unit], points, side="right") + 1
            self._boundaries = np.concatenate([[0], widths.cumsum()])
            self._length = int(self._boundaries[-1])

    def locate(self, span: Span, number: int) -> tuple[int, int]:
        def refuse(code: str, fault: str) -> InputError:
            return InputError(code, f"Mention {number}{self._place} ({span.start} to {span.end}) {fault}")

        if not (0 <= span.start <= self._length and 0 <= span.end <= self._length):
            length = f"{self._length} {self._unit} units long"
            raise refuse("span_outside_text", f"lies outside the text, which is {length}. {_CHECK_UNIT}")
        start, end = self._code_point(span.start), self._code_point(span.end)
        if start is None or end is None:
            raise refuse("span_splits_character", f"begins or ends inside a character. {_CHECK_UNIT}")
        if end - start > limits.MENTION_CHARACTERS:
            raise refuse("span_too_long", f"has over {limits.MENTION_CHARACTERS:,} characters. Mark only the name.")
        covered = self._text[start:end]
        if not covered.strip():
            raise refuse("empty_span", "is empty or blank. Make `end` the offset just past the name's last character.")
        if span.text is not None and span.text != covered:
            raise refuse("text_mismatch", f"covers {quoted(covered)}, not {quoted(span.text)}. {_CHECK_UNIT}")
        return start, end

    def offset(self, code_point: int) -> int:
        """In the client's unit."""
        return code_point if self._boundaries is None else int(self._boundaries[code_point])

    def _code_point(self, offset: int) -> int | None:
        if self._boundaries is None:
            return offset
        index = int(self._boundaries.searchsorted(offset))
        return index if self._boundaries[index] == offset else None
