"""An area of the map as a condition: making one, and its words."""

from __future__ import annotations

import re

from kg.search.errors import SearchError
from kg.search.query import InArea

DIGITS = 7
"""Decimals of a degree, as the graph holds a position."""

_NUMBER = r"\s*([-+]?[0-9]{1,3}(?:\.[0-9]*)?)\s*"
_CORNERS = re.compile(rf"{_NUMBER},{_NUMBER}(?:to|,){_NUMBER},{_NUMBER}", re.IGNORECASE)


def in_area(south: float, west: float, north: float, east: float) -> InArea:
    if not (-90 <= south <= north <= 90 and abs(west) <= 180 and abs(east) <= 180):
        raise SearchError("An area's latitudes run from south to north, within ±90. Its longitudes are within ±180.")
    south, west, north, east = (round(side, DIGITS) + 0.0 for side in (south, west, north, east))
    return InArea(f"in the area {_corner(south, west)} to {_corner(north, east)}", south, west, north, east)


def read_area(text: str) -> InArea:
    """What follows `area:` in a sentence."""
    if not (found := _CORNERS.fullmatch(text.replace("\N{MINUS SIGN}", "-"))):
        raise SearchError('Give an area by its south-west and north-east corners, as in area:"48.8,2.2 to 48.9,2.5".')
    return in_area(*map(float, found.groups()))


def area_wording(area: InArea) -> str:
    return f'area:"{degrees(area.south)},{degrees(area.west)} to {degrees(area.north)},{degrees(area.east)}"'


def degrees(angle: float) -> str:
    """With no exponent, and no zeros at the end."""
    return f"{angle:.{DIGITS}f}".rstrip("0").removesuffix(".")


def _corner(latitude: float, longitude: float) -> str:
    return f"{degrees(abs(latitude))}°{'NS'[latitude < 0]} {degrees(abs(longitude))}°{'EW'[longitude < 0]}"
