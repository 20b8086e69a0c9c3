"""The matches on a map: where they lie, and clusters of them that are as few for a large library as for a small one."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from kg.search.areas import DIGITS, area_wording
from kg.search.context import SearchContext
from kg.search.english.describe import SentenceExtender
from kg.search.english.parse import ParsedQuery
from kg.search.index.postings import Mask, Positions
from kg.search.index.reader import IndexReader
from kg.search.query import InArea, Query, all_of, conjuncts, leaves

MAX_ZOOM = 22
_WORLD_PIXELS = 256
"""The world's width at zoom 0. Each level doubles it."""
_CELL_PIXELS = 64
_WIDEST_PIXELS = 8192
"""An area that is larger than this at the zoom asked for is clustered at a lower one."""
_LAST_LATITUDE = 85.0511
"""Where the square Mercator map ends."""

Bounds = tuple[float, float, float, float]
"""South, west, north and east, as in `InArea`."""
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class MapExtent:
    """Where a search's matches are."""

    total: int
    located: int
    """The matches that have a position."""
    bounds: Bounds | None
    """The smallest area that holds them."""
    areas: tuple[Bounds, ...]
    """Those that the search names."""


@dataclass(frozen=True)
class MapCluster:
    """Matches that lie too close to be drawn apart."""

    latitude: float
    longitude: float
    count: int
    photo: str
    """The id of one to show for them."""
    bounds: Bounds


@dataclass(frozen=True)
class _Points:
    """The photos that have a position. `x` and `y` are fractions of the Mercator map, from its north-west corner."""

    photo: Positions
    latitude: Floats
    longitude: Floats
    x: Floats
    y: Floats


def extent_of(context: SearchContext, query: Query) -> MapExtent:
    matches, points = _matches(context, query), _points(context.index)
    at = np.flatnonzero(matches[points.photo])
    named = tuple(_bounds(leaf) for leaf in leaves(query.condition) if isinstance(leaf, InArea))
    bounds = _around(points.latitude[at], points.longitude[at]) if len(at) else None
    return MapExtent(int(matches.sum()), len(at), bounds, named)


def clusters_of(context: SearchContext, query: Query, area: InArea, zoom: int) -> list[MapCluster]:
    """Of the matches in an area, largest first."""
    points, matches = _points(context.index), _matches(context, query)
    at = np.flatnonzero(matches[points.photo] & _within(points, area))
    if not len(at):
        return []
    cells = _cells_across(area, zoom)
    x, y = points.x[at] * cells, points.y[at] * cells
    _, cell_of = np.unique(x.astype(np.int64) << 32 | y.astype(np.int64), return_inverse=True)
    counts = np.bincount(cell_of)
    across, down = np.bincount(cell_of, x) / counts, np.bincount(cell_of, y) / counts
    leader_of = _leaders(across.tolist(), down.tolist(), counts, cells)
    leaders, cluster_of_cell = np.unique(leader_of, return_inverse=True)
    cluster_of = cluster_of_cell[cell_of]

    def most(values: NDArray[np.number]) -> Floats:
        highest = np.full(len(leaders), -np.inf)
        np.maximum.at(highest, cluster_of, values.astype(np.float64))
        return highest

    latitudes, longitudes = points.latitude[at], points.longitude[at]
    centres = [(np.bincount(cell_of, latitudes) / counts)[leaders], (across[leaders] / cells - 0.5) * 360]
    eastwards = _turned(longitudes - centres[1][cluster_of])  # A cluster may lie on both sides of the 180th meridian.
    west, east = _turned(centres[1] - most(-eastwards)), _turned(centres[1] + most(eastwards))
    sides = [-most(-latitudes), west, most(latitudes), east]
    covers = context.index.hits(most(points.photo[at]).astype(np.intp), matches)
    rows = zip(np.array([*centres, *sides]).T.round(DIGITS).tolist(), np.bincount(cluster_of), covers, strict=True)
    found = [MapCluster(row[0], row[1], int(count), cover.id, tuple(row[2:])) for row, count, cover in rows]
    return sorted(found, key=lambda cluster: -cluster.count)


def with_area(context: SearchContext, parsed: ParsedQuery, area: InArea) -> str:
    """The sentence for a search with this area in place of any that it had."""
    parts = conjuncts(parsed.query.condition)
    if any(isinstance(part, InArea) for part in parts):
        parsed = context.parse(context.describe(Query(all_of(one for one in parts if not isinstance(one, InArea)))))
    return SentenceExtender(parsed).extended(area, area_wording(area))


def _matches(context: SearchContext, query: Query) -> Mask:
    return context.index.frames.once(context.matcher.photos(query.matching))


def _points(index: IndexReader) -> _Points:
    def read() -> _Points:
        both = np.full((2, index.size), np.nan)
        for row, axis in zip(both, ("latitude", "longitude"), strict=True):
            found = index.coordinates(axis)
            row[found.photo] = found.degrees.round(DIGITS)
        photo = np.flatnonzero(~np.isnan(both).any(axis=0))
        latitude, longitude = both[:, photo]
        return _Points(photo, latitude, longitude, (longitude / 360 + 0.5) % 1, _down(latitude))

    return index.cached("map points", read)


def _down(latitudes: Floats) -> Floats:
    return 0.5 - np.arcsinh(np.tan(np.radians(latitudes.clip(-_LAST_LATITUDE, _LAST_LATITUDE)))) / math.tau


def _within(points: _Points, area: InArea) -> Mask:
    after, before = points.longitude >= area.west, points.longitude <= area.east
    across = after & before if area.west <= area.east else after | before
    return across & (points.latitude >= area.south) & (points.latitude <= area.north)


def _turned(longitudes: Floats) -> Floats:
    return longitudes - 360 * np.round(longitudes / 360)


def _cells_across(area: InArea, zoom: int) -> int:
    """How many cells go round the world."""
    bottom, top = _down(np.array([area.south, area.north]))
    span = max((area.east - area.west) / 360 + (area.east < area.west), bottom - top, 1e-12)
    closest = math.floor(math.log2(_WIDEST_PIXELS / _WORLD_PIXELS / span))
    return (_WORLD_PIXELS << min(zoom, closest)) // _CELL_PIXELS


def _leaders(x: list[float], y: list[float], counts: NDArray[np.intp], cells: int) -> list[int]:
    """For each cell, the one whose marker stands for it. The fullest lead, and no two of their markers overlap."""
    leading: dict[tuple[int, int], int] = {}
    leader_of = [0] * len(counts)
    for cell in np.argsort(-counts, kind="stable").tolist():
        column, row = int(x[cell]), int(y[cell])
        around = (((column + east) % cells, row + south) for east, south in product((-1, 0, 1), repeat=2))
        gaps = [
            (max(abs(math.remainder(x[other] - x[cell], cells)), abs(y[other] - y[cell])), other)
            for other in (leading[key] for key in around if key in leading)
        ]
        gap, nearest = min(gaps, default=(1, cell))
        leader_of[cell] = nearest if gap < 1 else leading.setdefault((column, row), cell)
    return leader_of


def _around(latitudes: Floats, longitudes: Floats) -> Bounds:
    """It leaves out the widest gap in longitude, which may or may not be the one across the 180th meridian."""
    ordered = np.sort(longitudes)
    widest = int(np.diff(ordered, prepend=ordered[-1] - 360).argmax())
    return float(latitudes.min()), float(ordered[widest]), float(latitudes.max()), float(ordered[widest - 1])


def _bounds(area: InArea) -> Bounds:
    return area.south, area.west, area.north, area.east
