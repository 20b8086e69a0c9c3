"""Keeps what a photo's sources said earlier, where they can no longer be read and were never changed."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ingest.decode import turned_size
from ingest.decode.formats import is_raw
from ingest.metadata import camera_time, sidecar_digest
from ingest.metadata.ranking import resolve
from kg.model.metadata import Metadata
from kg.model.photo import File
from kg.model.sources import Claim, Sidecar, Source, SourceKind

_NAMES = (SourceKind.FILE_NAME, SourceKind.FOLDER_NAME)


def sources_changed(before: Sequence[File], now: Sequence[File]) -> bool:
    """Whether the metadata must be read again: a file has a new name, new content or other sidecars."""
    known = {(file.path, file.sha256, file.sidecars) for file in before}
    return any((file.path, file.sha256, file.sidecars) not in known for file in now if not file.missing)


def sidecars_changed(before: Sequence[File], now: Sequence[File]) -> bool:
    """A sidecar that moved with its photo, was left behind or went missing with it has not changed."""
    stamps, known = {file.path: file.sidecars for file in before}, {"", *(file.sidecars for file in before)}
    return any(file.sidecars not in ({stamps[file.path]} if file.path in stamps else known) for file in now)


def carried_over(fresh: Metadata, old: Metadata, before: Sequence[File], now: Sequence[File]) -> Metadata:
    """`fresh`, as just read from the files `now`, with what only `old` still knows of the files `before`.

    That is the date in an earlier name, the tags of a RAW file that is gone, and each sidecar that a move left behind.
    """
    if not old.claims and not old.sidecars:
        old = _with_claims(old, fresh, before, now)
    claims, sidecars = _claims(fresh, old, now), _sidecars(fresh, old, now)
    return fresh if (claims, sidecars) == (fresh.claims, fresh.sidecars) else resolve(fresh, claims, sidecars)


def _claims(fresh: Metadata, old: Metadata, now: Sequence[File]) -> tuple[Claim, ...]:
    """A new name with a date replaces the old name's. Among copies, the name that was known first goes first."""
    has_raw = any(is_raw(file.path) and not file.missing for file in now)
    lost = {*_NAMES, *([] if has_raw else [SourceKind.RAW_EXIF])} - {claim.source.kind for claim in fresh.claims}
    first = [claim for claim in old.claims if claim.source.kind in _NAMES and claim in fresh.claims]
    return tuple(dict.fromkeys([*first, *fresh.claims, *(claim for claim in old.claims if claim.source.kind in lost)]))


def _sidecars(fresh: Metadata, old: Metadata, now: Sequence[File]) -> tuple[Sidecar, ...]:
    """Those just read, then the earlier ones that have been neither replaced nor deleted."""
    read, kept = {sidecar.path: sidecar for sidecar in fresh.sidecars}, []
    files = {file.path: file for file in now}
    # A turn no longer applies once the file itself has been turned.
    same_shape = turned_size((old.width, old.height), old.turn) == turned_size((fresh.width, fresh.height), fresh.turn)
    for earlier in old.sidecars:
        beside = [files[path] for path in earlier.beside if path in files]
        if successor := _successor(earlier, fresh, old, moved=not beside and not earlier.left_behind):
            if not successor.digest:  # Damaged, or only half written so far.
                read[successor.path] = replace(successor, kind=earlier.kind, claims=earlier.claims)
            continue
        # A drive that is unplugged shows neither the sidecar nor the photo.
        deleted = any(not file.missing and os.path.exists(file.path) for file in beside)
        claims = tuple(claim for claim in earlier.claims if same_shape or claim.field != "turn")
        if claims and not deleted:
            kept.append(replace(earlier, claims=claims, left_behind=not beside))
    return (*read.values(), *kept)


def _successor(earlier: Sidecar, fresh: Metadata, old: Metadata, *, moved: bool) -> Sidecar | None:
    """The sidecar just read that `earlier` has become: edited in place, `moved` with its photo, or both."""
    for sidecar in fresh.sidecars:
        if sidecar.path == earlier.path or (sidecar.digest and sidecar.digest == earlier.digest):
            return sidecar
    known = {sidecar.path for sidecar in old.sidecars}
    new = (sidecar for sidecar in fresh.sidecars if sidecar.kind is earlier.kind and sidecar.path not in known)
    arrival = next(new, None) if moved else None
    return arrival if arrival and sidecar_digest(earlier.path) != earlier.digest else None


def _with_claims(old: Metadata, fresh: Metadata, before: Sequence[File], now: Sequence[File]) -> Metadata:
    """For a migrated photo, of which only the chosen values and their sources are known."""
    claims = list(_chosen(old))
    same_content = {file.sha256 for file in before} >= {file.sha256 for file in now}
    if same_content and any(is_raw(file.path) for file in before) and not camera_time(fresh.claims):
        claims = [_as_raw(claim) for claim in claims]
    people = old.sources.get("people")
    if same_content and people and people.kind is SourceKind.XMP:  # Takeout's names were listed with the file's own.
        others = tuple(name for name in old.people if name not in fresh.people)
        claims += [Claim("people", others, Source(SourceKind.TAKEOUT, "people"))] if others else []
    return replace(old, claims=tuple(claims), sidecars=tuple(_unread_sidecars(claims, fresh, before, now)))


def _unread_sidecars(
    claims: list[Claim], fresh: Metadata, before: Sequence[File], now: Sequence[File]
) -> Iterator[Sidecar]:
    """Those of a migrated photo's sidecars that are out of reach. Only how many each file had is on record."""
    counts, counts_now = ({file.path: len(file.sidecars.split()) for file in files} for files in (before, now))
    deleted = sum(max(0, count - counts_now.get(path, count)) for path, count in counts.items())
    added = sum(counts_now.values()) > sum(counts.values())
    unplugged = tuple(file.path for file in now if file.missing and file.sidecars)
    for kind in (SourceKind.XMP_SIDECAR, SourceKind.TAKEOUT):
        said = tuple(claim for claim in claims if claim.source.kind is kind)
        read = [sidecar for sidecar in fresh.sidecars if sidecar.kind is kind and sidecar.digest]
        # A time was kept as it was made local, and so differs from its claim.
        repeated = any({claim for claim in said if claim.field != "taken"} <= {*sidecar.claims} for sidecar in read)
        if not said or repeated or (read and not added):
            continue
        if deleted:
            deleted -= 1
        else:
            yield Sidecar(kind, "", "", unplugged, said, left_behind=not unplugged)


def _chosen(old: Metadata) -> Iterator[Claim]:
    for field, source in old.sources.items():
        if field == "position" and old.latitude is not None and old.longitude is not None:
            yield Claim(field, (old.latitude, old.longitude), source)
        elif field == "places" and old.latitude is None:
            yield Claim("written_place", old.place_names, source)
        elif field not in ("position", "places"):
            yield Claim(field, getattr(old, field), source)


def _as_raw(claim: Claim) -> Claim:
    """Where the JPEG of a pair has lost its tags, the EXIF that was read was the RAW file's."""
    is_exif = claim.source.kind is SourceKind.EXIF
    return replace(claim, source=replace(claim.source, kind=SourceKind.RAW_EXIF)) if is_exif else claim
