"""Writes a made-up library of any size through the real writer and reasoner. It is seeded.

python -m benchmarks.synthetic_library FOLDER --photos 10000
"""

from __future__ import annotations

import argparse
import hashlib
import itertools
import os
import random
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
from rich.progress import track

from ingest.models.versions import EMBEDDER
from kg.model.analysis import EMBEDDING_SIZE, Analysis, Relation, Thing, WeakDetection
from kg.model.metadata import Metadata, Place
from kg.model.photo import METADATA, SCENE_GRAPH, File, PhotoRecord, StageResult
from kg.writer import Writer
from ontology.vocabulary import builtin_vocabulary

Item = TypeVar("Item")

_MODELS = dict.fromkeys(("detector", "tagger", "predicates", "captioner"), "synthetic") | {"embedder": EMBEDDER}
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
    "Europe": "Spain, France, Italy, Germany, Turkey, Norway, Portugal, Greece",
    "North America": "United States, Canada, Mexico",
    "Asia": "Japan, South Korea, India, Thailand",
    "Africa": "South Africa, Kenya, Morocco",
    "Oceania": "Australia, New Zealand",
}
_SOUTHERN = ("South Africa", "Australia", "New Zealand")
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
        countries = [(name, continent) for continent, names in _COUNTRIES.items() for name in names.split(", ")]
        self._towns = _Zipf([_town(rng, number, *_Zipf(countries).draw(rng)[0]) for number in range(1500)], flatness=1)
        self._words = _Zipf([_made_up_word(rng) for _ in range(3000)])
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
        analysis = Analysis(things, relations, hints, caption, embedding, _MODELS)
        return PhotoRecord(
            digest[:16],
            (File(f"/photos/{folder}/IMG_{number:06}.jpg", 3_000_000, number, digest),),
            {METADATA: StageResult("synthetic", metadata), SCENE_GRAPH: StageResult("synthetic", analysis)},
        )

    def _metadata(self, rng: random.Random, outing: random.Random) -> tuple[Metadata, str]:
        day = datetime(2025, 12, 31) - timedelta(days=int(9000 * outing.random() ** 2))
        taken = day + timedelta(hours=rng.triangular(5, 23.9, 14))
        places, latitude, longitude = self._towns.draw(outing)[0]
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
        width, height = rng.uniform(0.05, 0.5), rng.uniform(0.05, 0.7)
        box = (rng.uniform(0, 1 - width), rng.uniform(0, 1 - height), width, height)
        finer = [(rng.choice(["Man", "Woman", "Boy", "Girl"]), rng.uniform(0.4, 0.95))] * (
            kind == "Person" and rng.random() < 0.5
        )
        return Thing(kind, rng.uniform(0.4, 1), box if self._vocabulary.classes[kind].boxed else None, tuple(finer))

    def _relations(self, rng: random.Random, things: tuple[Thing, ...]) -> tuple[Relation, ...]:
        found = {}
        for _ in range(rng.randint(7, 24)):
            subject, predicate, target = self._triple(rng, things)
            if subject != target:
                found[subject, predicate, target] = Relation(subject, predicate, target, rng.uniform(0.3, 1))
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
        hints = [WeakDetection(rng.uniform(0.01, 0.3), kind) for kind in dict.fromkeys(kinds)]
        doubted = (*things, *(Thing(kind, 0) for kind in kinds))
        triples = {self._triple(rng, doubted): None for _ in range(39)}
        return (
            *hints,
            *(WeakDetection(rng.uniform(0.01, 0.3), doubted[s].kind, p, doubted[o].kind) for s, p, o in triples),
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


def _made_up_word(rng: random.Random) -> str:
    return "".join(rng.choice("bdgklmnprstvz") + rng.choice("aeiou") for _ in range(rng.randint(3, 4)))


def _town(rng: random.Random, number: int, country: str, continent: str) -> tuple[tuple[Place, ...], float, float]:
    region = f"{country} Province {rng.randint(1, 12)}"
    places = (
        Place(f"town/{number}", "town", _made_up_word(rng).title()),
        Place(f"region/{region}", "region", region),
        Place(f"country/{country}", "country", country),
        Place(f"continent/{continent}", "continent", continent),
    )
    return places, rng.uniform(10, 55) * (-1 if country in _SOUTHERN else 1), rng.uniform(-170, 170)


def fill(root: Path, photos: int) -> None:
    """Adds photos until the library has that many, so a run that was stopped can go on."""
    with Writer(root) as writer:
        present = writer.records.count()
        missing = max(0, photos - present)
        for scene in track(SyntheticPhotos().scenes(present, missing), f"Writing {missing:,} photos", missing):
            writer.put([scene])
            writer.tick()


@contextmanager
def scratch_copy(root: Path) -> Iterator[Path]:
    """The store never changes a table file, so links to those are as good as copies."""

    def copy(source: str, target: str) -> None:
        (os.link if source.endswith(".sst") else shutil.copy2)(source, target)

    with tempfile.TemporaryDirectory(dir=root.absolute().parent) as scratch:
        yield shutil.copytree(root, Path(scratch) / "library", copy_function=copy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--photos", type=int, default=10_000)
    options = parser.parse_args()
    fill(options.folder, options.photos)


if __name__ == "__main__":
    main()
