"""The phrases that name a vocabulary's classes and relations."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from kg.search.english.inflection import passive_forms, plurals, verb_forms
from kg.search.text import key_of
from ontology.namespaces import OWL, RDF, TR
from ontology.vocabulary import Term, Vocabulary, name_of


class Lexicon:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.classes, self.relations = vocabulary.classes, vocabulary.relations
        self.abstract = frozenset(vocabulary.annotations(TR.abstract))
        self._kinds_of = _descendants([*self.classes.values(), *self.relations.values()])

        # Where two terms share a phrase, a label beats a synonym, which beats a generated form.
        classes = self.classes.values()
        self.nouns = _first_wins(
            [(word, kind) for kind in classes for word in (kind.label, kind.plural or kind.label)],
            [(word, kind) for kind in classes for word in kind.words],
            [(form, kind) for kind in classes for word in kind.words for form in sorted(plurals(word))],
        )
        self.unspaced = {key.replace(" ", ""): key for key in reversed(self.nouns)}
        """Finds "surfboard" for "surf board", and "ice cream" for "icecream"."""
        relations = self.relations.values()
        uninflected = [(word.removeprefix("is "), r) for r in relations if not r.participle for word in r.words]
        self.verbs = _first_wins(
            [(relation.label, relation) for relation in relations],
            [(word, relation) for relation in relations for word in relation.words],
            [(form, relation) for word, relation in uninflected for form in sorted(verb_forms(word) | {word})],
        )
        self.passives = _first_wins(
            [(word, relation) for relation in relations for word in relation.passives],
            [(form, relation) for word, relation in uninflected for form in sorted(passive_forms(word))],
        )
        self.longest = max(key.count(" ") + 1 for key in [*self.nouns, *self.verbs, *self.passives])

        self.inverses = {name: name_of(iris[0]) for name, iris in vocabulary.annotations(OWL.inverseOf).items()}
        self.inverses |= {other: name for name, other in self.inverses.items()}
        types = vocabulary.annotations(RDF.type)
        self.inverses |= {name: name for name, its in types.items() if OWL.SymmetricProperty.value in its}
        self._phrasal = {relation.label.partition(" ")[0] for relation in relations if " " in relation.label}

    def kinds_of(self, terms: Iterable[Term]) -> set[str]:
        """The names of these terms and of everything below them."""
        return {name for term in terms for name in self._kinds_of[term.name]}

    def boxed_ancestor(self, kind: Term) -> Term | None:
        """What the detector calls it: Person for Child."""
        return next((self.classes[name] for name in sorted(kind.ancestors) if self.classes[name].boxed), None)

    def has_boxes(self, kind: Term) -> bool:
        below = self._kinds_of[kind.name]
        return kind.name == "Thing" or any(self.classes[name].boxed for name in below | kind.ancestors)

    def needs_no_object(self, relation: Term) -> bool:
        """A dog that is just "playing" plays nothing, whereas whoever is just "riding" rides something."""
        return relation.label in self._phrasal


def is_a(kinds: Iterable[Term], *ancestors: str) -> bool:
    """There are kinds, and each is below one of `ancestors`."""
    below = [not kind.ancestors.isdisjoint(ancestors) for kind in kinds]
    return bool(below) and all(below)


def is_preposition(relation: Term) -> bool:
    return relation.participle == relation.label


@lru_cache(maxsize=4)
def lexicon_of(vocabulary: Vocabulary) -> Lexicon:
    return Lexicon(vocabulary)


def _first_wins(*ranked: list[tuple[str, Term]]) -> dict[str, Term]:
    found: dict[str, Term] = {}
    for phrases in ranked:
        for phrase, term in phrases:
            found.setdefault(key_of(phrase), term)
    return found


def _descendants(terms: Iterable[Term]) -> dict[str, set[str]]:
    below = defaultdict(set)
    for term in terms:
        for name in term.ancestors:
            below[name].add(term.name)
    return dict(below)
