"""Where an export may be written."""

from __future__ import annotations

import os
from pathlib import Path

from kg.errors import InvalidInput, StorageError
from kg.reader import Reader


def check_target(reader: Reader, path: Path, overwrite: bool) -> None:
    """Even with `overwrite`, an export replaces no photo, no photo's sidecar and none of the library's own files."""
    try:
        _check(reader, path, overwrite)
    except OSError as error:
        raise StorageError(f"Could not write {path}: {error.strerror}.") from error


def _check(reader: Reader, path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise InvalidInput(f"{path} is a folder. Choose another name.")
    real = Path(os.path.realpath(path))
    own = [Path(os.path.realpath(part)) for name, part in vars(reader.layout).items() if name != "root"]
    # By identity too, as a disk may ignore case.
    if any(real.is_relative_to(part) or _same_file(real, part) for part in own):
        raise InvalidInput(f"{path} is one of the library's own files. Choose another name.")
    if not path.exists() or not path.stat().st_size:
        return
    if not overwrite:
        raise InvalidInput(f"{path} exists already. Choose another name, or add --overwrite.")
    if any(_is_photo_or_sidecar(reader, spelling) for spelling in {path.absolute(), real}):
        raise InvalidInput(f"{path} is one of your photos, or its sidecar. Choose another name.")


def _same_file(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)


def _is_photo_or_sidecar(reader: Reader, path: Path) -> bool:
    with reader.view() as view:
        records = view.records
        if records.photos_at(str(path)):
            return True
        beside = (photo_id for other in path.parent.iterdir() for photo_id in records.photos_at(str(other)))
        photos = filter(None, map(records.get, beside))
        return any(sidecar.path == str(path) for photo in photos for sidecar in photo.record.metadata.sidecars)
