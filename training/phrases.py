"""Reads classes and triples out of English captions and data set labels, by rule, with the ontology's words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ontology.english import plurals
from ontology.vocabulary import builtin_vocabulary

_MOUNTS = ("Bicycle", "Motorcycle", "Scooter", "Unicycle", "Horse", "Camel", "Elephant", "Bull", "QuadBike")
_RIDDEN = (*_MOUNTS, "Skateboard", "Surfboard", "Snowboard", "Skis", "Sled")
# People say "in the street" and "on the street" of the same photo.
_UNDERFOOT = ("Grass", "Sand", "Snow", "Dirt", "Mud", "Street", "Field", "Playground", "SportsField")
_PLACES = ("Setting", "Surface", "Water", "Structure", "Event", "Rock", "Sky", "Crowd", "Plant", "Weather")
_SEATS = ("Vehicle", "Chair", "Couch", "Bench", "Bed", "Stool", "Cart", "Stroller", "Bathtub", "Tent", "Ladder")
_STATIONS = ("Furniture", "Container", "Sink", "Counter", "Cage", "Computer", "Grill", "Wheelchair", "Hammock")
_THE_PHOTOGRAPHERS_OWN = ("the", "camera")
_CLAUSE_BREAKS = {"while", "as", "and", "whilst", "where", "when"}
_BOUNDARIES = {"a", "an", "the", "his", "her", "its", "their", "some", "two", "three", "another"}


class Mention(NamedTuple):
    """A noun phrase in a caption."""

    kind: str | None
    """None for a noun phrase that the ontology has no class for."""
    start: int
    end: int
    """Word positions."""


class MentionLink(NamedTuple):
    """A relation between two of a caption's mentions."""

    subject: int
    predicate: str
    object: int
    """Positions in the list of mentions."""


