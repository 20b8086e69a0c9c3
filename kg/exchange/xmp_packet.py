"""One photo's facts as the content of an XMP sidecar."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from kg.exchange import xmp_format
from kg.exchange.xmp_regions import regions_element
from kg.model.dates import is_exact, iso_text, span_of
from kg.model.fields import FIELDS, XmpProperty
from kg.model.metadata import KEYWORD_SEPARATOR, Metadata
from kg.reasoning.reasoner import Derivation
from ontology.namespaces import RDF, TR

_PLACE_PROPERTIES = ("photoshop:City", "photoshop:State", "photoshop:Country")

Property = tuple[XmpProperty, Iterable[object]]


def packet_of(derivation: Derivation, *later_frames: Derivation) -> bytes:
    root = Element("x:xmpmeta", {"xmlns:x": "adobe:ns:meta/", "x:xmptk": xmp_format.TOOLKIT})
    about = SubElement(SubElement(root, "rdf:RDF", {"xmlns:rdf": RDF.iri}), "rdf:Description", {"rdf:about": ""})
    for xmp, values in _properties(derivation, later_frames):
        if texts := [xmp_format.as_xml_text(str(value)) for value in values if value not in (None, "")]:
            _add(about, xmp, texts)
    if (regions := regions_element(derivation.scene)) is not None:
        about.append(regions)
    indent(root)
    return xmp_format.with_digest(tostring(root, "utf-8", xml_declaration=True) + b"\n")


def _properties(derivation: Derivation, later_frames: Sequence[Derivation]) -> Iterator[Property]:
    metadata, caption = derivation.graph.metadata, derivation.graph.caption
    moved = "places" in derivation.scene.corrected
    values = {field.name: field.values_in(metadata) for field in FIELDS.values()}
    values["description"] = (metadata.description or caption,)
    frames = (derivation, *later_frames)
    values["people"] = tuple(dict.fromkeys(name for frame in frames for name in frame.graph.metadata.people))
    if metadata.title == metadata.headline and "title" not in derivation.scene.corrected:
        values["title"] = ()  # The file has no title, and its headline stands in.
    if moved:
        values["sublocation"] = ()
    yield from ((xmp, its) for name, its in values.items() if (xmp := FIELDS[name].xmp))
    paths = [*_own_keywords(metadata), *dict.fromkeys(guess for frame in frames for guess in _guesses(frame))]
    yield XmpProperty("lr:hierarchicalSubject", "rdf:Bag"), paths
    yield XmpProperty("digiKam:TagsList", "rdf:Seq"), map(xmp_format.swap_separators, paths)
    yield XmpProperty("Iptc4xmpCore:AltTextAccessibility", "rdf:Alt"), [caption]
    yield from _date(metadata.taken) if metadata.taken else ()
    yield from _place(metadata, moved)
    yield XmpProperty(xmp_format.CAPTION), [] if metadata.description else [caption]
    yield XmpProperty(xmp_format.DIGEST), [xmp_format.BLANK_DIGEST]


def _date(taken: str) -> Iterator[Property]:
    """XMP's dates cannot be vague, so they get the parts that are known, and the wording goes into a text."""
    known = iso_text(span_of(taken).parts)
    yield from ((XmpProperty(name), [known]) for name in ("exif:DateTimeOriginal", "photoshop:DateCreated"))
    if not is_exact(taken):
        yield XmpProperty("Iptc4xmpExt:CircaDateCreated"), [taken]


def _own_keywords(metadata: Metadata) -> list[str]:
    """Each under the parents that the user filed it under."""
    paths = [path for path in metadata.keyword_paths if path.rpartition(KEYWORD_SEPARATOR)[2] in metadata.keywords]
    filed = {name for path in paths for name in path.split(KEYWORD_SEPARATOR)}
    return [*paths, *(keyword for keyword in metadata.keywords if keyword not in filed)]


def _guesses(derivation: Derivation) -> list[str]:
    """The rules' tags and the things seen. They stay out of dc:subject, where nothing would mark them as guesses."""
    graph, label = derivation.graph, derivation.scene.knowledge.label
    kinds = (kind for thing in graph.things for kind in thing.stated)
    names = dict.fromkeys([*graph.values.get(TR.tag.value, ()), *map(label, kinds)])
    return [f"{xmp_format.GUESSES_KEYWORD}{KEYWORD_SEPARATOR}{name}" for name in names]


def _place(metadata: Metadata, corrected: bool) -> Iterator[Property]:
    """Names that were only looked up from the position are left to the other app."""
    names = metadata.written_place
    if corrected or (not names and metadata.latitude is None):  # A migrated photo has only the names as looked up.
        names = metadata.place_names
    yield from ((XmpProperty(xmp), [name]) for xmp, name in zip(_PLACE_PROPERTIES, names, strict=False))
    if metadata.latitude is not None and metadata.longitude is not None:
        yield XmpProperty("exif:GPSLatitude"), [_coordinate(metadata.latitude, "NS")]
        yield XmpProperty("exif:GPSLongitude"), [_coordinate(metadata.longitude, "EW")]


def _add(about: Element, xmp: XmpProperty, texts: list[str]) -> None:
    prefix = xmp.name.partition(":")[0]
    about.set(f"xmlns:{prefix}", xmp_format.NAMESPACES[prefix])
    element = SubElement(about, xmp.name)
    if xmp.container is None:
        element.text = texts[0]
        return
    holder = SubElement(element, xmp.container)
    for text in texts:
        SubElement(holder, "rdf:li", {"xml:lang": "x-default"} if xmp.container == "rdf:Alt" else {}).text = text


def _coordinate(degrees: float, directions: str) -> str:
    """XMP's form: whole degrees, decimal minutes, then the direction."""
    whole, minutes = divmod(round(abs(degrees) * 60, 6), 60)
    return f"{whole:.0f},{minutes:.6f}{directions[degrees < 0]}"
