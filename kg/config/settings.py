"""A library's settings."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass

from kg.atomic_files import write_text
from kg.config.time_zones import hemisphere_of
from kg.layout import Layout
from ontology.errors import SourceError

HEMISPHERES = ("north", "south")


@dataclass(frozen=True)
class Settings:
    """What settings.json holds."""

    home_hemisphere: str = "north"
    time_zone: str | None = None
    """The computer's, when the library was made. None once the user has chosen."""
    read_text: bool = True
    """Whether an ingest reads the words in pictures."""

    @property
    def hemisphere_source(self) -> str:
        if self.time_zone and hemisphere_of(self.time_zone) == self.home_hemisphere:
            return f"taken from this computer's time zone, {self.time_zone}"
        return "set in the library's settings"


def initial_settings() -> Settings:
    from tzlocal import get_localzone_name

    try:
        zone = get_localzone_name() or "UTC"
    except (LookupError, ValueError):
        zone = "UTC"
    return Settings(hemisphere_of(zone), zone)


def parse_settings(text: str) -> Settings:
    try:
        fields = json.loads(text)
    except json.JSONDecodeError as error:
        raise SourceError(
            "settings.json", f"This is not valid JSON. {error.msg}.", error.lineno, error.colno
        ) from error
    hemisphere = str(fields.get("home_hemisphere")).strip().lower() if isinstance(fields, dict) else None
    if hemisphere not in HEMISPHERES:
        raise SourceError("settings.json", '"home_hemisphere" must be "north" or "south".')
    zone, read_text = fields.get("time_zone"), fields.get("read_text", True)
    if not isinstance(read_text, bool):
        raise SourceError("settings.json", '"read_text" must be true or false, with no quotes.')
    return Settings(hemisphere, zone if isinstance(zone, str) else None, read_text)


def write_settings(layout: Layout, settings: Settings) -> None:
    write_text(layout.settings, json.dumps(asdict(settings), indent=2) + "\n")
