"""Prefixes and quotes, by which the user settles what a phrase means: `thing:turkey`, `folder:"summer trip"`."""

from __future__ import annotations

import re
from dataclasses import replace

from kg.model.fields import SEARCH_FIELDS
from kg.model.people import person_key
from kg.search.areas import read_area
from kg.search.english.amounts import rating, read_amount
from kg.search.english.clock import read_clock
from kg.search.english.dates import read_date
from kg.search.english.field_words import FIELD_WORDS, has_field
from kg.search.english.labels import field_label, of_kind, values_label
from kg.search.english.media_words import no_video
from kg.search.english.names import Names, keywords, named_values, own_time, text_contains
from kg.search.english.phrase import Phrase
from kg.search.english.readings import as_noun, as_place
from kg.search.english.word_lists import TIMES
from kg.search.english.world_places import world_place
from kg.search.errors import SearchError
from kg.search.places import PLACE_KINDS
from kg.search.query import Condition, FieldIn, Strictness, Within
from kg.search.text import key_of

LOOK_PREFIXES: dict[str, Strictness] = {"look": "usual", "loosely": "loose", "strictly": "strict"}
MATCH_VALUES: dict[str, Strictness | None] = {"loosely": "loose", "strictly": "strict", "exactly": None}
"""What may follow `match:`, which says how a long description is weighed. With None it is not."""
_TEXT_PREFIXES: dict[str, tuple[bool, Within]] = {
    "": (True, "any"),
    "text": (False, "any"),
    "says": (False, "picture"),
    "own": (True, "own"),
}
"""Whether each wants the very words and not their plurals, and where it looks."""
PREFIXES = (
    "place",
    *PLACE_KINDS,
    *SEARCH_FIELDS,
    "area",
    "thing",
    "word",
    "text",
    "says",
    "own",
    "has",
    "date",
    "year",
    "kind",
    "match",
    *LOOK_PREFIXES,
)


def forced_phrase(phrase: Phrase, prefix: str, names: Names) -> Phrase:
    """`phrase.text` is what follows the prefix. Quotes alone have the prefix ""."""
    value, key = phrase.text, key_of(phrase.text)
    if prefix == "word":
        return replace(phrase, key=key, readings=((f"“{value}” as usual", value),))
    if prefix in LOOK_PREFIXES:
        return replace(phrase, key=key, strictness=LOOK_PREFIXES[prefix])
    if prefix == "match":
        if key not in MATCH_VALUES:
            raise SearchError(f"“{value}” is not a way to match. Choose from: {', '.join(MATCH_VALUES)}.")
        return replace(phrase, role="filler", key=f"match:{key}")
    if prefix == "thing":
        if key not in names.lexicon.nouns:
            if named := named_values(names, "person", key, whole=True) or named_values(names, "person", key):
                return replace(phrase, role="filter", condition=named, amount=(1, None))  # Only where they have a box.
            raise SearchError(f"The vocabulary has no thing called “{value}”.")
        return replace(as_noun(phrase, key, names), key=key)
    if prefix in ("place", *PLACE_KINDS):
        for place in names.places(key) or filter(None, [world_place(key)]):
            if prefix in ("place", place.kind):
                return as_place(phrase, place, key_of(place.label), names)
        return replace(phrase, role="filter", condition=FieldIn(f"in {value}", "keyword", (), name=value))
    if condition := _filter(prefix, value, names):
        return replace(phrase, role="filter", condition=condition)
    raise SearchError(f"“{value}” is not a {prefix}.")


def _filter(prefix: str, value: str, names: Names) -> Condition | None:
    key = key_of(value)
    if prefix in _TEXT_PREFIXES:
        return text_contains(names, value, *_TEXT_PREFIXES[prefix])
    if prefix == "area":
        return read_area(value)
    if prefix == "kind" and key in ("photo", "photos", "still", "stills"):
        return no_video(names.lexicon)
    if prefix == "kind":
        return of_kind(kind) if (kind := names.lexicon.photo_kinds.get(key)) else None
    if prefix == "has":
        return FIELD_WORDS.get(key) or has_field(key)
    if prefix == "rating":
        return rating(*amount[1]) if (amount := read_amount(value, 0)) else None
    if prefix in ("date", "year", "season") or (
        prefix == "month" and not re.fullmatch("[0-9]{1,2}(-[0-9]{1,2})?", value)
    ):
        dated = read_clock(value, 0) or read_date(value, 0, names.calendar)
        return dated.condition if dated and dated.end == len(value) else TIMES.get(key) or own_time(names, key)
    if SEARCH_FIELDS[prefix].numeric:
        ends = re.fullmatch("([0-9]{1,2})(?:-([0-9]{1,2}))?", value)
        values = tuple(map(str, range(int(ends[1]), int(ends[2] or ends[1]) + 1))) if ends else ()
        return FieldIn(values_label(prefix, values), prefix, values) if values else None
    if prefix == "person":  # José need not be Jose.
        spelt = named_values(names, prefix, key, wanted=lambda name: person_key(name) == person_key(value))
        if spelt:
            return spelt
    whole = keywords(names, key) if prefix in ("keyword", "tag") else named_values(names, prefix, key, whole=True)
    return whole or named_values(names, prefix, key) or FieldIn(field_label(prefix, value), prefix, (), name=value)
