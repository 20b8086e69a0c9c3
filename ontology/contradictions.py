"""Finds the predicted relations that the ontology rules out, so that they are never written.

A domain or range rejects nothing by itself: "person wears horse" would only make the horse something to wear. A
relation is a contradiction where a class that it implies is disjoint with one that the thing already has, or
where it breaks a property's axiom together with the photo's other relations.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from ontology.closure import Ontology, builtin_ontology
from ontology.forward_chaining import Facts, Reason
from ontology.namespaces import OWL
from ontology.ntriples import TYPE, Triple, named

_SUBJECT, _OBJECT = "<urn:probe:subject>", "<urn:probe:object>"


class Clash(NamedTuple):
    """Two disjoint classes or properties, as terms; or one property, twice, that is asymmetric or irreflexive."""

    implied: str
    actual: str
    axiom: Literal["disjoint", "asymmetric", "irreflexive"] = "disjoint"


class Contradictions:
    """The checks of one ontology. `find` checks a relation against the classes of its two things."""

    def __init__(self, ontology: Ontology) -> None:
        self._schema = schema = ontology.schema
        restricted = {s: o for s, _, o in schema.stating(OWL.onProperty)}
        self._only = [(s, restricted[s], o) for s, _, o in schema.stating(OWL.allValuesFrom) if s in restricted]
        self.find = lru_cache(maxsize=1 << 15)(self._find)
        self._asymmetric = {s for s, _, _ in schema.typed(OWL.AsymmetricProperty)}
        self._irreflexive = {s for s, _, _ in schema.typed(OWL.IrreflexiveProperty)}
        disjoint = schema.stating(OWL.propertyDisjointWith) + schema.typed(OWL.AllDisjointProperties)
        self._constrains_properties = bool(self._asymmetric or self._irreflexive or disjoint)

    def beside(self, accepted: Iterable[Triple], relation: Triple) -> Clash | None:
        """Checks a relation against those of the same photo that are accepted already."""
        if not self._constrains_properties:
            return None
        facts, probe = Facts(self._schema), Reason("model")
        for triple in accepted:
            facts.state(triple, probe)
        known = len(facts.reasons)
        facts.state(relation, probe)
        for s, p, o in list(facts.reasons)[known:]:
            if p in self._irreflexive and s == o:  # prp-irp
                return Clash(p, p, "irreflexive")
            if p in self._asymmetric and (o, p, s) in facts.reasons:  # prp-asyp
                return Clash(p, p, "asymmetric")
            for other in sorted(self._schema.disjoint.get(p, ())):  # prp-pdw, prp-adp
                if (s, other, o) in facts.reasons:
                    return Clash(p, other)
        return None

    def _find(self, subject_classes: tuple[str, ...], predicate: str, object_classes: tuple[str, ...]) -> Clash | None:
        """Classes and the predicate go by their names in the vocabulary."""
        facts, probe = Facts(self._schema), Reason("model")
        for end, classes in ((_SUBJECT, subject_classes), (_OBJECT, object_classes)):
            for kind in classes:
                facts.state((end, TYPE, named(kind)), probe)
        known = len(facts.reasons)
        facts.state((_SUBJECT, named(predicate), _OBJECT), probe)
        for restriction, link, kind in self._only:  # cls-avf
            for start, end in ((_SUBJECT, _OBJECT), (_OBJECT, _SUBJECT)):
                if (start, TYPE, restriction) in facts.reasons and (start, link, end) in facts.reasons:
                    facts.state((end, TYPE, kind), probe)
        for end, p, implied in list(facts.reasons)[known:]:
            for actual in sorted(self._schema.disjoint.get(implied, ())) if p == TYPE else ():
                if (end, TYPE, actual) in facts.reasons:
                    return Clash(implied, actual)
        return None


@cache
def _builtin() -> Contradictions:
    return Contradictions(builtin_ontology())


def allows(subject_classes: Iterable[str], predicate: str, object_classes: Iterable[str]) -> bool:
    """Whether the built-in ontology admits a relation, as in `allows(["Dog"], "wears", ["Hat"])`."""
    return _builtin().find(tuple(subject_classes), predicate, tuple(object_classes)) is None
