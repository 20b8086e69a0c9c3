import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kg.model.analysis import EMBEDDING_SIZE
from kg.search.index.embeddings import Embeddings, packed


def embeddings(vectors):
    return Embeddings(list(map(packed, vectors)))


@given(st.integers(0, 2**32), st.floats(0, 20))
def test_cosines_in_8_bits_are_near_the_exact_ones(seed, outlier):
    vectors = np.random.default_rng(seed).standard_normal((50, EMBEDDING_SIZE))
    vectors[:, 0] += outlier  # SigLIP's have a few large entries.
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = embeddings(vectors[1:]).cosines(embeddings(vectors[:1]))
    assert np.abs(cosines - vectors[1:] @ vectors[0]).max() < 0.01


def test_an_empty_vector_resembles_nothing():
    blank, other = np.zeros((1, EMBEDDING_SIZE)), np.ones((1, EMBEDDING_SIZE))
    assert embeddings(blank).cosines(embeddings(other)).tolist() == [0]
