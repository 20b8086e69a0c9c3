"""Writes the search index: derived from the graph, kept in SQLite, and rebuildable at any time.

Each `put` gives the photo a new number, and numbers are grouped in blocks. The open block keeps one row of postings
a photo, so that writing is cheap. A full block is turned into one row a term, so that reading is.
"""

from __future__ import annotations

import json
import os
import re
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from kg.model.analysis import Box
from kg.model.photo_graph import GraphPlace, PhotoGraph
from kg.search.query import FIELDS, TEXTS
from kg.search.text import fold, key_of, printable, split
from ontology.namespaces import DCTERMS, SCHEMA, TR

VERSION = 3
BLOCK = 1024

POSTING = np.dtype([("photo", "<u4"), ("a", "<u4"), ("b", "<u2"), ("score", "<u2")])
"""What `a` and `b` hold goes by the kind of term:

class: the thing's slot in the photo, and its centre's x or `NO_BOX`. Likeliest first.
relation: the subject's and the object's slots.
hinted-link, hinted-verb: the id of the subject's class term.
word, caption-word: its position in the photo's texts.
"""
LOOSE_POSTING = np.dtype([("term", "<u4"), ("posting", POSTING)])
FULL_SCORE = 0xFFFF
FULL_WIDTH = 10_000
NO_BOX = 0xFFFF
LONGEST_NAME = 12
"""In words. A longer keyword is still found as text."""

_TABLES = {
    "search_term": "(id INTEGER PRIMARY KEY, kind TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (kind, value))",
    "search_name": "(key TEXT, term INTEGER, PRIMARY KEY (key, term)) WITHOUT ROWID",
    "search_photo": """(number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, things INTEGER,
        moment INTEGER, path BLOB, caption TEXT, description TEXT, taken TEXT, width INTEGER, height INTEGER,
        facets BLOB)""",
    "search_embedding": "(number INTEGER PRIMARY KEY, vector BLOB)",
    "search_loose": "(number INTEGER PRIMARY KEY, postings BLOB)",
    # A row's id is its term's id, shifted left by 32, plus its block's number. So a term's rows lie side by side.
    "search_posting": "(id INTEGER PRIMARY KEY, block INTEGER NOT NULL, postings BLOB)",
    "search_block": "(block INTEGER PRIMARY KEY, photos INTEGER, stamp INTEGER)",
}

Term = tuple[str, str]
"""Kind and value."""


def create(db: Connection) -> None:
    """Makes an empty index, in place of any that was there."""
    for table, columns in _TABLES.items():
        db.execute(f"DROP TABLE IF EXISTS {table}")
        db.execute(f"CREATE TABLE {table} {columns}")
    db.execute("CREATE INDEX search_posting_by_block ON search_posting (block)")


