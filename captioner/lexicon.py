"""The words that a caption may use, and what the photo must hold for each to be true."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from ontology.vocabulary import builtin_vocabulary

Part = Literal["joining", "describing", "plain", "number", "noun"]


@dataclass(frozen=True)
class LexiconEntry:
    """A word's part of speech, and what the graph must hold for it to be said."""

    part: Part
    names: tuple[str, ...] = ()
    """Of a noun: it names a thing of any of these classes."""
    needs: tuple[str, ...] = ()
    """The photo must also hold a thing of one of these classes."""
    plural: bool = False
    between: tuple[int, int] = (0, 0)
    """Of a number: the least and the most that it can stand for."""


@cache
def lexicon() -> Mapping[str, LexiconEntry]:
    """A phrase such as "teddy bear" is one word here, so that it is allowed or refused whole."""
    listed = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    entries = {",": LexiconEntry("joining")}
    for term in builtin_vocabulary().classes.values():
        if term.name != "Thing":
            entries[(term.plural or term.label).lower()] = LexiconEntry("noun", (term.name,), plural=True)
            entries[term.label.lower()] = LexiconEntry("noun", (term.name,))
    for forms, classes in listed["nouns"].items():
        names, _, needs = classes.partition("+")
        for position, form in enumerate(forms.split("/")):
            entries[form] = LexiconEntry("noun", tuple(names.split()), tuple(needs.split()), plural=position > 0)
    for word, classes in listed["implying"].items():
        entries[word] = LexiconEntry("plain", needs=tuple(classes.split()))
    for word, (least, most) in listed["numbers"].items():
        entries[word] = LexiconEntry("number", between=(least, most))
    parts: tuple[Part, ...] = ("joining", "describing", "plain")
    return entries | {word.strip(): LexiconEntry(part) for part in parts for word in listed[part].split(",")}


def part_of(word: str) -> Part | None:
    return entry.part if (entry := lexicon().get(word)) else None
