"""What a search gives back. `dataclasses.asdict` turns each record into the JSON of the API.

A search on offer comes in two forms, each ready to be searched: a sentence, and a tree as `query_json` writes it.
"""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from kg.model.video import Kind

Sort = Literal["relevance", "newest", "oldest"]
Tree = dict[str, Any]


@dataclass(frozen=True)
class Option:
    """A search on offer: a facet's value, a completion, a suggestion or a choice in the builder."""

    label: str
    kind: str
    query: str
    tree: Tree
    count: int
    photo: str | None = None
    """Of a suggestion: the id of a photo to show for it."""
    frame: int | None = None
    """Which of its frames, if that is a video."""
    name: str | None = None
    """The class, property or place, to pass back to the builder or to open a branch of the places."""


@dataclass(frozen=True)
class PlaceOption(Option):
    """A place in the facets. They come depth first, so each is in the last one before it that is less deep."""

    depth: int | None = None
    """0 for a country or a place of the user's own. None for a common place whose branch is closed."""
    expanded: bool | None = None
    """Whether the places inside it follow. None where there are none."""


@dataclass(frozen=True)
class BuilderOption(Option):
    """A class or property on offer for one of the builder's slots."""

    words: tuple[str, ...] = ()
    """What else it is called."""


@dataclass(frozen=True)
class SlotChoice:
    """The class or property in one of the builder's slots."""

    name: str
    label: str


@dataclass(frozen=True)
class Alternative:
    """Another sense of a chip's words, with the sentence that has them in that sense."""

    label: str
    query: str


@dataclass(frozen=True)
class Chip:
    """One condition, as it was understood."""

    label: str
    kind: str
    """thing, relation, count, position, absence, either, place, date, season, time, keyword, person, camera,
    folder, rating, field (that a photo has one), text, attribute, kind (of photo), words (which a look decides), or
    whole (the weighing of a long description)."""
    without: str
    """The search with this condition taken out."""
    without_tree: Tree
    readings: tuple[Alternative, ...] = ()
    """What else its words could mean."""
    looser: Alternative | None = None
    """Where a look decides: the search with a lower cut-off, unless it is at the lowest."""
    tighter: Alternative | None = None


@dataclass(frozen=True)
class BlockingCondition:
    """The condition that left no match, and what there is without it."""

    label: str
    without: str
    without_tree: Tree
    count: int


@dataclass(frozen=True)
class Respelling:
    """The typos that were mended before a sentence was searched."""

    typed: str
    """The sentence as it was given."""
    query: str
    """A sentence that searches for it as it was given."""
    words: dict[str, str]
    """What each typo was taken for."""


@dataclass(frozen=True)
class Hit:
    """One photo in a list: a match or a look-alike."""

    id: str
    path: str
    match: bool
    score: float
    caption: str
    description: str | None
    taken: str | None
    width: int
    height: int
    kind: Kind = "photo"
    duration: float | None = None
    """Of a video, in seconds."""
    frame: int | None = None
    time: float | None = None
    """The number and the time of the video's frame that answers the search best."""
    _: KW_ONLY
    favourite: bool = False
    stack: tuple[str, ...] | None = None
    """Where stacks are folded: the ids of the near-duplicates that it stands for, its own first."""


@dataclass(frozen=True)
class Album:
    """An album or a saved search."""

    id: str
    name: str
    query: str
    """The sentence that finds its photos."""
    count: int
    cover: str | None
    search: str | None = None
    """The sentence that was saved."""
    hidden: int = 0
    """How many of an album's photos are hidden, and so not counted."""
    problem: str | None = None
    """Why a saved search cannot be run."""


@dataclass(frozen=True)
class Marks:
    """Where the user has put one photo."""

    favourite: bool
    hidden: bool
    unstacked: bool
    """The user has said that it is no duplicate."""
    albums: tuple[str, ...]
    stack: tuple[str, ...]
    """The ids in its stack, best first."""


@dataclass(frozen=True)
class FoldedCounts:
    """A search's `total` and `photos`, with each stack counted once."""

    total: int
    photos: int


@dataclass(frozen=True)
class Results:
    """One page of a search."""

    understood: str
    query: str
    """The sentence that was searched, or one written for the tree that was."""
    tree: Tree
    sparql: str
    total: int
    """Photos that match."""
    results: tuple[Hit, ...]
    photos: int
    """Photos in the library that are not hidden: as far as the list can be paged."""
    chips: tuple[Chip, ...] = ()
    notes: tuple[str, ...] = ()
    loose_words: tuple[str, ...] = ()
    """The words that a look decides."""
    emptied: BlockingCondition | None = None
    respelling: Respelling | None = None
    facets: dict[str, tuple[Option, ...]] | None = None
    """By kind: thing, relation, place, season, year and period. The years are in order, and make the timeline."""
    album: Album | None = None
    """With the facets: the album or saved search that it looks within."""
    in_own_order: bool = False
    """Sorted by relevance, the matches come in their album's order, or stack by stack."""
    folded: FoldedCounts | None = None
    hidden: int = 0
    """The photos that are not among `photos`."""


@dataclass(frozen=True)
class Evidence:
    """Why one photo matches, as the displayed SPARQL binds it. Things and predicates are IRIs."""

    match: bool
    things: tuple[str, ...]
    relations: tuple[tuple[str, str, str], ...]
    conditions: tuple[tuple[str, bool], ...]
    """Each chip's label, and whether this photo meets it."""
    frame: int | None = None
    """Of a video: the frame that was judged."""
    text: tuple[tuple[str, int, int], ...] = ()
    """Words in the picture that were asked for: their passage's IRI, and where they start and end in its text."""


@dataclass(frozen=True)
class Builder:
    """What the library holds for each slot, given the other two."""

    subjects: tuple[BuilderOption, ...]
    predicates: tuple[BuilderOption, ...]
    objects: tuple[BuilderOption, ...]
    query: str
    tree: Tree
    count: int
    chosen: dict[str, SlotChoice | None]
    """By slot: subject, predicate and object."""
