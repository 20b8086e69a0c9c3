"""Published states of the graph. Oxigraph cannot be read beside its writer, so readers open these."""

from __future__ import annotations

import contextlib
import shutil
import threading
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path

from filelock import FileLock
from pyoxigraph import Store

from kg.layout import Layout
from kg.storage.change_log import Checkpoint
from kg.storage.locks import is_locked


class GraphDamaged(RuntimeError):
    """A published graph cannot be opened. It is rebuilt, as a damaged index is."""


def is_graph_damage(error: BaseException) -> bool:
    """Oxigraph has no class for corruption, only RocksDB's word in the message."""
    return isinstance(error, GraphDamaged) or (isinstance(error, RuntimeError | OSError) and "Corruption" in str(error))


def snapshot_path(layout: Layout, checkpoint: Checkpoint) -> Path:
    """No two snapshots ever share a name, so a backup's folder never mixes their files."""
    return layout.graph / f"snapshot-{checkpoint.name}"


def is_table(name: str) -> bool:
    """Whether a store's file holds data. RocksDB never changes one in place, so a link is as good as a copy."""
    return name.endswith(".sst")


def sizes_in(snapshot: Path) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in snapshot.iterdir()}


def is_whole(snapshot: Path, sizes: Mapping[str, int]) -> bool:
    """Whether each file that was published is still there, at its size."""
    try:
        return all((snapshot / name).stat().st_size == size for name, size in sizes.items())
    except (FileNotFoundError, NotADirectoryError):
        return False


def scratch_path(layout: Layout) -> Path:
    """A new name for a folder that only the present writer needs. The next one clears it away."""
    return layout.graph / f"scratch-{uuid.uuid4().hex}"


def remove_scratch(layout: Layout) -> None:
    for leftover in layout.graph.glob("scratch-*"):
        shutil.rmtree(leftover, ignore_errors=True)


def remove_others(layout: Layout, current: Checkpoint, *, even_if_held: bool = False) -> None:
    """Only the writer may call it: to any other process, the next snapshot would look like an old one."""
    for path in layout.graph.glob("snapshot-*"):
        if path != snapshot_path(layout, current):
            remove(path, even_if_held=even_if_held)


def remove(snapshot: Path, *, even_if_held: bool = False) -> None:
    """Removes a snapshot that is no longer current, unless a reader holds it."""
    leases = list(snapshot.parent.glob(f"lease-{snapshot.name}-*"))
    if all([_remove_if_abandoned(lease) for lease in leases]) or even_if_held:  # noqa: C419
        shutil.rmtree(snapshot, ignore_errors=True)  # On Windows a query may still have it open.


def _remove_if_abandoned(lease: Path) -> bool:
    try:
        if is_locked(lease):
            return False
        lease.unlink(missing_ok=True)
    except OSError:
        return False
    return True


class Snapshot:
    """A reader's hold on one snapshot. It counts only if that snapshot is still the current one afterwards."""

    def __init__(self, layout: Layout, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.path = snapshot_path(layout, checkpoint)
        self.views = 0
        self.verified = False
        self._lease_path = layout.graph / f"lease-{self.path.name}-{uuid.uuid4().hex}"
        self._lease = FileLock(self._lease_path, thread_local=False)
        with contextlib.suppress(OSError):  # A read-only library has no writer to hold it against.
            self._lease.acquire()
        self._opening = threading.Lock()
        self._store: Store | None = None

    @property
    def graph(self) -> Store:
        with self._opening:
            if self._store is None:
                self._store = open_published(self.path)
            return self._store

    def release(self) -> None:
        self._store = None
        self._lease.release()
        with contextlib.suppress(OSError):
            self._lease_path.unlink()


def open_published(path: Path) -> Store:
    with _opening():
        return Store.read_only(str(path))


def open_copy(path: Path) -> Store:
    """For writing."""
    with _opening():
        return Store(path)


@contextlib.contextmanager
def _opening() -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError) as error:
        if is_graph_damage(error) or isinstance(error, FileNotFoundError | RuntimeError):
            raise GraphDamaged(str(error)) from error
        raise
