"""Runs the tagger and the predicate model over one photo's feature maps."""

from __future__ import annotations

from typing import NamedTuple, TypeVar

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from ingest.models.backbones.backend import Backend
from ingest.models.backbones.checkpoint import Checkpoint
from ingest.models.backbones.networks import FeatureMaps
from ingest.models.backbones.siglip import AttentionPool
from ingest.models.pretrained import SIGLIP, WEIGHTS, ModelStore
from ingest.models.scene_graph import geometry
from ingest.models.scene_graph.assembly import Scores, assemble
from ingest.models.scene_graph.calibration import RelationCalibrator
from ingest.models.scene_graph.candidates import CandidateThings, gather_cast
from ingest.models.scene_graph.detections import DetectedRegions, Regions
from ingest.models.scene_graph.label_ids import terms
from ingest.models.scene_graph.predicates import WORD_SIZE, PredicateModel
from ingest.models.scene_graph.relation_scorer import KNOWN_TRIPLES, Proposals, RelationEvidence, propose
from ingest.models.scene_graph.result import SceneGraph
from ingest.models.scene_graph.tagger import Tagger

TAGGER_FILE = WEIGHTS / "tagger.safetensors"
LSTM_FILE = WEIGHTS / "predicates-lstm.safetensors"
EVIDENCE_FILE = WEIGHTS / "predicates-evidence.safetensors"
VERDICT_FILE = WEIGHTS / "predicates-verdict.safetensors"

Model = TypeVar("Model", bound=nn.Module)


def load_tagger() -> Tagger:
    return _ready(Tagger(), load_file(TAGGER_FILE))


def load_lstm() -> PredicateModel:
    blank = PredicateModel(torch.zeros(len(terms().classes), WORD_SIZE), len(terms().predicates))
    return _ready(blank, load_file(LSTM_FILE))


def _ready(model: Model, weights: dict[str, Tensor]) -> Model:
    model.load_state_dict(weights)
    return model.eval().requires_grad_(False)


class Weighed(NamedTuple):
    tags: Tensor
    cast: CandidateThings
    proposals: Proposals
    stated: Tensor


class EvidenceReader:
    """Everything up to the verdict. These models are small, so they run on the CPU on every machine."""

    def __init__(self) -> None:
        self.tagger, self._lstm = load_tagger(), load_lstm()
        self._evidence = _ready(RelationEvidence(KNOWN_TRIPLES), load_file(EVIDENCE_FILE))
        self._heads = self._evidence.heads(self.tagger.looks)

    def __call__(self, regions: Regions, seen: DetectedRegions) -> Weighed:
        looks, tags = self.tagger.looks, self.tagger.tags(seen)
        cast = gather_cast(self.tagger, seen, tags)
        proposals = propose(self._lstm, self._evidence, looks, regions, seen, tags, cast)
        views = self._evidence.view(looks, seen.embedding, cast.regions)
        return Weighed(tags, cast, proposals, self._evidence(self._heads, views, proposals))


class SceneGraphGenerator:
    def __init__(self, models: ModelStore, backend: Backend) -> None:
        self._pool = AttentionPool(Checkpoint(models.file(SIGLIP)), backend)
        self._weigh = EvidenceReader()
        self._verdict = _ready(RelationCalibrator(), load_file(VERDICT_FILE))

    @torch.inference_mode()
    def __call__(self, maps: FeatureMaps) -> SceneGraph:
        regions = Regions(maps, self._pool)
        seen = regions.observe()
        tags, cast, proposals, stated = self._weigh(regions, seen)
        tagger = self._weigh.tagger
        present, finer = tagger.presence(seen, tags), tagger.finer_classes(seen, tags)[cast.detections]
        graph = assemble(cast, proposals, Scores(present, finer.sigmoid(), self._verdict(stated, proposals).sigmoid()))

        boxes, boxed = cast.boxes[graph.members], cast.boxed[graph.members]
        s, o = torch.tensor([(r.subject, r.object) for r in graph.relations], dtype=torch.long).view(-1, 2).T
        unions = geometry.union_box(boxes[s], boxes[o])
        of_unions = seen.embedding.repeat(len(s), 1)
        if (both := boxed[s] & boxed[o]).any():
            of_unions[both] = regions.embed(unions[both])
        return SceneGraph(
            things=graph.things,
            relations=graph.relations,
            contradictions=graph.contradictions,
            hints=graph.hints,
            tags=present,
            embedding=seen.embedding,
            pooled=seen.pooled,
            thing_features=torch.cat([cast.regions[graph.members], regions.average(boxes)], 1),
            relation_features=torch.cat([of_unions, regions.average(unions)], 1),
        )
