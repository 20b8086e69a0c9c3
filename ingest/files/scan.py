"""Walks the user's folders and lists what might be a photo. Opens no file."""

from __future__ import annotations

import fnmatch
import os
import re
import stat
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from ingest.decode.formats import CAMERA_EXTENSIONS, RAW_EXTENSIONS
from ingest.files import sidecars
from ingest.files.sidecars import Sidecars
from kg.layout import Layout

_SYSTEM_FOLDERS = frozenset(
    ("@eadir", "#recycle", "@recycle", "#snapshot", "@recently-snapshot", "$recycle.bin", "recycler", "recycled")
) | {"system volume information", "lost+found", "__macosx"}
_LIBRARY_FILES = (Layout("").marker.name, Layout("").thumbnails.name, Layout("").ontology.name)
"""What a library of any format has."""
_PREVIEW_FOLDERS = (".lrdata",)
_SEPARATOR = re.escape(os.sep)
# A library of Apple Photos, iPhoto or Aperture keeps several previews of each original.
_APPLE_PREVIEW = re.compile(
    rf"\.(?:photos|photo|migratedphoto|ap)library{_SEPARATOR}(?!(?:originals|masters)(?:{_SEPARATOR}|$))", re.IGNORECASE
)
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "picasa.ini")
_COMPANIONS = (*sidecars.EXTENSIONS, ".aae", ".thm", ".lrv", ".lrf", ".pp3", ".dop", "_original", *_SYSTEM_FILES)


class ScannedFile(NamedTuple):
    """A file that a scan found, with what lies beside it."""

    path: str
    size: int
    modified_ns: int
    sidecars: tuple[str, ...]
    stamp: str
    """Changes when a sidecar comes, goes or changes, and not when it moves along with its photo."""
    partner: str | None
    """For a RAW file, the JPEG of the same name beside it, and the other way round."""
    still: str | None = None
    """For a video, the still of the same name beside it."""


class Scanner:
    """One walk over the folders. It notes those that it could not read."""

    def __init__(self, exclude: Sequence[str], heartbeat: Callable[[], None]) -> None:
        """`heartbeat` is called often, however slow the disk."""
        self.unreadable: dict[str, OSError] = {}
        self._heartbeat = heartbeat
        self._visited: set[object] = set()
        self._excluded = _matcher(exclude) if exclude else None
        self._listings: dict[str, Sidecars] = {}

    def scan(self, roots: Iterable[str]) -> Iterator[ScannedFile]:
        """Roots are absolute. One that is named outright is read even if it is hidden."""
        folders: deque[str] = deque()
        files: dict[str, list[str]] = {}
        for root in roots:
            if self.excludes(root):  # A shell's * names what was meant to be left out.
                continue
            if os.path.isdir(root):
                folders.append(root)
            elif os.path.exists(root) and not root.lower().endswith(_COMPANIONS):
                files.setdefault(os.path.dirname(root), []).append(os.path.basename(root))
        for folder, names in files.items():
            yield from self._files(folder, names, self._listing(folder))
        while folders:
            yield from self._walk(folders.popleft(), folders)

    def excludes(self, path: str) -> bool:
        return bool(self._excluded and self._excluded(path))

    def wants_folder(self, path: str) -> bool:
        """Whether a walk of its parent goes on into it, by its name alone."""
        name = os.path.basename(path).lower()
        return name not in _SYSTEM_FOLDERS and not name.endswith(_PREVIEW_FOLDERS) and self._wanted(path)

    def wants_file(self, path: str) -> bool:
        """Whether a walk of its folder lists it."""
        return not path.lower().endswith(_COMPANIONS) and self._wanted(path)

    def sidecars_of(self, path: str) -> tuple[str, ...]:
        """For a file outside the folders that were scanned."""
        folder, name = os.path.split(path)
        return tuple(os.path.join(folder, sidecar) for sidecar in self._listing(folder).of(name))

    def _listing(self, folder: str) -> Sidecars:
        if folder not in self._listings:
            self._listings[folder] = Sidecars(())
            with suppress(OSError):
                self._listings[folder] = Sidecars(os.listdir(folder))
        return self._listings[folder]

    def _walk(self, root: str, linked: deque[str]) -> Iterator[ScannedFile]:
        """Linked folders wait in `linked`, so that a folder reached both ways goes by its real path."""
        stack = [root]
        while stack:
            folder = stack.pop()
            self._heartbeat()
            try:
                if (identity := _identity(folder)) in self._visited:
                    continue
                self._visited.add(identity)
                with os.scandir(folder) as listing:
                    entries = [entry for entry in listing if not entry.name.startswith(".")]
            except OSError as error:
                self.unreadable[folder] = error
                continue
            if sum(entry.name in _LIBRARY_FILES for entry in entries) == len(_LIBRARY_FILES):
                continue
            names, inner = [], []
            for entry in entries:
                if _is_folder(entry):
                    if self.wants_folder(entry.path):
                        inner.append((entry.path, entry.is_symlink()))
                elif self.wants_file(entry.path):
                    names.append(entry.name)
            inner.sort()
            linked.extend(path for path, is_link in inner if is_link)
            stack.extend(path for path, is_link in reversed(inner) if not is_link)
            yield from self._files(folder, names, Sidecars(entry.name for entry in entries))

    def _wanted(self, path: str) -> bool:
        if is_preview(path) and not is_preview(os.path.dirname(path)):  # Else it was named outright.
            return False
        return not (path.rpartition(os.sep)[2].startswith(".") or self.excludes(path))

    def _files(self, folder: str, names: list[str], beside: Sidecars) -> Iterator[ScannedFile]:
        prefix = os.path.join(folder, "")
        raws, partners = _pairs(names)
        # RAW files come last, so that a pair is analysed once, from its JPEG.
        for name in sorted(names, key=lambda name: (name in raws, name)):
            self._heartbeat()
            try:
                status = os.stat(prefix + name)
            except OSError as error:
                self.unreadable[prefix + name] = error
                continue
            if stat.S_ISREG(status.st_mode):  # Reading a pipe or a device would never end.
                paths, stamp = _stamped(prefix + sidecar for sidecar in beside.of(name))
                partner = prefix + partners[name] if name in partners else None
                still = prefix + found if (found := beside.still_of(name)) else None
                yield ScannedFile(prefix + name, status.st_size, status.st_mtime_ns, paths, stamp, partner, still)


