"""Writes the search index: derived from the graph, kept in SQLite, and rebuildable at any time.

Each `put` gives a photo or a frame a new number, and numbers are grouped in blocks. The open block keeps one row
of postings a photo, so that writing is cheap. A full block is turned into one row a term, so that reading is.
"""

from __future__ import annotations

import os
import re
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from kg.model.analysis import Box
from kg.model.attributes import Scores
from kg.model.fields import OPTIONAL_FIELDS, SEARCH_FIELDS, TEXT_FIELDS
from kg.model.people import person_key
from kg.model.photo_graph import GraphPlace, GraphThing, PhotoGraph
from kg.model.references import each_reference_cosines
from kg.search.index import coordinates, schema, signatures
from kg.search.index.collections import FAVOURITE_IN_FILE
from kg.search.index.embeddings import directions, packed
from kg.search.index.portraits import portrait_of
from kg.search.index.schema import FULL_SCORE, FULL_WIDTH, NO_BOX, OPEN_POSTING, POSTING, TABLES, Term
from kg.search.index.summaries import SUMMARY, summary_of
from kg.search.text import LONGEST_NAME, key_of, split, whole_keys
from ontology.namespaces import DCTERMS, TR
from ontology.text import fold, readable

VERSION = 22
"""Raise it when the tables, or what is written to them, change. The index is then rebuilt."""

_FAINTEST_HINT = 0.03
_MOST_REMEMBERED = 50_000
_BEFORE_NUMBER = re.compile(r"\b([^\W\d]{4,})\d+\b")
_ARTICLE = re.compile("^the ", re.IGNORECASE)
_CAMERA_WORDS = ("img", "dsc", "dscf", "dscn", "dji", "gopr", "mg", "mp", "mvimg", "pxl", "wa", "image", "photo")


class TermIds(dict[Term, int]):
    """Each term's id, which is made if the term is new. It remembers them, so it is for one writer's connection."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self.places: dict[str, Sequence[GraphPlace]] = {}
        """By IRI: each place as it was last written, then the places that hold it."""

    def __missing__(self, term: Term) -> int:
        db = self._db
        if row := db.execute("SELECT id FROM search_term WHERE kind = ? AND value = ?", term).fetchone():
            number: int = row[0]
        else:
            number = db.execute("INSERT INTO search_term VALUES (NULL, ?, ?)", term).lastrowid or 0
            db.executemany("INSERT INTO search_name VALUES (?, ?)", ((key, number) for key in _names(*term) if key))
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
            self.places.clear()
        self[term] = number
        return number


def create(db: Connection) -> None:
    """Makes an empty index, in place of any that was there."""
    for table, columns in TABLES.items():
        db.execute(f"DROP TABLE IF EXISTS {table}")
        db.execute(f"CREATE TABLE {table} {columns}")
    db.execute("CREATE INDEX search_posting_by_block ON search_posting (block)")
    db.execute("CREATE INDEX search_photo_by_id ON search_photo (id)")


def put(db: Connection, photo: PhotoGraph, ids: TermIds) -> None:
    values = photo.values
    known = _known_references(db, photo.id)
    if not photo.frame:  # A video's frames come in order, and so get a run of numbers.
        remove(db, photo.id)
    entries, facets = list(_entries(photo)), set(_facets(photo))
    for at, place in enumerate(photo.places):
        if ids.places.get(place.iri) != photo.places[at:]:
            _put_place(db, ids["place", place.iri], place, photo.places[at + 1 :])
            ids.places[place.iri] = photo.places[at:]
    number = db.execute(
        "INSERT INTO search_photo VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING number",
        (
            photo.id,
            -1 if photo.frame is None else photo.frame,
            *((photo.video.times[photo.frame or 0], photo.video.duration) if photo.video else (None, None)),
            os.fsencode(photo.files[0].path if photo.files else ""),
            readable(photo.caption),
            next(map(readable, values.get(DCTERMS.description.value, ())), None),
            photo.metadata.taken,
            photo.metadata.width,
            photo.metadata.height,
            np.array([ids[term] for term in facets], "<u4").tobytes(),
        ),
    ).fetchall()[0][0]
    postings = [
        (ids[term], (number, ids[wide] if isinstance(wide, tuple) else wide, narrow, _whole(score)))
        for term, wide, narrow, score in entries
    ]
    db.execute("INSERT INTO search_loose VALUES (?, ?)", (number, np.array(postings, OPEN_POSTING).tobytes()))
    summary = summary_of(number, photo, ids[schema.EMBEDDER, photo.embedder], _put_vectors(db, number, photo, known))
    db.execute("INSERT INTO search_summary VALUES (?, ?)", (number, summary))
    if not photo.video:  # One frame cannot show that a video is a near-duplicate.
        signatures.put(db, photo.id, photo.embedding)
    _count(db, number // schema.BLOCK, +1)
    if (number + 1) % schema.BLOCK == 0:
        seal(db, number // schema.BLOCK)


def remove(db: Connection, photo_id: str) -> None:
    signatures.remove(db, photo_id)
    for (number,) in db.execute("DELETE FROM search_photo WHERE id = ? RETURNING number", (photo_id,)).fetchall():
        for table in ("search_summary", "search_embedding", "search_region", "search_loose"):
            db.execute(f"DELETE FROM {table} WHERE number = ?", (number,))
        # A sealed block keeps its dead postings, which readers skip, until enough of it is gone.
        if _count(db, number // schema.BLOCK, -1) in (schema.BLOCK // 4, 0):
            _thin(db, number // schema.BLOCK)


def open_postings(db: Connection) -> tuple[NDArray[np.uint32], NDArray[np.void]]:
    """The open block's term ids, in order, and their postings."""
    rows = db.execute("SELECT postings FROM search_loose ORDER BY number")
    loose = np.frombuffer(b"".join(blob for (blob,) in rows), OPEN_POSTING)
    order = np.argsort(loose["term"], kind="stable")
    return loose["term"][order], loose["posting"].take(order)


