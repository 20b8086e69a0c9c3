"""Lets searches and edits go before long work in the background. Only Linux gives a thread a priority of its own."""

from __future__ import annotations

import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

_NICENESS = 10


def lower_this_thread() -> None:
    _lower(threading.get_native_id())


def lower_threads_named(name: str) -> None:
    """For those that a library has started."""
    for task in Path("/proc/self/task").glob("*"):
        with suppress(OSError):
            if (task / "comm").read_bytes().startswith(name.encode()):
                _lower(int(task.name))


def _lower(thread: int) -> None:
    if sys.platform == "linux":
        with suppress(OSError):  # It has ended.
            os.setpriority(os.PRIO_PROCESS, thread, max(_NICENESS, os.getpriority(os.PRIO_PROCESS, thread)))
