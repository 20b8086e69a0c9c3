"""What a scan found, in a form that is small enough to keep and to compare with the next scan."""

from __future__ import annotations

import os
from array import array
from collections.abc import Iterable, Iterator
from itertools import groupby

from ingest.files.scan import ScannedFile


class Listing:
    """For each folder, its files' names in one string, and a hash of each one's size, time and sidecars."""

    def __init__(self, files: Iterable[ScannedFile]) -> None:
        self.folders: dict[str, tuple[str, array[int]]] = {}
        for folder, inside in groupby(files, lambda file: os.path.dirname(file.path)):
            stamps = self._stamps(folder)
            stamps.update((os.path.basename(file.path), hash(file)) for file in inside)
            self.folders[folder] = "\0".join(stamps), array("q", stamps.values())

    def changes_since(self, earlier: Listing) -> Iterator[str]:
        """The files that have come, gone or changed."""
        for folder in self.folders.keys() | earlier.folders.keys():
            if self.folders.get(folder) != earlier.folders.get(folder):
                changed = self._stamps(folder).items() ^ earlier._stamps(folder).items()
                yield from {os.path.join(folder, name) for name, _ in changed}

    def _stamps(self, folder: str) -> dict[str, int]:
        names, stamps = self.folders.get(folder, ("", ()))
        return dict(zip(names.split("\0"), stamps, strict=False))
