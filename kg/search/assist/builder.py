"""The subject, predicate, object builder: for each slot, what the library holds given the other two.

It edits one part of a search, the first that its slots can state, and leaves the rest as it is.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from kg.search.assist.common_values import thing_condition
from kg.search.context import SearchContext
from kg.search.english.labels import participle
from kg.search.english.prepositions import link_for
from kg.search.errors import SearchError
from kg.search.index.postings import Mask, Positions
from kg.search.query import EVERY_PHOTO, Condition, Entity, Link, Query, Shows, all_of, conjuncts, leaves
from kg.search.query_json import to_json
from kg.search.results import Builder, BuilderOption, SlotChoice
from kg.search.text import key_of
from ontology.vocabulary import Term


@dataclass(frozen=True)
class _Slots:
    subject: Term | None = None
    predicate: Term | None = None
    target: Term | None = None


def build(
    context: SearchContext, search: Query, subject: str | None, predicate: str | None, target: str | None
) -> Builder:
    """Each slot is a term's name or any word for it. If all are None, they are read from `search`."""
    lexicon = context.lexicon
    chosen, rest = _split(context, search)
    if (subject, predicate, target) != (None, None, None):
        chosen = _Slots(
            _term(lexicon.classes, lexicon.nouns, subject, "thing"),
            _term(lexicon.relations, lexicon.verbs, predicate, "relation"),
            _term(lexicon.classes, lexicon.nouns, target, "thing"),
        )
    held = [lexicon.classes[name] for name in photo_counts(context, "class", lexicon.classes)]
    context.names.prefetch(key_of(word) for kind in held for word in (kind.label, kind.plural) if word)
    choices = _Choices(context, chosen, rest)
    query = choices.search_with(_condition(context, chosen)[0])
    return Builder(
        _sorted(choices.ends(of_object=False)),
        _sorted(choices.predicates()),
        _sorted(choices.ends(of_object=True)),
        context.describe(query),
        to_json(query),
        context.matcher.count(query.condition),
        {
            "subject": _choice(chosen.subject),
            "predicate": _choice(chosen.predicate, participle),
            "object": _choice(chosen.target),
        },
    )


def photo_counts(context: SearchContext, kind: str, terms: Iterable[str]) -> dict[str, int]:
    """For each class or each relation, in how many photos it is. Those in none are left out."""

    def count_all() -> dict[str, int]:
        index = context.index
        return {name: index.frames.count_sorted(index.having(kind, [name])) for name in index.values(kind)}

    counts = context.index.cached(("photo counts", kind), count_all)
    return {name: counts[name] for name in terms if counts.get(name)}


def _condition(context: SearchContext, slots: _Slots) -> tuple[Condition, bool]:
    """What the slots mean, which is what their words would, and whether that is just the class or relation named."""
    if slots.predicate is None and not (slots.subject and slots.target):
        kind = slots.subject or slots.target
        condition = thing_condition(context, kind) if kind else EVERY_PHOTO
        return condition, isinstance(condition, Shows)
    subject, target = _entity(slots.subject), _entity(slots.target)
    predicate = slots.predicate or context.lexicon.relations["relatedTo"]
    link = link_for(subject.kinds, predicate, target, context.lexicon)
    return Shows(subject.with_links(link)), link == Link((predicate,), target)


def _split(context: SearchContext, search: Query) -> tuple[_Slots, Query]:
    """The slots that state a part of the search, and the search without that part."""
    parts = conjuncts(search.condition)
    for part in parts:
        for slots in _possible_slots(context, part):
            if _condition(context, slots)[0] == part:
                return slots, Query(all_of(other for other in parts if other != part))
    return _Slots(), Query(search.condition)


def _possible_slots(context: SearchContext, part: Condition) -> Iterator[_Slots]:
    first = next(leaves(part), None)
    if not isinstance(first, Shows):
        return
    subject, link = next(iter(first.entity.kinds), None), next(iter(first.entity.links), None)
    if link is None:
        yield _Slots(subject)
    elif isinstance(link, Link):
        # A word such as "with" stands for several relations, and need not be among them.
        for predicate in (None, *link.predicates, *context.lexicon.relations.values()):
            yield _Slots(subject, predicate, next(iter(link.target.kinds), None))


