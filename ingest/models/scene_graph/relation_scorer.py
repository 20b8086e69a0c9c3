"""Proposes relations with the predicate model, and scores each against the photo's embeddings."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ingest.models.scene_graph import geometry
from ingest.models.scene_graph.candidates import CandidateThings, class_roles
from ingest.models.scene_graph.detections import DetectedRegions, Regions
from ingest.models.scene_graph.label_ids import label_ids
from ingest.models.scene_graph.predicates import PredicateModel
from ingest.models.scene_graph.tagger import ClassEmbeddings
from ingest.models.thresholds import FAINTEST_PROPOSAL_LOGIT, MOST_PAIRS, MOST_PROPOSALS, MOST_UNIONS
from kg.model.analysis import EMBEDDING_SIZE

KNOWN_TRIPLES = 4500
_RANK = 96
PROPOSAL_FEATURES = (
    "prior", "by_words", "boxed", "subject_boxed", "subject", "object", "subject_tag", "object_tag", "subject_size",
    "object_size", "prominence", "object_similarity", "object_on_subject", "object_on_subject_lead", "known",
    "sentence", "sentence_unusual", "sentence_lead", "sentence_over_nouns", "predicate_lead",
    "union", "union_lead", "union_over_photo",
)  # fmt: skip


class Proposals(NamedTuple):
    """One row for each relation that may hold in the photo."""

    subjects: Tensor
    objects: Tensor
    """Positions among the candidate things."""
    triples: Tensor
    """(proposals, 3): class, predicate and class numbers."""
    sentences: Tensor
    """Each triple's row among the known sentences, or the blank last row."""
    features: Tensor

    def feature(self, name: str) -> Tensor:
        return self.features[:, PROPOSAL_FEATURES.index(name)]


def triple_keys(triples: Tensor) -> Tensor:
    classes, predicates = len(label_ids().classes), len(label_ids().predicates)
    return (triples[..., 0] * classes + triples[..., 2]) * predicates + triples[..., 1]


def best_of_group(values: Tensor, groups: Tensor) -> Tensor:
    """For each value, the highest in its group."""
    names, places = groups.unique(return_inverse=True)
    return values.new_zeros(len(names)).scatter_reduce(0, places, values, "amax", include_self=False)[places]


class RelationScorer(nn.Module):
    """A head that gives the logit that a caption of the photo would state a proposal."""

    known: Tensor
    """The sorted keys of the triples that the training text holds most often."""
    sentences: Tensor
    """Their SigLIP 2 text embeddings, so that ingest needs no text model."""

    def __init__(self, known: int) -> None:
        super().__init__()
        classes, predicates = len(label_ids().classes), len(label_ids().predicates)
        self.register_buffer("known", torch.zeros(known, dtype=torch.long))
        self.register_buffer("sentences", torch.zeros(known + 1, EMBEDDING_SIZE))
        self.linear = nn.Linear(len(PROPOSAL_FEATURES), 1)
        self.mlp = nn.Sequential(nn.Linear(len(PROPOSAL_FEATURES), 32), nn.ReLU(), nn.Linear(32, 1))
        # A head with an output for each triple, whose weights are shared through the triple's words.
        self.from_photo, self.from_subject = (nn.Linear(EMBEDDING_SIZE, _RANK, bias=False) for _ in range(2))
        self.from_sentence, self.from_object = (nn.Linear(EMBEDDING_SIZE, _RANK + 1, bias=False) for _ in range(2))
        self.of_triple, self.of_predicate, self.of_object = (
            nn.Parameter(torch.zeros(count, _RANK + 1)) for count in (known + 1, predicates, classes)
        )
        self.dropout = nn.Dropout(0.3)

    def heads(self, class_embeddings: ClassEmbeddings) -> tuple[Tensor, Tensor]:
        """The weights for each known triple, and for each object."""
        sentences = (self.sentences - self.sentences[:-1].mean(0)) * self.sentences.any(1, keepdim=True)
        objects = class_embeddings.classes - class_embeddings.classes.mean(0)
        return self.from_sentence(sentences * 4) + self.of_triple, self.from_object(objects * 4) + self.of_object

    def view(self, class_embeddings: ClassEmbeddings, photos: Tensor, subjects: Tensor) -> Tensor:
        """What the head sees of each subject, given its region's embedding and its photo's."""
        photos, subjects = (self.dropout((x - class_embeddings.mean_embedding) * 4) for x in (photos, subjects))
        return F.pad(self.from_photo(photos) + self.from_subject(subjects), (0, 1), value=1.0)

    def forward(self, heads: tuple[Tensor, Tensor], views: Tensor, proposals: Proposals) -> Tensor:
        _, predicates, objects = proposals.triples.T
        weights = (
            F.embedding(proposals.sentences, heads[0])
            + F.embedding(objects, heads[1])
            + F.embedding(predicates, self.of_predicate)
        )
        visual = (F.embedding(proposals.subjects, views) * weights).sum(1)
        logits: Tensor = visual + (self.linear(proposals.features) + self.mlp(proposals.features))[:, 0]
        return logits


@cache
def _has_parts() -> Tensor:
    return torch.tensor([not t.ancestors.isdisjoint({"BodyPart", "VehiclePart"}) for t in label_ids().classes.terms])


