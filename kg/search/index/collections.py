"""Albums, saved searches, marks and stacks in the index: a row for each, with its photos' ids as 64-bit numbers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from kg.model.collections import MARKS, Collection, name_key
from kg.model.stacks import STACKS
from kg.search.collections import AlbumNames
from kg.search.index.frames import FrameRuns
from kg.search.index.postings import Mask, Positions

Ids = NDArray[np.uint64]

FAVOURITE_IN_FILE = "mark", "favourite"
"""The term of a photo that its sidecar calls a favourite."""


def as_numbers(photo_ids: Iterable[str]) -> Ids:
    return np.frombuffer(bytes.fromhex("".join(photo_ids)), ">u8").astype(np.uint64)


def as_ids(numbers: Ids) -> list[str]:
    return numbers.astype(">u8").tobytes().hex(" ", 8).split()


@dataclass(frozen=True)
class IndexedCollection:
    """A `Collection` as the index holds it."""

    id: str
    digest: str
    name: str
    cover: str | None
    search: str | None
    photos: Ids
    ranks: NDArray[np.uint64]


def digests(db: Connection) -> dict[str, str]:
    return dict(db.execute("SELECT id, digest FROM search_collection"))


def put(db: Connection, collection: Collection, digest: str) -> None:
    photos, ranks = as_numbers(collection.photos), np.fromiter(collection.photos.values(), "<u8")
    about = collection.id, digest, collection.name, collection.cover, collection.search
    row = (*about, photos.astype("<u8").tobytes(), ranks.tobytes())
    db.execute("INSERT OR REPLACE INTO search_collection VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def remove(db: Connection, collection_id: str) -> None:
    db.execute("DELETE FROM search_collection WHERE id = ?", (collection_id,))


def get(db: Connection, collection_id: str) -> Collection | None:
    if not (row := load(db, collection_id)):
        return None
    photos = dict(zip(as_ids(row.photos), row.ranks.tolist(), strict=True))
    return Collection(row.id, row.name, photos, row.cover, row.search)


def load(db: Connection, collection_id: str) -> IndexedCollection | None:
    if not (row := db.execute("SELECT * FROM search_collection WHERE id = ?", (collection_id,)).fetchone()):
        return None
    _, digest, name, cover, search, photos, ranks = row
    return IndexedCollection(
        collection_id, digest, name, cover, search, np.frombuffer(photos, "<u8"), np.frombuffer(ranks, "<u8")
    )


def load_all(
    db: Connection, wanted: Mapping[str, str], known: Mapping[str, IndexedCollection]
) -> dict[str, IndexedCollection]:
    """Those with the `wanted` digests. What is `known` already is not read again."""
    rows = (
        known[key] if key in known and known[key].digest == digest else load(db, key) for key, digest in wanted.items()
    )
    return {row.id: row for row in rows if row}


class Collections:
    """The collections of one state of the index, with their photos as positions."""

    def __init__(self, rows: Mapping[str, IndexedCollection], ids: Ids, frames: FrameRuns) -> None:
        """`ids` are those of all photos, by position. One that has several positions goes by its first."""
        self.rows, self.ids, self._frames = rows, ids, frames
        self._members: dict[str, tuple[Positions, NDArray[np.uint64]]] = {}

    @cached_property
    def albums(self) -> dict[str, IndexedCollection]:
        """With the saved searches, by `name_key`, and in its order."""
        named = {name_key(row.name): row for row in self.rows.values() if row.id not in (*MARKS, STACKS)}
        return dict(sorted(named.items()))

    @cached_property
    def names(self) -> AlbumNames:
        return AlbumNames(row.name for row in self.albums.values())

    def photos(self, collection_id: str) -> Positions:
        """In the collection's order."""
        return self._members_of(collection_id)[0]

    @cached_property
    def stacks(self) -> tuple[Positions, Positions]:
        """The stacked photos, stack by stack and best first, and the top of each one's stack."""
        photos, tops = self._members_of(STACKS)
        return photos, self.positions(tops)

    def mask(self, photos: Positions) -> Mask:
        """Every position of these photos."""
        mask = np.zeros(len(self.ids), bool)
        mask[photos] = True
        return mask[self._frames.firsts]

    def positions(self, ids: Ids) -> Positions:
        """-1 for a photo that the index lacks."""
        if not len(ids) or not len(self.ids):
            return np.full(len(ids), -1, np.intp)
        order, in_order = self._sorted
        found = order[np.minimum(in_order.searchsorted(ids), len(order) - 1)]
        return np.where(self.ids[found] == ids, found, -1)

    @cached_property
    def _sorted(self) -> tuple[Positions, Ids]:
        order = np.argsort(self.ids, kind="stable")
        return order, self.ids[order]

    def _members_of(self, collection_id: str) -> tuple[Positions, NDArray[np.uint64]]:
        if not (row := self.rows.get(collection_id)):
            return np.empty(0, np.intp), np.empty(0, np.uint64)
        if collection_id not in self._members:
            found = self.positions(row.photos)
            self._members[collection_id] = found[found >= 0], row.ranks[found >= 0]
        return self._members[collection_id]
