"""Videos, through PyAV. FFmpeg runs in child processes with limits, since a bad file can hang or crash it."""

from __future__ import annotations

import pkgutil
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from PIL import Image

from ingest.decode.embedded import Embedded
from ingest.decode.formats import UnreadablePhoto
from ingest.threads import is_abandoned
from kg.child_process import ChildProcess, ChildStopped
from kg.model.video import Footage, SegmentFormat

MOST_MEGABYTES = 3000
SECONDS_TO_READ = 60
SECONDS_TO_SCAN = 300

_IDLE_SECONDS = 10
_MOST_DECODERS = 4


def header(footage: Footage) -> Embedded:
    return _call("reading:header", SECONDS_TO_READ, footage)


def chosen_times(path: str) -> tuple[float, ...]:
    """Of the frames that stand for the video."""
    return _call("reading:chosen_times", SECONDS_TO_SCAN, Footage(path))


def stream_digest(path: str) -> str:
    """Of the compressed pictures, which a change of tags leaves as they are."""
    return _call("reading:stream_digest", SECONDS_TO_SCAN, Footage(path))


def pictures(path: str, times: Sequence[float], scale: float) -> list[Image.Image]:
    """The frames at these times, upright and in sRGB, at that fraction of their size."""
    return _call("reading:pictures", SECONDS_TO_SCAN, Footage(path), times, scale)


def segment(footage: Footage, number: int, form: SegmentFormat, turn: int) -> bytes:
    """As `kg.protocols.ConvertVideo`."""
    return _call("conversion:segment", SECONDS_TO_SCAN, footage, number, form, turn)


class _Decoders:
    """Lends child processes to threads, and ends each one that has been idle for a while."""

    def __init__(self) -> None:
        self._idle: dict[ChildProcess, threading.Timer] = {}
        self._lock, self._room = threading.Lock(), threading.Semaphore(_MOST_DECODERS)

    @contextmanager
    def borrowed(self) -> Iterator[ChildProcess]:
        with self._room:
            with self._lock:
                child = next(reversed(self._idle), None) or ChildProcess()
                if child in self._idle:
                    self._idle.pop(child).cancel()
            try:
                yield child
            finally:
                with self._lock:
                    timer = self._idle[child] = threading.Timer(_IDLE_SECONDS, self._end, [child])
                    timer.daemon = True
                    timer.start()

    def _end(self, child: ChildProcess) -> None:
        with self._lock:
            if self._idle.pop(child, None):
                child.close()


_decoders = _Decoders()


def guarded(function: Callable[..., Any], *arguments: Any, seconds: float) -> Any:
    """Calls a function in a decoding process. A hang or a crash there comes out as `UnreadablePhoto`."""
    try:
        with _decoders.borrowed() as child:
            return child.call(function, *arguments, seconds=seconds, megabytes=MOST_MEGABYTES, cancel=is_abandoned)
    except ChildStopped as stop:
        if stop.reason == "cancelled":
            raise UnreadablePhoto("interrupted", lasting=False) from stop
        if stop.reason == "time":  # A slow drive may be to blame.
            raise UnreadablePhoto(f"too slow (decoding it took over {seconds:g} seconds)", lasting=False) from stop
        harm = "ran out of memory" if stop.reason == "memory" else "crashed"
        raise UnreadablePhoto(f"broken (the decoder {harm} on it)") from stop


def _call(function: str, seconds: float, *arguments: Any) -> Any:
    return guarded(_by_name, function, *arguments, seconds=seconds)


def _by_name(function: str, *arguments: Any) -> Any:
    """Runs in the child, so that the parent never loads FFmpeg."""
    call = pkgutil.resolve_name(f"{__name__}.{function}")
    try:
        return call(*arguments)
    except UnreadablePhoto:
        raise
    except Exception as error:  # PyAV has errors of many kinds for values that a damaged file gives it.
        raise UnreadablePhoto("broken (it cannot be decoded)") from error
