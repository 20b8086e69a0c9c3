"""What an XMP packet says, whether it is in the photo or beside it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from ingest.decode import turned_size
from ingest.decode.embedded import Embedded
from ingest.decode.formats import is_raw
from ingest.metadata import boilerplate, dates, keywords, regions, values
from kg.corrections.typed_dates import date_from
from kg.errors import InvalidInput
from kg.exchange import xmp_format
from kg.model.dates import is_exact, iso_text, span_of
from kg.model.framing import Framing
from kg.model.sources import Claim, Source, SourceKind

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_CIRCA = "Iptc4xmpExt:CircaDateCreated"
_TEXTS = (
    ("sublocation", "Iptc4xmpCore:Location"),
    ("credit", "photoshop:Credit"),
    ("identifier", "dc:identifier"),
    ("identifier", "xmp:Identifier"),
    ("identifier", "photoshop:TransmissionReference"),
)

Values = Iterator[tuple[str, Any, str]]


def _qualified(name: str) -> str:
    prefix, local = name.split(":")
    return f"{{{xmp_format.NAMESPACES[prefix]}}}{local}"


class _Properties:
    """A packet or one structure in it. XMP allows a simple property as an attribute or as an element."""

    def __init__(self, *nodes: Element) -> None:
        self._attributes: dict[str, str] = {}
        self._elements: dict[str, list[Element]] = defaultdict(list)
        for node in nodes:
            for holder in (node, *node.findall(f"{_RDF}Description")):
                self._attributes |= holder.attrib
                for child in holder:
                    self._elements[child.tag].append(child)

    def every(self, name: str) -> list[str]:
        key = _qualified(name)
        items = [item for element in self._elements[key] for item in element.findall(f"*/{_RDF}li") or [element]]
        items.sort(key=lambda item: item.get(_LANGUAGE) != "x-default")
        values = [self._attributes.get(key), *(item.text for item in items)]
        return [value.strip() for value in values if value and value.strip()]

    def first(self, name: str) -> str:
        return next(iter(self.every(name)), "")

    def structure(self, name: str) -> _Properties:
        return _Properties(*self._elements[_qualified(name)])

    def structures(self, name: str) -> list[_Properties]:
        """The items of every list under a property."""
        return [_Properties(item) for element in self._elements[_qualified(name)] for item in element.iter(f"{_RDF}li")]


def xmp_claims(packets: Iterable[bytes], embedded: Embedded) -> list[Claim]:
    """Of the packets inside a photo. A damaged one says nothing."""
    roots = []
    for packet in packets:
        with suppress(ValueError):
            roots.append(_parsed(packet.strip(b"\0 \t\r\n")))
    found = _values(_properties(roots), embedded, in_sidecar=False) if roots else ()
    return [Claim(field, value, Source(SourceKind.XMP, tag)) for field, value, tag in found]


def sidecar_claims(data: bytes, embedded: Embedded, paths: Sequence[str]) -> list[Claim]:
    """Empty for Triptych's own export, if nobody has changed it. Raises ValueError where the data is not XML."""
    root = _parsed(data)
    xmp = _properties([root])
    unsigned_export = root.get("{adobe:ns:meta/}xmptk") == xmp_format.TOOLKIT and not xmp.first(xmp_format.DIGEST)
    if unsigned_export or xmp_format.is_unchanged_export(data):
        return []
    found = (*_values(xmp, embedded, in_sidecar=True), ("turn", _turn(xmp, embedded, paths), "tiff:Orientation"))
    return [Claim(field, value, Source(SourceKind.XMP_SIDECAR, tag)) for field, value, tag in found]


def _parsed(packet: bytes) -> Element:
    try:
        return fromstring(packet)
    except (ParseError, LookupError) as error:
        raise ValueError(f"it is not well-formed XML: {error}") from error


def _properties(roots: list[Element]) -> _Properties:
    return _Properties(*(node for root in roots for node in root.iter(f"{_RDF}RDF")))


def _vague_date(xmp: _Properties) -> str | None:
    """None where the packet's own date says something else, as when another program has changed it since."""
    try:
        taken = date_from(xmp.first(_CIRCA))
    except InvalidInput:
        return None
    own = {dates.written(xmp.first(name)) for name in ("exif:DateTimeOriginal", "photoshop:DateCreated")}
    return taken if not is_exact(taken) and own <= {None, iso_text(span_of(taken).parts)} else None


