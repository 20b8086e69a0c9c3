"""A photo resized for the two networks. Needs no torch, so any thread or process can do it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

# A few fixed shapes of one area, so that photos batch without padding and kernels are built once.
_LANDSCAPE = ((544, 544), (640, 480), (672, 448), (736, 416))
DETECTOR_SHAPES = (*_LANDSCAPE, *((height, width) for width, height in _LANDSCAPE[1:]))


class NetworkInputs(NamedTuple):
    """One photo's pixels at the sizes that the two networks take."""

    detector: NDArray[np.uint8]
    embedder: NDArray[np.uint8]
    aspect: float
    pixels: int
    """How many the photo had before it was resized."""


def network_inputs(image: Image.Image) -> NetworkInputs:
    """`image` is upright RGB."""
    aspect = image.width / image.height
    shape = min(DETECTOR_SHAPES, key=lambda s: abs(math.log(s[0] / s[1] / aspect)))
    return NetworkInputs(
        np.array(image.resize(shape, Image.Resampling.BILINEAR)),
        np.array(image.resize((224, 224), Image.Resampling.BILINEAR)),
        aspect,
        image.width * image.height,
    )
