"""The subject, predicate, object builder: for each slot, what the library holds given the other two."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import numpy as np

from kg.search.context import SearchContext
from kg.search.english.prepositions import link_for
from kg.search.errors import SearchError
from kg.search.index.reader import Mask, Positions
from kg.search.query import Entity, Link
from kg.search.results import Builder, Option
from ontology.vocabulary import Term


def build(context: SearchContext, subject: str | None, predicate: str | None, target: str | None) -> Builder:
    lexicon = context.lexicon
    slots = _Slots(
        context, _term(lexicon.classes, subject), _term(lexicon.relations, predicate), _term(lexicon.classes, target)
    )
    sentence = slots.sentence(slots.subject, slots.predicate, slots.target)
    return Builder(slots.ends(False), slots.predicates(), slots.ends(True), sentence, context.count(sentence))


def photo_counts(context: SearchContext, kind: str, terms: Iterable[str]) -> dict[str, int]:
    """For each class or each relation, in how many photos it is. Those in none are left out."""

    def count_all() -> dict[str, int]:
        return {name: _distinct(context.corpus.postings(kind, [name]).photo) for name in context.corpus.values(kind)}

    counts = context.corpus.remember(("photo counts", kind), count_all)
    return {name: counts[name] for name in terms if counts.get(name)}


class _Slots:
    def __init__(
        self, context: SearchContext, subject: Term | None, predicate: Term | None, target: Term | None
    ) -> None:
        self._context, self._lexicon, self._matcher = context, context.lexicon, context.matcher
        self.subject, self.predicate, self.target = subject, predicate, target

    def sentence(self, subject: Term | None, predicate: Term | None, target: Term | None) -> str:
        ends = [self._context.thing_phrase(end) if end else "" for end in (subject, target)]
        if predicate is None and not all(ends):
            return "".join(ends)
        verb = predicate.participle or predicate.label if predicate else "related to"
        return f"{ends[0] or 'something'} {verb} {ends[1] or 'something'}"

    def predicates(self) -> tuple[Option, ...]:
        matcher, options = self._matcher, []
        held = photo_counts(self._context, "relation", self._lexicon.relations.keys() - {"relatedTo"})
        sources, targets = self._things(self.subject), self._things(self.target)
        for name, count in held.items():
            predicate = self._lexicon.relations[name]
            if self.subject or self.target:
                edges = matcher.edges((name,))
                count = _distinct(matcher.corpus.photos_of(edges.source[sources[edges.source] & targets[edges.target]]))
            label = predicate.participle or predicate.label
            options.append(self._option(label, "relation", name, count, self.subject, predicate, self.target))
        return _sorted(options)

    def ends(self, of_object: bool) -> tuple[Option, ...]:
        other, corpus, options = self.subject if of_object else self.target, self._context.corpus, []
        related = None
        if other or self.predicate:
            edges = self._matcher.edges((self.predicate.name if self.predicate else "relatedTo",), inverse=of_object)
            fits = self._things(other)[edges.target]
            related = np.zeros(corpus.first_thing[-1], bool)
            related[edges.source[fits]] = True
        for name, count in photo_counts(self._context, "class", self._lexicon.classes.keys() - {"Thing"}).items():
            if related is not None:
                found = corpus.postings("class", [name])
                count = _distinct(found.photo[related[corpus.first_thing[found.photo] + found.a]])
            kind = self._lexicon.classes[name]
            subject, target = (other, kind) if of_object else (kind, other)
            options.append(self._option(kind.label, "thing", name, count, subject, self.predicate, target))
        return _sorted(options)

    def _things(self, kind: Term | None) -> Mask:
        """Over all things in the library."""
        if kind is None:
            return np.ones(self._context.corpus.first_thing[-1], bool)
        return self._matcher.grades(_entity(kind)) > 0

    def _option(
        self,
        label: str,
        kind: str,
        name: str,
        count: int,
        subject: Term | None,
        predicate: Term | None,
        target: Term | None,
    ) -> Option:
        if not count:
            return Option(label, kind, "", 0)
        sentence = self.sentence(subject, predicate, target)
        if predicate:
            meant = link_for(_entity(subject).kinds, predicate, _entity(target), self._lexicon)
            if meant != Link((predicate,), _entity(target)):
                count = self._context.count(sentence)
        return Option(label, kind, sentence, count, name=name)


def _term(terms: Mapping[str, Term], name: str | None) -> Term | None:
    if name and name not in terms:
        raise SearchError(f"The vocabulary has no term named “{name}”.")
    return terms[name] if name else None


def _entity(kind: Term | None) -> Entity:
    return Entity((kind,) if kind else ())


def _distinct(photos: Positions) -> int:
    """They are in order."""
    return int(np.count_nonzero(photos[1:] != photos[:-1])) + bool(len(photos))


def _sorted(options: list[Option]) -> tuple[Option, ...]:
    return tuple(
        sorted((option for option in options if option.count), key=lambda option: (-option.count, option.label))
    )
