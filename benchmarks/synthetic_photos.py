"""Made-up photo records, with all that today's stages would find. They are seeded."""

from __future__ import annotations

import hashlib
import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Generic, TypeVar

import numpy as np

from benchmarks.synthetic_details import MODEL, SyntheticDetails
from ingest import duplicates
from ingest.models.versions import EMBEDDER
from kg.model.analysis import EMBEDDING_SIZE, Analysis, Relation, Thing, WeakDetection
from kg.model.metadata import Metadata, Place
from kg.model.photo import ATTRIBUTES, METADATA, PICTURE, SCENE_GRAPH, TEXT, File, PhotoRecord, StageResult
from kg.model.picture import Picture
from ontology.vocabulary import builtin_vocabulary

Item = TypeVar("Item")

_MODELS = dict.fromkeys(("detector", "tagger", "predicates", "captioner"), MODEL) | {"embedder": EMBEDDER}
_PHOTOS_AN_OUTING = 25
_COMMONEST = """Dog Tree Shirt Grass Car Chair Water Building Hat Beach DiningTable Bicycle Cup Street Cat Ball Jacket
    Snow Mountain Bottle Couch Glasses Horse Flower Boat Cake Bench Backpack Kitchen Pizza Rock Forest CellPhone"""
_VERBS = {
    "Wearable": "wears",
    "Food": "eats holds cuts",
    "Bicycle": "rides nextTo",
    "Horse": "rides feeds nextTo",
    "Vehicle": "nextTo in inFrontOf",
    "Furniture": "sitsOn nextTo liesOn",
    "Animal": "nextTo holds pets chases looksAt",
    "Water": "in swimsIn nextTo",
    "Surface": "on standsOn walksOn runsOn",
    "Setting": "in on walksIn",
    "Structure": "inFrontOf nextTo",
    "Plant": "under nextTo",
    "SportsEquipment": "holds catches throws carries",
    "Person": "nextTo hugs looksAt",
    "Thing": "holds looksAt nextTo",
}
_COUNTRIES = {
    "Europe": """Spain 40 -4, France 47 2, Italy 43 12, Germany 51 10, Turkey 39 35, Norway 61 9, Portugal 40 -8,
        Greece 39 22""",
    "North America": "United States 39 -95, Canada 52 -105, Mexico 23 -102",
    "Asia": "Japan 36 138, South Korea 36 128, India 22 79, Thailand 16 101",
    "Africa": "South Africa -29 25, Kenya 2 38, Morocco 32 -6",
    "Oceania": "Australia -27 140, New Zealand -43 171",
}
"""Each with the latitude and longitude around which its towns lie."""
_ADJECTIVES = ("red", "small", "old", "white", "young", "black", "large", "blue")
_CAMERAS = ("Apple iPhone 12", "Google Pixel 7", "Canon EOS 6D", "Nikon D750", "Sony ILCE-7M3")


class _Zipf(Generic[Item]):
    """The n-th item is drawn about 1/n as often as the first."""

    def __init__(self, items: Sequence[Item], flatness: float = 2) -> None:
        self._items = items
        self._weights = list(itertools.accumulate(1 / (rank + flatness) for rank in range(len(items))))

    def draw(self, rng: random.Random, count: int = 1) -> list[Item]:
        return rng.choices(self._items, cum_weights=self._weights, k=count)


