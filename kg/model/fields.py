"""The table of a photo's fields. The graph, the index, search, the details and the exports all read it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from pyoxigraph import NamedNode

from kg.model.metadata import Metadata
from ontology.namespaces import DCTERMS, GEO, SCHEMA, TR


@dataclass(frozen=True)
class FieldSearch:
    """How a search asks for a field's whole values."""

    name: str
    """The field's name in a query tree and in the index."""
    wording: str
    """A condition on the field in English, with {} for the value."""
    chip: str
    """The kind of chip that shows such a condition."""
    _: KW_ONLY
    prefix: bool = False
    """`name:value` in a sentence looks the value up among those that the library holds."""
    partial: bool = False
    """Some of a value's words will do, as "Anna" does for "Anna Berg"."""
    completes: bool = False
    """The search box offers its values even when no prefix is typed."""


@dataclass(frozen=True)
class XmpProperty:
    """Where an exported sidecar holds a field."""

    name: str
    container: Literal["rdf:Alt", "rdf:Bag", "rdf:Seq"] | None = None


@dataclass(frozen=True)
class Field:
    """A property of a photo whose values are literals. ontology/data/core.ttl declares its predicate."""

    name: str
    """Its key in a photo's details."""
    predicate: NamedNode
    _: KW_ONLY
    in_metadata: bool = False
    """`Metadata` has an attribute of this name, which goes into the graph as it is."""
    in_details: bool = True
    many: bool = False
    numeric: bool = False
    """Its values are integers."""
    full_text: bool = False
    """A search finds each word of it."""
    search: FieldSearch | None = None
    xmp: XmpProperty | None = None

    def values_in(self, metadata: Metadata) -> tuple[str | int, ...]:
        value = getattr(metadata, self.name) if self.in_metadata else None
        return () if value is None else value if self.many else (value,)


# In the order in which they are shown, and in which search tries a name.
# fmt: off
_ROWS = (
    Field("caption", SCHEMA.caption),
    Field("own_caption", TR.ownCaption, in_details=False, full_text=True),
    Field("title", DCTERMS.title, in_metadata=True, full_text=True, xmp=XmpProperty("dc:title", "rdf:Alt")),
    Field("description", DCTERMS.description, in_metadata=True, full_text=True,
          xmp=XmpProperty("dc:description", "rdf:Alt")),
    Field("taken", DCTERMS.created),
    Field("month", TR.month, in_details=False, numeric=True, search=FieldSearch("month", "month “{}”", "date")),
    Field("day", TR.day, in_details=False, numeric=True, search=FieldSearch("day", "day “{}”", "date")),
    Field("hour", TR.hour, in_details=False, numeric=True, search=FieldSearch("hour", "hour “{}”", "time")),
    Field("minute", TR.minute, in_details=False, numeric=True, search=FieldSearch("minute", "minute “{}”", "time")),
    Field("season", TR.season, search=FieldSearch("season", "in the season “{}”", "season")),
    Field("time_of_day", TR.timeOfDay, search=FieldSearch("time", "at the time “{}”", "time")),
    Field("day_of_week", TR.dayOfWeek, search=FieldSearch("weekday", "weekday “{}”", "time")),
    Field("day_type", TR.dayType, search=FieldSearch("daytype", "on the kind of day “{}”", "time")),
    Field("people", TR.personName, in_metadata=True, many=True, full_text=True,
          search=FieldSearch("person", "with {}", "person", prefix=True, partial=True, completes=True),
          xmp=XmpProperty("Iptc4xmpExt:PersonInImage", "rdf:Bag")),
    Field("keywords", SCHEMA.keywords, in_metadata=True, many=True, full_text=True,
          search=FieldSearch("keyword", "keyword “{}”", "keyword", prefix=True, completes=True),
          xmp=XmpProperty("dc:subject", "rdf:Bag")),
    Field("tags", TR.tag, many=True, full_text=True,
          search=FieldSearch("tag", "tagged “{}”", "keyword", prefix=True, completes=True)),
    Field("folders", TR.folder, in_details=False, many=True,
          search=FieldSearch("folder", "in the folder “{}”", "folder", prefix=True, partial=True, completes=True)),
    Field("camera", TR.camera, in_metadata=True,
          search=FieldSearch("camera", "taken with {}", "camera", prefix=True, partial=True, completes=True)),
    Field("headline", SCHEMA.headline, in_metadata=True, full_text=True, xmp=XmpProperty("photoshop:Headline")),
    Field("sublocation", TR.sublocation, in_metadata=True, full_text=True, xmp=XmpProperty("Iptc4xmpCore:Location")),
    Field("creators", TR.creatorName, in_metadata=True, many=True, full_text=True,
          search=FieldSearch("creator", "by {}", "person", prefix=True, partial=True),
          xmp=XmpProperty("dc:creator", "rdf:Seq")),
    Field("credit", SCHEMA.creditText, in_metadata=True, full_text=True, xmp=XmpProperty("photoshop:Credit")),
    Field("rights", SCHEMA.copyrightNotice, in_metadata=True, full_text=True, xmp=XmpProperty("dc:rights", "rdf:Alt")),
    Field("identifier", SCHEMA.identifier, in_metadata=True, full_text=True, xmp=XmpProperty("dc:identifier")),
    Field("paths", TR.path, in_details=False, many=True,
          search=FieldSearch("file", "file “{}”", "folder", prefix=True)),
    Field("rating", SCHEMA.ratingValue, in_metadata=True, numeric=True,
          search=FieldSearch("rating", "rating “{}”", "rating"), xmp=XmpProperty("xmp:Rating")),
)
# fmt: on

FIELDS: Mapping[str, Field] = {field.name: field for field in _ROWS}
SEARCH_FIELDS: Mapping[str, Field] = {field.search.name: field for field in _ROWS if field.search}
"""By their names in a query."""
TEXT_FIELDS = tuple(field for field in _ROWS if field.full_text)
OPTIONAL_FIELDS: Mapping[str, NamedNode] = {
    name: FIELDS[name].predicate
    for name in ("title", "description", "people", "keywords", "camera", "creators", "rating")
} | {"date": DCTERMS.created, "place": TR.takenIn, "position": GEO.lat, "text": TR.says}
"""What a search can ask a photo to have, or to lack, whatever its value."""
DETAIL_FIELDS = tuple(field for field in _ROWS if field.in_details)
