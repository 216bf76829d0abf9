from hypothesis import given
from hypothesis import strategies as st

from worldlink.index import word_pieces
from worldlink.index.word_pieces import WordPieces

# Python splits at a few control characters, which the tokenizer drops.
texts = st.lists(st.text(st.characters(exclude_categories=["Cc", "Cs"]) | st.sampled_from("ab .\n")), max_size=5)


def rows(pieces):
    return [pieces.row(row).tolist() for row in range(len(pieces.starts) - 1)]


@given(texts=texts, most=st.none() | st.integers(1, 5))
def test_pieces_are_those_of_the_tokenizer(vectors, texts, most):
    expected = [vectors.tokenizer.encode(text, add_special_tokens=False).ids[:most] for text in texts]
    assert rows(vectors.pieces(texts, most)) == expected


def test_forgetting_changes_no_answer(vectors, monkeypatch):
    monkeypatch.setattr(word_pieces, "_KEPT_CHARACTERS", 10)
    pieces = WordPieces(vectors.tokenizer)
    for text in ["a tidewater mill", "a mill", "tidewater", "a tidewater mill"]:
        assert rows(pieces.cut([text])) == rows(vectors.pieces([text]))