class SyntheticPhotos:
    """Photos come in outings, which share a day, a place, a folder and some of their things."""

    def __init__(self, seed: int = 0) -> None:
        self._seed = seed
        self._vocabulary = vocabulary = builtin_vocabulary()
        rng = random.Random(seed)
        parents = {parent for kind in vocabulary.classes.values() for parent in kind.parents}
        rare = [
            name
            for name, kind in vocabulary.classes.items()
            if (kind.boxed or name not in parents) and "Person" not in kind.ancestors and name not in _COMMONEST.split()
        ]
        rng.shuffle(rare)
        self._kinds = _Zipf(_COMMONEST.split() + rare, flatness=4)
        self._verbs = {
            name: next(verbs.split() for group, verbs in _VERBS.items() if group in kind.ancestors or group == "Thing")
            for name, kind in vocabulary.classes.items()
        }
        countries = [(name, continent) for continent, names in _COUNTRIES.items() for name in names.split(",")]
        self._towns = _Zipf([_town(rng, number, *_Zipf(countries).draw(rng)[0]) for number in range(1500)], flatness=1)
        words = [_made_up_word(rng) for _ in range(3000)]
        self._words, self._details = _Zipf(words), SyntheticDetails(vocabulary, words)
        directions = np.random.default_rng(seed).standard_normal((len(vocabulary.classes), EMBEDDING_SIZE))
        self._directions = dict(zip(vocabulary.classes, directions, strict=True))

    def scenes(self, first: int, count: int) -> Iterator[PhotoRecord]:
        return map(self.scene, range(first, first + count))

    def scene(self, number: int) -> PhotoRecord:
        rng = random.Random(f"{self._seed} photo {number}")
        outing = random.Random(f"{self._seed} outing {number // _PHOTOS_AN_OUTING}")
        metadata, folder = self._metadata(rng, outing)
        things = self._things(rng, self._kinds.draw(outing, 6), with_people=outing.random() < 0.75)
        relations = self._relations(rng, things)
        vector = sum((self._directions[thing.kind] for thing in things), np.zeros(EMBEDDING_SIZE))
        vector += 3 * np.random.default_rng([self._seed, number]).standard_normal(EMBEDDING_SIZE)
        embedding = (vector / np.linalg.norm(vector)).astype("<f2").tobytes()
        digest = hashlib.sha256(f"{self._seed} {number}".encode()).hexdigest()
        hints, caption = self._hints(rng, things), self._caption(rng, things, relations)
        faces = self._details.faces(rng, outing, things)
        values = {
            METADATA: replace(metadata, regions=faces, people=tuple(face.name for face in faces)),
            PICTURE: Picture(digest[:32], metadata.width, metadata.height, metadata.taken),
            SCENE_GRAPH: Analysis(things, relations, hints, caption, embedding, _MODELS),
            ATTRIBUTES: self._details.attributes(rng, things),
            TEXT: self._details.text(rng),
        }
        results = {stage: StageResult(MODEL, value, digest) for stage, value in values.items()}
        return PhotoRecord(
            digest[:16],
            (File(f"/photos/{folder}/IMG_{number:06}.jpg", 3_000_000, number, digest),),
            {**results, duplicates.COMPARED: StageResult(duplicates.VERSION, None)},
        )

    def _metadata(self, rng: random.Random, outing: random.Random) -> tuple[Metadata, str]:
        day = datetime(2025, 12, 31) - timedelta(days=int(9000 * outing.random() ** 2))
        taken = day + timedelta(hours=rng.triangular(5, 23.9, 14))
        places, latitude, longitude = self._towns.draw(outing)[0]
        latitude += outing.gauss(0, 0.03) + rng.gauss(0, 0.002)
        longitude += outing.gauss(0, 0.03) + rng.gauss(0, 0.002)
        located, named = outing.random() < 0.7, self._words.draw(outing, 3)
        width, height = rng.choice([(4032, 3024), (4032, 3024), (3024, 4032), (6000, 4000)])
        metadata = Metadata(
            width,
            height,
            taken=taken.isoformat(timespec="seconds") if rng.random() < 0.95 else None,
            latitude=latitude if located else None,
            longitude=longitude if located else None,
            places=places if located else (),
            camera=outing.choice(_CAMERAS),
            rating=rng.randint(1, 5) if rng.random() < 0.1 else None,
            keywords=tuple(dict.fromkeys(named[1:])) if outing.random() < 0.2 else (),
        )
        return metadata, f"{day.year}/{day:%m-%d} {named[0]}"

    def _things(self, rng: random.Random, theme: list[str], with_people: bool) -> tuple[Thing, ...]:
        people = min(1 + int(rng.expovariate(0.4)), 15) if with_people and rng.random() < 0.9 else 0
        things = [self._thing(rng, "Person") for _ in range(people)]
        for kind in dict.fromkeys(rng.sample(theme, 4) + self._kinds.draw(rng, rng.randint(2, 8))):
            copies = 1 + int(rng.expovariate(1.1)) if self._vocabulary.classes[kind].boxed else 1
            things += [self._thing(rng, kind) for _ in range(copies)]
        return tuple(things)

    def _thing(self, rng: random.Random, kind: str) -> Thing:
        width, height = _fraction(rng, 0.05, 0.5), _fraction(rng, 0.05, 0.7)
        box = (_fraction(rng, 0, 1 - width), _fraction(rng, 0, 1 - height), width, height)
        finer = [(rng.choice(["Man", "Woman", "Boy", "Girl"]), _fraction(rng, 0.4, 0.95))] * (
            kind == "Person" and rng.random() < 0.5
        )
        return Thing(kind, _fraction(rng, 0.4, 1), box if self._vocabulary.classes[kind].boxed else None, tuple(finer))

    def _relations(self, rng: random.Random, things: tuple[Thing, ...]) -> tuple[Relation, ...]:
        found = {}
        for _ in range(rng.randint(7, 24)):
            subject, predicate, target = self._triple(rng, things)
            if subject != target:
                found[subject, predicate, target] = Relation(subject, predicate, target, _fraction(rng, 0.3, 1))
        return tuple(found.values())

    def _triple(self, rng: random.Random, things: tuple[Thing, ...]) -> tuple[int, str, int]:
        target = rng.randrange(len(things))
        people = [at for at, thing in enumerate(things) if thing.kind == "Person"]
        if people and rng.random() < 0.75:
            return rng.choice(people), rng.choice(self._verbs[things[target].kind]), target
        boxed = [at for at, thing in enumerate(things) if thing.box] or [0]
        spatial = [verb for verb in self._verbs[things[target].kind] if verb in ("in", "on", "under", "inFrontOf")]
        return rng.choice(boxed), rng.choice([*spatial, "nextTo"]), target

    def _hints(self, rng: random.Random, things: tuple[Thing, ...]) -> tuple[WeakDetection, ...]:
        kinds = [*self._kinds.draw(rng, 24), *rng.sample(["Man", "Woman", "Child"], 2)]
        hints = [WeakDetection(_fraction(rng, 0.01, 0.3), kind) for kind in dict.fromkeys(kinds)]
        doubted = (*things, *(Thing(kind, 0) for kind in kinds))
        triples = {self._triple(rng, doubted): None for _ in range(39)}
        return (
            *hints,
            *(WeakDetection(_fraction(rng, 0.01, 0.3), doubted[s].kind, p, doubted[o].kind) for s, p, o in triples),
        )

    def _caption(self, rng: random.Random, things: tuple[Thing, ...], relations: tuple[Relation, ...]) -> str:
        labels = [self._vocabulary.classes[thing.kind].label for thing in things]
        if not relations:
            return f"a {labels[0]}"
        first = relations[0]
        verb = self._vocabulary.relations[first.predicate].participle
        return (
            f"a {labels[first.subject]} {verb} a {rng.choice(_ADJECTIVES)} {labels[first.object]} near a {labels[-1]}"
        )


def _fraction(rng: random.Random, least: float, most: float) -> float:
    """As short as the models write theirs."""
    return round(rng.uniform(least, most), 4)


def _made_up_word(rng: random.Random) -> str:
    return "".join(rng.choice("bdgklmnprstvz") + rng.choice("aeiou") for _ in range(rng.randint(3, 4)))


def _town(rng: random.Random, number: int, listed: str, continent: str) -> tuple[tuple[Place, ...], float, float]:
    country, latitude, longitude = listed.strip().rsplit(" ", 2)
    region = f"{country} Province {rng.randint(1, 12)}"
    places = (
        Place(f"town/{number}", "town", _made_up_word(rng).title()),
        Place(f"region/{region}", "region", region),
        Place(f"country/{country}", "country", country),
        Place(f"continent/{continent}", "continent", continent),
    )
    return places, int(latitude) + rng.uniform(-1.5, 1.5), int(longitude) + rng.uniform(-2, 2)
