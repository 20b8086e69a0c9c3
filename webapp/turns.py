"""Lets a few requests run at a time, in the order in which they came."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager


class Turns:
    """A fair semaphore. With `threading`'s, a newcomer may take a freed turn, and its waiter goes to the back."""

    def __init__(self, at_once: int, longest_wait: float) -> None:
        self._at_once, self._longest_wait = at_once, longest_wait
        self._queue: deque[threading.Event] = deque()
        """Those at its front have a turn."""
        self._lock = threading.Lock()

    @contextmanager
    def take(self) -> Iterator[None]:
        """One that waits too long goes ahead anyway."""
        ticket = threading.Event()
        with self._lock:
            self._queue.append(ticket)
            self._admit()
        try:
            ticket.wait(self._longest_wait)
            yield
        finally:
            with self._lock:
                self._queue.remove(ticket)
                self._admit()

    def _admit(self) -> None:
        for at in range(min(self._at_once, len(self._queue))):
            self._queue[at].set()
