"""Holds Python's garbage collector back during work that makes many objects and few cycles."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_A_COLLECTION = 100_000


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """The collector would take a tenth of a batch of corrections' time, and a third of the import of torch."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
