"""The predicate model proposes relations; what the photo looks like decides between them."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ingest.models.scene_graph import geometry
from ingest.models.scene_graph.candidates import CandidateThings, class_roles
from ingest.models.scene_graph.detections import DetectedRegions, Regions
from ingest.models.scene_graph.label_ids import terms
from ingest.models.scene_graph.predicates import PredicateModel
from ingest.models.scene_graph.tagger import ClassEmbeddings
from ingest.models.thresholds import FAINTEST_PROPOSAL_LOGIT, MOST_PAIRS, MOST_PROPOSALS, MOST_UNIONS

KNOWN_TRIPLES = 4500
_RANK = 96
CLUES = (
    "prior", "by_words", "boxed", "subject_boxed", "subject", "object", "subject_tag", "object_tag", "subject_size",
    "object_size", "prominence", "object_likeness", "object_on_subject", "object_on_subject_lead", "known",
    "sentence", "sentence_unusual", "sentence_lead", "sentence_over_nouns", "predicate_lead",
    "union", "union_lead", "union_over_photo",
)  # fmt: skip


class Proposals(NamedTuple):
    subjects: Tensor
    objects: Tensor
    """Positions in the cast."""
    triples: Tensor
    """(proposals, 3): class, predicate and class numbers."""
    sentences: Tensor
    """Each triple's row among the known sentences, or the blank last row."""
    clues: Tensor

    def clue(self, name: str) -> Tensor:
        return self.clues[:, CLUES.index(name)]


def triple_keys(triples: Tensor) -> Tensor:
    classes, predicates = len(terms().classes), len(terms().predicates)
    return (triples[..., 0] * classes + triples[..., 2]) * predicates + triples[..., 1]


def best_of_group(values: Tensor, groups: Tensor) -> Tensor:
    """For each value, the highest in its group."""
    names, places = groups.unique(return_inverse=True)
    return values.new_zeros(len(names)).scatter_reduce(0, places, values, "amax", include_self=False)[places]


class RelationEvidence(nn.Module):
    """Gives the logit that a caption of the photo would state a proposal."""

    known: Tensor
    """The sorted keys of the triples that the training text holds most often."""
    sentences: Tensor
    """Their SigLIP 2 text embeddings, so that ingest needs no text model."""

    def __init__(self, known: int) -> None:
        super().__init__()
        classes, predicates = len(terms().classes), len(terms().predicates)
        self.register_buffer("known", torch.zeros(known, dtype=torch.long))
        self.register_buffer("sentences", torch.zeros(known + 1, 768))
        self.weigh = nn.Linear(len(CLUES), 1)
        self.temper = nn.Sequential(nn.Linear(len(CLUES), 32), nn.ReLU(), nn.Linear(32, 1))
        # A head with an output for each triple, whose weights are shared through the triple's words.
        self.from_photo, self.from_subject = (nn.Linear(768, _RANK, bias=False) for _ in range(2))
        self.from_sentence, self.from_object = (nn.Linear(768, _RANK + 1, bias=False) for _ in range(2))
        self.of_triple, self.of_predicate, self.of_object = (
            nn.Parameter(torch.zeros(count, _RANK + 1)) for count in (known + 1, predicates, classes)
        )
        self.dropout = nn.Dropout(0.3)

    def heads(self, looks: ClassEmbeddings) -> tuple[Tensor, Tensor]:
        """The weights for each known triple, and for each object."""
        sentences = (self.sentences - self.sentences[:-1].mean(0)) * self.sentences.any(1, keepdim=True)
        objects = looks.classes - looks.classes.mean(0)
        return self.from_sentence(sentences * 4) + self.of_triple, self.from_object(objects * 4) + self.of_object

    def view(self, looks: ClassEmbeddings, photos: Tensor, subjects: Tensor) -> Tensor:
        """What the head sees of each subject, given its region's embedding and its photo's."""
        photos, subjects = (self.dropout((x - looks.mean_embedding) * 4) for x in (photos, subjects))
        return F.pad(self.from_photo(photos) + self.from_subject(subjects), (0, 1), value=1.0)

    def forward(self, heads: tuple[Tensor, Tensor], views: Tensor, proposals: Proposals) -> Tensor:
        _, predicates, objects = proposals.triples.T
        weights = (
            F.embedding(proposals.sentences, heads[0])
            + F.embedding(objects, heads[1])
            + F.embedding(predicates, self.of_predicate)
        )
        by_look = (F.embedding(proposals.subjects, views) * weights).sum(1)
        logits: Tensor = by_look + (self.weigh(proposals.clues) + self.temper(proposals.clues))[:, 0]
        return logits


@cache
def _has_parts() -> Tensor:
    return torch.tensor([not t.ancestors.isdisjoint({"BodyPart", "VehiclePart"}) for t in terms().classes.terms])


