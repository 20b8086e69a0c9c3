"""Runs slow work in threads while the main thread keeps the library ticking, and holds Ctrl-C back during a write."""

from __future__ import annotations

import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import TypeVar

from kg.priority import lower_this_thread

Item = TypeVar("Item")
Result = TypeVar("Result")
Heartbeat = Callable[[], None]
"""Called often by whatever waits, so that corrections are applied and progress is shown meanwhile."""

_HEARTBEAT_SECONDS = 0.25

_this_thread = threading.local()


def is_abandoned() -> bool:
    """Whether nobody waits any more for what this thread of `in_threads` is doing, as after Ctrl-C."""
    return hasattr(_this_thread, "ended") and _this_thread.ended.is_set()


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

    def begin() -> None:
        _this_thread.ended = ended
        lower_this_thread()  # Searches come first.

    ended = threading.Event()
    pool = ThreadPoolExecutor(threads, "ingest", initializer=begin)
    try:
        for item in items:
            pending.append((item, pool.submit(function, item)))
            while pending and (len(pending) > threads * ahead or pending[0][1].done()):
                yield oldest()
        while pending:
            yield oldest()
    finally:
        ended.set()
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
