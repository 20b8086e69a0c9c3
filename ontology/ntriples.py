"""RDF terms as their N-Triples text, which Python hashes, compares and joins far faster than term objects."""

from __future__ import annotations

from collections.abc import Iterable

from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from ontology.namespaces import OWL, PREFIXES, RDF, RDFS, TR
from ontology.text import readable
from ontology.vocabulary import name_of

Triple = tuple[str, str, str]

TYPE = str(RDF.type)
LABEL = str(RDFS.label)
SUBCLASS_OF = str(RDFS.subClassOf)
SUBPROPERTY_OF = str(RDFS.subPropertyOf)
SAME_AS = str(OWL.sameAs)


def named(name: str) -> str:
    """The term for a name as `Vocabulary` gives it: local to `tr:`, or a whole IRI."""
    return f"<{name}>" if ":" in name else f"<{TR.iri}{name}>"


def name(term: str) -> str:
    return name_of(term[1:-1])


def literal(value: str | int | float, datatype: NamedNode | None = None, language: str | None = None) -> str:
    if isinstance(value, str):
        value = readable(value)
    return str(Literal(value, datatype=datatype, language=language))


def is_literal(term: str) -> bool:
    return term[0] == '"'


def is_blank(term: str) -> bool:
    return term[0] == "_"


def parsed_literal(term: str) -> Literal:
    value = next(parse(f"<a:> <a:> {term} .", RdfFormat.N_TRIPLES)).object
    assert isinstance(value, Literal)
    return value


def text_of(term: str) -> str:
    """A literal's text, or an IRI without its brackets."""
    if not is_literal(term):
        return term[1:-1]
    return parsed_literal(term).value if "\\" in term else term[1 : term.rindex('"')]


def prefixed(term: str) -> str:
    """A term as a person would write it in Turtle."""
    for prefix, iri in PREFIXES.items():
        if term.startswith("<" + iri) and ":" not in (local := term[len(iri) + 1 : -1]):
            return f"{prefix}:{local}"
    return term


def as_triple(quad: Quad) -> Triple:
    return str(quad.subject), str(quad.predicate), str(quad.object)


def as_lines(triples: Iterable[Triple], graph: str = "") -> str:
    """N-Triples, or N-Quads where a graph is given."""
    return "".join([f"{s} {p} {o} {graph} .\n" for s, p, o in triples])
