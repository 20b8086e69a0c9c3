"""How well each photo answers a sentence. It orders the matches among themselves, and the look-alikes after them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from kg.search.evaluate.probabilities import Leaf
from kg.search.index.postings import Scores

_LEAF_WEIGHTS = {"count": 2.0, "absence": 2.0, "position": 2.0}
_END_WEIGHT = 0.25
_COSINE_WEIGHT = 12.0
_COSINE_WEIGHT_FOR_SEVERAL_FACTS = 50.0
_COSINE_WEIGHT_FOR_LOOK = 75.0
"""Where one look is all that is asked for, the plain cosine orders best."""
_COSINE_WEIGHT_FOR_LOGIC = 3.0
"""An embedding cannot count, nor tell left from right, and it hears "without people" as "people"."""
_TYPICAL_COSINE = 0.09
_LEAVES_IN_LONG_SENTENCE = 0.1
"""Among so many facts some are missed, and the embedding has heard them all."""


@dataclass(frozen=True)
class RankingInputs:
    """The evidence that a ranking adds up. Every array has one entry a photo."""

    photos: int
    leaves: list[Leaf]
    cosine: Scores | None
    """Between the photo and the sentence. Its first look stands for the sentence. None where there is no encoder."""
    whole: Scores | None = None
    """Of a description that is weighed as a whole: the score of its look."""


def log_odds(inputs: RankingInputs) -> Scores:
    total = np.zeros(inputs.photos, np.float32)
    by_cosine_alone = inputs.cosine is not None and [leaf.kind for leaf in inputs.leaves] == ["look"]
    for leaf in () if by_cosine_alone else inputs.leaves:
        total += _LEAF_WEIGHTS.get(leaf.kind, 1) * np.log(leaf.probability)
        if inputs.whole is not None:
            continue
        if leaf.kind in ("relation", "attribute", "look"):
            # These are calibrated, so their odds tell 0.95 from 0.8 better than the embedding does.
            total -= np.log1p(-0.99 * leaf.probability)
        for end in leaf.ends:
            total += _END_WEIGHT * np.log(end)
    if inputs.cosine is not None:
        total += _cosine_weight(inputs) * (inputs.cosine - _TYPICAL_COSINE)
    return total if inputs.whole is None else _LEAVES_IN_LONG_SENTENCE * total + inputs.whole


def _cosine_weight(inputs: RankingInputs) -> float:
    kinds = [leaf.kind for leaf in inputs.leaves]
    if kinds == ["look"]:
        return _COSINE_WEIGHT_FOR_LOOK
    if len(kinds) > 1 and {"relation", "attribute", "look"} & {*kinds}:
        return _COSINE_WEIGHT_FOR_SEVERAL_FACTS
    return _COSINE_WEIGHT_FOR_LOGIC if {"count", "absence", "position"} & {*kinds} else _COSINE_WEIGHT


def shown_score(odds: Scores) -> Scores:
    """Between 0 and 1, in the same order."""
    return (0.5 + 0.5 * np.tanh(odds / 4 + 1)).astype(np.float32)
