"""Calibrates relation scores: a handful of numbers, fitted on a search set whose labels are complete."""

from __future__ import annotations

from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from benchmarks.measures import read_queries
from ingest.models.scene_graph.calibration import RelationCalibrator
from ingest.models.scene_graph.generator import EvidenceReader
from ingest.models.scene_graph.label_ids import terms
from ingest.models.scene_graph.relation_scorer import Proposals
from training.corpus import Corpus
from training.photos import TrainingPhoto
from training.phrases import triple_of


def search_photos(search_set: Path) -> list[TrainingPhoto]:
    paths = sorted((search_set / "photos").iterdir())
    return [TrainingPhoto(f"{search_set.name}/{path.stem}", "calibration", path, None) for path in paths]


def answering(proposals: Proposals, triple: tuple[str, str, str]) -> Tensor:
    """Which proposals would make a photo match a triple."""
    numberings = (terms().classes, terms().predicates, terms().classes)
    parts = zip(numberings, proposals.triples.T, triple, strict=True)
    return torch.stack([numbered.is_a[column, numbered.number[name]] for numbered, column, name in parts]).all(0)


def fit_verdict(corpus: Corpus, search_set: Path) -> RelationCalibrator:
    weigh, photos = EvidenceReader(), search_photos(search_set)
    queries = [(query, triple_of(query.text)) for query in read_queries(search_set)]
    chosen, stated, truths = [], [], []
    for photo in photos:
        regions = corpus.regions(photo.key)
        weighed = weigh(regions, regions.observe())
        for query, triple in queries:
            rows = answering(weighed.proposals, triple) & (weighed.proposals.clue("boxed") > 0)
            if rows.any():
                chosen.append(Proposals(*(column[rows] for column in weighed.proposals)))
                stated.append(weighed.stated[rows])
                truths.append(float(photo.path.name in query.relevant))
    groups = torch.arange(len(stated)).repeat_interleave(torch.tensor([len(logits) for logits in stated]))
    proposals, logits = Proposals(*map(torch.cat, zip(*chosen, strict=True))), torch.cat(stated)

    verdict = RelationCalibrator()
    torch.nn.init.constant_(verdict.between_boxes.weight, 0.3)
    torch.nn.init.zeros_(verdict.between_boxes.bias)
    optimiser = torch.optim.Adam(verdict.parameters(), 0.03)
    for _ in range(400):
        # A photo is judged by its best pair, as search judges it.
        best = torch.full((len(truths),), -99.0).scatter_reduce(0, groups, verdict(logits, proposals), "amax")
        optimiser.zero_grad()
        F.binary_cross_entropy_with_logits(best, torch.tensor(truths)).backward()
        optimiser.step()
    return verdict
