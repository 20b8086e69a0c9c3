"""Writing copies into a folder, never over a file that is there."""

from __future__ import annotations

import io
import os
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kg.atomic_files import creating, remove_abandoned_files
from kg.errors import StorageError
from kg.sending.copies import Copy
from kg.sending.file_names import FileNames, name_key

_CHUNK_BYTES = 1 << 20


class FolderWriter:
    """Adds copies to a folder. One that is there already is not written again, so a stopped run can go on."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._names = folder, FileNames()
        self._present = {name_key(path.name): path for path in prepare_folder(folder)}
        self.written: list[str] = []
        self.already_there = 0

    def put(self, copies: Sequence[Copy]) -> list[Path]:
        """Takes one photo's copies, and gives where they are."""
        paths = []
        for name, copy in zip(self._names.name(copies, self._is_free), copies, strict=True):
            if path := self._present.get(name_key(name)):
                self.already_there += 1
            else:
                _write(path := self._folder / name, copy)
                self.written.append(name)
            paths.append(path)
        return paths

    def _is_free(self, name: str, copy: Copy) -> bool:
        return name_key(name) not in self._present or _holds(self._present[name_key(name)], copy)


def prepare_folder(folder: Path) -> list[Path]:
    """Makes it if need be, clears away what a killed run left, and gives what it holds."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        remove_abandoned_files(folder)
        return list(folder.iterdir())
    except OSError as error:
        raise StorageError(f"Could not write to {folder}: {error.strerror}.") from error


def _write(path: Path, copy: Copy) -> None:
    """It gets its original's time and permissions, as a file manager's copy does."""
    with copy.open() as content, creating(path, mode=Path(copy.original.path).stat().st_mode & 0o666 | 0o600) as file:
        shutil.copyfileobj(content, file, _CHUNK_BYTES)
    with suppress(OSError):  # Some network drives refuse.
        os.utime(path, ns=(time.time_ns(), copy.original.modified_ns))


def _holds(path: Path, copy: Copy) -> bool:
    with suppress(OSError), copy.open() as ours:
        if path.is_file() and path.stat().st_size == ours.seek(0, io.SEEK_END):
            ours.seek(0)
            with path.open("rb") as theirs:
                return all(chunk == theirs.read(len(chunk)) for chunk in iter(lambda: ours.read(_CHUNK_BYTES), b""))
    return False
