"""Writes a query tree as JSON."""

from __future__ import annotations

from threading import Lock
from typing import assert_never

import msgspec
from cachetools import LRUCache, cached

from kg.model.fields import SEARCH_FIELDS
from kg.search.english.labels import date_parts
from kg.search.query import (
    EARLIEST,
    EVERY_PHOTO,
    LATEST,
    And,
    Attribute,
    Condition,
    Count,
    Dated,
    Entity,
    FieldIn,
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
    TakenIn,
    TextContains,
    Weighed,
)
from kg.search.query_json.schema import (
    AndJson,
    AreaJson,
    AttributeJson,
    CollectionJson,
    ConditionJson,
    CountJson,
    DateJson,
    FieldJson,
    HasJson,
    KindJson,
    LooksJson,
    NotJson,
    OrJson,
    PlaceJson,
    QueryJson,
    RelationJson,
    ShowsJson,
    SideJson,
    ThingJson,
    WeighedJson,
    WordsJson,
)
from kg.search.results import Tree
from ontology.vocabulary import Term


def to_json(query: Query) -> Tree:
    where = None if query.condition == EVERY_PHOTO else _written(query.condition)
    verbatim = _written_text(query.verbatim) if query.verbatim else None
    return msgspec.to_builtins(QueryJson(where, verbatim, query.look))


@cached(LRUCache(2048), key=id, lock=Lock())
def _remembered(condition: Condition) -> tuple[Condition, ConditionJson]:
    """Each facet's tree repeats the search's own parts. Equal ones may be worded apart, so they go by identity."""
    return condition, _written(condition)


def _written(condition: Condition) -> ConditionJson:
    match condition:
        case Shows(entity):
            return ShowsJson(_written_thing(entity))
        case Count(entity, least, most):
            return CountJson(_written_thing(entity), least, most)
        case FieldIn(_, field, values):
            return FieldJson(field, [int(value) if SEARCH_FIELDS[field].numeric else value for value in values])
        case HasField(_, field):
            return HasJson(field)
        case TakenIn(_, iri):
            return PlaceJson(iri)
        case InArea(_, south, west, north, east):
            return AreaJson(south, west, north, east)
        case InCollection(_, kind, name):
            return CollectionJson(kind, name)
        case Dated(_, first, last):
            since, until = _iso(date_parts(first, 1, 1)), _iso(date_parts(last, 12, 31))
            return DateJson(None if first == EARLIEST else since, None if last == LATEST else until)
        case TextContains():
            return _written_text(condition)
        case OfKind(_, term):
            return KindJson(term.name)
        case Looks(text, _, strictness):
            return LooksJson(text, strictness)
        case Weighed(part, look):
            return WeighedJson(_written(part), LooksJson(look.text, look.strictness))
        case Not(part):
            return NotJson(_written(part))
        case And(parts):
            return AndJson([_remembered(part)[1] for part in parts])
        case Or(parts, name):
            return OrJson(list(map(_written, parts)), name)
    assert_never(condition)


def _written_text(text: TextContains) -> WordsJson:
    return WordsJson(text.text, text.exact, text.within)


def _written_thing(entity: Entity) -> ThingJson:
    return ThingJson(
        _names_of(entity.kinds),
        list(map(_written_link, entity.links)),
        list(map(_written_trait, entity.traits)),
        list(entity.named.values or [entity.named.name]) if entity.named else None,
    )


def _written_trait(trait: Attribute | Looks) -> AttributeJson | LooksJson:
    if isinstance(trait, Looks):
        return LooksJson(trait.text, trait.strictness)
    return AttributeJson([term.name for term in trait.terms], trait.negated)


def _written_link(link: Link | Side) -> RelationJson | SideJson:
    match link:
        case Link(predicates, target, inverse, negated, assumed):
            return RelationJson(_names_of(predicates), _written_thing(target), inverse, negated, assumed)
        case Side(side, target, negated):
            return SideJson(side, _written_thing(target), negated)
    assert_never(link)


def _names_of(terms: tuple[Term, ...]) -> list[str]:
    return [term.name for term in terms]


def _iso(parts: tuple[int, ...]) -> str:
    return "-".join(f"{part:0{2 if at else 4}}" for at, part in enumerate(parts))
