"""Brings the graph and the index into line with the record's albums, saved searches, marks and near-duplicates.

They have one shared graph, and no part in a photo's own, so that an album of any size is changed without reasoning.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from sqlite3 import Connection

from kg.model.collections import MARKS, Collection, Mark
from kg.model.photo_graph import photo_iri
from kg.model.stacks import STACKS, stacks_of
from kg.search.index import collections as index
from kg.storage.collection_store import DUPLICATES, CollectionStore
from kg.storage.graph_buffer import GraphBuffer
from ontology.namespaces import SCHEMA, TR
from ontology.ntriples import LABEL, TYPE, Triple, literal

_STACKED_BY = (DUPLICATES, Mark.HIDDEN, Mark.UNSTACKED, Mark.TOP, Mark.FAVOURITE)


def store_collections(store: CollectionStore, db: Connection, graph: GraphBuffer) -> None:
    """Writes only what differs from the index."""
    wanted, built = _digests(store), index.digests(db)
    for collection_id in (key for key in wanted.keys() | built.keys() if wanted.get(key) != built.get(key)):
        old, new = index.get(db, collection_id), _collection(store, collection_id)
        graph.change(str(TR.collections), _triples(old, new), _triples(new, old))
        if new:
            index.put(db, new, wanted.get(collection_id, ""))
        else:
            index.remove(db, collection_id)


def collection_triples(store: CollectionStore) -> Iterator[Triple]:
    """All of their graph."""
    for collection_id in _digests(store):
        yield from _triples(_collection(store, collection_id), None)


def _digests(store: CollectionStore) -> dict[str, str]:
    digests = store.digests()
    if DUPLICATES in digests:
        digests[STACKS] = " ".join(digests.get(part, "") for part in _STACKED_BY)
        del digests[DUPLICATES]
    return digests


def _collection(store: CollectionStore, collection_id: str) -> Collection | None:
    """The stacks are one collection, in which a photo has its stack's top, as a number, in place of a rank."""
    if collection_id != STACKS:
        return store.get(collection_id)
    stacks = stacks_of(store.duplicates(), {mark: store.marked(mark).photos for mark in Mark})
    return Collection(STACKS, photos={photo_id: int(stack[0], 16) for stack in stacks for photo_id in stack})


def _triples(collection: Collection | None, other: Collection | None) -> Iterator[Triple]:
    """Those of a collection, less those of the photos that another state of it has just the same."""
    if collection is None:
        return
    same = other.photos if other else {}
    members = ((photo_id, rank) for photo_id, rank in collection.photos.items() if same.get(photo_id) != rank)
    if collection.id == STACKS:
        yield from ((_photo(photo_id), str(TR.stackTop), _photo(f"{top:016x}")) for photo_id, top in members)
    elif collection.id in MARKS:
        marked, mark = str(TR.marked), literal(collection.id)
        yield from ((_photo(photo_id), marked, mark) for photo_id, _ in members)
    else:
        yield from _of_album(collection, members)


def _of_album(album: Collection, members: Iterable[tuple[str, int]]) -> Iterator[Triple]:
    node = f"<{TR.iri}album:{album.id}>"
    yield node, TYPE, str(TR.Album if album.search is None else TR.SavedSearch)
    yield node, LABEL, literal(album.name)
    if album.search is not None:
        yield node, str(TR.sentence), literal(album.search)
    if album.cover:
        yield node, str(TR.cover), _photo(album.cover)
    in_album, element, item, position = map(str, (TR.inAlbum, SCHEMA.itemListElement, SCHEMA.item, SCHEMA.position))
    for photo_id, rank in members:
        photo, entry = _photo(photo_id), f"{node[:-1]}:{photo_id}>"
        yield from (
            (photo, in_album, node),
            (node, element, entry),
            (entry, item, photo),
            (entry, position, literal(rank)),
        )


def _photo(photo_id: str) -> str:
    return f"<{photo_iri(photo_id)}>"
