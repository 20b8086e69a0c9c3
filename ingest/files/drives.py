"""Tells a file that was deleted from one whose drive is merely not there."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from ontology.errors import TriptychError

# Where macOS and Linux make a folder for a drive, and remove it again when the drive goes.
_MOUNT_PARENT = re.compile(r"/Volumes|/mnt|(/run)?/media(/[^/]+)?|/run/user/\d+/gvfs")


def is_gone(path: str) -> bool:
    """False where it cannot be told, as behind a folder that may not be read."""
    try:
        os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        return False
    return False


def absolute(path: str | os.PathLike[str]) -> str:
    """A path as the library stores it. Links are kept, since that is how the user knows the place."""
    return os.path.abspath(os.path.expanduser(os.fsdecode(path)))


def check_roots(roots: Iterable[str], library: Path, known: Collection[str]) -> list[str]:
    """Returns the roots that are absent, which is no error where the library has `known` paths under them."""
    absent = []
    for root in roots:
        if Path(os.path.realpath(root)).is_relative_to(library.resolve()):
            raise TriptychError(f"{root} is the library's own folder, or in it. Keep the library somewhere else.")
        if not os.path.exists(root):
            if not any(map(within([root]).match, known)):
                raise TriptychError(f"There is no file or folder at {root}.")
            absent.append(root)
    return absent


def within(roots: Iterable[str]) -> re.Pattern[str]:
    """Matches the roots and every path under them."""
    choices = "|".join(re.escape(root.rstrip(os.sep)) for root in roots)
    return re.compile(f"(?:{choices or '(?!)'})(?:{re.escape(os.sep)}|\\Z)")


class Drives:
    """Answers are kept for each folder, so make a new one for each run."""

    def __init__(self, roots: Collection[str]) -> None:
        """`roots` are the folders that the user ingests: when one of them goes as a whole, nothing was deleted."""
        self._roots = roots
        self._unplugged: dict[str, bool] = {}

    def may_be_unplugged(self, path: str) -> bool:
        """For a path that is gone. In doubt it says yes, since the answer guards against removal."""
        folder = os.path.dirname(path)
        if folder not in self._unplugged:
            nearest, absent = _nearest_existing(folder)
            self._unplugged[folder] = (
                _holds_drives(nearest, absent)
                or _is_empty(nearest)
                or any(step in self._roots or os.path.islink(step) for step in absent)
            )
        return self._unplugged[folder] or os.path.islink(path)


def on_absent_drive(path: str) -> bool:
    """The stricter test: the system's own folder for the drive is gone, or is there and empty."""
    nearest, absent = _nearest_existing(os.path.dirname(path))
    return _holds_drives(nearest, absent) or (_is_empty(nearest) and _holds_drives(os.path.dirname(nearest), [nearest]))


def _nearest_existing(folder: str) -> tuple[str, list[str]]:
    """Also the folders on the way that do not exist."""
    absent = []
    while not os.path.isdir(folder) and folder not in absent:
        absent.append(folder)
        folder = os.path.dirname(folder)
    return folder, absent


def _holds_drives(nearest: str, absent: list[str]) -> bool:
    no_such_letter = nearest in absent
    return no_such_letter or bool(absent and _MOUNT_PARENT.fullmatch(nearest) and not os.path.ismount(nearest))


def _is_empty(folder: str) -> bool:
    try:
        with os.scandir(folder) as entries:
            return all(entry.name.startswith(".") for entry in entries)
    except OSError:
        return True
