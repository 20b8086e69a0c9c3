"""Photoshop's PSD and PSB, by the flattened picture at the end of the file."""

from __future__ import annotations

import io
import os
import struct
from collections.abc import Iterator
from typing import IO

import numpy as np
from PIL import Image, ImageChops, ImageFile

from ingest.decode.formats import UnreadablePhoto

_MODES = {1: "L", 3: "RGB", 4: "CMYK", 8: "L"}  # 8 is duotone, which is stored as grey.
_RESOURCES = {1028: "iptc", 1039: "icc_profile", 1058: "exif", 1060: "xmp"}
_RAW, _PACKBITS = 0, 1
_IPTC_MARK = 0x1C


class PsdFile(ImageFile.ImageFile):
    """Pillow's own reader takes no 16-bit file, and misreads one that holds a saved selection as an extra channel."""

    format = "PSD"

    def _open(self) -> None:
        assert self.fp
        version, self._channels, height, width, bits, mode = struct.unpack(">4xH6xHIIHH", self.fp.read(26))
        if mode not in _MODES or bits not in (8, 16):
            raise UnreadablePhoto("unsupported format (a Photoshop file must be RGB, CMYK or grey, of 8 or 16 bits)")
        self._size, self._mode = (width, height), _MODES[mode]
        self._sample_bytes, self._count_bytes = bits // 8, 2 * version  # PSB, version 2, has wider lengths.
        self.fp.seek(int.from_bytes(self.fp.read(4)), os.SEEK_CUR)  # A palette.
        self.info |= {_RESOURCES[number]: data for number, data in _resources(self.fp) if number in _RESOURCES}
        self.info["iptc"] = _iptc(self.info.get("iptc", b""))
        layers = int.from_bytes(self.fp.read(2 * self._count_bytes))
        self._picture_at: int | None = self.fp.tell() + layers

    def load(self) -> Image.core.PixelAccess | None:
        if self._picture_at is not None:
            assert self.fp
            self.fp.seek(self._picture_at)
            image = Image.merge(self.mode, list(self._planes(self.fp)))
            self.im, self._picture_at = (ImageChops.invert(image) if self.mode == "CMYK" else image).im, None
        return Image.Image.load(self)

    def _planes(self, file: IO[bytes]) -> Iterator[Image.Image]:
        """The colour channels alone: Photoshop has already put white behind what is transparent."""
        compression = int.from_bytes(file.read(2))
        decoder, mode = {_RAW: "raw", _PACKBITS: "packbits"}[compression], "L;16B" if self._sample_bytes == 2 else "L"
        lengths = [self.width * self.height * self._sample_bytes] * self._channels
        if compression == _PACKBITS:
            rows = np.frombuffer(file.read(self._channels * self.height * self._count_bytes), f">u{self._count_bytes}")
            lengths = rows.reshape(self._channels, -1).sum(axis=1).tolist()
        for length in lengths[: Image.getmodebands(self.mode)]:
            yield Image.frombytes("L", self.size, file.read(length), decoder, mode)


def _resources(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each resource's number and data. Its name and its data are each padded to an even length."""
    section = io.BytesIO(file.read(int.from_bytes(file.read(4))))
    while len(head := section.read(7)) == 7:
        number, name_length = struct.unpack(">4xHB", head)
        section.seek(name_length | 1, os.SEEK_CUR)
        length = int.from_bytes(section.read(4))
        yield number, section.read(length + length % 2)[:length]


def _iptc(block: bytes) -> dict[tuple[int, int], list[bytes]]:
    """The datasets of an IPTC block. Pillow parses one only inside a JPEG or TIFF."""
    datasets: dict[tuple[int, int], list[bytes]] = {}
    stream = io.BytesIO(block)
    while len(head := stream.read(5)) == 5 and head[0] == _IPTC_MARK:
        datasets.setdefault((head[1], head[2]), []).append(stream.read(int.from_bytes(head[3:])))
    return datasets
