"""Reads a picture in two passes: a small one over every photo, and a larger one where there is small print."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from ingest.models.ocr import thresholds
from ingest.models.ocr.layout import in_reading_order
from ingest.models.ocr.lines import Corners, FoundLine
from ingest.models.ocr.networks import STRIDE, OcrNetworks, Pixels
from kg.model.analysis import Analysis
from kg.model.picture_text import TextLine

Window = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of the picture."""

_WHOLE: Window = (0, 0, 1, 1)
_UPRIGHT_RATIO = 1.5
"""A box that is this much taller than wide holds a line that runs down or up."""
_TALL_LINE = 64
_GRID = 128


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
        self._networks, self._picture, self._enlarged = networks, picture, enlarged
        self._has_detail = full_pixels >= thresholds.LEAST_ZOOM**2 * thresholds.FIRST_PASS_PIXELS
        self._lines_left, self._length_left = thresholds.MOST_LINES, float(thresholds.MOST_LENGTH)
        self._directions: list[FoundLine] = []
        """Lines that were read surely, one for each direction."""

    def lines(self, is_print: bool = False) -> tuple[TextLine, ...]:
        picture = self._picture
        if is_print and self._has_detail:
            return self._second_pass([_WHOLE], [], thresholds.SECOND_PASS_PIXELS)
        found = self._find(picture, _WHOLE, thresholds.FIRST_PASS_PIXELS)
        if not found:
            return ()
        groups = _groups(found, picture.size) if self._has_detail else []
        windows = [window for window, lines in groups if len(lines) >= thresholds.MANY_LINES]
        read = self._read(picture, _outside(found, windows, picture.size))
        unread = [line for line in read if not _is_legible(line)]
        for window, _ in groups:
            if any(_holds(window, line, picture.size) and self._is_block_of_print(line) for line in unread):
                windows.append(window)
        if not windows:
            return in_reading_order(list(filter(_is_legible, read)), picture.size)
        share = sum(map(_area, windows))
        pixels = min(thresholds.SECOND_PASS_PIXELS / share, thresholds.MOST_ZOOM**2 * thresholds.FIRST_PASS_PIXELS)
        return self._second_pass(windows, read, pixels)

    def _second_pass(self, windows: Sequence[Window], read: Sequence[FoundLine], pixels: float) -> tuple[TextLine, ...]:
        """`read` is from the first pass. `pixels` is the size of the whole picture at the scale of this pass."""
        large = self._enlarged()
        found = [line for window in windows for line in self._find(large, window, pixels * _area(window))]
        lines = list(filter(_is_legible, self._read(large, found)))
        scale = large.width / self._picture.width, large.height / self._picture.height
        earlier = (line.placed(scale) for line in read if _is_legible(line))
        # Very large letters are found only in the first pass.
        lines += [line for line in earlier if not any(_overlap(line, later) for later in lines)]
        return in_reading_order(lines, large.size)

    def _find(self, picture: Image.Image, window: Window, most_pixels: float) -> list[FoundLine]:
        left, top, right, bottom = (side * size for side, size in zip(window, picture.size * 2, strict=True))
        width, height = right - left, bottom - top
        scale = min(1, math.sqrt(most_pixels / (width * height)))
        across, down = (max(1, round(side * scale / STRIDE)) * STRIDE for side in (width, height))
        part = picture.resize((across, down), Image.Resampling.BILINEAR, (left, top, right, bottom))
        found = (FoundLine(corners) for corners in self._networks.find_lines(_pixels(part)))
        placed = (line.placed((width / across, height / down), (left, top)) for line in found)
        sized = (line for line in placed if min(line.length, line.height) >= 2)
        return [line.turned(1) if line.height >= _UPRIGHT_RATIO * line.length else line for line in sized]

    def _read(self, picture: Image.Image, lines: Sequence[FoundLine]) -> list[FoundLine]:
        read = []
        for line in sorted(lines, key=lambda line: -round(math.log2(line.height) * 2)):
            if line.length < _UPRIGHT_RATIO * line.height and _share(line, picture) > thresholds.BLOCK_SHARE:
                read.append(line)  # The detector often takes a photo's whole subject for one character.
            elif self._lines_left > 0 and self._length_left >= line.length / line.height:
                read.append(self._read_line(picture, line))
        return read

    def _read_line(self, picture: Image.Image, line: FoundLine) -> FoundLine:
        """Tries the likelier way up, and the other way too where that gives doubtful text and is plausible."""
        cut = self._cut_out(picture, line.corners, max(1, int(line.height / _TALL_LINE)))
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

    def _cut_out(self, picture: Image.Image, corners: Corners, reduction: int = 1) -> Pixels:
        low, high = np.floor(corners.min(0)), np.ceil(corners.max(0)) + 1
        part = picture.crop((*low, *high)).reduce(reduction)
        return self._networks.cut_out(_pixels(part), (corners - low) / np.float32(reduction))

    def _is_block_of_print(self, line: FoundLine) -> bool:
        """Print too small for the first pass is found as one box. Unlike fur, it is sparse ink on an even ground."""
        if _share(line, self._picture) < thresholds.UNREAD_SHARE:
            return False
        middle = self._cut_out(self._picture, (line.corners + line.corners.mean(0)) / 2)
        levels = middle.mean(2, dtype=np.float32)
        levels = (levels - levels.mean()) / (levels.std() + 1)
        unevenness = cv2.resize(levels, (4, 4), interpolation=cv2.INTER_AREA).std()
        return bool(unevenness < thresholds.PRINT_UNEVENNESS and abs((levels**3).mean()) > thresholds.PRINT_SKEW)

    def _was_seen(self, line: FoundLine) -> bool:
        return any(line.direction @ sure.direction > 0.7 for sure in self._directions)

    def _recognise(self, line: FoundLine, cut: Pixels) -> FoundLine:
        self._length_left -= line.length / line.height
        text, score = self._networks.read(cut)
        return replace(line, text=text, score=score)


