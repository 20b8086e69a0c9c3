"""Keeps what searches have worked out, within a share of memory that follows the library's size."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache

Value = TypeVar("Value")

Tiers = tuple[tuple[float, int], ...]
"""In bytes a photo: the largest value that each tier takes, and its size."""

RESULTS: Tiers = ((1, 300), (4.5, 120), (math.inf, 320))
"""Each sentence leaves scores that are seldom used again. In one tier with the rest, those would push out both the sets
of photos that every facet needs and the lists of things that are slow to make."""
POSTING_LISTS: Tiers = ((math.inf, 1400),)
_FEWEST_PHOTOS, _MOST_PHOTOS = 30_000, 500_000
"""The cache is no smaller, and no larger, than for so many."""
_OVERHEAD_BYTES = 4096
_MISSING = object()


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

    def __init__(self, photos: int, tiers: Tiers = RESULTS) -> None:
        photos = max(photos, _FEWEST_PHOTOS)
        room = min(photos, _MOST_PHOTOS)
        self._tiers = [(largest * photos, LRUCache[Hashable, Any](size * room, _size_of)) for largest, size in tiers]
        self._lock = threading.Lock()

    def peek(self, key: Hashable) -> Any:
        """None if it is not kept."""
        return self._find(_HashedKey(key), None)

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        key = _HashedKey(key)
        if (value := self._find(key, _MISSING)) is not _MISSING:
            return value
        value = compute()
        size = _size_of(value)
        tier = next(tier for largest, tier in self._tiers if size <= largest)
        if size < tier.maxsize / 2:
            with self._lock:
                tier[key] = value
        return value

    def _find(self, key: _HashedKey, default: object) -> Any:
        with self._lock:
            for _, tier in self._tiers:
                if key in tier:
                    return tier[key]
        return default


def _size_of(value: object) -> int:
    parts = [value, *getattr(value, "__dict__", {}).values()]
    return _OVERHEAD_BYTES + sum(part.nbytes for part in parts if isinstance(part, np.ndarray))
