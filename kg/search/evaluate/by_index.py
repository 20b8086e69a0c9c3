"""Which photos meet a condition, by the index. `kg.search.evaluate.to_sparql` says the same in SPARQL."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial, reduce
from typing import assert_never

import numpy as np

from kg.search.evaluate.collections import members
from kg.search.evaluate.look_scores import LookScorer, cut_off, weights
from kg.search.evaluate.things import ThingMatcher, class_names, compares_things, thing_look
from kg.search.index.coordinates import steps
from kg.search.index.posting_reader import IndexPart
from kg.search.index.postings import Bits, Mask, Positions, packed, unpacked
from kg.search.index.reader import IndexReader
from kg.search.index.schema import PICTURE_WORD, WITH_ATTRIBUTES
from kg.search.query import (
    And,
    Attribute,
    Condition,
    Count,
    Dated,
    Entity,
    FieldIn,
    HasField,
    InArea,
    InCollection,
    Looks,
    Not,
    OfKind,
    Or,
    Shows,
    TakenIn,
    TextContains,
    Weighed,
)

_LARGEST_PART = 0.25
"""Above this share of the photos, picking out their postings takes longer than using the library's, which are kept."""
_FEW_MATCHES = 0.08
"""Among a larger share, a condition that is counted is matched in the whole library, and kept for later searches."""
_PART_OVERHEAD = 10_000
"""Setting up a part takes as long as work on so many photos."""


