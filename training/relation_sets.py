"""The data sets that say how things relate, each turned into the ontology's classes and predicates."""

from __future__ import annotations

import csv
import json
import lzma
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ingest.models.scene_graph.label_ids import label_ids
from ontology.vocabulary import builtin_vocabulary
from training.entities import Corners, DescribedPhoto, from_plain_captions
from training.photos import read_json
from training.phrases import class_of, meanings, predicate_of

_VCOCO = {
    "hold obj": "holds", "sit instr": "sitsOn", "ride instr": "rides", "look obj": "looksAt", "hit instr": "swings",
    "hit obj": "hits", "eat obj": "eats", "lay instr": "liesOn", "talk_on_phone instr": "talksOn",
    "carry obj": "carries", "throw obj": "throws", "catch obj": "catches", "cut obj": "cuts",
    "work_on_computer instr": "worksOn", "ski instr": "rides", "surf instr": "rides", "skateboard instr": "rides",
    "snowboard instr": "rides", "drink instr": "drinks", "kick obj": "kicks", "read obj": "reads",
}  # fmt: skip
# Labels that the ontology's words would miss or misread. None leaves a label out.
_PREDICATES = {
    "rid": "rides", "on the top of": "on", "park next": "nextTo", "look": "looksAt", "talk": "talksTo",
    "attach to": "attachedTo", "park on": "parkedOn", "sip": "drinks", "drink with": "drinks", "text on": "uses",
    "inspect": "looksAt", "herd": "chases", "jump": None, "walk to": None, "repair": None, "outside of": None,
    "on the left of": "nextTo", "on the right of": "nextTo", "on front of": None, "hop on": None, "stop at": None,
}  # fmt: skip
# The detector calls any table a dining table.
_DETECTED_AS = {"Table": "DiningTable", "Phone": "CellPhone"}
_CLASSES = {
    "glass": "Cup",
    "top": "Shirt",
    "short": "Shorts",
    "pant": "Pants",
    "jean": "Jeans",
    "track": "RailwayTrack",
}


@dataclass
class LabelledPhoto:
    """One photo's things and relations, as a data set labels them."""

    source: str
    kinds: list[str] = field(default_factory=list)
    boxes: list[Corners] = field(default_factory=list)
    """Empty where the source is only text."""
    aspect: float = 1.0
    links: set[tuple[int, str, int]] = field(default_factory=set)
    _numbers: dict[Hashable, int] = field(default_factory=dict)

    def thing(self, kind: str | None, box: Sequence[float] | None = None) -> int | None:
        """A thing's position, added if it is new. Boxes of one class that nearly coincide are one thing."""
        if kind not in label_ids().classes.number:
            return None
        kind = detected_as(kind)
        key = (kind, tuple(box or ()))
        if key not in self._numbers:
            same = [i for i, b in enumerate(self.boxes) if box and self.kinds[i] == kind and _overlap(b, box) > 0.6]
            self._numbers[key] = same[0] if same else len(self.kinds)
            if not same:
                self.kinds.append(kind)
                self.boxes += [(box[0], box[1], box[2], box[3])] if box else []
        return self._numbers[key]

    def link(self, subject: int | None, predicates: Iterable[str | None], thing: int | None) -> None:
        if subject is not None and thing is not None and subject != thing:
            self.links.update((subject, predicate, thing) for predicate in predicates if predicate)

    def said(self, subject: int | None, label: str, thing: int | None) -> None:
        """Link two things by a data set's own word for it."""
        if subject is not None and thing is not None and (predicate := predicate_named(label)):
            self.link(subject, meanings(self.kinds[subject], predicate, self.kinds[thing]), thing)


@cache
def detected_as(kind: str) -> str:
    """The class that the detector would give a thing: a girl is a person, and a hat stays a hat."""
    classes = builtin_vocabulary().classes
    return next((name for name in classes[kind].ancestors if classes[name].boxed), _DETECTED_AS.get(kind, kind))


@cache
def predicate_named(label: str) -> str | None:
    label = label.replace("_", " ").removesuffix(" a")
    return _PREDICATES[label] if label in _PREDICATES else predicate_of(label)


@cache
def class_named(label: str) -> str | None:
    return _CLASSES.get(label) or class_of(label.replace("_", " "))


