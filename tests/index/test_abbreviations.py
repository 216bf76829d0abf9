import pytest

from worldlink.index.abbreviations import defined_abbreviations, spelled_out


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("They study chronic wasting disease (CWD) in deer.", {"CWD": "chronic wasting disease"}),
        ("The ISS (International Space Station) passed.", {"ISS": "International Space Station"}),
        ("Two heat shock proteins (HSPs; see below) rose.", {"HSP": "heat shock proteins"}),
        ("Levels of interleukin 2 (IL-2) fell.", {"IL-2": "interleukin 2"}),
        ("It was cheap (USD 4) and good (mostly).", {}),
        ("A new sentence. Nothing (XYZ) fits.", {}),
    ],
)
def test_definitions(text, found):
    assert defined_abbreviations(text) == found


@pytest.mark.parametrize(
    ("mention", "long"),
    [("HSPs", "heat shock protein"), ("HSP-rich cells", "heat shock protein-rich cells"), ("hsp", "hsp")],
)
def test_spelling_out(mention, long):
    assert spelled_out(mention, {"HSP": "heat shock protein"}) == long
