"""Reads the index as numpy arrays over the library's photos. A photo's place in those arrays is its *position*."""

from __future__ import annotations

import json
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from kg.model.collections import Mark
from kg.protocols import Vector
from kg.search.index import coordinates, schema
from kg.search.index.cache import ResultCache, Value
from kg.search.index.collections import Collections, digests, load_all
from kg.search.index.embeddings import Embeddings, directions, packed
from kg.search.index.frames import FrameRuns
from kg.search.index.postings import (
    HintPostings,
    Mask,
    Positions,
    Postings,
    Regions,
    RelationPostings,
    Scores,
    ThingPostings,
    WordPostings,
)
from kg.search.index.summaries import SUMMARY
from kg.search.index.writer import open_postings
from kg.search.places import PlaceName
from kg.search.results import Hit

_IN_LIST = "IN (SELECT value FROM json_each(?))"


@dataclass
class _Block:
    number: int
    summaries: NDArray[np.void]
    embeddings: Embeddings | None = None
    """Loaded when first needed."""


@dataclass
class _Scope:
    """The photos that a reader sees: all, or all but the hidden."""

    shown: Mask
    positions: Positions
    """By number, with -1 for a photo that is gone or out of sight."""
    cache: ResultCache


class _State:
    """What is kept in memory of one state of the index."""

    blocks: dict[tuple[int, int], _Block]
    collections: Collections

    def __init__(
        self, db: Connection, stamps: list[tuple[int, int]], digests: dict[str, str], earlier: _State | None
    ) -> None:
        self.stamps, self.digests, known = stamps, digests, earlier.blocks if earlier else {}
        self.blocks = {stamp: known.get(stamp) or _load_block(db, stamp[0]) for stamp in stamps}
        rows = np.frombuffer(b"".join(block.summaries.data for block in self.blocks.values()), SUMMARY)
        self.summaries, self.numbers = rows, rows["number"].copy()
        self.moments, self.first_days, self.last_days = (
            rows[name].copy() for name in ("moment", "first_day", "last_day")
        )
        self.frames = FrameRuns(rows["frame"].copy())
        self.first_thing = np.concatenate([[0], np.cumsum(rows["things"], dtype=np.intp)])
        self.positions = np.full((stamps[-1][0] + 1) * schema.BLOCK if stamps else 0, -1, np.intp)
        self.positions[self.numbers] = np.arange(len(rows))
        self.open_terms, self.open_postings = open_postings(db)
        collections = load_all(db, digests, earlier.collections.rows if earlier else {})
        self.collections = Collections(collections, rows["id"].copy(), self.frames)
        hidden = self.collections.mask(self.collections.photos(Mark.HIDDEN))
        self.of_all = _Scope(np.ones(len(rows), bool), self.positions, ResultCache(len(rows)))
        self.of_shown = self.of_all
        if hidden.any():
            self.of_shown = _Scope(~hidden, self.positions.copy(), ResultCache(len(rows)))
            self.of_shown.positions[self.numbers[hidden]] = -1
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


