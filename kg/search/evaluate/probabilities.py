"""How probable each condition is of each photo, from the facts' scores and from hints too weak to be facts."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal, assert_never

import numpy as np
from numpy.typing import NDArray

from kg.search.evaluate.by_index import Matcher
from kg.search.evaluate.look_scores import LOWEST, cut_off
from kg.search.evaluate.things import Individuals, ThingMatcher
from kg.search.index.postings import HintPostings, Positions, Scores
from kg.search.index.schema import FULL_WIDTH
from kg.search.query import (
    SIDE_MARGIN,
    And,
    Attribute,
    Condition,
    Count,
    Entity,
    Filter,
    Link,
    Looks,
    Not,
    Or,
    Shows,
    Side,
    Weighed,
    conjuncts,
    is_visual,
)
from kg.search.taxonomy import Taxonomy
from kg.search.weighing import without_looks
from ontology.vocabulary import Term

FLOOR = 0.002
"""The probability of what nothing speaks for."""
_MISSED = 0.08
"""That there is one more individual than was boxed."""
_SUREST = 0.97
"""A detector's 1.0 is still wrong now and then."""
_SIDE_SOFTNESS = 0.04
_SIDE_TARGETS = 3
"""Of each photo's targets, so many of the likeliest are tried."""


@dataclass(frozen=True)
class Leaf:
    """How probable one part of a query is of each photo."""

    kind: Literal["thing", "relation", "count", "absence", "position", "either", "attribute", "look"]
    probability: Scores
    """Above 0, and at most 1."""
    ends: tuple[Scores, ...] = ()
    """Of a relation or a position: the probabilities that its subject, and its object, are there at all."""
    assumed: bool = False
    """Of a relation: its object is the whole scene, so having both ends is enough to match."""

    def of(self, photos: Positions) -> Leaf:
        ends = tuple(end.take(photos) for end in self.ends)
        return replace(self, probability=self.probability.take(photos), ends=ends)


def leaves_of(matcher: Matcher, taxonomy: Taxonomy, condition: Condition, photos: Positions) -> list[Leaf]:
    """For these photos, which are in order."""
    things = matcher.things_among(photos)
    leaves = _Likelihood(things, taxonomy).leaves(condition)
    return leaves if things.index.size == len(photos) else [leaf.of(photos) for leaf in leaves]


