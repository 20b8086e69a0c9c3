"""Made-up photos of print whose words are known: receipts, documents and screenshots."""

from __future__ import annotations

import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from wordfreq import top_n_list

_PHONE_PHOTO = (3024, 4032)
_PIXELS_PER_POINT = 4.4
"""On an A4 page that fills a 12-megapixel photo."""


class PrintedPage(NamedTuple):
    """A picture, and the words in it."""

    name: str
    image: Image.Image
    words: list[str]


def printed(size: tuple[int, int], height: int, rows: int, dark: bool = False) -> tuple[Image.Image, list[str]]:
    """Rows of random words in type of `height` pixels, with no heading to give the page away."""
    chance, font = random.Random(height), ImageFont.load_default(height)
    dictionary = [word for word in top_n_list("en", 5000) if word.isalpha() and word.isascii() and len(word) > 3]
    image, words = Image.new("RGB", size, "#1c1c1e" if dark else "#f4f1ea"), []
    margin, step = size[0] // 12, max(1.4 * height, min(3 * height, 0.85 * size[1] / rows))
    for row in range(rows):
        line = chance.sample(dictionary, 12)
        while font.getlength(" ".join(line)) > size[0] - 2 * margin:
            line.pop()
        at = (margin, size[1] // 14 + row * step)
        ImageDraw.Draw(image).text(at, " ".join(line), "#e8e8e8" if dark else "#333333", font)
        words += line
    return image, words


def photographed(page: Image.Image, degrees: float, background: Image.Image) -> Image.Image:
    """On a background, turned, a little out of focus, and with a sensor's noise."""
    photo = background.convert("RGB").resize(_PHONE_PHOTO)
    turned = page.convert("RGBA").rotate(degrees, Image.Resampling.BILINEAR, expand=True)
    photo.paste(turned, ((photo.width - turned.width) // 2, (photo.height - turned.height) // 2), turned)
    pixels = np.asarray(photo.filter(ImageFilter.BoxBlur(1)), np.int16)
    noise = np.random.default_rng(0).integers(-7, 8, (*pixels.shape[:2], 1), dtype=np.int8)
    return Image.fromarray((pixels + noise).clip(0, 255).astype(np.uint8))


def pages(background: Image.Image) -> Iterator[PrintedPage]:
    for name, size, points, rows, degrees in (
        ("A4 page in 10 pt", (2620, 3700), 10, 30, 2),
        ("A4 page in 6 pt", (2620, 3700), 6, 40, -1),
        ("Three lines in 6 pt on an A4 page", (2620, 3700), 6, 3, 1),
        ("Receipt in 7 pt", (900, 2400), 7, 30, 8),
        ("Receipt on its side", (900, 2400), 7, 30, 93),
        ("Receipt upside down", (900, 2400), 7, 30, 176),
        ("Card at 40 degrees", (1000, 600), 7, 8, 40),
    ):
        page, words = printed(size, round(points * _PIXELS_PER_POINT), rows)
        yield PrintedPage(name, photographed(page, degrees, background), words)
    yield PrintedPage("Phone screenshot", *printed((1170, 2532), 33, 24, dark=True))
    yield PrintedPage("Scrolled phone screenshot", *printed((1080, 9000), 36, 70))
    yield PrintedPage("4K screenshot in 14 px", *printed((3840, 2160), 14, 30))
