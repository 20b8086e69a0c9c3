"""Merges the files of a copy of the graph's store, in a child process that can be stopped at any moment.

RocksDB merges in the background, but drops that work when it is closed, so a brief writer never gets through it.
"""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from pyoxigraph import RdfFormat, Store

from kg.child_process import ChildProcess, ChildStopped
from kg.priority import lower_this_thread
from kg.storage.snapshots import is_table, sizes_in

MANY_PHOTOS = 200
"""A writer that has stored so many leaves more to merge than a correction gives time for."""
MOST_NEW_FILES = 50
"""About five for each of the store's tables."""

_ONE_BULK_LOAD = 1_000_000
"""Quads. Oxigraph loads more than this as several overlapping files."""
_MOST_BYTES_A_QUAD = 400
_POLL_SECONDS = 0.03
_STILL_POLLS = 10

_log = logging.getLogger(__name__)


def count_tables(names: Iterable[str]) -> int:
    return sum(map(is_table, names))


def compact(copy: Path, cancel: Callable[[], bool]) -> Path | None:
    """The folder of a closed store with the same quads, which may be `copy` itself. None if it was cut short."""
    try:
        with ChildProcess() as child:
            return child.call(_compact, copy, cancel=cancel)
    except (ChildStopped, OSError, RuntimeError):  # A disk may be too full for it.
        _log.debug("The graph's files were not merged.", exc_info=True)
        return None


def _compact(copy: Path) -> Path:
    lower_this_thread()  # RocksDB's threads inherit it.
    if sum(sizes_in(copy).values()) < _ONE_BULK_LOAD * _MOST_BYTES_A_QUAD:
        store = Store.read_only(str(copy))
        if len(store) < _ONE_BULK_LOAD:
            return _reloaded(store, copy.with_suffix(".reloaded"))
    store = Store(copy)
    wait_until_still(copy)
    return copy


def _reloaded(store: Store, path: Path) -> Path:
    """Half the size. RocksDB compresses what is bulk loaded, but what it merges only in a table of over 512 MB."""
    quads = path.with_suffix(".nq")
    store.dump(quads, RdfFormat.N_QUADS)
    with quads.open("rb") as file:  # Given a path, Oxigraph makes a file for each core, which RocksDB then merges.
        Store(path).bulk_load(file, RdfFormat.N_QUADS, lenient=True)
    quads.unlink()
    return path


def wait_until_still(store: Path) -> None:
    """Oxigraph does not say when a compaction ends."""
    before, still = None, 0
    while still < _STILL_POLLS:
        time.sleep(_POLL_SECONDS)
        now = None
        with suppress(FileNotFoundError):
            now = {path.name: path.stat().st_size for path in store.glob("*.sst")}
        before, still = now, still + 1 if now is not None and now == before else 0
