"""Decides what goes into the graph. One thing becomes one node, and what is too weak becomes a hint."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from torch import Tensor

from ingest.models.scene_graph.candidates import CandidateThings, class_roles
from ingest.models.scene_graph.label_ids import terms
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
    """(boxed members of the cast, classes)"""
    relations: Tensor
    """One for each proposal."""


class Assembled(NamedTuple):
    things: tuple[Thing, ...]
    members: list[int]
    """Each thing's position in the cast."""
    relations: tuple[Relation, ...]
    contradictions: tuple[Relation, ...]
    hints: tuple[WeakDetection, ...]


@dataclass(eq=False)
class _Node:
    member: int
    kind: int
    score: float
    box: Box | None = None
    finer: dict[int, float] = field(default_factory=dict)

    def is_a(self, kind: int) -> bool:
        return any(kind in terms().classes.ancestors[own] for own in (self.kind, *self.finer))

    def names(self) -> list[str]:
        return [terms().classes.names[kind] for kind in (self.kind, *self.finer)]


class _Claim(NamedTuple):
    score: float
    subject: int
    predicate: int
    object: int


def assemble(cast: CandidateThings, proposals: Proposals, scores: Scores) -> Assembled:
    present = scores.present
    members = _members(cast, present, scores.finer)
    columns = (scores.relations, proposals.subjects, proposals.triples[:, 1], proposals.objects)
    claims = sorted((_Claim(*row) for row in zip(*(column.tolist() for column in columns), strict=True)), reverse=True)
    likely = [claim for claim in claims if claim.score >= LIKELY_RELATION]
    # Seeing a person wear a hat is evidence for the hat.
    acted_on = set()
    for claim in likely:
        if _is_likely(members[claim.subject]) and _may_lead(thing := members[claim.object], members):
            acted_on.add(thing)
            thing.score = max(thing.score, claim.score)
    kept = [node for node in members if _is_likely(node) or node in acted_on]
    _refine_unboxed(kept, present)
    nodes, home = _merge(kept, claims)
    relations, contradictions = _relations(nodes, home, likely)
    things = tuple(_thing(node) for node in nodes)
    hints = _hints(present, members, claims, things, relations)
    return Assembled(things, [node.member for node in nodes], relations, contradictions, hints)


def _is_likely(node: _Node) -> bool:
    return node.score >= (LIKELY_THING if node.box is None else LIKELY_BOX)


def _may_lead(node: _Node, members: list[_Node]) -> bool:
    """A doubtful thing comes in with its relation, unless it would add to the count of its class."""
    return not any(other.kind == node.kind and other.score > node.score for other in members)


def _members(cast: CandidateThings, present: Tensor, finer: Tensor) -> list[_Node]:
    is_a = terms().classes.is_a
    scores = cast.logits.sigmoid().where(cast.boxed, present[cast.kinds])
    nodes = [_Node(i, *row) for i, row in enumerate(zip(cast.kinds.tolist(), scores.tolist(), strict=True))]
    for node, (left, top, right, bottom), probabilities in zip(nodes, cast.boxes.tolist(), finer, strict=False):
        node.box = (round(left, 4), round(top, 4), round(right - left, 4), round(bottom - top, 4))
        options = is_a[:, node.kind] & class_roles().finer
        node.finer = _finer_classes(probabilities * options)
    return nodes


def _finer_classes(probabilities: Tensor) -> dict[int, float]:
    """The likely ones that can all be true together, likeliest first."""
    classes = terms().classes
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
            options = terms().classes.is_a[:, node.kind] & class_roles().finer
            node.finer = dict(list(_finer_classes(present * options).items())[:1])


def _merge(kept: list[_Node], claims: list[_Claim]) -> tuple[list[_Node], dict[int, _Node]]:
    """The tags "water" and "lake" are one thing, unless what is said of the water does not hold of the lake."""
    ancestors = terms().classes.ancestors
    said_of: dict[int, dict[tuple[int, int], float]] = defaultdict(dict)
    for claim in claims:
        said_of[claim.object][claim.subject, claim.predicate] = claim.score
    home: dict[int, _Node] = {}
    nodes: list[_Node] = []
    for node in sorted(kept, key=lambda node: (node.box is None, -len(ancestors[node.kind]))):
        facts = {key: score for key, score in said_of[node.member].items() if score >= LIKELY_RELATION}
        hosts = [
            host
            for host in nodes
            if node.box is None
            and host.is_a(node.kind)
            and all(said_of[host.member].get(key, 0) > 0.4 * score for key, score in facts.items())
        ]
        home[node.member] = max(hosts, key=lambda host: host.score, default=node)
        if not hosts:
            nodes.append(node)
    return sorted(nodes, key=lambda node: (node.box is None, -node.score)), home


def _relations(
    nodes: list[_Node], home: dict[int, _Node], likely: list[_Claim]
) -> tuple[tuple[Relation, ...], tuple[Relation, ...]]:
    predicates = terms().predicates
    next_to = predicates.number["nextTo"]
    position = {node.member: index for index, node in enumerate(nodes)}
    best: dict[tuple[int, int, int], float] = {}
    for claim in likely:
        if claim.subject in home and claim.object in home:
            s, o = (position[home[end].member] for end in (claim.subject, claim.object))
            if s != o and (o, claim.predicate, s) not in best:
                best.setdefault((s, claim.predicate, o), claim.score)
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
    names = terms().classes.names
    finer = sorted(((names[kind], round(min(p, node.score), 3)) for kind, p in node.finer.items()), key=lambda f: -f[1])
    return Thing(names[node.kind], round(node.score, 3), node.box, tuple(finer))


def _hints(
    present: Tensor,
    members: list[_Node],
    claims: list[_Claim],
    things: tuple[Thing, ...],
    relations: tuple[Relation, ...],
) -> tuple[WeakDetection, ...]:
    classes, predicates = terms().classes.names, terms().predicates.names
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
    for claim in claims:
        if claim.score < FAINTEST_HINT or len(weak) == MOST_HINTS:
            break
        triple = (
            classes[members[claim.subject].kind],
            predicates[claim.predicate],
            classes[members[claim.object].kind],
        )
        if triple not in facts and allows(triple[:1], triple[1], triple[2:]):
            weak.setdefault(triple, claim.score)
    return (*of_things, *(WeakDetection(round(score, 3), *triple) for triple, score in weak.items()))
