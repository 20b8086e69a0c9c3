"""Decides what goes into the graph. One thing becomes one node, and what is too weak becomes a hint."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from torch import Tensor

from ingest.models.scene_graph.candidates import CandidateThings, class_roles
from ingest.models.scene_graph.label_ids import label_ids
from ingest.models.scene_graph.relation_scorer import Proposals
from ingest.models.thresholds import (
    FAINTEST_HINT,
    LIKELY_BOX,
    LIKELY_RELATION,
    LIKELY_THING,
    MOST_HINTS,
    MOST_NEIGHBOURS,
    MOST_RELATIONS,
)
from kg.model.analysis import Box, Relation, Thing, WeakDetection
from ontology.contradictions import allows
from ontology.vocabulary import builtin_vocabulary

# A person is one of each of these at most.
_EXCLUSIVE = (("Man", "Woman", "Child"), ("Boy", "Girl"))


class Scores(NamedTuple):
    """The models' probabilities for one photo."""

    present: Tensor
    """One for each class."""
    finer: Tensor
    """(boxed candidates, classes)"""
    relations: Tensor
    """One for each proposal."""


class Assembled(NamedTuple):
    """What enters a photo's graph, and what is kept beside it."""

    things: tuple[Thing, ...]
    candidates: list[int]
    """Each thing's position among the candidates."""
    relations: tuple[Relation, ...]
    contradictions: tuple[Relation, ...]
    hints: tuple[WeakDetection, ...]


@dataclass(eq=False)
class _Node:
    candidate: int
    kind: int
    score: float
    box: Box | None = None
    finer: dict[int, float] = field(default_factory=dict)

    def is_a(self, kind: int) -> bool:
        return any(kind in label_ids().classes.ancestors[own] for own in (self.kind, *self.finer))

    def names(self) -> list[str]:
        return [label_ids().classes.names[kind] for kind in (self.kind, *self.finer)]


class _ScoredTriple(NamedTuple):
    score: float
    subject: int
    predicate: int
    object: int


def assemble(candidates: CandidateThings, proposals: Proposals, scores: Scores) -> Assembled:
    present = scores.present
    all_nodes = _nodes(candidates, present, scores.finer)
    columns = (scores.relations, proposals.subjects, proposals.triples[:, 1], proposals.objects)
    triples = sorted(
        (_ScoredTriple(*row) for row in zip(*(column.tolist() for column in columns), strict=True)), reverse=True
    )
    likely = [triple for triple in triples if triple.score >= LIKELY_RELATION]
    # Seeing a person wear a hat makes the hat likelier.
    acted_on = set()
    for triple in likely:
        if _is_likely(all_nodes[triple.subject]) and _is_best_of_class(thing := all_nodes[triple.object], all_nodes):
            acted_on.add(thing)
            thing.score = max(thing.score, triple.score)
    kept = [node for node in all_nodes if _is_likely(node) or node in acted_on]
    _refine_unboxed(kept, present)
    nodes, merged_into = _merge(kept, triples)
    relations, contradictions = _relations(nodes, merged_into, likely)
    things = tuple(_thing(node) for node in nodes)
    hints = _hints(present, all_nodes, triples, things, relations)
    return Assembled(things, [node.candidate for node in nodes], relations, contradictions, hints)


def _is_likely(node: _Node) -> bool:
    return node.score >= (LIKELY_THING if node.box is None else LIKELY_BOX)


def _is_best_of_class(node: _Node, all_nodes: list[_Node]) -> bool:
    """An unlikely thing enters the graph with its relation, unless it would add to the count of its class."""
    return not any(other.kind == node.kind and other.score > node.score for other in all_nodes)


def _nodes(candidates: CandidateThings, present: Tensor, finer: Tensor) -> list[_Node]:
    is_a = label_ids().classes.is_a
    scores = candidates.logits.sigmoid().where(candidates.boxed, present[candidates.kinds])
    nodes = [_Node(i, *row) for i, row in enumerate(zip(candidates.kinds.tolist(), scores.tolist(), strict=True))]
    for node, (left, top, right, bottom), probabilities in zip(nodes, candidates.boxes.tolist(), finer, strict=False):
        node.box = (round(left, 4), round(top, 4), round(right - left, 4), round(bottom - top, 4))
        options = is_a[:, node.kind] & class_roles().finer
        node.finer = _finer_classes(probabilities * options)
    return nodes


def _finer_classes(probabilities: Tensor) -> dict[int, float]:
    """The likely ones that can all be true together, likeliest first."""
    classes = label_ids().classes
    chosen: dict[int, float] = {}
    likely = (probabilities >= LIKELY_THING).nonzero().flatten().tolist()
    for kind in sorted(likely, key=lambda kind: -float(probabilities[kind])):
        names = {name for other in (*chosen, kind) for name in classes.terms[other].ancestors}
        compatible = all(len(names.intersection(group)) < 2 for group in _EXCLUSIVE)
        # A person can be a girl and a dancer, but a ball is only one kind of ball.
        in_line = "Person" in names or all(classes.is_a[kind, k] or classes.is_a[k, kind] for k in chosen)
        if compatible and in_line:
            chosen[kind] = float(probabilities[kind])
    return chosen


