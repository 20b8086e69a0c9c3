"""Calibrates relation scores: a handful of numbers, fitted on a search set whose labels are complete."""

from __future__ import annotations

from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from ingest.models.scene_graph.calibration import RelationCalibrator
from ingest.models.scene_graph.generator import RelationPredictor
from ingest.models.scene_graph.label_ids import label_ids
from ingest.models.scene_graph.relation_scorer import Proposals
from training.data import TrainingData
from training.photos import TrainingPhoto, read_json
from training.phrases import triple_of


def search_photos(search_set: Path) -> list[TrainingPhoto]:
    paths = sorted((search_set / "photos").iterdir())
    return [TrainingPhoto(f"{search_set.name}/{path.stem}", "calibration", path, None) for path in paths]


def answering(proposals: Proposals, triple: tuple[str, str, str]) -> Tensor:
    """Which proposals would make a photo match a triple."""
    numberings = (label_ids().classes, label_ids().predicates, label_ids().classes)
    parts = zip(numberings, proposals.triples.T, triple, strict=True)
    return torch.stack([numbered.is_a[column, numbered.number[name]] for numbered, column, name in parts]).all(0)


def fit_calibrator(data: TrainingData, search_set: Path) -> RelationCalibrator:
    predict, photos = RelationPredictor(), search_photos(search_set)
    queries = [(triple_of(query["query"]), query["relevant"]) for query in read_json(search_set / "queries.json")]
    chosen, stated, truths = [], [], []
    for photo in photos:
        regions = data.regions(photo.key)
        prediction = predict(regions, regions.detect())
        for triple, relevant in queries:
            rows = answering(prediction.proposals, triple) & (prediction.proposals.feature("boxed") > 0)
            if rows.any():
                chosen.append(Proposals(*(column[rows] for column in prediction.proposals)))
                stated.append(prediction.stated[rows])
                truths.append(float(photo.path.name in relevant))
    groups = torch.arange(len(stated)).repeat_interleave(torch.tensor([len(logits) for logits in stated]))
    proposals, logits = Proposals(*map(torch.cat, zip(*chosen, strict=True))), torch.cat(stated)

    calibrator = RelationCalibrator()
    torch.nn.init.constant_(calibrator.between_boxes.weight, 0.3)
    torch.nn.init.zeros_(calibrator.between_boxes.bias)
    optimiser = torch.optim.Adam(calibrator.parameters(), 0.03)
    for _ in range(400):
        # A photo is judged by its best pair, as search judges it.
        best = torch.full((len(truths),), -99.0).scatter_reduce(0, groups, calibrator(logits, proposals), "amax")
        optimiser.zero_grad()
        F.binary_cross_entropy_with_logits(best, torch.tensor(truths)).backward()
        optimiser.step()
    return calibrator
