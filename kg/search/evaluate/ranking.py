"""How well each photo answers a sentence. It orders the matches among themselves, and the look-alikes after them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from kg.search.evaluate.probabilities import Leaf
from kg.search.index.postings import Scores

_LEAF_WEIGHTS = {"thing": 1.0, "either": 1.0, "relation": 1.0, "count": 2.0, "absence": 2.0, "position": 2.0}
_END_WEIGHT = 0.25
_COSINE_WEIGHT = 15.0
_COSINE_WEIGHT_FOR_LOOSE_WORDS = 110.0
"""Only the embedding can tell a red car from a blue one."""
_COSINE_WEIGHT_FOR_LOGIC = 3.0
"""An embedding cannot count, nor tell left from right, and it hears "without people" as "people"."""
_TYPICAL_COSINE = 0.09
_TEXT_WEIGHT = 4.0


@dataclass(frozen=True)
class RankingInputs:
    """The evidence that a ranking adds up. Every array has one entry a photo."""

    photos: int
    leaves: list[Leaf]
    cosine: Scores | None
    """Between the photo and the sentence. None where nothing visual is asked for, or there is no encoder."""
    texts: list[Scores]
    """For each word outside the ontology: 1 where the user's text holds it, 0.5 where only the caption does."""


def log_odds(inputs: RankingInputs) -> Scores:
    total = np.zeros(inputs.photos, np.float32)
    for leaf in inputs.leaves:
        total += _LEAF_WEIGHTS[leaf.kind] * np.log(leaf.probability)
        if leaf.kind == "relation":
            # Relations are calibrated, so their odds tell 0.95 from 0.8 better than the embedding does.
            total -= np.log1p(-0.99 * leaf.probability)
        for end in leaf.ends:
            total += _END_WEIGHT * np.log(end)
    if inputs.cosine is not None:
        total += _cosine_weight(inputs) * (inputs.cosine - _TYPICAL_COSINE)
    for text in inputs.texts:
        total += _TEXT_WEIGHT * text
    return total


def _cosine_weight(inputs: RankingInputs) -> float:
    if inputs.texts:
        return _COSINE_WEIGHT_FOR_LOOSE_WORDS
    logical = any(leaf.kind in ("count", "absence", "position") for leaf in inputs.leaves)
    return _COSINE_WEIGHT_FOR_LOGIC if logical else _COSINE_WEIGHT


def shown_score(odds: Scores) -> Scores:
    """Between 0 and 1, in the same order."""
    return (0.5 + 0.5 * np.tanh(odds / 4 + 1)).astype(np.float32)
