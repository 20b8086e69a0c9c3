"""An ontology's axioms as look-up tables. Comments name the rules of the OWL 2 RL profile that each table serves."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import permutations
from typing import NamedTuple

from ontology.namespaces import OWL, RDF, RDFS
from ontology.ntriples import SUBCLASS_OF, SUBPROPERTY_OF, TYPE, Triple

_FIRST, _REST = str(RDF.first), str(RDF.rest)

Implied = dict[str, list[tuple[str, Triple]]]
"""From a class or property to each term that it implies, with the axiom that says so."""


class Chain(NamedTuple):
    """Properties that, followed one after another, imply `result`."""

    links: tuple[str, ...]
    result: str
    axiom: Triple


class Schema:
    """What follows from each class and property, and what cannot hold beside it."""

    def __init__(self, triples: Iterable[Triple]) -> None:
        self._statements: dict[str, list[Triple]] = defaultdict(list)
        for triple in triples:
            self._statements[triple[1]].append(triple)
        self._cells = {(s, p): o for p in (_FIRST, _REST) for s, _, o in self._statements[p]}

        self.superclasses: Implied = {}  # cax-sco, cax-eqc, cls-int2, cls-uni
        self.superproperties: Implied = {}  # prp-spo1, prp-eqp
        self.inverses: Implied = {}  # prp-inv, prp-symp
        self.domains: Implied = {}  # prp-dom
        self.ranges: Implied = {}  # prp-rng
        self.chains: dict[str, list[tuple[Chain, int]]] = {}  # prp-spo2, prp-trp; by link, with its position
        self.disjoint: dict[str, set[str]] = {}  # cax-dw, cax-adc, cls-com; and of properties, prp-pdw, prp-adp
        self._read_classes()
        self._read_properties()
        self._read_disjointness()
        self.productive = {TYPE}.union(self.superproperties, self.inverses, self.domains, self.ranges, self.chains)
        """The properties from which anything can follow."""

    def stating(self, predicate: object) -> list[Triple]:
        return self._statements.get(str(predicate), [])

    def typed(self, kind: object) -> list[Triple]:
        term = str(kind)
        return [triple for triple in self.stating(TYPE) if triple[2] == term]

    def members(self, head: str) -> list[str]:
        return [o for _, p, o in self.list_triples(head) if p == _FIRST]

    def list_triples(self, head: str) -> list[Triple]:
        triples: list[Triple] = []
        seen = set()
        while (head, _FIRST) in self._cells and (head, _REST) in self._cells and head not in seen:
            seen.add(head)
            triples += [(head, p, self._cells[head, p]) for p in (_FIRST, _REST)]
            head = self._cells[head, _REST]
        return triples

    def _read_classes(self) -> None:
        _one_way(self.superclasses, self.stating(SUBCLASS_OF))
        _both_ways(self.superclasses, self.stating(OWL.equivalentClass))
        for axiom in self.stating(OWL.intersectionOf):
            self.superclasses.setdefault(axiom[0], []).extend((part, axiom) for part in self.members(axiom[2]))
        for axiom in self.stating(OWL.unionOf):
            for part in self.members(axiom[2]):
                self.superclasses.setdefault(part, []).append((axiom[0], axiom))
        for axiom in self.typed(RDFS.Datatype):  # rdfs13
            self.superclasses.setdefault(axiom[0], []).append((str(RDFS.Literal), axiom))

    def _read_properties(self) -> None:
        _one_way(self.superproperties, self.stating(SUBPROPERTY_OF))
        _both_ways(self.superproperties, self.stating(OWL.equivalentProperty))
        for axiom in self.typed(RDFS.ContainerMembershipProperty):  # rdfs12
            self.superproperties.setdefault(axiom[0], []).append((str(RDFS.member), axiom))
        _both_ways(self.inverses, self.stating(OWL.inverseOf))
        for axiom in self.typed(OWL.SymmetricProperty):
            self.inverses.setdefault(axiom[0], []).append((axiom[0], axiom))
        _one_way(self.domains, self.stating(RDFS.domain))
        _one_way(self.ranges, self.stating(RDFS.range))
        chains = [Chain(tuple(self.members(a[2])), a[0], a) for a in self.stating(OWL.propertyChainAxiom)]
        chains += [Chain((a[0], a[0]), a[0], a) for a in self.typed(OWL.TransitiveProperty)]
        for chain in chains:
            for position, link in enumerate(chain.links):
                self.chains.setdefault(link, []).append((chain, position))

    def _read_disjointness(self) -> None:
        groups = [[s, o] for s, _, o in self.stating(OWL.disjointWith) + self.stating(OWL.complementOf)]
        groups += [[s, o] for s, _, o in self.stating(OWL.propertyDisjointWith)]
        all_disjoint = {s for s, _, _ in self.typed(OWL.AllDisjointClasses) + self.typed(OWL.AllDisjointProperties)}
        groups += [self.members(o) for s, _, o in self.stating(OWL.members) if s in all_disjoint]
        for group in groups:
            for one, other in permutations(group, 2):
                self.disjoint.setdefault(one, set()).add(other)


def _one_way(table: Implied, axioms: list[Triple]) -> None:
    for axiom in axioms:
        table.setdefault(axiom[0], []).append((axiom[2], axiom))


def _both_ways(table: Implied, axioms: list[Triple]) -> None:
    _one_way(table, axioms)
    for axiom in axioms:
        table.setdefault(axiom[2], []).append((axiom[0], axiom))
