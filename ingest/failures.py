"""Tells a stage that fails on one odd photo from a stage that does not work at all."""

from __future__ import annotations

from collections import Counter

from ingest.workers.job import Outcome
from ontology.errors import TriptychError

MOST_IN_A_ROW = 10


class StageFailing(TriptychError):
    """A stage failed on one photo after another, so the fault is not the photos'."""


class FailureCounter:
    """Counts each stage's failures since it last succeeded."""

    def __init__(self) -> None:
        self._in_a_row: Counter[str] = Counter()
        self._last: dict[str, str] = {}
        self._worked: set[str] = set()

    def count(self, outcome: Outcome) -> None:
        """Raises StageFailing after a run of failures."""
        for stage in outcome.values:
            self._worked.add(stage)
            del self._in_a_row[stage]
        for stage, error in outcome.failures.items():
            self._in_a_row[stage] += 1
            self._last[stage] = f"{outcome.job.readable[0].path}: {error}"
            if self._in_a_row[stage] >= MOST_IN_A_ROW:
                raise self._error(stage, f"{MOST_IN_A_ROW} photos in a row, so the ingest has stopped")

    def check_at_end(self) -> None:
        """Raises StageFailing if a stage failed on every photo, however few there were."""
        for stage in self._in_a_row.keys() - self._worked:
            raise self._error(stage, "every photo that it was given")

    def _error(self, stage: str, extent: str) -> StageFailing:
        return StageFailing(
            f"The {stage} stage failed on {extent}. The last was {self._last[stage]}\n"
            "What was finished is saved. If a model is at fault, try --device cpu --precision fp32. "
            "--verbose shows the traceback."
        )
