"""The places among a search's matches, as a tree: countries and the user's own places, then what lies in each."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from kg.search.context import SearchContext
from kg.search.places import PlaceName
from kg.search.query import Condition


@dataclass(frozen=True)
class PlaceNode:
    """A place with its number of matches, and its position in the tree."""

    place: PlaceName
    count: int
    depth: int
    expanded: bool | None
    """Whether the places inside it follow. None where there are none."""


class PlaceTree:
    """Counts only the branches that are opened, since a library may have thousands of towns."""

    def __init__(self, context: SearchContext, condition: Condition) -> None:
        self._context, self._count = context, context.matcher.counter(condition)

    def nodes(self, opened: Collection[str], parent: PlaceName | None = None, depth: int = 0) -> Iterator[PlaceNode]:
        """Depth first and largest first. A place is expanded if its IRI is in `opened`, or it has no sibling."""
        children = sorted(self._children(parent), key=lambda child: (-child[1], child[0].label))
        for place, count in children:
            expanded = (place.iri in opened or len(children) == 1) if any(self._children(place)) else None
            yield PlaceNode(place, count, depth, expanded)
            if expanded:
                yield from self.nodes(opened, place, depth + 1)

    def _children(self, parent: PlaceName | None) -> Iterator[tuple[PlaceName, int]]:
        for place in self._context.index.places_in(parent.iri if parent else None):
            count = self._count(place.condition)
            if parent and place.label == parent.label and count == self._count(parent.condition):
                yield from self._children(place)  # The town of Vienna is all of the region of Vienna.
            elif count:
                yield place, count
