"""A place as a search names it."""

from __future__ import annotations

from dataclasses import dataclass, field

from kg.search.query import TakenIn

PLACE_KINDS = ("continent", "country", "region", "town", "district", "spot")


@dataclass(frozen=True)
class PlaceName:
    """A place in which some of the library's photos were taken."""

    iri: str
    kind: str
    """One of `PLACE_KINDS`."""
    label: str
    within: tuple[str, ...] = field(compare=False)
    """The labels of its region and its country."""

    @property
    def condition(self) -> TakenIn:
        return TakenIn(f"in {self.label}", self.iri)

    @property
    def full_name(self) -> str:
        return ", ".join([self.label, *self.within[:1]])
