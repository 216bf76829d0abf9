from hypothesis import given, settings
from hypothesis import strategies as st

from worldlink.app.linking.spans import Spans
from worldlink.app.schemas.spans import Span

UNITS = {"codepoint": ("utf-32-le", 4), "utf16": ("utf-16-le", 2), "utf8": ("utf-8", 1)}
texts = st.text(st.sampled_from("a \x7f\x80\u07ff\u0800\uffff\U00010000") | st.characters(codec="utf-8"))


@settings(derandomize=True)
@given(texts, texts.filter(str.strip), texts, st.sampled_from(list(UNITS)))
def test_offsets_agree_with_the_codecs(before, mention, after, unit):
    codec, size = UNITS[unit]
    span = Span(start=len(before.encode(codec)) // size, end=len((before + mention).encode(codec)) // size)
    assert Spans(before + mention + after, unit).locate(span, 1) == (len(before), len(before + mention))
