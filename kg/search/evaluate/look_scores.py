"""How much each photo looks like some words, as log odds that they are true of it, and the cut-offs for a match.

`benchmarks.retrieval` measures these numbers, and docs/internals/search.md says how they were chosen.
"""

from __future__ import annotations

import logging

import numpy as np

from kg.protocols import TextEncoder, Vector
from kg.search.index.postings import Scores
from kg.search.index.reader import IndexReader
from kg.search.index.references import reference_cosines
from kg.search.query import Looks, Strictness, Weighed
from ontology.errors import TriptychError

_log = logging.getLogger(__name__)

LOWEST = -99.0
"""The score of a photo that cannot be compared."""
_STEP = 1 / 64
"""Scores and cut-offs are multiples of this, so that their sums are exact here and in SPARQL."""

_STRICTNESS: dict[Strictness, float] = {"loose": -1.5, "usual": 0, "strict": 1.5}
_TRAIT_CUT_OFF = -2.0
"""The graph has found the thing already, which raises the odds."""
_FACTS_WEIGHT, _WEIGHED_CUT_OFF = 1.0, 1.375
"""What all the facts of a description add to its score, and what the sum must reach."""

_SLOPE = 75
_CLASSES_WEIGHT, _CAPTIONS_WEIGHT = 0.3, 0.25
_EVEN_ODDS = 0.054
_PLAIN_FROM, _PLAIN_WEIGHT, _PLAIN_WORDS = 0.76, 0.2, 5
"""A few words that are near everyday captions fit many photos a little, and no photo as a rare name fits its own."""


def cut_off(look: Looks, of_thing: bool = False) -> float:
    return _STRICTNESS[look.strictness] + _TRAIT_CUT_OFF * of_thing


def weights(weighed: Weighed) -> tuple[float, float]:
    """What each fact that holds adds to the score of the look, and the cut-off."""
    if not weighed.facts:
        return 0, cut_off(weighed.look)
    return round(_FACTS_WEIGHT / len(weighed.facts) / _STEP) * _STEP, cut_off(weighed.look) + _WEIGHED_CUT_OFF


class LookScorer:
    """Compares texts with the photos of one index, for the length of one request."""

    def __init__(self, index: IndexReader, encoder: TextEncoder | None = None) -> None:
        self._index, self._encoder = index, encoder
        self.problem: str | None = None
        """Why some photos, or all, could not be compared."""
        self.failed = False
        """A score was asked for and the encoder failed, so whatever was worked out from it must not be kept."""

    def cosines(self, text: str) -> Scores | None:
        """None without a working encoder."""
        index, encoder = self._index, self._encoder
        if encoder is None or not index.size:
            return None
        try:
            cosines = index.cached(
                ("cosines", text), lambda: index.cosines(self._vector(encoder, text), encoder.embedder)
            )
        except TriptychError as error:
            _log.info("The text encoder failed", exc_info=True)
            self.problem = f"No photo is matched or ordered by its look. {error}"
            return None
        if not index.embedded_by(encoder.embedder).all():
            self.problem = "Some photos were analysed by another model. Ingest them to search them by their look."
        return cosines

    def scores(self, text: str) -> Scores:
        index, encoder, cosines = self._index, self._encoder, self.cosines(text)
        if cosines is None or encoder is None:
            self.failed |= self.problem is not None
            return np.full(index.size, LOWEST, np.float32)
        classes, captions = index.cached("references", index.reference_cosines)
        margin = cosines - _CLASSES_WEIGHT * classes - _CAPTIONS_WEIGHT * captions
        if len(text.split()) <= _PLAIN_WORDS:
            margin += _PLAIN_WEIGHT * max(reference_cosines(self._vector(encoder, text))[1] - _PLAIN_FROM, 0)
        scores = np.rint(_SLOPE * (margin - _EVEN_ODDS) / _STEP) * _STEP
        return np.where(index.embedded_by(encoder.embedder), scores, LOWEST).astype(np.float32)

    def _vector(self, encoder: TextEncoder, text: str) -> Vector:
        return self._index.cached(("embedding", text), lambda: encoder.encode(text))
