"""Comparing two pictures. The tests of ingest/pictures are here, since pictures.py has that name."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageEnhance
from skimage import data

from ingest.decode import thumbnail_webp
from ingest.decode.orientation import TO_UPRIGHT
from ingest.pictures.edits import Likeness, recognise_edit
from kg.model.framing import Framing
from kg.model.picture import Picture

NOON = "2021-07-04T12:00:00"
COFFEE = Image.fromarray(data.coffee())


def likeness(image, shot=None):
    saved = io.BytesIO()
    image.save(saved, "JPEG", quality=85)
    return Likeness(Picture("", *image.size, shot), thumbnail_webp(Image.open(saved)))


def painted(image, side):
    edit = image.copy()
    edit.paste(image.crop((0, 0, side, side)), (250, 100))
    return edit


@settings(max_examples=12)
@given(st.integers(1, 8), st.tuples(*[st.integers(0, 25)] * 4), st.sampled_from([0.5, 0.8, 1.5]))
def test_any_turn_crop_and_size_is_found(orientation, margins, scale):
    left, top, right, bottom = (margin / 100 for margin in margins)
    edit = COFFEE.crop((600 * left, 400 * top, 600 * (1 - right), 400 * (1 - bottom)))
    edit = edit.resize((round(edit.width * scale), round(edit.height * scale)))
    edit = edit.transpose(TO_UPRIGHT[orientation]) if orientation > 1 else edit
    found = recognise_edit(likeness(COFFEE), likeness(edit), same_name=False).framing
    assert found.orientation == orientation
    assert found.crop == pytest.approx((left, top, 1 - left - right, 1 - top - bottom), abs=0.005)


@pytest.mark.parametrize("edit", [painted(COFFEE, 50), ImageEnhance.Brightness(COFFEE).enhance(1.3)])
def test_a_picture_of_the_same_shape_needs_its_name_or_its_exact_time(edit):
    def recognised(shot, later, same_name):
        return recognise_edit(likeness(COFFEE, shot), likeness(edit, later), same_name=same_name)

    assert recognised(NOON, NOON, True).framing == Framing()
    assert recognised(NOON, "2021-07-04T13:00:00", True)
    assert recognised(f"{NOON}.25", f"{NOON}.25", False)
    assert not recognised(NOON, NOON, False)
    assert not recognised(NOON, "2021-07-04T12:00:01", True)
    assert not recognised(f"{NOON}.25", f"{NOON}.35", True)


@pytest.mark.parametrize("same_name", [False, True])
def test_other_shots_of_one_scene_are_no_edits(same_name):
    left, right = (Image.fromarray(pixels) for pixels in data.stereo_motorcycle()[:2])
    blank, grain = Image.new("RGB", (600, 400), "white"), np.random.default_rng(0).integers(252, 255, (300, 450, 3))
    for one, other in [
        (left, right),
        (left, right.crop((100, 50, 600, 400))),
        (COFFEE.crop((0, 0, 590, 400)), COFFEE.crop((3, 0, 593, 400))),
        (COFFEE, painted(COFFEE, 200)),
        (blank, Image.fromarray(grain.astype(np.uint8))),
    ]:
        assert not recognise_edit(likeness(one, NOON), likeness(other, NOON), same_name=same_name)


@pytest.mark.parametrize("size", [(1, 1), (2, 3000), (3000, 2), (17, 17)])
def test_tiny_and_thin_pictures_match_nothing(size):
    odd = likeness(COFFEE.resize(size))
    assert not recognise_edit(odd, likeness(COFFEE), same_name=True)
    assert not recognise_edit(likeness(COFFEE), odd, same_name=True)
