"""The ontology's classes, relations and attributes, with the words for each and their hierarchy."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from pyoxigraph import Literal, NamedNode, Quad, Triple, parse

from ontology.namespaces import OWL, RDF, RDFS, SKOS, TR

DATA = Path(__file__).parent / "data"
ATTRIBUTE_GROUPS = {"colour": TR.Colour, "doing": TR.Doing, "photoKind": TR.PhotoKind}
"""Each property that states attributes, and the class of its values."""


@dataclass(frozen=True)
class Term:
    """A class or relation of the vocabulary, with its words and its place in the hierarchy."""

    iri: str
    label: str
    words: tuple[str, ...]
    """The label, then its synonyms, plurals and verb forms."""
    parents: tuple[str, ...]
    ancestors: frozenset[str]
    """Names of everything that this is a kind of, itself included."""
    plural: str | None = None
    participle: str | None = None
    """Of a relation: "riding", "sitting on", "next to"."""
    passives: tuple[str, ...] = ()
    """Of a relation: words that name it with subject and object swapped, such as "ridden by"."""
    boxed: bool = False
    """Of a class: the detector finds it, so it can be counted and placed."""
    narrower: tuple[str, ...] = ()
    """Of a class: words for kinds of it that are no classes themselves, such as "pug". Search goes by their look."""

    def __hash__(self) -> int:
        """By the IRI alone, since a search hashes thousands of query trees."""
        return hash(self.iri)

    @cached_property
    def name(self) -> str:
        return name_of(self.iri)


@dataclass(frozen=True)
class AttributeTerm:
    """A colour, a doing or a kind of photo."""

    iri: str
    label: str
    words: tuple[str, ...]
    """The label, then its synonyms and verb forms."""
    group: str
    """The name of the property that states it: "colour", "doing" or "photoKind"."""
    applies_to: frozenset[str]
    """The classes that it is looked for on, with their kinds. Empty for a kind of photo."""
    implied_by: tuple[str, ...] = ()
    """Of a doing: the relations whose subject is doing it."""

    def __hash__(self) -> int:
        return hash(self.iri)

    @cached_property
    def name(self) -> str:
        return name_of(self.iri)


def name_of(iri: str) -> str:
    """A term's local name in `tr:`, or its whole IRI where it is from another namespace."""
    return iri.removeprefix(TR.iri)


class Vocabulary:
    """The terms that photos are described and searched with.

    `classes` are the kinds of `tr:Thing` and `relations` the kinds of `tr:relatedTo`, both by name.
    A class or object property that is declared outside Triptych's own schema belongs here too.
    `attributes` are the members of `tr:Colour`, `tr:Doing` and `tr:PhotoKind`.
    """

    def __init__(self, triples: Iterable[Triple | Quad]) -> None:
        self._values: dict[NamedNode, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for triple in triples:
            if isinstance(triple.subject, NamedNode) and isinstance(triple.object, NamedNode | Literal):
                self._values[triple.predicate][triple.subject.value].append(triple.object.value)
        self.classes: Mapping[str, Term] = self._terms(RDFS.subClassOf, {OWL.Class.value, RDFS.Class.value})
        self.relations: Mapping[str, Term] = self._terms(RDFS.subPropertyOf, {OWL.ObjectProperty.value})
        self.attributes: Mapping[str, AttributeTerm] = {
            name_of(iri): self._attribute(iri, group)
            for group, kind in ATTRIBUTE_GROUPS.items()
            for iri, types in self._values[RDF.type].items()
            if kind.value in types
        }

    @property
    def has_individuals(self) -> bool:
        """Whether the ontology itself gives something one of its classes or relations."""
        typed = any(name_of(kind) in self.classes for kinds in self._values[RDF.type].values() for kind in kinds)
        return typed or any(any(self._values[NamedNode(term.iri)].values()) for term in self.relations.values())

    def is_a(self, kind: str, ancestor: str) -> bool:
        return ancestor in self.classes[kind].ancestors

    def applies(self, attribute: str, kind: str) -> bool:
        """Whether a thing of this class is looked at for the attribute."""
        return not self.attributes[attribute].applies_to.isdisjoint(self.classes[kind].ancestors)

    def _labels(self, iri: str) -> list[str]:
        return self._values[RDFS.label][iri] + self._values[SKOS.prefLabel][iri] or [spelled_out(iri)]

    def _synonyms(self, iri: str) -> list[str]:
        return self._values[SKOS.altLabel][iri] + self._values[SKOS.hiddenLabel][iri]

    def _attribute(self, iri: str, group: str) -> AttributeTerm:
        labels, subjects = self._labels(iri), self._values[TR.appliesTo]
        return AttributeTerm(
            iri,
            labels[0],
            words=tuple(dict.fromkeys(labels + self._synonyms(iri))),
            group=group,
            applies_to=frozenset(map(name_of, subjects[iri] or subjects[ATTRIBUTE_GROUPS[group].value])),
            implied_by=tuple(map(name_of, self._values[TR.impliedBy][iri])),
        )

    def _terms(self, kind_of: NamedNode, types: set[str]) -> dict[str, Term]:
        values, parents = self._values, self._values[kind_of]
        declared = [iri for iri, its in values[RDF.type].items() if types.intersection(its)]
        structural = values[TR.structural]
        iris = [iri for iri in dict.fromkeys([*declared, *parents]) if iri not in structural]
        known = set(iris)
        terms = {}
        for iri in iris:
            reached = [iri]
            for step in reached:
                reached.extend(p for p in parents.get(step, ()) if p in known and p not in reached)
            labels = self._labels(iri)
            plurals, participles = values[TR.plural][iri], values[TR.participle][iri]
            terms[name_of(iri)] = Term(
                iri,
                labels[0],
                words=tuple(dict.fromkeys(labels + plurals + participles + self._synonyms(iri))),
                parents=tuple(name_of(p) for p in parents.get(iri, ()) if p in known),
                ancestors=frozenset(map(name_of, reached)),
                plural=next(iter(plurals), None),
                participle=next(iter(participles), None),
                passives=tuple(values[TR.passive][iri]),
                boxed=bool(values[TR.detectorLabel][iri]),
                narrower=tuple(values[TR.narrowerLabel][iri]),
            )
        return terms

    def annotations(self, predicate: NamedNode) -> dict[str, list[str]]:
        """Each term's values for one annotation property, by the term's name."""
        return {name_of(iri): found for iri, found in self._values[predicate].items() if found}


def spelled_out(iri: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", re.split("[:/#]", iri)[-1]).lower()


@cache
def builtin_vocabulary() -> Vocabulary:
    return Vocabulary(quad for path in sorted(DATA.glob("*.ttl")) for quad in parse(path=path))
