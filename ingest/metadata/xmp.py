"""What an XMP packet says, whether it is in the photo or beside it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from ingest.metadata import claims, dates
from ingest.metadata.claims import Claim
from kg.exchange.xmp_export import TOOLKIT

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
}


def _qualified(name: str) -> str:
    prefix, local = name.split(":")
    return f"{{{_NAMESPACES[prefix]}}}{local}"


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

    def structures(self, name: str) -> list[_Properties]:
        """The items of every list under a property."""
        return [_Properties(item) for element in self._elements[_qualified(name)] for item in element.iter(f"{_RDF}li")]


def xmp_claims(packet: bytes, origin: str) -> list[Claim]:
    """Raises ValueError where the packet is not XML."""
    try:
        root = fromstring(packet)
    except (ParseError, LookupError) as error:
        raise ValueError(f"it is not well-formed XML: {error}") from error
    if root.get("{adobe:ns:meta/}xmptk") == TOOLKIT:
        return []
    properties = _Properties(*root.iter(f"{_RDF}RDF"))
    return [claim._replace(source=f"{origin} {claim.source}") for claim in _claims(properties)]


def _claims(xmp: _Properties) -> Iterator[Claim]:
    for name in ("exif:DateTimeOriginal", "photoshop:DateCreated", "xmp:CreateDate"):
        yield Claim("taken", dates.written(xmp.first(name)), name)
    yield Claim("position", _position(xmp), "exif:GPSLatitude")
    country = xmp.first("photoshop:Country") or xmp.first("Iptc4xmpCore:CountryCode")
    written = claims.place_names(xmp.first("photoshop:City"), xmp.first("photoshop:State"), country)
    yield Claim("places", written, "photoshop:City and Country")
    for name in ("Iptc4xmpExt:LocationCreated", "Iptc4xmpExt:LocationShown"):
        for location in xmp.structures(name):
            town, region, country, code = (
                location.first(f"Iptc4xmpExt:{part}")
                for part in ("City", "ProvinceState", "CountryName", "CountryCode")
            )
            yield Claim("places", claims.place_names(town, region, country or code), name)
    yield Claim("camera", claims.camera(xmp.first("tiff:Make"), xmp.first("tiff:Model")), "tiff:Model")
    yield Claim("title", claims.prose(xmp.first("dc:title")), "dc:title")
    yield Claim("description", claims.prose(xmp.first("dc:description")), "dc:description")
    yield Claim("rating", claims.rating(xmp.first("xmp:Rating")), "xmp:Rating")
    yield Claim("keywords", claims.names(xmp.every("dc:subject")), "dc:subject")
    for name, separator in (("lr:hierarchicalSubject", "|"), ("digiKam:TagsList", "/")):
        yield Claim("keywords", claims.names(path.rpartition(separator)[2] for path in xmp.every(name)), name)
    yield Claim("people", claims.names(_people(xmp)), "PersonInImage and face regions")


def _people(xmp: _Properties) -> Iterator[str]:
    yield from xmp.every("Iptc4xmpExt:PersonInImage")
    for region in xmp.structures("mwg-rs:Regions"):
        if region.first("mwg-rs:Type") in ("Face", ""):
            yield region.first("mwg-rs:Name")
    for region in xmp.structures("MP:RegionInfo"):
        yield region.first("MPReg:PersonDisplayName")


def _position(xmp: _Properties) -> tuple[float, float] | None:
    def coordinate(name: str) -> float:
        """Written as "51,15.29N" or "51,15,17N", or by some programs as a signed decimal."""
        value = xmp.first(name).upper()
        hemisphere = re.search("[NSEW]$", value)
        parts = value.rstrip("NSEW ").split(",")
        return claims.degrees(parts, hemisphere[0] if hemisphere else xmp.first(f"{name}Ref"))

    if xmp.first("exif:GPSStatus") == "V":
        return None
    return claims.position(coordinate("exif:GPSLatitude"), coordinate("exif:GPSLongitude"))
