"""Making, undoing and listing corrections."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any

from pyoxigraph import Store

from kg.corrections.actions import AnyCorrection, action_of, correction_for
from kg.corrections.batch import batch_for, repeated
from kg.corrections.frames import frames_meant
from kg.corrections.request import CorrectionRequest, UnreasonedPhoto
from kg.editing.base import BaseEditor
from kg.errors import NotFound
from kg.reader import View
from kg.reasoning.scene_builder import scene_without_things
from kg.views.corrections import (
    BatchResult,
    BatchSummary,
    CorrectionSummary,
    Undone,
    batch_summary,
    list_batches,
    list_corrections,
    summary_of,
)

_PHOTOS_A_PATIENCE = 250
"""The wait for searches to show a batch grows by the editor's patience for each so many photos."""
_MOST_AWAITED = 5000


class CorrectionEditor(BaseEditor):
    """Edits the corrections in the library's record."""

    def correct(self, photo_id: str, request: Mapping[str, Any], *, wait: bool = True) -> CorrectionSummary:
        """`request` has an `action` and its fields, as docs/corrections.md lists. `wait` is for searches to show it."""
        with self._reader.view() as view:
            correction = _first_that_fits(self._requests(view, photo_id, request))
            change = view.records.add_corrections([correction])
        return summary_of(correction, applied=self._publish(change, 1, wait))

    def correct_all(self, photo_ids: Sequence[str], request: Mapping[str, Any]) -> BatchResult:
        """As one batch, all or nothing. In place of a thing's id, a class stands for the things of that class."""
        action = action_of(request)
        with self._reader.view() as view:
            if action.SAME_FOR_ALL and len(photo_ids) > 1:
                batch = repeated(_first_that_fits(self._requests(view, photo_ids[0], request)), photo_ids)
            else:
                batch = batch_for(self._batch_requests(view, photo_ids, request))
            change = view.records.add_corrections(batch.corrections)
        summary = batch_summary(batch.id, batch.corrections)
        return {**summary, "unchanged": batch.unchanged, "applied": self._publish(change, summary["photos"])}

    def undo(self, correction_id: str, *, wait: bool = True) -> Undone:
        """A batch's id takes back all of it, and the id of one of its corrections only that one."""
        with self._reader.view() as view:
            removed, change = view.records.remove_correction(correction_id)
        whole = batch_summary(correction_id, removed)
        first = summary_of(removed[0], applied=self._publish(change, whole["photos"], wait))
        return {**first, "id": correction_id, "sentence": whole["sentence"], "photos": whole["photos"]}

    def corrections(self, photo_id: str | None = None) -> list[CorrectionSummary]:
        with self._reader.view() as view:
            return list_corrections(view, photo_id)

    def batches(self, limit: int = 20) -> list[BatchSummary]:
        """The latest first. A correction that was made by itself counts as one."""
        with self._reader.view() as view:
            return list_batches(view, limit)

    def _batch_requests(
        self, view: View, photo_ids: Sequence[str], fields: Mapping[str, Any]
    ) -> Iterator[CorrectionRequest]:
        changed, _ = view.records.log.since(view.checkpoint.change)
        stale = set(photo_ids if view.catalogue.next_outdated(view.config.digest) else changed)
        for photo_id in photo_ids:
            graph = None if photo_id in stale else view.store
            yield from self._requests(view, photo_id, fields, graph, many=len(photo_ids) > 1)

    def _requests(
        self, view: View, photo_id: str, fields: Mapping[str, Any], graph: Store | None = None, *, many: bool = False
    ) -> Iterator[CorrectionRequest]:
        """One for a photo. For a video, one for each frame that may be meant."""
        reader, stored = self._reader, view.stored(photo_id)
        for frame in (stored._replace(record=record) for record in frames_meant(stored.record, fields)):
            if many and action_of(fields).OF_DATE_OR_PLACE:
                earlier = [correction for correction in frame.corrections if correction.OF_DATE_OR_PLACE]
                scene = scene_without_things(frame.record, earlier, view.knowledge)
            else:
                scene = reader.scene(view, frame)
            photo = UnreasonedPhoto(scene, cache(partial(reader.derive, view, frame)), graph)
            yield CorrectionRequest(fields, photo, reader.gazetteer, among_many=many)

    def _publish(self, change: int, photos: int, wait: bool = True) -> bool:
        patience = self._patience * (1 + min(photos, _MOST_AWAITED) // _PHOTOS_A_PATIENCE)
        return self._background.publish(change, patience if wait else 0)


def _first_that_fits(requests: Iterable[CorrectionRequest]) -> AnyCorrection:
    refusals = []
    for request in requests:
        try:
            return correction_for(request)
        except NotFound as nothing_to_change:
            refusals.append(nothing_to_change)
    raise refusals[0]
