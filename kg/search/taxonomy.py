"""What search needs to know of the vocabulary's hierarchies, in any language."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from ontology.namespaces import OWL, RDF, TR
from ontology.vocabulary import Term, Vocabulary, name_of


class Taxonomy:
    """The classes and relations by name, with what lies below each and each relation's inverse."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.classes, self.relations = vocabulary.classes, vocabulary.relations
        self.attributes, self.has_individuals = vocabulary.attributes, vocabulary.has_individuals
        self.person = self.classes["Person"]
        self.abstract = frozenset(vocabulary.annotations(TR.abstract))
        self._kinds_of = _descendants([*self.classes.values(), *self.relations.values()])

        self.inverses = {name: name_of(iris[0]) for name, iris in vocabulary.annotations(OWL.inverseOf).items()}
        self.inverses |= {other: name for name, other in self.inverses.items()}
        types = vocabulary.annotations(RDF.type)
        self.inverses |= {name: name for name, its in types.items() if OWL.SymmetricProperty.value in its}

    def kinds_of(self, terms: Iterable[Term]) -> set[str]:
        """The names of these terms and of everything below them."""
        return {name for term in terms for name in self._kinds_of[term.name]}

    def boxed_ancestor(self, kind: Term) -> Term | None:
        """What the detector calls it: Person for Child."""
        return next((self.classes[name] for name in sorted(kind.ancestors) if self.classes[name].boxed), None)

    def has_boxes(self, kind: Term) -> bool:
        below = self._kinds_of[kind.name]
        return kind.name == "Thing" or any(self.classes[name].boxed for name in below | kind.ancestors)


def _descendants(terms: Iterable[Term]) -> dict[str, set[str]]:
    below = defaultdict(set)
    for term in terms:
        for name in term.ancestors:
            below[name].add(term.name)
    return dict(below)