def _pixels(picture: Image.Image) -> Pixels:
    return np.ascontiguousarray(np.asarray(picture)[:, :, ::-1])


def _is_legible(line: FoundLine) -> bool:
    characters = sum(map(str.isalnum, line.text))
    least = thresholds.LEGIBLE_IF_SHORT if characters <= thresholds.SHORT else thresholds.LEGIBLE
    return characters > 1 and line.score >= least


def _groups(lines: Sequence[FoundLine], size: tuple[int, int]) -> list[tuple[Window, list[FoundLine]]]:
    """Lines that lie close together, and a window around them with a margin. No two windows overlap."""
    mask, count = np.zeros((_GRID, _GRID), np.uint8), len(lines) + 1
    cells = [line.corners * _GRID / size for line in lines]
    boxes = [(*(corners.min(0) - 2).astype(int), *(np.ptp(corners, 0) + 5).astype(int)) for corners in cells]
    while len(boxes) < count:
        count = len(boxes)
        for x, y, width, height in boxes:
            mask[max(y, 0) : y + height, max(x, 0) : x + width] = 1
        boxes = [tuple(box) for box in np.asarray(cv2.connectedComponentsWithStats(mask)[2])[1:, :4].tolist()]
    windows = [(x / _GRID, y / _GRID, (x + width) / _GRID, (y + height) / _GRID) for x, y, width, height in boxes]
    return [(window, [line for line in lines if _holds(window, line, size)]) for window in windows]


def _holds(window: Window, line: FoundLine, size: tuple[int, int]) -> bool:
    x, y = line.corners.mean(0) / size
    return bool(window[0] <= x < window[2] and window[1] <= y < window[3])


def _outside(lines: Sequence[FoundLine], windows: Sequence[Window], size: tuple[int, int]) -> list[FoundLine]:
    return [line for line in lines if not any(_holds(window, line, size) for window in windows)]


def _share(line: FoundLine, picture: Image.Image) -> float:
    return line.length * line.height / math.prod(picture.size)


def _area(window: Window) -> float:
    return (window[2] - window[0]) * (window[3] - window[1])


def _overlap(one: FoundLine, other: FoundLine) -> bool:
    shared = cv2.intersectConvexConvex(one.corners, other.corners)[0]
    return shared > 0.3 * min(line.length * line.height for line in (one, other))
