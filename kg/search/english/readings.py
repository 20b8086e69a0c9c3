"""The other senses of a phrase, each with the text that forces it."""

from __future__ import annotations

from dataclasses import replace

from kg.search.english.names import Names, named_values
from kg.search.english.phrase import Phrase
from kg.search.english.word_lists import ADJECTIVES, AMBIGUOUS_TIMES
from kg.search.places import PLACE_KINDS, PlaceName
from kg.search.text import split
from ontology.english import with_article
from ontology.vocabulary import Term

Readings = tuple[tuple[str, str], ...]

_NO_QUOTES = dict.fromkeys(map(ord, '"“”„«»'), " ")


def prefixed(prefix: str, value: str) -> str:
    return f"{prefix}:{value}" if split(value) == [value] else f"{prefix}:{quoted(value)}"


def quoted(text: str) -> str:
    return '"' + " ".join(text.translate(_NO_QUOTES).split()) + '"'


def prefixed_place(place: PlaceName) -> str:
    return prefixed(place.kind, place.full_name)


def thing_reading(kind: Term, key: str) -> tuple[str, str]:
    return f"{with_article(kind)} (the thing)", prefixed("thing", key)


def description_reading(text: str) -> tuple[str, str]:
    return f"“{text}” (as a description)", prefixed("word", text)


def as_noun(phrase: Phrase, key: str, names: Names) -> Phrase:
    return replace(phrase, role="noun", term=names.lexicon.nouns[key], readings=other_senses(key, "thing", names))


def as_place(phrase: Phrase, place: PlaceName, key: str, names: Names) -> Phrase:
    readings = other_senses(key, place, names)
    has_namesake = any(text.startswith(PLACE_KINDS) for _, text in readings)
    condition = replace(place.condition, label=f"in {place.full_name}") if has_namesake else place.condition
    return replace(phrase, role="filter", condition=condition, readings=readings, forcing=prefixed_place(place))


def other_senses(key: str, chosen: PlaceName | str, names: Names) -> Readings:
    """`chosen` is the sense to leave out: a place, "thing", "word", "time" or a field."""
    readings = []
    shown = {names.count(chosen.condition): chosen} if isinstance(chosen, PlaceName) else {}
    for place in names.places(key)[:5]:
        # A town and the region of its name often hold the very same photos.
        twin = shown.get(names.count(place.condition))
        if place != chosen and not (twin and (place.label in twin.within or twin.label in place.within)):
            readings.append((f"{place.full_name} (the {place.kind.replace('spot', 'place')})", prefixed_place(place)))
    kind = names.lexicon.nouns.get(key)
    if kind and chosen != "thing":
        readings.append(thing_reading(kind, key))
    # Programs call the faces that nobody has named "Person 1" or "Unknown person".
    nameless = kind == names.lexicon.person
    for field in ("person", "folder"):
        if chosen != field and (found := named_values(names, field, key, whole=field == "folder" or nameless)):
            label = f"somebody named “{key}”" if field == "person" and len(found.values) > 1 else found.label
            readings.append((label, prefixed(field, key)))
    own_place = isinstance(chosen, PlaceName) and chosen.kind == "spot" and not kind
    if chosen != "word" and (key in AMBIGUOUS_TIMES or key in ADJECTIVES or own_place):
        readings.append(description_reading(key))
    return tuple(readings)
