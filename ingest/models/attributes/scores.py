"""A head's probabilities in the form that is stored."""

from __future__ import annotations

from collections.abc import Sequence

from torch import Tensor

from ingest.models.attributes.thresholds import FAINTEST_SCORE, MOST_SCORES
from kg.model.attributes import Scores


def best_scores(names: Sequence[str], probabilities: Tensor) -> Scores:
    best = sorted(zip(probabilities.tolist(), names, strict=True), reverse=True)[:MOST_SCORES]
    return {name: round(score, 3) for score, name in best if score >= FAINTEST_SCORE}
