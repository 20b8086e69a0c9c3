"""JPEG XL, through libjxl."""

from __future__ import annotations

import pylibjxl
from PIL import Image, ImageFile

_INFO = {"exif": "exif", "xmp": "xmp", "icc": "icc_profile"}


class JxlFile(ImageFile.ImageFile):
    """Its size is known before it is decoded, and its metadata after. libjxl turns it upright."""

    format = "JXL"

    def _open(self) -> None:
        assert self.fp
        self._data = self.fp.read()
        header = pylibjxl.probe(self._data)
        self._size, self._mode = (header["width"], header["height"]), "RGB"

    def load(self) -> Image.core.PixelAccess | None:
        if self._data:
            pixels, blocks = pylibjxl.decode(self._data, metadata=True)
            image = Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels)
            self.im, self._mode, self._size, self._data = image.im, image.mode, image.size, b""
            self.info |= {key: blocks[name] for name, key in _INFO.items() if name in blocks}
        return Image.Image.load(self)
