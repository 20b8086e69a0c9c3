"""Decides whether two photos are nearly the same: a copy, an edit, or two shots of a burst.

Embeddings alone cannot tell. A black and white copy is further from its original than many a dog is from another dog.
"""

from __future__ import annotations

import io
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ingest.pictures.edits import Likeness, seconds_apart
from kg.model.analysis import Analysis
from kg.model.stacks import Quality

if TYPE_CHECKING:
    from ingest.pictures.alignment import Alignment

_BURST_SECONDS = 5
_ZONE_SECONDS = 15 * 60
"""Time zones differ by multiples of this, so a program that shifts a copy's clock does too."""
# The least cosine: for any copy, for one with something added, for another time by the camera's clock, and for a
# burst's next shot with and without a shared background.
_COPY, _RETOUCHED_COPY, _OTHER_TIME, _BURST, _PANNED_BURST = 0.78, 0.85, 0.9, 0.85, 0.93
# The share of the picture's detail that may differ.
_UNCHANGED, _FILTERED, _RETOUCHED, _MOVED = 0.005, 0.05, 0.2, 0.8
_LEAST_DETAILED_BLOCKS = 4
_PAPER_LEVELS, _PAPER_SHARE = 40, 0.6
"""A page or a screenshot has this share of its pixels within so many levels of its lightest or darkest grey."""
_MOSTLY_INSIDE, _SMALLEST_CROP = 0.8, 0.2
"""The share of each picture's area that the two have in common."""


@dataclass(frozen=True)
class Candidate:
    """A photo, with all that it is compared by."""

    likeness: Likeness
    analysis: Analysis

    @cached_property
    def image(self) -> Image.Image | None:
        """None where the thumbnail is lost or damaged."""
        try:
            return Image.open(io.BytesIO(self.likeness.thumbnail or b"")).convert("RGB")
        except OSError:
            return None

    @cached_property
    def is_page_like(self) -> bool:
        """As a whole, or in its middle, since a page may lie on a table."""
        if self.image is None:
            return False
        pixels = np.asarray(self.image, np.int16)[::2, ::2]
        rows, columns = (side // 5 for side in pixels.shape[:2])
        return _is_mostly_paper(pixels) or _is_mostly_paper(pixels[rows : -rows or None, columns : -columns or None])

    @property
    def quality(self) -> Quality:
        picture = self.likeness.picture
        levels = np.asarray(self.image.convert("L") if self.image else [[0]], np.float32)
        bends = sum(np.abs(np.diff(levels, 2, axis)).sum() for axis in (0, 1))
        sharpness = bends / levels.size / (levels.std() + 1)
        return Quality(picture.width * picture.height, picture.shot is not None, round(float(sharpness), 4))


def are_near_duplicates(one: Candidate, other: Candidate) -> bool:
    first, second = one.likeness.picture, other.likeness.picture
    if first.digest and first.digest == second.digest:
        return True
    if (cosine := _cosine(one.analysis, other.analysis)) < _COPY:
        return False
    apart = seconds_apart(first.shot, second.shot)
    if apart and apart > _BURST_SECONDS and apart % _ZONE_SECONDS:
        # Most of a camera's similar photos end here, so this case must be cheap.
        return cosine >= _OTHER_TIME and _agree(one, other, _UNCHANGED, cropped=False)
    if one.is_page_like and other.is_page_like:
        # At a thumbnail's size, two pages with other words differ no more than a photo and its retouched copy.
        return _agree(one, other, _UNCHANGED)
    if apart is not None and apart <= _BURST_SECONDS and sorted(one.likeness.size) == sorted(other.likeness.size):
        return cosine >= _PANNED_BURST or _agree(one, other, _MOVED if cosine >= _BURST else _FILTERED)
    return _agree(one, other, _RETOUCHED if cosine >= _RETOUCHED_COPY else _FILTERED)


def _is_mostly_paper(pixels: NDArray[np.int16]) -> bool:
    levels = pixels.max(axis=2)
    colourless = levels - pixels.min(axis=2) <= _PAPER_LEVELS
    ends = np.quantile(levels, (0.1, 0.9))
    return any((colourless & (np.abs(levels - end) <= _PAPER_LEVELS)).mean() >= _PAPER_SHARE for end in ends)


def _cosine(one: Analysis, other: Analysis) -> float:
    first, second = (np.frombuffer(each.embedding, "<f2").astype(np.float32) for each in (one, other))
    return float(first @ second) if one.embedder == other.embedder else 0.0


def _agree(one: Candidate, other: Candidate, changed: float, *, cropped: bool = True) -> bool:
    from ingest.pictures.alignment import alignments  # OpenCV is slow to import, and many runs compare nothing.

    if one.image is None or other.image is None:
        return False
    found = alignments(one.image, other.image, whole_frame_only=not cropped, quickly=True)
    return any(a.changed <= changed and a.detailed_blocks >= _LEAST_DETAILED_BLOCKS and _overlaps(a) for a in found)


def _overlaps(alignment: Alignment) -> bool:
    """Two parts of a panorama agree where they meet, but neither is a crop of the other."""
    left, top, width, height = alignment.framing.crop
    common = max(0, min(left + width, 1) - max(left, 0)) * max(0, min(top + height, 1) - max(top, 0))
    least, most = sorted((common, common / max(width * height, 1e-9)))
    return most >= _MOSTLY_INSIDE and least >= _SMALLEST_CROP
