import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from worldlink.index.nearest import SHORTLIST, Sketches, nearest
from worldlink.index.vectors import UNIT


def unit(vectors):
    return np.rint(UNIT * vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).clip(-127, 127).astype(np.int8)


@given(seed=st.integers(0, 99), size=st.integers(0, SHORTLIST // 2), width=st.sampled_from([100, 256]))
def test_among_few_the_search_is_exact(seed, size, width):
    chance = np.random.default_rng(seed)
    vectors, queries = unit(chance.normal(size=(2 * size, width))), unit(chance.normal(size=(3, width)))[[0, 1, 0, 2]]

    rows, cosines = nearest(queries, vectors, Sketches.of(vectors, np.arange(0, 2 * size, 2)), 5, 0.05)

    for found, scores, exact in zip(rows, cosines, queries.astype(int) @ vectors.T / UNIT**2, strict=True):
        expected = [cosine for cosine in sorted(exact[::2], reverse=True)[:5] if cosine > 0.05]
        np.testing.assert_allclose(scores, expected + [0] * (5 - len(expected)), rtol=1e-6)
        np.testing.assert_allclose(exact[found[found >= 0]], expected)


def test_among_many_a_close_vector_is_found():
    chance = np.random.default_rng(0)
    vectors, wanted = unit(chance.normal(size=(20_000, 256))), np.arange(199, 20_000, 200)
    queries = unit(vectors[wanted] + 35 * chance.normal(size=(100, 256)))

    rows, cosines = nearest(queries, vectors, Sketches.of(vectors, np.arange(len(vectors))), 3, 0.1)

    assert rows[:, 0].tolist() == wanted.tolist()
    assert cosines.max() < 0.75
