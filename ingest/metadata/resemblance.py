"""Whether two pictures roughly show one scene, as a still and a frame of its clip do."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

_GRID = (10, 10)
_LEAST_CORRELATION = 0.7
_SAME_LEVELS = 8
"""Of 255, on average. It is for plain pictures, such as of a sky, which have nothing to correlate."""


def show_same_scene(one: Image.Image, other: Image.Image) -> bool:
    """Either may be the other cropped, or with bars added. The camera may have moved a little, and tones may differ."""
    pairs = ((one, other), (_cut_to_shape(one, other), other), (one, _cut_to_shape(other, one)))
    return any(_are_alike(_cells(first), _cells(second)) for first, second in pairs)


def _cut_to_shape(image: Image.Image, model: Image.Image) -> Image.Image:
    return ImageOps.fit(image, model.size)


def _cells(image: Image.Image) -> NDArray[np.float32]:
    return np.asarray(image.resize(_GRID, Image.Resampling.BOX), np.float32).reshape(-1, 3)


def _are_alike(one: NDArray[np.float32], other: NDArray[np.float32]) -> bool:
    if np.abs(one - other).mean() <= _SAME_LEVELS:
        return True
    one, other = one - one.mean(axis=0), other - other.mean(axis=0)
    return bool((one * other).sum() > _LEAST_CORRELATION * np.linalg.norm(one) * np.linalg.norm(other))
