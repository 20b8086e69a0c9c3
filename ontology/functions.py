"""Functions that rules and queries may call, beyond SPARQL's own."""

from __future__ import annotations

from collections.abc import Callable
from math import asin, cos, radians, sin, sqrt
from typing import Any

from pyoxigraph import Literal, NamedNode

from ontology.namespaces import TR

EARTH_RADIUS_METRES = 6_371_008.8


def _metres(*degrees: Any) -> Literal | None:
    """`tr:metres(lat, long, lat, long)`: the distance between two points, by the haversine formula."""
    try:
        lat, long, other_lat, other_long = (radians(float(term.value)) for term in degrees)
        haversine = sin((other_lat - lat) / 2) ** 2 + cos(lat) * cos(other_lat) * sin((other_long - long) / 2) ** 2
        return Literal(2 * EARTH_RADIUS_METRES * asin(sqrt(min(haversine, 1.0))))
    except ValueError:
        return None  # SPARQL's way to say that an expression has no value.


FUNCTIONS: dict[NamedNode, Callable[..., Any]] = {TR.metres: _metres}
LOOKS_LIKE = TR.looksLike
"""Needs the library's embeddings, so searches and the console supply it, and rules lack it."""
