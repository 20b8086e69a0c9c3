"""A decoded frame as an upright sRGB picture with square pixels."""

from __future__ import annotations

import math
import struct
from functools import cache

import av
import numpy as np
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter
from PIL import Image, ImageFilter

from ingest.decode.colour import ColourCodes, reduced_srgb
from ingest.decode.orientation import turned, turned_size
from ingest.decode.video.source import VideoSource

_BY_MATRIX = {
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}
"""EXIF's number for each display matrix that turns or mirrors."""
_WIDE_PRIMARIES = (9, 12)
_SCALING = Interpolation.AREA | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
"""The quicker rounding darkens by two levels, which tone mapping multiplies."""
_UNSPECIFIED = 2
_HIGH_DEFINITION = 720
_TABLE_SIDE = 52
"""Its levels are then 5 apart, and so whole numbers."""


class Renderer:
    """Renders the frames of one video, all in the shape of its first."""

    def __init__(self, source: VideoSource) -> None:
        first, aspect = source.frame_at(0), source.stream.sample_aspect_ratio or 1
        self._orientation = _orientation_of(first)
        self._size = max(1, round(first.width * (aspect if 0.2 < aspect < 5 else 1))), first.height
        self._scaler = VideoReformatter()
        self.size = turned_size(self._size, self._orientation)
        """Of the upright video."""

    def picture(self, frame: av.VideoFrame, scale: float) -> Image.Image:
        """Never enlarged."""
        width, height = (math.ceil(side * min(1, scale)) for side in self._size)
        # A file that names no matrix has the one of its day.
        matrix = Colorspace.ITU709 if frame.colorspace == _UNSPECIFIED and frame.height >= _HIGH_DEFINITION else None
        scaled = self._scaler.reformat(frame, width, height, "rgb24", matrix, interpolation=_SCALING, threads=1)
        image = Image.fromarray(scaled.to_ndarray())
        if frame.interlaced_frame and 2 * height > frame.height:  # Blends the two fields, whose lines would comb.
            image = image.filter(ImageFilter.BoxBlur((0, 0.5)))
        codes = ColourCodes(frame.color_primaries, frame.color_trc)
        if codes.hdr or codes.primaries in _WIDE_PRIMARIES:
            image = image.filter(_to_srgb(codes))
        return turned(image, self._orientation)


def _orientation_of(frame: av.VideoFrame) -> int:
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return 1
    a, b, _, c, d = struct.unpack_from("=5i", bytes(matrix))
    largest = max(abs(a), abs(b), abs(c), abs(d), 1)
    return _BY_MATRIX.get((round(a / largest), round(b / largest), round(c / largest), round(d / largest)), 1)


@cache
def _to_srgb(codes: ColourCodes) -> ImageFilter.Color3DLUT:
    """The tone mapping of stills as a table, which is quick enough for playing."""
    blue, green, red = np.indices((_TABLE_SIDE,) * 3).reshape(3, 1, -1) * (255 // (_TABLE_SIDE - 1))
    mapped = reduced_srgb(Image.fromarray(np.dstack([red, green, blue]).astype(np.uint8)), 1, codes=codes)
    return ImageFilter.Color3DLUT(_TABLE_SIDE, np.asarray(mapped, np.float32).reshape(-1) / 255)
