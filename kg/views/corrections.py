"""Corrections as the user sees them listed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import TypedDict

from kg.model.correction import Correction, batch_of
from kg.storage.view_pool import View


class CorrectionSummary(TypedDict):
    """One correction, and whether it is in force."""

    id: str
    batch: str
    """The id that undoes it along with all that was corrected at the same stroke."""
    photo: str
    action: str
    made: str
    sentence: str
    applied: bool
    """Searches show it."""
    unapplied: str | None
    """Why it cannot be applied. None where it is applied, or only waits to be."""


class Undone(CorrectionSummary):
    """The first of the corrections that were taken back."""

    photos: int


class BatchSummary(TypedDict):
    """The corrections that one request made."""

    id: str
    action: str
    made: str
    photos: int
    sentence: str
    """The commonest."""
    sentences: dict[str, int]
    """How many of its corrections say each."""


class BatchResult(BatchSummary):
    """A batch that has just been made."""

    applied: bool
    unchanged: dict[str, str]
    """By a photo's id: why there was nothing to change in it."""


def summary_of(correction: Correction, *, applied: bool, unapplied: str | None = None) -> CorrectionSummary:
    return {
        "id": correction.id,
        "batch": batch_of(correction.id),
        "photo": correction.photo,
        "action": correction.action(),
        "made": correction.made,
        "sentence": correction.sentence,
        "applied": applied,
        "unapplied": unapplied,
    }


def list_corrections(view: View, photo_id: str | None) -> list[CorrectionSummary]:
    """A photo's, or all, oldest first."""
    built_with, listed = cache(view.catalogue.corrections), []
    for correction in view.records.corrections(photo_id):
        outcomes = built_with(correction.photo)
        unapplied = outcomes.get(correction.id)
        listed.append(summary_of(correction, applied=correction.id in outcomes and not unapplied, unapplied=unapplied))
    return listed


def batch_summary(batch_id: str, corrections: Sequence[Correction]) -> BatchSummary:
    sentences = dict(Counter(correction.sentence for correction in corrections).most_common())
    return {
        "id": batch_id,
        "action": corrections[0].action(),
        "made": corrections[0].made,
        "photos": len({correction.photo for correction in corrections}),
        "sentence": next(iter(sentences)),
        "sentences": sentences,
    }


def list_batches(view: View, limit: int) -> list[BatchSummary]:
    return [batch_summary(*batch) for batch in view.records.latest_batches(limit).items()]