def _shortlist(model: PredicateModel, candidates: CandidateThings, aspect: float) -> tuple[Tensor, ...]:
    """Subjects, predicates and objects of the likeliest relations, then each one's prior with and without boxes."""
    boxed, boxes = candidates.boxed, len(candidates.detections)
    sure = F.logsigmoid(candidates.logits)
    areas = geometry.area(candidates.boxes) * sure.exp()
    prominence = (areas / best_of_group(areas, candidates.kinds)).log()
    pair_logits = sure[:, None] + 0.6 * sure
    # Without a box to tie it to, a hat is put on the people who stand out, not on each one in a crowd.
    pair_logits += torch.where(boxed[:, None] & boxed, 0.15, 0.7) * (prominence[:, None] + prominence)
    passive = class_roles().scenery[candidates.kinds] | (~boxed & (candidates.logits < -1))
    pair_logits = pair_logits.masked_fill(passive[:, None], -99).fill_diagonal_(-99)
    layout = geometry.pair_geometry(candidates.boxes[:boxes], candidates.kinds[:boxes], aspect, sure[:boxes].exp())
    pair_logits[:boxes, :boxes] += 2 * layout[..., geometry.CLOSENESS] + 1
    top = pair_logits.flatten().topk(min(MOST_PAIRS, pair_logits.numel()))
    chosen = top.indices[top.values > -50]
    s, o = chosen // len(boxed), chosen % len(boxed)

    states = model.encoder(candidates.kinds[s], candidates.kinds[o])
    by_words = model.by_words(states)
    both = boxed[s] & boxed[o]
    context = (candidates.kinds[boxed & (candidates.logits > 0), None] == label_ids().detected).any(0).float()
    prior = by_words.index_put((both,), model.by_boxes(states[both], layout[s[both], o[both]], context))
    triple_logits = F.logsigmoid(prior) + pair_logits[s, o, None].clamp_max(0)
    triple_logits[~_has_parts()[candidates.kinds[o]], label_ids().predicates.number["has"]] = -99
    top = triple_logits.flatten().topk(min(MOST_PROPOSALS, triple_logits.numel()))
    chosen = top.indices[top.values > FAINTEST_PROPOSAL_LOGIT]
    pairs, p = chosen // prior.shape[1], chosen % prior.shape[1]
    return s[pairs], p, o[pairs], prior[pairs, p], by_words[pairs, p], prominence[s[pairs]]


def propose(
    model: PredicateModel,
    scorer: RelationScorer,
    class_embeddings: ClassEmbeddings,
    regions: Regions,
    detections: DetectedRegions,
    tags: Tensor,
    candidates: CandidateThings,
) -> Proposals:
    s, p, o, prior, by_words, prominence = _shortlist(model, candidates, detections.aspect)
    triples = torch.stack([candidates.kinds[s], p, candidates.kinds[o]], 1)
    keys = triple_keys(triples)
    rows = torch.searchsorted(scorer.known, keys).clamp_max(len(scorer.known) - 1)
    known = scorer.known[rows] == keys
    rows = rows.where(known, len(scorer.known))
    both = candidates.boxed[s] & candidates.boxed[o]

    # The likeliest boxed pairs get an embedding of their union; the others make do with the subject's.
    pairs = (torch.minimum(s, o) * len(candidates.kinds) + torch.maximum(s, o)).where(both, -1)
    united = torch.tensor(list(dict.fromkeys(pairs[both].tolist()))[:MOST_UNIONS], dtype=torch.long)
    views = candidates.regions
    if len(united):
        boxes = geometry.union_box(
            candidates.boxes[united // len(candidates.kinds)], candidates.boxes[united % len(candidates.kinds)]
        )
        views = torch.cat([views, regions.embed(boxes)])
    is_union = pairs[:, None] == united
    view = torch.where(is_union.any(1), len(candidates.kinds) + (is_union * torch.arange(len(united))).sum(1), s)

    sentences = scorer.sentences[rows] * 40
    sentence, usual = sentences @ detections.embedding, sentences @ class_embeddings.mean_embedding
    union = (sentences * views[view]).sum(1)
    similarity = class_embeddings.similarity(detections.embedding)
    on_subject = candidates.regions @ class_embeddings.classes[candidates.kinds].T * 40
    object_on_subject = on_subject[s, o]
    noun_pairs = keys // len(label_ids().predicates)
    areas = geometry.area(candidates.boxes).log() / 2

    def lead(values: Tensor, groups: Tensor) -> Tensor:
        return values - best_of_group(values.where(known, -99), groups)

    if_known = [
        sentence - 3,
        sentence - usual - 1,
        lead(sentence, torch.zeros_like(keys)) + 1,
        sentence - (similarity[triples[:, 0]] + similarity[triples[:, 2]]) / 2,
        2 * lead(sentence, noun_pairs),
        union - 3,
        2 * lead(union, s * len(candidates.kinds) + o),
        union - sentence,
    ]
    features = [
        prior.clamp(-8, 5) / 2,
        by_words / 2,
        both.float(),
        candidates.boxed[s].float(),
        F.logsigmoid(candidates.logits[s]),
        F.logsigmoid(candidates.logits[o]) / 2,
        tags[triples[:, 0]].clamp(-6, 5) / 3,
        tags[triples[:, 2]].clamp(-6, 5) / 2,
        areas[s] + 1,
        areas[o] + 1,
        prominence / 2,
        similarity[triples[:, 2]] - 2,
        object_on_subject - similarity[triples[:, 2]],
        object_on_subject - best_of_group(object_on_subject, keys),
        known.float(),
        *(feature * known for feature in if_known),
    ]
    return Proposals(s, o, triples, rows, torch.stack(features, 1))
