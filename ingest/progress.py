"""Counts a run's progress, and keeps the library ticking while the run waits."""

from __future__ import annotations

import time
from collections.abc import Callable

from ingest.threads import uninterrupted
from kg.storage.progress import Progress
from kg.writer import Writer

_HEARTBEAT_SECONDS = 0.2


class ProgressReporter:
    """Tells the caller, and through the library any other process, how far the present task has come."""

    def __init__(self, writer: Writer, on_progress: Callable[[Progress], None]) -> None:
        self._writer, self._on_progress = writer, on_progress
        self._task, self._started, self._reported = "scan", time.monotonic(), 0.0
        self.done = 0
        self.total: int | None = None
        self.stages: tuple[str, ...] = ()

    def begin(self, task: str, total: int | None, stages: tuple[str, ...] = ()) -> None:
        self._task, self.done, self.total, self.stages, self._started = task, 0, total, stages, time.monotonic()
        self.report()

    def heartbeat(self) -> None:
        if time.monotonic() - self._reported >= _HEARTBEAT_SECONDS:
            with uninterrupted():
                self._writer.tick()
            self.report()

    def report(self) -> None:
        self._reported = time.monotonic()
        rate = self.done / max(self._reported - self._started, _HEARTBEAT_SECONDS)
        progress = Progress(self._task, self.done, self.total, rate, self.stages)
        self._writer.report_progress(progress)
        self._on_progress(progress)
