"""Which photos are in a collection: by the index, and the same in SPARQL. A saved search is left to its condition."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import assert_never

import numpy as np
from pyoxigraph import Literal

from kg.model.collections import Mark, name_key
from kg.model.photo_graph import photo_iri
from kg.search.index.collections import FAVOURITE_IN_FILE, as_numbers
from kg.search.index.postings import Mask, Positions
from kg.search.index.reader import IndexReader
from kg.search.query import EVERY_PHOTO, And, Condition, InCollection, Not, Or, Query, all_of, conjuncts, is_visual

NOT_HIDDEN = f'MINUS {{ ?photo tr:marked "{Mark.HIDDEN}" }}'


def members(index: IndexReader, wanted: InCollection) -> Positions:
    """In the collection's own order, where it has one."""
    collections, (stacked, tops) = index.collections, index.collections.stacks
    match wanted.kind:
        case "album":
            album = collections.albums.get(name_key(wanted.name))
            return collections.photos(album.id if album else "")
        case "albums":
            each = (collections.photos(album.id) for album in collections.albums.values())
            return np.concatenate([np.empty(0, np.intp), *each])
        case "favourites":
            return np.flatnonzero(favourites(index))
        case "hidden":
            return collections.photos(Mark.HIDDEN)
        case "duplicates":
            return stacked
        case "copies":
            return stacked[stacked != tops]
        case "stack":
            own = collections.positions(as_numbers([wanted.name]))
            whole = stacked[np.isin(tops, tops[stacked == own])]
            return whole if len(whole) else own[own >= 0]
    assert_never(wanted.kind)


def favourites(index: IndexReader) -> Mask:
    def compute() -> Mask:
        kind, value = FAVOURITE_IN_FILE
        found = index.mask(index.having(kind, [value]))
        chosen, refused = (index.collections.photos(mark) for mark in (Mark.FAVOURITE, Mark.NOT_FAVOURITE))
        return found & ~index.collections.mask(refused) | index.collections.mask(chosen)

    return index.pinned("favourites", compute)


def with_own_order(query: Query) -> InCollection | None:
    """The album or the stacks whose order a search takes, where it says nothing of how photos look."""
    parts = (part for part in conjuncts(query.condition) if isinstance(part, InCollection) and part.search is None)
    found = next((part for part in parts if part.kind in ("album", "duplicates", "copies", "stack")), None)
    return None if query.look or is_visual(query.condition) else found


def settled(index: IndexReader, position: int, condition: Condition) -> Condition:
    """The condition as one photo's own graph can answer it, with each collection replaced by whether it is in it."""
    match condition:
        case InCollection(search=None):
            return EVERY_PHOTO if index.collections.mask(members(index, condition))[position] else Not(EVERY_PHOTO)
        case InCollection(search=search) if search:
            return settled(index, position, search)
        case Not(part):
            return Not(settled(index, position, part))
        case And(parts):
            return all_of(settled(index, position, part) for part in parts)
        case Or(parts):
            return replace(condition, parts=tuple(settled(index, position, part) for part in parts))
    return condition


def pattern(wanted: InCollection, variable: Callable[[str], str]) -> list[str]:
    match wanted.kind:
        case "album":
            album = variable("album")
            return [f"{album} rdfs:label {Literal(wanted.name)} . ?photo tr:inAlbum {album} ."]
        case "albums":
            return [f"?photo tr:inAlbum {variable('album')} ."]
        case "favourites":
            return [
                f'{{ ?photo tr:marked "{Mark.FAVOURITE}" }}',
                f'UNION {{ ?photo tr:favouriteInFile true . MINUS {{ ?photo tr:marked "{Mark.NOT_FAVOURITE}" }} }}',
            ]
        case "hidden":
            return [f'?photo tr:marked "{Mark.HIDDEN}" .']
        case "duplicates":
            return [f"?photo tr:stackTop {variable('top')} ."]
        case "copies":
            top = variable("top")
            return [f"?photo tr:stackTop {top} . FILTER ({top} != ?photo)"]
        case "stack":
            top, own = variable("top"), f"<{photo_iri(wanted.name)}>"
            return [
                f"{{ {own} tr:stackTop {top} . ?photo tr:stackTop {top} }}",
                f"UNION {{ {own} a tr:Photo . BIND ({own} AS ?photo) }}",
            ]
    assert_never(wanted.kind)
