"""What English asks of a library, and the conditions that the library's own names stand for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Protocol

from kg.model.people import person_key
from kg.search.collections import AlbumNames
from kg.search.english.labels import field_label, says_label, text_label
from kg.search.english.lexicon import Lexicon
from kg.search.english.periods import Calendar
from kg.search.places import PlaceName
from kg.search.query import Condition, FieldIn, InCollection, OfKind, Shows, TextContains, Within, any_of
from kg.search.text import key_of, split, whole_keys
from ontology.english import singulars, with_s
from ontology.text import fold
from ontology.vocabulary import AttributeTerm, Term


class Names(Protocol):
    """What words mean in one library. A *key* is a phrase as `kg.search.text.key_of` folds it."""

    lexicon: Lexicon
    calendar: Calendar

    @property
    def has_spots(self) -> bool:
        """Whether any place is smaller than a district, as the user's own are."""

    @property
    def albums(self) -> AlbumNames: ...

    def album(self, name: str) -> InCollection:
        """An album, or a saved search with its sentence read. It raises `SearchError` for one that cannot be."""

    def prefetch(self, keys: Iterable[str]) -> None:
        """Says that these keys will be asked about. It only saves time."""

    def knows(self, key: str) -> bool:
        """False if no place, value or word goes by this key, which is so of most."""

    def values(self, field: str, key: str) -> list[str]:
        """The values of a field that go by this key, in whole or in part. Their photos may be gone."""

    def spellings(self, word: str, in_picture: bool = False) -> list[str]:
        """The ways in which the photos' own texts, or else their pictures, write a folded word."""

    def own_words(self) -> Mapping[str, str]:
        """Each word of its places, folders and cameras and of the user's own texts: folded, and as it is written."""

    def places(self, key: str) -> list[PlaceName]:
        """Likeliest first: one whose own name it is, then a country or continent, then the most photographed."""

    def place(self, iri: str) -> PlaceName | None: ...

    def has_attribute(self, attribute: AttributeTerm) -> bool:
        """Whether things were looked at for it, or some thing has it. Else its word is left to a look."""

    def is_other_name(self, key: str, person: str) -> bool:
        """Whether the user has given it to this individual, as "grandma"."""

    def kinds_named(self, named: FieldIn) -> tuple[Term, ...]:
        """What these individuals are wherever they have a box, such as dogs. People, if they have none."""

    def count(self, condition: Condition) -> int:
        """How many photos meet it."""


def named_values(
    names: Names, field: str, key: str, whole: bool = False, wanted: Callable[[str], bool] = bool
) -> FieldIn | None:
    """None unless some photo has it. Part of a person's, camera's, folder's or file's name will do, unless `whole`."""

    def is_whole(value: str) -> bool:
        return key in whole_keys(field, value) or (field == "person" and names.is_other_name(key, value))

    values = tuple(value for value in names.values(field, key) if (not whole or is_whole(value)) and wanted(value))
    if field == "person":  # The index remembers names that a rename has ended.
        values = tuple(value for value in values if names.count(FieldIn("", field, (value,))))
    if not values:
        return None
    shown = values[0] if len(values) == 1 and field != "file" else key
    if field == "person" and (_are_one(values) or key_of(people_named(values).name) == key):
        shown = people_named(values).name
    condition = FieldIn(field_label(field, shown), field, values, name=shown)
    return condition if names.count(condition) else None


def people_named(full_names: Iterable[str]) -> FieldIn:
    """The condition that any of them is in a photo. It is named for what their names share, if anything."""
    values = tuple(dict.fromkeys(full_names))
    shared = [word for word in split(values[0]) if all(fold(word) in key_of(value).split() for value in values)]
    name = values[0] if _are_one(values) else " ".join(shared) or " or ".join(values)
    return FieldIn(field_label("person", name), "person", values, name=name)


def _are_one(full_names: tuple[str, ...]) -> bool:
    return len(set(map(person_key, full_names))) == 1


def keywords(names: Names, *keys: str) -> Condition | None:
    """Photos with one of these as a whole keyword, or as a rule's tag."""
    return _in_any(names, ("keyword", "tag"), keys)


def own_time(names: Names, key: str) -> Condition | None:
    """A season, a time of day or a kind of day that one of the user's rules has named."""
    return _in_any(names, ("season", "time", "daytype"), (key,))


def or_keyword(names: Names, condition: Condition, *keys: str) -> Condition:
    """The condition, or a keyword that spells it: the user's word counts for as much as the models' or the GPS's."""
    if isinstance(condition, Shows):
        keys += tuple(key_of(word) for kind in condition.entity.kinds for word in (kind.label, kind.plural) if word)
    elif isinstance(condition, OfKind):
        keys += (key_of(condition.label),)
    found = keywords(names, *keys)
    return any_of([condition, found], name=keys[0]) if found else condition


def text_contains(names: Names, text: str, exact: bool = False, within: Within = "own") -> TextContains:
    """Unless `exact`, a singular finds its plural, and the other way round."""
    words = list(filter(None, map(fold, split(text))))
    forms = [{word} if exact else {word, with_s(word)} | singulars(word) for word in words]
    names.prefetch(form for its in forms for form in its)

    def spelt(in_picture: bool) -> tuple[tuple[str, ...], ...]:
        spellings = [{found for form in its for found in names.spellings(form, in_picture)} for its in forms]
        return tuple(tuple(sorted(its)) or (word,) for word, its in zip(words, spellings, strict=True)) or ((),)

    if within == "own":
        return TextContains(text_label(text), spelt(False), text, exact)
    said = TextContains(says_label(text), ((),), text, exact, spelt(True), "picture")
    if within == "picture":
        return said
    return TextContains(text_label(text), spelt(False), text, exact, spelt(True) if names.count(said) else (), within)


def _in_any(names: Names, fields: tuple[str, ...], keys: tuple[str, ...]) -> Condition | None:
    found = [
        has
        for key in filter(names.knows, dict.fromkeys(keys))
        for field in fields
        if (has := named_values(names, field, key))
    ]
    return any_of(found, name=keys[0]) if found else None