def _overlap(a: Sequence[float], b: Sequence[float]) -> float:
    shared = max(min(a[2], b[2]) - max(a[0], b[0]), 0) * max(min(a[3], b[3]) - max(a[1], b[1]), 0)
    return shared / max((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared, 1e-9)


def fractions(box: Sequence[float], width: float, height: float) -> Corners:
    return (box[0] / width, box[1] / height, box[2] / width, box[3] / height)


def extent(boxes: Sequence[Sequence[float]]) -> tuple[float, float]:
    """Stands in for a photo's size where a data set leaves it out."""
    return max((box[2] for box in boxes), default=0) + 1, max((box[3] for box in boxes), default=0) + 1


def vcoco(data: Path) -> Iterator[LabelledPhoto]:
    labels = read_json(data / "vcoco.json.xz")
    for image in labels["images"]:
        size = image["size"]
        photo = LabelledPhoto("vcoco", aspect=size[0] / size[1])
        pairs = zip(image["boxes_h"], image["boxes_o"], image["actions"], image["objects"], strict=True)
        for person, box, action, kind in pairs:
            thing = photo.thing(class_named(labels["objects"][kind]), fractions(box, *size))
            photo.link(photo.thing("Person", fractions(person, *size)), [_VCOCO.get(labels["actions"][action])], thing)
        for kind, x, y, width, height in image["all_boxes"]:
            photo.thing(
                class_named(labels["objects"][kind]), (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
            )
        yield photo


def hico(data: Path) -> Iterator[LabelledPhoto]:
    labels = read_json(data / "hico_det.json.xz")
    for image, size in zip(labels["annotation"], labels["size"], strict=True):
        photo = LabelledPhoto("hico", aspect=size[0] / size[1])
        for person, box, kind, verb in zip(
            image["boxes_h"], image["boxes_o"], image["object"], image["verb"], strict=True
        ):
            thing = photo.thing(class_named(labels["objects"][kind]), fractions(box, *size))
            photo.link(photo.thing("Person", fractions(person, *size)), [predicate_named(labels["verbs"][verb])], thing)
        yield photo


def vrd(data: Path) -> Iterator[LabelledPhoto]:
    objects, predicates = (read_json(data / "vrd" / f"{name}.json") for name in ("objects", "predicates"))
    for triples in filter(None, read_json(data / "vrd" / "annotations_train.json").values()):
        ends = [(end["category"], vrd_corners(end["bbox"])) for t in triples for end in (t["subject"], t["object"])]
        width, height = extent([box for _, box in ends])
        photo = LabelledPhoto("vrd", aspect=width / height)
        things = [photo.thing(class_named(objects[kind]), fractions(box, width, height)) for kind, box in ends]
        for triple, subject, thing in zip(triples, things[::2], things[1::2], strict=True):
            photo.said(subject, predicates[triple["predicate"]], thing)
        yield photo


def vrd_corners(box: Sequence[float]) -> Corners:
    top, bottom, left, right = box
    return (left, top, right, bottom)


def visual_genome(data: Path) -> Iterator[LabelledPhoto]:
    labels = read_json(data / "visual_genome.json.xz")
    for _, image in labels["images"]:
        width, height = extent([thing["bbox"] for thing in image["objs"]])
        photo = LabelledPhoto("genome", aspect=width / height)
        things = [
            photo.thing(class_named(labels["objects"][thing["cls"]]), fractions(thing["bbox"], width, height))
            for thing in image["objs"]
        ]
        for relation in image["rels"]:
            for predicate in relation["pred"]:
                photo.said(things[relation["sub"]], labels["predicates"][predicate], things[relation["obj"]])
        yield photo


def boxed_captions(described: Iterable[DescribedPhoto]) -> Iterator[LabelledPhoto]:
    """Only phrases that have exactly one box: of "two men", nobody knows which one holds the cup."""
    for caption in described:
        photo = LabelledPhoto("entities", aspect=caption.aspect)
        things = {
            entity: photo.thing(entity.kind, caption.boxes[entity.id][0])
            for entity in sorted(set().union(*caption.mentions))
            if len(caption.boxes.get(entity.id, ())) == 1
        }
        for subject, predicate, thing in caption.links:
            photo.link(things.get(subject), [predicate], things.get(thing))
        yield photo


def captions(source: str, described: Iterable[DescribedPhoto]) -> Iterator[LabelledPhoto]:
    for caption in described:
        photo = LabelledPhoto(source)
        things = {entity: photo.thing(entity.kind) for entity in sorted(set().union(*caption.mentions))}
        for subject, predicate, thing in caption.links:
            photo.link(things.get(subject), [predicate], things.get(thing))
        yield photo


def coco_captions(data: Path) -> dict[str, DescribedPhoto]:
    return {
        key: from_plain_captions(texts) for key, texts in read_json(data / "coco_captions.json.xz").items() if texts
    }


def factual(data: Path) -> Iterator[LabelledPhoto]:
    with lzma.open(data / "factual.csv.xz", "rt", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            photo = LabelledPhoto("factual")
            for subject, label, thing in re.findall(r"\( ([^,()]+) , ([^,()]+) , ([^,()]+) \)", row["scene_graph"]):
                if label != "is":
                    photo.said(photo.thing(class_named(subject)), label, photo.thing(class_named(thing)))
            yield photo


def genome_counts(data: Path) -> dict[tuple[str, str, str], int]:
    """How often each triple stands in the whole of Visual Genome."""
    labels = read_json(data / "visual_genome.json.xz")
    counts: dict[tuple[str, str, str], int] = defaultdict(int)
    for key, count in labels["counts"].items():
        subject, thing, predicate = json.loads(key)
        photo = LabelledPhoto("genome")
        ends = [photo.thing(class_named(labels["objects"][end])) for end in (subject, thing)]
        photo.said(ends[0], labels["predicates"][predicate], ends[1])
        for s, name, o in photo.links:
            counts[photo.kinds[s], name, photo.kinds[o]] += count
    return counts


def labelled_predicates(data: Path) -> dict[str, dict[str | None, set[str]]]:
    """For the sources that label only some predicates: which ones, by the object's class (None for any)."""
    labels = read_json(data / "hico_det.json.xz")
    by_object: dict[str | None, set[str]] = defaultdict(set)
    for _, kind, verb in labels["correspondence"]:
        if predicate := predicate_named(labels["verbs"][verb]):
            by_object[class_named(labels["objects"][kind])].add(predicate)
    return {"vcoco": {None: set(_VCOCO.values())}, "hico": by_object}
