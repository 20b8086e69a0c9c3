"""Revises a finished caption, so that its colours and doings are those of the graph."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from captioner.lexicon import lexicon, part_of
from captioner.wording import sentence_of
from ingest.models.attributes import thresholds
from kg.model.analysis import Analysis
from kg.model.attributes import ThingAttributes
from ontology.vocabulary import builtin_vocabulary

_TAKE_A_COLOUR = ("Dog", "Cat", "Horse", "Clothing", "Car", "Bus", "Train", "Truck", "Motorcycle")
"""What people give a colour unasked."""

_VERBS = {
    "standing": ("stand", "stands", "standing"),
    "sitting": ("sit", "sits", "sitting"),
    "lying": ("lie", "lies", "lying"),
    "sleeping": ("sleep", "sleeps", "sleeping"),
    "walking": ("walk", "walks", "walking"),
    "running": ("run", "runs", "running"),
    "jumping": ("jump", "jumps", "jumping"),
    "swimming": ("swim", "swims", "swimming"),
    "grazing": ("graze", "grazes", "grazing"),
    "playing": ("play", "plays", "playing"),
}
"""The doings that can stand in for each other before a place."""
_PLACES = {"in", "on", "at", "near", "next", "by", "beside", "under", "outside", "together"}
_PATHS = {"through": "in", "across": "on", "along": "on", "down": "on"}
_MOVING = {"walking", "running", "swimming"}
_AFTER_COLOUR = {"wooden", "metal", "brick", "striped", "double decker", "passenger"}
_BODY_PARTS = {"mouth", "head", "face", "hair", "hand", "hands", "arms", "teeth"}
"""The lexicon lets these stand for their owner."""
_TOGETHER = r" (?:(?:on top of|next to|in front of|with|at|near|around|to) each other|together)"
_EACH_OTHER = re.compile(rf"(?: is)? (?:sitting|standing|laying|lying){_TOGETHER}$|{_TOGETHER}")


class _Referent(NamedTuple):
    """A thing of the graph, with its attributes' probabilities."""

    classes: frozenset[str]
    """With their ancestors."""
    scores: Mapping[str, float]
    garments: tuple[_Referent, ...] = ()


@dataclass
class _Referents:
    """What the words so far refer to."""

    things: Sequence[_Referent]
    mentions: Counter[tuple[str, ...]] = field(default_factory=Counter)
    actors: Sequence[_Referent] = ()
    """The people or animals that were named last."""

    def refer(self, noun: str) -> Sequence[_Referent]:
        """The second "dog" of a sentence is the second largest, and a shirt is that of the person just named."""
        entry = lexicon()[noun]
        worn = [garment for actor in self.actors for garment in actor.garments]
        worn = [garment for garment in worn if not garment.classes.isdisjoint(entry.names)]
        alike = [thing for thing in self.things if not thing.classes.isdisjoint(entry.names)]
        meant = worn or alike[self.mentions[entry.names] :][: 3 if entry.plural else 1]
        self.mentions[entry.names] += 1
        if _is_any(noun, ("Person", "Animal")) and noun not in _BODY_PARTS:
            self.actors = meant
        return meant


def revised_caption(analysis: Analysis, described: Sequence[ThingAttributes]) -> str:
    """The sentence keeps its nouns and its shape. `described` has the largest things first."""
    finer = {(thing.kind, thing.box): dict(thing.finer) for thing in analysis.things}
    things = [
        _Referent(
            _with_ancestors([thing.kind, *finer[thing.kind, thing.box]]),
            thing.scores,
            tuple(_Referent(_with_ancestors(garment.classes), garment.colours) for garment in thing.garments),
        )
        for thing in described
    ]
    words = _words(analysis.caption)
    revised = _with_doings(list(_with_colours(words, _Referents(things))), _Referents(things))
    if not any(map(_is_several, revised)):
        revised = _words(_EACH_OTHER.sub("", " ".join(revised)))
    return analysis.caption if revised == words else sentence_of(revised)


def _with_ancestors(kinds: Iterable[str]) -> frozenset[str]:
    return frozenset(wider for kind in kinds for wider in builtin_vocabulary().classes[kind].ancestors)


def _is_several(word: str) -> bool:
    return word == "and" or part_of(word) == "number" or (word in lexicon() and lexicon()[word].plural)


def _words(caption: str) -> list[str]:
    """The lexicon's words and phrases, as `sentence_of` was given them."""
    raw = ["a" if word == "an" else word for word in re.findall(r"[^\s,.]+|,", caption.lower())]
    words: list[str] = []
    while raw:
        length = next((n for n in (3, 2) if " ".join(raw[:n]) in lexicon() and len(raw) >= n), 1)
        word, raw = " ".join(raw[:length]), raw[length:]
        is_fruit = word == "orange" and words[-1:] == ["a"] and not _continues_phrase(raw)
        words.append("orange (fruit)" if is_fruit else word)
    return words


