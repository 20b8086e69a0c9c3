"""Reading the ontology's Turtle files, the built-in ones and a user's."""

from __future__ import annotations

import hashlib
import re
from functools import cache

from pyoxigraph import BlankNode, Quad, RdfFormat, Triple, parse

from ontology.errors import SourceError
from ontology.namespaces import PREFIXES, RDFS, TR
from ontology.vocabulary import DATA

_PREFIX_LINE = " ".join(f"@prefix {prefix}: <{iri}> ." for prefix, iri in PREFIXES.items()) + "\n"


@cache
def builtin_statements() -> tuple[Quad, ...]:
    return tuple(
        quad for path in sorted(DATA.glob("*.ttl")) for quad in read_turtle(path.name, path.read_text("utf-8"))
    )


def read_turtle(file: str, text: str) -> list[Quad]:
    """The usual prefixes are predeclared. The same text always gives the same blank nodes."""
    try:
        quads = list(parse(_PREFIX_LINE + text, RdfFormat.TURTLE))
    except SyntaxError as error:
        problem = re.sub(r"^Parser error .*?\d: ", "", error.msg)
        raise SourceError(file, f"{problem}.", max((error.lineno or 2) - 1, 1), error.offset) from error
    if any(isinstance(quad.object, Triple) for quad in quads):
        raise SourceError(file, "RDF 1.2 triple terms (<< ... >>) have no meaning in OWL 2 RL. Use plain triples.")
    return _with_steady_blanks(file, quads)


def _with_steady_blanks(file: str, quads: list[Quad]) -> list[Quad]:
    blanks = dict.fromkeys(t for quad in quads for t in (quad.subject, quad.object) if isinstance(t, BlankNode))
    if not blanks:
        return quads
    stem = "n" + hashlib.sha256(file.encode("utf-8", "replace")).hexdigest()[:8]
    # A labelled blank node is something that photos will point to, such as a place, so it needs an IRI.
    labelled = {quad.subject for quad in quads if quad.predicate == RDFS.label}
    steady: dict[object, object] = {
        blank: TR[f"{stem}x{n}"] if blank in labelled else BlankNode(f"{stem}x{n}") for n, blank in enumerate(blanks)
    }
    return [
        Quad(steady.get(quad.subject, quad.subject), quad.predicate, steady.get(quad.object, quad.object))  # type: ignore[arg-type]
        for quad in quads
    ]
