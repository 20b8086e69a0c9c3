"""Making corrections with no library, and reading their results."""

from kg.corrections.actions import correction_for
from kg.corrections.request import CorrectionRequest
from kg.model.analysis import Thing, WeakDetection
from tests.scenes import (
    ADDO,
    SEOUL,
    make_scene,
    reasoner_for,
)

LEFT, RIGHT = (0.0, 0.2, 0.4, 0.6), (0.5, 0.2, 0.4, 0.6)
NEARLY_LEFT, NEARLY_RIGHT = (0.02, 0.21, 0.4, 0.6), (0.52, 0.19, 0.39, 0.6)
RIDE = make_scene(
    "ride",
    [Thing("Person", 0.9, LEFT, (("Boy", 0.6),)), Thing("Horse", 0.8, RIGHT), Thing("Grass", 0.7)],
    [(0, "rides", 1), (1, "standsOn", 2)],
    hints=[WeakDetection(0.2, "Horse"), WeakDetection(0.3, "Person", "rides", "Horse"), WeakDetection(0.1, "Dog")],
    taken="2021-07-04T10:15:00",
    places=SEOUL,
)
RIDE_BY_NEW_WEIGHTS = make_scene(
    "ride",
    [Thing("Grass", 0.5), Thing("Horse", 0.9, NEARLY_RIGHT), Thing("Person", 0.9, NEARLY_LEFT, (("Child", 0.9),))],
    [(1, "standsOn", 0), (2, "rides", 1)],
    path="/elsewhere/ride.jpg",
    taken="2021-07-04T10:15:00",
)


class OneTown:
    def at(self, latitude, longitude):
        return ADDO if latitude < 0 else SEOUL

    def named(self, text):
        return {"Addo": ADDO, "Seoul": SEOUL, "Asia": SEOUL[-1:]}.get(text, ())


def corrections(scene, *requests, made=(), **config):
    made = list(made)
    with reasoner_for(**config) as reasoner:
        for request in requests:
            made.append(correction_for(CorrectionRequest(request, reasoner.derive(scene, made), OneTown())))
    return made


def labels(found):
    return sorted(thing["label"] for thing in found["things"])


def predicates(found):
    return {(r["subject"], r["name"], r["object"]) for r in found["relations"] + found["inferred_relations"]}


def unapplied(scene, made):
    """The reason for each correction in turn, or None."""
    with reasoner_for() as reasoner:
        reasons = reasoner.derive(scene, made).scene.unapplied
    return [reasons.get(correction.id) for correction in made]
