import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from worldlink.index.analysis import analyse
from worldlink.index.wordings import describe


def terms(text):
    return analyse([text]).terms.tolist()


def words(text):
    found = analyse([text])
    return [text[begin:end] for begin, end in zip(found.begins, found.ends, strict=True)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("São Paulo", "SAO PAULO"),
        ("Straße", "STRASSE"),
        ("Łódź", "lodz"),
        ("Москва", "МОСКВА"),
        ("Ελλάς", "ΕΛΛΑΣ"),
        ("İstanbul", "istanbul"),
        ("ＡＢＣ１２", "abc 12"),
        ("مُحَمَّد", "محمد"),
        ("cities", "city"),
        ("boxes", "box"),
        ("movies", "movie"),
        ("viruses", "virus"),
        ("diseases", "disease"),
        ("Down’s syndrome", "Down syndrome"),
        ("hy\N{SOFT HYPHEN}phen", "hyphen"),
        ("Acme™", "Acme"),
        ("ｶﾞﾗｽ", "ガラス"),
    ],
)
def test_spellings_of_one_name_have_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("C", "C++"),
        ("C#", "C++"),
        ("IL-2", "IL-12"),
        ("1.5", "15"),
        ("कल", "काल"),
        ("class", "clas"),
        ("ski", "sky"),
        ("パス", "バス"),
        ("カラス", "ガラス"),
    ],
)
def test_what_tells_names_apart_is_kept(one, other):
    assert terms(one) != terms(other)


def test_unspaced_scripts_are_split_into_characters():
    assert words("東京タワー is 333m.") == ["東", "京", "タ", "ワ", "ー", "is", "333", "m"]


@pytest.mark.parametrize("text", ["Crème brûlée", "한국어", "Ångström", "ガラス"])
def test_composed_and_decomposed_text_are_alike(text):
    assert terms(unicodedata.normalize("NFD", text)) == terms(text)


@given(st.lists(st.text(), max_size=5))
def test_a_text_is_analysed_the_same_among_others(texts):
    together = analyse(texts)
    assert together.terms.tolist() == [term for text in texts for term in terms(text)]
    assert all(word.strip() for text in texts for word in words(text))


def test_keys_of_whole_wordings():
    keys = describe(["Department of Energy (US)", "DOE", "D.E.", "energy, department of", "DepartmentOfEnergy"])[0].keys
    assert keys.initials[0] == keys.joined[1]
    assert keys.main_initials[0] == keys.joined[2]
    assert keys.joined[0] == keys.joined[4]
    assert keys.unordered[3] == describe(["Department of Energy"])[0].keys.unordered[0]
