"""One spelling for each folder, so that a photo does not get a second path when its folder is named another way."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path


def known_spelling(path: str, folders: Collection[str]) -> str:
    """An absolute path as the library spells it, given the `folders` that have been ingested.

    It may have been typed in another case, where the file system ignores that, or through a link or a second mount.
    """
    given = Path(path)
    if path in folders:
        return path
    for folder in map(Path, sorted(folders, key=len, reverse=True)):
        if given.is_relative_to(folder) or folder.is_relative_to(given):
            return str(_as_listed(folder, given.parts[len(folder.parts) :])) if folder in given.parents else path
    places = {_identity(step): step for step in reversed([given, *given.parents])}
    places.pop(None, None)
    for folder in map(Path, sorted(folders)):
        if inside := places.get(_identity(folder)):
            return str(_as_listed(folder, given.relative_to(inside).parts))
        for parent in folder.parents:
            if places.get(_identity(parent)) == given:
                return str(parent)
    return str(_as_listed(Path(given.anchor), given.parts[1:]))


def _as_listed(folder: Path, names: tuple[str, ...]) -> Path:
    """With each name as its folder lists it, which is how a scan from above would find it."""
    for name in names:
        with suppress(OSError):
            listed = os.listdir(folder)
            if name not in listed and (folder / name).exists():
                name = next((other for other in listed if _folded(other) == _folded(name)), name)
        folder /= name
    return folder


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _identity(path: Path) -> tuple[int, int] | str | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)  # Some shares give 0.
