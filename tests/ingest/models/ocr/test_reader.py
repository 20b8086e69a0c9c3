import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from benchmarks.printed_pages import photographed, printed
from ingest.models.ocr import thresholds
from ingest.models.ocr.layout import in_reading_order
from ingest.models.ocr.lines import FoundLine
from ingest.models.ocr.networks import loaded_networks
from ingest.models.ocr.reader import TextReader
from kg.model.picture_text import plain_text


def read(image, is_print=False):
    """The lines, and whether the full picture was asked for."""
    asked = []
    small = image.reduce(max(1, min(image.size) // 544))
    reader = TextReader(loaded_networks(), small, math.prod(image.size), lambda: asked.append(True) or image)
    return reader.lines(is_print), bool(asked)


def board(*rows, font=None):
    image = Image.new("RGB", (440, 440), "ivory")
    for at, row in enumerate(rows):
        ImageDraw.Draw(image).text((70, 150 + 44 * at), row, "black", font or ImageFont.load_default(36))
    return image


@pytest.mark.parametrize("degrees", [0, 35, 90, 180, 270])
def test_turned_text_is_read_in_order(degrees):
    lines, _ = read(board("Harbour Street", "closed until May").rotate(degrees, Image.BICUBIC, fillcolor="ivory"))
    assert [(line.text, line.passage) for line in lines] == [("Harbour Street", 0), ("closed until May", 0)]
    (x0, y0), (x1, y1), *_ = lines[0].corners
    assert math.cos(math.atan2(y0 - y1, x1 - x0) - math.radians(degrees)) > 0.99


def test_accents_are_kept():
    try:
        font = ImageFont.truetype("DejaVuSans.ttf", 32)
    except OSError:
        pytest.skip("needs the DejaVu fonts")
    rows = ["Crème brûlée", "Größe für España", "Dvořák"]
    assert [line.text for line in read(board(*rows, font=font))[0]] == rows


def test_small_print_is_read_at_full_size(sample_photos):
    receipt, words = printed((900, 500), 30, 10)
    lines, enlarged = read(photographed(receipt, 6, Image.open(sample_photos / "coffee.jpg")))
    assert enlarged and len(set(words) & set(plain_text(lines).split())) >= 0.9 * len(set(words))


def test_an_ordinary_photo_is_never_decoded_at_full_size(sample_photos):
    assert read(Image.open(sample_photos / "cat.jpg").resize((2400, 1600))) == ((), False)


def test_past_the_limit_the_largest_type_is_read(monkeypatch):
    monkeypatch.setattr(thresholds, "MOST_LINES", 1)
    image = board("", "Harbour")
    ImageDraw.Draw(image).text((70, 40), "small print above", "black", ImageFont.load_default(16))
    assert plain_text(read(image)[0]) == "Harbour"


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (5, 900)])
def test_a_picture_of_any_shape(size):
    assert read(Image.new("RGB", size), is_print=True)[0] == ()


def line(text, x, y, turn=0.0):
    corners = np.array([(0, 0), (10 * len(text), 0), (10 * len(text), 20), (0, 20)]) + np.array([x, y]) - 500
    turning = np.array([(math.cos(turn), math.sin(turn)), (-math.sin(turn), math.cos(turn))])
    return FoundLine((corners @ turning + 1000).astype(np.float32), text, 1.0)


RECEIPT = [("Milk", 0, 0), ("1.20", 300, 2), ("Bread", 0, 25), ("2.10", 300, 24)]
COLUMNS = [
    (f"{side} column, and its line {n}", x, 100 + 25 * n) for side, x in (("One", 0), ("Two", 400)) for n in range(3)
]


@given(st.permutations(RECEIPT + COLUMNS), st.floats(0, 2 * math.pi))
def test_a_table_is_read_by_rows_and_prose_by_columns_however_it_lies(placed, turn):
    lines = in_reading_order([line(*one, turn) for one in placed], (2000, 2000))
    assert plain_text(lines).split("\n") == ["Milk 1.20", "Bread 2.10", *(text for text, _, _ in COLUMNS)]
    assert [one.passage for one in lines[4:]] == [2, 2, 2, 3, 3, 3]
