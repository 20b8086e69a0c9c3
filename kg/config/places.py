"""Checks the places in a user's ontology. One with a slip in its numbers is valid Turtle, and would hold no photo."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence

from pyoxigraph import Literal

from kg.config.user_config import SourceFile
from ontology.errors import SourceError
from ontology.namespaces import GEO, TR, XSD
from ontology.ntriples import prefixed
from ontology.turtle import read_turtle

_RANGES = (
    (GEO.lat, -90, 90, "37.57"),
    (GEO.long, -180, 180, "126.98"),
    (TR.radius, 0, math.inf, "1500"),
)


def check_places(sources: Sequence[SourceFile]) -> None:
    values: dict[tuple[object, object], set[object]] = defaultdict(set)
    files: dict[object, str] = {}
    for source in sources:
        for quad in read_turtle(*source):
            values[quad.subject, quad.predicate].add(quad.object)
            if quad.predicate == TR.radius:
                files[quad.subject] = source.file
    for place, file in files.items():
        for predicate, lowest, highest, example in _RANGES:
            given = values[place, predicate]
            if len(given) != 1 or not lowest <= _number(*given) <= highest:
                limits = f"from {lowest} to {highest}" if lowest else "of metres"
                raise SourceError(
                    file,
                    f"The place {prefixed(str(place))} needs one {prefixed(str(predicate))}: a number {limits}, "
                    f"with no quotes or commas, such as {example}.",
                )


def _number(term: object) -> float:
    if not isinstance(term, Literal) or term.language or term.datatype == XSD.string:
        return math.nan
    try:
        return float(term.value)
    except ValueError:
        return math.nan
