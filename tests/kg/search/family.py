"""A small library in which people and pets have names."""

from pathlib import Path

from kg.model.analysis import Thing
from kg.model.attributes import Attributes, ThingAttributes
from kg.model.metadata import FaceRegion
from tests.scenes import make_scene

MARIE, PIERRE = "Marie Curie", "Pierre Curie"


def body(kind, centre, width=0.2):
    return Thing(kind, 0.9, (centre - width / 2, 0.1, width, 0.8))


def face(name, centre, pet=False):
    """At the top of the `body` with this centre."""
    return FaceRegion(name, (centre - 0.03, 0.12, 0.06, 0.12), pet)


def named_scene(title, things, relations=(), faces=(), people=(), **rest):
    listed = tuple(dict.fromkeys([*(region.name for region in faces if region.name), *people]))
    return make_scene(title, things, relations, regions=tuple(faces), people=listed, **rest)


def doing(thing, name):
    return Attributes("test", (ThingAttributes(thing.kind, thing.box, {name: 0.9}, region=b"\1" * 768),))


PAIR = [body("Person", 0.2), body("Person", 0.7)]
HORSE, HAT, BEACH = Thing("Horse", 0.9, (0.05, 0.4, 0.4, 0.6)), Thing("Hat", 0.9), Thing("Beach", 0.9)
RIDE = [*PAIR, HORSE, HAT], [(0, "rides", 2), (1, "wears", 3)]
DOGS = [body("Dog", 0.2), body("Dog", 0.5), body("Person", 0.8), Thing("Ball", 0.9)]

SCENES = [
    named_scene("marie rides", *RIDE, [face(MARIE, 0.2), face(PIERRE, 0.7)], taken="2019-05-04"),
    named_scene("pierre rides", *RIDE, [face(PIERRE, 0.2), face(MARIE, 0.7)]),
    named_scene("one of them rides", [*RIDE[0], BEACH], RIDE[1], people=[MARIE, PIERRE]),
    named_scene("she or a stranger", *RIDE, people=[MARIE]),
    named_scene("only marie", [PAIR[0], HORSE], [(0, "rides", 1)], people=["marie curie"]),
    named_scene("two names one box", [PAIR[0]], people=[MARIE, PIERRE]),
    named_scene("marie jumps", PAIR, [(0, "nextTo", 1)], [face(MARIE, 0.2)], attributes=doing(PAIR[0], "jumping")),
    named_scene(
        "row",
        [body("Person", 0.4, 0.08), body("Person", 0.47, 0.08), body("Person", 0.54, 0.08)],
        [(0, "nextTo", 1), (1, "nextTo", 2)],
        [face("Ann Lee", 0.4), face("Ann Ray", 0.47), face("Zoë Müller", 0.54)],
    ),
    named_scene("rex chases", DOGS, [(0, "chases", 3), (2, "pets", 1)], [face("Rex", 0.2, True), face("Max", 0.8)]),
    named_scene(
        "rex is petted",
        DOGS,
        [(0, "chases", 3), (2, "pets", 1)],
        [face("Bear", 0.2, True), face("Rex", 0.5), face("Hunter", 0.8)],
        attributes=doing(DOGS[1], "sitting"),
    ),
    named_scene("rose rides", *RIDE, [face("Rose Hill", 0.2), face("May", 0.7)]),
    named_scene("may rides", *RIDE, [face("May", 0.2), face("Will Shaw", 0.7)]),
    named_scene("flowers", ["Flower", "Bear"], keywords=("rose",)),
]


def titles(results):
    return {Path(hit.path).stem for hit in results.results if hit.match}
