import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kg.search.evaluate.paging import page


@given(st.integers(0, 3000), st.integers(0, 3000), st.integers(0, 40), st.integers(0, 40), st.booleans())
def test_a_page_is_a_slice_of_all_in_order(size, left_out, offset, limit, shuffled):
    keys = np.arange(size) - left_out
    keys = np.random.default_rng(size).permutation(keys) if shuffled else keys
    in_order = [at for at in np.argsort(-keys).tolist() if keys[at] >= 0]
    assert page(keys, offset, limit).tolist() == in_order[offset : offset + limit]
