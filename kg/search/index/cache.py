"""Keeps what searches have worked out, within a share of memory that follows the library's size."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache

Value = TypeVar("Value")

_TIERS = ((1, 300), (4.5, 400), (math.inf, 1200))
"""In bytes a photo: the largest value that a tier takes, and its size.

Each sentence leaves scores that are seldom used again. In one tier with the rest, those would push out both the sets of
photos that every facet needs and the lists of things and edges that are slow to load.
"""
_FEWEST_PHOTOS, _MOST_PHOTOS = 30_000, 600_000
"""The cache is no smaller, and no larger, than for so many."""
_OVERHEAD_BYTES = 4096


class _HashedKey:
    """A key whose hash is worked out once. That of a query tree walks the tree, and a look-up needs it many times."""

    __slots__ = ("_hash", "_key")

    def __init__(self, key: Hashable) -> None:
        self._key, self._hash = key, hash(key)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _HashedKey) and self._key == other._key


class ResultCache:
    """A cache in tiers by the size of a value. Safe to share between threads."""

    def __init__(self, photos: int) -> None:
        photos = max(photos, _FEWEST_PHOTOS)
        room = min(photos, _MOST_PHOTOS)
        self._tiers = [(largest * photos, LRUCache[Hashable, Any](size * room, _size_of)) for largest, size in _TIERS]
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        key = _HashedKey(key)
        with self._lock:
            for _, tier in self._tiers:
                if key in tier:
                    return tier[key]
        value = compute()
        size = _size_of(value)
        tier = next(tier for largest, tier in self._tiers if size <= largest)
        if size < tier.maxsize / 2:
            with self._lock:
                tier[key] = value
        return value


def _size_of(value: object) -> int:
    parts = [value, *getattr(value, "__dict__", {}).values()]
    return _OVERHEAD_BYTES + sum(part.nbytes for part in parts if isinstance(part, np.ndarray))
