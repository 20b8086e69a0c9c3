"""Which changed paths an ingest of the watched roots would read, and which other files each of them concerns."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from ingest.files import sidecars
from ingest.files.live_photos import pairs_in
from ingest.files.lost_photos import stem
from ingest.files.scan import Scanner, is_library
from ingest.files.sidecars import Sidecars


class Reach:
    """The watched roots, less what a scan of them passes over."""

    def __init__(self, roots: Iterable[str], exclude: Sequence[str]) -> None:
        self.exclude = exclude
        self._scanner = Scanner(exclude, lambda: None)
        self.roots = frozenset(root for root in roots if not self._scanner.excludes(root))

    def has_folder(self, path: str) -> bool:
        while path not in self.roots:
            parent = os.path.dirname(path)
            if parent == path or not self._scanner.wants_folder(path) or is_library(path):
                return False
            path = parent
        return True

    def has_file(self, path: str) -> bool:
        """Sidecars count, though a scan does not list them."""
        wanted = self._scanner.wants_file(path) or _is_sidecar(path)
        return path in self.roots or (wanted and self.has_folder(os.path.dirname(path)))

    def coarser(self, paths: Collection[str], most: int) -> set[str]:
        """At most so many paths that cover these, or else the roots."""
        fewer = set(paths)
        while len(fewer) > most and not fewer <= self.roots:
            deepest = max(path.count(os.sep) for path in fewer - self.roots)
            fewer = {p if p in self.roots or p.count(os.sep) < deepest else os.path.dirname(p) for p in fewer}
        return fewer

    def concerned(self, changed: Iterable[str]) -> list[str]:
        """What to scan: the changed paths, a changed sidecar's photos, and the other halves of pairs."""
        paths, by_folder = set(), defaultdict(list)
        for path in changed:
            paths.add(path)
            if not os.path.isdir(path):
                by_folder[os.path.dirname(path)].append(os.path.basename(path))
        for folder, names in by_folder.items():
            beside = (os.path.join(folder, name) for name in _related(folder, names))
            paths.update(path for path in beside if os.path.isfile(path) and self.has_file(path))
        return sorted(path for path in paths if path in self.roots or not self._is_below(path, paths))

    def _is_below(self, path: str, others: Collection[str]) -> bool:
        """Scanned by its own name too, it would be found twice."""
        while path not in self.roots and (parent := os.path.dirname(path)) != path:
            if (path := parent) in others:
                return True
        return False


def _is_sidecar(path: str) -> bool:
    return path.lower().endswith(sidecars.EXTENSIONS) and not os.path.basename(path).startswith(".")


def _related(folder: str, names: list[str]) -> Iterator[str]:
    try:
        listed = os.listdir(folder)
    except OSError:
        return
    changed_sidecars = Sidecars(names)
    stems = {*map(stem, names), *(stem(name) for name in listed if changed_sidecars.of(name))}
    for pair in pairs_in(listed).items():
        if not stems.isdisjoint(map(stem, pair)):
            stems.update(map(stem, pair))
    yield from (name for name in listed if (name.rpartition(".")[0] or name).casefold() in stems)
