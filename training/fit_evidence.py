"""Trains the visual evidence for relations on what captions say of the photos."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ingest.models.scene_graph.candidates import gather_cast
from ingest.models.scene_graph.label_ids import terms
from ingest.models.scene_graph.predicates import PredicateModel
from ingest.models.scene_graph.relation_scorer import (
    KNOWN_TRIPLES,
    Proposals,
    RelationEvidence,
    best_of_group,
    propose,
    triple_keys,
)
from ingest.models.scene_graph.tagger import ClassEmbeddings, Tagger
from ontology.contradictions import allows
from training.corpus import Corpus
from training.fit_tagger import entity_boxes
from training.fitting import fit
from training.relation_sets import detected_as


class Example(NamedTuple):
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


def blank_evidence(corpus: Corpus) -> RelationEvidence:
    """Untrained, but with its known triples and their sentences in place."""
    classes, predicates = terms().classes, terms().predicates
    counts = corpus.relation_labels[2].copy()
    for (s, p, o), count in corpus.relation_labels[2].items():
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
    evidence = RelationEvidence(len(named))
    evidence.known.copy_(keys.sort().values)
    evidence.sentences[:-1] = corpus.vectors.triple_looks(named)[keys.argsort()]
    return evidence


@torch.no_grad()
def make_example(
    corpus: Corpus, key: str, tagger: Tagger, model: PredicateModel, evidence: RelationEvidence, tags: Tensor
) -> Example:
    classes, predicates = terms().classes, terms().predicates
    seen, said = corpus.observed[key], corpus.descriptions[key]
    cast = gather_cast(tagger, seen, tags)
    proposals = propose(model, evidence, tagger.looks, corpus.regions(key), seen, tags, cast)
    shown = {
        entity: F.pad(boxes[cast.detections], (0, len(cast.kinds)))
        for entity, boxes in entity_boxes(seen, said).items()
    }
    stated, meant = (torch.zeros(len(proposals.triples), dtype=torch.bool) for _ in range(2))
    for subject, predicate, thing in said.links:
        if subject.kind in classes.number and thing.kind in classes.number and predicate in predicates.number:
            s, p, o = proposals.triples.T
            fits = predicates.is_a[predicates.number[predicate], p]
            for entity, kinds in ((subject, s), (thing, o)):
                fits &= classes.is_a[[classes.number[entity.kind], classes.number[detected_as(entity.kind)]]].any(0)[
                    kinds
                ]
            stated |= fits
            if subject.id in shown:
                right_object = shown.get(thing.id, shown[subject.id] | True)[proposals.objects]
                meant |= fits & shown[subject.id][proposals.subjects] & (right_object | ~cast.boxed[proposals.objects])
    names, groups = triple_keys(proposals.triples).unique(return_inverse=True)
    by_group = torch.zeros(len(names), dtype=torch.bool).index_put((groups,), stated)
    used, subjects = proposals.subjects.unique(return_inverse=True)
    proposals = proposals._replace(subjects=subjects, clues=proposals.clues.half())
    return Example(proposals, seen.embedding, cast.regions[used].half(), groups, by_group, meant)


def _batched(examples: Sequence[Example]) -> Example:
    sizes = torch.tensor([(len(e.subjects), len(e.stated), len(e.groups)) for e in examples])
    starts = (sizes.cumsum(0) - sizes).repeat_interleave(sizes[:, 2], 0)
    proposals = Proposals(*map(torch.cat, zip(*(e.proposals for e in examples), strict=True)))
    photo, subjects, groups, stated, meant = list(zip(*examples, strict=True))[1:]
    return Example(
        proposals._replace(subjects=proposals.subjects + starts[:, 0], clues=proposals.clues.float()),
        torch.stack(photo).repeat_interleave(sizes[:, 0], 0),
        torch.cat(subjects).float(),
        torch.cat(groups) + starts[:, 1],
        torch.cat(stated),
        torch.cat(meant),
    )


def caption_loss(
    evidence: RelationEvidence, looks: ClassEmbeddings, examples: Sequence[Example]
) -> tuple[Tensor, Tensor]:
    """Per photo: the loss for what captions state, and for whom they state it of."""
    batch = _batched(examples)
    logits = evidence(evidence.heads(looks), evidence.view(looks, batch.photo, batch.subjects), batch.proposals)
    peak = best_of_group(logits.detach(), batch.groups)
    odds = (logits - peak).exp()
    empty = logits.new_zeros(len(batch.stated))
    total, of_meant = (empty.index_add(0, batch.groups, part) for part in (odds, odds * batch.meant))
    group_logits = total.log() + empty.index_put((batch.groups,), peak)
    what = F.binary_cross_entropy_with_logits(group_logits, batch.stated.float(), reduction="sum")
    whom = (total[of_meant > 0] / of_meant[of_meant > 0]).log().sum()
    return what / len(examples), whom / len(examples)


def fit_evidence(
    evidence: RelationEvidence,
    looks: ClassEmbeddings,
    examples: Mapping[str, Example],
    epochs: int = 4,
    decay: float = 1.0,
) -> RelationEvidence:
    torch.manual_seed(0)
    listed = list(examples.values())
    nn.init.zeros_(evidence.from_sentence.weight)
    nn.init.zeros_(evidence.from_object.weight)
    nn.init.constant_(evidence.weigh.bias, -2)

    def loss(rows: Tensor) -> Tensor:
        what, whom = caption_loss(evidence, looks, [listed[row] for row in rows.tolist()])
        return what + whom

    scalar = [*evidence.weigh.parameters(), *evidence.temper.parameters()]
    visual = [p for p in evidence.parameters() if all(p is not other for other in scalar)]
    groups = [{"params": visual, "weight_decay": decay}, {"params": scalar, "lr": 0.02}]
    evidence.train()
    fit(groups, loss, len(listed), epochs=epochs, batch=64, rate=2e-3)
    return evidence.eval().requires_grad_(False)
