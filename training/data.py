"""Everything that training reads, each part prepared once and kept in the cache folder."""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import cached_property
from itertools import chain
from pathlib import Path

import torch

from ingest.models.backbones.backend_choice import choose_backend
from ingest.models.backbones.pretrained_weights import PretrainedWeights
from ingest.models.backbones.siglip import AttentionPool
from ingest.models.pretrained import SIGLIP, ModelStore
from ingest.models.scene_graph.detections import DetectedRegions, Regions
from training import relation_sets as sets
from training.entities import DescribedPhoto, from_plain_captions, read_entities
from training.feature_cache import FeatureCache
from training.fit_predicates import Pairs, boxed_pairs, word_pairs
from training.fitting import remembered
from training.photos import TrainingPhoto, coco_photos, flickr_photos, read_json
from training.word_vectors import WordVectors


class TrainingData:
    """The training sets in a folder, and what is derived from them."""

    def __init__(self, folder: Path, coco_pixels: Path, cache: Path) -> None:
        cache.mkdir(parents=True, exist_ok=True)
        self.folder, self.cache = folder, cache
        self.features = FeatureCache(cache)
        self.vectors = WordVectors(cache)
        self._coco_pixels = coco_pixels

    @cached_property
    def photos(self) -> list[TrainingPhoto]:
        """Flickr8k's test split is left out: it is for evaluation."""
        photos = flickr_photos(self.folder) + coco_photos(self.folder, self._coco_pixels)
        return [photo for photo in photos if photo.split != "test"]

    @cached_property
    def entities(self) -> dict[str, DescribedPhoto]:
        return remembered(self.cache / "entities.pt", lambda: read_entities(self.folder))

    @cached_property
    def coco_captions(self) -> dict[str, DescribedPhoto]:
        return remembered(self.cache / "coco-captions.pt", lambda: sets.coco_captions(self.folder))

    @cached_property
    def descriptions(self) -> dict[str, DescribedPhoto]:
        """What people said of each photo that has pixels and captions, by its key."""
        return remembered(self.cache / "descriptions.pt", self._describe)

    @cached_property
    def coco_boxes(self) -> dict[str, list[list[float]]]:
        return {f"coco/{n}": boxes for n, boxes in read_json(self.folder / "coco_boxes.json.xz")["images"].items()}

    @cached_property
    def relation_labels(self) -> tuple[Pairs, Pairs, Counter[tuple[str, str, str]]]:
        """Pairs with boxes, pairs of words, and how often each triple was seen."""
        return remembered(self.cache / "relation-labels.pt", self._gather_relations)

    def regions(self, key: str) -> Regions:
        return Regions(self.features[key], self.pool)

    def _detections_in(self, name: str, keys: list[str]) -> dict[str, DetectedRegions]:
        return remembered(self.cache / f"detections-{name}.pt", lambda: {k: self.regions(k).detect() for k in keys})

    @cached_property
    def detections(self) -> dict[str, DetectedRegions]:
        keys = [photo.key for photo in self.photos]
        parts = [self._detections_in(name, [k for k in keys if k.startswith(name)]) for name in ("flickr", "coco")]
        return parts[0] | parts[1]

    @cached_property
    def pool(self) -> AttentionPool:
        return AttentionPool(PretrainedWeights(ModelStore().file(SIGLIP)), choose_backend("cpu"))

    def _describe(self) -> dict[str, DescribedPhoto]:
        plain = defaultdict(list)
        for line in (self.folder / "flickr8k" / "Flickr8k.token.txt").read_text(encoding="utf-8").splitlines():
            name, caption = line.split("\t")
            plain[name.partition(".")[0]].append(caption)
        described = {}
        for photo in self.photos:
            source, name = photo.key.split("/")
            if source == "flickr":
                described[photo.key] = self.entities.get(name.split("_")[0]) or from_plain_captions(plain[name])
            elif name in self.coco_captions:
                described[photo.key] = self.coco_captions[name]
        return described

    def _gather_relations(self) -> tuple[Pairs, Pairs, Counter[tuple[str, str, str]]]:
        torch.manual_seed(0)
        data = self.folder
        boxed = list(chain(sets.vcoco(data), sets.hico(data), sets.vrd(data), sets.visual_genome(data)))
        worded = [
            *sets.captions("flickr", self.entities.values()),
            *sets.captions("coco", self.coco_captions.values()),
            *sets.factual(data),
        ]
        counts = Counter(t for p in boxed + worded for t in {(p.kinds[s], name, p.kinds[o]) for s, name, o in p.links})
        counts.update({triple: count // 8 for triple, count in sets.genome_counts(data).items()})
        with_boxes = boxed_pairs(
            chain(boxed, sets.boxed_captions(self.entities.values())), sets.labelled_predicates(data)
        )
        return with_boxes, word_pairs(boxed + worded), counts
