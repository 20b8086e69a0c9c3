"""Chooses each of a photo's values from what its sources claim."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import chain
from typing import Any, NamedTuple

from ingest.decode import turned_size
from ingest.metadata import dates, keywords, regions, values
from ingest.metadata.video_tags import CREATION_TIME
from ingest.places import OfflineGazetteer, local_clock
from kg.model.metadata import Metadata
from kg.model.sources import Claim, Sidecar, Source, SourceKind

_SCREENSHOT_KEYWORD = "screenshot"
_NAMES = (SourceKind.FILE_NAME, SourceKind.FOLDER_NAME)
_RANKS = {kind: rank for rank, kind in enumerate(SourceKind)}
# A scan is digitised long after it was taken, a GPS fix may be old, and a comment may be a program's.
_WEAK_TAGS = ("xmp:CreateDate", "CreateDate", "DateTimeDigitized", "GPSDateStamp", "Creation Time")
_COMMENT_TAGS = ("UserComment", "exif:UserComment", "Comment", "")
_CONTENT_DATE_TAGS = ("photoshop:DateCreated", "DateCreated")
_BEFORE_CAMERA_CLOCKS, _BEFORE_DIGITAL_CAMERAS = "1980", "1995"
_WIDEST_OFFSET = timedelta(hours=14)


class _Choice(NamedTuple):
    value: Any
    source: Source


def resolve(picture: Metadata, claims: tuple[Claim, ...], sidecars: tuple[Sidecar, ...]) -> Metadata:
    """The metadata that follows from these claims. Only what describes the pixels is taken from `picture`."""
    ranked: dict[str, list[_Choice]] = defaultdict(list)
    for claim in sorted(chain(claims, *(sidecar.claims for sidecar in sidecars)), key=_rank):
        ranked[claim.field].append(_Choice(claim.value, claim.source))
    best = {field: choices[0] for field, choices in ranked.items() if field != "trashed"}
    best |= {field: _gathered(ranked[field]) for field in best.keys() & {"keywords", "people"}}
    paths = _spread_keywords(best)
    position = best["position"].value if "position" in best else None
    if position:
        best["places"] = _Choice(OfflineGazetteer().at(*position), best["position"].source)
    elif written := best.get("written_place"):
        best["places"] = _Choice(OfflineGazetteer().written(*written.value), written.source)
    if "taken" in best:
        best["taken"] = _local_time(_best_time(ranked["taken"]), ranked["taken"], position)
    vague = best.pop("vague_date", None)
    if vague and _RANKS[vague.source.kind] <= _RANKS[best.get("taken", vague).source.kind]:
        best["taken"] = vague
    if "headline" in best:
        best.setdefault("title", best["headline"])
    turn, written_place = (best.pop(field, None) for field in ("turn", "written_place"))
    if "regions" in best:
        best["regions"] = _regions(ranked["regions"], best.get("people"), turn.value if turn else 1)
    known = {field: choice for field, choice in sorted(best.items()) if choice.value}
    latitude, longitude = position or (None, None)
    return Metadata(
        *turned_size(turned_size((picture.width, picture.height), picture.turn), turn.value if turn else 1),
        **{field: choice.value for field, choice in known.items() if field != "position"},
        latitude=latitude,
        longitude=longitude,
        keyword_paths=paths,
        written_place=written_place.value if written_place else (),
        pages=picture.pages,
        orientation=picture.orientation,
        clip=picture.clip,
        turn=turn.value if turn else 1,
        sources={field: choice.source for field, choice in known.items()},
        claims=claims,
        sidecars=sidecars,
    )


def _rank(claim: Claim) -> tuple[int, int]:
    """Sources rank in the order of `SourceKind`, except that comments come last, and weak dates just before Takeout."""
    kind, tag = claim.source.kind, claim.source.tag
    if claim.field == "description" and tag in _COMMENT_TAGS:
        return len(_RANKS), _RANKS[kind]
    if claim.field == "taken" and tag in _WEAK_TAGS:
        return _RANKS[SourceKind.TAKEOUT], _WEAK_TAGS.index(tag) - len(_WEAK_TAGS)
    if (kind, tag) == (SourceKind.VIDEO, CREATION_TIME):  # Google Photos converts videos, and remembers their times.
        return _RANKS[SourceKind.TAKEOUT], 1
    return _RANKS[kind], 0


def _gathered(lists: list[_Choice]) -> _Choice:
    """XMP sidecars overrule the file, so that a keyword can be withdrawn in one. IPTC is XMP's clipped copy."""
    kinds = {choice.source.kind for choice in lists}
    if SourceKind.XMP_SIDECAR in kinds:
        lists = [choice for choice in lists if choice.source.kind is SourceKind.XMP_SIDECAR]
    elif SourceKind.XMP in kinds:
        lists = [choice for choice in lists if choice.source.kind is not SourceKind.IPTC]
    return _Choice(values.names(name for choice in lists for name in choice.value), lists[0].source)


