"""The OWL 2 RL constructs that the fast expansion lacks, answered by owlrl.

owlrl takes seconds over a whole ontology. Each of its rules joins one construct with facts that use the construct's own
terms, so it is given just those, in turn with the fast expansion, until neither adds anything.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from ontology.forward_chaining import Facts, Reason
from ontology.namespaces import OWL, XSD
from ontology.ntriples import SAME_AS, TYPE, Triple, is_blank, is_literal, parsed_literal
from ontology.schema import Schema

_WITH_LISTS = (OWL.intersectionOf, OWL.oneOf, OWL.hasKey)
_RESTRICTING = (
    OWL.onProperty,
    OWL.onClass,
    OWL.someValuesFrom,
    OWL.allValuesFrom,
    OWL.hasValue,
    OWL.maxCardinality,
    OWL.maxQualifiedCardinality,
)


class Definitions:
    """An ontology's axioms that need owlrl, such as intersections and restrictions."""

    def __init__(self, schema: Schema) -> None:
        axioms = [axiom for predicate in _RESTRICTING for axiom in schema.stating(predicate)]
        axioms += schema.typed(OWL.FunctionalProperty) + schema.typed(OWL.InverseFunctionalProperty)
        for predicate in _WITH_LISTS:
            for axiom in schema.stating(predicate):
                axioms += [axiom, *schema.list_triples(axiom[2])]
        self._axioms = frozenset(axioms)
        self._terms = {term for s, _, o in axioms for term in (s, o)} | {SAME_AS}
        self._needed = bool(axioms or schema.stating(SAME_AS))

    def apply(self, facts: Facts) -> None:
        if not self._needed and SAME_AS not in [p for _, p, _ in facts.reasons]:
            return
        closed: set[Triple] | None = None
        while True:
            given = self._relevant(facts)
            if closed is not None and closed.issuperset(given):
                return
            closed = self.consequences(given).union(given)
            for triple in sorted(closed.difference(given)):
                support = [facts.scores[t] for t in given if t in facts.scores and triple[0] in (t[0], t[2])]
                facts.conclude(triple, Reason("definition", premises=given), min(support, default=1.0))

    def consequences(self, given: Iterable[Triple]) -> set[Triple]:
        """Individuals are numbered first, so that photos of the same shape share one answer."""
        alias: dict[str, str] = {}

        def numbered(term: str) -> str:
            if term in self._terms or is_literal(term):
                return term
            return alias.setdefault(term, f"<urn:individual:{len(alias)}>")

        question = frozenset((numbered(s), p if p == TYPE else numbered(p), numbered(o)) for s, p, o in given)
        actual = {number: term for term, number in alias.items()}
        return {(actual.get(s, s), actual.get(p, p), actual.get(o, o)) for s, p, o in _owlrl(self._axioms, question)}

    def _relevant(self, facts: Facts) -> tuple[Triple, ...]:
        layers = (facts, *facts.shared)
        terms = self._terms
        found = [t for layer in layers for t in layer.reasons if t[1] in terms or (t[1] == TYPE and t[2] in terms)]
        if same := {term for s, p, o in found if p == SAME_AS for term in (s, o)}:
            found += [t for layer in layers for t in layer.reasons if not same.isdisjoint(t)]
        return tuple(triple for triple in dict.fromkeys(found) if triple not in self._axioms)


@lru_cache(maxsize=1024)
def _owlrl(axioms: frozenset[Triple], facts: frozenset[Triple]) -> tuple[Triple, ...]:
    import owlrl  # With rdflib, a third of a second that most libraries never need.
    import rdflib

    given = axioms | facts
    nodes = {term: to_rdflib(term) for term in {TYPE, SAME_AS}.union(*given)}
    graph = rdflib.Graph()
    for s, p, o in given:
        graph.add((nodes[s], nodes[p], nodes[o]))
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)
    # Whatever brings in a new term is owlrl's own bookkeeping: error messages, datatypes, owl:Thing.
    terms = {node: term for term, node in nodes.items()}
    found = ((terms[s], terms[p], terms[o]) for s, p, o in graph if s in terms and p in terms and o in terms)
    return tuple(t for t in found if t not in given and not is_literal(t[0]) and (t[1] != SAME_AS or t[0] != t[2]))


def to_rdflib(term: str) -> Any:
    import rdflib

    if is_blank(term):
        return rdflib.BNode(term[2:])
    if not is_literal(term):
        return rdflib.URIRef(term[1:-1])
    value = parsed_literal(term)
    if value.language or value.datatype == XSD.string:
        return rdflib.Literal(value.value, lang=value.language)
    return rdflib.Literal(value.value, datatype=value.datatype.value)
