"""Published states of the stores. Oxigraph cannot be read beside its writer, so readers open these."""

from __future__ import annotations

import contextlib
import shutil
import threading
import uuid
from pathlib import Path

from filelock import FileLock, Timeout
from pyoxigraph import Store

from kg.errors import StorageError
from kg.layout import Layout
from kg.storage.record_store import RecordStore


def snapshot_path(layout: Layout, revision: int) -> Path:
    return layout.store / f"snapshot-{revision}"


def revisions(layout: Layout) -> list[int]:
    numbers = (path.name.removeprefix("snapshot-") for path in layout.store.glob("snapshot-*"))
    return sorted(int(number) for number in numbers if number.isdecimal())


def is_whole(layout: Layout, revision: int) -> bool:
    return all((snapshot_path(layout, revision) / part / "CURRENT").exists() for part in ("records", "graph"))


def scratch_path(layout: Layout) -> Path:
    """A new name for a folder that only the present writer needs. The next one clears it away."""
    return layout.store / f"scratch-{uuid.uuid4().hex}"


def discard(layout: Layout, folder: Path) -> None:
    """Renamed first, so that a crash never leaves half of it under a name that means something."""
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(folder.rename(scratch_path(layout)), ignore_errors=True)


def remove_older(layout: Layout, current: int) -> None:
    """Spares those that a reader holds. Any process may call it."""
    held = set()
    for path in layout.store.glob("lease-*"):
        revision = int(path.name.split("-")[1])
        if revision < current:
            try:
                FileLock(path).acquire(blocking=False).lock.release()
                path.unlink(missing_ok=True)  # Its reader was killed.
            except (Timeout, OSError):
                held.add(revision)
    for revision in revisions(layout):
        if revision < current and revision not in held:
            with contextlib.suppress(OSError):  # On Windows, a query's child may still have it open.
                discard(layout, snapshot_path(layout, revision))


class Snapshot:
    """A reader's hold on one revision. It counts only if that revision is still the current one afterwards."""

    def __init__(self, layout: Layout, revision: int) -> None:
        self.revision = revision
        self.path = snapshot_path(layout, revision)
        self.views = 0
        self._lease_path = layout.store / f"lease-{revision}-{uuid.uuid4().hex}"
        self._lease = FileLock(self._lease_path, thread_local=False)
        self._lease.acquire()
        self._opening = threading.Lock()
        self._stores: dict[str, Store] = {}

    @property
    def graph(self) -> Store:
        return self._store("graph")

    @property
    def records(self) -> RecordStore:
        return RecordStore(self._store("records"))

    def release(self) -> None:
        self._stores.clear()
        self._lease.release()
        self._lease_path.unlink(missing_ok=True)

    def _store(self, part: str) -> Store:
        with self._opening:
            if part not in self._stores:
                self._stores[part] = open_published(self.path / part)
            return self._stores[part]


def open_published(path: Path) -> Store:
    try:
        return Store.read_only(str(path))
    except (OSError, RuntimeError) as error:
        raise damaged(path, error) from error


def damaged(store: Path, error: Exception) -> StorageError:
    cure = "Delete that folder, and it is rebuilt" if store.name == "graph" else "Restore the library from a backup"
    return StorageError(f"The store in {store} is damaged ({error}). {cure}.")
