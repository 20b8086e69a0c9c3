"""A library's ontology, the built-in files with the user's, closed once and shared by every photo."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from pyoxigraph import Literal, NamedNode, Quad

from ontology.forward_chaining import Facts, Reason
from ontology.namespaces import OWL, RDF, RDFS, TR
from ontology.ntriples import SUBCLASS_OF, SUBPROPERTY_OF, TYPE, Triple, as_triple, is_blank, is_literal
from ontology.owlrl_bridge import Definitions
from ontology.schema import Schema
from ontology.turtle import builtin_statements
from ontology.vocabulary import Vocabulary

_RESOURCE, _PROPERTY = str(RDFS.Resource), str(RDF.Property)
_CLASSES = {str(RDFS.Class), str(OWL.Class)}
_PROPERTIES = {_PROPERTY, str(OWL.ObjectProperty), str(OWL.DatatypeProperty), str(OWL.AnnotationProperty)}
_NO_THINGS = {str(TR.Photo), str(TR.Place)}
_ALWAYS_USED = [TYPE, SUBCLASS_OF, SUBPROPERTY_OF]
_EVERYTHING = {_RESOURCE, str(OWL.Thing)}


class Ontology:
    """A set of RDF statements, with their schema, vocabulary and closure."""

    def __init__(self, statements: Sequence[Quad]) -> None:
        self._statements = statements
        self.stated = list(map(as_triple, statements))
        self.schema = Schema(self.stated)
        self.definitions = Definitions(self.schema)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """With the parents that a definition only implies: whoever is a person and rides is a kind of person."""
        implied = [
            Quad(NamedNode(kind[1:-1]), RDFS.subClassOf, NamedNode(parent[1:-1]))
            for kind, parents in self.schema.superclasses.items()
            if not is_blank(kind) and any(axiom[1] != SUBCLASS_OF or is_blank(axiom[2]) for _, axiom in parents)
            for parent in self._named_parents(kind)
        ]
        no_things = [
            Quad(NamedNode(kind[1:-1]), TR.structural, Literal(True))
            for kind in self.schema.superclasses
            if not is_blank(kind) and not _NO_THINGS.isdisjoint(self.ancestors(kind))
        ]
        return Vocabulary(dict.fromkeys([*self._statements, *implied, *no_things]))

    @cached_property
    def facts(self) -> Facts:
        """The statements, and what follows about the ontology's own individuals, such as a user's places."""
        facts = Facts(self.schema)
        stated = Reason("ontology")
        for triple in self.stated:
            facts.state(triple, stated)
        self.definitions.apply(facts)
        return facts

    def expand(self, triples: Iterable[Triple], reason: Reason) -> Facts:
        facts = Facts(self.schema, self.facts)
        for triple in triples:
            facts.state(triple, reason)
        self.definitions.apply(facts)
        return facts

    def described(self, term: str, predicate: str) -> list[str]:
        """The values of one property of one term, stated or inferred."""
        return self._descriptions.get((term, predicate), [])

    @cached_property
    def _descriptions(self) -> dict[tuple[str, str], list[str]]:
        found: dict[tuple[str, str], list[str]] = {}
        for s, p, o in self.facts.reasons:
            found.setdefault((s, p), []).append(o)
        return found

    def ancestors(self, kind: str) -> list[str]:
        """A class, then every class that holds it."""
        return _reachable(kind, self.schema.superclasses)

    def deeper_than(self, limit: int) -> str | None:
        """A class or property with more ancestors than `limit`. The closure grows with the square of that number."""
        tables = (self.schema.superclasses, self.schema.superproperties)
        return next((term for table in tables for term in table if len(_reachable(term, table)) > limit + 1), None)

    @cached_property
    def closure(self) -> list[Triple]:
        """All that the thirteen RDFS rules entail, numbered as in W3C's RDF Semantics of 2004."""
        triples = dict.fromkeys(t for t in self.facts.reasons if not is_blank(t[1]))  # 2, 3, 7, 9
        typed = [(s, o) for s, p, o in triples if p == TYPE]
        classes = [s for s, o in typed if o in _CLASSES]
        properties = [s for s, o in typed if o in _PROPERTIES] + [p for _, p, _ in triples] + _ALWAYS_USED
        entailed = [(p, TYPE, _PROPERTY) for p in properties]  # 1
        entailed += [(kind, SUBCLASS_OF, _RESOURCE) for kind in classes]  # 8
        for kind in dict.fromkeys([*classes, *self.schema.superclasses]):  # 10, 11, 13
            entailed += [(kind, SUBCLASS_OF, ancestor) for ancestor in self.ancestors(kind)]
        for p in dict.fromkeys([*properties, *self.schema.superproperties]):  # 5, 6, 12
            entailed += [(p, SUBPROPERTY_OF, wider) for wider in _reachable(p, self.schema.superproperties)]
        entailed += [(term, TYPE, _RESOURCE) for s, _, o in [*triples, *entailed] for term in (s, o)]  # 4
        return [triple for triple in dict.fromkeys([*triples, *entailed]) if not is_literal(triple[0])]

    def _named_parents(self, kind: str) -> list[str]:
        reached = [kind]
        for step in reached:
            if step == kind or is_blank(step):
                reached.extend(p for p, _ in self.schema.superclasses.get(step, ()) if p not in reached)
        return [parent for parent in reached[1:] if parent[0] == "<"]


def worth_storing(triple: Triple) -> bool:
    """False for what holds of everything, and for steps that pass through an unnamed class or property."""
    s, p, o = triple
    return "_" not in (s[0], p[0], o[0]) and not (p == TYPE and o in _EVERYTHING)


def _reachable(start: str, table: dict[str, list[tuple[str, Triple]]]) -> list[str]:
    reached, seen = [start], {start}
    for step in reached:
        for wider, _ in table.get(step, ()):
            if wider not in seen:
                seen.add(wider)
                reached.append(wider)
    return reached


@cache
def builtin_ontology() -> Ontology:
    return Ontology(builtin_statements())
