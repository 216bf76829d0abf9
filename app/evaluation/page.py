"""An evaluation as one HTML file that needs no other. It is built as a tree, so users' text cannot become markup."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from worldlink.app.evaluation.results import Results, Table
from worldlink.index.document import Mention
from worldlink.index.mentions import context
from worldlink.models.evaluation import Answer
from worldlink.models.reliability import Bin, calibration_bins

WORST = 50
_CONTEXT_CHARACTERS = 160
_SIDE, _MARGIN = 300, 50
_STYLE = """
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; margin: 1rem 0 }
th, td { padding: .25rem .7rem; border-bottom: 1px solid #8884; text-align: left; vertical-align: top }
td { overflow-wrap: break-word; max-width: 36rem; unicode-bidi: plaintext }
.figures td, .figures thead th { text-align: right; font-variant-numeric: tabular-nums }
svg { width: 26rem; max-width: 100% }
text { fill: currentColor; font-size: 12px; text-anchor: middle }
line { stroke: #8884 }
.ideal { stroke: #888; stroke-dasharray: 4 4 }
polyline { fill: none; stroke: #2f7ed8 }
circle { fill: #2f7ed8; fill-opacity: .75 }
"""


def write_page(results: Results, path: Path) -> None:
    answers = [(world, answer) for world, of_world in results.answers.items() for answer in of_world]
    wrong = sorted((p for p in answers if p[1].link.ids and not p[1].is_first_right), key=lambda p: -p[1].confidence)
    head = _tag(
        "head",
        _tag("meta", charset="utf-8"),
        _tag("meta", name="viewport", content="width=device-width"),
        _tag("title", "worldlink eval"),
        _tag("style", _STYLE),
    )
    body = _tag(
        "body",
        _tag("h1", "worldlink eval"),
        _tag("p", results.advice()),
        *map(_figures, results.tables()),
        _tag("h2", "Reliability"),
        _tag("p", "A dot is a tenth of the scale, sized by its mentions. Under the diagonal, confidence is too high."),
        _plot(calibration_bins([answer for _, answer in answers])),
        _tag("h2", "Worst errors"),
        _tag("p", f"Wrong first candidates: {len(wrong):,} of {len(answers):,}. The most confident come first."),
        _errors(wrong[:WORST]),
    )
    page = tostring(_tag("html", head, body, lang="en"), encoding="unicode", method="html")
    path.write_text(f"<!doctype html>\n{page}\n", encoding="utf-8")


def _tag(name: str, /, *children: Element | str, **attributes: object) -> Element:
    element = Element(name, {key.rstrip("_"): str(value) for key, value in attributes.items()})
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif len(element):
            element[-1].tail = child
        else:
            element.text = child
    return element


def _heading(names: Sequence[str]) -> Element:
    return _tag("thead", _tag("tr", *(_tag("th", name) for name in names)))


def _figures(table: Table) -> Element:
    rows = (_tag("tr", _tag("th", row[0]), *(_tag("td", cell) for cell in row[1:])) for row in table[1:] if row)
    return _tag("table", _heading(table[0]), _tag("tbody", *rows), class_="figures")


def _errors(wrong: Sequence[tuple[str, Answer]]) -> Element:
    rows = (_tag("tr", _tag("td", world), *_error(answer)) for world, answer in wrong)
    return _tag("table", _heading(["World", "Mention", "Answer", "Confidence", "Label"]), _tag("tbody", *rows))


def _error(answer: Answer) -> Iterator[Element]:
    label, link = answer.label, answer.link
    before, after = context(answer.text, Mention(label.start, label.end), _CONTEXT_CHARACTERS)
    before, after = (
        "…" * (len(before) < label.start) + before,
        after + "…" * (label.end + len(after) < len(answer.text)),
    )
    yield _tag("td", before, _tag("mark", answer.text[label.start : label.end]), after)
    yield _tag("td", link.titles[0], _tag("br"), _tag("small", link.ids[0]))
    yield _tag("td", f"{answer.confidence:.2f}")
    if label.entity_id is None:
        yield _tag("td", _tag("em", "not in the dictionary"))
    else:
        place = f"candidate {answer.rank}" if answer.rank else "no candidate"
        yield _tag("td", answer.title or "", _tag("br"), _tag("small", f"{label.entity_id}, {place}"))


def _plot(bins: Sequence[Bin]) -> Element:
    def x(share: float) -> float:
        return round(_MARGIN + _SIDE * share, 1)

    def y(share: float) -> float:
        return round(_MARGIN / 2 + _SIDE * (1 - share), 1)

    parts = []
    for tick in (step / 5 for step in range(6)):
        parts += [
            _tag("line", x1=x(tick), y1=y(0), x2=x(tick), y2=y(1)),
            _tag("line", x1=x(0), y1=y(tick), x2=x(1), y2=y(tick)),
            _tag("text", f"{tick:.0%}", x=x(tick), y=y(0) + 18),
            _tag("text", f"{tick:.0%}", x=x(0) - 18, y=y(tick) + 4),
        ]
    parts += [
        _tag("text", "Confidence", x=x(0.5), y=y(0) + 38),
        _tag("text", "First candidate right", transform=f"translate(11 {y(0.5)}) rotate(-90)"),
        _tag("line", x1=x(0), y1=y(0), x2=x(1), y2=y(1), class_="ideal"),
        _tag("polyline", points=" ".join(f"{x(part.confidence)},{y(part.accuracy)}" for part in bins)),
    ]
    total = sum(part.mentions for part in bins)
    for mentions, confidence, accuracy in bins:
        note = _tag("title", f"{mentions:,} mentions at {confidence:.0%}: {accuracy:.0%} right")
        parts.append(
            _tag("circle", note, cx=x(confidence), cy=y(accuracy), r=f"{2 + 14 * (mentions / total) ** 0.5:.1f}")
        )
    size = _SIDE + 1.5 * _MARGIN
    return _tag("svg", _tag("title", "Reliability plot"), *parts, viewBox=f"0 0 {size} {size}", role="img")
