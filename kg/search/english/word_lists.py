"""The words of the search language that are not the ontology's, from word_lists.toml."""

from __future__ import annotations

import tomllib
from itertools import product
from pathlib import Path
from typing import Any

from kg.search.english.holidays import HOLIDAYS
from kg.search.english.phrase import Role
from kg.search.query import FieldIn
from kg.search.text import key_of

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_WORDS: dict[str, frozenset[str]] = {name: frozenset(words) for name, words in _LISTS["words"].items()}
_DESCRIBING_ENDINGS = tuple(_WORDS["describing_endings"])

ADJECTIVES = _WORDS["adjectives"]
ALSO_OF_THINGS = _WORDS["also_of_things"]
ALSO_THINGS = _WORDS["also_things"]
AMBIGUOUS_TIMES = _WORDS["ambiguous_times"]
ANYONE = _WORDS["anyone"]
COATINGS = _WORDS["coatings"]
FOREIGN = _WORDS["foreign"]
HOLIDAY_EVENTS = _WORDS["holiday_events"]
NATIONS = _WORDS["nations"]
MODIFIERS = _WORDS["modifiers"]
PASSIVE_AUXILIARIES = _WORDS["passive_auxiliaries"]
PEOPLE = _WORDS["people"]
PLACE_PREPOSITIONS = _WORDS["place_prepositions"]
SIDES_OF_THINGS = _WORDS["sides_of_things"]
UNPEOPLED = _WORDS["unpeopled"]
VAGUE_NOUNS = _WORDS["vague_nouns"]

GRAMMAR: dict[str, Role] = {phrase: role for role, phrases in _LISTS["grammar"].items() for phrase in phrases}
GRAMMAR |= {" ".join(filter(None, words)): "filler" for words in product(*_LISTS["questions"].values())}
ACTIVITIES: dict[str, tuple[str, str]] = {
    word: (its["relation"], its["object"]) for word, its in _LISTS["activities"].items()
}
FIELD_PHRASES: dict[str, dict[str, Any]] = _LISTS["fields"]
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
TIMES: dict[str, FieldIn] = {
    phrase: FieldIn(label, time["field"], tuple(time["values"]))
    for label, time in _LISTS["times"].items()
    for phrase in time["phrases"]
} | {day.lower() + end: FieldIn(f"on a {day}", "weekday", (day,)) for day in WEEKDAYS for end in ("", "s")}
_ENGLISH = [words for name, words in _WORDS.items() if name not in ("foreign", "describing_endings")]
LISTED_PHRASES = frozenset().union(*_ENGLISH, GRAMMAR, ACTIVITIES, TIMES, map(key_of, HOLIDAYS))
"""All that a typo can be mended to, beside the ontology's words and the library's."""


def is_describing(key: str) -> bool:
    """Whether a word that the ontology lacks is, by its form or by the lists, no name of a thing."""
    listed = key in ADJECTIVES or key in VAGUE_NOUNS or GRAMMAR.get(key) == "loose"
    return listed or key.isdigit() or key.endswith(_DESCRIBING_ENDINGS)
