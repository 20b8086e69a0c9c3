"""Near-duplicates as ingest found them, and the stacks that they make."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from kg.model.collections import Mark

STACKS = "stacks"
"""The id under which the index lists them among the collections."""


class Quality(NamedTuple):
    """What makes one of two near-duplicates the better, weightiest first."""

    pixels: int
    from_camera: bool
    """It has the camera's clock, which messengers strip."""
    sharpness: float


@dataclass(frozen=True)
class Duplicates:
    """The pairs of photos that are nearly the same."""

    pairs: tuple[tuple[str, str], ...] = ()
    qualities: Mapping[str, Quality] = field(default_factory=dict)
    """Of each photo in a pair."""

    def without(self, photo_ids: Set[str]) -> Duplicates:
        pairs = tuple(pair for pair in self.pairs if photo_ids.isdisjoint(pair))
        return Duplicates(pairs, {photo_id: self.qualities[photo_id] for pair in pairs for photo_id in pair})

    def bridging(self, photo_ids: Set[str]) -> Duplicates:
        """Without some photos, but with the copies that were joined only through them still joined."""
        rests = ([p for p in group if p not in photo_ids] for group in self.groups() if not photo_ids.isdisjoint(group))
        bridges = tuple((rest[0], other) for rest in rests for other in rest[1:])
        return Duplicates(tuple(dict.fromkeys(self.pairs + bridges)), self.qualities).without(photo_ids)

    def groups(self) -> Iterator[list[str]]:
        """The photos that a chain of pairs joins."""
        twins = defaultdict(list)
        for one, other in self.pairs:
            twins[one].append(other)
            twins[other].append(one)
        seen: set[str] = set()
        for first in (photo_id for photo_id in twins if photo_id not in seen):
            seen.add(first)
            group = [first]
            for photo_id in group:
                found = set(twins[photo_id]) - seen
                seen |= found
                group += sorted(found)
            yield group


def stacks_of(duplicates: Duplicates, marked: Mapping[Mark, Mapping[str, int]]) -> Iterator[list[str]]:
    """Each stack, best first: the photo last put on top, then favourites, then by quality."""

    def merit(photo_id: str) -> tuple[int, bool, Quality, str]:
        chosen, favourite = marked[Mark.TOP].get(photo_id, 0), photo_id in marked[Mark.FAVOURITE]
        return chosen, favourite, duplicates.qualities[photo_id], photo_id

    for group in duplicates.without(marked[Mark.UNSTACKED].keys()).groups():
        stack = [photo_id for photo_id in group if photo_id not in marked[Mark.HIDDEN]]
        if len(stack) > 1:
            yield sorted(stack, key=merit, reverse=True)
