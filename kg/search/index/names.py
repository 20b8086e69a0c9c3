"""What this library holds under a name: its places, people, keywords, cameras, folders and words."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from kg.search.english.inflection import singulars, with_s
from kg.search.evaluate.by_index import Matcher
from kg.search.query import Condition, FieldIn, TakenIn, TextContains, any_of
from kg.search.text import fold, key_of, split

PLACE_KINDS = ("continent", "country", "region", "town", "district", "spot")
NAMED_FIELDS = ("person", "keyword", "tag", "folder", "camera", "file")
_WORDING = {
    "person": "with {}",
    "camera": "taken with {}",
    "folder": "in the folder “{}”",
    "tag": "tagged “{}”",
    "season": "in the season “{}”",
    "time": "at the time “{}”",
    "daytype": "on the kind of day “{}”",
}


@dataclass(frozen=True)
class PlaceName:
    iri: str
    kind: str
    label: str
    within: tuple[str, ...] = field(compare=False)
    """The labels of its region and its country."""

    @classmethod
    def of(cls, term_value: str) -> PlaceName:
        iri, kind, names, within = json.loads(term_value)
        return cls(iri, kind, names[0], tuple(its[0] for its in within))

    @property
    def condition(self) -> TakenIn:
        return TakenIn(f"in {self.label}", self.iri)

    @property
    def full_name(self) -> str:
        return ", ".join([self.label, *self.within[:1]])

    @property
    def forced(self) -> str:
        """Text that can mean nothing else."""
        return forced(self.kind, self.full_name)


def forced(field: str, value: str) -> str:
    return f"{field}:{value}" if split(value) == [value] else f"{field}:{quoted(value)}"


def quoted(text: str) -> str:
    return '"' + " ".join(text.translate(dict.fromkeys(map(ord, '"“”„«»'), " ")).split()) + '"'


class LibraryNames:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher, self._corpus = matcher, matcher.corpus
        self._named: dict[str, dict[str, list[str]]] = {}

    def count(self, condition: Condition) -> int:
        return self._matcher.count(condition)

    def look_up(self, keys: Iterable[str]) -> None:
        """Fetches many names at once, ahead of the questions about them."""
        new: dict[str, dict[str, list[str]]] = {key: defaultdict(list) for key in keys if key not in self._named}
        for key, kind, value in self._corpus.named(new) if new else ():
            new[key][kind].append(value)
        self._named |= new

    def places(self, key: str) -> list[PlaceName]:
        """Likeliest first: one whose own name it is, then a country or continent, then the most photographed."""
        places = {place.iri: place for place in map(PlaceName.of, self._values("place-name", key))}.values()
        held = [place for place in places if self.count(place.condition)]
        return sorted(
            held,
            key=lambda place: (
                key_of(place.label) != key,
                place.kind not in PLACE_KINDS[:2],
                -self.count(place.condition),
                PLACE_KINDS.index(place.kind),
            ),
        )

    def field(self, field: str, key: str, whole: bool = False) -> FieldIn | None:
        """None unless some photo has it. Part of a person's, camera's or folder's name will do, unless `whole`."""
        values = [value for value in self._values(field, key) if not whole or key_of(value) == key]
        if not values:
            return None
        condition = FieldIn(
            field_label(field, values[0] if len(values) == 1 and field != "file" else key), field, (*values,)
        )
        return condition if self.count(condition) else None

    def labelled(self, keys: Iterable[str]) -> Condition | None:
        """Photos with one of these as a whole keyword, or as a rule's tag."""
        return self._in_any(("keyword", "tag"), keys)

    def own_time(self, key: str) -> Condition | None:
        """A season, a time of day or a kind of day that one of the user's rules has named."""
        return self._in_any(("season", "time", "daytype"), [key])

    def says(self, text: str, exact: bool = False) -> TextContains:
        """Unless `exact`, a singular finds its plural, and the other way round."""
        words = list(filter(None, map(fold, split(text))))
        forms = [{word} if exact else {word, with_s(word)} | singulars(word) for word in words]
        self.look_up(form for its in forms for form in its)
        kinds = ("word", "caption-word")
        spellings = [{found for form in its for kind in kinds for found in self._values(kind, form)} for its in forms]
        known = tuple(tuple(sorted(its)) or (word,) for word, its in zip(words, spellings, strict=True))
        return TextContains(f"the text “{text}”", known or ((),))

    def _in_any(self, fields: tuple[str, ...], keys: Iterable[str]) -> Condition | None:
        found = [has for key in dict.fromkeys(keys) for field in fields if (has := self.field(field, key))]
        return any_of(found) if found else None

    def _values(self, kind: str, key: str) -> list[str]:
        self.look_up([key])
        return self._named[key].get(kind, [])


def field_label(field: str, value: str) -> str:
    return _WORDING.get(field, field + " “{}”").format(value)