def _regions(claimed: list[_Choice], people: _Choice | None, turn: int) -> _Choice:
    """Those of the best source, and from the others each of the photo's people that it does not place."""
    source, listed = claimed[0].source, {*(people.value if people else ())}
    sources = {choice.value[0]: choice.source for choice in reversed(claimed) if choice.value[0] in listed}
    kept = (choice.value for choice in claimed if sources.get(choice.value[0], source) == choice.source)
    return _Choice(tuple(regions.upright(value, turn) for value in dict.fromkeys(kept)), source)


def _spread_keywords(best: dict[str, _Choice]) -> tuple[str, ...]:
    """Turns the keywords' paths into names, adds one for a screenshot, and returns the paths."""
    filed, screenshot = best.get("keywords"), best.pop("screenshot", None)
    paths = filed.value if filed else ()
    if first := filed or screenshot:
        names = keywords.all_names([*paths, _SCREENSHOT_KEYWORD] if screenshot else paths)
        best["keywords"] = _Choice(names, first.source)
    return keywords.longest_paths(paths)


def _best_time(times: list[_Choice]) -> _Choice:
    """The first, unless a person has dated the picture before it: then the first is when it was scanned."""
    first = times[0]
    in_sidecar = first.source.kind is SourceKind.XMP_SIDECAR and first.source.tag not in _WEAK_TAGS
    rivals = [time for time in times if time.source.kind is SourceKind.XMP_SIDECAR or not in_sidecar]
    return next((time for time in rivals if _redates(time, first)), first)


def _redates(other: _Choice, first: _Choice) -> bool:
    kind, year = other.source.kind, other.value[:4]
    if kind is SourceKind.TAKEOUT:  # Google takes its date from the file, until the user sets another.
        return _start(first.value) - _start(other.value) > _WIDEST_OFFSET + timedelta(days=1)
    if year >= first.value[:4]:
        return False
    if other.source.tag in _CONTENT_DATE_TAGS:
        # An exact time from a camera's clock is an old copy of the first, which the user has since mended.
        return "T" not in other.value or ":00:00" in other.value or year < _BEFORE_CAMERA_CLOCKS
    return kind in _NAMES and first.source.tag in _WEAK_TAGS and year < _BEFORE_DIGITAL_CAMERAS


def _start(time: str) -> datetime:
    clock = dates.without_ending(time)
    return datetime.fromisoformat(clock + "0000-01-01"[len(clock) :])


def _local_time(best: _Choice, times: Iterable[_Choice], position: tuple[float, float] | None) -> _Choice:
    written = dates.without_ending(best.value)
    local = [time for time in times if time.value == dates.without_ending(time.value)]
    if written == best.value:
        # A source that gives only the day does not contradict the camera's time on that day.
        return max((time for time in local if time.value.startswith(written)), key=lambda time: len(time.value))
    utc, clocks = datetime.fromisoformat(written), [time for time in local if "T" in time.value]
    # An editor that copies the camera's clock time and adds a "Z" has not made it UTC.
    if any(time.value == written and time.source.kind not in _NAMES for time in clocks):
        return best._replace(value=written)
    if position:
        moment = local_clock(utc.replace(tzinfo=UTC), *position)
        return _Choice(moment.isoformat(), replace(best.source, zone="from position"))
    for time in clocks:
        if abs(datetime.fromisoformat(time.value) - utc) <= _WIDEST_OFFSET:
            return time
    if best.value.endswith(dates.ZERO_OFFSET):
        return best._replace(value=written)
    return _Choice(utc.date().isoformat(), replace(best.source, zone="unknown"))
