"""Why one photo matches: the displayed SPARQL, and its parts, run on that photo's graph."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, assert_never, cast

import regex
from pyoxigraph import Literal, NamedNode, QuerySolutions, Store

from kg.model.photo_graph import photo_iri
from kg.search.evaluate.to_sparql import Lines, Patterns, SpecialCases, select, short
from kg.search.query import (
    And,
    Condition,
    Count,
    Entity,
    Filter,
    Link,
    Looks,
    Not,
    Or,
    Shows,
    Side,
    TextContains,
    Weighed,
    looks_in,
    side_margin,
)
from kg.search.results import Evidence
from kg.search.text import phrase_pattern
from ontology.functions import LOOKS_LIKE
from ontology.namespaces import RDF

Look = Callable[[str, str, str], float | None]
"""Scores an IRI for a text and its noun."""


def gather(
    store: Store,
    photo_id: str,
    frame: int | None,
    condition: Condition,
    parts: Iterable[tuple[str, Condition]],
    look: Look,
    cases: SpecialCases,
) -> Evidence:
    """`parts` are the labelled conditions to report on one by one."""
    graph = NamedNode(photo_iri(photo_id))
    witness = _Witness(store if frame is None else _frame_alone(store, photo_id, frame), graph, look, cases)
    witness.collect(condition)
    return Evidence(
        witness.meets(condition),
        tuple(sorted(witness.things)),
        tuple(sorted(witness.relations)),
        tuple((label, witness.meets(part)) for label, part in parts),
        frame,
        tuple(sorted(witness.text)),
    )


def _frame_alone(store: Store, photo_id: str, frame: int) -> Store:
    """A video's graph with nothing but one frame in it."""
    graph, node, alone = NamedNode(photo_iri(photo_id)), NamedNode(photo_iri(photo_id, frame)), Store()
    own = tuple(f"<{node.value}{end}" for end in ">:-")
    quads = store.quads_for_pattern(None, None, None, graph)
    alone.extend(quad for quad in quads if str(quad.subject).startswith(own))
    return alone


class _Witness:
    def __init__(self, store: Store, graph: NamedNode, look: Look, cases: SpecialCases) -> None:
        self._store, self._graph = store, graph
        self._look, self._cases = look, replace(cases, has_loose_facts=True)  # It sees no named graph.
        self.things: set[str] = set()
        self.relations: set[tuple[str, str, str]] = set()
        self.text: set[tuple[str, int, int]] = set()

    def meets(self, condition: Condition) -> bool:
        return any(self._rows("?photo", Patterns(self._cases).group(condition)))

    def collect(self, condition: Condition) -> None:
        """Also from the parts that hold of a photo that does not match as a whole."""
        match condition:
            case And(parts) | Or(parts):
                for part in parts:
                    self.collect(part)
            case Weighed(part, facts=facts):
                for fact in (*facts, *looks_in(part)):
                    self.collect(fact)
            case TextContains():
                self._find_words(condition)
            case Looks(_, in_text):
                self._find_words(in_text)
            case Shows(entity) | Count(entity):
                for look in looks_in(condition):
                    self.collect(look)
                if self.meets(condition):
                    patterns = Patterns(self._cases)
                    thing = patterns.variable("found")
                    self._follow(entity, {iri for (iri,) in self._rows(thing, patterns.depicted(entity, thing))})
            case Not() | Filter():
                pass  # No thing in the photo bears these out.
            case _:
                assert_never(condition)

    def _find_words(self, wanted: TextContains) -> None:
        if wanted.picture_words and all(wanted.picture_words):
            pattern = regex.compile(phrase_pattern(wanted.picture_words))
            for passage, _, text, _ in self._store.quads_for_pattern(None, RDF.value, None, self._graph):
                self.text |= {(passage.value, *found.span()) for found in pattern.finditer(text.value, overlapped=True)}

    def _follow(self, entity: Entity, things: set[str]) -> None:
        self.things |= things
        for link in entity.links:
            if link.negated:
                continue
            patterns, targets = Patterns(self._cases), set()
            thing, other, predicate = map(patterns.variable, ["found", "other", "predicate"])
            pattern = [*patterns.depicted(link.target, other), f"?photo tr:depicts {thing} ."]
            pattern += _joining(entity, link, thing, other, predicate)
            for source, target, *relation in self._rows(f"{thing} {other} {predicate}", pattern):
                if source in things:
                    targets.add(target)
                    if isinstance(link, Link) and relation:
                        ends = (target, source) if link.inverse else (source, target)
                        self.relations.add((ends[0], relation[0], ends[1]))
            self._follow(link.target, targets)

    def _looks_like(self, node: Any, text: Any, noun: Any = None) -> Literal | None:
        score = self._look(node.value, text.value, "" if noun is None else noun.value)
        return None if score is None else Literal(score)

    def _rows(self, variables: str, pattern: Lines) -> Iterator[list[str]]:
        query = select(variables, pattern)
        solutions = cast(
            QuerySolutions,
            self._store.query(query, default_graph=self._graph, custom_functions={LOOKS_LIKE: self._looks_like}),
        )
        return iter([[term.value for term in row if isinstance(term, NamedNode)] for row in solutions])


def _joining(subject: Entity, link: Link | Side, thing: str, other: str, predicate: str) -> Lines:
    if isinstance(link, Side):
        left, right = (thing, other) if link.side == "left" else (other, thing)
        margin = side_margin(subject, link)
        return [f"{left} tr:centreX ?_left . {right} tr:centreX ?_right . FILTER (?_right - ?_left > {margin})"]
    if link.assumed:
        return []
    source, target = (other, thing) if link.inverse else (thing, other)
    return [
        f"VALUES {predicate} {{ {' '.join(short(term.iri) for term in link.predicates)} }}",
        f"{source} {predicate} {target} .",
    ]
