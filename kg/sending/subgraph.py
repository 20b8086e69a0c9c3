"""The part of the graph that is about some photos."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

from pyoxigraph import NamedNode, Store, Triple

from kg.model.photo_graph import photo_iri
from ontology.namespaces import SCHEMA, TR

_TO_OTHER_PHOTOS = (SCHEMA.itemListElement, TR.cover)


def triples_of(store: Store, photo_ids: Iterable[str]) -> Iterator[Triple]:
    """Each photo's own graph, its marks and its albums; then what is known of those places and albums."""
    shared: dict[object, None] = {}
    for photo in (NamedNode(photo_iri(photo_id)) for photo_id in photo_ids):
        own = store.quads_for_pattern(None, None, None, photo)
        for quad in chain(own, store.quads_for_pattern(photo, None, None, TR.collections)):
            if quad.predicate in (TR.takenIn, TR.inAlbum):
                shared[quad.object] = None
            yield quad.triple
    for node in shared:
        if isinstance(node, NamedNode):
            about = store.quads_for_pattern(node, None, None)
            yield from dict.fromkeys(quad.triple for quad in about if quad.predicate not in _TO_OTHER_PHOTOS)
