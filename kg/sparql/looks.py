"""`tr:looksLike(?photo, "text")`. The process that runs a query has no model, so it is handed the scores."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from pyoxigraph import Literal, NamedNode, RdfFormat, parse

from kg.model.photo_graph import PHOTO_PREFIX
from kg.sparql.errors import QueryError
from kg.sparql.guard import SparqlToken, significant_tokens
from ontology.functions import LOOKS_LIKE

MOST_TEXTS = 64
_PHOTO = re.compile(re.escape(PHOTO_PREFIX) + "([0-9a-f]{16})")
_STRING = r'"(?:[^"\\]|\\.)*+"'
_SCORING = re.compile(
    rf"\{{ (?P<variable>\?\w+) a (?P<kind>tr:(?:Photo|Frame|Thing)) FILTER \(tr:looksLike\((?P=variable), "
    rf"(?P<text>{_STRING})(?:, (?P<noun>{_STRING}))?\) >= (?P<least>-?\d+(?:\.\d+)?)\) \}}",
    re.ASCII,
)


LookText = tuple[str, str]
"""A text, and the plain noun whose look is discounted from it, or else ""."""


class TextScores(NamedTuple):
    """How much each picture, and each thing that has a score of its own, looks like one text."""

    photos: array[float]
    """In the order of `LookScores.photo_ids`."""
    frames: Mapping[str, float]
    things: Mapping[str, float]
    """Both by IRI."""


@dataclass(frozen=True)
class LookScores:
    """The scores for a query's texts. Photos are in arrays, since all their IRIs are slow to hand over."""

    snapshot: str
    """The graph that was published with the index that gave them."""
    photo_ids: array[int]
    """As numbers, in rising order."""
    by_text: Mapping[LookText, TextScores]

    def looks_like(self, node: Any, text: Any, noun: Any = None) -> Literal | None:
        """The SPARQL function."""
        scores = self.by_text[text.value, "" if noun is None else noun.value]
        if not isinstance(node, NamedNode):
            return None
        if photo := _PHOTO.fullmatch(node.value):
            at = bisect_left(self.photo_ids, number := int(photo[1], 16))
            return Literal(scores.photos[at]) if number in self.photo_ids[at : at + 1] else None
        score = scores.things.get(node.value, scores.frames.get(node.value))
        return None if score is None else Literal(score)

    def passing(self, text: LookText, kind: str, least: float) -> list[str]:
        """The IRIs of each `tr:Photo`, `tr:Frame` or `tr:Thing` that scores so much."""
        scores = self.by_text[text]
        if kind == "tr:Photo":
            scored = zip(self.photo_ids, scores.photos, strict=True)
            return [f"{PHOTO_PREFIX}{number:016x}" for number, score in scored if score >= least]
        return [
            iri for iri, score in (scores.frames if kind == "tr:Frame" else scores.things).items() if score >= least
        ]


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


def with_scores_listed(text: str, scores: LookScores, *, whole_graph: bool) -> str:
    """The same query, with each `{ ?x a tr:Photo FILTER (tr:looksLike(?x, "text") >= LEAST) }` as a list of those
    that score so much. Calling the function for every photo of a large library takes seconds.

    `whole_graph` says that the default graph is the whole of `scores.snapshot`, which then has all that is listed.
    """
    tokens, pieces, done = significant_tokens(text), [], 0
    for opening, function, in_graph in zip(tokens, tokens[6:], _within_graph(tokens), strict=False):
        if function.iri == LOOKS_LIKE.value and (found := _SCORING.match(text, opening.start)):
            variable, kind = found["variable"], found["kind"]
            passing = scores.passing(
                (_value(found["text"]), _value(found["noun"] or '""')), kind, float(found["least"])
            )
            listed = f"{{ SELECT * {{ VALUES {variable} {{ {' '.join(f'<{iri}>' for iri in passing)} }} }} }}"
            if in_graph or not whole_graph:
                listed = f"{{ {listed} LATERAL {{ {variable} a {kind} }} }}"
            pieces += [text[done : opening.start], listed]
            done = found.end()
    return "".join([*pieces, text[done:]])


def _within_graph(tokens: list[SparqlToken]) -> Iterator[bool]:
    """For each token, whether a GRAPH clause holds it or is opened by it."""
    open_groups: list[bool] = []
    for at, token in enumerate(tokens):
        if token.text == "{":
            open_groups.append(at > 1 and tokens[at - 2].text.upper() == "GRAPH")
        yield any(open_groups)
        if token.text == "}" and open_groups:
            open_groups.pop()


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