class _Likelihood:
    """Works out the `Leaf`s of a condition."""

    def __init__(self, matcher: ThingMatcher, taxonomy: Taxonomy) -> None:
        self._matcher, self._index, self._taxonomy = matcher, matcher.index, taxonomy

    def leaves(self, condition: Condition) -> list[Leaf]:
        """One for each thing, trait, relation, count, absence or position that must hold. Filters have none."""
        return [leaf for part in conjuncts(condition) if is_visual(part) for leaf in self._leaves(part)]

    def _leaves(self, condition: Condition) -> list[Leaf]:
        match condition:
            case Shows(entity):
                return [*(self._links(entity) or [Leaf("thing", self._presence(entity.bare))]), *self._traits(entity)]
            case Count(entity, least, most):
                counted = self._index.cached(condition, lambda: _floored(self._count(entity, least, most)))
                return [Leaf("count", counted), *(self._links(entity) + self._traits(entity) if least else [])]
            case Not(part):
                return [Leaf("absence", _floored(1 - _SUREST * self._overall(part)))]
            case Or(parts):
                return [Leaf("either", np.maximum.reduce([self._overall(part) for part in parts]))]
            case And(parts):
                return [leaf for part in parts for leaf in self._leaves(part)]
            case Looks():
                scores = self._matcher.look_scores(condition)
                return [self._look(condition, scores - np.float32(cut_off(condition)))]
            case Weighed(part):
                return self._leaves(without_looks(part))
            case Filter():
                return [Leaf("thing", _floored(self._matcher.photos(condition).astype(np.float32)))]
        assert_never(condition)

    def _overall(self, condition: Condition) -> Scores:
        each = [np.minimum(*leaf.ends) if leaf.assumed else leaf.probability for leaf in self._leaves(condition)]
        return np.minimum.reduce([np.ones(self._index.size, np.float32), *each])

    def _look(self, look: Looks, odds: Scores) -> Leaf:
        odds = np.clip(odds, -30, 30)
        return Leaf("look", np.where(self._matcher.photos(look.in_text), np.float32(1), 1 / (1 + np.exp(-odds))))

    def _traits(self, entity: Entity) -> list[Leaf]:
        return [
            self._thing_look(entity.bare, trait) if isinstance(trait, Looks) else self._attribute(entity.bare, trait)
            for trait in entity.traits
        ]

    def _thing_look(self, entity: Entity, look: Looks) -> Leaf:
        """By the likest such thing, or by the photo where the graph has none."""
        found = self._matcher.individuals(entity)
        best = np.where(self._index.mask(found.photo), np.float32(LOWEST), self._matcher.look_scores(look))
        np.maximum.at(best, found.photo, self._matcher.look_scores_of(look, found))
        odds = best - np.float32(cut_off(look, of_thing=True))
        return self._look(look, odds)

    def _attribute(self, entity: Entity, attribute: Attribute) -> Leaf:
        def compute() -> Scores:
            found = self._matcher.individuals(entity.with_traits(Attribute(attribute.terms)))
            each = (self._index.hints("hinted-attribute", [term.name]) for term in attribute.terms)
            stated = self._index.best(found.photo, found.score)
            return _floored(reduce(np.maximum, (self._of(entity.kinds, hints) for hints in each), stated))

        held = self._index.cached(("attribute", entity, attribute.terms), compute)
        return Leaf("absence", 1 - _SUREST * held) if attribute.negated else Leaf("attribute", held)

    def _presence(self, entity: Entity) -> Scores:
        """That an entity without links is there."""

        def compute() -> Scores:
            found = self._matcher.individuals(entity)
            return _floored(np.maximum(self._index.best(found.photo, found.score), self._hinted(entity.kinds)))

        if entity == Entity():
            return np.ones(self._index.size, np.float32)
        return self._index.cached(("presence", entity), compute)

    def _hinted(self, kinds: tuple[Term, ...]) -> Scores:
        def compute() -> Scores:
            hints = self._index.postings("hinted-class", self._taxonomy.kinds_of(kinds))
            return self._index.best(hints.photo, hints.score)

        return self._index.cached(("hinted", kinds), compute)

    def _links(self, entity: Entity) -> list[Leaf]:
        leaves, own = [], entity.bare
        for link in entity.links:
            other = link.target.bare
            ends = self._presence(own), self._presence(other)
            if link.negated:
                held = self._overall(Shows(entity.with_links(replace(link, negated=False))))
                leaves.append(Leaf("absence", _floored(ends[0] * (1 - _SUREST * held))))
                continue
            match link:
                case Side():
                    leaves.append(Leaf("position", _floored(self._side(own, link)), ends))
                case Link():
                    subject, target = (other, own) if link.inverse else (own, other)
                    leaves.append(
                        Leaf("relation", self._relation(subject, link.predicates, target), ends, link.assumed)
                    )
                case _:
                    assert_never(link)
            leaves += self._links(link.target) + self._traits(link.target)
        return leaves

    def _relation(self, subject: Entity, predicates: tuple[Term, ...], target: Entity) -> Scores:
        def compute() -> Scores:
            best = self._stated(subject, predicates, target)
            # A child may well ride the bike where a person does, and there may be a child.
            broad_subject, broad_target = self._broader(subject), self._broader(target)
            if (broad_subject, broad_target) != (subject, target):
                broadly = self._stated(broad_subject, predicates, broad_target)
                for narrow in {subject, target} - {broad_subject, broad_target}:
                    broadly *= self._could_be(narrow) if narrow.named else self._presence(narrow)
                best = np.maximum(best, broadly)
            return _floored(best)

        return self._index.cached(("relation", subject, predicates, target), compute)

    def _broader(self, entity: Entity) -> Entity:
        kinds = dict.fromkeys(self._taxonomy.boxed_ancestor(kind) or kind for kind in entity.kinds)
        return replace(entity, kinds=tuple(kinds), named=None)

    def _could_be(self, named: Entity) -> Scores:
        """That what somebody in the photo does is done by this individual. Likelier where their box is not known."""
        return np.where(self._matcher.photos(Shows(named)), np.float32(_MISSED), np.float32(0.5))

    def _stated(self, subject: Entity, predicates: tuple[Term, ...], target: Entity) -> Scores:
        """The score of the best fact, else of the best hint, in either direction that the ontology allows."""
        taxonomy = self._taxonomy
        facts = self._index.best(*self._matcher.sightings(subject.with_links(Link(predicates, target))))
        if facts.all():
            return facts
        names = taxonomy.kinds_of(predicates)
        hints = self._hinted_relation(subject.kinds, names, target.kinds)
        if inverses := [taxonomy.relations[taxonomy.inverses[name]] for name in names & taxonomy.inverses.keys()]:
            hints = np.maximum(hints, self._hinted_relation(target.kinds, taxonomy.kinds_of(inverses), subject.kinds))
        return np.where(facts > 0, facts, hints)

    def _hinted_relation(self, subject: tuple[Term, ...], names: set[str], target: tuple[Term, ...]) -> Scores:
        kinds_of = self._taxonomy.kinds_of
        if target:
            hints = self._index.hints("hinted-link", (f"{name} {kind}" for kind in kinds_of(target) for name in names))
        else:
            hints = self._index.hints("hinted-verb", names)
        return self._of(subject, hints)

    def _of(self, subject: tuple[Term, ...], hints: HintPostings) -> Scores:
        """Each photo's best hint that is about a thing of these kinds."""
        index, kinds_of = self._index, self._taxonomy.kinds_of
        if not subject:
            return index.best(hints.photo, hints.score)
        whole = self._matcher.library.index
        is_subject = whole.cached(("class terms", subject), lambda: _table(whole.term_ids("class", kinds_of(subject))))
        kept = hints.at(np.flatnonzero(is_subject.take(hints.subject_class, mode="clip")))
        return index.best(kept.photo, kept.score)

    def _count(self, entity: Entity, least: int, most: int | None) -> Scores:
        """The `least` likeliest individuals are all real, and none beyond the `most` likeliest is."""
        found, ranks = self._ranked(entity)
        size = self._index.size
        counts = np.bincount(found.photo, minlength=size)
        unboxed = self._hinted(entity.kinds) if entity.kinds and entity == entity.bare else np.float32(0)
        shortfall = np.maximum(least - counts, 0).astype(np.float32)
        log = shortfall * np.float32(np.log(_MISSED))
        log += (counts == 0) * np.log(np.maximum(unboxed, 0.02)) * bool(least)
        surplus = ranks >= (np.inf if most is None else most)
        each = np.where(ranks < least, found.score, 1 - _SUREST * found.score * surplus)
        return np.exp(log + np.bincount(found.photo, np.log(each), size)).astype(np.float32)

    def _ranked(self, entity: Entity) -> tuple[Individuals, NDArray[np.intp]]:
        """Those with boxes, and the rank of each among those of its photo, likeliest first."""
        found = self._matcher.individuals(entity).boxed()
        if entity.links or entity.traits or len(entity.kinds) > 1:
            found = found.at(np.lexsort((-found.score, found.photo)))
        counts = np.bincount(found.photo, minlength=self._index.size)
        return found, np.arange(len(found.photo)) - (np.cumsum(counts) - counts)[found.photo]

    def _side(self, subject: Entity, side: Side) -> Scores:
        index = self._index
        targets, ranks = self._ranked(side.target.bare)
        subjects = self._matcher.individuals(subject).boxed()
        subjects = subjects.where(index.mask(targets.photo)[subjects.photo])
        best = np.zeros(index.size, np.float32)
        for rank in range(_SIDE_TARGETS):
            target = targets.where(ranks == rank)
            x, score = np.zeros((2, index.size), np.float32)
            x[target.photo], score[target.photo] = target.x, target.score
            lead = (x[subjects.photo] - subjects.x) * np.float32((1 if side.side == "left" else -1) / FULL_WIDTH)
            beside = 1 / (1 + np.exp((np.float32(SIDE_MARGIN) - lead) / np.float32(_SIDE_SOFTNESS)))
            # Even a pair the wrong way round is a nearer miss than no pair.
            np.maximum.at(best, subjects.photo, np.maximum(beside, 0.01) * subjects.score * score[subjects.photo])
        return best


def _table(ids: list[int]) -> NDArray[np.bool_]:
    """True at those ids. Its last entry stands for all higher ones."""
    table = np.zeros(max(ids, default=0) + 2, bool)
    table[ids] = True
    return table


def _floored(probability: Scores) -> Scores:
    return np.maximum(probability, np.float32(FLOOR))
