"""The parts of a sentence as a user sees them, each with the sentence that is left when it is taken out."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from kg.search.english.syntax import Span
from kg.search.english.tokeniser import Phrase
from kg.search.english.word_lists import GRAMMAR
from kg.search.query import Condition, Count, Dated, FieldIn, Not, Shows, TakenIn, TextContains, all_of, leaves
from kg.search.results import Alternative, Chip
from kg.search.text import key_of

_JOINT = re.compile(r"\s*(?:(?:[,;&+|]|(?:and|or|nor|but)\b)\s*)+", re.IGNORECASE)
_WITH = re.compile(r"\s*(?:with|of)\s+", re.IGNORECASE)
_ARTICLE = re.compile(r"\ban? $", re.IGNORECASE)
_FIELD_KINDS = {
    "weekday": "time",
    "daytype": "time",
    "month": "date",
    "day": "date",
    "tag": "keyword",
    "file": "folder",
}


@dataclass(frozen=True)
class Part:
    span: Span
    core: int
    """Where it starts without the words that lead to it, such as "and", "in" or "wearing"."""
    label: str
    kind: str
    condition: Condition | None
    """What it asks on its own. Words that only rank ask nothing."""
    words: tuple[Phrase, ...] = ()


def chips_of(sentence: str, parts: Iterable[Part]) -> list[tuple[Chip, Condition | None]]:
    merged: dict[Span, Part] = {}
    for part in sorted(parts, key=lambda part: (part.core, part.span)):
        # One relation that two subjects share is one chip.
        if (twin := merged.get(part.span)) and twin.condition and part.condition:
            part = replace(part, condition=all_of([twin.condition, part.condition]))
        merged[part.span] = part
    ordered = list(merged.values())
    return [
        (Chip(part.label, part.kind, _without(sentence, part, ordered), _readings(sentence, part)), part.condition)
        for part in ordered
    ]


def kind_of(condition: Condition) -> str:
    if isinstance(condition, Not):
        return "absence"
    leaf = next(leaves(condition))
    if isinstance(leaf, FieldIn):
        return _FIELD_KINDS.get(leaf.field, leaf.field)
    if isinstance(leaf, Shows):
        return "either" if len(leaf.entity.kinds) > 1 else "thing"
    return {Count: "count", TakenIn: "place", Dated: "date", TextContains: "text"}[type(leaf)]


def _readings(sentence: str, part: Part) -> tuple[Alternative, ...]:
    readings = []
    for word in part.words:
        for label, text in word.readings:
            before = sentence[: word.start]
            before = before if text.startswith(("word:", "thing:")) else _ARTICLE.sub("", before)
            readings.append(Alternative(label, before + text + sentence[word.end :]))
    return tuple(readings)


def _without(sentence: str, part: Part, parts: list[Part]) -> str:
    start, end = part.span
    earlier = [other for other in parts if other.span[1] <= start and other.kind == part.kind]
    following = min((other for other in parts if other.span[0] >= end), key=lambda other: other.span[0], default=None)
    own_joint, next_joint = _JOINT.match(sentence, start), _JOINT.match(sentence, end)
    before = sentence[:start]
    if next_joint and following and following.kind == part.kind and not own_joint:
        if following.core <= next_joint.end():
            before = sentence[: part.core]  # "In Spain or France" leaves "in France".
        end = next_joint.end()
    elif not start:
        end = found.end() if (found := next_joint or _WITH.match(sentence, end)) else end
    elif (
        own_joint
        and part.core <= own_joint.end()
        and len(earlier) > 1
        and sentence[(comma := earlier[-1].span[0])] == ","
    ):
        # The last of a list hands its "and" to the one before.
        before = f"{before[:comma]} {own_joint[0].strip(', ') or ','} {before[comma + 1 :]}"
    text = re.sub(r"\s+([,;])", r"\1", " ".join(f"{before} {sentence[end:]}".split())).strip(" ,;")
    says_nothing = all(GRAMMAR.get(word, "nobody") not in ("nobody", "alone") for word in key_of(text).split())
    return "" if says_nothing else text