def put(db: Connection, photo: PhotoGraph) -> None:
    values = photo.values
    remove(db, photo.id)
    entries, facets = list(_entries(photo)), set(_facets(photo))
    ids = _term_ids(db, facets | {term for entry in entries for term in entry[:2] if isinstance(term, tuple)})
    number = db.execute(
        "INSERT INTO search_photo VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING number",
        (
            photo.id,
            len(photo.things),
            _moment(photo),
            os.fsencode(photo.files[0].path if photo.files else ""),
            printable(photo.caption),
            next(map(printable, values.get(DCTERMS.description.value, ())), None),
            photo.metadata.taken,
            photo.metadata.width,
            photo.metadata.height,
            np.array([ids[term] for term in facets], "<u4").tobytes(),
        ),
    ).fetchall()[0][0]
    postings = [
        (ids[term], (number, ids[a] if isinstance(a, tuple) else a, b, _whole(score))) for term, a, b, score in entries
    ]
    db.execute("INSERT INTO search_loose VALUES (?, ?)", (number, np.array(postings, LOOSE_POSTING).tobytes()))
    db.execute("INSERT INTO search_embedding VALUES (?, ?)", (number, photo.embedding))
    _count(db, number // BLOCK, +1)
    if (number + 1) % BLOCK == 0:
        _seal(db, number // BLOCK)


def remove(db: Connection, photo_id: str) -> None:
    for (number,) in db.execute("DELETE FROM search_photo WHERE id = ? RETURNING number", (photo_id,)).fetchall():
        db.execute("DELETE FROM search_embedding WHERE number = ?", (number,))
        db.execute("DELETE FROM search_loose WHERE number = ?", (number,))
        # A sealed block keeps its dead postings, which readers skip, until enough of it is gone.
        if _count(db, number // BLOCK, -1) in (BLOCK // 4, 0):
            _thin(db, number // BLOCK)


def loose_postings(db: Connection) -> tuple[NDArray[np.uint32], NDArray[np.void]]:
    """The open block's term ids, in order, and their postings."""
    rows = db.execute("SELECT postings FROM search_loose ORDER BY number")
    loose = np.frombuffer(b"".join(blob for (blob,) in rows), LOOSE_POSTING)
    order = np.argsort(loose["term"], kind="stable")
    return loose["term"][order], loose["posting"].take(order)


def _seal(db: Connection, block: int) -> None:
    terms, postings = loose_postings(db)
    distinct, starts = np.unique(terms, return_index=True)
    parts = zip(distinct.tolist(), np.split(postings, starts[1:]), strict=False)
    db.executemany(
        "INSERT INTO search_posting VALUES (?, ?, ?)", ((term << 32 | block, block, p.tobytes()) for term, p in parts)
    )
    db.execute("DELETE FROM search_loose")


def _thin(db: Connection, block: int) -> None:
    first = block * BLOCK
    alive = np.zeros(BLOCK, bool)
    rows = db.execute("SELECT number FROM search_photo WHERE number >= ? AND number < ?", (first, first + BLOCK))
    alive[[number - first for (number,) in rows]] = True
    taken_out = "DELETE FROM search_posting WHERE block = ? RETURNING id, postings"
    for row, blob in db.execute(taken_out, (block,)).fetchall():
        postings = np.frombuffer(blob, POSTING)
        if kept := postings[alive[postings["photo"] - first]].tobytes():
            db.execute("INSERT INTO search_posting VALUES (?, ?, ?)", (row, block, kept))


def _count(db: Connection, block: int, change: int) -> int:
    """Records a change to a block. Its new stamp tells readers to load it again."""
    return db.execute(
        """INSERT INTO search_block VALUES (:block, :change, :stamp)
        ON CONFLICT DO UPDATE SET photos = photos + :change, stamp = :stamp RETURNING photos""",
        {"block": block, "change": change, "stamp": secrets.randbits(62)},
    ).fetchall()[0][0]


def _entries(photo: PhotoGraph) -> Iterator[tuple[Term, int | Term, int, float]]:
    slots = {thing.id: slot for slot, thing in enumerate(photo.things)}
    members = [(score, name, thing) for thing in photo.things for name, score in thing.classes.items()]
    for score, name, thing in sorted(members, key=lambda member: -member[0]):
        yield ("class", name), slots[thing.id], _centre(thing.box), score
    for (subject, name, target), score in photo.relations.items():
        yield ("relation", name), slots[subject], slots[target], score

    verbs: dict[tuple[str, str], float] = defaultdict(float)
    for hint in photo.hints:
        if hint.predicate is None:
            yield ("hinted-class", hint.subject), 0, 0, hint.score
        else:
            yield ("hinted-link", f"{hint.predicate} {hint.object}"), ("class", hint.subject), 0, hint.score
            verbs[hint.predicate, hint.subject] = max(verbs[hint.predicate, hint.subject], hint.score)
    for (name, subject), score in verbs.items():
        yield ("hinted-verb", name), ("class", subject), 0, score

    for place in photo.places:
        yield ("place", place.iri), 0, 0, 1
    for field, predicate in FIELDS.items():
        for value in photo.values.get(predicate.value, ()):
            yield (field, value), 0, 0, 1
    position = 0
    for predicate in TEXTS:
        for text in photo.values.get(predicate.value, ()):
            for word in split(text):
                position += 1
                yield ("caption-word" if predicate == SCHEMA.caption else "word", word), position, 0, 1
            position += 1  # A phrase does not run on from one text into the next.


def _facets(photo: PhotoGraph) -> Iterator[Term]:
    kinds = {thing.id: thing.kind for thing in photo.things}
    yield from (("class", name) for thing in photo.things for name in thing.classes)
    yield from (("triple", f"{kinds[s]} {p} {kinds[o]}") for s, p, o in photo.relations if p != "relatedTo")
    yield from (("season", season) for season in photo.values.get(TR.season.value, ()))
    for at, place in enumerate(photo.places):
        yield "place-name", _place_name(place, photo.places[at + 1 :])


def _place_name(place: GraphPlace, bigger: Iterable[GraphPlace]) -> str:
    """Everything by which a place is called, as JSON: see `kg.search.index.names.PlaceName`."""
    within = [[p.label, *p.other_names] for p in bigger if p.kind in ("region", "country") and p.kind != place.kind]
    return json.dumps([place.iri, place.kind, [place.label, *place.other_names], within])


def _names(kind: str, value: str) -> set[str]:
    """The phrases by which a sentence may mean a term."""
    if kind in ("word", "caption-word"):
        return {fold(value)}
    if kind == "place-name":
        _, _, names, within = json.loads(value)
        return {key_of(name) for name in names} | {key_of(f"{names[0]} {name}") for its in within for name in its}
    if kind == "file":
        name = re.split(r"[/\\]", value)[-1]
        return {key_of(name), key_of(name.rpartition(".")[0])}
    if kind in ("person", "camera", "folder"):
        words = key_of(value).split()[:LONGEST_NAME]
        return {" ".join(words[start:end]) for end in range(len(words) + 1) for start in range(end)}
    return {key_of(value)} if kind in FIELDS else set()


def _term_ids(db: Connection, terms: set[Term]) -> dict[Term, int]:
    ids = {}
    for term in terms:
        if row := db.execute("SELECT id FROM search_term WHERE kind = ? AND value = ?", term).fetchone():
            ids[term] = row[0]
        else:
            ids[term] = db.execute("INSERT INTO search_term VALUES (NULL, ?, ?)", term).lastrowid
            db.executemany("INSERT INTO search_name VALUES (?, ?)", ((key, ids[term]) for key in _names(*term) if key))
    return ids


def _whole(score: float) -> int:
    """Never 0, which stands for no fact at all."""
    return min(max(round(score * FULL_SCORE), 1), FULL_SCORE)


def _centre(box: Box | None) -> int:
    return NO_BOX if box is None else max(0, round(round(box[0] + box[2] / 2, 4) * FULL_WIDTH))


def _moment(photo: PhotoGraph) -> int:
    """The digits of the local time, as 20190704101500, with zeros for what is unknown."""
    return int(re.sub(r"\D", "", photo.metadata.taken or "")[:14].ljust(14, "0"))
