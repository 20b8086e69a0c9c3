"""Which photos meet a condition, by the index. `kg.search.evaluate.to_sparql` says the same in SPARQL."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import assert_never

import numpy as np
from numpy.typing import NDArray

from kg.model.attributes import LIKELY_ATTRIBUTE
from kg.model.people import person_key
from kg.search.evaluate.collections import members
from kg.search.evaluate.look_scores import LookScorer, cut_off, stand_ins, weights
from kg.search.index.coordinates import steps
from kg.search.index.postings import Bits, Mask, Positions, Scores, packed, unpacked
from kg.search.index.reader import IndexReader
from kg.search.index.schema import FULL_WIDTH, NO_BOX, PICTURE_WORD, WITH_ATTRIBUTES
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
    Link,
    Looks,
    Not,
    OfKind,
    Or,
    Shows,
    Side,
    TakenIn,
    TextContains,
    Weighed,
    side_margin,
    undecided,
)

_WORTH_NARROWING = 0.3
"""Above this share of the photos, picking out their edges takes longer than testing all."""


@dataclass(frozen=True)
class Individuals:
    """Things across the library, in order of their photos. A score is that of the weakest fact that picked it."""

    photo: Positions
    thing: Positions
    x: NDArray[np.uint16]
    score: Scores

    def where(self, kept: Mask) -> Individuals:
        at = np.flatnonzero(kept)
        return Individuals(self.photo[at], self.thing[at], self.x[at], self.score[at])

    def boxed(self) -> Individuals:
        has_box = self.x != NO_BOX
        return self if has_box.all() else self.where(has_box)


@dataclass(frozen=True)
class _ScoredThings:
    thing: NDArray[np.int32]
    score: Scores


@dataclass(frozen=True)
class Edges:
    """Pairs of things that a relation joins. A common one has a million, so they are kept narrow."""

    source: NDArray[np.int32]
    target: NDArray[np.int32]
    score: Scores

    def at(self, places: Positions) -> Edges:
        return Edges(self.source.take(places), self.target.take(places), self.score.take(places))


@dataclass(frozen=True)
class _EdgesByPhoto(Edges):
    starts: NDArray[np.int32]
    """Where each photo's edges begin. The last is their count."""

    def of(self, photos: Positions) -> Edges:
        starts = self.starts.take(photos)
        counts = self.starts.take(photos + 1) - starts
        return self.at(np.arange(counts.sum()) + (starts - counts.cumsum() + counts).repeat(counts))


