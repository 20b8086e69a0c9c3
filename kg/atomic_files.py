"""Writing a file so that a crash leaves the old one or the new one, never a part."""

from __future__ import annotations

import errno
import os
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from kg.errors import StorageError

_RETRY_SECONDS = (0.01, 0.05, 0.2)
_ABANDONED_SECONDS = 600
_DESCRIPTORS = Path("/proc/self/fd")


def replacing(path: Path, *, sync: bool = True) -> AbstractContextManager[BinaryIO]:
    """A new file, which only its owner can read. It takes the place of `path` when the block ends."""
    return _writing(path, _replace, sync, 0o600)


@contextmanager
def creating(path: Path, *, mode: int = 0o600) -> Iterator[BinaryIO]:
    """A new file, which gets the name `path` when the block ends, unless another file has that name by then."""
    if (descriptor := _nameless_file(path.parent, mode)) is None:
        with _writing(path, _name_anew, True, mode) as file:
            yield file
        return
    with _failing_plainly(path), os.fdopen(descriptor, "wb") as nameless:
        yield nameless
        nameless.flush()
        os.fsync(descriptor)
        # Python follows the link in /proc only if it is given a descriptor, which a whole path then overrides.
        os.link(f"{_DESCRIPTORS}/{descriptor}", path, src_dir_fd=descriptor)
    sync_folder(path.parent)


def _nameless_file(folder: Path, mode: int) -> int | None:
    """Most of Linux's disks can hold a file that has no name yet, of which even a killed process leaves nothing."""
    with suppress(OSError):
        if hasattr(os, "O_TMPFILE") and _DESCRIPTORS.is_dir():
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode)
    return None


@contextmanager
def _failing_plainly(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"Could not write {path}: {error.strerror or error}.") from error


@contextmanager
def _writing(path: Path, finish: Callable[[Path, Path], None], sync: bool, mode: int) -> Iterator[BinaryIO]:
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with _failing_plainly(path):
            with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                yield file
                if sync:
                    file.flush()
                    os.fsync(file.fileno())
            finish(partial, path)
        if sync:
            sync_folder(path.parent)
    finally:
        if partial.exists():
            partial.unlink()


def write_text(path: Path, text: str, *, sync: bool = True) -> None:
    with replacing(path, sync=sync) as file:
        file.write(text.encode())


def remove_partial_files(folder: Path) -> None:
    """Removes what `replacing` left in a folder when its process was killed."""
    for path in folder.glob(".*.partial"):
        path.unlink(missing_ok=True)


def remove_abandoned_files(folder: Path) -> None:
    """Likewise in a folder that is not ours, where another program, or another run, may be writing."""
    for path in folder.glob(f".{'[0-9a-f]' * 32}.partial"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                path.unlink()


def sync_files(folder: Path) -> None:
    """Makes the files in a folder outlast a power cut."""
    for path in folder.iterdir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    sync_folder(folder)


def rename(path: Path, target: Path) -> None:
    try:
        path.replace(target)
    except OSError as error:
        raise StorageError(f"Could not rename {path}: {error.strerror or error}.") from error
    sync_folder(target.parent)


def sync_folder(folder: Path) -> None:
    """Makes a rename within it outlast a power cut, where the system can: Windows and some network drives cannot."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _name_anew(source: Path, target: Path) -> None:
    try:
        os.link(source, target)
    except OSError:  # FAT and some network drives have no links.
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST)) from None
        source.rename(target)


def _replace(source: Path, target: Path) -> None:
    for seconds in _RETRY_SECONDS:
        with suppress(PermissionError):  # Windows refuses while another process is reading the target.
            source.replace(target)
            return
        time.sleep(seconds)
    source.replace(target)
