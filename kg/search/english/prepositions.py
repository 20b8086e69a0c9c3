"""What small words mean for the things that they join: a man "in" a hat wears it."""

from __future__ import annotations

from kg.search.english.lexicon import Lexicon, is_a, is_preposition
from kg.search.query import Entity, Link
from ontology.vocabulary import Term

_SCENES = ("Setting", "Event", "Sky", "Weather", "Crowd")
_IN_OR_ON = ("Ground", "Street", "Bed", "Chair", "Couch", "Boat", "Bus", "Train", "Aircraft", "Tree", "Swing")
_HEIGHTS = ("Mountain", "Volcano", "Hill", "Cliff", "Glacier")
_WHEREABOUTS = ("in", "on", "at")
_POSTURES = {"sitsOn": "on", "standsOn": "on", "liesOn": "on", "sitsIn": "in", "standsIn": "in"}


def is_animate(kinds: tuple[Term, ...]) -> bool:
    return is_a(kinds, "Person", "Animal")


def is_scene(kinds: tuple[Term, ...]) -> bool:
    return is_a(kinds, *_SCENES)


def says_where(predicate: Term) -> bool:
    return predicate.name in _WHEREABOUTS


def link_for(subject: tuple[Term, ...], predicate: Term, target: Entity, lexicon: Lexicon) -> Link:
    def link(*names: str, assumed: bool = False) -> Link:
        return Link(tuple(lexicon.relations[name] for name in dict.fromkeys(names)), target, assumed=assumed)

    if predicate.name in _POSTURES and subject and not any(is_animate((kind,)) for kind in subject):
        predicate = lexicon.relations[_POSTURES[predicate.name]]  # A vase that "sits on" a table is just on it.
    name, kinds = predicate.name, target.kinds
    # These are often only the view behind the subject, so being in one photo with them proves nothing.
    in_the_sky = name == "in" and any(kind.name == "Sky" for kind in kinds) and not is_scene(subject)
    if in_the_sky or (name == "on" and is_a(kinds, *_HEIGHTS) and is_animate(subject)):
        return link(name)
    if says_where(predicate) and (is_scene(kinds) or (name == "at" and is_a(kinds, "Water", "Building"))):
        return link(name, *_WHEREABOUTS, assumed=True)
    spatial = is_preposition(predicate) and name != "relatedTo" and bool(kinds)
    if (spatial and (is_scene(subject) or is_a(kinds, "Sky"))) or (name == "covers" and is_scene(kinds)):
        return link(name, assumed=True)
    if name == "on" and is_a(kinds, "Leash"):
        return link(name, assumed=True)
    if name == "plays" and is_a(kinds, "Event"):
        return link("at", "plays", assumed=True)
    if name == "in" and is_a(kinds, "Wearable") and is_animate(subject):
        return link("wears")
    if name == "on" and is_a(kinds, "Phone", "Computer", "Tablet") and is_a(subject, "Person"):
        return link("uses")
    if name in ("in", "on") and is_a(kinds, *_IN_OR_ON):
        return link(name, "in", "on")
    if name == "plays" and is_a(kinds, "Toy", "SportsEquipment"):
        return link("playsWith", "plays")
    return link(name)