class Matcher:
    """Evaluates conditions over the whole index, and caches what it finds."""

    def __init__(self, index: IndexReader, looks: LookScorer | None = None) -> None:
        self.index, self.looks = index, looks or LookScorer(index)

    @property
    def things(self) -> ThingMatcher:
        """For the whole library."""
        return ThingMatcher(self.index, self)

    def things_among(self, photos: Positions) -> ThingMatcher:
        """For these photos, which are in order. Where they are many, for the whole library."""
        few = len(photos) <= _LARGEST_PART * self.index.size
        return ThingMatcher(IndexPart(self.index, photos), self) if few else self.things

    def count(self, condition: Condition) -> int:
        return self._count(self._bits(condition))

    def counter(self, within: Condition) -> Callable[[Condition], int]:
        """Counts the photos that meet a condition and this one too."""
        bits, index = self._bits(within), self.index
        few = self._count(bits) + _PART_OVERHEAD <= _FEW_MATCHES * index.size
        things = cache(lambda: self.things_among(np.flatnonzero(self.photos(within))))

        def count(condition: Condition) -> int:
            if few and compares_things(condition) and index.peek(("photos", condition)) is None:
                return self._count(packed(things().index.as_library_mask(things().photos(condition))) & bits)
            return self._count(self._bits(condition) & bits)

        return count

    def _count(self, bits: Bits) -> int:
        return int(np.bitwise_count(bits).sum(dtype=np.uint32)) - self.index.frames.surplus(bits)

    def photos(self, condition: Condition) -> Mask:
        return unpacked(self._bits(condition), self.index.size)

    def _bits(self, condition: Condition) -> Bits:
        return self.index.cached(("photos", condition), lambda: packed(self._photos(condition) & self.index.shown))

    def _photos(self, condition: Condition) -> Mask:
        if compares_things(condition):
            possible = self._possible(condition)
            if np.count_nonzero(possible) <= _LARGEST_PART * self.index.size:
                things = self.things_among(np.flatnonzero(possible))
                return things.index.as_library_mask(things.photos(condition))
        return self._in_whole_library(condition)

    def _possible(self, condition: Condition) -> Mask:
        """The matches and maybe others, found without comparing things."""
        match condition:
            case _ if not compares_things(condition):
                return self.photos(condition)
            case Shows(entity):
                return self._with_parts_of(entity)
            case Count(entity, least) if least:
                return self._with_parts_of(entity)
            case And(parts):
                return reduce(np.logical_and, map(self._possible, parts))
            case Or(parts):
                return reduce(np.logical_or, map(self._possible, parts))
        return self.index.shown

    def _with_parts_of(self, entity: Entity) -> Mask:
        """The photos that have each thing and attribute that it asks for, whether or not they belong together."""
        found = self.photos(Shows(entity.bare)) if entity.kinds or entity.named else self.index.shown
        for trait in entity.traits:
            if isinstance(trait, Attribute) and not trait.negated:
                names = [term.name for term in trait.terms]
                found = found & (self._having("attribute", *names) | self.lacking_attributes())
        for link in entity.links:
            if not link.negated:
                found = found & self._with_parts_of(link.target)
        return found

    def _having(self, kind: str, *values: str) -> Mask:
        index = self.index
        bits = index.cached(("having", kind, values), lambda: packed(index.mask(index.having(kind, values))))
        return unpacked(bits, index.size)

    def _in_whole_library(self, condition: Condition) -> Mask:
        index = self.index
        match condition:
            case Shows() if look := thing_look(condition):
                written = self.photos(look.in_text) & (index.thing_counts > 0)
                return self.looks.with_thing_like(look) | written
            case Shows(entity) if entity == Entity(entity.kinds):
                return index.mask(index.having("class", class_names(entity)))
            case Shows() | Count():
                return self.things.showing(condition)
            case FieldIn(_, field, values):
                return index.mask(index.having(field, values))
            case HasField(_, field):
                return index.mask(index.having("has", [field]))
            case TakenIn(_, place):
                return index.mask(index.having("place", [place]))
            case InArea(_, south, west, north, east):
                return self._between("latitude", south, north) & self._between("longitude", west, east)
            case Dated(_, first, last):
                return (index.first_days >= max(first, 1)) & (index.last_days <= last)
            case InCollection(search=search):
                return self.photos(search) if search else index.collections.mask(members(index, condition))
            case TextContains():
                own = self._holding("word", condition.words)
                return index.mask(np.concatenate([own, self._holding(PICTURE_WORD, condition.picture_words)]))
            case OfKind(_, kind):
                return index.mask(index.having("photo-kind", [kind.name]))
            case Looks():
                alike = self.looks.scores(condition.text, condition.noun) >= cut_off(condition)
                return alike | self.photos(condition.in_text)
            case Weighed():
                return self._weighed(condition)
            case Not(part):
                return ~self.photos(part)
            case And(parts):
                return reduce(np.logical_and, map(self.photos, parts), index.shown)
            case Or(parts):
                return reduce(np.logical_or, map(self.photos, parts), np.zeros(index.size, bool))
        assert_never(condition)

    def rejected_terms(self) -> frozenset[str]:
        """The classes, relations and attributes that the user has ever rejected in some photo."""
        return self.index.cached("rejected terms", lambda: frozenset(self.index.values("rejected")))

    def lacking_attributes(self) -> Mask:
        """The photos that the attribute model has not seen, such as those of an older library until its next ingest."""
        index, (kind, value) = self.index, WITH_ATTRIBUTES
        return index.pinned("no attributes", lambda: index.shown & ~index.mask(index.having(kind, [value])))

    def _weighed(self, weighed: Weighed) -> Mask:
        each, least = weights(weighed)
        # Only a photo that would pass with every fact has its facts looked up.
        near = self.looks.scores(weighed.look.text, weighed.look.noun) >= least - sum(each)
        things = self.things_among(np.flatnonzero(near & self.index.shown))
        held = (np.float32(weight) * things.photos(fact) for weight, fact in zip(each, weighed.facts, strict=True))
        likely = (sum(held, things.look_scores(weighed.look)) >= least) & things.photos(weighed.required)
        likely = things.index.as_library_mask(likely)
        for veto in weighed.vetoes:
            if terms := veto.terms & self.rejected_terms():
                likely &= ~self.index.mask(self.index.having("rejected", terms)) | self.photos(veto.unless)
        return likely | self.photos(weighed.part) if weighed.sufficient else likely

    def _between(self, axis: str, first: float, last: float) -> Mask:
        """Round the back of the globe, if `last` is the smaller."""
        found = self.index.coordinates(axis)
        after, before = found.steps >= steps(first), found.steps <= steps(last)
        return self.index.mask(found.photo[after & before if first <= last else after | before])

    def _holding(self, kind: str, words: tuple[tuple[str, ...], ...]) -> Positions:
        index = self.index
        if not words or not all(index.term_ids(kind, spellings) for spellings in words):
            return np.empty(0, np.intp)
        each = (index.words(kind, spellings) for spellings in words)
        starts = ((found.photo << 32) + found.offset - distance for distance, found in enumerate(each))
        return reduce(partial(np.intersect1d, assume_unique=True), starts) >> 32
