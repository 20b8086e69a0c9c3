"""`tr:looksLike(?photo, "text")`. The process that runs a query has no model, so it is handed the scores."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from pyoxigraph import Literal, NamedNode, RdfFormat, parse

from kg.sparql.errors import QueryError
from kg.sparql.guard import significant_tokens
from ontology.functions import LOOKS_LIKE

MOST_TEXTS = 64


LookText = tuple[str, str]
"""A text, and the plain noun whose look is discounted from it, or else ""."""
LookScores = Mapping[LookText, Mapping[str, float]]
"""For each text, the scores by the IRI of a photo or of a thing."""


def looks_like(scores: LookScores) -> Callable[..., Literal | None]:
    def function(node: Any, text: Any, noun: Any = None) -> Literal | None:
        of_text = scores[text.value, "" if noun is None else noun.value]
        score = of_text.get(node.value) if isinstance(node, NamedNode) else None
        return None if score is None else Literal(score)

    return function


def look_texts(source: str) -> list[LookText]:
    """The texts that a query gives to the function."""
    tokens, texts = significant_tokens(source), dict[LookText, None]()
    for at, token in enumerate(tokens):
        call = tokens[at + 1 : at + 8]
        if token.iri == LOOKS_LIKE.value and call and call[0].text == "(":
            marks = "".join(one.text for one in call[2::2])
            given = call[3:6:2] if marks == ",,)" else call[3:4] if marks.startswith(",)") else []
            if not given or any(one.kind != "string" for one in given):
                raise QueryError(
                    'tr:looksLike takes a photo or thing and a text in quotes: tr:looksLike(?photo, "a barn").'
                )
            text, noun, *_ = (*(_value(one.text) for one in given), "")
            texts[text, noun] = None
    if len(texts) > MOST_TEXTS:
        raise QueryError(f"A query can give tr:looksLike {MOST_TEXTS} texts at most.")
    return list(texts)


def _value(string: str) -> str:
    """Turtle writes strings as SPARQL does."""
    try:
        return next(
            quad.object.value
            for quad in parse(f"<a:a> <a:a> {string} .", RdfFormat.TURTLE)
            if isinstance(quad.object, Literal)
        )
    except SyntaxError:
        raise QueryError(f"{string[:100]} is not a valid string.") from None
