"""Where each time zone lies, from the tz database."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from kg.model.metadata import Hemisphere


class TimeZone(NamedTuple):
    """A zone's country, by its ISO code, and the hemisphere of its main city."""

    country: str
    hemisphere: Hemisphere


@cache
def time_zones() -> Mapping[str, TimeZone]:
    """By name, such as "Europe/Oslo"."""
    rows = (line.split("\t") for line in _lines("zone.tab") if not line.startswith("#"))
    return {name: TimeZone(country, "south" if at.startswith("-") else "north") for country, at, name, *_ in rows}


def hemisphere_of(zone: str) -> Hemisphere:
    """North for a zone that has no main city, such as UTC."""
    zones = time_zones()
    if zone not in zones:
        links = (line.split() for line in _lines("tzdata.zi") if line.startswith("L "))
        zone = next((target for _, target, alias in links if alias == zone), zone)
    return zones[zone].hemisphere if zone in zones else "north"


def _lines(name: str) -> list[str]:
    return files("tzdata.zoneinfo").joinpath(name).read_text("utf-8").splitlines()
