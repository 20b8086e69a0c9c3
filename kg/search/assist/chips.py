"""The parts of a query as a user sees them, each with the search that is left when it is taken out."""

from __future__ import annotations

from typing import assert_never

from kg.model.fields import SEARCH_FIELDS
from kg.search.context import SearchContext
from kg.search.edits import Node, QueryPart, parts_of
from kg.search.english.labels import label, link_label
from kg.search.english.parse import ParsedQuery
from kg.search.query import (
    And,
    Condition,
    Count,
    Dated,
    FieldIn,
    Link,
    LooseWord,
    Not,
    Or,
    Shows,
    Side,
    TakenIn,
    TextContains,
)
from kg.search.query_json import to_json
from kg.search.results import Alternative, BlockingCondition, Chip
from ontology.vocabulary import Term

_SUSPECTS = 8
"""How many parts are tried as the cause of an empty result."""


def chips_of(context: SearchContext, parsed: ParsedQuery) -> list[tuple[Chip, QueryPart]]:
    chips: list[tuple[Chip, QueryPart]] = []
    unplaced = list(parsed.ambiguities)
    for part in parts_of(parsed.query):
        topics = [None, *_topics(part.node)]
        readings = tuple(Alternative(one.label, one.sentence) for one in unplaced if one.about in topics)
        unplaced = [one for one in unplaced if one.about not in topics]
        without = context.describe(part.rest)
        chips.append((Chip(label_of(part.node), kind_of(part.node), without, to_json(part.rest), readings), part))
    return chips


def blocking_condition(context: SearchContext, chips: list[tuple[Chip, QueryPart]]) -> BlockingCondition | None:
    """Of a search with no match: a condition that no photo meets, or else the last without which some would match."""
    count = context.matcher.count
    met = [(chip, part, count(part.condition)) for chip, part in chips if part.condition]
    suspects = [one for one in met if not one[2]] + [one for one in reversed(met) if one[2]]
    if not suspects:
        return None
    freed = ((chip, count(part.rest.condition)) for chip, part, _ in suspects[:_SUSPECTS])
    chip, left = next((one for one in freed if one[1]), (suspects[0][0], 0))
    return BlockingCondition(chip.label, chip.without, chip.without_tree, left)


def label_of(node: Node) -> str:
    if isinstance(node, LooseWord):
        return f"“{node.text}”"
    if isinstance(node, Link | Side):
        return link_label(node)
    if isinstance(node, Or) and isinstance(node.parts[0], Shows | TakenIn):
        spelt = all(isinstance(part, FieldIn | TextContains) for part in node.parts[1:])
        return label(node.parts[0] if spelt else node)
    return label(node)


def kind_of(node: Node) -> str:
    match node:
        case Shows(entity):
            return "either" if len(entity.kinds) > 1 else "thing"
        case Count():
            return "count"
        case Link():
            return "absence" if node.negated else "relation"
        case Side():
            return "absence" if node.negated else "position"
        case Not():
            return "absence"
        case FieldIn(_, field):
            search = SEARCH_FIELDS[field].search
            assert search
            return search.chip
        case TakenIn():
            return "place"
        case Dated():
            return "date"
        case TextContains():
            return "text"
        case LooseWord():
            return "words"
        case And(parts) | Or(parts):
            return kind_of(parts[0])
    assert_never(node)


def _topics(node: Node) -> list[Term | Condition]:
    """The classes and filters in a part, by which an `Ambiguity` finds its chip."""
    match node:
        case Shows(entity) | Count(entity) | Link(_, entity) | Side(_, entity):
            return [*entity.kinds, *(topic for link in entity.links for topic in _topics(link))]
        case FieldIn() | TakenIn() | Dated() | TextContains():
            return [node]
        case LooseWord():
            return [node.in_text]
        case Not(part):
            return _topics(part)
        case And(parts) | Or(parts):
            return [topic for part in parts for topic in _topics(part)]
    assert_never(node)
