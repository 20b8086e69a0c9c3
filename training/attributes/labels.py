"""Reads colours, garments and doings out of Flickr30k Entities' captions, by rule, for each box."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import torch

from ingest.models.attributes.garments import part_of
from ingest.models.scene_graph import geometry
from ontology.vocabulary import builtin_vocabulary
from training.entities import Corners, DescribedPhoto
from training.phrases import class_of, words_of

_CLAUSE_BREAKS = {"while", "as", "and", "whilst", "where", "when", "but"}
_RELATIVE_PRONOUN = re.compile(r"\[/EN#\S+ (?:who|that|which)\](?: is| are)?")
_PHRASE = re.compile(r"([^\[]*)(?:\[/EN#(\d+)/(\S+) ([^\]]*)\]|$)")


class _Phrase(NamedTuple):
    before: tuple[str, ...]
    """The words since the last phrase."""
    entity: str
    category: str
    text: str


@dataclass
class LabelledBox:
    """What the captions say of the thing in one box."""

    box: Corners
    kinds: set[str] = field(default_factory=set)
    captions: set[int] = field(default_factory=set)
    """Those that mention it."""
    colours: set[str] = field(default_factory=set)
    doings: set[str] = field(default_factory=set)
    wearer: Corners | None = None

    @property
    def kind(self) -> str:
        """Its finest class."""
        return max(sorted(self.kinds), key=lambda kind: len(builtin_vocabulary().classes[kind].ancestors))


def labelled_boxes(photo: DescribedPhoto) -> list[LabelledBox]:
    found: dict[Corners, LabelledBox] = {}
    for number, caption in enumerate(photo.captions):
        marked = _PHRASE.findall(_RELATIVE_PRONOUN.sub("", caption))
        phrases = [_Phrase(words_of(before), *rest) for before, *rest in marked]
        doings = _doings_by_entity(phrases)
        people: Sequence[Corners] = ()
        for phrase in phrases:
            boxes, kind = photo.boxes.get(phrase.entity, []), _class_of(phrase)
            if kind == "Person":
                people = boxes
            for box in boxes if kind else ():
                labelled = found.setdefault(box, LabelledBox(box))
                labelled.kinds.add(str(kind))
                labelled.captions.add(number)
                labelled.doings |= doings[phrase.entity]
                if kind != "Person":
                    labelled.colours |= _colours_in(phrase, str(kind))
                if part_of(str(kind)) and labelled.wearer is None:
                    labelled.wearer = _holder(box, people)
    return list(found.values())


@cache
def _attribute_words(group: str) -> dict[str, str]:
    return {
        w: term.name for term in builtin_vocabulary().attributes.values() if term.group == group for w in term.words
    }


def _named(words: Sequence[str], group: str) -> set[str]:
    return {_attribute_words(group)[word] for word in words if word in _attribute_words(group)}


def _class_of(phrase: _Phrase) -> str | None:
    if phrase.category == "people":
        return "Person"
    kind = class_of(phrase.text)
    # "In red" and "an orange top" name no class, or the wrong one.
    if phrase.category == "clothing" and kind in (None, "Orange"):
        last = words_of(phrase.text)[-1:]
        return "Clothing" if _named(last, "colour") or last in (("top",), ("tops",)) else None
    return kind or ("Animal" if phrase.category == "animals" else None)


def _colours_in(phrase: _Phrase, kind: str) -> set[str]:
    words = re.findall(r"[a-z]+", phrase.text.lower())
    return _named(words[:-1] if kind == "Orange" else words, "colour")


def _doings_by_entity(phrases: Sequence[_Phrase]) -> dict[str, set[str]]:
    doings: dict[str, set[str]] = defaultdict(set)
    for entity, words in _verbs(phrases):
        doings[entity] |= _named(words, "doing")
    return doings


def _verbs(phrases: Sequence[_Phrase]) -> Iterator[tuple[str, Sequence[str]]]:
    """Each person or animal, with words that say what it does."""
    subjects: list[str] = []
    previous, has_verb = None, False
    for phrase in phrases:
        words = phrase.before
        # In "a man watches a boy jumping", the boy jumps.
        of_object = previous and previous not in subjects and words and words[0].endswith("ing")
        yield from ((entity, words) for entity in ([str(previous)] if of_object else subjects))
        has_verb |= any(word.endswith(("ing", "s")) or _named([word], "doing") for word in words)
        previous = phrase.entity if phrase.category in ("people", "animals") else None
        if previous:
            yield previous, [word for word in words_of(phrase.text)[:-1] if word.endswith("ing")]
            if not has_verb and (not subjects or set(words) <= {"and", ",", "of"}):
                subjects.append(previous)
            elif not subjects or _CLAUSE_BREAKS.intersection(words[-1:]):
                subjects, has_verb = [previous], False


def _holder(box: Corners, people: Sequence[Corners]) -> Corners | None:
    """The person whose box holds most of a garment's."""
    if not people:
        return None
    garment = torch.tensor(box)
    shares = geometry.intersection(garment, torch.tensor(people)) / geometry.area(garment).clamp_min(1e-9)
    return people[int(shares.argmax())] if shares.max() >= 0.7 else None