class Matcher:
    """Evaluates conditions over the whole index, and caches what it finds."""

    def __init__(self, index: IndexReader, looks: LookScorer | None = None) -> None:
        self.index, self.looks = index, looks or LookScorer(index)

    def count(self, condition: Condition) -> int:
        return self._count(self._bits(condition))

    def counter(self, within: Condition) -> Callable[[Condition], int]:
        """Counts the photos that meet a condition and this one too."""
        bits = self._bits(within)
        return lambda condition: self._count(self._bits(condition) & bits)

    def _count(self, bits: Bits) -> int:
        return int(np.bitwise_count(bits).sum()) - self.index.frames.surplus(bits)

    def photos(self, condition: Condition) -> Mask:
        return unpacked(self._bits(condition), self.index.size)

    def _bits(self, condition: Condition) -> Bits:
        return self.index.cached(("photos", condition), lambda: packed(self._photos(condition) & self.index.shown))

    def _photos(self, condition: Condition) -> Mask:
        index = self.index
        match condition:
            case Shows(Entity(traits=(Looks() as look,)) as entity) if entity.with_traits() == Entity():
                written = self.photos(look.in_text) & (np.diff(index.first_thing) > 0)
                return self.looks.with_thing_like(look) | written
            case Shows(entity):
                return index.mask(self.sightings(entity)[0])
            case Count(entity, least, most):
                counts = np.bincount(self.individuals(entity).boxed().photo, minlength=index.size)
                return (counts >= least) & (counts <= (np.inf if most is None else most))
            case FieldIn(_, field, values):
                return index.mask(index.postings(field, values).photo)
            case HasField(_, field):
                return index.mask(index.postings("has", [field]).photo)
            case TakenIn(_, place):
                return index.mask(index.postings("place", [place]).photo)
            case InArea(_, south, west, north, east):
                return self._between("latitude", south, north) & self._between("longitude", west, east)
            case Dated(_, first, last):
                return (index.first_days >= max(first, 1)) & (index.last_days <= last)
            case InCollection(search=search):
                return self.photos(search) if search else index.collections.mask(members(index, condition))
            case TextContains():
                own = index.mask(self._holding("word", condition.words))
                return own | index.mask(self._holding(PICTURE_WORD, condition.picture_words))
            case OfKind(_, kind):
                return index.mask(index.postings("photo-kind", [kind.name]).photo)
            case Looks():
                alike = self.looks.scores(condition.text, condition.noun) >= cut_off(condition)
                return alike | self.photos(condition.in_text)
            case Weighed():
                return self._weighed(condition)
            case Not(part):
                return ~self.photos(part)
            case And(parts):
                return np.logical_and.reduce([np.ones(index.size, bool), *map(self.photos, parts)])
            case Or(parts):
                return np.logical_or.reduce([np.zeros(index.size, bool), *map(self.photos, parts)])
        assert_never(condition)

    def rejected_terms(self) -> frozenset[str]:
        """The classes, relations and attributes that the user has ever rejected in some photo."""
        return self.index.cached("rejected terms", lambda: frozenset(self.index.values("rejected")))

    def lacking_attributes(self) -> Mask:
        """The photos that the attribute model has not seen, such as those of an older library until its next ingest."""
        index, (kind, value) = self.index, WITH_ATTRIBUTES
        return index.cached("no attributes", lambda: index.shown & ~index.mask(index.postings(kind, [value]).photo))

    def individuals(self, entity: Entity) -> Individuals:
        return self.index.cached(entity, lambda: self._individuals(entity))

    def sightings(self, entity: Entity) -> tuple[Positions, Scores]:
        """The photos and scores of `individuals`, but maybe with repeats, which is far quicker for a relation."""
        last = entity.links[-1] if entity.links else None
        if isinstance(last, Link) and not last.negated and not last.assumed:
            edges = self._joining(entity.with_links(*entity.links[:-1]), last)
            return self.index.photos_of(edges.source), edges.score
        found = self.individuals(entity)
        return found.photo, found.score

    def edges(self, predicates: tuple[str, ...], inverse: bool = False, within: Mask | None = None) -> Edges:
        """Those of the photos `within`, and maybe of others."""
        every = self.index.cached(("edges", predicates), lambda: self._edges(predicates))
        edges: Edges = every
        if within is not None and np.count_nonzero(within) < _WORTH_NARROWING * min(len(within), len(every.score)):
            edges = every.of(np.flatnonzero(within))
        return Edges(edges.target, edges.source, edges.score) if inverse else edges

    def _edges(self, predicates: tuple[str, ...]) -> _EdgesByPhoto:
        found = self.index.relations(predicates)
        first = self.index.first_thing[found.photo]
        edges = Edges(
            (first + found.subject_slot).astype(np.int32), (first + found.object_slot).astype(np.int32), found.score
        )
        if len(predicates) > 1:
            edges = edges.at(np.argsort(found.photo, kind="stable"))
        starts = np.bincount(found.photo + 1, minlength=self.index.size + 1).cumsum(dtype=np.int32)
        return _EdgesByPhoto(edges.source, edges.target, edges.score, starts)

    def grades(self, entity: Entity) -> NDArray[np.uint8]:
        """For every thing in the library, its score as that entity in 255ths, or 0."""

        def spread() -> NDArray[np.uint8]:
            found, grades = self.individuals(entity), np.zeros(self.index.first_thing[-1], np.uint8)
            grades[found.thing] = np.ceil(found.score * 255)
            return grades

        return self.index.cached(("grades", entity), spread)

    def _weighed(self, weighed: Weighed) -> Mask:
        each, least = weights(weighed)
        held = (np.float32(weight) * self.photos(fact) for weight, fact in zip(each, weighed.facts, strict=True))
        look = self.looks.scores(weighed.look.text, weighed.look.noun)
        likely = (sum(held, look) >= least) & self.photos(weighed.required)
        for veto in weighed.vetoes:
            if terms := veto.terms & self.rejected_terms():
                likely &= ~self.index.mask(self.index.postings("rejected", terms).photo) | self.photos(veto.unless)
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

    def lead(self, side: Side, subjects: Individuals) -> NDArray[np.int32]:
        """How far each subject is to that side of the furthest target, in `FULL_WIDTH`ths. Negative if none."""
        targets, sign = self.individuals(side.target).boxed(), np.int32(1 if side.side == "left" else -1)
        furthest = np.full(self.index.size, -2 * NO_BOX, np.int32)
        np.maximum.at(furthest, targets.photo, sign * targets.x)
        return np.where(subjects.x == NO_BOX, -NO_BOX, furthest[subjects.photo] - sign * subjects.x)

    def _individuals(self, entity: Entity) -> Individuals:
        if not entity.links:
            return self._with_traits(entity) if entity.traits else self._of_kinds(entity)
        *earlier, link = entity.links
        subjects = self.individuals(entity.with_links(*earlier))
        match link:
            case Side():
                strength = (self.lead(link, subjects) > side_margin(entity, link) * FULL_WIDTH).astype(np.float32)
            case Link():
                strength = self._link_scores(entity.with_links(*earlier), link, subjects)
            case _:
                assert_never(link)
        if link.negated:
            for unknown in undecided(link):
                strength = strength + self.photos(unknown)[subjects.photo]
            return subjects.where(strength == 0)
        return replace(subjects, score=np.minimum(subjects.score, strength)).where(strength > 0)

    def _link_scores(self, subject: Entity, link: Link, subjects: Individuals) -> Scores:
        if link.assumed:
            return self.index.best(*self.sightings(link.target))[subjects.photo]
        edges, best = self._joining(subject, link), np.zeros(self.index.first_thing[-1], np.float32)
        np.maximum.at(best, edges.source, edges.score)
        return best[subjects.thing]

    def _joining(self, subject: Entity, link: Link) -> Edges:
        """The link's edges that run from such a subject to such a target."""
        return self.index.cached((subject, link), lambda: self._join(subject, link))

    def _join(self, subject: Entity, link: Link) -> Edges:
        with_both = self.photos(And(tuple(Shows(end.bare) for end in (subject, link.target) if end.kinds or end.named)))
        edges = self.edges(tuple(predicate.name for predicate in link.predicates), link.inverse, with_both)
        for entity, end in ((link.target, "target"), (subject, "source")):
            if entity != Entity():
                grades = self.grades(entity).take(getattr(edges, end))
                at = np.flatnonzero(grades > 0)
                edges = edges.at(at)
                edges = replace(edges, score=np.minimum(edges.score, grades.take(at) / np.float32(255)))
        return edges

    def _with_traits(self, entity: Entity) -> Individuals:
        *earlier, trait = entity.traits
        found = self.individuals(entity.with_traits(*earlier))
        match trait:
            case Looks():
                alike = self.looks.of_things(trait, found.photo, found.thing) >= cut_off(trait, of_thing=True)
                return found.where(alike | self.photos(trait.in_text)[found.photo])
            case Attribute(terms, negated):
                strength = self._attribute_scores(tuple(term.name for term in terms), found)
                if self.lacking_attributes().any():
                    strength = np.maximum(strength, self._by_stand_ins(stand_ins(entity, trait), found))
                if negated:
                    return found.where(strength == 0)
                return replace(found, score=np.minimum(found.score, strength)).where(strength > 0)
        assert_never(trait)

    def _attribute_scores(self, names: tuple[str, ...], found: Individuals) -> Scores:
        """Each one's best score for any of the attributes, or 0."""

        def read(name: str) -> _ScoredThings:
            having = self.index.things([name], "attribute")
            return _ScoredThings((self.index.first_thing[having.photo] + having.slot).astype(np.int32), having.score)

        best = np.zeros(len(found.thing), np.float32)
        for name in names:
            having = self.index.cached(("having", name), partial(read, name))
            every = np.zeros(self.index.first_thing[-1], np.float32)
            every[having.thing] = having.score
            np.maximum(best, every.take(found.thing), out=best)
        return best

    def identified(self, named: FieldIn) -> Positions:
        """The things that are one of these individuals."""
        found = self.index.things(filter(None, map(person_key, named.values)), "identified")
        return self.index.first_thing[found.photo] + found.slot

    def _by_stand_ins(self, looks: list[Looks], found: Individuals) -> Scores:
        unseen, alike = self.lacking_attributes()[found.photo], np.zeros(len(found.photo), bool)
        for look in looks if unseen.any() else ():
            alike |= self.looks.scores(look.text, look.noun)[found.photo] >= cut_off(look)
        return (alike & unseen) * np.float32(LIKELY_ATTRIBUTE)

    def _of_kinds(self, entity: Entity) -> Individuals:
        if entity.named:
            anybody = self.individuals(replace(entity, named=None))
            return anybody.where(np.isin(anybody.thing, self.identified(entity.named), kind="table"))
        found = self.index.things([kind.name for kind in entity.kinds] or ["Thing"])
        things = self.index.first_thing[found.photo] + found.slot
        once = np.unique(things, return_index=True)[1] if len(entity.kinds) > 1 else slice(None)
        return Individuals(found.photo[once], things[once], found.centre_x[once], found.score[once])
