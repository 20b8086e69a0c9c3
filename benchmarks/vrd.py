"""The first paper's experiment on VRD, and predicate recall with true boxes. Trains on VRD's train split alone.

python -m benchmarks.vrd ../shared/data/train/vrd
"""

from __future__ import annotations

import argparse
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ingest.models.scene_graph.geometry import pair_geometry
from ingest.models.scene_graph.predicates import PairEncoder, PredicateModel
from ontology.contradictions import allows
from training.fitting import fast_math, fit
from training.photos import read_json
from training.relation_sets import class_named, extent, fractions, predicate_named, vrd_corners
from training.word_vectors import WordVectors


class Triples(NamedTuple):
    subjects: Tensor
    predicates: Tensor
    objects: Tensor
    geometry: Tensor

    def listed(self) -> list[tuple[int, int, int]]:
        return list(zip(self.subjects.tolist(), self.predicates.tolist(), self.objects.tolist(), strict=True))


def read_triples(path: Path) -> Triples:
    rows = []
    for triples in filter(None, read_json(path).values()):
        ends = [(end["category"], vrd_corners(end["bbox"])) for t in triples for end in (t["subject"], t["object"])]
        things = list(dict.fromkeys(ends))
        width, height = extent([box for _, box in things])
        kinds = torch.tensor([kind for kind, _ in things])
        boxes = torch.tensor([fractions(box, width, height) for _, box in things])
        s, o = torch.tensor([things.index(end) for end in ends]).view(-1, 2).T
        predicates = torch.tensor([triple["predicate"] for triple in triples])
        rows.append((kinds[s], predicates, kinds[o], pair_geometry(boxes, kinds, width / height)[s, o]))
    return Triples(*map(torch.cat, zip(*rows, strict=True)))


def by_pair(triples: Triples, predicates: int) -> tuple[Tensor, Tensor]:
    """As in the paper, duplicates go: each pair of classes, and the predicates ever seen between them."""
    pairs, places = torch.stack([triples.subjects, triples.objects], 1).unique(dim=0, return_inverse=True)
    return pairs, torch.zeros(len(pairs), predicates).index_put((places, triples.predicates), torch.tensor(1.0))


def paper_table(train: Triples, test: Triples, words: Tensor, objects: list[str], predicates: list[str]) -> None:
    (pairs, targets), (test_pairs, truth) = by_pair(train, len(predicates)), by_pair(test, len(predicates))
    unseen = ~(test_pairs[:, None] == pairs).all(-1).any(1)

    def allowed(subject: str, predicate: str, thing: str) -> bool:
        s, p, o = class_named(subject), predicate_named(predicate), class_named(thing)
        return not (s and p and o) or allows([s], p, [o])

    passes = torch.tensor([[allowed(objects[s], p, objects[o]) for p in predicates] for s, o in test_pairs.tolist()])
    print(f"{len(test_pairs)} test pairs, {int(unseen.sum())} unseen. Precision / recall / F1:\n")
    print("| Cell | Threshold | Filter | All pairs | Unseen pairs |\n|---|---|---|---|---|")
    for cell in (nn.LSTM, nn.GRU):
        torch.manual_seed(0)
        encoder = PairEncoder(words, len(predicates), cell)

        def loss(rows: Tensor, encoder: PairEncoder = encoder) -> Tensor:
            return F.binary_cross_entropy_with_logits(encoder.output(encoder(*pairs[rows].T)), targets[rows])

        fit(encoder.parameters(), loss, len(pairs), epochs=15, batch=64, rate=0.005)
        scores = encoder.output(encoder(*test_pairs.T)).sigmoid()
        for threshold in (0.05, 0.5):
            for filtered in (False, True):
                said = (scores > threshold) & (passes | (not filtered))
                figures = " | ".join(_scores(said[rows], truth[rows] > 0) for rows in (unseen | True, unseen))
                print(f"| {cell.__name__} | {threshold} | {'yes' if filtered else 'no'} | {figures} |")


def _scores(said: Tensor, truth: Tensor) -> str:
    right = (said & truth).sum()
    figures = (right / said.sum(), right / truth.sum(), 2 * right / (said.sum() + truth.sum()))
    return " / ".join(f"{100 * figure:.1f}" for figure in figures)


def recall_table(train: Triples, test: Triples, words: Tensor, predicates: int) -> None:
    known = set(train.listed())
    unseen = torch.tensor([triple not in known for triple in test.listed()])
    counts: dict[tuple[int, int], Counter[int]] = defaultdict(Counter)
    for s, p, o in train.listed():
        counts[s, o][p] += 1
    commonest = Counter(train.predicates.tolist())
    guesses = {
        "Frequency table": torch.tensor([(counts[s, o] or commonest).most_common(1)[0][0] for s, _, o in test.listed()])
    }

    torch.manual_seed(0)
    model = PredicateModel(words, predicates, context=1)

    def logits(triples: Triples, rows: Tensor) -> tuple[Tensor, Tensor]:
        states = model.encoder(triples.subjects[rows], triples.objects[rows])
        noisy = triples.geometry[rows] + 0.1 * model.training * torch.randn(len(rows), triples.geometry.shape[1])
        states = F.dropout(states, 0.2, model.training)
        return model.by_words(states), model.by_boxes(states, noisy, torch.zeros(len(rows), 1))

    def loss(rows: Tensor) -> Tensor:
        with fast_math():
            by_words, by_boxes = logits(train, rows)
        truth = train.predicates[rows]
        return F.cross_entropy(by_boxes.float(), truth) + 0.3 * F.cross_entropy(by_words.float(), truth)

    fit(model.parameters(), loss, len(train.subjects), epochs=10, batch=256, rate=0.005, decay=0.1)
    model.eval()
    for name, scores in zip(
        ("LSTM, words only", "LSTM with geometry"), logits(test, torch.arange(len(unseen))), strict=True
    ):
        guesses[name] = scores.argmax(1)
    print(f"\nOne guess a pair, {len(unseen)} test triples, {int(unseen.sum())} unseen:\n")
    print("| Model | Recall | Unseen triples |\n|---|---|---|")
    for name, guess in guesses.items():
        right = (guess == test.predicates).float()
        print(f"| {name} | {100 * right.mean():.1f} | {100 * right[unseen].mean():.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vrd", type=Path)
    folder = parser.parse_args().vrd
    objects, predicates = (read_json(folder / f"{name}.json") for name in ("objects", "predicates"))
    train, test = (read_triples(folder / f"annotations_{split}.json") for split in ("train", "test"))
    with tempfile.TemporaryDirectory() as scratch:
        words = WordVectors(Path(scratch)).minilm(objects)
    paper_table(train, test, words, objects, predicates)
    recall_table(train, test, words, len(predicates))


if __name__ == "__main__":
    main()
