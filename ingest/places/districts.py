"""Tells a city's districts from its neighbours. The data lists both as towns, by a point and a population."""

from __future__ import annotations

from collections.abc import Iterable

from ingest.places.towns import Town

_MEGACITY = 5_000_000
_SPANS_COUNTIES = 2_000_000
_BOROUGH = 100_000
_NEIGHBOURHOOD = 20_000
_LEAST_RADIUS_KM = 0.7
_FURTHEST_KM = 2.5
"""Beyond this, the nearest district says nothing about a point."""

# How far from a city's centre its districts lie, as a share of its radius.
_CORE, _INNER, _OUTER = 0.4, 0.45, 0.8


def city_of(near: list[tuple[float, Town]], distance: float, nearest: Town) -> Town:
    """The largest of the towns `near` a point that holds it. `nearest` is the likeliest by its `distance` alone."""
    inside = distance <= nearest.radius_km
    depths = {
        town: (town.km_to(nearest) if inside else km) / town.radius_km
        for km, town in near
        if town.population and town.region == nearest.region
    }
    holding = [
        town
        for town, depth in depths.items()
        if (is_part_of(nearest, town) if inside else depth <= (_CORE if _in_other_counties(town, nearest) else 1))
    ]
    largest = max(nearest.population, *(town.population for town in holding), 1)
    # Neighbours of like size are both cities, and the point belongs to the one it lies deeper in.
    return min((town for town in holding if 2 * town.population >= largest), key=depths.__getitem__, default=nearest)


def is_part_of(town: Town, city: Town) -> bool:
    """A sizeable town at a city's edge, or in another county, is its neighbour: Hoboken is no part of Jersey City."""
    if town.region != city.region or city.population < max(2 * town.population, 1):
        return False
    if _in_other_counties(town, city):
        reach = _CORE if city.population >= _SPANS_COUNTIES else 0
    elif city.population >= _MEGACITY:
        reach = 1
    else:
        dwarfed = city.population >= (4 if town.population < _NEIGHBOURHOOD else 10) * town.population
        reach = _OUTER if dwarfed else _INNER
    return town.km_to(city) < reach * city.radius_km


def districts_of(city: Town, near: Iterable[tuple[float, Town]]) -> list[Town]:
    """The neighbourhood and the borough that hold a point, as far as they are known. `near` is nearest first."""
    parts = [(km, town) for km, town in near if is_part_of(town, city) and town.name != city.name]
    if city.population < _BOROUGH or not parts or parts[0][0] > _FURTHEST_KM:
        return []
    distance, nearest = parts[0]
    own = [nearest] if distance <= max(nearest.radius_km, _LEAST_RADIUS_KM) else []
    larger = [town for _, town in parts if town.population >= max(_BOROUGH, 2 * nearest.population)]
    if nearest.county and nearest.county != city.county:  # Its counties are its boroughs, as in New York and Tokyo.
        boroughs = sorted((t for t in larger if t.county == nearest.county), key=lambda town: -town.population)
    else:
        boroughs = sorted((t for t in larger if t.km_to(nearest) < _INNER * t.radius_km), key=nearest.km_to)
    return own + boroughs[:1]


def _in_other_counties(one: Town, other: Town) -> bool:
    return bool(one.county and other.county and one.county != other.county)
