"""Decides which stages each photo is due for, and makes its job."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain

from ingest.files.photo_files import Photo, best_first
from ingest.files.reading import is_readable
from ingest.files.scan import ScannedFile, Scanner
from ingest.metadata.merge import sources_changed
from ingest.stages.stage import Stage
from ingest.workers.job import Job
from kg.model.photo import METADATA, PICTURE, File
from kg.writer import Writer


class Planner:
    """A result is stale if it is absent, of another version, of a file that has changed, or asked for again."""

    def __init__(
        self,
        writer: Writer,
        stages: Sequence[Stage],
        again: Collection[str],
        scanner: Scanner,
        found: Mapping[str, ScannedFile],
    ) -> None:
        self._writer, self._stages, self._again, self._scanner, self._found = writer, stages, again, scanner, found
        self._accepted = [(stage.name, stage.accepted_versions()) for stage in stages]
        self._tried: dict[str, list[tuple[frozenset[File], frozenset[str]]]] = {}
        self.without_thumbnail: Collection[str] = ()

    def stale(self, photo: Photo) -> tuple[str, ...]:
        """In the order that they run."""
        names = {name for name, accepted in self._accepted if photo.versions.get(name) not in accepted}
        if photo.id not in self._tried:
            names.update(self._again, [PICTURE] if photo.id in self.without_thumbnail else [])
        if photo.edited:
            names.update(name for name, _ in self._accepted)
        if names or photo.changed:
            if photo.content != photo.read_content:
                names.update((METADATA, PICTURE))
            elif sources_changed(photo.stored, list(photo.files.values())):
                names.add(METADATA)
        if not names:
            return ()
        for stage in self._stages:
            if names.intersection(stage.needs):
                names.add(stage.name)
        return tuple(stage.name for stage in self._stages if stage.name in names)

    def job(self, photo: Photo) -> Job | None:
        """None if nothing is stale, if no file is within reach, or if this run has tried the same already."""
        if not photo.files or not (stages := self.stale(photo)):
            return None
        files, tried = tuple(best_first(photo.files.values())), self._tried.setdefault(photo.id, [])
        if any(before == frozenset(files) and names.issuperset(stages) for before, names in tried):
            return None
        tried.append((frozenset(files), frozenset(stages)))
        content = photo.content
        if not (readable := tuple(file for file in files if file.sha256 == content and is_readable(file))):
            return None
        stored = self._writer.get(photo.id) if photo.stored else None
        return Job(photo.id, stages, readable, files, self._sidecars(files), stored)

    def _sidecars(self, files: Iterable[File]) -> tuple[str, ...]:
        paths = (file.path for file in files if file.sidecars and not file.missing)
        each = (
            self._found[path].sidecars if path in self._found else self._scanner.sidecars_of(path) for path in paths
        )
        return tuple(dict.fromkeys(chain.from_iterable(each)))