def is_library(folder: str) -> bool:
    return all(os.path.lexists(os.path.join(folder, name)) for name in _LIBRARY_FILES)


def is_preview(path: str) -> bool:
    """Whether it lies in one of Apple's photo libraries, and outside its originals."""
    return bool(_APPLE_PREVIEW.search(path))


def _identity(folder: str) -> tuple[int, int] | str:
    status = os.stat(folder)
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(folder)  # Some shares give 0.


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # A link that leads to itself.
        return False


def _stamped(candidates: Iterable[str]) -> tuple[tuple[str, ...], str]:
    paths, stamps = [], []
    for path in candidates:
        try:
            status = os.stat(path)
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            paths.append(path)
            stamps.append(f"{status.st_size}:{status.st_mtime_ns}")
    return tuple(paths), " ".join(stamps)


def _pairs(names: list[str]) -> tuple[set[str], dict[str, str]]:
    """The RAW files, and each paired file's partner."""
    raw_endings = tuple(RAW_EXTENSIONS)
    raws = sorted(name for name in names if name.lower().endswith(raw_endings))
    by_stem = {os.path.splitext(name.lower())[0]: name for name in raws}
    partners: dict[str, str] = {}
    for name in sorted(names) if raws else ():
        stem, suffix = os.path.splitext(name.lower())
        if suffix in CAMERA_EXTENSIONS and stem in by_stem and by_stem[stem] not in partners:
            partners[name], partners[by_stem[stem]] = by_stem[stem], name
    return set(raws), partners


def _matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """A pattern with a slash matches the end of a path, and any other matches a name. Case does not count."""
    for_names, for_paths = [], []
    for typed in patterns:
        pattern = _plain(os.path.expanduser(typed)).rstrip("/")
        if pattern.startswith(("./", "../")):
            pattern = _plain(os.path.abspath(pattern))
        if "/" not in pattern:
            for_names.append(pattern)
        else:
            for_paths.append(pattern if os.path.isabs(pattern) else f"*/{pattern.removeprefix('**/')}")
    for group in for_names, for_paths:  # Brackets are also ordinary in names: "Private [2020]".
        group += [pattern.replace("[", "[[]") for pattern in group if "[" in pattern]
    name_matches, path_matches = (
        re.compile("|".join(map(fnmatch.translate, group)) or "(?!)").match for group in (for_names, for_paths)
    )

    def matches(path: str) -> bool:
        plain = _plain(path)
        return bool(path_matches(plain) or name_matches(plain.rpartition("/")[2]))

    return matches


def _plain(path: str) -> str:
    return unicodedata.normalize("NFC", path).lower().replace(os.sep, "/")
