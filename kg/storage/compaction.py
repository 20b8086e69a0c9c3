"""Merges the files of a copy of the graph's store, in a child process that can be stopped at any moment.

RocksDB merges in the background, but drops that work when it is closed, so a brief writer never gets through it.
"""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from pyoxigraph import RdfFormat, Store

from kg.child_process import ChildProcess, ChildStopped
from kg.priority import lower_this_thread
from kg.storage.snapshots import is_table, sizes_in

MANY_PHOTOS = 200
"""A writer that has stored so many leaves more to merge than a correction gives time for."""
MOST_NEW_FILES = 50
"""About five for each of the store's tables."""
MUCH_GROWTH = 0.2
"""A writer that has added this share of the photos has all files merged, which takes a minute for each 100,000."""

_MOST_RELOADED = 500_000
"""Quads. They are all in memory meanwhile, at about a kilobyte each."""
_MOST_BYTES_A_QUAD = 400
_POLL_SECONDS = 0.03
_STILL_POLLS = 10

_log = logging.getLogger(__name__)


class Compaction(NamedTuple):
    """A copy of a store, whose files are to be merged."""

    copy: Path
    whole: bool = False
    """Merge them all, and not only those that RocksDB would. In a large store, that compresses them."""


def count_tables(names: Iterable[str]) -> int:
    return sum(map(is_table, names))


def compact(compaction: Compaction, cancel: Callable[[], bool]) -> Path | None:
    """The folder of a closed store with the same quads, which may be the copy itself. None if it was cut short."""
    try:
        with ChildProcess() as child:
            return child.call(_compact, compaction, cancel=cancel)
    except (ChildStopped, OSError, RuntimeError):  # A disk may be too full for it.
        _log.debug("The graph's files were not merged.", exc_info=True)
        return None


def _compact(compaction: Compaction) -> Path:
    lower_this_thread()  # RocksDB's threads inherit it.
    copy = compaction.copy
    if sum(sizes_in(copy).values()) < _MOST_RELOADED * _MOST_BYTES_A_QUAD:
        store = Store.read_only(str(copy))
        if len(store) < _MOST_RELOADED:
            return _reloaded(store, copy.with_suffix(".reloaded"))
    merge_in_place(compaction)
    return copy


def merge_in_place(compaction: Compaction) -> None:
    store = Store(compaction.copy)
    if compaction.whole:
        store.optimize()
    wait_until_still(compaction.copy)


def _reloaded(store: Store, path: Path) -> Path:
    """Half the size. RocksDB compresses what is bulk loaded, but what it merges only in a large store."""
    with TemporaryFile(dir=path.parent) as quads:  # It goes with the process, however that ends.
        store.dump(quads, RdfFormat.N_QUADS)
        quads.seek(0)
        # Given a path, Oxigraph would make a file for each core, which RocksDB then merges.
        Store(path).bulk_load(quads, RdfFormat.N_QUADS, lenient=True)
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