def _known_references(db: Connection, photo_id: str) -> dict[bytes, Sequence[float]]:
    """The reference cosines of the vectors that the index has for a photo, which a correction does not change."""
    own = "JOIN search_photo USING (number) WHERE id = ?"
    wholes = db.execute(
        f"SELECT vector, summary FROM search_embedding JOIN search_summary USING (number) {own}", [photo_id]
    )
    regions = db.execute(f"SELECT vector, classes, captions FROM search_region {own}", [photo_id])
    known = {vector: np.frombuffer(summary, SUMMARY)["references"][0].tolist() for vector, summary in wholes}
    return known | {vector: its for vector, *its in regions}


def _put_vectors(
    db: Connection, number: int, photo: PhotoGraph, known: dict[bytes, Sequence[float]]
) -> Sequence[float]:
    """Returns the reference cosines of the photo's own."""
    things = [(slot, thing) for slot, thing in enumerate(photo.things) if thing.region]
    vector = np.frombuffer(photo.embedding, "<f2")
    blobs = [packed(vector), *(thing.region for _, thing in things)]
    if not all(blob in known for blob in blobs):
        known = dict(zip(blobs, each_reference_cosines(np.vstack([vector, directions(blobs[1:])])), strict=True))
    whole, *parts = (known[blob] for blob in blobs)
    db.execute("INSERT INTO search_embedding VALUES (?, ?)", (number, blobs[0]))
    rows = [(number, slot, thing.iri, *its, thing.region) for (slot, thing), its in zip(things, parts, strict=True)]
    db.executemany("INSERT INTO search_region VALUES (?, ?, ?, ?, ?, ?)", rows)
    return whole


def seal(db: Connection, block: int) -> None:
    """Sorts the open block's postings by term."""
    terms, postings = open_postings(db)
    distinct, starts = np.unique(terms, return_index=True)
    parts = zip(distinct.tolist(), np.split(postings, starts[1:]), strict=False)
    db.executemany(
        "INSERT INTO search_posting VALUES (?, ?, ?)", ((term << 32 | block, block, p.tobytes()) for term, p in parts)
    )
    db.execute("DELETE FROM search_loose")


