"""A part of a file, read as if it were the whole."""

from __future__ import annotations

import io
import os
from typing import Any


class ByteRange(io.RawIOBase):
    """Reads `size` bytes from `offset` on, or else up to the file's end."""

    def __init__(self, path: str, offset: int = 0, size: int | None = None) -> None:
        self._file = io.FileIO(path)
        available = max(0, os.fstat(self._file.fileno()).st_size - offset)
        self._offset, self.size = offset, available if size is None else min(size, available)
        self._file.seek(offset)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._file.readinto(memoryview(buffer)[: max(0, self.size - self.tell())]) or 0

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        start = self.size if whence == os.SEEK_END else self.tell() if whence == os.SEEK_CUR else 0
        return self._file.seek(self._offset + max(0, start + offset)) - self._offset

    def tell(self) -> int:
        return self._file.tell() - self._offset

    def close(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()
        super().close()
