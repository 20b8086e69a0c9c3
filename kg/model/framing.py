"""Where an edited picture lies in the one that it was made from, so that boxes can follow a turn or a crop."""

from __future__ import annotations

from dataclasses import dataclass

from kg.model.analysis import Box

WHOLE: Box = (0.0, 0.0, 1.0, 1.0)

_STEPS = {
    1: (False, False, False),
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}
"""What each orientation does, in order: swap the axes, mirror left to right, mirror top to bottom."""
_OPPOSITES = {6: 8, 8: 6}
_ORIENTATIONS = {steps: orientation for orientation, steps in _STEPS.items()}


@dataclass(frozen=True)
class Framing:
    """An upright picture as a crop of a base picture, then turned or mirrored. Resizing changes nothing.

    The base is the photo's first picture. After an edit that cannot be placed, the edited picture becomes a new base:
    `Framing(base=its_hash)`. Boxes move only between framings of one base.
    """

    orientation: int = 1
    """What is done to the crop, numbered as in EXIF: 2 mirrors it, 3 is a half turn, 6 a clockwise quarter turn."""
    crop: Box = WHOLE
    """In fractions of the base. It reaches outside 0 to 1 where the picture shows more than the base did."""
    base: str = ""

    def then(self, edit: Framing) -> Framing:
        """The framing after one more edit, which is given as a framing of this picture."""
        (swapped, across, down), (swap, mirror, flip) = _STEPS[self.orientation], _STEPS[edit.orientation]
        if swap:
            across, down = down, across
        orientation = _ORIENTATIONS[swapped != swap, across != mirror, down != flip]
        return Framing(orientation, self.to_base(edit.crop), self.base)

    @classmethod
    def between(cls, before: int, after: int) -> Framing:
        """The edit from a picture in one orientation to the same picture in another."""
        return cls(_OPPOSITES.get(before, before)).then(cls(after))

    def from_base(self, box: Box) -> Box:
        """Where a box of the base lies in this picture, which may be partly or wholly outside it."""
        left, top, across, down = self.crop
        box = (box[0] - left) / across, (box[1] - top) / down, box[2] / across, box[3] / down
        swap, mirror, flip = _STEPS[self.orientation]
        return _mirrored(_swapped(box) if swap else box, mirror, flip)

    def to_base(self, box: Box) -> Box:
        """Where a box of this picture lies in the base."""
        swap, mirror, flip = _STEPS[self.orientation]
        box = _mirrored(box, mirror, flip)
        x, y, width, height = _swapped(box) if swap else box
        left, top, across, down = self.crop
        return left + x * across, top + y * down, width * across, height * down

    def moved(self, box: Box, earlier: Framing) -> Box | None:
        """Where a box of an `earlier` picture lies in this one, unclipped. None if that is not known."""
        if earlier == self:
            return box
        return self.from_base(earlier.to_base(box)) if earlier.base == self.base else None


def _swapped(box: Box) -> Box:
    x, y, width, height = box
    return y, x, height, width


def _mirrored(box: Box, across: bool, down: bool) -> Box:
    x, y, width, height = box
    return 1 - x - width if across else x, 1 - y - height if down else y, width, height
