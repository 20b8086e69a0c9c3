"""Reads a picture in two passes: a small one over every photo, and a larger one where there is small print."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from PIL import Image

from ingest.models.ocr import thresholds
from ingest.models.ocr.layout import in_reading_order
from ingest.models.ocr.lines import FoundLine, Window
from ingest.models.ocr.networks import STRIDE, OcrNetworks, Pixels
from ingest.models.ocr.small_print import InkPatch, ink_patches
from kg.model.analysis import Analysis
from kg.model.picture_text import TextLine

_WHOLE: Window = (0, 0, 1, 1)
_UPRIGHT_RATIO = 1.5
"""A box that is this much taller than wide holds a line that runs down or up."""
_TALL_LINE = 64
"""In pixels. The recogniser sees a line at 48, so one of twice this is reduced before it is cut out."""
_LONGEST_LINE = 250
"""In its own heights. The recogniser's memory grows with the square of a line's length."""
_MARGIN = 0.02


def shows_print(analysis: Analysis) -> bool:
    """Whether the scene graph has, or hints at, a document, a screenshot or the like."""
    scores = [(thing.kind, thing.score) for thing in analysis.things]
    scores += [(hint.subject, hint.score) for hint in analysis.hints if hint.predicate is None]
    return any(kind in thresholds.PRINTED_CLASSES and score >= thresholds.PRINTED_SCORE for kind, score in scores)


class TextReader:
    """Reads one picture. `enlarged` decodes it at full size, and is called only if there is small print."""

    def __init__(
        self, networks: OcrNetworks, picture: Image.Image, full_pixels: int, enlarged: Callable[[], Image.Image]
    ) -> None:
        self._networks, self._picture, self._enlarged = networks, picture, cache(enlarged)
        self._has_detail = full_pixels >= thresholds.LEAST_ZOOM**2 * thresholds.FIRST_PASS_PIXELS
        self._lines_left, self._length_left = thresholds.MOST_LINES, float(thresholds.MOST_LENGTH)
        self._directions: list[FoundLine] = []
        """Lines that were read surely, one for each direction."""

    def lines(self, is_print: bool = False) -> tuple[TextLine, ...]:
        page = self._second_pass([_WHOLE], [], thresholds.SECOND_PASS_PIXELS) if is_print and self._has_detail else ()
        if len(page) >= thresholds.MANY_LINES:
            return page
        # A few lines on an empty page are found more surely when they are looked at by themselves.
        return max(page, self._first_pass(), key=lambda lines: sum(len(line.text) for line in lines))

    def _first_pass(self) -> tuple[TextLine, ...]:
        picture = self._picture
        found = self._find(picture, _WHOLE, thresholds.FIRST_PASS_PIXELS)
        windows = self._small_print(found) if self._has_detail else []
        read = self._read(picture, [line for line in found if not _is_within(line, windows, picture.size)])
        if not windows:
            return in_reading_order(read, picture.size)
        share = sum(map(_area, windows))
        pixels = min(thresholds.SECOND_PASS_PIXELS / share, thresholds.MOST_ZOOM**2 * thresholds.FIRST_PASS_PIXELS)
        return self._second_pass(windows, read, pixels)

    def _small_print(self, found: Sequence[FoundLine]) -> list[Window]:
        """Where lines are many, or the picture has the texture of print. No two windows overlap."""
        size = self._picture.size
        inked = [patch.window for patch in ink_patches(self._picture) if self._has_lines(patch)]
        return [
            window
            for window in _merged([*inked, *(_around(line, size) for line in found)])
            if sum(_is_within(line, [window], size) for line in found) >= thresholds.MANY_LINES
            or any(_overlap(window, patch) for patch in inked)
        ]

    def _has_lines(self, patch: InkPatch) -> bool:
        picture = self._picture
        reach = thresholds.SAMPLE_SIDE * math.sqrt(math.prod(picture.size)) / 2
        x, y = patch.middle[0] * picture.width, patch.middle[1] * picture.height
        part = picture.crop((x - reach, y - reach, x + reach + 1, y + reach + 1))
        sample = part.resize((math.isqrt(thresholds.SAMPLE_PIXELS),) * 2, Image.Resampling.BICUBIC)
        return sum(line.length > 4 * line.height for line in self._find(sample, _WHOLE, math.inf)) > 1

    def _second_pass(self, windows: Sequence[Window], read: Sequence[FoundLine], pixels: float) -> tuple[TextLine, ...]:
        """`read` is from the first pass. `pixels` is the size of the whole picture at the scale of this pass."""
        large = self._enlarged()
        found = [line for window in windows for line in self._find(large, window, pixels * _area(window))]
        scale = large.width / self._picture.width, large.height / self._picture.height
        return in_reading_order([*self._read(large, found), *(line.placed(scale) for line in read)], large.size)

    def _find(self, picture: Image.Image, window: Window, most_pixels: float) -> list[FoundLine]:
        left, top, right, bottom = (side * size for side, size in zip(window, picture.size * 2, strict=True))
        width, height = right - left, bottom - top
        scale = min(1, math.sqrt(most_pixels / (width * height)))
        across, down = (max(1, round(side * scale / STRIDE)) * STRIDE for side in (width, height))
        part = picture.resize((across, down), Image.Resampling.HAMMING, (left, top, right, bottom))
        found = (FoundLine(corners) for corners in self._networks.find_lines(_pixels(part)))
        placed = (line.placed((width / across, height / down), (left, top)) for line in found)
        sized = (line for line in placed if min(line.length, line.height) >= 2)
        return [line.turned(1) if line.height >= _UPRIGHT_RATIO * line.length else line for line in sized]

    def _read(self, picture: Image.Image, lines: Sequence[FoundLine]) -> list[FoundLine]:
        """The legible ones."""
        read = []
        for line in sorted(lines, key=lambda line: -round(math.log2(line.height) * 2)):
            share = line.length * line.height / math.prod(picture.size)
            if line.length < line.height * (_UPRIGHT_RATIO if share > thresholds.BLOCK_SHARE else 1.1):
                continue  # One character at most. The detector often takes a photo's whole subject for one.
            if self._lines_left > 0 and line.length / line.height <= min(self._length_left, _LONGEST_LINE):
                read.append(self._read_line(picture, line))
        return list(filter(_is_legible, read))

    def _read_line(self, picture: Image.Image, line: FoundLine) -> FoundLine:
        """Tries the likelier way up, and the other way too where that gives doubtful text and is plausible."""
        cut = self._cut_out(picture, line)
        ways = [(line, cut), (line.turned(2), np.ascontiguousarray(cut[::-1, ::-1]))]
        seen = [self._was_seen(way) for way, _ in ways]
        flipped = seen[1] if seen[0] != seen[1] else self._networks.upside_down(cut) > 0.5
        best = self._recognise(*ways[flipped])
        plausible = flipped or seen[1] or abs(line.direction[1]) > abs(line.direction[0])
        if best.score < thresholds.SURE and (plausible or (seen[0] and self._networks.upside_down(cut) > 0.5)):
            best = max(best, self._recognise(*ways[not flipped]), key=lambda way: way.score)
        if best.score >= thresholds.SURE and len(best.text) > thresholds.SHORT and not self._was_seen(best):
            self._directions.append(best)
        self._lines_left -= 1
        return best

    def _cut_out(self, picture: Image.Image, line: FoundLine) -> Pixels:
        low, high = np.floor(line.corners.min(0)), np.ceil(line.corners.max(0)) + 1
        reduction = max(1, int(line.height / _TALL_LINE))
        part = picture.crop((*low, *high)).reduce(reduction)
        return self._networks.cut_out(_pixels(part), (line.corners - low) / np.float32(reduction))

    def _was_seen(self, line: FoundLine) -> bool:
        return any(line.direction @ sure.direction > 0.7 for sure in self._directions)

    def _recognise(self, line: FoundLine, cut: Pixels) -> FoundLine:
        self._length_left -= line.length / line.height
        text, score = self._networks.read(cut)
        return replace(line, text=text, score=score)


def _pixels(picture: Image.Image) -> Pixels:
    return np.frombuffer(picture.tobytes("raw", "BGR"), np.uint8).reshape(picture.height, picture.width, 3)


def _is_legible(line: FoundLine) -> bool:
    characters = sum(map(str.isalnum, line.text))
    least = thresholds.LEGIBLE_IF_SHORT if characters <= thresholds.SHORT else thresholds.LEGIBLE
    return characters > 1 and line.score >= least


def _around(line: FoundLine, size: tuple[int, int]) -> Window:
    corners = line.corners / size
    left, top, right, bottom = np.r_[corners.min(0) - _MARGIN, corners.max(0) + _MARGIN].clip(0, 1).tolist()
    return left, top, right, bottom


def _merged(windows: Sequence[Window]) -> list[Window]:
    """With one window around any that overlap."""
    merged: list[Window] = []
    for window in windows:
        while other := next((other for other in merged if _overlap(window, other)), None):
            merged.remove(other)
            lefts, tops, rights, bottoms = zip(window, other, strict=True)
            window = min(lefts), min(tops), max(rights), max(bottoms)
        merged.append(window)
    return merged


def _overlap(one: Window, other: Window) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def _is_within(line: FoundLine, windows: Sequence[Window], size: tuple[int, int]) -> bool:
    x, y = (line.corners.mean(0) / size).tolist()
    return any(_overlap(window, (x, y, x, y)) for window in windows)


def _area(window: Window) -> float:
    return (window[2] - window[0]) * (window[3] - window[1])