class IndexReader:
    """The index as one read transaction sees it."""

    def __init__(self, db: Connection, state: _State, scope: _Scope) -> None:
        self._db, self._state, self._scope = db, state, scope
        self.collections, self.shown = state.collections, scope.shown
        """The photos that it sees. The others keep their positions and embeddings, but have no postings."""
        self.size = len(state.numbers)
        """The number of positions: one for each photo, and one for each frame of a video."""
        self.frames = state.frames
        self.moments, self.first_days, self.last_days = state.moments, state.first_days, state.last_days
        """The days that each photo's date could mean, as `Dated` writes them. All are 0 where there is no date."""
        self.first_thing = state.first_thing
        """Add a thing's slot to its photo's entry, and the sum tells it from all things. The last is their count."""

    def without_hidden(self) -> IndexReader:
        return IndexReader(self._db, self._state, self._state.of_shown)

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Keeps a value for as long as the index is unchanged and there is room. It must not be altered."""
        return self._scope.cache.get(key, compute)

    def forget(self) -> None:
        """Empties the cache."""
        for scope in (self._state.of_all, self._state.of_shown):
            scope.cache = ResultCache(self.size)

    def years(self) -> NDArray[np.int32]:
        """0 where there is no date, or it spans several years."""

        def known() -> NDArray[np.int32]:
            first, last = self.first_days // 10_000, self.last_days // 10_000
            return np.where(first == last, first, 0)

        return self.cached("years", known)

    def held_years(self) -> tuple[int, ...]:
        return self.cached(
            "held years", lambda: tuple(filter(None, np.flatnonzero(np.bincount(self.years())).tolist()))
        )

    def photos_of(self, things: NDArray[np.int32]) -> Positions:
        every = self.cached(
            "photos of things", lambda: np.arange(self.size, dtype=np.int32).repeat(np.diff(self.first_thing))
        )
        return every.take(things).astype(np.intp)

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

    def postings(self, kind: str, values: Iterable[str]) -> Postings:
        photo, score, _ = self._postings(kind, values)
        return Postings(photo, score)

    def has(self, term: schema.Term) -> bool:
        """Whether any photo has it."""
        return self.cached(("has", term), lambda: bool(len(self.postings(term[0], [term[1]]).photo)))

    def things(self, values: Iterable[str], kind: str = "class") -> ThingPostings:
        photo, score, found = self._postings(kind, values)
        return ThingPostings(photo, score, slot=found["wide"].copy(), centre_x=found["narrow"].copy())

    def relations(self, predicates: Iterable[str]) -> RelationPostings:
        photo, score, found = self._postings("relation", predicates)
        return RelationPostings(photo, score, subject_slot=found["wide"].copy(), object_slot=found["narrow"].copy())

    def hints(self, kind: str, values: Iterable[str]) -> HintPostings:
        photo, score, found = self._postings(kind, values)
        return HintPostings(photo, score, subject_class=found["wide"].copy())

    def words(self, kind: str, spellings: Iterable[str]) -> WordPostings:
        photo, score, found = self._postings(kind, spellings)
        return WordPostings(photo, score, offset=found["wide"].copy())

    def coordinates(self, axis: str) -> coordinates.Coordinates:
        """`axis` is "latitude" or "longitude"."""

        def read() -> coordinates.Coordinates:
            photo, _, found = self._postings(coordinates.KIND, [axis])
            return coordinates.Coordinates(photo, found["wide"].copy())

        return self.cached((coordinates.KIND, axis), read)

    def _postings(self, kind: str, values: Iterable[str]) -> tuple[Positions, Scores, NDArray[np.void]]:
        state, ids = self._state, self.term_ids(kind, values)
        query = """SELECT postings FROM json_each(?) AS term CROSS JOIN search_posting AS posting
            ON posting.id >= term.value << 32 AND posting.id < (term.value + 1) << 32"""
        blobs = [blob for (blob,) in self._db.execute(query, (json.dumps(ids),))]
        wanted = np.array(ids, np.uint32)
        bounds = zip(state.open_terms.searchsorted(wanted), state.open_terms.searchsorted(wanted + 1), strict=True)
        blobs += [state.open_postings[start:end].tobytes() for start, end in bounds]
        found = np.frombuffer(b"".join(blobs), schema.POSTING)
        photo = self._scope.positions.take(found["photo"])
        if len(photo) and photo.min() < 0:
            alive = np.flatnonzero(photo >= 0)
            found, photo = found.take(alive), photo[alive]
        return photo, found["score"] / np.float32(schema.FULL_SCORE), found

    def mask(self, photos: Positions) -> Mask:
        mask = np.zeros(self.size, bool)
        mask[photos] = True
        return mask

    def best(self, photos: Positions, scores: Scores) -> Scores:
        """The highest score of each photo, or 0."""
        best = np.zeros(self.size, np.float32)
        np.maximum.at(best, photos, scores)
        return best

    def file_ranks(self) -> NDArray[np.int32]:
        """Each position's place when all are in order of their files. A correction moves a photo, and keeps this."""

        def rank() -> NDArray[np.int32]:
            rows, ranks = self._state.summaries, np.empty(self.size, np.int32)
            ranks[np.lexsort((rows["id"], rows["file_order"]))] = np.arange(self.size)
            return ranks

        return self.cached("file ranks", rank)

    def embedded_by(self, embedder: str) -> Mask:
        """The photos whose embeddings can be compared with this model's vectors."""

        def compare() -> Mask:
            return np.isin(self._state.summaries["embedder"], self.term_ids(schema.EMBEDDER, [embedder]))

        return self.cached(("embedded by", embedder), compare)

    def cosines(self, vector: Vector, embedder: str) -> Scores:
        """With a vector of `embedder`. A photo that another model embedded gets 0."""
        sought, blocks = Embeddings([packed(vector)]), self._state.blocks.values()
        parts = [self._embeddings(block).cosines(sought) for block in blocks if len(block.summaries)]
        return np.concatenate([np.empty(0, np.float32), *parts]) * self.embedded_by(embedder)

    def reference_cosines(self) -> Scores:
        """One row for the classes and one for the captions: see `kg.model.references`."""
        return self._state.summaries["references"].T

    def regions(self, photos: Positions) -> Regions:
        """Read from the disk each time, since all of them would take three times the photos' memory."""
        query = f"SELECT * FROM search_region WHERE number {_IN_LIST}"
        rows = self._db.execute(query, (json.dumps(self._state.numbers[photos].tolist()),)).fetchall()
        numbers, slots, iris, classes, captions, vectors = zip(*rows, strict=True) if rows else [()] * 6
        photo = self._state.positions[np.array(numbers, np.intp)]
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
        return int(self._state.positions[row[0]]) if row else None

    def facet_terms(self, photos: Positions) -> NDArray[np.uint32]:
        query = f"SELECT facets FROM search_photo WHERE number {_IN_LIST}"
        rows = self._db.execute(query, (json.dumps(self._state.numbers[photos].tolist()),))
        return np.frombuffer(b"".join(blob for (blob,) in rows), "<u4")

    def hits(self, photos: Positions, matches: Mask, scores: Scores) -> tuple[Hit, ...]:
        numbers = self._state.numbers[photos].tolist()
        query = f"""SELECT number, id, path, caption, description, taken, width, height,
            iif(frame < 0, 'photo', 'video'), duration, nullif(frame, -1), time
            FROM search_photo WHERE number {_IN_LIST}"""
        rows = {number: rest for number, *rest in self._db.execute(query, (json.dumps(numbers),))}
        shown = zip(map(rows.__getitem__, numbers), matches[photos].tolist(), scores[photos].tolist(), strict=True)
        return tuple(
            Hit(photo_id, os.fsdecode(path), match, round(score, 4), *rest)
            for (photo_id, path, *rest), match, score in shown
        )

    def _embeddings(self, block: _Block) -> Embeddings:
        if block.embeddings is None:
            block.embeddings = Embeddings(_blobs(self._db, "SELECT vector FROM search_embedding", block.number))
        return block.embeddings


def _load_block(db: Connection, block: int) -> _Block:
    return _Block(block, np.frombuffer(b"".join(_blobs(db, "SELECT summary FROM search_summary", block)), SUMMARY))


def _blobs(db: Connection, select: str, block: int) -> list[bytes]:
    bounds = block * schema.BLOCK, (block + 1) * schema.BLOCK
    return [blob for (blob,) in db.execute(f"{select} WHERE number >= ? AND number < ? ORDER BY number", bounds)]
