"""What `ingest --watch` prints, and how it ends."""

from __future__ import annotations

import json
import signal
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from triptych import reports
from triptych.options import open_library
from triptych.progress_bar import ProgressBar
from triptych.terminal import say

if TYPE_CHECKING:
    from ingest.summary import Summary
    from kg.storage.progress import Progress
    from triptych.library import Library


def watch(
    library: str | None,
    paths: Sequence[str],
    start_app: Callable[[Library], str] | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Runs until Ctrl-C or SIGTERM. `start_app` returns the app's address."""
    with ExitStack() as stack:
        stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        output = _WatchOutput(as_json)
        stack.callback(output.end_bar)
        photos = open_library(library, output.announce)

        def on_ready() -> None:
            if start_app:
                output.announce(f"Serving at {start_app(photos)}")
            output.announce("Watching for changes until you press Ctrl-C.")

        try:
            photos.watch(*paths, on_ready=on_ready, on_progress=output.progress, on_summary=output.summary, **settings)
        except KeyboardInterrupt:
            output.end_bar()
            say("Stopped. What was finished is saved.", err=True)


class _WatchOutput:
    """The bar is there only during a batch, since it redraws itself several times a second."""

    def __init__(self, as_json: bool) -> None:
        self._as_json, self._first = as_json, True
        self._bar: ProgressBar | None = None

    def announce(self, message: str) -> None:
        if self._bar:
            self._bar.announce(message)
        else:
            say(message, err=True)

    def progress(self, progress: Progress) -> None:
        self._bar = self._bar or ProgressBar().__enter__()
        self._bar.show(progress)

    def end_bar(self) -> None:
        bar, self._bar = self._bar, None
        if bar:
            bar.__exit__()

    def summary(self, summary: Summary) -> None:
        self.end_bar()
        first, self._first = self._first, False
        changed = summary.added or summary.reanalysed or summary.updated or summary.missing or summary.removed
        if not (first or changed or summary.skipped or summary.warnings):
            return
        if self._as_json:
            say(json.dumps(asdict(summary)))
        elif changed or summary.skipped or not summary.warnings:
            reports.ingest_summary(summary)
        else:
            for warning in summary.warnings:
                say(warning, err=True, fg="yellow")
