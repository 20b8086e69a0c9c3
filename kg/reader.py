"""Reading a library, from any number of threads and processes, while a writer works on it."""

from __future__ import annotations

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Self

from kg.errors import LibraryBusy, NotFound, RecordDamaged, StorageError
from kg.layout import Layout
from kg.migration.format1_library import format1_leftovers
from kg.model.video import frame_of
from kg.protocols import Gazetteer, TextEncoder
from kg.reasoning.corrected_scene import CorrectedScene
from kg.reasoning.reasoner import Derivation, Reasoner
from kg.reasoning.scene_builder import build_scene
from kg.storage.individuals import recorded_people
from kg.storage.progress import Progress, read_progress
from kg.storage.serialisation import StoredPhoto
from kg.storage.snapshots import is_graph_damage
from kg.storage.sqlite_files import is_damage
from kg.storage.view_pool import View, ViewPool
from kg.views.corrections import list_corrections
from kg.views.photo_details import PhotoDetails, details_across
from kg.views.provenance import Explanation, explain
from kg.views.status import Status, status_of
from kg.writer import Writer

__all__ = ["Reader", "View"]

_REPAIR_WAIT_SECONDS = 15
_MOST_REPAIRS = 3
_log = logging.getLogger(__name__)


class Reader:
    """The way to read a library. Where it needs a migration or a rebuild, the first view opens a writer for that."""

    def __init__(
        self,
        root: str | os.PathLike[str],
        encoder: TextEncoder | None = None,
        gazetteer: Gazetteer | None = None,
        *,
        on_repair: Callable[[Progress], None] | None = None,
    ) -> None:
        """`on_repair` is told how a migration or a rebuild is getting on."""
        self.layout = Layout(root)
        self.encoder, self.gazetteer, self._on_repair = encoder, gazetteer, on_repair
        self._pool = ViewPool(self.layout)
        self._repairing, self._reasoning = threading.Lock(), threading.Lock()
        self._reasoner: Reasoner | None = None
        self._opened = False
        self.layout.check()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._reasoning:
            if self._reasoner:
                self._reasoner.close()
        self._pool.close()

    @contextmanager
    def view(self) -> Iterator[View]:
        view = (self._opened and self._pool.begin()) or self._open()
        damaged = False
        try:
            yield view
        except Exception as error:  # Damage may show only in a query, or in the child that runs it.
            if not (damaged := is_damage(error) or is_graph_damage(error)):
                raise
            raise StorageError("The library's index or graph was damaged. Try again: it will be rebuilt.") from error
        finally:
            self._pool.end(view, damaged=damaged)

    def photo(self, photo_id: str, frame: int | None = None) -> PhotoDetails:
        """Everything about one photo, ready for JSON. Of a video, about one frame or else about all of them."""
        with self.view() as view:
            photo = view.stored(photo_id)
            frames = self.derive_frames(view, photo if frame is None else photo.in_frame(frame))
            return details_across(frames, list_corrections(view, photo_id))

    def why(self, photo_id: str, fact: str, frame: int | None = None) -> Explanation:
        """Where a fact comes from, down to what was observed. `fact` is an id from `photo`."""
        with self.view() as view:
            photo, frame = view.stored(photo_id), frame_of(fact) if frame is None else frame
            *earlier, last = photo.frames if frame is None else [photo.in_frame(frame)]
            for one in earlier:
                with suppress(NotFound):
                    return explain(self.derive(view, one), photo.corrections, fact)
            return explain(self.derive(view, last), photo.corrections, fact)

    def stored(self, photo_id: str) -> StoredPhoto:
        """The photo as it was observed, with its corrections beside it."""
        with self.view() as view:
            return view.stored(photo_id)

    def photo_ids_at(self, path: str) -> list[str]:
        """The photo that is at an absolute path, then any that were there before."""
        with self.view() as view:
            return view.records.photos_at(path)

    def status(self) -> Status:
        with self.view() as view:
            return status_of(self.layout, view)

    def progress(self) -> Progress | None:
        return read_progress(self.layout)

    def scene(self, view: View, photo: StoredPhoto) -> CorrectedScene:
        """A photo as corrected, before any inference."""
        return build_scene(*photo, view.knowledge, recorded_people(view.records))

    def derive_frames(self, view: View, photo: StoredPhoto) -> list[Derivation]:
        return [self.derive(view, frame) for frame in photo.frames]

    def derive(self, view: View, photo: StoredPhoto) -> Derivation:
        """A photo's graph with the reason for each fact. Reasons are not stored, as this takes milliseconds.

        Of a whole video, that of its first frame.
        """
        with self._reasoning:
            if self._reasoner is None or self._reasoner.knowledge.config != view.config:
                if self._reasoner:
                    self._reasoner.close()
                self._reasoner = Reasoner(view.knowledge)
            return self._reasoner.derive_despite_faults(*photo, recorded_people(view.records))[0]

    def _open(self) -> View:
        deadline = time.monotonic() + _REPAIR_WAIT_SECONDS
        with self._repairing:
            if not self._opened:
                self._finish_interrupted_work()
                self._opened = True
            repairs = 0
            while (view := self._pool.begin()) is None:
                self.layout.check()
                if repairs == _MOST_REPAIRS:
                    raise StorageError(f"The files in {self.layout.root} keep changing. Is a copy being made to it?")
                try:
                    self._run_writer(wait=0.2)
                    repairs += 1
                except LibraryBusy:
                    if time.monotonic() > deadline:
                        raise LibraryBusy("The library is being upgraded or rebuilt. Try again shortly.") from None
            return view

    def _finish_interrupted_work(self) -> None:
        """Where a writer is at work or nothing can be written, the published state will do."""
        if (view := self._pool.begin()) is None:
            return
        try:
            behind = view.is_behind
        finally:
            self._pool.end(view)
        try:
            if behind or format1_leftovers(self.layout):
                self._run_writer(wait=0)
        except RecordDamaged:
            raise
        except (LibraryBusy, StorageError) as error:
            _log.debug("The graph and the index stay behind the record: %s", error)

    def _run_writer(self, wait: float) -> None:
        with Writer(self.layout.root, self.encoder, wait=wait, on_repair=self._on_repair):
            pass
