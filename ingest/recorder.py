"""Writes what a run finds to the library, and keeps count."""

from __future__ import annotations

import logging
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from ingest.files.photo_files import Photo, PhotoFileMap, best_first
from ingest.files.scan import ScannedFile
from ingest.metadata import all_trashed
from ingest.metadata.merge import carried_over, sidecars_changed
from ingest.pictures.edits import Edit, Likeness, edit_between, is_same_picture
from ingest.stages.stage import Stage
from ingest.stages.versions import decoders_version
from ingest.summary import Summary
from ingest.threads import uninterrupted
from ingest.workers.job import Outcome
from kg.model.framing import Framing
from kg.model.metadata import Metadata
from kg.model.photo import METADATA, PICTURE, File, PhotoRecord, StageResult
from kg.model.video import CLIP
from kg.storage.record_store import SkippedFile
from kg.writer import Writer

_log = logging.getLogger(__name__)

_TRY_AGAIN = -1
"""As the size of a skipped file, it matches none."""


class _Unsaved(NamedTuple):
    photo: Photo
    outcome: Outcome
    record: PhotoRecord
    replaced: PhotoRecord | None


class Recorder:
    """Turns outcomes and changed files into records. Each photo is written whole, with results that fit each other."""

    def __init__(
        self,
        writer: Writer,
        file_map: PhotoFileMap,
        stages: Sequence[Stage],
        summary: Summary,
        skipped: Iterable[SkippedFile],
    ) -> None:
        """`skipped` are the files that earlier runs could not ingest."""
        self._writer, self._file_map, self._summary = writer, file_map, summary
        self._versions = {stage.name: stage.version for stage in stages}
        self._with_models = {stage.name for stage in stages if stage.uses_models}
        self._skipped_before = {file.path: file for file in skipped}
        self._skipped: set[str] = set()
        self._unsaved: dict[str, _Unsaved] = {}
        self.trashed: list[Photo] = []
        self._added: set[str] = set()
        self._reanalysed: set[str] = set()
        self._updated: set[str] = set()
        self._ran: dict[str, set[str]] = {stage.name: set() for stage in stages}

    def was_skipped(self, found: ScannedFile, *, same_still: bool) -> bool:
        """Whether these decoders have refused this very file before. A clip stays one only beside the same still."""
        before = self._skipped_before.get(found.path)
        if before is None or before != SkippedFile(found.path, before.reason, *_stamp(found)):
            return False
        if before.reason == CLIP and not same_still:
            return False
        self._note_skipped(found.path, before.reason)
        return True

    def skip(self, path: str, reason: str, until_changed: ScannedFile | File | None = None) -> None:
        _log.info("Skipped %s: %s", path, reason)
        self._note_skipped(path, reason)
        self._writer.skip(SkippedFile(path, reason, *_stamp(until_changed)))

    def _note_skipped(self, path: str, reason: str) -> None:
        self._skipped.add(path)
        if reason != CLIP:
            self._summary.skipped[path] = reason

    def record(self, photo: Photo, outcome: Outcome, original: Photo | None) -> None:
        """Readies a photo for `save`. A new one starts with the corrections of `original`, if it is an edit of one."""
        if original or photo.id in self._unsaved:  # What is read below must be up to date.
            self.save()
        job = outcome.job
        if refusal := outcome.refusal:
            for file in self._file_map.refuse(photo, job.readable[0].sha256):
                self.skip(file.path, refusal.reason, file if refusal.lasting else None)
            return
        files, values, stored = job.files, dict(outcome.values), self._writer.get(photo.id)
        if stored and not job.stored:  # It was taken for a new photo until the models had seen it.
            files = tuple(best_first(photo.files.values()))
            values[METADATA] = carried_over(values[METADATA], stored.metadata, stored.files, files)
        if stored and METADATA in values:
            pictured = outcome.values[METADATA] if PICTURE in values else stored.metadata
            if values[METADATA].turn != pictured.turn:
                photo.edited = True  # A sidecar has turned it, so every stage must see it again.
                return
            if all_trashed(values[METADATA], photo.files) and photo.id not in self._spoken_of:
                self.trashed.append(photo)  # Left unwritten, so that a run which is cut short finds it again.
                return
        kept = {name: result for name, result in stored.results.items() if name not in job.stages} if stored else {}
        earlier = stored or (self._writer.get(original.id) if original else None)
        if earlier and PICTURE in values and self._follow_picture(earlier, values, outcome, photo):
            if not self._versions.keys() <= set(job.stages):
                photo.edited = True  # It is written once every stage has seen the new picture.
                return
            kept = {}
        content = job.readable[0].sha256
        fresh = {
            name: StageResult(self._versions[name], value, content, outcome.later_frames.get(name, ()))
            for name, value in values.items()
        }
        self._unsaved[photo.id] = _Unsaved(photo, outcome, PhotoRecord(photo.id, files, kept | fresh), stored)
        if original and not stored:
            with uninterrupted():
                self.save()
                self._writer.copy_corrections(original.id, photo.id)

    def save(self) -> None:
        """Writes the photos that are ready in one commit, since each commit waits for the disk."""
        ready, self._unsaved = self._unsaved.values(), {}
        with uninterrupted():
            for photo, outcome, _, _ in ready:
                if outcome.thumbnail:
                    self._writer.layout.write_thumbnail(photo.id, outcome.thumbnail, sync=False)
            self._writer.put([unsaved.record for unsaved in ready])
        for photo, outcome, record, replaced in ready:
            self._count(photo, record, replaced, outcome)
            photo.stored, photo.edited = record.files, False
            photo.versions = {name: result.version for name, result in record.results.items()}
            if PICTURE in outcome.values:
                photo.pictured_content = outcome.job.readable[0].sha256

    def update(self, photo: Photo) -> None:
        """For a photo whose files have moved, come or gone."""
        files = tuple(best_first(photo.files.values()))
        if sidecars_changed(photo.stored, files):
            return  # It could not be read. Unrecorded, the change is found again by the next run.
        with uninterrupted():
            self._writer.put_files({photo.id: files})
        if _any_new(photo.stored, files):
            self._updated.add(photo.id)
        photo.stored = files

    def without_thumbnail(self) -> set[str]:
        return {photo_id for photo_id in self._file_map.photos if not self._writer.layout.has_thumbnail(photo_id)}

    def finish(self, found: Iterable[Photo], scanned: Callable[[str], object]) -> None:
        summary, skipped = self._summary, self._skipped
        self._writer.forget_skipped(path for path in self._skipped_before if path not in skipped and scanned(path))
        reanalysed = self._reanalysed - self._added
        updated = self._updated - reanalysed - self._added
        summary.added, summary.reanalysed, summary.updated = len(self._added), len(reanalysed), len(updated)
        written = self._added | reanalysed | updated
        summary.unchanged = sum(photo.id not in written for photo in found if photo.stored)
        summary.duplicates = sum(len(self._file_map.photos[photo_id].files) - 1 for photo_id in self._added)
        summary.stages = {name: len(photos) for name, photos in self._ran.items() if photos}

    @cached_property
    def _spoken_of(self) -> Collection[str]:
        """The photos that the user has corrected, marked or put in an album."""
        return self._writer.records.count_said()

    def _follow_picture(self, earlier: PhotoRecord, values: dict[str, Any], outcome: Outcome, photo: Photo) -> bool:
        """Places the fresh picture in the photo's first one. Returns whether it has changed."""
        before, now = Likeness.stored(earlier, self._writer.layout), Likeness(values[PICTURE], outcome.thumbnail)
        same_file = outcome.job.readable[0].sha256 == photo.read_content
        turns = earlier.metadata.turn, values.get(METADATA, earlier.metadata).turn
        if turns[0] != turns[1] and (same_file or is_same_picture(before, now)):
            edit: Edit | None = Edit(Framing.between(*turns))
        else:
            edit = edit_between(before, now, same_file=same_file)
        if not edit and _frame_times(before) != _frame_times(now):
            edit = Edit(Framing())
        framing = edit.after(before.picture.framing, now.picture) if edit else before.picture.framing
        values[PICTURE] = replace(now.picture, framing=framing)
        return edit is not None

    def _count(self, photo: Photo, record: PhotoRecord, stored: PhotoRecord | None, outcome: Outcome) -> None:
        path = outcome.job.readable[0].path
        self._summary.warnings += outcome.warnings
        self._summary.warnings += [
            f"The {name} stage failed on {path} ({why})." for name, why in outcome.failures.items()
        ]
        for name in outcome.values:
            self._ran[name].add(photo.id)
        if not stored:
            self._added.add(photo.id)
        elif self._with_models.intersection(outcome.values):
            self._reanalysed.add(photo.id)
        elif _any_new(stored.files, record.files) or _values_of(record.metadata) != _values_of(stored.metadata):
            self._updated.add(photo.id)


def _frame_times(likeness: Likeness) -> tuple[float, ...]:
    return likeness.picture.video.times if likeness.picture.video else ()


def _stamp(file: ScannedFile | File | None) -> tuple[int, int, str]:
    return (file.size, file.modified_ns, decoders_version()) if file else (_TRY_AGAIN, 0, "")


def _values_of(metadata: Metadata) -> Metadata:
    """Without how they were come by, which a new reader may word differently."""
    return replace(metadata, sources={}, claims=(), sidecars=())


def _any_new(before: Iterable[File], now: Iterable[File]) -> bool:
    return not set(before) >= {file for file in now if not file.missing}
