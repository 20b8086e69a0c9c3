"""Runs the slow stages in threads, with only a little work ahead of the writer."""

from __future__ import annotations

import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from ingest.models.pretrained import ModelStore
from ingest.workers.job import Heartbeat, Job, Outcome, work_on

if TYPE_CHECKING:
    from ingest.models.analyser import Analyser

Item = TypeVar("Item")
Result = TypeVar("Result")

_HEARTBEAT_SECONDS = 0.25


@dataclass(frozen=True)
class ModelOptions:
    """Which models to run, and how."""

    store: ModelStore
    device: str = "auto"
    captioner: str | None = None
    precision: str = "auto"

    def load(self) -> Analyser:
        return loaded_analyser(self.store.folder, self.device, self.captioner, self.precision)


@lru_cache(maxsize=1)
def loaded_analyser(folder: Path | None, device: str, captioner: str | None, precision: str) -> Analyser:
    """Kept for the next ingest in this process."""
    from ingest.models.analyser import Analyser

    return Analyser(ModelStore(folder), device, captioner, precision)


def analyse_in_threads(
    models: ModelOptions, jobs: Iterable[Job], heartbeat: Heartbeat
) -> Generator[Outcome, None, None]:
    """Loads the models when the first job comes, so a run with nothing to analyse never imports torch."""
    jobs = iter(jobs)
    first = next(jobs, None)
    if first is None:
        return
    models.store.fetch_all()
    analyser = models.load()
    models.store.announce(f"Analysing on {analyser.backend}.")
    # The first photo goes alone, so that there is soon something to see.
    batches = chain([[first]], iter(lambda: list(islice(jobs, analyser.batch_size)), []))
    with closing(in_threads(partial(work_on, analyser=analyser), batches, analyser.workers, heartbeat)) as results:
        for _, outcomes in results:
            yield from outcomes


def in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int, heartbeat: Heartbeat, ahead: int = 2
) -> Generator[tuple[Item, Result], None, None]:
    """In order. At most `ahead` items for each thread are taken before their results are, so memory stays flat."""
    pending: deque[tuple[Item, Future[Result]]] = deque()

    def oldest() -> tuple[Item, Result]:
        item, future = pending.popleft()
        heartbeat()
        while not future.done():
            wait([future], _HEARTBEAT_SECONDS)
            heartbeat()
        return item, future.result()

    pool = ThreadPoolExecutor(threads, thread_name_prefix="ingest")
    try:
        for item in items:
            pending.append((item, pool.submit(function, item)))
            while pending and (len(pending) > threads * ahead or pending[0][1].done()):
                yield oldest()
        while pending:
            yield oldest()
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds Ctrl-C back until the block ends."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held = []
    handler = signal.signal(signal.SIGINT, lambda *_: held.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
    if held:
        signal.raise_signal(signal.SIGINT)
