"""XMP sidecars, by which other photo apps get the keywords and captions."""

from __future__ import annotations

import errno
import os
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from pathlib import Path

from kg.atomic_files import replacing
from kg.errors import InvalidInput, StorageError
from kg.exchange.xmp_format import is_unchanged_export
from kg.exchange.xmp_packet import packet_of
from kg.model.raw_formats import RAW_EXTENSIONS
from kg.reader import Reader

_OWNER_ONLY = 0o600
_LONGEST_EXPORT = 1 << 22
# Lightroom keeps the metadata of every other format, DNG included, inside the file.
_LIGHTROOM_SIDECAR_FORMATS = RAW_EXTENSIONS - {".dng"}


@dataclass
class SidecarReport:
    """What an export of sidecars did."""

    written: int = 0
    """New ones, and earlier exports that were brought up to date."""
    up_to_date: int = 0
    existing: list[str] = field(default_factory=list)
    """Files that another program wrote or has changed. They were left as they were."""
    too_long: list[str] = field(default_factory=list)
    """Sidecars whose names the file system cannot hold."""


def export_sidecars(reader: Reader, folder: str | os.PathLike[str]) -> SidecarReport:
    """Writes `a.jpg.xmp` for each file, and `a.xmp` too for a RAW file, in the same tree of folders as the photos."""
    report, folder = SidecarReport(), Path(folder).expanduser()
    if folder.is_file():
        raise InvalidInput(f"{folder} is a file. Name a folder for the sidecars.")
    with reader.view() as view:
        files = [entry.file for entry in view.records.entries()]
        present = {file.path for file in files if not file.missing}
        trees = {tuple(_parts(file.path)[:-1]) for file in files}
        shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*trees, strict=False))))
        for photo in view.records.photos():
            packet = packet_of(*reader.derive_frames(view, photo))
            for file in photo.record.files:
                if file.missing and file.path in present:  # Another photo has that name now.
                    continue
                for name in _names(Path(file.path), report):
                    _write(folder.joinpath(*_parts(file.path)[shared:-1], name), packet, report)
    return report


def _parts(path: str) -> list[str]:
    whole = Path(path)
    return [part.strip(":\\") if part == whole.anchor else part for part in whole.parts if part not in ("/", "..")]


def _names(photo: Path, report: SidecarReport) -> list[str]:
    """Lightroom's sidecar holds the edits of a RAW file, so none is made that could be copied over one."""
    names = [f"{photo.name}.xmp"]
    if photo.suffix.lower() in _LIGHTROOM_SIDECAR_FORMATS:
        theirs = photo.with_suffix(".xmp")
        if os.path.lexists(theirs) and _own_export(theirs) is None:
            report.existing.append(str(theirs))
        else:
            names.append(theirs.name)
    return names


def _own_export(path: Path) -> bytes | None:
    """The file's content, if Triptych wrote it and nobody has changed it since."""
    with suppress(OSError):
        if path.is_file() and not path.is_symlink() and path.stat().st_size <= _LONGEST_EXPORT:
            content = path.read_bytes()
            return content if is_unchanged_export(content) else None
    return None


def _write(path: Path, packet: bytes, report: SidecarReport) -> None:
    earlier = _own_export(path)
    if earlier is None:
        _write_new(path, packet, report)
    elif earlier == packet:
        report.up_to_date += 1
    else:
        with replacing(path, sync=False) as file:
            file.write(packet)
        report.written += 1


def _write_new(path: Path, packet: bytes, report: SidecarReport) -> None:
    created = False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "xb", opener=partial(os.open, mode=_OWNER_ONLY)) as file:
            created = True
            file.write(packet)
        report.written += 1
    except OSError as error:
        if created:
            path.unlink()
        if error.errno == errno.ENAMETOOLONG:
            report.too_long.append(str(path))
        elif error.errno == errno.EEXIST and os.path.lexists(path):
            report.existing.append(str(path))
        else:
            raise StorageError(f"Could not write {path}: {error.strerror}.") from error
