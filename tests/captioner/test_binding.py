import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from captioner.binding import ROLES, bind

SHAPES = st.tuples(st.integers(1, 4), st.just(3), st.integers(1, 16))
FILLERS = arrays("float32", SHAPES, elements=st.floats(-100, 100, width=32)).map(torch.from_numpy)


def test_roles_are_orthonormal_hadamard_columns():
    assert ROLES.abs().eq(0.5).all()
    assert torch.equal(ROLES @ ROLES.T, torch.eye(3))


@given(FILLERS)
def test_unbinding_returns_subject_predicate_and_object(fillers):
    torch.testing.assert_close((bind(fillers) @ ROLES.T).transpose(-1, -2), fillers, atol=1e-4, rtol=0)


@given(FILLERS)
def test_binding_is_the_sum_of_outer_products(fillers):
    expected = sum(torch.outer(filler, role) for filler, role in zip(fillers[0], ROLES, strict=True))
    torch.testing.assert_close(bind(fillers)[0], expected, atol=1e-4, rtol=0)


def test_dog_bites_man_is_not_man_bites_dog():
    dog, bites, man = torch.eye(3)
    assert not torch.allclose(bind(torch.stack([dog, bites, man])), bind(torch.stack([man, bites, dog])))
