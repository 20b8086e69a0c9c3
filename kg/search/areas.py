"""An area of the map as a condition: making one, and its words."""

from __future__ import annotations

import math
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
    width = east - west + 360 * (east < west)
    middle = (south + north) / 2, math.remainder(west + width / 2, 360)
    return InArea(f"around {_position(*middle, size=max(north - south, width))}", south, west, north, east)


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


def _position(latitude: float, longitude: float, size: float) -> str:
    """No more precise than the area is small."""
    digits = 0 if size >= 5 else 1 if size >= 0.5 else 2
    return f"{abs(latitude):.{digits}f}°{'NS'[latitude < 0]} {abs(longitude):.{digits}f}°{'EW'[longitude < 0]}"