def _thin(db: Connection, block: int) -> None:
    first = block * schema.BLOCK
    alive = np.zeros(schema.BLOCK, bool)
    rows = db.execute("SELECT number FROM search_photo WHERE number >= ? AND number < ?", (first, first + schema.BLOCK))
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
    """Each posting's term, two numbers and score. A term given as a number stands for its id."""
    slots = {thing.id: slot for slot, thing in enumerate(photo.things)}
    members = [(score, name, thing) for thing in photo.things for name, score in thing.classes.items()]
    for score, name, thing in sorted(members, key=lambda member: -member[0]):
        yield ("class", name), slots[thing.id], _centre(thing.box), score
    for (subject, name, target), score in photo.relations.items():
        yield ("relation", name), slots[subject], slots[target], score

    yield from _attribute_entries(photo)
    yield from _name_entries(photo)

    verbs: dict[tuple[str, str], float] = defaultdict(float)
    for hint in photo.hints:
        if hint.predicate is None:
            yield ("hinted-class", hint.subject), 0, 0, hint.score
        else:
            yield ("hinted-link", f"{hint.predicate} {hint.object}"), ("class", hint.subject), 0, hint.score
            verbs[hint.predicate, hint.subject] = max(verbs[hint.predicate, hint.subject], hint.score)
    for (name, subject), score in verbs.items():
        yield ("hinted-verb", name), ("class", subject), 0, score

    yield from ((("rejected", name), 0, 0, 1) for name in photo.values.get(TR.rejectedTerm.value, ()))
    for place in photo.places:
        yield ("place", place.iri), 0, 0, 1
    yield from coordinates.entries(photo)
    if photo.has_loose_facts:
        yield schema.WITH_LOOSE_FACTS, 0, 0, 1
    if TR.favouriteInFile.value in photo.values:
        yield FAVOURITE_IN_FILE, 0, 0, 1
    for name, field in SEARCH_FIELDS.items():
        for value in photo.values.get(field.predicate.value, ()):
            yield (name, value), 0, 0, 1
    for name, predicate in OPTIONAL_FIELDS.items():
        if photo.places if predicate == TR.takenIn else predicate.value in photo.values:
            yield ("has", name), 0, 0, 1
    yield from _word_entries("word", (text for f in TEXT_FIELDS for text in photo.values.get(f.predicate.value, ())))
    yield from _word_entries(schema.PICTURE_WORD, photo.values.get(TR.says.value, ()))


def _word_entries(kind: str, texts: Iterable[str]) -> Iterator[tuple[Term, int | Term, int, float]]:
    position = 0
    for text in texts:
        for word in split(text):
            position += 1
            yield (kind, word), position, 0, 1
        position += 1  # A phrase does not run on from one text into the next.


def _name_entries(photo: PhotoGraph) -> Iterator[tuple[Term, int | Term, int, float]]:
    for name in photo.values.get(TR.personName.value, ()):
        yield schema.ANY_PERSON, ("person", name), 0, 1
    for slot, thing in enumerate(photo.things):
        terms = [("not-identified", key) for key in thing.refused_names]
        terms += [("identified", person_key(thing.name)), schema.ANY_IDENTIFIED] if thing.name else []
        yield from ((term, slot, _centre(thing.box), 1) for term in terms)
        if thing.name and (portrait := portrait_of(thing)):
            yield ("portrait", person_key(thing.name)), portrait[0], 0, portrait[1]


def _attribute_entries(photo: PhotoGraph) -> Iterator[tuple[Term, int | Term, int, float]]:
    yield from ((("photo-kind", name), 0, 0, score) for name, score in photo.attributes.items())
    if TR.attributeModel.value in photo.values:
        yield schema.WITH_ATTRIBUTES, 0, 0, 1
    hints: dict[tuple[Term, str], float] = defaultdict(float)
    for slot, thing in enumerate(photo.things):
        yield from ((("attribute", name), slot, _centre(thing.box), score) for name, score in thing.attributes.items())
        for term, kind, score in _attribute_hints(thing):
            hints[term, kind] = max(hints[term, kind], score)
    yield from ((term, ("class", kind), 0, score) for (term, kind), score in hints.items() if score >= _FAINTEST_HINT)


