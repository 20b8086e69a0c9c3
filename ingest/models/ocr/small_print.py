"""Finds what may be print too small for the first pass to see: fine, dark detail on an even, pale ground."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from ingest.models.ocr import thresholds
from ingest.models.ocr.lines import Window

_PIXELS, _CELL = 500_000, 12
"""The picture is reduced to this size, and cut into squares of this side."""
_WIDER_THAN_A_STROKE = np.ones((7, 7), np.uint8)
_REACH = np.ones((7, 7), np.uint8)
"""In cells. Inked cells that lie this close together are on one page."""


class InkPatch(NamedTuple):
    """A part of a picture with the texture of print. Twigs and railings have it too."""

    window: Window
    middle: tuple[float, float]
    """Where the ink is densest, as fractions of the picture."""


def ink_patches(picture: Image.Image) -> list[InkPatch]:
    """The largest first."""
    scale = min(1, (_PIXELS / picture.width / picture.height) ** 0.5)
    across, down = grid = [max(1, round(side * scale / _CELL)) for side in picture.size]
    grey = cv2.resize(np.asarray(picture.convert("L")), (across * _CELL, down * _CELL))
    ground = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, _WIDER_THAN_A_STROKE)
    ink, level = (
        cv2.resize(plane, grid, interpolation=cv2.INTER_AREA) for plane in (cv2.subtract(ground, grey), ground)
    )
    spread = cv2.morphologyEx(level, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    pale_and_even = (level >= thresholds.PALE) & (spread <= thresholds.GROUND_SPREAD)
    inked = (pale_and_even & (ink >= thresholds.LEAST_INK)).astype(np.uint8)
    _, patch_of, stats, _ = cv2.connectedComponentsWithStats(inked)
    _, page_of, pages, _ = cv2.connectedComponentsWithStats(cv2.dilate(inked, _REACH))
    found = []
    for patch in sorted(range(1, len(stats)), key=lambda patch: -stats[patch, 4])[: thresholds.MOST_PATCHES]:
        if stats[patch, 4] >= thresholds.LEAST_CELLS:
            inside = patch_of == patch
            row, column = divmod(int((cv2.blur(inside.astype(np.float32), (7, 7)) * inside).argmax()), across)
            x, y, width, height = pages[page_of[row, column], :4].tolist()
            window = x / across, y / down, (x + width) / across, (y + height) / down
            found.append(InkPatch(window, ((column + 0.5) / across, (row + 0.5) / down)))
    return found
