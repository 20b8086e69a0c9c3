"""Reads the index as numpy arrays over the library's photos. A photo's place in those arrays is its *position*."""

from __future__ import annotations

import json
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from itertools import chain
from sqlite3 import Connection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kg.model.collections import Mark
from kg.protocols import Vector
from kg.search.index import coordinates, schema
from kg.search.index.blocks import Blocks, Stamp
from kg.search.index.cache import POSTING_LISTS, ResultCache, Value
from kg.search.index.collections import Collections, digests, load_all
from kg.search.index.embeddings import Embeddings, directions
from kg.search.index.frames import FrameRuns
from kg.search.index.posting_list import PostingList, Selection
from kg.search.index.posting_reader import PostingReader
from kg.search.index.postings import CoordinatePostings, Mask, Positions, Regions, Scores
from kg.search.index.writer import open_postings
from kg.search.places import PlaceName
from kg.search.results import Hit

_IN_LIST = "IN (SELECT value FROM json_each(?))"


@dataclass
class _Scope:
    """The photos that a reader sees: all, or all but the hidden."""

    shown: Mask
    selection: Selection
    cache: ResultCache
    pinned: dict[Hashable, Any] = field(default_factory=dict)


class _State:
    """What is kept in memory of one state of the index."""

    blocks: Blocks
    collections: Collections

    def __init__(self, db: Connection, stamps: list[Stamp], digests: dict[str, str], earlier: _State | None) -> None:
        self.stamps, self.digests = stamps, digests
        self.blocks = Blocks(db, stamps, earlier.blocks if earlier else None)
        rows = self.blocks.summaries
        self.summaries, self.numbers = rows, rows["number"].copy()
        self.moments, self.first_days, self.last_days = (
            rows[name].copy() for name in ("moment", "first_day", "last_day")
        )
        self.frames = FrameRuns(rows["frame"].copy())
        self.thing_counts = rows["things"].copy()
        self.first_thing = np.concatenate([[0], np.cumsum(rows["things"], dtype=np.intp)])
        every = Selection(self.numbers, np.arange(len(rows)))
        self.open_terms, self.open_postings = open_postings(db)
        self.posting_lists = ResultCache(len(rows), POSTING_LISTS)
        self.reading = threading.Lock()
        """Held while a posting list is read, since searches that start together want the same ones."""
        collections = load_all(db, digests, earlier.collections.rows if earlier else {})
        self.collections = Collections(collections, rows["id"].copy(), self.frames)
        hidden = self.collections.mask(self.collections.photos(Mark.HIDDEN))
        self.of_all = _Scope(np.ones(len(rows), bool), every, ResultCache(len(rows)))
        self.of_shown = self.of_all
        if hidden.any():
            self.of_shown = _Scope(~hidden, every.where(~hidden), ResultCache(len(rows)))
        self.terms: dict[int, schema.Term] = {}
        """Those that have been asked for, by id."""
        self.places: dict[str, PlaceName] = {}
        """Likewise, by IRI."""
        self.places_by_parent: dict[str | None, list[str]] | None = None


class IndexLoader:
    """Opens the index. It shares one state between threads, and loads only the blocks that a publish has changed."""

    def __init__(self) -> None:
        self._state: _State | None = None
        self._lock = threading.Lock()

    def open(self, db: Connection) -> IndexReader:
        stamps = [(block, stamp) for block, stamp in db.execute("SELECT block, stamp FROM search_block ORDER BY 1")]
        collections = digests(db)
        with self._lock:
            if self._state is None or (self._state.stamps, self._state.digests) != (stamps, collections):
                self._state = _State(db, stamps, collections, self._state)
            return IndexReader(db, self._state, self._state.of_all)