class _Choices:
    """What each slot could hold, counted among the photos that the rest of the search leaves."""

    def __init__(self, context: SearchContext, chosen: _Slots, rest: Query) -> None:
        self._context, self._chosen, self._rest = context, chosen, rest
        self._within = None if rest.condition == EVERY_PHOTO else context.matcher.photos(rest.condition)

    def search_with(self, part: Condition) -> Query:
        return Query(all_of([part, self._rest.condition]))

    def predicates(self) -> Iterator[BuilderOption]:
        context, chosen, relations = self._context, self._chosen, self._context.lexicon.relations
        sources, targets = self._things(chosen.subject), self._things(chosen.target)
        among = self._photos_with(chosen.subject, chosen.target)
        for name, count in photo_counts(context, "relation", relations.keys() - {"relatedTo"}).items():
            if chosen.subject or chosen.target or self._within is not None:
                edges = context.matcher.things.edges(name, among=among)
                count = self._count(edges.postings.photo[sources[edges.source] & targets[edges.target]])
            if count:
                term = relations[name]
                yield self._option(participle(term), "relation", term, count, replace(chosen, predicate=term))

    def ends(self, of_object: bool) -> Iterator[BuilderOption]:
        context, chosen, index = self._context, self._chosen, self._context.index
        other, related = chosen.subject if of_object else chosen.target, None
        if other or chosen.predicate:
            predicate = chosen.predicate.name if chosen.predicate else "relatedTo"
            edges = context.matcher.things.edges(predicate, of_object, self._photos_with(other))
            related = np.zeros(index.first_thing[-1], bool)
            related[edges.source[self._things(other)[edges.target]]] = True
        for name, count in photo_counts(context, "class", context.lexicon.classes.keys() - {"Thing"}).items():
            if related is not None:
                found = index.things([name])
                count = self._count(found.photo[related[index.first_thing[found.photo] + found.slot]])
            elif self._within is not None:
                count = self._count(index.having("class", [name]))
            if count:
                term = context.lexicon.classes[name]
                slots = replace(chosen, target=term) if of_object else replace(chosen, subject=term)
                yield self._option(term.label, "thing", term, count, slots)

    def _option(self, label: str, kind: str, term: Term, count: int, slots: _Slots) -> BuilderOption:
        """`count` is of the very class or relation, and was far quicker to find than by evaluating each option."""
        part, literal = _condition(self._context, slots)
        query = self.search_with(part)
        count = count if literal else self._context.matcher.count(query.condition)
        words = tuple(dict.fromkeys(filter(None, (term.label, term.plural, *term.words))))
        sentence = self._context.describe(query)
        return BuilderOption(label, kind, sentence, to_json(query), count, name=term.name, words=words)

    def _photos_with(self, *kinds: Term | None) -> Mask:
        return self._context.matcher.photos(all_of([*(Shows(_entity(k)) for k in kinds if k), self._rest.condition]))

    def _things(self, kind: Term | None) -> Mask:
        """Which of all the things in the library are of this kind."""
        if kind is None:
            return np.ones(self._context.index.first_thing[-1], bool)
        return self._context.matcher.things.grades(_entity(kind)) > 0

    def _count(self, photos: Positions) -> int:
        return self._context.index.frames.count_sorted(photos if self._within is None else photos[self._within[photos]])


def _term(by_name: Mapping[str, Term], by_word: Mapping[str, Term], given: str | None, kind: str) -> Term | None:
    if not given:
        return None
    if term := by_name.get(given) or by_word.get(key_of(given)):
        return term
    raise SearchError(f"The vocabulary has no {kind} called “{given[:100]}”.")


def _choice(term: Term | None, label: Callable[[Term], str] = lambda term: term.label) -> SlotChoice | None:
    return SlotChoice(term.name, label(term)) if term else None


def _entity(kind: Term | None) -> Entity:
    return Entity((kind,) if kind else ())


def _sorted(options: Iterable[BuilderOption]) -> tuple[BuilderOption, ...]:
    return tuple(sorted((one for one in options if one.count), key=lambda one: (-one.count, one.label)))
