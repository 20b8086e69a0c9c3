"""The progress bar. It goes to standard error, so that results can be piped."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Self

from rich import progress as bars
from rich.console import Console
from rich.text import Text

from triptych.terminal import safe

if TYPE_CHECKING:
    from kg.storage.progress import Progress

_TITLES = {
    "scan": "Looking for photos",
    "ingest": "Ingesting",
    "update": "Updating",
    "reason": "Reasoning",
    "check": "Checking",
    "collect": "Collecting",
    "compare": "Looking for duplicates",
    "export": "Exporting",
}
_LOG_SECONDS = 30


class _Rate(bars.ProgressColumn):
    def render(self, task: bars.Task) -> Text:
        speed = task.finished_speed or task.speed
        return Text(f"{speed:,.1f}/s" if speed else "", style="progress.data.speed")


class ProgressBar:
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        self._bar = bars.Progress(
            bars.TextColumn("{task.description}"),
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            _Rate(),
            bars.TimeRemainingColumn(),
            bars.TextColumn("left"),
            console=self._console,
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
            disable=not self._console.is_interactive,
        )
        self._task = self._bar.add_task("Opening the library", total=None)
        self._shown = ""
        self._logged = time.monotonic()

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._console.is_interactive:
            self._bar.stop()

    def announce(self, message: str) -> None:
        self._console.print(safe(message), soft_wrap=True)

    def show(self, progress: Progress) -> None:
        title = _TITLES.get(progress.task, progress.task.capitalize())
        if title != self._shown:
            self._shown = title
            self._bar.reset(self._task, description=title)
        stages = f" ({', '.join(progress.stages)})" if progress.stages else ""
        self._bar.update(self._task, description=title + stages, completed=progress.done, total=progress.total)
        # A log file cannot redraw a line, so it gets a new one now and then.
        if not self._console.is_interactive and time.monotonic() - self._logged >= _LOG_SECONDS:
            self._logged = time.monotonic()
            self._console.print(self._bar.get_renderable())