def _continues_phrase(following: Sequence[str]) -> bool:
    """Whether an adjective can come before these words."""
    if following[:1] == ["and"]:
        return bool(following[1:]) and following[1] in _colour_words()
    return bool(following) and part_of(following[0]) != "joining" and not following[0].endswith("ing")


def _with_colours(words: Sequence[str], referents: _Referents) -> Iterator[str]:
    position = 0
    while position < len(words):
        adjectives = _adjectives(words[position:])
        before, position = words[position - 1] if position else "", position + len(adjectives)
        nouns = list(takewhile(lambda word: part_of(word) == "noun", words[position:]))
        position += len(nouns)
        said = {_colour_words()[word] for word in adjectives if word in _colour_words()}
        if nouns:
            things = referents.refer(nouns[-1])
            is_bare = before in ("a", "the") and _is_any(nouns[-1], _TAKE_A_COLOUR)
            if (said or is_bare) and not _is_any(nouns[-1], ("Person",)):
                adjectives = _recoloured(adjectives, _colours(things, said))
        elif said and before in ("in", "wearing") and not _continues_phrase(words[position:]):
            # "A man in red" cannot lose its colour, so the likeliest will do.
            tops = [garment for actor in referents.actors for garment in actor.garments[:1]]
            adjectives = _colours(tops, said, settle=True) or adjectives
        elif not adjectives:
            yield words[position]
            position += 1
        yield from (*adjectives, *nouns)


def _adjectives(words: Sequence[str]) -> list[str]:
    """Those at the start, with any "and" between two colours."""
    found: list[str] = []
    for word, following in zip(words, [*words[1:], ""], strict=True):
        joins = word == "and" and bool(found) and {found[-1], following} <= _colour_words().keys()
        if not joins and part_of(word) != "describing":
            break
        found.append(word)
    return found


def _recoloured(adjectives: Sequence[str], colours: Sequence[str]) -> list[str]:
    """In English order: a large red wooden boat."""
    others = [word for word in adjectives if word not in _colour_words() and word not in ("and", "dark", "bright")]
    return [*(w for w in others if w not in _AFTER_COLOUR), *colours, *(w for w in others if w in _AFTER_COLOUR)]


def _colours(things: Sequence[_Referent], said: Set[str], *, settle: bool = False) -> list[str]:
    """The words for up to two colours that these things share. With none likely, `settle` takes the best."""
    shared = _shared(things, sorted(set(_colour_words().values())))[:2]
    names = [name for name, p in shared if p >= (thresholds.KEPT_COLOUR if name in said else thresholds.ADDED_COLOUR)]
    if not (names := names or [name for name, _ in shared[:1] if settle]):
        return []
    # People say "black and white" and "brown and white", and the decoders spell "gray".
    first, *rest = sorted((name.replace("grey", "gray") for name in names), key=lambda w: (w == "white", w != "black"))
    return [first, "and", *rest] if rest else [first]


def _with_doings(words: list[str], referents: _Referents) -> list[str]:
    """A doing that the graph doubts gives way to one that it finds likely."""
    nouns = 0
    for position, (word, following) in enumerate(zip(words, [*words[1:], ""], strict=True)):
        if part_of(word) == "noun":
            referents.refer(word)
            nouns += not _is_any(word, ("Wearable",))
        # After a second noun, it is no longer plain whose verb this is.
        elif nouns == 1 and word in _verb_forms() and (following in _PLACES or following in _PATHS or not following):
            said, form = _verb_forms()[word]
            best, score = next(iter(_shared(referents.actors, list(_VERBS))), (said, 0))
            doubted = all(actor.scores.get(said, 0) < thresholds.DOUBTFUL_DOING for actor in referents.actors)
            if doubted and score >= thresholds.LIKELY_DOING:
                words[position] = _VERBS[best][form]
                if following in _PATHS and best not in _MOVING:
                    words[position + 1] = _PATHS[following]
    return words


def _shared(things: Sequence[_Referent], names: Sequence[str]) -> list[tuple[str, float]]:
    """Each attribute's mean probability over the things, likeliest first."""
    means = [(name, sum(thing.scores.get(name, 0) for thing in things) / len(things)) for name in names if things]
    return sorted((pair for pair in means if pair[1]), key=lambda pair: -pair[1])


def _is_any(noun: str, kinds: Sequence[str]) -> bool:
    classes = builtin_vocabulary().classes
    return any(not classes[name].ancestors.isdisjoint(kinds) for name in lexicon()[noun].names)


@cache
def _colour_words() -> dict[str, str]:
    """The lexicon's words for colours, and the colour that each names."""
    terms = [term for term in builtin_vocabulary().attributes.values() if term.group == "colour"]
    return {word: term.name for term in terms for word in term.words if part_of(word) == "describing"}


@cache
def _verb_forms() -> dict[str, tuple[str, int]]:
    """Each verb's doing, and its position among that doing's forms."""
    forms = {word: (doing, form) for doing, words in _VERBS.items() for form, word in enumerate(words)}
    return forms | {"lays": ("lying", 1), "laying": ("lying", 2), "leaps": ("jumping", 1), "leaping": ("jumping", 2)}
