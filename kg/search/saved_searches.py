"""Reads the sentence of a saved search, which may name other saved searches."""

from __future__ import annotations

from collections.abc import Callable

from kg.model.collections import name_key
from kg.search.collections import in_album
from kg.search.english.parse import ParsedQuery
from kg.search.errors import SearchError
from kg.search.index.collections import Collections
from kg.search.query import Condition, InCollection, leaves

MAX_DEPTH = 5
MAX_CONDITIONS = 200
"""With each saved search written out wherever it is named, as its SPARQL must be."""


class AlbumReader:
    """Turns the name of an album or a saved search into its condition, for the length of one request."""

    def __init__(self, collections: Collections, parse: Callable[[str], ParsedQuery]) -> None:
        self._collections, self._parse = collections, parse
        self._reading: list[str] = []
        self._known: dict[tuple[str, int], InCollection] = {}

    def condition(self, typed: str) -> InCollection:
        """An album that the library lacks has no photos."""
        name = self._collections.names.find(typed) or typed
        if name_key(name) in map(name_key, self._reading):
            chain = " → ".join(f"“{link}”" for link in (*self._reading, name))
            raise SearchError(f"A saved search cannot depend on itself: {chain}.")
        row = self._collections.albums.get(name_key(name))
        if row is None or row.search is None:
            return in_album(name)
        if (key := (row.id, len(self._reading))) not in self._known:
            self._known[key] = in_album(name, self.read(name, row.search).query.matching)
        return self._known[key]

    def read(self, name: str, sentence: str, *, mend: bool = False) -> ParsedQuery:
        """Unless it is to `mend` them, a word is not taken for a typo, though its last photo has gone."""
        if len(self._reading) == MAX_DEPTH:
            raise SearchError(f"Saved searches can be nested {MAX_DEPTH} deep at most.")
        self._reading.append(name)
        try:
            parsed = self._parse(sentence)
            if parsed.respelling and not mend:
                parsed = self._parse(parsed.respelling.query)
        finally:
            self._reading.pop()
        if _size(parsed.query.matching) > MAX_CONDITIONS:
            raise SearchError(f"With the saved searches that it names, “{name}” has over {MAX_CONDITIONS} conditions.")
        return parsed


def _size(condition: Condition) -> int:
    return sum(
        _size(leaf.search) if isinstance(leaf, InCollection) and leaf.search else 1 for leaf in leaves(condition)
    )