def _values(xmp: _Properties, embedded: Embedded, in_sidecar: bool) -> Values:
    # Servers that write sidecars give the time in UTC. Inside a photo, +00:00 is a clock in London or Lisbon.
    for name in ("exif:DateTimeOriginal", "photoshop:DateCreated", "xmp:CreateDate"):
        yield "taken", dates.written(xmp.first(name), zero_offset=dates.ZERO_OFFSET if in_sidecar else ""), name
    yield "vague_date", _vague_date(xmp), _CIRCA
    make, model = xmp.first("tiff:Make"), xmp.first("tiff:Model")
    # A program that gives a sidecar a position leaves the camera's status in it.
    if in_sidecar or not values.is_void_fix(xmp.first("exif:GPSStatus"), make):
        names = ("exif:GPSLatitude", "exif:GPSLongitude")
        position = (values.coordinate(xmp.first(name), xmp.first(f"{name}Ref")) for name in names)
        yield "position", values.position(*position), "exif:GPSLatitude"
    yield from ((field, values.text(xmp.first(name)), name) for field, name in _TEXTS)
    yield from _places(xmp)
    yield "camera", values.camera(make, model), "tiff:Model"
    yield "title", boilerplate.prose(xmp.first("dc:title"), make, model), "dc:title"
    yield "headline", boilerplate.prose(xmp.first("photoshop:Headline"), make, model), "photoshop:Headline"
    if (description := xmp.first("dc:description")) != xmp.first(xmp_format.CAPTION):
        yield "description", boilerplate.prose(description, make, model), "dc:description"
    yield "description", boilerplate.comment(xmp.first("exif:UserComment"), make, model), "exif:UserComment"
    yield "screenshot", 1 if boilerplate.is_screenshot(xmp.first("exif:UserComment")) else None, "exif:UserComment"
    yield "rating", values.rating(xmp.first("xmp:Rating")), "xmp:Rating"
    lists = {name: xmp.every(name) for name in ("dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList")}
    yield "keywords", keywords.users_own(*lists.values()), next(filter(lists.get, lists), "dc:subject")
    yield from _people(xmp, embedded)
    yield "creators", values.names(map(boilerplate.credit, xmp.every("dc:creator"))), "dc:creator"
    yield "rights", boilerplate.credit(xmp.first("dc:rights")), "dc:rights"


def _places(xmp: _Properties) -> Values:
    country = xmp.first("photoshop:Country") or xmp.first("Iptc4xmpCore:CountryCode")
    written = values.place_names(xmp.first("photoshop:City"), xmp.first("photoshop:State"), country)
    yield "written_place", written, "photoshop:City and Country"
    for name in ("Iptc4xmpExt:LocationCreated", "Iptc4xmpExt:LocationShown"):
        for location in xmp.structures(name):
            spot, town, region, country, code = (
                location.first(f"Iptc4xmpExt:{part}")
                for part in ("Sublocation", "City", "ProvinceState", "CountryName", "CountryCode")
            )
            yield "written_place", values.place_names(town, region, country or code), name
            yield "sublocation", values.text(spot), name


def _people(xmp: _Properties, embedded: Embedded) -> Values:
    written = {regions.MWG: list(_mwg_regions(xmp)), regions.MICROSOFT: list(_microsoft_regions(xmp))}
    names = [*xmp.every("Iptc4xmpExt:PersonInImage"), *(region.name for its in written.values() for region in its)]
    yield "people", values.names(map(regions.name_of, names)), "PersonInImage and face regions"
    for tag, its in written.items():
        yield from (("regions", value, tag) for value in regions.claimed(its[: values.MAX_NAMES], embedded))


def _mwg_regions(xmp: _Properties) -> Iterator[regions.WrittenRegion]:
    size = xmp.structure("mwg-rs:Regions").structure("mwg-rs:AppliedToDimensions")
    applied_to = values.number(size.first("stDim:w")), values.number(size.first("stDim:h"))
    for region in xmp.structures("mwg-rs:Regions"):
        if (kind := region.first("mwg-rs:Type").lower()) in ("face", "pet", ""):
            area = region.structure("mwg-rs:Area")
            box = regions.centred_box({key: area.first(f"stArea:{key}") for key in (*"xywhd", "unit")}, applied_to)
            yield regions.WrittenRegion(regions.name_of(region.first("mwg-rs:Name")), kind == "pet", box, applied_to)


def _microsoft_regions(xmp: _Properties) -> Iterator[regions.WrittenRegion]:
    for region in xmp.structures("MP:RegionInfo"):
        name = regions.name_of(region.first("MPReg:PersonDisplayName"))
        yield regions.WrittenRegion(name, False, regions.corner_box(region.first("MPReg:Rectangle")))


def _turn(xmp: _Properties, embedded: Embedded, paths: Sequence[str]) -> int | None:
    """What the sidecar's orientation, which replaces the file's own, does to the picture as the file has it."""
    wanted = values.number(xmp.first("tiff:Orientation"))
    if wanted not in range(1, 9) or (wanted == 1 and embedded.turned_by_container):
        return None
    # A copy whose pixels were turned may lie beside the sidecar of its original. Cameras store pictures lying down.
    width, height = turned_size(embedded.size, embedded.orientation)
    sides = [
        values.number(xmp.first(name) or xmp.first(other))
        for name, other in (("tiff:ImageWidth", "exif:PixelXDimension"), ("tiff:ImageLength", "exif:PixelYDimension"))
    ]
    if (sides[0] - sides[1]) * (width - height) < 0 or (width < height and any(map(is_raw, paths))):
        return None
    return Framing.between(embedded.orientation, int(wanted)).orientation
