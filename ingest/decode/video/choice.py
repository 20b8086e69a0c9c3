"""Chooses the frames that stand for a video, from small samples of it: those where the picture has changed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

FRAMES_A_MINUTE = 20
FRAMES_A_FILE = 100

_GRID = (24, 24)
_CELL_CHANGED = 24
"""Of 255 levels, in any channel."""
_LEAST_CHANGE, _CUT, _CHANGE_SECONDS = 0.03, 0.4, 1.6
"""The share of cells that must differ between two frames is the last over their distance, within the first two.

So a cut counts at once, a shaking hand every few seconds, and a cat that enters a still scene at all.
"""
_BLANK = 4
_SHARP_ENOUGH = 0.8


class Sample(NamedTuple):
    """A glance at one moment of a video."""

    time: float
    cells: NDArray[np.uint8]
    sharpness: float

    @classmethod
    def of(cls, time: float, image: Image.Image) -> Sample:
        grey = np.asarray(image.convert("L"), np.float32)
        sharpness = sum(float(np.square(np.diff(grey, axis=axis)).sum()) for axis in (0, 1))
        return cls(time, np.asarray(image.resize(_GRID, Image.Resampling.BOX)).reshape(-1, 3), sharpness)


def choose(samples: Sequence[Sample]) -> tuple[float, ...]:
    """Takes the sample that is least like all those taken, until none is new or the budgets are spent."""
    samples = [sample for sample in samples if sample.cells.std(axis=0).max() > _BLANK] or samples[:1]
    times, cells = np.array([s.time for s in samples]), np.array([s.cells for s in samples], np.int16)
    sharpness, minutes = np.array([s.sharpness for s in samples]), times // 60

    def novelty_beside(taken: int) -> NDArray[np.float64]:
        changed = (np.abs(cells - cells[taken]).max(axis=2) > _CELL_CHANGED).mean(axis=1)
        return changed / np.clip(_CHANGE_SECONDS / np.maximum(np.abs(times - times[taken]), 1), _LEAST_CHANGE, _CUT)

    novelty, chosen = np.full(len(samples), np.inf), list[int]()
    while len(chosen) < FRAMES_A_FILE and novelty.max() >= 1:
        newest = int(novelty.argmax())
        # Of the samples that show the same, the first sharp one, so that playing starts where the scene does.
        alike = np.flatnonzero((novelty_beside(newest) < 0.5) & (novelty >= 1))
        taken = int(alike[np.argmax(sharpness[alike] >= _SHARP_ENOUGH * sharpness[alike].max())])
        chosen.append(taken)
        novelty = np.minimum(novelty, novelty_beside(taken))
        if np.count_nonzero(minutes[chosen] == minutes[taken]) == FRAMES_A_MINUTE:
            novelty[minutes == minutes[taken]] = 0
    return tuple(samples[number].time for number in sorted(chosen))
