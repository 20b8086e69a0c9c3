"""The words that were read in a picture: the result of the text stage."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from kg.model.analysis import Box

Point = tuple[float, float]
"""x and y, as fractions of the upright photo."""


@dataclass(frozen=True)
class TextLine:
    """One line of text."""

    text: str
    score: float
    corners: tuple[Point, Point, Point, Point]
    """Clockwise from the top left, as the line is read."""
    passage: int = 0
    """Lines that run on from one another, such as those of a sign or a paragraph, have the same number."""
    same_row: bool = False
    """It stands beside the line before it, as a price does beside an item."""

    @property
    def box(self) -> Box:
        return box_around([self])


@dataclass(frozen=True)
class PictureText:
    """One photo's lines of text, in reading order."""

    model: str
    lines: tuple[TextLine, ...] = ()


def box_around(lines: Iterable[TextLine]) -> Box:
    xs, ys = zip(*(corner for line in lines for corner in line.corners), strict=True)
    return min(xs), min(ys), round(max(xs) - min(xs), 4), round(max(ys) - min(ys), 4)


def plain_text(lines: Iterable[TextLine]) -> str:
    return "".join((" " if line.same_row else "\n") + line.text for line in lines)[1:]
