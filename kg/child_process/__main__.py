"""The other end of `ChildProcess`: answers pickled calls until its parent goes."""

from __future__ import annotations

import faulthandler
import os
import pickle
import sys
import threading
import traceback
from queue import SimpleQueue
from typing import Any

_GRACE_SECONDS = 2


def _read_calls(calls: SimpleQueue[Any]) -> None:
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _serve() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # What a native library prints must not end up among the replies.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    calls: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_read_calls, args=(calls,), daemon=True).start()
    while True:
        seconds, function, arguments = calls.get()
        if seconds is not None:
            # This timer needs no GIL, so it ends an orphan even while native code keeps the reader from running.
            faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, exit=True)
        try:
            reply = pickle.dumps((True, function(*arguments)))
        except Exception as error:
            error.add_note(traceback.format_exc())  # Pickling drops the traceback, which the log should show.
            reply = pickle.dumps((False, error))
        faulthandler.cancel_dump_traceback_later()
        replies.write(reply)
        replies.flush()


if __name__ == "__main__":
    _serve()
