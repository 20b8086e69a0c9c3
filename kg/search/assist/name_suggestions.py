"""Unnamed boxes that may be a named individual: by how alike their regions look, and by nearness in time."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kg.model.people import person_key
from kg.search.context import SearchContext
from kg.search.index.postings import Mask, Positions, Regions, Scores
from kg.search.index.reader import IndexReader
from kg.search.index.schema import ANY_IDENTIFIED
from kg.search.query import Entity, FieldIn

MOST_PHOTOS = 2000
"""Whose regions are read from the disk and compared, however large the library is."""
_MOST_EXAMPLES = 200
_PROBES = 4
"""So many groups of the examples are each compared with every photo's embedding, to choose those photos."""
_LEAST_SCORE = 0.7
_SAME_DAY, _SAME_MOMENT, _MOMENT_MINUTES = 0.05, 0.03, 20
_LISTED = 0.1
"""For a photo that has the name, with no box. They are surely in it."""


class RankedBox(NamedTuple):
    """The likeliest box of one photo or video."""

    photo: int
    iri: str
    score: float


def ranked_boxes(context: SearchContext, named: FieldIn, allowed: Mask) -> list[RankedBox]:
    """Likeliest first, in the `allowed` photos. Never one that has a name, or that the user has rejected."""
    index = context.index
    refused = _things(index, "not-identified", list(map(person_key, named.values)))
    unnamed = context.matcher.things.grades(Entity(context.names.kinds_named(named))) > 0
    unnamed[refused] = unnamed[_things(index, ANY_IDENTIFIED[0], [ANY_IDENTIFIED[1]])] = False
    known = context.matcher.things.identified(named)
    if index.frames:  # One answer does for a video, or its other frames would bring the same question back.
        firsts = index.frames.firsts
        answered = index.mask(firsts[_photos_of(index, np.concatenate([known, refused]))])
        allowed = allowed & ~(answered & (np.bincount(firsts, minlength=index.size) > 1))[firsts]
    unnamed &= allowed.repeat(index.thing_counts)
    return rank(index, known, unnamed, refused, context.matcher.photos(named))


def rank(index: IndexReader, known: Positions, unnamed: Mask, refused: Positions, listed: Mask) -> list[RankedBox]:
    """`known` and `refused` are things. `unnamed` marks each candidate, and `listed` each photo with the name."""
    examples, known_photos = _regions_of(index, known), _photos_of(index, known)
    possible = index.mask(_photos_of(index, np.flatnonzero(unnamed))) & ~index.mask(known_photos)
    if not len(examples.thing):
        return []
    _, embedder = index.embedding(int(examples.photo[0]))
    possible &= index.embedded_by(embedder)
    bonus = _nearness(index.moments, known_photos) + (_LISTED * listed).astype(np.float32)
    regions = index.regions(_likeliest_photos(index, examples, embedder, possible, bonus))
    if not len(at := np.flatnonzero(unnamed[regions.thing])):
        return []
    likeness = _likeness(regions.vectors[at], examples.vectors, _regions_of(index, refused).vectors)
    scores, best = likeness + bonus[regions.photo[at]], dict[int, RankedBox]()
    for place in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= _LEAST_SCORE)]:
        photo = int(regions.photo[at[place]])
        best.setdefault(
            int(index.frames.firsts[photo]), RankedBox(photo, regions.iris[at[place]], float(scores[place]))
        )
    return list(best.values())


def _likeness(candidates: Scores, examples: Scores, rejected: Scores) -> Scores:
    """The cosine with the nearest example counts most, and those with the next two steady it."""
    nearest = np.sort(candidates @ examples.T, axis=1)[:, -3:]
    likeness = (nearest[:, -1] + nearest.mean(axis=1)) / 2
    if len(rejected):
        likeness -= np.maximum((candidates @ rejected.T).max(axis=1) - nearest[:, -1], 0)
    return likeness


def _likeliest_photos(index: IndexReader, examples: Regions, embedder: str, possible: Mask, bonus: Scores) -> Positions:
    """A region's vector is in the same space as a whole photo's, and those are in memory."""
    photos = np.flatnonzero(possible)
    if len(photos) <= MOST_PHOTOS:
        return photos
    by_time = examples.vectors[np.argsort(index.moments[examples.photo])]
    groups = np.array_split(by_time, min(_PROBES, len(by_time)))
    cosines = np.maximum.reduce([index.cosines(group.mean(axis=0), embedder, photos) for group in groups])
    return photos[np.argpartition(-(cosines + bonus[photos]), MOST_PHOTOS)[:MOST_PHOTOS]]


def _nearness(moments: NDArray[np.int64], known: Positions) -> Scores:
    """For each photo, a bonus for being taken on the day of a known one, and more for being within minutes of it."""
    days, clocks = np.divmod(moments, 1_000_000)
    minutes = days * 1440 + clocks // 10_000 * 60 + clocks // 100 % 100
    if not len(dated := known[days[known] % 100 > 0]):
        return np.zeros(len(moments), np.float32)
    times = np.sort(minutes[dated])
    after = np.searchsorted(times, minutes)
    apart = np.minimum(*(np.abs(times.take(at, mode="clip") - minutes) for at in (after, after - 1)))
    close = np.exp(-apart / _MOMENT_MINUTES) * (clocks > 0)
    return (np.isin(days, days[dated]) * (_SAME_DAY + _SAME_MOMENT * close)).astype(np.float32)


def _things(index: IndexReader, kind: str, values: list[str]) -> Positions:
    found = index.things(values, kind)
    return index.first_thing[found.photo] + found.slot


def _photos_of(index: IndexReader, things: Positions) -> Positions:
    every = index.cached("photos of things", lambda: np.arange(index.size, dtype=np.int32).repeat(index.thing_counts))
    return every.take(things).astype(np.intp)


def _regions_of(index: IndexReader, things: Positions) -> Regions:
    """Of an even sample, where there are many."""
    some = things[np.linspace(0, len(things) - 1, min(len(things), _MOST_EXAMPLES), dtype=int)]
    found = index.regions(np.unique(_photos_of(index, some)))
    at = np.flatnonzero(np.isin(found.thing, some))
    return Regions(
        found.photo[at], found.thing[at], [found.iris[i] for i in at], found.references[:, at], found.vectors[at]
    )
