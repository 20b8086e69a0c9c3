"""Hints about what is valid SPARQL but can match nothing: a misspelt term, a missing language tag, a relative IRI."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from pyoxigraph import Literal, NamedNode, Store

from kg.sparql.guard import SparqlToken, significant_tokens
from ontology.functions import FUNCTIONS, LOOKS_LIKE
from ontology.namespaces import TR

MOST_HINTS = 5
_LONGEST_TERM = 100
_RELATIVE_IRI = re.compile(r"<[\w/#.-]+>")


def hints(source: str, store: Store, *, empty: bool) -> tuple[str, ...]:
    """Sentences for the query's author. `empty` says that the query found nothing."""
    tokens = [token for token in _without_template(significant_tokens(source)) if len(token.text) <= _LONGEST_TERM]
    found: dict[str, None] = {}
    for sentences in (_unknown_terms(tokens, store), _language_tags(tokens, store, empty), _relative(tokens, empty)):
        while len(found) < MOST_HINTS and (sentence := next(sentences, None)):
            found[sentence] = None
    return tuple(found)


def _without_template(tokens: list[SparqlToken]) -> list[SparqlToken]:
    """A CONSTRUCT template may make up new terms."""
    texts = [token.text.upper() for token in tokens]
    if "CONSTRUCT" in texts and texts[(start := texts.index("CONSTRUCT") + 1)] == "{":
        return tokens[:start] + tokens[texts.index("}", start) :]
    return tokens


def _unknown_terms(tokens: list[SparqlToken], store: Store) -> Iterator[str]:
    for iri in dict.fromkeys(token.iri for token in tokens if token.iri.startswith(TR.iri) and token.iri != TR.iri):
        if (node := _node(iri)) and node not in (*FUNCTIONS, LOOKS_LIKE) and not _is_used(store, node):
            name = iri.removeprefix(TR.iri)
            meant = _closest(store, name)
            yield f"The library has no term tr:{name}." + (f" Did you mean tr:{meant}?" if meant else "")


def _closest(store: Store, name: str) -> str | None:
    described = {quad.subject for quad in store.quads_for_pattern(None, None, None, TR.ontology)} | {
        *FUNCTIONS,
        LOOKS_LIKE,
    }
    iris = sorted(node.value for node in described if isinstance(node, NamedNode) and node.value.startswith(TR.iri))
    names = {iri.removeprefix(TR.iri).lower(): iri.removeprefix(TR.iri) for iri in iris}
    return next((names[close] for close in get_close_matches(name.lower(), names, n=1, cutoff=0.7)), None)


def _language_tags(tokens: list[SparqlToken], store: Store, empty: bool) -> Iterator[str]:
    """Labels are tagged as English and a file's own words are not tagged, and neither equals the other."""
    texts = [token.text for token in tokens]
    # Away from its property a text may be meant for a string function, so there only an empty result is a sign.
    anywhere = empty and "STR" not in map(str.upper, texts)
    for at, token in enumerate(tokens):
        if token.kind != "string" or texts[at + 1 : at + 2] == ["^"]:
            continue
        predicate = _node(tokens[at - 1].iri)
        if not (predicate or anywhere):
            continue
        text = token.text.strip(token.text[0])
        plain, english = (_holds(store, None, predicate, Literal(text, language=tag)) for tag in (None, "en"))
        tagged = texts[at + 1 : at + 2] == ["@"]
        if english and not plain and not tagged:
            yield f"{token.text} has a language tag in the library. Write {token.text}@en."
        elif plain and not english and tagged:
            yield f"{token.text} has no language tag in the library. Write it without one."


def _relative(tokens: list[SparqlToken], empty: bool) -> Iterator[str]:
    if empty and not any(token.text.upper() == "BASE" for token in tokens):
        for token in tokens:
            if _RELATIVE_IRI.fullmatch(token.text):
                yield f"{token.text} is a relative IRI, and the library has none. Its terms are written like tr:Dog."


def _node(iri: str) -> NamedNode | None:
    with suppress(ValueError):
        return NamedNode(iri)
    return None


def _is_used(store: Store, node: NamedNode) -> bool:
    places = ((node, None, None), (None, node, None), (None, None, node))
    return store.contains_named_graph(node) or any(_holds(store, *pattern) for pattern in places)


def _holds(store: Store, *pattern: Any) -> bool:
    return next(store.quads_for_pattern(*pattern), None) is not None
