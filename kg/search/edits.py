"""Edits of a query tree: adding a condition, taking a part out, and telling whether two trees mean the same."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import assert_never

from kg.search.query import (
    EVERY_PHOTO,
    And,
    Condition,
    Count,
    Dated,
    Entity,
    FieldIn,
    Link,
    LooseWord,
    Not,
    Or,
    Query,
    Shows,
    Side,
    TakenIn,
    TextContains,
    all_of,
    any_of,
    is_visual,
    leaves,
    wanted,
)
from ontology.vocabulary import Term

Node = Condition | Link | Side | LooseWord


@dataclass(frozen=True)
class QueryPart:
    """A part of a query that can be taken out by itself."""

    node: Node
    """Without the links of its entity or target, which are parts of their own."""
    condition: Condition | None
    """What it asks on its own. A word that only ranks asks nothing."""
    rest: Query
    """The query without it."""


def narrowed(query: Query, condition: Condition) -> Query:
    """The query with one more condition."""
    return Query(all_of([query.condition, condition]), query.words, look=None if is_visual(condition) else query.look)


def parts_of(query: Query) -> list[QueryPart]:
    """Each thing, link and filter in the tree's order. A word that only ranks comes after its thing, or else last."""
    parts = [QueryPart(node, alone, _left(query, alone, rest)) for node, alone, rest in _split(query.condition)]
    for word in ranking_only(query):
        others = tuple(other for other in query.words if other != word)
        beside = [at + 1 for at, part in enumerate(parts) if word.of and _kinds(part.node) == word.of]
        parts.insert(max(beside, default=len(parts)), QueryPart(word, None, Query(query.condition, others)))
    return parts


def ranking_only(query: Query) -> list[LooseWord]:
    """The words that rule out no photo."""
    return [word for word in dict.fromkeys(query.words) if word.in_text not in leaves(query.condition)]


def entities(condition: Condition) -> Iterator[Entity]:
    """Every entity, targets included."""
    found = [leaf.entity for leaf in leaves(condition) if isinstance(leaf, Shows | Count)]
    for entity in found:
        yield entity
        found += [link.target for link in entity.links]


def equivalent(one: Query, other: Query) -> bool:
    """Whether they differ at most in the order of their parts and in how a field's values are grouped."""
    same_words = {word.in_text for word in one.words} == {word.in_text for word in other.words}
    return same_words and _unordered(one.condition) == _unordered(other.condition)


def _kinds(node: Node) -> tuple[Term, ...]:
    """Of the thing that a part is about, if there is one."""
    if isinstance(node, Link | Side):
        return node.target.kinds
    return node.of if isinstance(node, LooseWord) else next(entities(node), Entity()).kinds


def _left(query: Query, removed: Condition, rest: Condition | None) -> Query:
    """A word goes with the text or the thing that it belongs to, and with the last thing that it could rank."""
    rest, optional = rest or EVERY_PHOTO, ranking_only(query)
    things: set[tuple[Term, ...]] = {(), *(entity.kinds for entity in entities(rest))} if optional else set()
    visual_before, visual_now = (any(map(is_visual, wanted(condition))) for condition in (query.condition, rest))
    ranks = bool(wanted(rest)) and visual_now == visual_before
    words = tuple(
        word
        for word in query.words
        if (ranks and word.of in things if word in optional else word.in_text in leaves(rest))
    )
    return Query(rest, words, look=query.look if words == query.words and not is_visual(removed) else None)


_Split = tuple[Node, Condition, Condition | None]
"""A part, what it asks on its own, and what is left without it."""


def _split(condition: Condition) -> Iterator[_Split]:
    match condition:
        case Shows() | Count():
            yield from _split_thing(condition)
        case Not(Shows() | Count() as denied):
            for node, alone, rest in _split_thing(denied):
                if isinstance(node, Link | Side):
                    yield node, Not(alone), rest and Not(rest)
                else:
                    yield Not(alone), Not(alone), None
        case Or(_, name) if name:
            yield condition, condition, None
        case And(parts) | Or(parts):
            for at, part in enumerate(parts):
                for node, alone, rest in _split(part):
                    kept = [*parts[:at], *filter(None, [rest]), *parts[at + 1 :]]
                    yield node, alone, (all_of(kept) if isinstance(condition, And) else any_of(kept)) if kept else None
        case Not() | FieldIn() | TakenIn() | Dated() | TextContains():
            yield condition, condition, None
        case _:
            assert_never(condition)


def _split_thing(condition: Shows | Count) -> Iterator[_Split]:
    entity = condition.entity
    head = replace(condition, entity=entity.with_links())
    if head != Shows(Entity()) or not entity.links:
        yield head, head, _without_subject(entity)
    for link, alone, rest in _split_links(entity):
        left = replace(condition, entity=rest)
        yield link, alone, None if left == Shows(Entity()) else left


def _without_subject(entity: Entity) -> Condition | None:
    """Without the dog, "a dog on a beach chasing a ball" is a beach, and something chasing a ball."""
    links = [link for link in entity.links if not link.negated]
    scenes = [link for link in links if isinstance(link, Link) and link.assumed]
    left: list[Condition] = [Shows(link.target) for link in scenes]
    if others := tuple(link for link in links if link not in scenes):
        left.insert(0, Shows(Entity(links=others)))
    return all_of(left) if left else None


def _split_links(entity: Entity) -> Iterator[tuple[Link | Side, Condition, Entity]]:
    for at, link in enumerate(entity.links):
        before, after = entity.links[:at], entity.links[at + 1 :]
        shown = replace(link, target=link.target.with_links())
        yield shown, Shows(entity.with_links(shown)), entity.with_links(*before, *after)
        for inner, alone, target in _split_links(link.target):
            yield inner, alone, entity.with_links(*before, replace(link, target=target), *after)


def _unordered(condition: Condition) -> Hashable:
    match condition:
        case Shows(entity) | Count(entity):
            return replace(condition, entity=Entity()), _unordered_entity(entity)
        case FieldIn(_, field, values):
            return (field, frozenset(values)) if values else None
        case TakenIn() | Dated() | TextContains():
            return condition
        case Not(part):
            return Not, _unordered(part)
        case And(parts) | Or(parts):
            kept = frozenset(map(_unordered, parts if isinstance(condition, And) else _merged(parts)))
            return next(iter(kept)) if len(kept) == 1 else (isinstance(condition, And), kept)
    assert_never(condition)


def _merged(options: tuple[Condition, ...]) -> Iterator[Condition]:
    """The same options, with no `Or` among them and one `FieldIn` for each field."""
    values: dict[str, tuple[str, ...]] = defaultdict(tuple)
    pending = list(options)
    for option in pending:
        if isinstance(option, Or):
            pending += option.parts
        elif isinstance(option, FieldIn):
            values[option.field] += option.values
        else:
            yield option
    yield from (FieldIn("", field, its) for field, its in values.items())


def _unordered_entity(entity: Entity) -> Hashable:
    links = frozenset((replace(link, target=Entity()), _unordered_entity(link.target)) for link in entity.links)
    return entity.with_links(), links
