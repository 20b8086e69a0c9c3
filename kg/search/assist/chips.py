"""The parts of a query as a user sees them, each with the search that is left when it is taken out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import assert_never, get_args

from kg.model.fields import SEARCH_FIELDS
from kg.search.context import SearchContext
from kg.search.edits import Node, QueryPart, parts_of, with_look
from kg.search.english.labels import label, link_label, trait_label
from kg.search.english.parse import ParsedQuery
from kg.search.english.whole_sentence import with_match
from kg.search.errors import SearchError
from kg.search.query import (
    And,
    Attribute,
    Condition,
    Count,
    Dated,
    FieldIn,
    Filter,
    HasField,
    InArea,
    InCollection,
    Link,
    Looks,
    Not,
    OfKind,
    Or,
    Query,
    Shows,
    Side,
    Strictness,
    TakenIn,
    TextContains,
    Weighed,
    all_of,
    conjuncts,
    weighed_in,
)
from kg.search.query_json import to_json
from kg.search.results import Alternative, BlockingCondition, Chip
from kg.search.weighing import without_looks
from ontology.vocabulary import Term

_WEIGHED_LABELS = {
    "loose": "weighed loosely as a whole",
    "usual": "weighed as a whole",
    "strict": "weighed strictly as a whole",
}
_SUSPECTS = 8
"""How many parts are tried as the cause of an empty result."""


def chips_of(context: SearchContext, parsed: ParsedQuery) -> list[tuple[Chip, QueryPart]]:
    chips: list[tuple[Chip, QueryPart]] = []
    unplaced, whole = list(parsed.ambiguities), weighed_in(parsed.query.condition)
    # Wording what is left can take a parse for each part, so the next page of the search does not repeat it.
    key = "parts", parsed.sentence, parsed.query, parsed.query.look
    for part, without in context.cached(key, lambda: list(_worded_parts(context, parsed.query))):
        topics = [None, *_topics(part.node)]
        readings = tuple(Alternative(one.label, one.sentence) for one in unplaced if one.about in topics)
        unplaced = [one for one in unplaced if one.about not in topics]
        # Within a description that is weighed, a word has no cut-off of its own.
        inside = whole is not None and part.node != whole and whole not in conjuncts(part.rest.condition)
        steps = () if inside else (_adjusted(context, parsed, part.node, step) for step in (-1, 1))
        chips.append(
            (Chip(label_of(part.node), kind_of(part.node), without, to_json(part.rest), readings, *steps), part)
        )
    if chips and unplaced:  # Of words that became an attribute or part of a look.
        at = next((at for at, (chip, _) in enumerate(chips) if chip.kind in ("words", "attribute")), 0)
        readings = (*chips[at][0].readings, *(Alternative(one.label, one.sentence) for one in unplaced))
        chips[at] = replace(chips[at][0], readings=readings), chips[at][1]
    return chips


def _worded_parts(context: SearchContext, query: Query) -> Iterator[tuple[QueryPart, str]]:
    """Each part, and the sentence for what is left without it."""
    whole = weighed_in(query.condition)
    for part in parts_of(query):
        without = context.describe(part.rest)
        reweighed = whole and weighed_in(part.rest.condition) not in (whole, None)
        yield replace(part, rest=_read_back(context, without, part.rest)) if reweighed else part, without


def _read_back(context: SearchContext, sentence: str, query: Query) -> Query:
    """What is left of a long description is weighed, or not, as its new sentence says."""
    try:
        return context.parse(sentence).query
    except SearchError:  # Written out, it is past a limit.
        return Query(
            all_of(without_looks(one.part) if isinstance(one, Weighed) else one for one in conjuncts(query.condition))
        )


def _adjusted(context: SearchContext, parsed: ParsedQuery, node: Node, step: int) -> Alternative | None:
    """The search with a look's cut-off one step lower or higher."""
    look = node.look if isinstance(node, Weighed) else node.part if isinstance(node, Not) else node
    levels = get_args(Strictness)
    if not isinstance(look, Looks) or not 0 <= (level := levels.index(look.strictness) + step) < len(levels):
        return None
    name = "Loosen" if step < 0 else "Tighten"
    if isinstance(node, Weighed):
        return Alternative(name, with_match(parsed.sentence, levels[level]))
    changed = with_look(parsed.query.condition, look, replace(look, strictness=levels[level]))
    return Alternative(name, context.describe(Query(changed)))


def blocking_condition(context: SearchContext, chips: list[tuple[Chip, QueryPart]]) -> BlockingCondition | None:
    """Of a search with no match: a condition that no photo meets, or else the last without which some would match."""
    count = context.matcher.count
    # A fact of a weighed description rules out nothing by itself, and each try would need a new embedding.
    whole = next((part.node for _, part in chips if isinstance(part.node, Weighed)), None)
    tried = [(chip, part) for chip, part in chips if not whole or whole in conjuncts(part.rest.condition)]
    met = [(chip, part, count(part.condition)) for chip, part in tried]
    suspects = [one for one in met if not one[2]] + [one for one in reversed(met) if one[2]]
    if not suspects:
        return None
    freed = ((chip, count(part.rest.condition)) for chip, part, _ in suspects[:_SUSPECTS])
    chip, left = next((one for one in freed if one[1]), (suspects[0][0], 0))
    return BlockingCondition(chip.label, chip.without, chip.without_tree, left)


def label_of(node: Node) -> str:
    if isinstance(node, Attribute):
        return trait_label(node)
    if isinstance(node, Weighed):
        return _WEIGHED_LABELS[node.look.strictness]
    if isinstance(node, Link | Side):
        return link_label(node)
    if isinstance(node, Or) and isinstance(node.parts[0], Shows | TakenIn | OfKind):
        spelt = all(isinstance(part, FieldIn | TextContains) for part in node.parts[1:])
        return label(node.parts[0] if spelt else node)
    return label(node)


def kind_of(node: Node) -> str:
    match node:
        case Shows(entity):
            return "person" if entity.named else "either" if len(entity.kinds) > 1 else "thing"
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
        case HasField():
            return "field"
        case TakenIn() | InArea():
            return "place"
        case InCollection():
            return "album"
        case Dated():
            return "date"
        case TextContains():
            return "text"
        case Looks():
            return "words"
        case Weighed():
            return "whole"
        case Attribute():
            return "absence" if node.negated else "attribute"
        case OfKind():
            return "kind"
        case And(parts) | Or(parts):
            return kind_of(parts[0])
    assert_never(node)


def _topics(node: Node) -> list[Term | Condition]:
    """The classes and filters in a part, by which an `Ambiguity` finds its chip."""
    match node:
        case Shows(entity) | Count(entity) | Link(_, entity) | Side(_, entity):
            return [
                *([entity.named] if entity.named else entity.kinds),
                *(topic for link in entity.links for topic in _topics(link)),
            ]
        case Filter():
            return [node]
        case Looks():
            return [node.in_text]
        case Attribute() | Weighed():
            return []
        case Not(part):
            return _topics(part)
        case And(parts) | Or(parts):
            return [topic for part in parts for topic in _topics(part)]
    assert_never(node)
