"""How much each photo looks like some words, as log odds that they are true of it, and the cut-offs for a match.

`benchmarks.retrieval` measures these numbers, and docs/internals/search.md says how they were chosen.
"""

from __future__ import annotations

import logging
from dataclasses import dataclass

import numpy as np

from kg.protocols import TextEncoder, Vector
from kg.search.index.postings import Positions, Scores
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
_REGION_WEIGHT = 0.6
_PHOTOS_WITH_REGIONS = 1000


def cut_off(look: Looks, of_thing: bool = False) -> float:
    return _STRICTNESS[look.strictness] + _TRAIT_CUT_OFF * of_thing


def weights(weighed: Weighed) -> tuple[float, float]:
    """What each fact that holds adds to the score of the look, and the cut-off."""
    if not weighed.facts:
        return 0, cut_off(weighed.look)
    return round(_FACTS_WEIGHT / len(weighed.facts) / _STEP) * _STEP, cut_off(weighed.look) + _WEIGHED_CUT_OFF


def _rounded(scores: Scores) -> Scores:
    return (np.rint(scores / _STEP) * _STEP).astype(np.float32)


@dataclass(frozen=True)
class RegionScores:
    """How much some things look like a text, by their own regions and their photos together."""

    thing: Positions
    iris: list[str]
    score: Scores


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
        scores = self._scaled(encoder, text, cosines, index.cached("references", index.reference_cosines))
        return np.where(index.embedded_by(encoder.embedder), _rounded(scores), np.float32(LOWEST))

    def of_regions(self, text: str) -> RegionScores:
        """For the things that have a region, in the photos that look most like the text. Others have their photo's."""

        def compute() -> RegionScores:
            whole, best = self.scores(text), np.arange(self._index.size)
            if len(best) > _PHOTOS_WITH_REGIONS:
                best = np.argpartition(-whole, _PHOTOS_WITH_REGIONS)[:_PHOTOS_WITH_REGIONS]
            regions = self._index.regions(best[whole[best] > LOWEST])
            if not regions.iris or self._encoder is None:
                return RegionScores(regions.thing, [], np.empty(0, np.float32))
            cosines = regions.vectors @ self._vector(self._encoder, text)
            own = self._scaled(self._encoder, text, cosines, regions.references)
            scores = _rounded(_REGION_WEIGHT * own + (1 - _REGION_WEIGHT) * whole[regions.photo])
            return RegionScores(regions.thing, regions.iris, scores)

        return self._index.cached(("regions", text), compute)

    def of_things(self, text: str, photos: Positions, things: Positions) -> Scores:
        regions = self.of_regions(text)
        own = np.full(self._index.first_thing[-1], np.nan, np.float32)
        own[regions.thing] = regions.score
        return np.where(np.isnan(own[things]), self.scores(text)[photos], own[things])

    def _scaled(self, encoder: TextEncoder, text: str, cosines: Scores, references: Scores) -> Scores:
        margin = cosines - _CLASSES_WEIGHT * references[0] - _CAPTIONS_WEIGHT * references[1]
        if len(text.split()) <= _PLAIN_WORDS:
            nearest = self._index.cached(("references", text), lambda: reference_cosines(self._vector(encoder, text)))
            margin += _PLAIN_WEIGHT * max(nearest[1] - _PLAIN_FROM, 0)
        return _SLOPE * (margin - _EVEN_ODDS)

    def _vector(self, encoder: TextEncoder, text: str) -> Vector:
        return self._index.cached(("embedding", text), lambda: encoder.encode(text))
