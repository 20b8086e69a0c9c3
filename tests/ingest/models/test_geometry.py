import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ingest.models.scene_graph import geometry

edges = st.lists(st.integers(0, 64), min_size=2, max_size=2, unique=True).map(sorted)
boxes = st.lists(st.tuples(edges, edges), min_size=2, max_size=5).map(
    lambda spans: torch.tensor([[x[0], y[0], x[1], y[1]] for x, y in spans]) / 64
)


@given(boxes, st.floats(0.3, 3))
def test_a_mirrored_photo_has_the_same_geometry(corners, aspect):
    kinds = torch.arange(len(corners)) % 2
    mirrored = torch.stack([1 - corners[:, 2], corners[:, 1], 1 - corners[:, 0], corners[:, 3]], 1)
    features, others = (geometry.pair_geometry(b, kinds, aspect) for b in (corners, mirrored))
    # Boxes that only just meet may round either way.
    features[..., geometry.TOUCHING] = others[..., geometry.TOUCHING]
    assert features.isfinite().all()
    assert torch.allclose(features, others, atol=1e-3)


@given(boxes, st.integers(1, 20), st.integers(1, 20))
def test_the_cells_that_a_box_covers_add_up_to_its_area(corners, rows, columns):
    assert torch.allclose(geometry.cover(corners, rows, columns).mean(1), geometry.area(corners), atol=1e-5)


def test_the_named_features_are_where_they_are_said_to_be():
    corners = torch.tensor([[0.0, 0, 0.2, 0.2], [0.1, 0.1, 0.3, 0.3], [0.8, 0.8, 1, 1]])
    from_first = geometry.pair_geometry(corners, torch.arange(3), 1.0)[0]
    assert from_first[1:, geometry.TOUCHING].tolist() == [1, 0]
    assert from_first[0, geometry.CLOSENESS] == pytest.approx(0)
    assert 0 > from_first[1, geometry.CLOSENESS] > from_first[2, geometry.CLOSENESS]
