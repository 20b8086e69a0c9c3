"""Keeping up with folders as they change."""

from __future__ import annotations

import inspect
import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kg.errors import InvalidInput
from triptych.library.base import Pathlike, ignore
from triptych.library.ingesting import Ingesting, listed, roots_of

if TYPE_CHECKING:
    from ingest.run import RunOptions
    from ingest.summary import Summary
    from ingest.watch.batch import Batch, BatchResult
    from ingest.watch.process import Listener
    from kg.storage.progress import Progress


class Watching(Ingesting):
    """The part of `Library` that ingests whatever changes in some folders."""

    def watch(
        self,
        *paths: Pathlike,
        exclude: Sequence[str] = (),
        rescan: float | None = None,
        stop: threading.Event | None = None,
        on_ready: Callable[[], None] = lambda: None,
        on_progress: Callable[[Progress], None] = ignore,
        on_summary: Callable[[Summary], None] = ignore,
        **settings: Any,
    ) -> None:
        """Ingests these folders, and then each change in them, until `stop` is set or it is interrupted.

        `settings` are as for `ingest`. `rescan` is the seconds between rescans, which find what the system did not
        report. `on_ready` is called once the library is open, and `on_summary` after each batch of changes.
        """
        from ingest.watch.process import IngestProcess
        from ingest.watch.watcher import Watcher, WatchOptions

        if unknown := settings.keys() - inspect.signature(self.ingest).parameters.keys():
            raise InvalidInput(f"There is no setting {min(unknown)!r}.")
        if rescan is not None and not 1 <= rescan < math.inf:
            raise InvalidInput("The time between rescans must be a number of seconds, at least 1.")
        announce, exclude = self._models.announce, list(listed(exclude))
        work = _IngestBatch(self.path, self._models.folder, {**settings, "exclude": exclude})
        options = WatchOptions(exclude, rescan, stop or threading.Event(), announce, on_ready, on_summary)
        Watcher(roots_of(paths), IngestProcess(work, announce, on_progress), options).run()


@dataclass(frozen=True)
class _IngestBatch:
    """What the watcher's child process runs."""

    library: Path
    models: Path | None
    settings: dict[str, Any]

    def __call__(self, roots: list[str], batch: Batch, listener: Listener) -> BatchResult:
        with _BatchLibrary(self, batch, listener) as library:
            library.ingest(*roots, on_progress=listener.on_progress, **self.settings)
        return library.result


class _BatchLibrary(Ingesting):
    """Its `ingest` takes the same settings as any, and covers one batch."""

    result: BatchResult

    def __init__(self, work: _IngestBatch, batch: Batch, listener: Listener) -> None:
        super().__init__(work.library, models=work.models, announce=listener.announce)
        self._batch, self._listener = batch, listener

    def _run(self, options: RunOptions, roots: list[str]) -> Summary:
        from ingest.watch.batch import ingest_batch

        # A library that has gone, as with its drive, must not be made anew.
        with self._existing_writer() if self._batch.paths else self._writer() as writer:
            self.result = ingest_batch(writer, options, roots, self._batch, self._listener.wanted.is_set)
        return self.result.summary
