"""Each head's inputs and targets, from the labelled boxes."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ingest.models.attributes.features import Patches, PhotoFeatures
from ingest.models.attributes.garments import part_of
from ingest.models.attributes.network import (
    ANYWHERE,
    OWN_BOX,
    PARTS,
    AttributeLabels,
    AttributeNetwork,
    HeadInputs,
    Queries,
)
from ingest.models.backbones.siglip import AttentionPool
from ingest.models.scene_graph import geometry
from ontology.vocabulary import builtin_vocabulary
from training.attributes.labels import LabelledBox
from training.attributes.locator import WHOLE_PHOTO

_CAPTIONS = 5


class Examples(NamedTuple):
    embeddings: Tensor
    extras: Tensor
    targets: Tensor
    known: Tensor
    """Which of the targets count."""
    offset: Tensor
    """Added to the logits in training: little is said of a thing that few captions mention."""
    photo: Tensor

    def rows(self, which: Tensor) -> Examples:
        return Examples(*(column[which] for column in self))


class _Example(NamedTuple):
    head: str
    inputs: HeadInputs
    row: int
    targets: Sequence[bool]
    known: Sequence[bool] | None = None
    offset: float = 0.0


@torch.no_grad()
def gather_examples(
    network: AttributeNetwork,
    pool: AttentionPool,
    patches: Mapping[str, Patches],
    labels: Mapping[str, Sequence[LabelledBox]],
) -> dict[str, Examples]:
    """By the head's name in the network."""
    rows = defaultdict(list)
    for number, (key, boxes) in enumerate(labels.items()):
        features = PhotoFeatures(patches[key], pool, network)
        for found in (*_of_actors(features, network.labels, boxes), *_of_objects(features, network.labels, boxes)):
            inputs = (part[found.row].clone() for part in found.inputs)
            truth = found.targets, found.known or [True] * len(found.targets), [found.offset], number
            rows[found.head].append((*inputs, *map(torch.tensor, truth)))
    return {head: Examples(*map(torch.stack, zip(*found, strict=True))) for head, found in rows.items()}


def _among(names: Sequence[str], chosen: Collection[str]) -> list[bool]:
    return [name in chosen for name in names]


def _mention_offset(box: LabelledBox) -> float:
    return math.log(min(len(box.captions) / _CAPTIONS, 1))


def _of_actors(features: PhotoFeatures, labels: AttributeLabels, boxes: Sequence[LabelledBox]) -> Iterator[_Example]:
    vocabulary = builtin_vocabulary()
    actors = [box for box in boxes if box.kind == "Person" or vocabulary.is_a(box.kind, "Animal")]
    if not actors:
        return
    corners, is_person = torch.tensor([a.box for a in actors]), torch.tensor([a.kind == "Person" for a in actors])
    regions, areas = features.embed(corners), geometry.area(corners).clamp_min(1e-6)
    inputs = features.doing_inputs(corners, regions, is_person.float(), areas / areas.max())
    for row, actor in enumerate(actors):
        known = [vocabulary.applies(doing, actor.kind) for doing in labels.doings]
        yield _Example("doing", inputs, row, _among(labels.doings, actor.doings), known, _mention_offset(actor))
    if people := [actor for actor in actors if actor.kind == "Person"]:
        worn = features.garment_inputs(corners[is_person], regions[is_person], (areas / areas.max())[is_person])
        for row, (person, part) in enumerate((person, part) for person in people for part in PARTS):
            garments = [box for box in boxes if box.wearer == person.box and part_of(box.kind) == part]
            head = f"worn.{list(PARTS).index(part)}"
            yield _Example(head, worn.worn, row, [bool(garments)], offset=_mention_offset(person))
            if kinds := {kind for garment in garments for kind in garment.kinds} - {"Clothing"}:
                named = {above for kind in kinds for above in vocabulary.classes[kind].ancestors}
                known = [part_of(kind) == part for kind in labels.garments]
                yield _Example("garment", worn.garment, row, _among(labels.garments, named), known)
            if colours := {colour for garment in garments for colour in garment.colours}:
                yield _Example("colour", worn.colour, row, _among(labels.colours, colours))


def _of_objects(features: PhotoFeatures, labels: AttributeLabels, boxes: Sequence[LabelledBox]) -> Iterator[_Example]:
    """In use, a thing that the detector knows has a box, and any other is looked for in the whole photo."""
    classes = builtin_vocabulary().classes
    coloured = [box for box in boxes if box.colours and box.kind in labels.classes and not box.wearer]
    tasks = [(box.kind, box.box, OWN_BOX, box.colours) for box in coloured]
    for kind in sorted({box.kind for box in coloured}):
        if not any(classes[above].boxed for above in classes[kind].ancestors):
            tasks.append(
                (kind, WHOLE_PHOTO, ANYWHERE, {c for box in coloured if box.kind == kind for c in box.colours})
            )
    if tasks:
        kinds, within, places, colours = zip(*tasks, strict=True)
        rows = [labels.classes.index(kind) for kind in kinds]
        inputs = features.colour_inputs(Queries(*map(torch.tensor, (rows, within, places))))
        yield from (_Example("colour", inputs, row, _among(labels.colours, said)) for row, said in enumerate(colours))
