"""Places in the graph: the gazetteer's as triples, and the user's own as they stand in the ontology."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import quote

from kg.model.metadata import Place
from ontology.closure import Ontology
from ontology.forward_chaining import Facts, Reason
from ontology.namespaces import GEO, SKOS, TR
from ontology.ntriples import LABEL, TYPE, Triple, literal, name, named, text_of
from ontology.text import fold, readable


class OwnPlace(NamedTuple):
    """A circle that the user has named. A number is None where their file is faulty."""

    name: str
    label: str
    latitude: float | None
    longitude: float | None
    radius: float | None

    def is_called(self, text: str) -> bool:
        return fold(text) == fold(self.label)


def own_places(ontology: Ontology) -> list[OwnPlace]:
    def first(place: str, predicate: object) -> str:
        return next(map(text_of, ontology.described(place, str(predicate))), "")

    return [
        OwnPlace(
            name(place),
            first(place, LABEL) or name(place),
            *(_number(first(place, predicate)) for predicate in (GEO.lat, GEO.long, TR.radius)),
        )
        for place, _, _ in ontology.schema.stating(TR.radius)
    ]


def place_term(place: Place) -> str:
    return f"<{TR.iri}place:{quote(readable(place.id), safe='')}>"


def place_facts(ontology: Ontology, places: tuple[Place, ...]) -> Facts:
    """What is known of a photo's places, each of which is part of the next."""
    triples: list[Triple] = []
    for position, place in enumerate(places):
        node = place_term(place)
        triples += [(node, TYPE, named(place.kind.title())), (node, LABEL, literal(place.name, language="en"))]
        triples += [(node, str(SKOS.altLabel), literal(other, language="en")) for other in place.other_names]
        triples += [(node, str(TR.partOf), place_term(larger)) for larger in places[position + 1 : position + 2]]
    return ontology.expand(triples, Reason("ontology", "gazetteer"))


def _number(text: str) -> float | None:
    return float(text) if re.fullmatch(r"[-+]?\d*\.?\d+(?:[eE][-+]?\d\d?)?", text) else None