def _refine_unboxed(nodes: list[_Node], present: Tensor) -> None:
    """A detector class that was tagged but not boxed takes the photo's likeliest finer class."""
    for node in nodes:
        if node.box is None and class_roles().detected[node.kind]:
            options = label_ids().classes.is_a[:, node.kind] & class_roles().finer
            node.finer = dict(list(_finer_classes(present * options).items())[:1])


def _merge(kept: list[_Node], triples: list[_ScoredTriple]) -> tuple[list[_Node], dict[int, _Node]]:
    """The tags "water" and "lake" are one thing, unless what is said of the water does not hold of the lake."""
    ancestors = label_ids().classes.ancestors
    scores_by_object: dict[int, dict[tuple[int, int], float]] = defaultdict(dict)
    for triple in triples:
        scores_by_object[triple.object][triple.subject, triple.predicate] = triple.score
    merged_into: dict[int, _Node] = {}
    nodes: list[_Node] = []
    for node in sorted(kept, key=lambda node: (node.box is None, -len(ancestors[node.kind]))):
        facts = {key: score for key, score in scores_by_object[node.candidate].items() if score >= LIKELY_RELATION}
        targets = [
            target
            for target in nodes
            if node.box is None
            and target.is_a(node.kind)
            and all(scores_by_object[target.candidate].get(key, 0) > 0.4 * score for key, score in facts.items())
        ]
        merged_into[node.candidate] = max(targets, key=lambda target: target.score, default=node)
        if not targets:
            nodes.append(node)
    return sorted(nodes, key=lambda node: (node.box is None, -node.score)), merged_into


def _relations(
    nodes: list[_Node], merged_into: dict[int, _Node], likely: list[_ScoredTriple]
) -> tuple[tuple[Relation, ...], tuple[Relation, ...]]:
    predicates = label_ids().predicates
    next_to = predicates.number["nextTo"]
    position = {node.candidate: index for index, node in enumerate(nodes)}
    best: dict[tuple[int, int, int], float] = {}
    for triple in likely:
        if triple.subject in merged_into and triple.object in merged_into:
            s, o = (position[merged_into[end].candidate] for end in (triple.subject, triple.object))
            if s != o and (o, triple.predicate, s) not in best:
                best.setdefault((s, triple.predicate, o), triple.score)
    # "On" follows from "rides", so it is worth stating only where it is much the surer of the two.
    implied = {
        (s, above, o)
        for (s, p, o), score in best.items()
        for above in predicates.ancestors[p] - {p}
        if best.get((s, above, o), 1) < score + 0.15
    }
    crowding = [key for key in best if key[1] == next_to][MOST_NEIGHBOURS:]
    relations: list[Relation] = []
    contradictions: list[Relation] = []
    for (s, p, o), score in best.items():
        if (s, p, o) not in implied and (s, p, o) not in crowding:
            allowed = allows(nodes[s].names(), predicates.names[p], nodes[o].names())
            (relations if allowed else contradictions).append(Relation(s, predicates.names[p], o, round(score, 3)))
    return tuple(relations[:MOST_RELATIONS]), tuple(contradictions[: max(MOST_RELATIONS - len(relations), 0)])


def _thing(node: _Node) -> Thing:
    names = label_ids().classes.names
    finer = sorted(((names[kind], round(min(p, node.score), 3)) for kind, p in node.finer.items()), key=lambda f: -f[1])
    return Thing(names[node.kind], round(node.score, 3), node.box, tuple(finer))


def _hints(
    present: Tensor,
    all_nodes: list[_Node],
    triples: list[_ScoredTriple],
    things: tuple[Thing, ...],
    relations: tuple[Relation, ...],
) -> tuple[WeakDetection, ...]:
    classes, predicates = label_ids().classes.names, label_ids().predicates.names
    stated = {kind for thing in things for kind in (thing.kind, *dict(thing.finer))}
    tags = present.masked_fill(class_roles().broad, 0).topk(len(stated) + 24)
    of_things = [
        WeakDetection(round(score, 3), classes[kind])
        for score, kind in zip(tags.values.tolist(), tags.indices.tolist(), strict=True)
        if classes[kind] not in stated and score > 2 * FAINTEST_HINT
    ][:24]
    facts = {
        (things[r.subject].kind, implied, things[r.object].kind)
        for r in relations
        for implied in builtin_vocabulary().relations[r.predicate].ancestors
    }
    weak: dict[tuple[str, str, str], float] = {}
    for triple in triples:
        if triple.score < FAINTEST_HINT or len(weak) == MOST_HINTS:
            break
        names = (
            classes[all_nodes[triple.subject].kind],
            predicates[triple.predicate],
            classes[all_nodes[triple.object].kind],
        )
        if names not in facts and allows(names[:1], names[1], names[2:]):
            weak.setdefault(names, triple.score)
    return (*of_things, *(WeakDetection(round(score, 3), *names) for names, score in weak.items()))
