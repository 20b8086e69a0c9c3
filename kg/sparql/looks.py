"""`tr:looksLike(?photo, "text")`. The process that runs a query has no model, so it is handed the scores."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

from pyoxigraph import Literal, NamedNode, RdfFormat, parse

from kg.model.photo_graph import PHOTO_PREFIX
from kg.sparql.errors import QueryError
from kg.sparql.guard import significant_tokens
from ontology.functions import LOOKS_LIKE

MOST_TEXTS = 64
_STRING = r'"(?:[^"\\]|\\.)*+"'
_SCORING = re.compile(
    rf"\{{ (?P<variable>\?\w+) a (?P<kind>tr:(?:Photo|Frame|Thing)) FILTER \(tr:looksLike\((?P=variable), "
    rf"(?P<text>{_STRING})(?:, (?P<noun>{_STRING}))?\) >= (?P<least>-?\d+(?:\.\d+)?)\) \}}",
    re.ASCII,
)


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


def with_scores_listed(text: str, scores: LookScores) -> str:
    """The same query, with each `{ ?x a tr:Photo FILTER (tr:looksLike(?x, "text") >= LEAST) }` as a list of those
    that score so much. Calling the function for every photo of a large library takes seconds.
    """
    tokens, pieces, done = significant_tokens(text), [], 0
    for opening, function in zip(tokens, tokens[6:], strict=False):
        if function.iri == LOOKS_LIKE.value and (found := _SCORING.match(text, opening.start)):
            of_text, least = scores[_value(found["text"]), _value(found["noun"] or '""')], float(found["least"])
            passing, typed = (iri for iri in of_text if of_text[iri] >= least), f"{found['variable']} a {found['kind']}"
            if found["kind"] == "tr:Thing":  # A few thousand have scores, so they are looked up.
                passing, typed = (
                    (iri for iri in passing if ":" in iri.removeprefix(PHOTO_PREFIX)),
                    f"LATERAL {{ {typed} }}",
                )
            else:
                typed = f"{{ SELECT * {{ {typed} }} }}"
            listed = f"VALUES {found['variable']} {{ {' '.join(f'<{iri}>' for iri in passing)} }}"
            pieces += [text[done : opening.start], f"{{ {{ SELECT * {{ {listed} }} }} {typed} }}"]
            done = found.end()
    return "".join([*pieces, text[done:]])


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
