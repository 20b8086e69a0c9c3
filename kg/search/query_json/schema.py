"""The shape of a query tree in JSON, as msgspec checks it. Each class is one JSON object."""

from __future__ import annotations

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from kg.search.english.parse import MAX_CHARACTERS
from kg.search.query import (
    CollectionKind,
    Strictness,
    Within,
)

_Text = Annotated[str, Meta(max_length=MAX_CHARACTERS)]
_Names = Annotated[list[_Text], Meta(max_length=60)]
_Number = Annotated[int, Meta(ge=0, le=1000)]


class _Object(Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class ThingJson(_Object):
    """An entity."""

    kinds: _Names = []
    links: list[RelationJson | SideJson] = []
    traits: list[AttributeJson | LooksJson] = []
    named: Annotated[list[_Text], Meta(min_length=1)] | None = None


class AttributeJson(_Object, tag="attribute"):
    """A colour or a doing."""

    names: Annotated[list[_Text], Meta(min_length=1, max_length=60)]
    negated: bool = False


class LooksJson(_Object, tag="looks"):
    """Words that a look decides."""

    text: Annotated[str, Meta(min_length=1, max_length=MAX_CHARACTERS)]
    strictness: Strictness = "usual"


class RelationJson(_Object, tag="relation"):
    """A relation to another thing."""

    predicates: Annotated[list[_Text], Meta(min_length=1, max_length=60)]
    target: ThingJson = msgspec.field(default_factory=ThingJson)
    inverse: bool = False
    negated: bool = False
    assumed: bool = False


class SideJson(_Object, tag="side"):
    """A position beside another thing."""

    side: Literal["left", "right"]
    target: ThingJson
    negated: bool = False


class ShowsJson(_Object, tag="shows"):
    """The photo shows a thing."""

    thing: ThingJson


class CountJson(_Object, tag="count"):
    """How many of a thing there are."""

    thing: ThingJson
    least: _Number = 0
    most: _Number | None = None


class FieldJson(_Object, tag="field"):
    """A field has one of some values."""

    field: _Text
    values: list[str | int]


class HasJson(_Object, tag="has"):
    """A field has any value."""

    field: _Text


class PlaceJson(_Object, tag="place"):
    """A place, by its IRI or its name."""

    iri: str | None = None
    name: _Text | None = None


class AreaJson(_Object, tag="area"):
    """A rectangle on the map."""

    south: float
    west: float
    north: float
    east: float


class CollectionJson(_Object, tag="collection"):
    """An album, a mark or a stack."""

    kind: CollectionKind
    name: _Text = ""


class DateJson(_Object, tag="date"):
    """A span of days."""

    since: _Text | None = None
    until: _Text | None = None


class WordsJson(_Object, tag="text"):
    """Words in a text."""

    text: _Text
    exact: bool = False
    within: Within = "any"


class KindJson(_Object, tag="kind"):
    """A kind of photo."""

    name: _Text


class WeighedJson(_Object, tag="weighed"):
    """A description that is weighed with its look."""

    part: ConditionJson
    look: LooksJson


class NotJson(_Object, tag="not"):
    """A negation."""

    part: ConditionJson


class AndJson(_Object, tag="and"):
    """A conjunction."""

    parts: Annotated[list[ConditionJson], Meta(min_length=1)]


class OrJson(_Object, tag="or"):
    """A disjunction."""

    parts: Annotated[list[ConditionJson], Meta(min_length=1)]
    name: _Text = ""


ConditionJson = (
    ShowsJson
    | CountJson
    | FieldJson
    | HasJson
    | PlaceJson
    | AreaJson
    | CollectionJson
    | DateJson
    | WordsJson
    | KindJson
    | LooksJson
    | WeighedJson
    | NotJson
    | AndJson
    | OrJson
)


class QueryJson(_Object):
    """A whole query."""

    where: ConditionJson | None = None
    verbatim: WordsJson | None = None
    look: _Text | None = None
