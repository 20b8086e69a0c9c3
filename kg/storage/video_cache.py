"""The segments of videos that were converted for a browser. Those that were played longest ago make room."""

from __future__ import annotations

import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from kg.atomic_files import replacing
from kg.layout import Layout

MOST_BYTES = 1 << 30

_writing = threading.Lock()


class VideoCache:
    """A folder of the library that may be deleted at any time."""

    def __init__(self, layout: Layout, most_bytes: int = MOST_BYTES) -> None:
        self._folder, self._most_bytes = layout.converted, most_bytes

    def get(self, name: str, convert: Callable[[], bytes], still_wanted: Callable[[], bool]) -> bytes:
        """`still_wanted` is asked once the segment is kept, since a prune may have run during the conversion."""
        path = self._folder / name
        with suppress(OSError):
            content = path.read_bytes()
            with suppress(OSError):
                path.touch()
            if content:  # A power cut can leave an empty one.
                return content
        content = convert()
        with _writing, suppress(OSError):  # A full or read-only disk must not stop the playing.
            self._keep(path, content)
            if not still_wanted():
                path.unlink()
        return content

    def erase(self) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self._folder)

    def _keep(self, path: Path, content: bytes) -> None:
        self._folder.mkdir(exist_ok=True)
        room = self._most_bytes - len(content)
        kept = {other: other.stat() for other in self._folder.iterdir()}
        for other in sorted(kept, key=lambda other: -kept[other].st_mtime_ns):
            if (room := room - kept[other].st_size) < 0:
                other.unlink(missing_ok=True)
        if len(content) <= self._most_bytes:
            with replacing(path, sync=False) as file:
                file.write(content)