def _shortlist(model: PredicateModel, cast: CandidateThings, aspect: float) -> tuple[Tensor, ...]:
    """Subjects, predicates and objects of the likeliest relations, then each one's prior with and without boxes."""
    boxed, boxes = cast.boxed, len(cast.detections)
    sure = F.logsigmoid(cast.logits)
    areas = geometry.area(cast.boxes) * sure.exp()
    prominence = (areas / best_of_group(areas, cast.kinds)).log()
    worth = sure[:, None] + 0.6 * sure
    # Without a box to tie it to, a hat is put on the people who stand out, not on each one in a crowd.
    worth += torch.where(boxed[:, None] & boxed, 0.15, 0.7) * (prominence[:, None] + prominence)
    passive = class_roles().backdrops[cast.kinds] | (~boxed & (cast.logits < -1))
    worth = worth.masked_fill(passive[:, None], -99).fill_diagonal_(-99)
    layout = geometry.pair_geometry(cast.boxes[:boxes], cast.kinds[:boxes], aspect, sure[:boxes].exp())
    worth[:boxes, :boxes] += 2 * layout[..., geometry.CLOSENESS] + 1
    top = worth.flatten().topk(min(MOST_PAIRS, worth.numel()))
    chosen = top.indices[top.values > -50]
    s, o = chosen // len(boxed), chosen % len(boxed)

    states = model.reader(cast.kinds[s], cast.kinds[o])
    by_words = model.by_words(states)
    both = boxed[s] & boxed[o]
    company = (cast.kinds[boxed & (cast.logits > 0), None] == terms().detected).any(0).float()
    prior = by_words.index_put((both,), model.by_boxes(states[both], layout[s[both], o[both]], company))
    promise = F.logsigmoid(prior) + worth[s, o, None].clamp_max(0)
    promise[~_has_parts()[cast.kinds[o]], terms().predicates.number["has"]] = -99
    top = promise.flatten().topk(min(MOST_PROPOSALS, promise.numel()))
    chosen = top.indices[top.values > FAINTEST_PROPOSAL_LOGIT]
    pairs, p = chosen // prior.shape[1], chosen % prior.shape[1]
    return s[pairs], p, o[pairs], prior[pairs, p], by_words[pairs, p], prominence[s[pairs]]


def propose(
    model: PredicateModel,
    evidence: RelationEvidence,
    looks: ClassEmbeddings,
    regions: Regions,
    seen: DetectedRegions,
    tags: Tensor,
    cast: CandidateThings,
) -> Proposals:
    s, p, o, prior, by_words, prominence = _shortlist(model, cast, seen.aspect)
    triples = torch.stack([cast.kinds[s], p, cast.kinds[o]], 1)
    keys = triple_keys(triples)
    rows = torch.searchsorted(evidence.known, keys).clamp_max(len(evidence.known) - 1)
    known = evidence.known[rows] == keys
    rows = rows.where(known, len(evidence.known))
    both = cast.boxed[s] & cast.boxed[o]

    # The likeliest boxed pairs get an embedding of their union; the others make do with the subject's.
    pairs = (torch.minimum(s, o) * len(cast.kinds) + torch.maximum(s, o)).where(both, -1)
    united = torch.tensor(list(dict.fromkeys(pairs[both].tolist()))[:MOST_UNIONS], dtype=torch.long)
    views = cast.regions
    if len(united):
        boxes = geometry.union_box(cast.boxes[united // len(cast.kinds)], cast.boxes[united % len(cast.kinds)])
        views = torch.cat([views, regions.embed(boxes)])
    is_union = pairs[:, None] == united
    view = torch.where(is_union.any(1), len(cast.kinds) + (is_union * torch.arange(len(united))).sum(1), s)

    sentences = evidence.sentences[rows] * 40
    sentence, usual = sentences @ seen.embedding, sentences @ looks.mean_embedding
    union = (sentences * views[view]).sum(1)
    likeness = looks.likeness(seen.embedding)
    on_subject = cast.regions @ looks.classes[cast.kinds].T * 40
    object_on_subject = on_subject[s, o]
    noun_pairs = keys // len(terms().predicates)
    areas = geometry.area(cast.boxes).log() / 2

    def lead(values: Tensor, groups: Tensor) -> Tensor:
        return values - best_of_group(values.where(known, -99), groups)

    if_known = [
        sentence - 3,
        sentence - usual - 1,
        lead(sentence, torch.zeros_like(keys)) + 1,
        sentence - (likeness[triples[:, 0]] + likeness[triples[:, 2]]) / 2,
        2 * lead(sentence, noun_pairs),
        union - 3,
        2 * lead(union, s * len(cast.kinds) + o),
        union - sentence,
    ]
    clues = [
        prior.clamp(-8, 5) / 2,
        by_words / 2,
        both.float(),
        cast.boxed[s].float(),
        F.logsigmoid(cast.logits[s]),
        F.logsigmoid(cast.logits[o]) / 2,
        tags[triples[:, 0]].clamp(-6, 5) / 3,
        tags[triples[:, 2]].clamp(-6, 5) / 2,
        areas[s] + 1,
        areas[o] + 1,
        prominence / 2,
        likeness[triples[:, 2]] - 2,
        object_on_subject - likeness[triples[:, 2]],
        object_on_subject - best_of_group(object_on_subject, keys),
        known.float(),
        *(clue * known for clue in if_known),
    ]
    return Proposals(s, o, triples, rows, torch.stack(clues, 1))
