"""A child process for users' queries and rules. Oxigraph cannot be interrupted, and a bad query can crash it."""

from __future__ import annotations

import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, Self, TypeVar

import psutil

from kg.sparql.errors import LimitExceeded, QueryCancelled, QueryTooLarge

Result = TypeVar("Result")

_WATCH_INTERVAL = 0.02
# Ctrl-C is for the parent to act on. Windows has no sessions, and turns Ctrl-C off in a new process group.
_DEAF_TO_CTRL_C: dict[str, Any]
if sys.platform == "win32":
    _DEAF_TO_CTRL_C = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _DEAF_TO_CTRL_C = {"start_new_session": True}


@dataclass(frozen=True)
class Limits:
    """How much time and memory a query may take, and how large its result may be."""

    seconds: float = 20
    """For each call."""
    megabytes: int = 1024
    """Resident memory of the child."""
    rows: int = 100_000
    result_megabytes: int = 64


class Sandbox:
    """Runs functions in one child process, a call at a time.

    The child starts with the first call and keeps its state between calls. One that overruns a limit is killed,
    and the next call gets a fresh one. It ends when its parent does.
    """

    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self._child: subprocess.Popen[bytes] | None = None
        self._replies: SimpleQueue[tuple[bool, Any] | None] = SimpleQueue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(
        self, function: Callable[..., Result], *arguments: Any, cancel: Callable[[], bool] | None = None
    ) -> Result:
        """Returns or raises what `function` does. It must be importable, and what passes to and fro picklable."""
        child = self._child or self._start()
        try:
            assert child.stdin
            with contextlib.suppress(OSError):  # EPIPE, or EINVAL on Windows. A dead child is reported by its reader.
                pickle.dump((self.limits.seconds, function, arguments), child.stdin)
                child.stdin.flush()
            succeeded, outcome = self._await_reply(child, cancel)
        except BaseException:
            self.close()
            raise
        if not succeeded:
            raise outcome
        return outcome

    def close(self) -> None:
        child, self._child = self._child, None
        if child and child.stdin:
            child.kill()
            child.wait()
            with contextlib.suppress(OSError):
                child.stdin.close()

    def _start(self) -> subprocess.Popen[bytes]:
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "kg.sparql.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={
                **os.environ,
                "PYTHONPATH": os.pathsep.join([*filter(None, sys.path), str(Path(__file__).parents[2])]),
            },
            **_DEAF_TO_CTRL_C,
        )
        self._replies = SimpleQueue()
        threading.Thread(target=_read_replies, args=(self._child.stdout, self._replies), daemon=True).start()
        return self._child

    def _await_reply(self, child: subprocess.Popen[bytes], cancel: Callable[[], bool] | None) -> tuple[bool, Any]:
        limits = self.limits
        deadline = time.monotonic() + limits.seconds
        while True:
            try:
                reply = self._replies.get(timeout=_WATCH_INTERVAL)
            except Empty:
                if cancel and cancel():
                    raise QueryCancelled("The query was cancelled.") from None
                if time.monotonic() > deadline:
                    raise LimitExceeded(f"The query was stopped at the limit of {limits.seconds:g} seconds.") from None
                if _resident_bytes(child.pid) > limits.megabytes << 20:
                    raise LimitExceeded(
                        f"The query was stopped at the limit of {limits.megabytes:,} MB of memory."
                    ) from None
            else:
                if reply is None:
                    raise QueryTooLarge("The query is too complex: it crashed the process that ran it.")
                return reply


def _resident_bytes(pid: int) -> int:
    try:
        process = psutil.Process(pid)
        # On Windows a virtual environment's python.exe is a launcher, and the interpreter is its child.
        family = [process, *process.children()] if sys.platform == "win32" else [process]
        return sum(member.memory_info().rss for member in family)
    except psutil.NoSuchProcess:
        return 0


def _read_replies(pipe: IO[bytes], replies: SimpleQueue[tuple[bool, Any] | None]) -> None:
    try:
        with pipe, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                replies.put(pickle.load(pipe))
    finally:
        replies.put(None)
