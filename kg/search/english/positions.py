"""Where a named individual stands among the others, as in "Ann on the left"."""

from __future__ import annotations

from kg.search.english.phrase import Phrase, Role
from kg.search.english.syntax import Noun, RelationPhrase
from ontology.vocabulary import Term

_SIDES: dict[tuple[str, bool], dict[Role, bool]] = {
    ("on the left", False): {"left": True, "right": False},
    ("on the right", False): {"right": True, "left": False},
    ("in the middle", False): {"left": True, "right": True},
    ("on the left", True): {"right": True},
    ("on the right", True): {"left": True},
}
"""By the words and whether they are negated: for each side, whether the individual is to that side of anybody."""


def position_ties(words: Phrase, noun: Noun, people: tuple[Term, ...], negated: bool) -> list[RelationPhrase]:
    """None unless the words are such a position. A pet is placed among people and its own kind."""
    span, others = (words.start, words.end), tuple(dict.fromkeys((*people, *noun.kinds)))
    sides = {} if words.forced else _SIDES.get((words.key.removesuffix(" of"), negated), {})
    return [RelationPhrase([Phrase(side, *span)], Noun(others, None), span, not holds) for side, holds in sides.items()]
