"""Trains the relation scorer on what captions say of the photos."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ingest.models.scene_graph.candidates import candidate_things
from ingest.models.scene_graph.label_ids import label_ids
from ingest.models.scene_graph.predicates import PredicateModel
from ingest.models.scene_graph.relation_scorer import (
    KNOWN_TRIPLES,
    Proposals,
    RelationScorer,
    best_of_group,
    propose,
    triple_keys,
)
from ingest.models.scene_graph.tagger import ClassEmbeddings, Tagger
from ontology.contradictions import allows
from training.data import TrainingData
from training.fit_tagger import entity_boxes
from training.fitting import fit
from training.relation_sets import detected_as


class ScorerExample(NamedTuple):
    """One photo's proposals, labelled by its captions."""

    proposals: Proposals
    photo: Tensor
    subjects: Tensor
    """The region embeddings that `proposals.subjects` point into."""
    groups: Tensor
    """Proposals that differ only in which man or which ball share a group. Groups are numbered from 0."""
    stated: Tensor
    """For each group, whether a caption states it."""
    meant: Tensor
    """For each proposal, whether it has the very boxes that the caption meant."""


def untrained_scorer(data: TrainingData) -> RelationScorer:
    """Untrained, but with its known triples and their sentences in place."""
    classes, predicates = label_ids().classes, label_ids().predicates
    counts = data.relation_labels[2].copy()
    for (s, p, o), count in data.relation_labels[2].items():
        # Whoever stands in the water is in the water.
        for above in (
            {"in", "on"} & predicates.terms[predicates.number[p]].ancestors - {p} if p in predicates.number else ()
        ):
            counts[s, above, o] += count
    usable = [(s, p, o) for s, p, o in counts if p in predicates.number and allows([s], p, [o])]
    # Albums are of people and pets, so their triples count double.
    usable.sort(key=lambda t: (-counts[t] * (2 if t[0] in {"Person", "Dog", "Cat"} else 1), t))
    named = usable[:KNOWN_TRIPLES]
    keys = triple_keys(
        torch.tensor([(classes.number[s], predicates.number[p], classes.number[o]) for s, p, o in named])
    )
    torch.manual_seed(0)
    scorer = RelationScorer(len(named))
    scorer.known.copy_(keys.sort().values)
    scorer.sentences[:-1] = data.vectors.triple_embeddings(named)[keys.argsort()]
    return scorer


@torch.no_grad()
def make_example(
    data: TrainingData, key: str, tagger: Tagger, model: PredicateModel, scorer: RelationScorer, tags: Tensor
) -> ScorerExample:
    classes, predicates = label_ids().classes, label_ids().predicates
    detections, said = data.detections[key], data.descriptions[key]
    candidates = candidate_things(tagger, detections, tags)
    proposals = propose(model, scorer, tagger.class_embeddings, data.regions(key), detections, tags, candidates)
    shown = {
        entity: F.pad(boxes[candidates.detections], (0, len(candidates.kinds)))
        for entity, boxes in entity_boxes(detections, said).items()
    }
    stated, meant = (torch.zeros(len(proposals.triples), dtype=torch.bool) for _ in range(2))
    for subject, predicate, thing in said.links:
        if subject.kind in classes.number and thing.kind in classes.number and predicate in predicates.number:
            s, p, o = proposals.triples.T
            fits = predicates.is_a[predicates.number[predicate], p]
            for entity, kinds in ((subject, s), (thing, o)):
                named = [classes.number[entity.kind], classes.number[detected_as(entity.kind)]]
                fits &= classes.is_a[named].any(0)[kinds]
            stated |= fits
            if subject.id in shown:
                right_object = shown.get(thing.id, shown[subject.id] | True)[proposals.objects]
                right_object |= ~candidates.boxed[proposals.objects]
                meant |= fits & shown[subject.id][proposals.subjects] & right_object
    names, groups = triple_keys(proposals.triples).unique(return_inverse=True)
    by_group = torch.zeros(len(names), dtype=torch.bool).index_put((groups,), stated)
    used, subjects = proposals.subjects.unique(return_inverse=True)
    proposals = proposals._replace(subjects=subjects, features=proposals.features.half())
    return ScorerExample(proposals, detections.embedding, candidates.regions[used].half(), groups, by_group, meant)


def _batched(examples: Sequence[ScorerExample]) -> ScorerExample:
    sizes = torch.tensor([(len(e.subjects), len(e.stated), len(e.groups)) for e in examples])
    starts = (sizes.cumsum(0) - sizes).repeat_interleave(sizes[:, 2], 0)
    proposals = Proposals(*map(torch.cat, zip(*(e.proposals for e in examples), strict=True)))
    photo, subjects, groups, stated, meant = list(zip(*examples, strict=True))[1:]
    return ScorerExample(
        proposals._replace(subjects=proposals.subjects + starts[:, 0], features=proposals.features.float()),
        torch.stack(photo).repeat_interleave(sizes[:, 0], 0),
        torch.cat(subjects).float(),
        torch.cat(groups) + starts[:, 1],
        torch.cat(stated),
        torch.cat(meant),
    )


def caption_loss(
    scorer: RelationScorer, class_embeddings: ClassEmbeddings, examples: Sequence[ScorerExample]
) -> tuple[Tensor, Tensor]:
    """Per photo: the loss for what captions state, and for whom they state it of."""
    batch = _batched(examples)
    logits = scorer(
        scorer.heads(class_embeddings), scorer.view(class_embeddings, batch.photo, batch.subjects), batch.proposals
    )
    peak = best_of_group(logits.detach(), batch.groups)
    odds = (logits - peak).exp()
    empty = logits.new_zeros(len(batch.stated))
    total, of_meant = (empty.index_add(0, batch.groups, part) for part in (odds, odds * batch.meant))
    group_logits = total.log() + empty.index_put((batch.groups,), peak)
    what = F.binary_cross_entropy_with_logits(group_logits, batch.stated.float(), reduction="sum")
    whom = (total[of_meant > 0] / of_meant[of_meant > 0]).log().sum()
    return what / len(examples), whom / len(examples)


def fit_relation_scorer(
    scorer: RelationScorer,
    class_embeddings: ClassEmbeddings,
    examples: Mapping[str, ScorerExample],
    epochs: int = 4,
    decay: float = 1.0,
) -> RelationScorer:
    torch.manual_seed(0)
    listed = list(examples.values())
    nn.init.zeros_(scorer.from_sentence.weight)
    nn.init.zeros_(scorer.from_object.weight)
    nn.init.constant_(scorer.linear.bias, -2)

    def loss(rows: Tensor) -> Tensor:
        what, whom = caption_loss(scorer, class_embeddings, [listed[row] for row in rows.tolist()])
        return what + whom

    scalar = [*scorer.linear.parameters(), *scorer.mlp.parameters()]
    visual = [p for p in scorer.parameters() if all(p is not other for other in scalar)]
    groups = [{"params": visual, "weight_decay": decay}, {"params": scalar, "lr": 0.02}]
    scorer.train()
    fit(groups, loss, len(listed), epochs=epochs, batch=64, rate=2e-3)
    return scorer.eval().requires_grad_(False)
