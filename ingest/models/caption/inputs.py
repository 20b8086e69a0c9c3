"""A photo's scene graph as the captioner's inputs: which triplets, and the features that fill them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from captioner.decoder import SceneBatch
from captioner.grounding import Referent
from captioner.thresholds import MOST_RELATION_TRIPLETS, MOST_TRIPLETS, SMALLEST_BOX, SURE
from ingest.models.scene_graph.label_ids import label_ids
from ingest.models.scene_graph.result import SceneGraph
from kg.model.analysis import EMBEDDING_SIZE, Relation, Thing
from ontology.vocabulary import builtin_vocabulary

_PHOTO, _BLANK = 0, 1


class PhotoInputs(NamedTuple):
    """One photo as a decoder takes it, before batching."""

    fillers: Tensor  # (fillers, features)
    triplets: Tensor  # (triplets, 3), rows of `fillers`
    v: Tensor
    s_e: Tensor


class FillerSpace:
    """Fixed projections, shared by both decoders, that make every feature short and of one scale.

    SigLIP 2 vectors are measured along the axes in which sentences differ, so that in training a caption can stand
    in for pixels. Classes go by name, so the ontology can grow without retraining.
    """

    def __init__(self, tensors: Mapping[str, Tensor], classes: Sequence[str], predicates: Sequence[str]) -> None:
        self.tensors, self.classes, self.predicates = dict(tensors), list(classes), list(predicates)
        self._rows = {name: row for row, name in enumerate([*classes, *predicates])}
        self._tags = torch.tensor([label_ids().classes.number.get(name, -1) for name in classes])

    def __call__(self, scene_graph: SceneGraph) -> PhotoInputs:
        """A thing in no relation gets the triplet (photo, blank, thing), and an empty photo (photo, blank, blank)."""
        links, alone = _choose(scene_graph)
        relations = [scene_graph.relations[link] for link in links]
        used = list(dict.fromkeys([*alone, *(end for r in relations for end in (r.subject, r.object))]))
        row = {thing: row for row, thing in enumerate(used, 2)}
        triplets = [[row[r.subject], n, row[r.object]] for n, r in enumerate(relations, 2 + len(used))]
        triplets = [[_PHOTO, _BLANK, row[thing]] for thing in alone] + triplets or [[_PHOTO, _BLANK, _BLANK]]

        things = [scene_graph.things[thing] for thing in used]
        counts = Counter(thing.kind for thing in scene_graph.things if thing.box)
        scalars = [_scalars(1.0), _scalars(0.0), *(_scalars(t.score, t, counts[t.kind]) for t in things)]
        scalars += [_scalars(relation.score) for relation in relations]
        names = [[], [], *([t.kind, *(name for name, _ in t.finer)] for t in things)]
        names += [[relation.predicate] for relation in relations]
        regions = torch.cat([scene_graph.thing_features[used], scene_graph.relation_features[links]]).float()
        embeddings = self._project(
            "embedding", torch.cat([scene_graph.embedding[None].float(), regions[:, :EMBEDDING_SIZE]])
        )
        embeddings = torch.cat([embeddings[:1], torch.zeros_like(embeddings[:1]), embeddings[1:]])
        grid = F.pad(self._project("grid", regions[:, EMBEDDING_SIZE:]), (0, 0, 2, 0))
        fillers = torch.cat([self._words(names), torch.tensor(scalars), embeddings, grid], 1)
        v = torch.cat([embeddings[_PHOTO], self._project("pooled", scene_graph.pooled.float())])
        return PhotoInputs(fillers, torch.tensor(triplets), v, scene_graph.tags[self._tags].float() * (self._tags >= 0))

    def _project(self, name: str, features: Tensor) -> Tensor:
        axes = self.tensors[f"{name}.axes"]
        return F.normalize((features - self.tensors[f"{name}.mean"]) @ axes, dim=-1, eps=1e-3) * axes.shape[1] ** 0.5

    def _words(self, names: list[list[str]]) -> Tensor:
        bags = [[self._rows[name] for name in bag if name in self._rows] for bag in names]
        sizes = torch.tensor([len(bag) for bag in bags])
        rows = torch.tensor([row for bag in bags for row in bag], dtype=torch.long)
        return F.embedding_bag(rows, self.tensors["words"], sizes.cumsum(0) - sizes)


def batch_of(photos: Sequence[PhotoInputs]) -> SceneBatch:
    triplets = pad_sequence([photo.fillers[photo.triplets] for photo in photos], batch_first=True)
    present = torch.arange(triplets.shape[1]) < torch.tensor([len(photo.triplets) for photo in photos])[:, None]
    return SceneBatch(triplets, present, torch.stack([p.v for p in photos]), torch.stack([p.s_e for p in photos]))


def referents_of(things: Sequence[Thing]) -> list[Referent]:
    """The leading thing comes first."""
    classes = builtin_vocabulary().classes
    referents = []
    for thing in sorted(things, key=salience, reverse=True):
        area = thing.box[2] * thing.box[3] if thing.box else None
        legible = area is None or area >= SMALLEST_BOX
        sure = [thing.kind, *(name for name, score in thing.finer if legible and score >= SURE)]
        name = max(sure, key=lambda name: len(classes[name].ancestors))
        closure = classes[thing.kind].ancestors.union(*(classes[finer].ancestors for finer, _ in thing.finer))
        referents.append(Referent(thing.kind, name, closure, thing.score, area))
    return referents


def salience(thing: Thing) -> float:
    return thing.score * ((thing.box[2] * thing.box[3]) ** 0.25 if thing.box else 0.6)


def _choose(scene_graph: SceneGraph) -> tuple[list[int], list[int]]:
    """The relations worth a triplet, and the things that get one of their own. The leading thing always does."""
    things = scene_graph.things
    labels = [(thing.kind, *(name for name, _ in thing.finer[:1])) for thing in things]

    def weight(relation: Relation) -> float:
        return relation.score * salience(things[relation.subject]) * salience(things[relation.object]) ** 0.5

    distinct: dict[tuple[object, ...], int] = {}
    for link, relation in sorted(enumerate(scene_graph.relations), key=lambda pair: -weight(pair[1])):
        distinct.setdefault((labels[relation.subject], relation.predicate, labels[relation.object]), link)
    links = list(distinct.values())[:MOST_RELATION_TRIPLETS]
    covered = {
        labels[end]
        for link in links
        for end in (scene_graph.relations[link].subject, scene_graph.relations[link].object)
    }
    alone: list[int] = []
    for thing in sorted(range(len(things)), key=lambda thing: -salience(things[thing])):
        if not alone or labels[thing] not in covered:
            alone.append(thing)
            covered.add(labels[thing])
    return links, alone[: MOST_TRIPLETS - len(links)]


def _scalars(score: float, thing: Thing | None = None, count: int = 0) -> list[float]:
    if thing is None or thing.box is None:
        return [2 * score, *[0.0] * 7]
    size = math.sqrt(thing.box[2] * thing.box[3])
    return [2 * score, 1.0, 4 * size, math.log(count), *(3.0 * (min(count, 4) == n) for n in (1, 2, 3, 4))]
