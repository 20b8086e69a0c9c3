"""How probable each condition is of each photo, from the facts' scores and from hints too weak to be facts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from kg.search.english.lexicon import Lexicon
from kg.search.evaluate.by_index import Individuals, Matcher
from kg.search.index.reader import Postings, Scores
from kg.search.index.writer import FULL_WIDTH
from kg.search.query import SIDE_MARGIN, And, Condition, Count, Entity, Link, Not, Or, Shows, Side, conjuncts, is_visual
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
    kind: Literal["thing", "relation", "count", "absence", "position", "either"]
    probability: Scores
    """Between `FLOOR` and 1."""
    ends: tuple[Scores, ...] = ()
    """Of a relation or a position: the probabilities that its subject, and its object, are there at all."""
    assumed: bool = False
    """Of a relation: its object is the whole scene, so having both ends is enough to match."""


class Likelihood:
    def __init__(self, matcher: Matcher, lexicon: Lexicon) -> None:
        self._matcher, self._corpus, self._lexicon = matcher, matcher.corpus, lexicon

    def leaves(self, condition: Condition) -> list[Leaf]:
        """One for each thing, relation, count, absence or position that must hold. Filters have none."""
        return [leaf for part in conjuncts(condition) if is_visual(part) for leaf in self._leaves(part)]

    def _leaves(self, condition: Condition) -> list[Leaf]:
        match condition:
            case Shows(entity):
                return self._links(entity) or [Leaf("thing", self._presence(entity.kinds))]
            case Count(entity, least, most):
                counted = self._corpus.remember(condition, lambda: _floored(self._count(entity, least, most)))
                return [Leaf("count", counted), *(self._links(entity) if least else [])]
            case Not(part):
                return [Leaf("absence", _floored(1 - _SUREST * self._overall(part)))]
            case Or(parts):
                return [Leaf("either", np.maximum.reduce([self._overall(part) for part in parts]))]
            case And(parts):
                return [leaf for part in parts for leaf in self._leaves(part)]
        return [Leaf("thing", _floored(self._matcher.photos(condition).astype(np.float32)))]

    def _overall(self, condition: Condition) -> Scores:
        each = [np.minimum(*leaf.ends) if leaf.assumed else leaf.probability for leaf in self._leaves(condition)]
        return np.minimum.reduce(each)

    def _presence(self, kinds: tuple[Term, ...]) -> Scores:
        def compute() -> Scores:
            found = self._matcher.individuals(Entity(kinds))
            return _floored(np.maximum(self._corpus.best(found.photo, found.score), self._hinted(kinds)))

        return self._corpus.remember(("presence", kinds), compute) if kinds else np.ones(self._corpus.size, np.float32)

    def _hinted(self, kinds: tuple[Term, ...]) -> Scores:
        def compute() -> Scores:
            hints = self._corpus.postings("hinted-class", self._lexicon.kinds_of(kinds))
            return self._corpus.best(hints.photo, hints.score)

        return self._corpus.remember(("hinted", kinds), compute)

    def _hints(self, kind: str, values: Iterable[str]) -> Postings:
        wanted = frozenset(values)
        return self._corpus.remember((kind, wanted), lambda: self._corpus.postings(kind, wanted))

    def _links(self, entity: Entity) -> list[Leaf]:
        leaves = []
        for link in entity.links:
            kinds = link.target.kinds
            ends = self._presence(entity.kinds), self._presence(kinds)
            if link.negated:
                held = self._overall(Shows(Entity(entity.kinds, (replace(link, negated=False),))))
                leaves.append(Leaf("absence", _floored(ends[0] * (1 - _SUREST * held))))
                continue
            if isinstance(link, Side):
                leaves.append(Leaf("position", _floored(self._side(entity.kinds, link)), ends))
            else:
                subject, target = (kinds, entity.kinds) if link.inverse else (entity.kinds, kinds)
                leaves.append(Leaf("relation", self._relation(subject, link.predicates, target), ends, link.assumed))
            leaves += self._links(link.target)
        return leaves

    def _relation(self, subject: tuple[Term, ...], predicates: tuple[Term, ...], target: tuple[Term, ...]) -> Scores:
        def compute() -> Scores:
            best = self._stated(subject, predicates, target)
            # A child may well ride the bike where a person does, and there may be a child.
            broad_subject, broad_target = self._broader(subject), self._broader(target)
            if (broad_subject, broad_target) != (subject, target):
                broadly = self._stated(broad_subject, predicates, broad_target)
                for kinds in {subject, target} - {broad_subject, broad_target}:
                    broadly *= self._presence(kinds)
                best = np.maximum(best, broadly)
            return _floored(best)

        return self._corpus.remember(("relation", subject, predicates, target), compute)

    def _broader(self, kinds: tuple[Term, ...]) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(self._lexicon.boxed_ancestor(kind) or kind for kind in kinds))

    def _stated(self, subject: tuple[Term, ...], predicates: tuple[Term, ...], target: tuple[Term, ...]) -> Scores:
        """The score of the best fact, else of the best hint, in either direction that the ontology allows."""
        lexicon = self._lexicon
        facts = self._corpus.best(*self._matcher.sightings(Entity(subject, (Link(predicates, Entity(target)),))))
        names = lexicon.kinds_of(predicates)
        hints = self._hinted_relation(subject, names, target)
        if inverses := [lexicon.relations[lexicon.inverses[name]] for name in names & lexicon.inverses.keys()]:
            hints = np.maximum(hints, self._hinted_relation(target, lexicon.kinds_of(inverses), subject))
        return np.where(facts > 0, facts, hints)

    def _hinted_relation(self, subject: tuple[Term, ...], names: set[str], target: tuple[Term, ...]) -> Scores:
        corpus, kinds_of = self._corpus, self._lexicon.kinds_of
        if target:
            hints = self._hints("hinted-link", (f"{name} {kind}" for kind in kinds_of(target) for name in names))
        else:
            hints = self._hints("hinted-verb", names)
        if not subject:
            return corpus.best(hints.photo, hints.score)
        is_subject = corpus.remember(
            ("class terms", subject), lambda: _table(corpus.term_ids("class", kinds_of(subject)))
        )
        kept = np.flatnonzero(is_subject.take(hints.a, mode="clip"))
        return corpus.best(hints.photo.take(kept), hints.score.take(kept))

    def _count(self, entity: Entity, least: int, most: int | None) -> Scores:
        """The `least` likeliest individuals are all real, and none beyond the `most` likeliest is."""
        found, ranks = self._ranked(entity)
        size = self._corpus.size
        counts = np.bincount(found.photo, minlength=size)
        unboxed = self._hinted(entity.kinds) if entity.kinds and not entity.links else np.float32(0)
        shortfall = np.maximum(least - counts, 0).astype(np.float32)
        log = shortfall * np.float32(np.log(_MISSED))
        log += (counts == 0) * np.log(np.maximum(unboxed, 0.02)) * bool(least)
        surplus = ranks >= (np.inf if most is None else most)
        each = np.where(ranks < least, found.score, 1 - _SUREST * found.score * surplus)
        return np.exp(log + np.bincount(found.photo, np.log(each), size)).astype(np.float32)

    def _ranked(self, entity: Entity) -> tuple[Individuals, NDArray[np.intp]]:
        """Those with boxes, and the rank of each among those of its photo, likeliest first."""
        found = self._matcher.individuals(entity).boxed()
        if entity.links or len(entity.kinds) > 1:
            order = np.lexsort((-found.score, found.photo))
            found = Individuals(found.photo[order], found.thing[order], found.x[order], found.score[order])
        counts = np.bincount(found.photo, minlength=self._corpus.size)
        return found, np.arange(len(found.photo)) - (np.cumsum(counts) - counts)[found.photo]

    def _side(self, kinds: tuple[Term, ...], side: Side) -> Scores:
        corpus = self._corpus
        targets, ranks = self._ranked(Entity(side.target.kinds))
        subjects = self._matcher.individuals(Entity(kinds)).boxed()
        subjects = subjects.where(corpus.mask(targets.photo)[subjects.photo])
        best = np.zeros(corpus.size, np.float32)
        for rank in range(_SIDE_TARGETS):
            target = targets.where(ranks == rank)
            x, score = np.zeros((2, corpus.size), np.float32)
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