def _attribute_hints(thing: GraphThing) -> Iterator[tuple[Term, str, float]]:
    """What the thing, or a garment that it may be wearing, might be: a term, the class that it is said of, a score."""
    for name, score in thing.attribute_hints.items():
        yield ("hinted-attribute", name), thing.kind, score * thing.score
    own: Scores = {**thing.attribute_hints, **thing.attributes}
    garments = [(thing.class_hints, own, "Person")]
    garments += [(garment.classes, garment.colours, thing.kind) for garment in thing.garment_hints]
    for classes, colours, wearer in garments:
        for kind, score in classes.items():
            yield ("hinted-class", kind), kind, score
            yield ("hinted-link", f"wears {kind}"), wearer, score
            yield from ((("hinted-attribute", name), kind, score * its) for name, its in colours.items())


def _facets(photo: PhotoGraph) -> Iterator[Term]:
    kinds = {thing.id: thing.kind for thing in photo.things}
    yield from (("class", name) for thing in photo.things for name in thing.classes)
    yield from (("triple", f"{kinds[s]} {p} {kinds[o]}") for s, p, o in photo.relations if p != "relatedTo")
    yield from (("trait", f"{name} {thing.kind}") for thing in photo.things for name in thing.attributes)
    yield from (("photo-kind", name) for name in photo.attributes)
    yield from (("season", season) for season in photo.values.get(TR.season.value, ()))
    yield from (("place", place.iri) for place in photo.places)


def _put_place(db: Connection, term: int, place: GraphPlace, bigger: Sequence[GraphPlace]) -> None:
    """Records what a place is called: by any of its names, or by its label and a name of its region or country."""
    within = {other.kind: other for other in bigger if other.kind in ("region", "country") and other.kind != place.kind}
    region, country = (within[kind].label if kind in within else None for kind in ("region", "country"))
    # A user's own place may span towns and borders, so it lies in none of them.
    holders = [other.iri for other in bigger if other.kind not in ("spot", "continent") and place.kind != "spot"]
    db.execute(
        "INSERT OR REPLACE INTO search_place VALUES (?, ?, ?, ?, ?, ?)",
        (place.iri, place.kind, place.label, region, country, next(iter(holders), None)),
    )
    addresses = (f"{place.label} {name}" for other in within.values() for name in (other.label, *other.other_names))
    keys = filter(None, map(key_of, [place.label, _ARTICLE.sub("", place.label), *place.other_names, *addresses]))
    db.executemany("INSERT OR IGNORE INTO search_name VALUES (?, ?)", ((key, term) for key in keys))


def _names(kind: str, value: str) -> set[str]:
    """The phrases by which a sentence may mean a term."""
    if kind in ("word", schema.PICTURE_WORD):
        return {fold(value)}
    if kind == "file":
        name, stem = whole_keys(kind, value)
        return {name, stem, *filter(_is_telling, _parts_of(stem))}
    search = SEARCH_FIELDS[kind].search if kind in SEARCH_FIELDS else None
    if search and search.partial:
        return _parts_of(key_of(value))
    return {key_of(value)} if search else set()


def _parts_of(key: str) -> set[str]:
    """Each run of its words, and the word in one such as "holiday2019"."""
    words = key.split()[:LONGEST_NAME]
    runs = {" ".join(words[start:end]) for end in range(len(words) + 1) for start in range(end)}
    return runs | set(_BEFORE_NUMBER.findall(key))


def _is_telling(part: str) -> bool:
    """Whether a part of a file's name holds a word that a person chose. Most names are a camera's, and hold none."""
    return any(word.isalpha() and word not in _CAMERA_WORDS for word in part.split())


def _whole(score: float) -> int:
    """Never 0, which stands for no fact at all."""
    return FULL_SCORE if score >= 1 else max(round(score * FULL_SCORE), 1)


def _centre(box: Box | None) -> int:
    return NO_BOX if box is None else max(0, round(round(box[0] + box[2] / 2, 4) * FULL_WIDTH))
