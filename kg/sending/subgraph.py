"""The part of the graph that is about some photos."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from pyoxigraph import NamedNode, Store, Triple

from kg.model.photo_graph import photo_iri
from ontology.namespaces import TR


def triples_of(store: Store, photo_ids: Iterable[str]) -> Iterator[Triple]:
    """Each photo's own graph, then what is known of the places where they were taken."""
    places: dict[object, None] = {}
    for photo_id in photo_ids:
        for quad in store.quads_for_pattern(None, None, None, NamedNode(photo_iri(photo_id))):
            if quad.predicate == TR.takenIn:
                places[quad.object] = None
            yield quad.triple
    for place in places:
        if isinstance(place, NamedNode):
            yield from dict.fromkeys(quad.triple for quad in store.quads_for_pattern(place, None, None))
