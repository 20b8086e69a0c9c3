import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageOps

from kg.model.framing import Framing

EDITS = st.lists(st.tuples(st.integers(1, 8), *[st.integers(0, 5)] * 4), min_size=1, max_size=4)


def marked_box(picture):
    left, top, right, bottom = picture.getbbox()
    return tuple(np.divide((left, top, right - left, bottom - top), picture.size * 2))


@given(EDITS)
def test_a_box_lands_where_pillow_puts_its_pixels(edits):
    picture = Image.new("L", (100, 70))
    picture.paste(255, (25, 22, 40, 31))
    seen = [(Framing(), marked_box(picture))]
    for orientation, left, top, right, bottom in edits:
        width, height = picture.size
        crop = (left / width, top / height, 1 - (left + right) / width, 1 - (top + bottom) / height)
        picture = picture.crop((left, top, width - right, height - bottom))
        picture.getexif()[ExifTags.Base.Orientation] = orientation
        picture = ImageOps.exif_transpose(picture)
        seen.append((seen[-1][0].then(Framing(orientation, crop)), marked_box(picture)))
    for earlier, box in seen:
        for later, expected in seen:
            assert later.moved(box, earlier) == pytest.approx(expected)


def test_boxes_move_only_within_one_base():
    box, unplaced = (0.1, 0.2, 0.3, 0.4), Framing(base="another")
    assert unplaced.moved(box, Framing()) is None
    assert unplaced.then(Framing(2)).moved(box, unplaced) == pytest.approx((0.6, 0.2, 0.3, 0.4))
