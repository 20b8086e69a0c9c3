"""Reads postings as numpy arrays over some photos: the whole library, or a part of it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from kg.search.index.cache import Value
from kg.search.index.posting_list import PostingList, Selection
from kg.search.index.postings import (
    HintPostings,
    Mask,
    Positions,
    Postings,
    RelationPostings,
    Scores,
    ThingPostings,
    WordPostings,
)

Item = TypeVar("Item", bound=np.generic)
Kind = TypeVar("Kind", bound=Postings)


class PostingReader(ABC):
    """The postings of some photos. A photo's place among them is its *position*."""

    def __init__(self, numbers: NDArray[np.uint32], first_thing: Positions, selection: Selection) -> None:
        """A photo that the `selection` lacks has a position, but no postings."""
        self._numbers, self._selection = numbers, selection
        self.size = len(numbers)
        """The number of positions: one for each photo, and one for each frame of a video."""
        self.first_thing = first_thing
        """Add a thing's slot to its photo's entry, and the sum tells it from all things. The last is their count."""

    @abstractmethod
    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Keeps a value while there is room. It must not be altered."""

    @abstractmethod
    def posting_list(self, kind: str, values: Iterable[str]) -> PostingList:
        """Of the whole library."""

    def select(self, values: NDArray[Item]) -> NDArray[Item]:
        """Of a value for each position in the library, those of these photos."""
        return values

    def as_library_mask(self, mask: Mask) -> Mask:
        """The same photos, in a mask of the whole library."""
        return mask

    def in_library(self, photos: Positions, things: Positions) -> tuple[Positions, Positions]:
        """Some things and their photos, as the whole library numbers them."""
        return photos, things

    def having(self, kind: str, values: Iterable[str]) -> Positions:
        """The photos that have any of the terms. Those of a single term are in order, and each is there once."""
        return self.posting_list(kind, values).photos(self._selection)

    def postings(self, kind: str, values: Iterable[str]) -> Postings:
        return self._pick(Postings, kind, values)

    def things(self, values: Iterable[str], kind: str = "class", among: Mask | None = None) -> ThingPostings:
        return self._pick(ThingPostings, kind, values, among)

    def relations(self, predicate: str, among: Mask | None = None) -> RelationPostings:
        return self._pick(RelationPostings, "relation", [predicate], among)

    def hints(self, kind: str, values: Iterable[str]) -> HintPostings:
        return self._pick(HintPostings, kind, values)

    def words(self, kind: str, spellings: Iterable[str]) -> WordPostings:
        return self._pick(WordPostings, kind, spellings)

    def mask(self, photos: Positions) -> Mask:
        mask = np.zeros(self.size, bool)
        mask[photos] = True
        return mask

    def best(self, photos: Positions, scores: Scores) -> Scores:
        """The highest score of each photo, or 0."""
        best = np.zeros(self.size, np.float32)
        np.maximum.at(best, photos, scores)
        return best

    def _pick(self, typed: type[Kind], kind: str, values: Iterable[str], among: Mask | None = None) -> Kind:
        wanted = self._selection if among is None or among.all() else self._selection.where(among)
        source = self.posting_list(kind, values if len(wanted.numbers) else ())
        return typed(source, *source.pick(wanted))


class IndexPart(PostingReader):
    """Some photos as if they were all the library, so that work on them is in proportion to their number.

    It lasts for one request at most.
    """

    def __init__(self, whole: PostingReader, photos: Positions) -> None:
        """`photos` are positions in the `whole`, in order. None may be out of its sight."""
        first_thing = np.zeros(len(photos) + 1, np.intp)
        np.cumsum(whole.first_thing[1:].take(photos) - whole.first_thing.take(photos), out=first_thing[1:])
        numbers = whole._numbers.take(photos)
        super().__init__(numbers, first_thing, Selection(numbers, np.arange(len(photos))))
        self._whole, self.photos = whole, photos
        self._cache: dict[Hashable, Any] = {}

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if (value := self._cache.get(key)) is None:
            value = self._cache[key] = compute()
        return value

    def posting_list(self, kind: str, values: Iterable[str]) -> PostingList:
        return self._whole.posting_list(kind, values)

    def select(self, values: NDArray[Item]) -> NDArray[Item]:
        return values.take(self.photos)

    def as_library_mask(self, mask: Mask) -> Mask:
        return self._whole.mask(self.photos.compress(mask))

    def in_library(self, photos: Positions, things: Positions) -> tuple[Positions, Positions]:
        positions = self.photos.take(photos)
        return positions, things - self.first_thing.take(photos) + self._whole.first_thing.take(positions)
