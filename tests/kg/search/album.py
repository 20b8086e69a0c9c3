"""A small library whose every photo is known by name."""

from datetime import date
from pathlib import Path

from kg.model.analysis import Thing, WeakDetection
from kg.model.attributes import Attributes, ThingAttributes
from kg.model.metadata import Place
from tests.scenes import ADDO, ASIA, SEOUL, make_scene

TODAY = date(2021, 10, 15)

EUROPE, AMERICA = Place("EU", "continent", "Europe"), Place("NA", "continent", "North America")
USA = Place("US", "country", "United States", ("USA", "US"))
MALAGA = (Place("malaga", "town", "Málaga"), Place("ES", "country", "Spain"), EUROPE)
PARIS = (Place("paris", "town", "Paris"), Place("FR", "country", "France"), EUROPE)
NICE = (Place("nice", "town", "Nice"), *PARIS[1:])
TEXAS = (Place("paris-tx", "town", "Paris"), Place("US.TX", "region", "Texas"), USA, AMERICA)
ATLANTA = (Place("atlanta", "town", "Atlanta"), Place("US.GA", "region", "Georgia"), USA, AMERICA)
TBILISI = (Place("tbilisi", "town", "Tbilisi"), Place("GE", "country", "Georgia"), ASIA)
IZMIR = (Place("izmir", "town", "İzmir"), Place("TR", "country", "Turkey"), ASIA)


def tag(kind, score=0.9):
    return Thing(kind, score)


def boxed(kind, centre, score=0.9, finer=None):
    return Thing(kind, score, (centre - 0.05, 0.2, 0.1, 0.5), ((finer, 0.8),) if finer else ())


SCENES = [
    make_scene(
        "rider",
        [boxed("Person", 0.5, finer="Woman"), boxed("Horse", 0.52), tag("Hat"), tag("Beach")],
        [(0, "rides", 1), (0, "wears", 2), (1, "on", 3)],
        caption="a woman riding a horse on a beach",
        taken="2019-07-04T10:15:00",
        latitude=36.7,
        longitude=-4.4,
        places=MALAGA,
        people=("Ann Lee",),
        camera="Canon EOS 6D",
        rating=5,
        path="/photos/Summer trip/rider.jpg",
    ),
    make_scene(
        "stable",
        [boxed("Person", 0.2, finer="Man"), boxed("Person", 0.8), boxed("Horse", 0.8), tag("Hat")],
        [(0, "wears", 3), (1, "rides", 2, 0.5)],
        taken="2012-03-10T18:00:00",
        places=PARIS,
        camera="Apple iPhone 12",
        rating=3,
    ),
    make_scene(
        "cyclist",
        [boxed("Person", 0.3, finer="Child"), boxed("Bicycle", 0.3), boxed("Car", 0.8)],
        [(0, "rides", 1)],
        taken="2021-07-20T14:00:00",
        latitude=48.9,
        longitude=2.3,
        places=PARIS,
    ),
    make_scene("dog chases", ["Dog", "Person"], [(0, "chases", 1)], taken="2009", places=TEXAS),
    make_scene("chases dog", ["Person", "Dog"], [(0, "chases", 1)], taken="1995-12", places=ATLANTA),
    make_scene(
        "two dogs",
        ["Dog", "Dog", tag("Beach"), tag("Sunset")],
        caption="two dogs playing",
        taken="2019-08-01T22:00:00",
        latitude=43.7,
        longitude=7.3,
        places=NICE,
    ),
    make_scene("three dogs", ["Dog", "Dog", "Dog", tag("Tree")], places=TBILISI, title="Cosy Café, Zürich"),
    make_scene("cat", ["Cat", "Couch"], [(0, "liesOn", 1)], keywords=("cosy", "wedding"), places=IZMIR),
    make_scene("table", ["DiningTable", "Orange"], [(1, "on", 0)], places=IZMIR, path="/photos/IMG_0042.JPG"),
    make_scene("dinner", ["Person", "DiningTable", tag("Turkey")], keywords=('=1+1 "} <b>',), places=SEOUL),
    make_scene(
        "red car",
        ["Car"],
        caption="a rusty car",
        description="a vintage car",
        taken="2015-01-01T09:00:00",
        attributes=Attributes("test", (ThingAttributes("Car", (0, 0.25, 1, 0.5), {"red": 0.9, "pink": 0.2}),)),
    ),
    make_scene("car", [boxed("Car", 0.2, 0.99), boxed("Person", 0.28, 0.6)], hints=[WeakDetection(0.3, "Dog")]),
    make_scene(
        "bench",
        [boxed("Person", 0.4, finer="Man"), boxed("Person", 0.6, finer="Woman"), boxed("Bench", 0.5)],
        [(0, "sitsOn", 2), (1, "sitsOn", 2)],
        people=("Ann Lee", "Bob Ray"),
    ),
    make_scene(
        "zebra",
        ["Zebra"],
        taken="2018-10-05T06:30:00",
        latitude=-33.5,
        longitude=25.7,
        places=ADDO,
        hints=[WeakDetection(0.2, "Person", "rides", "Horse")],
    ),
]


def names(hits, match=None):
    by_id = {scene.id: NAMES[at] for at, scene in enumerate(SCENES)}
    return [by_id[hit.id] for hit in hits if match is None or hit.match == match]


NAMES = [{"IMG_0042": "table"}.get(stem := Path(scene.files[0].path).stem, stem) for scene in SCENES]