def words_of(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[a-z0-9]+(?:[-'][a-z]+)*|,", text.lower()))


@cache
def _nouns() -> dict[tuple[str, ...], str]:
    classes = [term for term in builtin_vocabulary().classes.values() if term.name != "Thing"]
    listed = {words_of(word): term.name for term in classes for word in term.words + term.narrower}
    inflected = {(*words[:-1], plural): kind for words, kind in listed.items() for plural in plurals(words[-1])}
    return inflected | listed


@cache
def _predicates() -> dict[tuple[str, ...], str]:
    return {words_of(word): term.name for term in builtin_vocabulary().relations.values() for word in term.words}


def _is_a(kind: str | None, *ancestors: str) -> bool:
    return kind is not None and not builtin_vocabulary().classes[kind].ancestors.isdisjoint(ancestors)


def class_of(phrase: str) -> str | None:
    """The class of a noun phrase's head: "a red soccer ball" is a SoccerBall, "a group of men" a Man."""
    words = words_of(phrase)
    if words == _THE_PHOTOGRAPHERS_OWN:
        return None
    return next((_nouns()[words[i:]] for i in range(len(words)) if words[i:] in _nouns()), None)


def predicate_of(phrase: str) -> str | None:
    """The predicate that a phrase ends in: "is running through" is runsIn, "poses on" is on."""
    words = words_of(phrase)
    return next((_predicates()[words[i:]] for i in range(len(words)) if words[i:] in _predicates()), None)


def mentions_in(words: Sequence[str]) -> list[Mention]:
    """The nouns of a plain caption that the ontology knows. Of "dog park", only the head counts."""
    found: list[Mention] = []
    position = 0
    while position < len(words):
        length = next((n for n in (3, 2, 1) if tuple(words[position : position + n]) in _nouns()), 0)
        phrase = tuple(words[position : position + length])
        after_noun = bool(found) and found[-1].end == position
        is_verb = phrase in _predicates() and (after_noun or words[position - 1] in {"to", "and"})
        if not length or is_verb or (words[position - 1], *phrase) == _THE_PHOTOGRAPHERS_OWN:
            position += 1
            continue
        if after_noun or (found and words[found[-1].start] == "orange" and words[position - 2] == "and"):
            found.pop()
        found.append(Mention(_nouns()[phrase], position, position + len(phrase)))
        position += length
    return found


def links_in(words: Sequence[str], mentions: Sequence[Mention]) -> list[MentionLink]:
    """Who does what to whom, from the words between the mentions."""
    links: list[MentionLink] = []
    agent, previous_predicate = 0, None
    for index in range(1, len(mentions)):
        before, this = mentions[index - 1], mentions[index]
        gap = list(words[before.end : this.start])
        predicate, has_verb = _gap_predicate(gap)
        if predicate is None and set(gap) <= {",", "and", *_BOUNDARIES} and _is_a(this.kind, "Wearable"):
            predicate = previous_predicate if previous_predicate == "wears" else None
        previous_predicate = None
        if predicate is None:
            if _is_a(this.kind, "Person", "Animal") and _CLAUSE_BREAKS.intersection(gap):
                agent = index
            continue
        if _is_a(this.kind, "BodyPart") and predicate in {"in", "on", "at", "above", "covers"}:
            if index - 1 != agent and before.kind and this.kind in {"Mouth", "Hand"}:
                links.append(MentionLink(agent, "holds", index - 1))
            continue
        subjects = {agent}
        if _is_a(before.kind, "Person", "Animal") and _is_a(this.kind, "Wearable"):
            subjects = {index - 1}
        elif not has_verb and not _is_a(before.kind, "Wearable", "BodyPart") and not _is_a(this.kind, "Wearable"):
            subjects.add(index - 1)
            # In "a man with a cake on a plate", only the cake is on the plate.
            if agent != index - 1 and not _is_a(this.kind, *_PLACES, *_SEATS):
                subjects.remove(agent)
        for subject in sorted(subjects):
            for meant in meanings(mentions[subject].kind, predicate, this.kind):
                links.append(MentionLink(subject, meant, index))
                previous_predicate = meant
    return links


def _gap_predicate(gap: list[str]) -> tuple[str | None, bool]:
    """The last predicate in a gap, allowing for the articles and adjectives before the next noun."""
    for end in range(len(gap), max(len(gap) - 5, 0), -1):
        if predicate := predicate_of(" ".join(gap[:end])):
            verbal = any(word.endswith(("ing", "s", "ed")) for word in gap[:end])
            return predicate, verbal
        if gap[end - 1] in _CLAUSE_BREAKS - {"and"} or gap[end - 1] in {"of", "to", "from", "for"}:
            break
    return None, False


def meanings(subject: str | None, predicate: str, thing: str | None) -> Iterator[str]:
    """What a predicate means between these classes: a man in a hat wears it, a girl on a bike rides it."""
    if subject is None or thing is None:
        return
    animate = _is_a(subject, "Person", "Animal")
    if animate and _is_a(thing, "Wearable") and predicate in {"in", "relatedTo", "has"}:
        yield "carries" if thing == "Handbag" else "wears"
    elif _is_a(subject, "Person") and predicate in {"on", "drives"} and _is_a(thing, *_RIDDEN):
        yield "rides"
    elif _is_a(subject, "Person") and predicate == "on" and _is_a(thing, "Phone", "Computer"):
        yield "talksOn" if _is_a(thing, "Phone") else "worksOn"
    elif predicate == "sitsIn" and _is_a(thing, "Chair", "Couch", "Swing"):
        yield from ("sitsIn", "sitsOn")
    elif animate and predicate in {"at", "in"} and not _is_a(thing, *_PLACES, *_SEATS, *_STATIONS):
        return
    elif predicate in {"at", "in"} and thing == "Beach":
        yield "on"
    elif predicate == "rides" and _is_a(thing, "Boat", "Car", "Bus", "Train", "Carriage"):
        yield from ("in", "rides")
    elif predicate == "plays" and not _is_a(thing, "MusicalInstrument", "Event"):
        yield "playsWith"
    elif predicate == "walks" and not _is_a(thing, "Animal", "Bicycle"):
        yield "walksOn"
    elif predicate != "relatedTo":
        yield predicate
        if predicate == "carries" and not _is_a(thing, "Bag"):
            yield "holds"
        kinds = builtin_vocabulary().relations[predicate].ancestors
        if _is_a(thing, *_UNDERFOOT) and not kinds.isdisjoint({"in", "on", "at"}):
            yield from ("in", "on")
    if thing == "Backpack" and animate and predicate in {"in", "relatedTo", "has", "wears", "carries"}:
        yield from ("carries", "wears")


def triple_of(sentence: str) -> tuple[str, str, str]:
    """The one triple of a sentence as plain as "a person sitting on a bench", taken at its word."""
    words = words_of(sentence)
    subject, thing = mentions_in(words)
    predicate, _ = _gap_predicate(list(words[subject.end : thing.start]))
    return str(subject.kind), str(predicate), str(thing.kind)
