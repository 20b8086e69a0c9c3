"""A photo's facts and the ontology's axioms, in English, and the ids by which a fact can be asked for."""

from __future__ import annotations

from kg.model.fields import DETAIL_FIELDS
from kg.reasoning.individuals import IDENTIFIED_AS, person_term
from kg.reasoning.reasoner import Derivation
from kg.reasoning.scene_text import SAYS, passages_of
from kg.reasoning.to_triples import DEPICTS, IMPLIED_BY, TAKEN_IN
from ontology.contradictions import Clash
from ontology.english import article, is_countable
from ontology.forward_chaining import Reason
from ontology.namespaces import GEO, OWL, RDF, RDFS, TR
from ontology.ntriples import LABEL, SUBCLASS_OF, SUBPROPERTY_OF, TYPE, Triple, is_blank, is_literal, prefixed, text_of
from ontology.vocabulary import builtin_vocabulary, spelled_out

SINGLE_VALUES = {field.name: str(field.predicate) for field in DETAIL_FIELDS if not field.many} | {
    "latitude": str(GEO.lat),
    "longitude": str(GEO.long),
    "place": TAKEN_IN,
}
"""Each of these names is also an id, for the photo's first value of that property."""

_QUOTED = 120
"""Characters of a passage."""
_AXIOMS = {
    LABEL: "your class “{s}” is searched as a tag",
    SUBCLASS_OF: "{s} is a kind of {o}",
    SUBPROPERTY_OF: "“{s}” is a kind of “{o}”",
    IMPLIED_BY: "whoever {o} something is {s}",
    str(OWL.equivalentClass): "{s} is the same as {o}",
    str(OWL.equivalentProperty): "“{s}” means the same as “{o}”",
    str(OWL.inverseOf): "“{s}” is the inverse of “{o}”",
    str(RDFS.domain): "the subject of “{s}” is always of the kind “{o}”",
    str(RDFS.range): "the object of “{s}” is always of the kind “{o}”",
    str(OWL.SymmetricProperty): "“{s}” holds both ways",
    str(OWL.TransitiveProperty): "“{s}” is transitive",
}
_CLASHES = {
    "disjoint": "“{actual}” and “{implied}” are disjoint.",
    "asymmetric": "“{actual}” cannot hold both ways.",
    "irreflexive": "“{actual}” cannot hold from a thing to itself.",
}


def origin_of(reason: Reason) -> str:
    """One of "model", "file", "user", "inferred", or "ontology" for what the shared graphs state."""
    return "inferred" if reason.origin in ("axiom", "definition", "rule") else reason.origin


class Wording:
    """Names and sentences for the terms and facts of one photo."""

    def __init__(self, derivation: Derivation) -> None:
        self._derivation = derivation
        self._knowledge = derivation.scene.knowledge
        self._names = {f"<{place.iri}>": place.label for place in derivation.graph.places}
        self._names |= {person_term(name): name for name in derivation.graph.metadata.people}
        self._names |= {derivation.photo: "the photo", str(TR.library): "the library"}
        self._names |= {passage.term: "a passage of text" for passage in passages_of(derivation.scene)}
        self._names |= {f"<{thing.iri}>": derivation.names[thing.id] for thing in derivation.graph.things}

    def name(self, term: str) -> str:
        if is_literal(term):
            return text_of(term)
        if is_blank(term):
            return "a class that your ontology defines"
        labels = self._knowledge.described(term, LABEL)
        return self._names.get(term) or (text_of(labels[0]) if labels else spelled_out(term[1:-1]))

    def id(self, triple: Triple) -> str:
        """Such as "t0 rides t1", "t0 a Animal" or "photo tag safari"."""
        s, p, o = (
            "photo" if term == self._derivation.photo else text_of(term) if is_literal(term) else self._short(term)
            for term in triple
        )
        return f"{s} {'a' if triple[1] == TYPE else p} {o}"

    def _short(self, term: str) -> str:
        short = self._derivation.id_of(term)
        return prefixed(term) if short == term[1:-1] else short

    def sentence(self, triple: Triple) -> str:
        s, p, o = map(self.name, triple)
        if triple[1] == TYPE:
            term = self._knowledge.vocabulary.classes.get(self._derivation.id_of(triple[2]))
            # Only the built-in classes are sure to give a plural wherever they have one.
            mass = term is not None and term.name in builtin_vocabulary().classes and not is_countable(term)
            kind = o if mass or o.startswith("some") else f"{article(o)} {o}"
            return f"there is {kind}" if s == o else f"{s} is {kind}"
        if triple[1] in (str(TR.colour), str(TR.doing), IDENTIFIED_AS):
            return f"{s} is {o}"
        if triple[1] in (SAYS, str(RDF.value)):
            return f"{s} has the words “{o if len(o) <= _QUOTED else o[:_QUOTED] + '…'}”"
        if triple[1] == str(TR.photoKind):
            return f"{s} is of the kind “{o}”"
        if triple[1] in (TAKEN_IN, str(TR.partOf)):
            return f"{s} {'was' if triple[1] == TAKEN_IN else 'is'} {p} {o}"
        if is_literal(triple[2]) and triple[1] != DEPICTS:
            return f"{s}'s {p} is {o}"
        return f"{s} {p} {o}"

    def clash(self, clash: Clash) -> str:
        return _CLASHES[clash.axiom].format(actual=self.name(clash.actual), implied=self.name(clash.implied))

    def axiom(self, axiom: Triple) -> str:
        s, p, o = axiom
        if p == str(OWL.propertyChainAxiom):
            links = " then ".join(f"“{self.name(link)}”" for link in self._knowledge.ontology.schema.members(o))
            return f"{links} makes “{self.name(s)}”"
        pattern = _AXIOMS.get(o if p == TYPE else p, "your ontology's definition of {s}")
        return pattern.format(s=self.name(s), o=self.name(o))
