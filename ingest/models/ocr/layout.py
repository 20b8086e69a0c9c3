"""Puts a picture's lines in reading order, and joins those that run on from one another into passages."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import median

import numpy as np
from numpy.typing import NDArray

from ingest.models.ocr.lines import FoundLine
from kg.model.picture_text import TextLine

_PARALLEL = 0.95
"""The cosine of 18 degrees."""
_WORD_GAP, _LINE_GAP, _HEIGHT_RATIO = 0.5, 0.9, 2.2
"""In line heights: the most by which a passage's lines lie apart, or differ."""
_PROSE_LINES, _PROSE_CHARACTERS = 3, 25

Extents = NDArray[np.float32]
"""Left, top, right and bottom, along the last axis."""


def in_reading_order(lines: Sequence[FoundLine], size: tuple[int, int]) -> tuple[TextLine, ...]:
    """Row by row, as a receipt is read, except that a column of prose is kept together."""
    if not lines:
        return ()
    longest = max(lines, key=lambda line: line.length * line.height)
    main = sum(line.direction * line.length for line in lines if line.direction @ longest.direction > _PARALLEL)
    rows = _rows(_extents(np.array([line.corners for line in lines]), main / np.linalg.norm(main)))
    row_of = {at: number for number, row in enumerate(rows) for at in row}
    order = list(row_of)
    passages = _passages([lines[at] for at in order])
    passage_of = {order[at]: number for number, passage in enumerate(passages) for at in passage}
    rank = {at: (place, 0) for place, at in enumerate(order)}
    for passage in passages:
        if len(passage) >= _PROSE_LINES and median(len(lines[order[at]].text) for at in passage) >= _PROSE_CHARACTERS:
            rank |= {order[at]: (passage[0], at) for at in passage}
    order.sort(key=rank.__getitem__)
    return tuple(
        _stored(lines[at], size, passage_of[at], same_row=place > 0 and row_of[order[place - 1]] == row_of[at])
        for place, at in enumerate(order)
    )


def _extents(corners: NDArray[np.float32], direction: NDArray[np.floating]) -> Extents:
    """Of each line, once the picture is turned so that `direction` is to the right."""
    turned = np.einsum("lpi,ji->lpj", corners, np.array([direction, (-direction[1], direction[0])]))
    left_and_right = turned[:, :, 0].min(1), turned[:, :, 0].max(1)
    # By its middle, so that a line which slopes a little is no taller for it.
    middle, height = turned[:, :, 1].mean(1), np.linalg.norm(corners[:, 3] - corners[:, 0], axis=1)
    return np.stack([left_and_right[0], middle - height / 2, left_and_right[1], middle + height / 2], 1)


def _rows(extents: Extents) -> list[list[int]]:
    middles, heights = extents[:, 1::2].mean(1), extents[:, 3] - extents[:, 1]
    rows: list[list[int]] = []
    for at in np.argsort(middles, kind="stable").tolist():
        if rows and middles[at] - middles[rows[-1][0]] < min(heights[at], heights[rows[-1][0]]) / 2:
            rows[-1].append(at)
        else:
            rows.append([at])
    return [sorted(row, key=lambda at: extents[at, 0]) for row in rows]


def _passages(lines: Sequence[FoundLine]) -> list[list[int]]:
    """Each line continues the latest passage whose last line it follows, beside it or below its row."""
    corners, passages = np.array([line.corners for line in lines]), list[list[int]]()
    for at, line in enumerate(lines):
        extents = _extents(corners[: at + 1], line.direction)
        left, top, right, bottom = extents[at]
        tops, bottoms = extents[:, 1], extents[:, 3]
        heights = np.minimum(bottoms - tops, line.height)
        alike = np.maximum(bottoms - tops, line.height) < _HEIGHT_RATIO * heights
        level = np.abs(tops + bottoms - top - bottom) < heights
        beside = level & (left - extents[:, 2] < _WORD_GAP * heights) & (left > extents[:, 0])
        above = ~level & (tops < top) & (top - bottoms < _LINE_GAP * heights)
        over = above & (extents[:, 0] < right) & (extents[:, 2] > left)
        for passage in reversed(passages):
            last = passage[-1]
            follows = beside[last] or (above[last] and over[passage].any())
            if follows and alike[last] and lines[last].direction @ line.direction > _PARALLEL:
                passage.append(at)
                break
        else:
            passages.append([at])
    return passages


def _stored(line: FoundLine, size: tuple[int, int], passage: int, same_row: bool) -> TextLine:
    a, b, c, d = ((round(x, 4), round(y, 4)) for x, y in (line.corners / size).clip(0, 1).tolist())
    return TextLine(line.text, round(line.score, 2), (a, b, c, d), passage, same_row)