class IndexReader(PostingReader):
    """The index as one read transaction sees it."""

    def __init__(self, db: Connection, state: _State, scope: _Scope) -> None:
        super().__init__(state.numbers, state.first_thing, scope.selection)
        self._db, self._state, self._scope = db, state, scope
        self.collections, self.shown = state.collections, scope.shown
        """The photos that it sees. The others keep their positions and embeddings, but have no postings."""
        self.frames, self.thing_counts = state.frames, state.thing_counts
        self.moments, self.first_days, self.last_days = state.moments, state.first_days, state.last_days
        """The days that each photo's date could mean, as `Dated` writes them. All are 0 where there is no date."""

    def without_hidden(self) -> IndexReader:
        return IndexReader(self._db, self._state, self._state.of_shown)

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Keeps a value for as long as the index is unchanged and there is room. It must not be altered."""
        return self._scope.cache.get(key, compute)

    def pinned(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """As `cached`, for one of the few values that most searches need. It is kept whatever the room."""
        if key not in self._scope.pinned:
            self._scope.pinned[key] = compute()
        return self._scope.pinned[key]

    def peek(self, key: Hashable) -> Any:
        """What `cached` has kept, or None."""
        return self._scope.cache.peek(key)

    def forget(self) -> None:
        """Empties the cache."""
        for scope in (self._state.of_all, self._state.of_shown):
            scope.cache = ResultCache(self.size)

    def years(self) -> NDArray[np.int32]:
        """0 where there is no date, or it spans several years."""

        def known() -> NDArray[np.int32]:
            first, last = self.first_days // 10_000, self.last_days // 10_000
            return np.where(first == last, first, 0)

        return self.pinned("years", known)

    def held_years(self) -> tuple[int, ...]:
        return self.cached(
            "held years", lambda: tuple(filter(None, np.flatnonzero(np.bincount(self.years())).tolist()))
        )

    def term_ids(self, kind: str, values: Iterable[str]) -> list[int]:
        query = f"SELECT id FROM search_term WHERE kind = ? AND value {_IN_LIST}"
        return [term for (term,) in self._db.execute(query, (kind, json.dumps(list(values))))]

    def terms(self, ids: list[int]) -> list[schema.Term]:
        known, query = self._state.terms, f"SELECT id, kind, value FROM search_term WHERE id {_IN_LIST}"
        rows = self._db.execute(query, [json.dumps([term for term in ids if term not in known])])
        known.update({term: (kind, value) for term, kind, value in rows})
        return [known[term] for term in ids]

    def values(self, kind: str) -> list[str]:
        return [value for (value,) in self._db.execute("SELECT value FROM search_term WHERE kind = ?", (kind,))]

    def named(self, keys: Iterable[str]) -> list[tuple[str, str, str]]:
        """Key, kind and value of each term that goes by one of these names. Its photos may be gone."""
        query = f"SELECT key, kind, value FROM search_name JOIN search_term ON id = term WHERE key {_IN_LIST}"
        return sorted(map(tuple, self._db.execute(query, (json.dumps(list(keys)),))))

    def named_like(self, prefix: str, kinds: list[str], limit: int) -> list[tuple[str, str, str]]:
        query = f"""SELECT key, kind, value FROM search_name CROSS JOIN search_term ON id = term
            WHERE key >= ? AND key < ? AND kind {_IN_LIST} LIMIT ?"""
        return list(map(tuple, self._db.execute(query, (prefix, prefix + "\U0010ffff", json.dumps(kinds), limit))))

    def place(self, iri: str) -> PlaceName | None:
        places = self._state.places
        if iri not in places:
            query = "SELECT kind, label, region, country FROM search_place WHERE iri = ?"
            for kind, label, *within in self._db.execute(query, (iri,)):
                places[iri] = PlaceName(iri, kind, label, tuple(filter(None, within)))
        return places.get(iri)

    def places_in(self, iri: str | None) -> list[PlaceName]:
        """The places directly inside one, or those that are in nothing but a continent. Their photos may be gone."""
        if self._state.places_by_parent is None:
            by_parent = defaultdict(list)
            for place, parent in self._db.execute("SELECT iri, parent FROM search_place WHERE kind != 'continent'"):
                by_parent[parent].append(place)
            self._state.places_by_parent = by_parent
        return list(filter(None, map(self.place, self._state.places_by_parent.get(iri, ()))))

    def place_labels(self, *kinds: str) -> list[str]:
        query = f"SELECT label FROM search_place WHERE kind {_IN_LIST}"
        return [label for (label,) in self._db.execute(query, (json.dumps(kinds),))]

    def has(self, term: schema.Term) -> bool:
        """Whether any photo has it."""
        return self.cached(("has", term), lambda: bool(len(self.having(term[0], [term[1]]))))

    def coordinates(self, axis: str) -> coordinates.Coordinates:
        """`axis` is "latitude" or "longitude"."""

        def read() -> coordinates.Coordinates:
            found = self._pick(CoordinatePostings, coordinates.KIND, [axis])
            return coordinates.Coordinates(found.photo, found.steps)

        return self.cached((coordinates.KIND, axis), read)

    def posting_list(self, kind: str, values: Iterable[str]) -> PostingList:
        lists, wanted = self._state.posting_lists, frozenset(values)
        if found := lists.peek((kind, wanted)):
            return found
        with self._state.reading:
            return lists.get((kind, wanted), lambda: self._read_postings(kind, sorted(wanted)))

    def _read_postings(self, kind: str, values: list[str]) -> PostingList:
        state, ids = self._state, self.term_ids(kind, values)
        query = """SELECT postings FROM json_each(?) AS term CROSS JOIN search_posting AS posting
            ON posting.id >= term.value << 32 AND posting.id < (term.value + 1) << 32"""
        sealed = (blob for (blob,) in self._db.execute(query, (json.dumps(ids),)))
        wanted = np.array(ids, np.uint32)
        bounds = zip(state.open_terms.searchsorted(wanted), state.open_terms.searchsorted(wanted + 1), strict=True)
        return PostingList(chain(sealed, (state.open_postings[start:end].tobytes() for start, end in bounds)))

    def file_ranks(self) -> NDArray[np.int32]:
        """Each position's place when all are in order of their files. A correction moves a photo, and keeps this."""

        def rank() -> NDArray[np.int32]:
            rows, ranks = self._state.summaries, np.empty(self.size, np.int32)
            ranks[np.lexsort((rows["id"], rows["file_order"]))] = np.arange(self.size)
            return ranks

        return self.pinned("file ranks", rank)

    def embedded_by(self, embedder: str) -> Mask:
        """The photos whose embeddings can be compared with this model's vectors."""

        def compare() -> Mask:
            return np.isin(self._state.summaries["embedder"], self.term_ids(schema.EMBEDDER, [embedder]))

        return self.pinned(("embedded by", embedder), compare)

    def cosines(self, vector: Vector, embedder: str, photos: Positions | None = None) -> Scores:
        """With a vector of `embedder`: of all photos, or of some in order. One that another model embedded gets 0."""
        cosines, compared = self._state.blocks.cosines(self._db, vector, photos), self.embedded_by(embedder)
        return cosines if compared.all() else cosines * (compared if photos is None else compared[photos])

    def load_embeddings(self, embedder: str) -> None:
        """After this, `cosines` reads nothing from the database."""
        self._state.blocks.load_embeddings(self._db)
        self.embedded_by(embedder)

    def reference_cosines(self) -> Scores:
        """One row for the classes and one for the captions: see `kg.model.references`."""
        return self._state.summaries["references"].T

    def regions(self, photos: Positions) -> Regions:
        """Read from the disk each time, since all of them would take three times the photos' memory."""
        query = f"SELECT * FROM search_region WHERE number {_IN_LIST}"
        rows = self._db.execute(query, (json.dumps(self._numbers[photos].tolist()),)).fetchall()
        numbers, slots, iris, classes, captions, vectors = zip(*rows, strict=True) if rows else [()] * 6
        photo = self._numbers.searchsorted(np.array(numbers, np.uint32))
        things = self.first_thing[photo] + np.array(slots, np.intp)
        return Regions(photo, things, list(iris), np.array([classes, captions], np.float32), directions(vectors))

    def embedding(self, position: int) -> tuple[Vector, str]:
        """A photo's vector, and its embedder."""
        row = self._state.summaries[position]
        stored = self._db.execute("SELECT vector FROM search_embedding WHERE number = ?", [int(row["number"])])
        return Embeddings(stored.fetchone()).vector(0), self.terms([int(row["embedder"])])[0][1]

    def position(self, photo_id: str) -> int | None:
        """Of a video, that of its first frame."""
        query = f"SELECT number FROM search_photo WHERE id {_IN_LIST} ORDER BY number"
        row = self._db.execute(query, (json.dumps([photo_id]),)).fetchone()
        return int(self._numbers.searchsorted(np.uint32(row[0]))) if row else None

    def facet_terms(self, photos: Positions) -> NDArray[np.uint32]:
        # In one row, since each row that is fetched gives up the GIL.
        query = f"SELECT group_concat(hex(facets), '') FROM search_photo WHERE number {_IN_LIST}"
        [digits] = self._db.execute(query, (json.dumps(self._numbers[photos].tolist()),)).fetchone()
        return np.frombuffer(bytes.fromhex(digits or ""), "<u4")

    def hits(self, photos: Positions, matches: Mask, scores: Scores | None = None) -> tuple[Hit, ...]:
        """`scores` has one for each of `photos`. Without them a match has 1, and any other photo 0."""
        scores = matches[photos].astype(np.float32) if scores is None else scores
        numbers = self._numbers[photos].tolist()
        query = f"""SELECT number, id, path, caption, description, taken, width, height,
            iif(frame < 0, 'photo', 'video'), duration, nullif(frame, -1), time
            FROM search_photo WHERE number {_IN_LIST}"""
        rows = {number: rest for number, *rest in self._db.execute(query, (json.dumps(numbers),))}
        shown = zip(map(rows.__getitem__, numbers), matches[photos].tolist(), scores.tolist(), strict=True)
        return tuple(
            Hit(photo_id, os.fsdecode(path), match, round(score, 4), *rest)
            for (photo_id, path, *rest), match, score in shown
        )
