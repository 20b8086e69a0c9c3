"""Edits of a query tree: adding a condition, taking a part out, and telling whether two trees mean the same."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import assert_never

from kg.search.query import (
    EVERY_PHOTO,
    And,
    Attribute,
    Condition,
    Count,
    Entity,
    FieldIn,
    Filter,
    Link,
    Looks,
    Not,
    Or,
    Query,
    Shows,
    Side,
    Weighed,
    all_of,
    any_of,
    is_visual,
)

Node = Condition | Link | Side | Attribute


@dataclass(frozen=True)
class QueryPart:
    """A part of a query that can be taken out by itself."""

    node: Node
    """Without the links and traits of its entity or target, which are parts of their own."""
    condition: Condition
    """What it asks on its own."""
    rest: Query
    """The query without it. A `Weighed` in it keeps its look and facts, so it is only fit to be described."""


def narrowed(query: Query, condition: Condition) -> Query:
    """The query with one more condition."""
    return Query(all_of([query.condition, condition]), look=None if is_visual(condition) else query.look)


def parts_of(query: Query) -> list[QueryPart]:
    """Each thing, trait, link and filter in the tree's order. After the parts of a `Weighed` comes the weighing."""
    return [
        QueryPart(node, alone, Query(rest or EVERY_PHOTO, look=None if is_visual(alone) else query.look))
        for node, alone, rest in _split(query.condition)
    ]


def with_look(condition: Condition, old: Looks, new: Looks) -> Condition:
    """The condition with one look in place of another, as a trait or by itself."""

    def changed(entity: Entity) -> Entity:
        links = (replace(link, target=changed(link.target)) for link in entity.links)
        return entity.with_links(*links).with_traits(*(new if trait == old else trait for trait in entity.traits))

    match condition:
        case Shows(entity) | Count(entity):
            return replace(condition, entity=changed(entity))
        case Not(part):
            return Not(with_look(part, old, new))
        case And(parts) | Or(parts):
            return replace(condition, parts=tuple(with_look(part, old, new) for part in parts))
    return new if condition == old else condition


def equivalent(one: Query, other: Query) -> bool:
    """Whether they differ at most in the order of their parts and in how a field's values are grouped."""
    return _unordered(one.condition) == _unordered(other.condition)


_Split = tuple[Node, Condition, Condition | None]
"""A part, what it asks on its own, and what is left without it."""


def _split(condition: Condition) -> Iterator[_Split]:
    match condition:
        case Shows() | Count():
            yield from _split_thing(condition)
        case Not(Shows() | Count() as denied):
            for node, alone, rest in _split_thing(denied):
                if isinstance(node, Link | Side | Attribute | Looks):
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
        case Weighed(whole):
            yield from ((node, alone, rest and replace(condition, part=rest)) for node, alone, rest in _split(whole))
            yield condition, condition, whole
        case Not() | Filter() | Looks():
            yield condition, condition, None
        case _:
            assert_never(condition)


def _split_thing(condition: Shows | Count) -> Iterator[_Split]:
    entity = condition.entity
    head = replace(condition, entity=entity.bare)
    if head != Shows(Entity()) or entity == Entity():
        yield head, head, _without_subject(entity)
    for link, alone, rest in _split_links(entity):
        left = replace(condition, entity=rest)
        if rest.named and left == Shows(rest.bare):  # With nothing said of them, it is enough that they are there.
            yield link, alone, rest.named
        else:
            yield link, alone, None if left == Shows(Entity()) else left


def _without_subject(entity: Entity) -> Condition | None:
    """Without the dog, "a dog on a beach chasing a ball" is a beach, and something chasing a ball."""
    links = [link for link in entity.links if not link.negated]
    scenes = [link for link in links if isinstance(link, Link) and link.assumed]
    left: list[Condition] = [Shows(link.target) for link in scenes]
    if others := tuple(link for link in links if link not in scenes):
        left.insert(0, Shows(Entity(links=others)))
    return all_of(left) if left else None


def _split_links(entity: Entity) -> Iterator[tuple[Node, Condition, Entity]]:
    for trait in entity.traits:
        others = (other for other in entity.traits if other != trait)
        yield trait, Shows(entity.bare.with_traits(trait)), entity.with_traits(*others)
    for at, link in enumerate(entity.links):
        before, after = entity.links[:at], entity.links[at + 1 :]
        shown = replace(link, target=link.target.bare)
        yield shown, Shows(entity.bare.with_links(shown)), entity.with_links(*before, *after)
        for inner, alone, target in _split_links(link.target):
            yield inner, alone, entity.with_links(*before, replace(link, target=target), *after)


def _unordered(condition: Condition) -> Hashable:
    match condition:
        case Shows(entity) | Count(entity):
            return replace(condition, entity=Entity()), _unordered_entity(entity)
        case FieldIn(_, field, values):
            return (field, frozenset(values)) if values else None
        case Filter() | Looks():
            return condition
        case Weighed(part, look):
            return _unordered(part), look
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
    names = entity.named and frozenset(entity.named.values)
    return replace(entity.bare, named=None), names, frozenset(entity.traits), links
