"""A child process that runs functions: for work that may hang or crash, or that needs an interpreter of its own."""

from __future__ import annotations

import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, Literal, Self, TypeVar

import psutil

Result = TypeVar("Result")
StopReason = Literal["cancelled", "time", "memory", "crash"]
_Reply = tuple[bool, Any] | None

_WATCH_INTERVAL = 0.02
# Ctrl-C is for the parent to act on. Windows has no sessions, and turns Ctrl-C off in a new process group.
_DEAF_TO_CTRL_C: dict[str, Any]
if sys.platform == "win32":
    _DEAF_TO_CTRL_C = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _DEAF_TO_CTRL_C = {"start_new_session": True}


class ChildStopped(Exception):
    """A call gave no answer: it was cancelled, overran a limit or crashed its process."""

    def __init__(self, reason: StopReason) -> None:
        super().__init__(reason)
        self.reason = reason


class ChildProcess:
    """Runs functions in one child process, a call at a time.

    The child starts with the first call and keeps its state between calls. One that overruns a limit is killed,
    and the next call gets a fresh one. It ends when its parent does.
    """

    def __init__(self) -> None:
        self._child: subprocess.Popen[bytes] | None = None
        self._replies: SimpleQueue[_Reply] = SimpleQueue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def call(
        self,
        function: Callable[..., Result],
        *arguments: Any,
        seconds: float | None = None,
        megabytes: int | None = None,
        cancel: Callable[[], bool] | None = None,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> Result:
        """Returns or raises what `function` does. It must be importable, and what passes to and fro picklable.

        `megabytes` limits the child's resident memory. `meanwhile` runs here, once the child has its work.
        """
        child = self._child or self._start()
        try:
            assert child.stdin
            with contextlib.suppress(OSError):  # EPIPE, or EINVAL on Windows. A dead child is reported by its reader.
                pickle.dump((seconds, function, arguments), child.stdin)
                child.stdin.flush()
            meanwhile()
            succeeded, outcome = self._await_reply(child, seconds, megabytes, cancel)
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
            [sys.executable, "-P", "-m", __name__],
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

    def _await_reply(
        self,
        child: subprocess.Popen[bytes],
        seconds: float | None,
        megabytes: int | None,
        cancel: Callable[[], bool] | None,
    ) -> tuple[bool, Any]:
        started = time.monotonic()
        while True:
            try:
                reply = self._replies.get(timeout=_WATCH_INTERVAL)
            except Empty:
                if cancel and cancel():
                    raise ChildStopped("cancelled") from None
                if seconds is not None and time.monotonic() > started + seconds:
                    raise ChildStopped("time") from None
                if megabytes is not None and _resident_bytes(child.pid) > megabytes << 20:
                    raise ChildStopped("memory") from None
            else:
                if reply is None:
                    raise ChildStopped("crash")
                return reply


def _resident_bytes(pid: int) -> int:
    try:
        process = psutil.Process(pid)
        # On Windows a virtual environment's python.exe is a launcher, and the interpreter is its child.
        family = [process, *process.children()] if sys.platform == "win32" else [process]
        return sum(member.memory_info().rss for member in family)
    except psutil.NoSuchProcess:
        return 0


def _read_replies(pipe: IO[bytes], replies: SimpleQueue[_Reply]) -> None:
    try:
        with pipe, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                replies.put(pickle.load(pipe))
    finally:
        replies.put(None)
