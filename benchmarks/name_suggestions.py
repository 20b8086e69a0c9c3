"""How good the suggestions for a name are on real photos.

python -m benchmarks.name_suggestions ../shared/data --pets DREAMBOOTH/dataset --work DIR

Each labelled box in turn is the only one with its name, and the individual's other photos should come first. They lie
among the other individuals' photos and the 500 of the everyday set. No photo has a date, so looks alone decide.
The pets are the cats and dogs of GitHub's google/dreambooth. The people are model-labelled photos of Flickr8k, which
were picked from among those with neighbouring ids, and are the same by their clothes and surroundings.
"""

from __future__ import annotations

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean

import numpy as np
from PIL import Image

from benchmarks.measures import LabelledQuery
from kg.model.boxes import area
from kg.reader import Reader, View
from kg.search.assist.name_suggestions import rank
from kg.search.index.reader import IndexLoader, IndexReader
from training.photos import read_json
from triptych import Library

PETS = ("cat", "cat2", "dog", "dog2", "dog3", "dog5", "dog6", "dog7", "dog8")
PEOPLE = {
    "diver": ("519059913_4906fe4050", "524031846_28b11bc0e5", "524036004_6747cf909b"),
    "by a river": ("2107837987_ffecfc367a", "2107838729_a527e434bd"),
    "painter": ("2144049642_070cf541b4", "2144050118_3e7d2e05b1"),
    "on a beach": ("3730011219_588cdc7972", "3730011701_5352e02286"),
    "climber": ("219843859_94b6d0a580", "219843860_332e5ca7d4"),
    "juggler": ("539493423_9d7d1b77fa", "539493431_744eb1abaa"),
}
_NOT_THE_LARGEST = {"3730011219_588cdc7972": 1}
"""Where the individual's box comes by size among those of its kind, counting from 0."""


def gather(data: Path, pets: Path, folder: Path) -> None:
    """A folder for each individual."""
    flickr = data / "train" / "flickr8k"
    sizes = read_json(flickr / "sizes.json")
    sources = [("pets", name, path) for name in PETS for path in sorted((pets / name).glob("*.jpg"))]
    sources += [("people", name, flickr / "images" / f"{one}.avif") for name, its in PEOPLE.items() for one in its]
    for group, name, path in sources:
        with Image.open(path) as picture:
            sized = picture.resize(sizes.get(f"{path.stem}.jpg", (640, 640))).convert("RGB")
        (folder / group / name).mkdir(parents=True, exist_ok=True)
        sized.save(folder / group / name / f"{path.stem}.jpg", quality=92)


def labelled_boxes(reader: Reader, view: View, index: IndexReader, folder: Path, kind: str) -> dict[str, list]:
    """By individual: for each photo its thing's number and IRI, or None where the detector found no such thing."""
    found = defaultdict(list)
    for path in sorted(folder.glob("*/*.jpg")):
        graph = reader.derive(view, view.stored(view.records.photos_at(str(path))[0])).graph
        boxed = sorted((t for t in graph.things if kind in t.classes and t.box), key=lambda thing: -area(thing.box))
        thing, position = next(iter(boxed[_NOT_THE_LARGEST.get(path.stem, 0) :]), None), index.position(graph.id)
        found[path.parent.name].append(thing and (index.first_thing[position] + graph.things.index(thing), thing.iri))
    return found


def figures(index: IndexReader, boxes: dict[str, list], kind: str) -> str:
    of_kind = index.things([kind])
    unnamed = np.zeros(index.first_thing[-1], bool)
    unnamed[index.first_thing[of_kind.photo] + of_kind.slot] = True
    rows = []
    for its in boxes.values():
        for number, iri in filter(None, its):
            others = frozenset(box[1] if box else f"missed {at}" for at, box in enumerate(its)) - {iri}
            ranked = rank(index, np.array([number]), unnamed, np.empty(0, np.intp), np.zeros(index.size, bool))
            iris = [box.iri for box in ranked]
            precision = LabelledQuery("", others, frozenset()).average_precision(iris)
            rows.append((bool(others & {*iris[:1]}), precision, len(others & {*iris[:10]}) / len(others), len(iris)))
    first, precision, recall, offered = map(mean, zip(*rows, strict=True))
    counts = f"{len(boxes)} | {sum(map(len, boxes.values()))} | {np.count_nonzero(unnamed)}"
    return f"{counts} | {first:.0%} | {recall:.0%} | {100 * precision:.1f} | {offered:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pets", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    options = parser.parse_args()
    photos, root = options.work.absolute() / "individuals", options.work / "name-suggestions"
    if not root.exists():
        gather(options.data, options.pets, photos)
        with Library(root) as library:
            library.ingest(photos, options.data / "search" / "everyday" / "photos")
    print("| Who | Individuals | Their photos | Candidates | First is right | Found in 10 | mAP | Offered |")
    print("|---" * 8 + "|")
    with Reader(root) as reader, reader.view() as view:
        index = IndexLoader().open(view.db)
        for group, kind in (("pets", "Animal"), ("people", "Person")):
            print(f"| {group} | {figures(index, labelled_boxes(reader, view, index, photos / group, kind), kind)}")


if __name__ == "__main__":
    main()
