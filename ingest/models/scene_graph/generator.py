"""Runs the tagger and the predicate model over one photo's feature maps."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor

from ingest.models.backbones.backend import Backend
from ingest.models.backbones.networks import FeatureMaps
from ingest.models.backbones.pretrained_weights import PretrainedWeights
from ingest.models.backbones.siglip import AttentionPool
from ingest.models.pretrained import SIGLIP, WEIGHTS, ModelStore
from ingest.models.scene_graph import geometry
from ingest.models.scene_graph.assembly import Scores, assemble
from ingest.models.scene_graph.calibration import RelationCalibrator
from ingest.models.scene_graph.candidates import CandidateThings, candidate_things
from ingest.models.scene_graph.detections import DetectedRegions, Regions
from ingest.models.scene_graph.label_ids import label_ids
from ingest.models.scene_graph.predicates import WORD_SIZE, PredicateModel
from ingest.models.scene_graph.relation_scorer import KNOWN_TRIPLES, Proposals, RelationScorer, propose
from ingest.models.scene_graph.result import SceneGraph
from ingest.models.scene_graph.tagger import Tagger
from ingest.models.weight_files import load_labelled

TAGGER_FILE = WEIGHTS / "tagger.safetensors"
LSTM_FILE = WEIGHTS / "predicates-lstm.safetensors"
SCORER_FILE = WEIGHTS / "predicates-scorer.safetensors"
CALIBRATOR_FILE = WEIGHTS / "predicates-calibrator.safetensors"


def load_tagger() -> Tagger:
    return load_labelled(Tagger(), TAGGER_FILE)


def load_lstm() -> PredicateModel:
    blank = PredicateModel(torch.zeros(len(label_ids().classes), WORD_SIZE), len(label_ids().predicates))
    return load_labelled(blank, LSTM_FILE)


class RelationPrediction(NamedTuple):
    """A photo's tag logits, candidate things and proposed relations, before calibration."""

    tags: Tensor
    candidates: CandidateThings
    proposals: Proposals
    stated: Tensor
    """For each proposal, the logit that a caption would state it."""


class RelationPredictor:
    """The tagger, the LSTM and the relation scorer. They are small, so they run on the CPU on every machine."""

    def __init__(self) -> None:
        self.tagger, self._lstm = load_tagger(), load_lstm()
        self._scorer = load_labelled(RelationScorer(KNOWN_TRIPLES), SCORER_FILE)
        self._heads = self._scorer.heads(self.tagger.class_embeddings)

    def __call__(self, regions: Regions, detections: DetectedRegions) -> RelationPrediction:
        class_embeddings, tags = self.tagger.class_embeddings, self.tagger.tags(detections)
        candidates = candidate_things(self.tagger, detections, tags)
        proposals = propose(self._lstm, self._scorer, class_embeddings, regions, detections, tags, candidates)
        views = self._scorer.view(class_embeddings, detections.embedding, candidates.regions)
        return RelationPrediction(tags, candidates, proposals, self._scorer(self._heads, views, proposals))


class SceneGraphGenerator:
    """Turns one photo's feature maps into its scene graph."""

    def __init__(self, models: ModelStore, backend: Backend) -> None:
        self.pool = AttentionPool(PretrainedWeights(models.file(SIGLIP)), backend)
        self._predict = RelationPredictor()
        self._calibrator = load_labelled(RelationCalibrator(), CALIBRATOR_FILE)

    @torch.inference_mode()
    def __call__(self, maps: FeatureMaps) -> SceneGraph:
        regions = Regions(maps, self.pool)
        detections = regions.detect()
        tags, candidates, proposals, stated = self._predict(regions, detections)
        tagger = self._predict.tagger
        present = tagger.presence(detections, tags)
        finer = tagger.finer_classes(detections, tags)[candidates.detections].sigmoid()
        graph = assemble(candidates, proposals, Scores(present, finer, self._calibrator(stated, proposals).sigmoid()))

        boxes, boxed = candidates.boxes[graph.candidates], candidates.boxed[graph.candidates]
        s, o = torch.tensor([(r.subject, r.object) for r in graph.relations], dtype=torch.long).view(-1, 2).T
        unions = geometry.union_box(boxes[s], boxes[o])
        of_unions = detections.embedding.repeat(len(s), 1)
        if (both := boxed[s] & boxed[o]).any():
            of_unions[both] = regions.embed(unions[both])
        return SceneGraph(
            things=graph.things,
            relations=graph.relations,
            contradictions=graph.contradictions,
            hints=graph.hints,
            tags=present,
            embedding=detections.embedding,
            pooled=detections.pooled,
            thing_features=torch.cat([candidates.regions[graph.candidates], regions.average(boxes)], 1),
            relation_features=torch.cat([of_unions, regions.average(unions)], 1),
        )
