"""The conditions on collections, with their labels and the text that forces each."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable

from kg.errors import NotFound
from kg.model.collections import LONGEST_NAME, name_key
from kg.search.errors import SearchError
from kg.search.query import And, CollectionKind, Condition, InCollection, Not, Or, Weighed, leaves
from kg.search.text import key_of

_WORDS: dict[CollectionKind, tuple[str, str]] = {
    "favourites": ("favourites", "is:favourite"),
    "hidden": ("hidden photos", "is:hidden"),
    "duplicates": ("duplicates", "is:duplicate"),
    "copies": ("extra copies", "is:copy"),
    "albums": ("in an album", "is:in-album"),
}
"""The label and the forcing text of each kind that needs no name."""
FORCED_KINDS = {forcing.removeprefix("is:"): kind for kind, (_, forcing) in _WORDS.items()}


class AlbumNames:
    """The names of a library's albums and saved searches."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact = {name_key(name): name for name in names}
        self._by_words = {key: name for name in sorted(self._exact.values(), reverse=True) if (key := key_of(name))}

    def find(self, typed: str, loosely: bool = True) -> str | None:
        """The name that was meant. `loosely`, its accents and punctuation may differ, where no name fits better."""
        return self._exact.get(name_key(typed)) or (self._by_words.get(key_of(typed)) if loosely else None)

    def missing(self, typed: str) -> NotFound:
        """The error for a name that none has."""
        near = difflib.get_close_matches(name_key(typed[:LONGEST_NAME]), self._exact, n=1)
        hint = f" Did you mean “{self._exact[near[0]]}”?" if near else ""
        return NotFound(f"There is no album or saved search called “{typed[:LONGEST_NAME]}”.{hint}")

    def unknown_in(self, condition: Condition) -> list[str]:
        """A sentence for each album that a search names and the library lacks."""
        named = (leaf.name for leaf in leaves(condition) if isinstance(leaf, InCollection) and leaf.kind == "album")
        return [str(self.missing(name)) for name in dict.fromkeys(named) if not self.find(name, loosely=False)]


def built_in(kind: CollectionKind) -> InCollection:
    return InCollection(_WORDS[kind][0], kind)


def in_album(name: str, search: Condition | None = None) -> InCollection:
    what = "album" if search is None else "saved search"
    return InCollection(f"in the {what} “{name}”", "album", name, search)


def in_stack(photo_id: str) -> InCollection:
    if not re.fullmatch("[0-9a-f]{16}", photo_id):
        raise SearchError("A stack goes by the id of one of its photos, which is sixteen hex digits.")
    return InCollection("in one stack", "stack", photo_id)


def forcing(collection: InCollection) -> str:
    """The text that means it wherever it stands in a sentence."""
    if collection.kind == "album":
        return 'album:"' + " ".join(re.sub('["“”„«»]', " ", collection.name).split()) + '"'
    return f"stack:{collection.name}" if collection.kind == "stack" else _WORDS[collection.kind][1]


def asks_for_hidden(condition: Condition, negated: bool = False) -> bool:
    """Only such a search sees hidden photos."""
    match condition:
        case InCollection(_, kind, _, search):
            return asks_for_hidden(search, negated) if search else kind == "hidden" and not negated
        case Not(part):
            return asks_for_hidden(part, not negated)
        case Weighed(part):
            return asks_for_hidden(part, negated)
        case And(parts) | Or(parts):
            return any(asks_for_hidden(part, negated) for part in parts)
    return False
