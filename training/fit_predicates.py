"""Trains the predicate model on boxes and words. It needs no pixels."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ingest.models.scene_graph.geometry import TOUCHING, pair_geometry
from ingest.models.scene_graph.label_ids import label_ids
from ingest.models.scene_graph.predicates import PredicateModel
from training.fitting import fast_math, fit
from training.relation_sets import LabelledPhoto

SOURCES = ("vcoco", "hico", "vrd", "genome", "entities", "flickr", "coco", "factual")
Scopes = Mapping[str, Mapping[str | None, set[str]]]


class Pairs(NamedTuple):
    """Ordered pairs of things, related or not."""

    sources: Tensor
    subjects: Tensor
    objects: Tensor
    targets: Tensor
    weights: Tensor
    geometry: Tensor
    context: Tensor


def _targets(photo: LabelledPhoto) -> Tensor:
    predicates = label_ids().predicates
    targets = torch.zeros(len(photo.kinds), len(photo.kinds), len(predicates), dtype=torch.bool)
    for subject, name, thing in photo.links:
        if name in predicates.number:
            targets[subject, thing] |= predicates.is_a[predicates.number[name]]
        if name in {"nextTo", "fights"}:
            targets[thing, subject, predicates.number[name]] = True
    return targets


def boxed_pairs(photos: Iterable[LabelledPhoto], scopes: Scopes) -> Pairs:
    """Every related pair, and a weighted sample of the rest: the true negatives."""
    classes = label_ids().classes
    rows = []
    for photo in photos:
        if len(photo.boxes) < 2 or not (photo.links or photo.source in scopes):
            continue
        kinds = torch.tensor([classes.number[kind] for kind in photo.kinds])
        is_detected = kinds[:, None] == label_ids().detected
        boxed = is_detected.any(1)
        targets = _targets(photo)
        geometry = pair_geometry(torch.tensor(photo.boxes).clamp(0, 1), kinds, photo.aspect)
        touching = geometry[..., TOUCHING]
        chance = torch.where(boxed[:, None] & boxed, 0.12 + 0.5 * touching, 0.04)
        chance = torch.where(targets.any(-1), 1.0, chance).fill_diagonal_(0)
        if photo.source in scopes:
            chance[kinds != classes.number["Person"]] = 0
        s, o = (torch.rand_like(chance) < chance).nonzero().T
        # Pairs that the detector can give matter most.
        weights = torch.where(boxed[s] & boxed[o], 1.0, 0.3) / chance[s, o]
        source = torch.full_like(s, SOURCES.index(photo.source))
        context = is_detected.any(0).expand(len(s), -1)
        rows.append(Pairs(source, kinds[s], kinds[o], targets[s, o], weights, geometry[s, o].half(), context))
    return Pairs(*map(torch.cat, zip(*rows, strict=True)))


def word_pairs(photos: Iterable[LabelledPhoto]) -> Pairs:
    """For each two classes in one photo, how often each predicate joins them."""
    classes, predicates = label_ids().classes, label_ids().predicates
    together: Counter[tuple[int, int, int]] = Counter()
    related: dict[tuple[int, int, int], Counter[int]] = defaultdict(Counter)
    for photo in photos:
        source, kinds = SOURCES.index(photo.source), [classes.number[kind] for kind in photo.kinds]
        together.update((source, s, o) for s in set(kinds) for o in set(kinds) if s != o or kinds.count(s) > 1)
        named = [(kinds[s], predicates.number[p], kinds[o]) for s, p, o in photo.links if p in predicates.number]
        implied = {(s, above, o) for s, p, o in named for above in predicates.ancestors[p]}
        for s, p, o in implied:
            related[source, s, o][p] += 1
    keys = sorted(together)
    targets = torch.zeros(len(keys), len(predicates))
    for row, key in enumerate(keys):
        for predicate, count in related.get(key, {}).items():
            targets[row, predicate] = count / together[key]
    weights = torch.tensor([together[key] for key in keys]).sqrt()
    sources, subjects, objects = torch.tensor(keys).T
    return Pairs(sources, subjects, objects, targets, weights, torch.empty(0), torch.empty(0))


def _labelled(scopes: Scopes) -> Tensor:
    """(source, object, predicate): whether a missing label means no. Each set labels only its own predicates."""
    classes, predicates = label_ids().classes, label_ids().predicates
    labelled = torch.ones(len(SOURCES), len(classes), len(predicates), dtype=torch.bool)
    for source, by_object in scopes.items():
        labelled[SOURCES.index(source)] = False
        for kind, names in by_object.items():
            objects = slice(None) if kind is None else classes.number[kind]
            labelled[SOURCES.index(source), objects, [predicates.number[name] for name in names - {"relatedTo"}]] = True
    return labelled


def fit_predicates(boxed: Pairs, worded: Pairs, scopes: Scopes, words: Tensor, epochs: int = 12) -> PredicateModel:
    torch.manual_seed(0)
    count = len(label_ids().predicates)
    model = PredicateModel(words, count)
    nn.init.constant_(model.encoder.output.bias, -5)
    labelled = _labelled(scopes)
    # Biases for the relations that each source leaves unlabelled, with boxes and without.
    # V-COCO, which is complete, is the zero.
    source_bias = nn.Parameter(torch.zeros(2, len(SOURCES), 1))
    predicate_bias = nn.Parameter(torch.zeros(2, len(SOURCES), count))
    incomplete = (torch.arange(len(SOURCES)) > 0)[:, None]
    uses_predicate = torch.zeros(len(SOURCES), count).index_add(0, boxed.sources, boxed.targets.float())
    uses_predicate = uses_predicate.index_add(0, worded.sources, worded.targets) > 0
    labelled &= uses_predicate[:, None]

    def error(pairs: Pairs, rows: Tensor, logits: Tensor, mode: int) -> Tensor:
        sources = pairs.sources[rows]
        logits = logits.float() + ((3 * source_bias[mode] + predicate_bias[mode]) * incomplete)[sources]
        weights = labelled[sources, pairs.objects[rows]] * pairs.weights[rows, None]
        return F.binary_cross_entropy_with_logits(
            logits, pairs.targets[rows].float(), weights, reduction="sum"
        )  # Eq. 7.

    def loss(rows: Tensor) -> Tensor:
        word_rows = torch.randint(len(worded.sources), (len(rows) // 4,))
        context = boxed.context[rows] * (torch.rand(len(rows), 80) > 0.2)
        geometry = boxed.geometry[rows].float()
        with fast_math():
            states = model.encoder(boxed.subjects[rows], boxed.objects[rows])
            with_boxes = model.by_boxes(states, geometry + 0.06 * torch.randn_like(geometry), context.float())
            without = model.by_words(model.encoder(worded.subjects[word_rows], worded.objects[word_rows]))
        errors = error(boxed, rows, with_boxes, 0) + 2 * error(worded, word_rows, without, 1)
        return errors / len(rows) + 1e-4 * predicate_bias.square().sum()

    groups = [{"params": model.parameters()}, {"params": [source_bias, predicate_bias], "weight_decay": 0.0}]
    fit(groups, loss, len(boxed.sources), epochs=epochs, batch=1024, rate=4e-3, decay=0.05)
    return model.eval()
