"""Loads a large list on its first use."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import cache, wraps
from typing import TypeVar

Loaded = TypeVar("Loaded")


def once(load: Callable[[], Loaded]) -> Callable[[], Loaded]:
    """As `functools.cache`, but a second thread waits for the first. The app's first page and its warm-up race."""
    kept, lock = cache(load), threading.Lock()

    @wraps(load)
    def get() -> Loaded:
        with lock:
            return kept()

    return get
