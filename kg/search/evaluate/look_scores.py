"""How much each photo looks like some words, as log odds that they are true of it, and the cut-offs for a match.

`benchmarks.retrieval` measures these numbers, and docs/internals/search.md says how they were chosen.
"""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from kg.model.references import SLOPE, Floats, breadth, even_odds, reference_cosines
from kg.protocols import TextEncoder, Vector
from kg.search.index.postings import Mask, Positions, Scores
from kg.search.index.reader import IndexReader
from kg.search.query import Attribute, Condition, Entity, Looks, Shows, Strictness, TextContains, Weighed
from kg.search.weighing import is_sentence
from ontology.errors import TriptychError

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")

LOWEST = -99.0
"""The score of a photo that cannot be compared."""
_STEP = 1 / 64
"""Scores and cut-offs are multiples of this, so that their sums are exact here and in SPARQL."""

_STRICTNESS: dict[Strictness, float] = {"loose": -1.5, "usual": 0, "strict": 1.5}
_TRAIT_CUT_OFF = -2.0
"""The graph has found the thing already, which raises the odds."""
_NOUN_WEIGHT, _NOUN_CUT_OFF = 0.7, -0.5
"""How much of a trait's cosine with its plain noun is discounted, and the cut-off that goes with that."""
_FACTS_WEIGHT, _WEIGHED_CUT_OFF = 1.0, 1.125
"""What all the facts of a description add to its score, and what the sum must reach."""
_COLOUR_COST = 0.5
"""The models seldom miss a colour, so a photo that lacks one loses this much more."""

_PLAIN_FROM, _PLAIN_WEIGHT = 0.76, 15
"""A few words that are near everyday captions fit many photos a little, and no photo as a rare name fits its own."""
_BROAD_FROM, _BROAD_TO, _BROAD_LIFT = 0.4, 0.9, 1.5
"""A mood or the weather is seldom the subject of a photo, so its cosine is low even where it is true."""
_RIVAL_FROM, _RIVAL_WEIGHT = 1.5, 0.5
"""Where some photo fits a whole sentence very well, those that fit it fairly well likely show only a part of it."""
_REGION_WEIGHT = 0.6
_PHOTOS_WITH_REGIONS = 500


def cut_off(look: Looks, of_thing: bool = False) -> float:
    return _STRICTNESS[look.strictness] + (_NOUN_CUT_OFF if look.noun else _TRAIT_CUT_OFF * of_thing)


def weights(weighed: Weighed) -> tuple[list[float], float]:
    """What each fact adds to the score of the look if it holds, and the cut-off."""
    if not weighed.facts:
        return [], cut_off(weighed.look)
    share = round(_FACTS_WEIGHT / len(weighed.facts) / _STEP) * _STEP
    costs = [_COLOUR_COST * _is_colour(fact) for fact in weighed.facts]
    return [share + cost for cost in costs], cut_off(weighed.look) + _WEIGHED_CUT_OFF + sum(costs)


def stand_ins(entity: Entity, attribute: Attribute) -> list[Looks]:
    """The looks that decide a colour or a doing in a photo that the attribute model has not seen yet."""
    noun = entity.kinds[0].label.lower() if len(entity.kinds) == 1 else ""
    return [Looks(f"{term.label} {noun}".strip(), TextContains("", ((),)), noun=noun) for term in attribute.terms]


def _is_colour(fact: Condition) -> bool:
    traits = fact.entity.traits if isinstance(fact, Shows) else ()
    return any(isinstance(trait, Attribute) and trait.terms[0].group == "colour" for trait in traits)


def _rounded(scores: Scores) -> Scores:
    return (np.rint(scores / _STEP) * _STEP).astype(np.float32)


@dataclass(frozen=True)
class RegionScores:
    """How much some things look like a text, by their own regions and their photos together."""

    photo: Positions
    thing: Positions
    iris: list[str]
    score: Scores


