"""Corrections as the user sees them listed."""

from __future__ import annotations

from functools import cache
from typing import TypedDict

from kg.model.correction import Correction
from kg.storage.view_pool import View


class CorrectionSummary(TypedDict):
    """One correction, and whether it is in force."""

    id: str
    photo: str
    action: str
    made: str
    sentence: str
    applied: bool
    """Searches show it."""
    unapplied: str | None
    """Why it cannot be applied. None where it is applied, or only waits to be."""


def summary_of(correction: Correction, *, applied: bool, unapplied: str | None = None) -> CorrectionSummary:
    return {
        "id": correction.id,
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
