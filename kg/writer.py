"""The one writer of a library."""

from __future__ import annotations

import json
import os
import sqlite3
import time
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from filelock import FileLock, Timeout

from kg.errors import LibraryBusy, StorageError
from kg.layout import Layout
from kg.model.photo import File, PhotoRecord
from kg.protocols import TextEncoder
from kg.storage import correction_queue, snapshots
from kg.storage.catalogue import CatalogueEntry, SkippedFile, delete_index, is_damage
from kg.storage.config_reloader import ConfigReloader
from kg.storage.progress import Progress, write_progress
from kg.storage.record_store import StoredPhoto
from kg.storage.transaction import MOST_WAITING, WriteTransaction, working_path

Result = TypeVar("Result")

_TICK_SECONDS = 0.5
_CATCH_UP_SECONDS = 0.15
"""Of each tick, the most that goes to outdated photos. The rest is the ingest's."""


@dataclass(frozen=True)
class ReasonReport:
    photos: int
    """Those that were reasoned again."""
    changed: int
    """Those of them whose facts are now different."""
    seconds: float


class Writer:
    """A context manager, for one thread at a time. It creates the library, or finishes what a killed writer began.

    A faulty rule or ontology file stops only `reason`. All else goes on with what worked before, and sets `problem`.
    """

    def __init__(self, root: str | os.PathLike[str], encoder: TextEncoder | None = None, *, wait: float = 3) -> None:
        """`wait` is how long to try for the lock, which the app holds for a moment with each correction."""
        self.layout = Layout(root)
        self._encoder, self._wait = encoder, wait
        self._lock = FileLock(self.layout.lock, thread_local=False)
        self._open = False
        self._ticked = self._reported = 0.0

    def __enter__(self) -> Self:
        self.layout.create()
        try:
            self._lock.acquire(timeout=self._wait)
        except Timeout:
            raise LibraryBusy(
                f"Another ingest, or other work, is already writing to the library in {self.layout.root}. "
                "Try again when it has finished."
            ) from None
        except OSError as error:
            raise StorageError(f"Could not write to the library in {self.layout.root}: {error.strerror}.") from error
        try:
            self._with_recovery(self._apply_queued_corrections)
        except BaseException:
            self._lock.release()
            raise
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        try:
            if self._open or not isinstance(error, StorageError):
                self._with_recovery(self._apply_queued_corrections)
                self.publish()
                self._close(keep_records=False)
        finally:
            self.layout.progress.unlink(missing_ok=True)
            self._lock.release()

    def put(self, scenes: Iterable[PhotoRecord]) -> None:
        """Adds or replaces photos. Each is whole or absent, and keeps its corrections."""
        for scene in scenes:
            self._with_recovery(partial(self._put, scene))

    def put_files(self, files: Mapping[str, Sequence[File]]) -> None:
        """Gives photos, by id, other files. Quick where the paths are the same, as when a drive is unplugged."""
        for photo_id, its_files in files.items():
            self._with_recovery(partial(self._put_files, photo_id, tuple(its_files)))

    def get(self, photo_id: str) -> PhotoRecord | None:
        """As it was put, without corrections."""
        record = self._with_recovery(lambda: self._record(photo_id))
        return record.scene if record else None

    def remove(self, photo_ids: Iterable[str]) -> None:
        """With their corrections and thumbnails."""
        for photo_id in photo_ids:
            self._with_recovery(partial(self._remove, photo_id))

    def copy_corrections(self, from_id: str, to_id: str) -> None:
        def copy() -> None:
            if (source := self._record(from_id)) and (target := self._record(to_id)):
                ids = {c.id: uuid.uuid5(uuid.NAMESPACE_OID, c.id + to_id).hex[:12] for c in source.corrections}
                own = [c for c in target.corrections if c.id not in ids.values()]
                self._correct(StoredPhoto(target.scene, (*(c.copied(to_id, ids) for c in source.corrections), *own)))

        self._with_recovery(copy)

    def catalogue(self) -> list[CatalogueEntry]:
        return self._with_recovery(lambda: self._transaction.catalogue.entries())

    def count(self) -> int:
        return self._with_recovery(lambda: self._transaction.catalogue.count())

    def skip(self, file: SkippedFile) -> None:
        self._with_recovery(lambda: self._transaction.catalogue.skip(file))

    def forget_skipped(self, paths: Iterable[str]) -> None:
        listed = list(paths)
        self._with_recovery(lambda: self._transaction.catalogue.forget_skipped(listed))

    def skipped(self) -> list[SkippedFile]:
        return self._with_recovery(lambda: self._transaction.catalogue.skipped())

    @property
    def outdated(self) -> int:
        """Photos that changed rules or ontology have yet to reach."""
        return self._with_recovery(lambda: self._transaction.catalogue.count_outdated(self._reloader.config.stamp))

    @property
    def problem(self) -> str | None:
        """Why the user's rules, ontology or settings are not in force as written."""
        found = self._with_recovery(lambda: self._transaction.catalogue.get("problem"))
        return json.loads(found)["message"] if found else None

    def report_progress(self, progress: Progress) -> None:
        if (now := time.monotonic()) - self._reported >= _TICK_SECONDS or progress.done == progress.total:
            self._reported = now
            write_progress(self.layout, progress)

    def tick(self) -> None:
        """Call it at least each second. It applies corrections and changed teachings, and publishes when due."""
        if time.monotonic() - self._ticked >= _TICK_SECONDS:
            self._with_recovery(self._apply_queued_corrections)
            news = self._with_recovery(lambda: self._reloader.refresh())
            if not self._catch_up(_CATCH_UP_SECONDS) and news:
                self.publish()
            self._publish_if_due()
            self._ticked = time.monotonic()

    def publish(self) -> None:
        """Shows readers all that has been written."""
        self._with_recovery(self._publish)

    def reason(
        self,
        on_progress: Callable[[Progress], None] | None = None,
        *,
        everything: bool = False,
        stop: Callable[[], bool] = lambda: False,
    ) -> ReasonReport:
        """Applies the user's files to each photo that lacks them, or to `everything`. It resumes where it left off.

        Where a file is faulty this raises, with every photo as it was.
        """
        started, done, changed = time.monotonic(), 0, 0
        self._with_recovery(lambda: self._reloader.refresh(retry=True))
        if everything and not self._reloader.failure:
            self._with_recovery(lambda: self._transaction.catalogue.outdate_all())
        total = self.outdated
        while not stop() and (batch := self._catch_up(_TICK_SECONDS)):
            done, changed = done + len(batch), changed + sum(batch)
            progress = Progress("reason", done, max(total, done), done / (time.monotonic() - started))
            self.report_progress(progress)
            if on_progress:
                on_progress(progress)
            self._with_recovery(self._apply_queued_corrections)
            self._publish_if_due()
        self.publish()
        if self._reloader.failure:
            raise self._reloader.failure
        return ReasonReport(done, changed, time.monotonic() - started)

    def replace_records(self, fill: Callable[[Path], None]) -> None:
        """Rebuilds the library around the store that `fill` makes at the path that it is given."""
        self.publish()
        self._close(keep_records=False)
        incoming = snapshots.scratch_path(self.layout)
        fill(incoming)
        delete_index(self.layout)
        incoming.rename(working_path(self.layout))
        self.publish()

    def _with_recovery(self, work: Callable[[], Result], *, mend: bool = True) -> Result:
        """Work that breaks off may leave the transaction half done, so it is dropped and recovered as after a crash."""
        try:
            if self._open and not self.layout.index.exists():
                self._close(keep_records=True)
            if not self._open:
                self._start()
            return work()
        except BaseException as error:
            self._close(keep_records=True)
            if is_damage(error) and mend:
                delete_index(self.layout)
            elif isinstance(error, OSError | sqlite3.OperationalError):
                raise StorageError(
                    f"Could not write to the library in {self.layout.root}: {error}. If the disk is full, free some "
                    "space and run this again. Nothing that was saved is lost."
                ) from error
            elif isinstance(error, RuntimeError) and "Corruption" in str(error):
                raise StorageError(
                    f"A store is damaged ({error}). If it is a graph, delete {self.layout.index} and both are "
                    "rebuilt. If it is the records, restore the library from a backup."
                ) from error
            else:
                raise
        return self._with_recovery(work, mend=False)

    def _start(self) -> None:
        self._transaction = transaction = WriteTransaction(self.layout)
        try:
            self._reloader = ConfigReloader(transaction, self._encoder)
        except BaseException:
            transaction.close(keep_records=True)
            raise
        self._open, self._published = True, time.monotonic()
        self._reloader.refresh()
        if transaction.from_scratch or transaction.interrupted:
            unbuilt = transaction.unbuilt()
            for done, photo_id in enumerate(unbuilt, 1):
                if record := transaction.records.get(photo_id):
                    self._build(record)
                else:
                    transaction.remove(photo_id, self._reloader.reasoner.knowledge)
                self.report_progress(Progress("rebuild", done, len(unbuilt)))
            self._publish()

    def _close(self, *, keep_records: bool) -> None:
        if self._open:
            self._open = False
            self._reloader.close()
            self._transaction.close(keep_records=keep_records)

    def _record(self, photo_id: str) -> StoredPhoto | None:
        return self._transaction.records.get(photo_id) if self._transaction.catalogue.photo(photo_id) else None

    def _build(self, record: StoredPhoto, *, same_record: bool = False) -> bool:
        return self._transaction.store(self._reloader.derive(record), record.corrections, same_record=same_record)

    def _put(self, scene: PhotoRecord) -> None:
        transaction = self._transaction
        corrections = (
            transaction.records.corrections(scene.id) if transaction.catalogue.correction_ids(scene.id) else ()
        )
        # Built first: a scene that cannot be must not reach the records, where it would fail at each start.
        self._build(StoredPhoto(scene, corrections))
        transaction.records.put_scene(scene, transaction.revision)

    def _put_files(self, photo_id: str, files: tuple[File, ...]) -> None:
        transaction = self._transaction
        if _as_searched(transaction.catalogue.files(photo_id)) == _as_searched(files):
            transaction.records.put_files(photo_id, files, transaction.revision)
            transaction.catalogue.put_files(photo_id, files)
            transaction.unpublished += 1
        elif record := self._record(photo_id):
            self._put(replace(record.scene, files=files))

    def _remove(self, photo_id: str) -> None:
        if self._transaction.catalogue.photo(photo_id):
            self._transaction.records.remove(photo_id, self._transaction.revision)
            self._transaction.remove(photo_id, self._reloader.reasoner.knowledge)

    def _correct(self, record: StoredPhoto) -> None:
        self._build(record)
        self._transaction.records.put_corrections(record.scene.id, record.corrections, self._transaction.revision)

    def _apply_queued_corrections(self) -> None:
        if queued := correction_queue.queued(self.layout):
            for entry in queued:
                if record := self._record(entry.correction.photo):
                    self._correct(StoredPhoto(record.scene, correction_queue.applied_to(entry, record.corrections)))
            self._publish()
            for entry in queued:
                entry.path.unlink(missing_ok=True)

    def _catch_up(self, seconds: float) -> list[bool]:
        """Reasons outdated photos for a while. Says of each whether it changed."""
        deadline = time.monotonic() + seconds
        changes: list[bool] = []
        while (change := self._with_recovery(self._reason_one)) is not None:
            changes.append(change)
            if time.monotonic() > deadline:
                return changes
        if changes:
            self.publish()
        return changes

    def _reason_one(self) -> bool | None:
        if (photo_id := self._reloader.next_outdated()) is None:
            return None
        if (record := self._transaction.records.get(photo_id)) is None:
            raise StorageError(f"The index lists photo {photo_id}, which has no record. Delete {self.layout.index}.")
        return self._build(record, same_record=True)

    def _publish(self) -> None:
        self._transaction.publish()
        self._published = time.monotonic()

    def _publish_if_due(self) -> None:
        """Less often as the library grows: each snapshot sets off a compaction whose cost grows with it."""
        interval = min(max(2, self.count() / 50), 60)
        if self._transaction.unpublished >= MOST_WAITING or time.monotonic() - self._published >= interval:
            self.publish()


def _as_searched(files: Sequence[File]) -> tuple[set[str], str | None]:
    """All that the graph and the index know of a photo's files: their paths, and which one to show."""
    shown = max(files, key=lambda file: (not file.missing, file.seen_ns), default=None)
    return {file.path for file in files}, shown.path if shown else None
