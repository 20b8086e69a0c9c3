"""The offline geocoder."""

from __future__ import annotations

import threading
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from kg.model.metadata import Place

if TYPE_CHECKING:
    from ingest.places.world import World


class OfflineGazetteer:
    """Finds places by position or name. It is safe to share between threads, and loads its data once a process."""

    _world: World | None = None
    _loading = threading.Lock()

    def at(self, latitude: float, longitude: float) -> tuple[Place, ...]:
        """The places that hold a point, smallest first. Empty in mid-ocean."""
        return self.loaded().at(latitude, longitude)

    def named(self, text: str) -> tuple[Place, ...]:
        """The place that text such as "Seoul" or "Paris, Texas" means, then those that hold it."""
        names = [name.strip() for name in text.split(",") if name.strip()]
        return _named(self.loaded(), *names) if names else ()

    def written(self, town: str, region: str, country: str) -> tuple[Place, ...]:
        """The places in a file's location fields, any of which may be empty."""
        return _town_in(self.loaded(), town, region, country)

    @classmethod
    def loaded(cls) -> World:
        with cls._loading:
            if cls._world is None:
                from ingest.places.world import World

                cls._world = World()
            return cls._world


@lru_cache(maxsize=256)
def _named(world: World, *names: str) -> tuple[Place, ...]:
    return world.named(*names)


@lru_cache(maxsize=256)
def _town_in(world: World, town: str, region: str, country: str) -> tuple[Place, ...]:
    return world.town_in(town, region, country)


def local_clock(moment: datetime, latitude: float, longitude: float) -> datetime:
    """What a clock at that position showed at a `moment` that has a zone."""
    import tzfpy

    return moment.astimezone(ZoneInfo(tzfpy.get_tz(longitude, latitude) or "UTC")).replace(tzinfo=None)