class LookScorer:
    """Compares texts with the photos of one index, for the length of one request. A `noun` is that of `Looks`."""

    def __init__(self, index: IndexReader, encoder: TextEncoder | None = None) -> None:
        self._index, self._encoder = index, encoder
        self.problem: str | None = None
        """Why some photos, or all, could not be compared."""
        self.failed = False
        """A score was asked for and the encoder failed, so whatever was worked out from it must not be kept."""

    def load(self) -> None:
        """Loads the encoder and the photos' embeddings side by side."""
        if (encoder := self._encoder) and self._index.size:
            encoded = _in_background(lambda: encoder.encode("a photo"))
            self._index.load_embeddings(encoder.embedder)
            with suppress(TriptychError):  # Whatever needs a vector will meet it again.
                encoded.result()

    def start_cosines(self, text: str, photos: Positions | None = None) -> Future[Scores | None]:
        """`cosines`, on other cores while the caller goes on."""
        if self._encoder:
            self._index.load_embeddings(self._encoder.embedder)  # Only this thread may use its connection.
        return _in_background(lambda: self.cosines(text, photos=photos))

    def cosines(self, text: str, noun: str = "", photos: Positions | None = None) -> Scores | None:
        """Of all photos, or of some in order. None without a working encoder."""
        index, encoder = self._index, self._encoder
        if encoder is None or not index.size:
            return None

        def compare(some: Positions | None = None) -> Scores:
            return index.cosines(self._vector(encoder, text, noun), encoder.embedder, some)

        key = "cosines", text, noun
        try:
            if photos is None:
                cosines = index.cached(key, compare)
            else:
                cosines = compare(photos) if (every := index.peek(key)) is None else every.take(photos)
        except TriptychError as error:
            _log.info("The text encoder failed", exc_info=True)
            self.problem = f"No photo is matched or ordered by its look. {error}"
            return None
        if not index.embedded_by(encoder.embedder).all():
            self.problem = "Some photos were analysed by another model. Ingest them to search them by their look."
        return cosines

    def scores(self, text: str, noun: str = "") -> Scores:
        index, encoder, cosines = self._index, self._encoder, self.cosines(text, noun)
        if cosines is None or encoder is None:
            self.failed |= self.problem is not None
            return np.full(index.size, LOWEST, np.float32)

        def compute() -> Scores:
            even = index.pinned("even odds", lambda: even_odds(index.reference_cosines()))
            compared, scores = index.embedded_by(encoder.embedder), self._scaled(encoder, text, noun, cosines, even)
            if is_sentence(text) and not noun:
                scores -= _RIVAL_WEIGHT * (scores.max(where=compared, initial=_RIVAL_FROM) - _RIVAL_FROM)
            return np.where(compared, _rounded(scores), np.float32(LOWEST))

        return index.cached(("scores", text, noun), compute)

    def of_regions(self, text: str, noun: str = "") -> RegionScores:
        """For the things that have a region, in the photos that look most like the text. Others have their photo's."""

        def compute() -> RegionScores:
            whole, best, encoder = self.scores(text, noun), np.arange(self._index.size), self._encoder
            if len(best) > _PHOTOS_WITH_REGIONS:
                best = np.argpartition(-whole, _PHOTOS_WITH_REGIONS)[:_PHOTOS_WITH_REGIONS]
            regions = self._index.regions(best[whole[best] > LOWEST])
            if not regions.iris or encoder is None:
                return RegionScores(regions.photo, regions.thing, [], np.empty(0, np.float32))
            cosines = regions.vectors @ self._vector(encoder, text, noun)
            own = self._scaled(encoder, text, noun, cosines, even_odds(regions.references))
            scores = _rounded(_REGION_WEIGHT * own + (1 - _REGION_WEIGHT) * whole[regions.photo])
            return RegionScores(regions.photo, regions.thing, regions.iris, scores)

        return self._index.cached(("regions", text, noun), compute)

    def of_things(self, look: Looks, photos: Positions, things: Positions) -> Scores:
        regions, scores = self.of_regions(look.text, look.noun), self.scores(look.text, look.noun)[photos]
        near = np.flatnonzero(self._index.mask(regions.photo)[photos])
        _, at, own = np.intersect1d(things[near], regions.thing, assume_unique=True, return_indices=True)
        scores[near[at]] = regions.score[own]
        return scores

    def with_thing_like(self, look: Looks) -> Mask:
        """The photos in which some thing passes as a trait. There are a million things, so none is listed."""
        index, regions, least = self._index, self.of_regions(look.text, look.noun), cut_off(look, of_thing=True)
        others, (photos, counts) = index.thing_counts > 0, np.unique(regions.photo, return_counts=True)
        others[photos] = index.thing_counts[photos] > counts
        by_photo = others & (self.scores(look.text, look.noun) >= least)
        return by_photo | index.mask(regions.photo[regions.score >= least])

    def _scaled(self, encoder: TextEncoder, text: str, noun: str, cosines: Scores, even: Floats) -> Scores:
        if noun:
            return (SLOPE * (cosines - (1 - _NOUN_WEIGHT) * even)).astype(np.float32)
        lift = self._index.cached(("lift", text), lambda: _lift(text, self._vector(encoder, text)))
        return (SLOPE * (cosines - even) + lift).astype(np.float32)

    def _vector(self, encoder: TextEncoder, text: str, noun: str = "") -> Vector:
        vector = self._index.cached(("embedding", text), lambda: encoder.encode(text))
        return vector - _NOUN_WEIGHT * self._vector(encoder, noun) if noun else vector


def _in_background(work: Callable[[], _Result]) -> Future[_Result]:
    """Not in an executor, which the program would wait for at its exit: the encoder may be downloading its model."""
    future = Future[_Result]()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _lift(text: str, vector: Vector) -> float:
    """What a few words gain for being plain or broad."""
    if is_sentence(text):
        return 0
    plain = _PLAIN_WEIGHT * max(reference_cosines(vector)[1] - _PLAIN_FROM, 0)
    return plain + float(np.interp(breadth(vector), (_BROAD_FROM, _BROAD_TO), (0, _BROAD_LIFT)))
