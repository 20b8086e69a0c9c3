"""JPEGs as phones write them: some have no end marker, or other data where it should be."""

from __future__ import annotations

import math

import numpy as np
from PIL import JpegImagePlugin

from ingest.decode.formats import UnreadablePhoto

_END_MARKER = b"\xff\xd9"
_MOST_LOST = 0.1
"""The share of its rows that a damaged picture may lack."""


class TolerantJpeg(JpegImagePlugin.JpegImageFile):
    """Pillow's own switch for this is global, and would also pass half a PNG as whole."""

    _ended_early = False

    def load_read(self, read_bytes: int) -> bytes:
        data = super().load_read(read_bytes)
        if data or self._ended_early:
            return data
        self._ended_early = True
        return _END_MARKER

    def load_if_mostly_whole(self) -> None:
        try:
            self.load()
        except OSError:
            if self.tile:  # Still to be decoded, so there are no pixels to keep.
                raise
            self._ended_early = True
        if self._ended_early and self._ends_blank():
            raise UnreadablePhoto("broken (the picture is cut short)")

    def _ends_blank(self) -> bool:
        """Rows without data come out mid-grey from libjpeg, or stay zero where it gave up."""
        top = self.height - math.ceil(self.height * _MOST_LOST)
        rows = np.asarray(self.crop((0, top, self.width, self.height)))
        return bool(np.isin(rows, (0, 127, 128)).all())
