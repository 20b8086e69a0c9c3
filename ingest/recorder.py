"""Writes what a run finds to the library, and keeps count."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from ingest.decode import read_embedded
from ingest.decode.embedded import Embedded
from ingest.decode.formats import UnreadablePhoto
from ingest.files.photo_files import Photo, PhotoFileMap, best_first, is_raw, picture
from ingest.files.scan import ScannedFile
from ingest.metadata import read_metadata
from ingest.metadata.merge import carried_over, renamed, sidecars_changed
from ingest.metadata.raw_pairs import completed
from ingest.summary import Summary
from ingest.workers.job import Outcome
from ingest.workers.local import uninterrupted
from kg.atomic_files import replacing
from kg.model.metadata import Metadata
from kg.model.photo import METADATA, SCENE_GRAPH, File, PhotoRecord, StageResult
from kg.storage.record_store import SkippedFile
from kg.writer import Writer

_TRY_AGAIN = -1
"""As the size of a skipped file, it matches none."""


class Recorder:
    def __init__(self, writer: Writer, file_map: PhotoFileMap, summary: Summary) -> None:
        self._writer, self._file_map, self._summary = writer, file_map, summary
        self._skipped_before = {file.path: file for file in writer.records.skipped()}
        self._added: set[str] = set()
        self._written: set[str] = set()

    def was_skipped(self, found: ScannedFile) -> bool:
        before = self._skipped_before.get(found.path)
        if before is None or (before.size, before.modified_ns) != (found.size, found.modified_ns):
            return False
        self._summary.skipped[found.path] = before.reason
        return True

    def skip(self, path: str, reason: str, until_changed: ScannedFile | File | None = None) -> None:
        self._summary.skipped[path] = reason
        stamp = (until_changed.size, until_changed.modified_ns) if until_changed else (_TRY_AGAIN, 0)
        self._writer.skip(SkippedFile(path, reason, *stamp))

    def record(self, outcome: Outcome, copy_of: str | None) -> None:
        """`copy_of` is the photo whose corrections an edited copy starts with."""
        photo = self._file_map.photos[outcome.job.photo_id]
        files = {file.path: file for file in outcome.job.files}
        for refusal in outcome.refusals:
            for file in self._file_map.refuse(photo, refusal.sha256):
                self.skip(file.path, refusal.reason, file if refusal.lasting else None)
            files = dict(photo.files)
        self._summary.warnings += outcome.warnings
        if outcome.seen is None:
            return
        now = tuple(files.values())
        metadata, thumbnail, analysis = outcome.seen
        if old := self._writer.get(photo.id) if photo.stored else None:
            untouched = picture(old.files) == picture(now) and not sidecars_changed(old.files, now)
            sidecars = outcome.job.sidecars
            metadata = old.metadata if untouched else carried_over(metadata, old.metadata, old.files, now, sidecars)
        version = " ".join(analysis.models.values())
        results = {METADATA: StageResult("1", metadata), SCENE_GRAPH: StageResult(version, analysis)}
        with uninterrupted():
            self.save_thumbnail(photo.id, thumbnail)
            self._writer.put([PhotoRecord(photo.id, now, results)])
            if copy_of:
                self._writer.copy_corrections(copy_of, photo.id)
            if not photo.stored:
                self._added.add(photo.id)
                self._summary.added += 1
            elif photo.id not in self._written:
                self._summary.reanalysed += 1
            self._written.add(photo.id)
            photo.stored, photo.models = now, version

    def update(self, photo: Photo, sidecars_of: Callable[[Photo], Sequence[str]]) -> None:
        """For a photo whose files have changed and whose picture has not."""
        files = tuple(best_first(photo.files.values()))
        same_paths = photo.files.keys() == {file.path for file in photo.stored}
        reread = sidecars_changed(photo.stored, files) or _gained_raw(photo.stored, files)
        old = self._writer.get(photo.id) if reread or not same_paths else None
        with uninterrupted():
            if old is None:
                self._writer.put_files({photo.id: files})
            elif not reread:
                metadata = renamed(old.metadata, [file.path for file in files])
                self._writer.put([replace(old, files=files).with_value(METADATA, metadata)])
            elif embedded := _embedded_in_any(files):
                sidecars = sidecars_of(photo)
                fresh = self._read(old, embedded, files, sidecars)
                metadata = carried_over(fresh, old.metadata, old.files, files, sidecars)
                self._writer.put([replace(old, files=files).with_value(METADATA, metadata)])
        if photo.id not in self._written and not set(photo.stored) >= {file for file in files if not file.missing}:
            self._written.add(photo.id)
            self._summary.updated += 1
        photo.stored = files

    def without_thumbnail(self, photos: Iterable[Photo]) -> list[Photo]:
        kept: set[str] = set()
        for folder, _, names in os.walk(self._writer.layout.thumbnails):
            # A power cut can leave an empty one.
            kept.update(name.partition(".")[0] for name in names if os.path.getsize(os.path.join(folder, name)))
        return [photo for photo in photos if photo.stored and photo.id not in kept]

    def save_thumbnail(self, photo_id: str, thumbnail: bytes) -> None:
        path = self._writer.layout.thumbnail(photo_id)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, sync=False) as file:
            file.write(thumbnail)

    def finish(self, found: Iterable[Photo], scanned: Callable[[str], object]) -> None:
        skipped = self._summary.skipped
        self._writer.forget_skipped(path for path in self._skipped_before if path not in skipped and scanned(path))
        self._summary.unchanged = sum(photo.id not in self._written for photo in found if photo.stored)
        self._summary.duplicates = sum(len(self._file_map.photos[photo_id].files) - 1 for photo_id in self._added)

    def _read(self, scene: PhotoRecord, embedded: Embedded, files: Sequence[File], sidecars: Sequence[str]) -> Metadata:
        size = (scene.metadata.width, scene.metadata.height)
        metadata, warnings = read_metadata(size, embedded, [file.path for file in files], sidecars)
        self._summary.warnings += warnings
        return metadata


def _gained_raw(before: Sequence[File], now: Sequence[File]) -> bool:
    return any(is_raw(file.path) for file in now) and not any(is_raw(file.path) for file in before)


def _embedded_in_any(files: Sequence[File]) -> Embedded | None:
    for file in files:
        if not file.missing:
            with suppress(UnreadablePhoto):
                return completed(read_embedded(file.path), file.path, files)
    return None
