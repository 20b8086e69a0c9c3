"""The one writer of a library."""

from __future__ import annotations

import json
import logging
import os
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Self, TypeVar

from kg.errors import LibraryBusy, RecordDamaged, StorageError
from kg.layout import Layout
from kg.migration.upgrade import prepare_record, remove_format1_files
from kg.model.correction import batch_of, id_in_batch
from kg.model.photo import File, PhotoRecord, in_order_shown
from kg.protocols import TextEncoder
from kg.storage.compaction import compact
from kg.storage.dated_copies import keep_copy
from kg.storage.erasure import erase_removed
from kg.storage.indexer import Indexer
from kg.storage.progress import Progress, ProgressFile
from kg.storage.record_store import RecordStore, SkippedFile
from kg.storage.write_session import WriteSession, locked, write_errors

Item = TypeVar("Item")

_TICK_SECONDS = 0.5
_REASONING_SECONDS = 0.15
"""Of each tick, the most that goes to outdated photos. The rest is the ingest's."""
_PHOTOS_A_COMMIT = 250

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReasonReport:
    """What `reason` did."""

    photos: int
    """Those that were reasoned again."""
    changed: int
    """Those of them whose facts are now different."""
    seconds: float


class Writer:
    """The way to change a library's photos: a context manager, for one thread at a time.

    Entering creates or migrates the library, or finishes what a killed writer began. A faulty rule or ontology file
    stops only `reason`. All else goes on with what worked before, and sets `problem`.
    """

    records: RecordStore
    """The record. Change its photos through this class, which keeps the graph and the index in step."""
    session: WriteSession

    def __init__(
        self,
        root: str | os.PathLike[str],
        encoder: TextEncoder | None = None,
        *,
        wait: float = 3,
        on_repair: Callable[[Progress], None] | None = None,
    ) -> None:
        """`wait` is how long to try for the lock. `on_repair` is told how a migration or a rebuild is getting on."""
        self.layout = Layout(root)
        self._encoder, self._wait, self._on_repair = encoder, wait, on_repair
        self._progress = ProgressFile(self.layout)
        self._skipped: list[SkippedFile] = []
        self._ticked = 0.0
        self._has_removed = False
        self.in_a_hurry: Callable[[], bool] = lambda: False
        """Whether closing should leave the store's housekeeping to a later writer."""

    def __enter__(self) -> Self:
        layout = self.layout
        if not layout.exists():
            layout.claim()
        with ExitStack() as stack:
            stack.enter_context(locked(layout, self._wait))
            stack.callback(self._progress.remove)
            with write_errors(layout):
                prepare_record(layout, self._report_repair)
                self.records = stack.enter_context(closing(RecordStore(layout.record)))
                layout.mark()
            self.session = stack.enter_context(
                closing(WriteSession(layout, self.records, self._encoder, self._report_repair))
            )
            self.publish()
            with write_errors(layout):
                remove_format1_files(layout, self.records)
            self._opened = stack.pop_all()
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        with self._opened:
            if self.session.is_open or not isinstance(error, StorageError):
                self._save_skipped()
                self.session.run(Indexer.catch_up)
                self.publish()
                self._keep_copy()
                if error is None:
                    self._erase_removed()
                    self._compact_graph()

    def put(self, records: Iterable[PhotoRecord]) -> None:
        """Adds or replaces photos. Each is whole or absent, keeps its corrections, and is safe on disk on return."""
        for batch in _batches(records):
            self.session.run(partial(Indexer.put, records=batch))

    def put_files(self, files: Mapping[str, Sequence[File]]) -> None:
        """Gives photos, by id, other files. Quick where the paths are the same, as when a drive is unplugged."""
        for batch in _batches(files.items()):
            moved = []
            with self.records.database.writing():
                for photo_id, new in batch:
                    if photo_id in self.records and _as_searched(self.records.files(photo_id)) == _as_searched(new):
                        self.records.put_files(photo_id, new)
                    elif record := self.get(photo_id):
                        moved.append(replace(record, files=tuple(new)))
            self.put(moved)

    def get(self, photo_id: str) -> PhotoRecord | None:
        """As it was put, without corrections."""
        photo = self.records.get(photo_id)
        return photo.record if photo else None

    def remove(self, photo_ids: Iterable[str], counted: Mapping[str, int] | None = None) -> list[str]:
        """With their corrections and thumbnails. Once the writer has closed, no trace of them is left.

        `counted` is from `records.count_said()`: a photo that has since been corrected or put in an album stays.
        Returns the photos that were removed.
        """
        with self.records.database.writing():
            now = self.records.count_said()
            going = [photo for photo in photo_ids if counted is None or now.get(photo, 0) <= counted.get(photo, 0)]
            self.records.remove(going)
        self._has_removed |= bool(going)
        self.session.run(Indexer.catch_up)
        return going

    def absorb(self, photo_ids: Iterable[str]) -> list[str]:
        """Removes photos whose files have become part of another, unless the user has said something of them.

        Their content stays in the library, so no trace is erased, which would take a rebuild.
        """
        with self.records.database.writing():
            said, owed = self.records.count_said(), self.records.removed()
            going = [photo for photo in photo_ids if photo not in said]
            self.records.remove(going)
            if not owed:
                self.records.forget_removed()
        self.session.run(Indexer.catch_up)
        for photo_id in going:
            self.layout.thumbnail(photo_id).unlink(missing_ok=True)
        return going

    def copy_corrections(self, from_id: str, to_id: str) -> None:
        """The copies come before any that the photo has of its own. Its marks are copied too."""
        with self.records.database.writing():
            if to_id in self.records:
                self.records.collections.copy_marks(from_id, to_id)
            if (originals := self.records.corrections(from_id)) and to_id in self.records:
                ids = {correction.id: _id_of_copy(correction.id, to_id) for correction in originals}
                own = [c for c in self.records.corrections(to_id) if c.id not in ids.values()]
                self.records.put_corrections(to_id, [*(c.copied(to_id, ids) for c in originals), *own])

    def skip(self, file: SkippedFile) -> None:
        """It is saved at the next tick, with any others."""
        self._skipped.append(file)

    def forget_skipped(self, paths: Iterable[str]) -> None:
        self._save_skipped()
        self.records.forget_skipped(paths)

    @property
    def outdated(self) -> int:
        """Photos that changed rules or ontology have yet to reach."""
        return self.session.run(lambda indexer: indexer.catalogue.count_outdated(indexer.reloader.config.digest))

    @property
    def problem(self) -> str | None:
        """Why the user's rules, ontology or settings are not in force as written."""
        found = self.session.run(lambda indexer: indexer.catalogue.get("problem"))
        return json.loads(found)["message"] if found else None

    def report_progress(self, progress: Progress) -> None:
        self._progress.write(progress)

    def tick(self) -> None:
        """Call it at least each second. It applies corrections and changed rules, and publishes when due."""
        if time.monotonic() - self._ticked >= _TICK_SECONDS:
            self._save_skipped()
            self._apply_corrections()
            news = self.session.run(lambda indexer: indexer.reloader.refresh())
            if not self._reason_for(_REASONING_SECONDS) and news:
                self.publish()
            self.session.run(Indexer.publish_if_due)
            self._ticked = time.monotonic()

    def publish(self) -> None:
        """Shows readers all that has been put."""
        self.session.run(Indexer.publish)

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
        run = self.session.run
        run(lambda indexer: indexer.reloader.refresh(retry=True))
        if everything and not run(lambda indexer: indexer.reloader.failure):
            run(lambda indexer: indexer.catalogue.outdate_all())
        total = self.outdated
        while not stop() and (batch := self._reason_for(_TICK_SECONDS)):
            done, changed = done + len(batch), changed + sum(batch)
            progress = Progress("reason", done, max(total, done), done / (time.monotonic() - started))
            self.report_progress(progress)
            if on_progress:
                on_progress(progress)
            self._apply_corrections()
            run(Indexer.publish_if_due)
        self.publish()
        if failure := run(lambda indexer: indexer.reloader.failure):
            raise failure
        return ReasonReport(done, changed, time.monotonic() - started)

    def _reason_for(self, seconds: float) -> list[bool]:
        """Reasons outdated photos for a while. Says of each whether it changed."""
        deadline = time.monotonic() + seconds
        changes: list[bool] = []
        while (change := self.session.run(Indexer.reason_next)) is not None:
            changes.append(change)
            if time.monotonic() > deadline:
                return changes
        if changes:
            self.publish()
        return changes

    def _apply_corrections(self) -> None:
        if self.session.run(Indexer.catch_up):
            self._keep_copy()

    def _save_skipped(self) -> None:
        if self._skipped:
            self.records.put_skipped(self._skipped)
            self._skipped = []

    def _keep_copy(self) -> None:
        with suppress(StorageError, OSError):  # The work itself is saved, and the next writer tries again.
            keep_copy(self.layout, self.records)

    def _erase_removed(self) -> None:
        try:
            erase_removed(self.layout, self.records, self.session)
        except (StorageError, LibraryBusy) as error:
            if self._has_removed or isinstance(error, RecordDamaged):
                raise
            _log.warning("Traces of pruned photos are not erased yet: %s", error)

    def _compact_graph(self) -> None:
        """All is published by now, and corrections are applied meanwhile."""

        def is_cancelled() -> bool:
            self._apply_corrections()
            return self.in_a_hurry()

        with suppress(StorageError):  # A disk may be too full for it.
            copy = self.session.run(lambda indexer: indexer.transaction.copy_to_compact())
            if copy and (compacted := compact(copy, is_cancelled)):
                self.session.run(lambda indexer: indexer.transaction.use_compacted(compacted))
                self.publish()

    def _report_repair(self, progress: Progress) -> None:
        self.report_progress(progress)
        if self._on_repair:
            self._on_repair(progress)


def _id_of_copy(correction_id: str, photo_id: str) -> str:
    """A copy of a batch's correction stays in the batch, and is undone with it."""
    own, batch = uuid.uuid5(uuid.NAMESPACE_OID, correction_id + photo_id).hex[:12], batch_of(correction_id)
    return own if batch == correction_id else id_in_batch(batch, own)


def _batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, _PHOTOS_A_COMMIT)), [])


def _as_searched(files: Sequence[File]) -> tuple[set[str], list[str]]:
    """All that the graph and the index know of a photo's files: their paths, and which one to show."""
    return {file.path for file in files}, [file.path for file in in_order_shown(files)[:1]]
