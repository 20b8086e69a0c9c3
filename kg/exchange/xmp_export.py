"""XMP sidecars, by which other photo apps get the keywords and captions."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from kg.errors import InvalidInput, StorageError
from kg.model.fields import FIELDS
from kg.reader import Reader
from kg.reasoning.reasoner import Derivation
from ontology.namespaces import RDF, TR

_NAMESPACES = {
    "xmlns:dc": "http://purl.org/dc/elements/1.1/",
    "xmlns:xmp": "http://ns.adobe.com/xap/1.0/",
    "xmlns:exif": "http://ns.adobe.com/exif/1.0/",
    "xmlns:Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "xmlns:Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
}
TOOLKIT = "Triptych"
"""By this, ingest knows not to take our own guesses for the user's words. An app that saves the file replaces it."""
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass
class SidecarReport:
    written: int = 0
    existing: list[str] = field(default_factory=list)
    """Files that were there already, and were left as they were."""
    too_long: list[str] = field(default_factory=list)
    """Sidecars whose names the file system cannot hold."""


def export_sidecars(reader: Reader, folder: str | os.PathLike[str]) -> SidecarReport:
    """Writes `photo.jpg.xmp` for each file, in the same tree of folders as the photos."""
    report, folder = SidecarReport(), Path(folder).expanduser()
    if folder.is_file():
        raise InvalidInput(f"{folder} is a file. Name a folder for the sidecars.")
    with reader.view() as view:
        files = [entry.file for entry in view.records.entries()]
        present = {file.path for file in files if not file.missing}
        trees = {tuple(_parts(file.path)[:-1]) for file in files}
        shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*trees, strict=False))))
        for photo in view.records.photos():
            packet = _packet(reader.derive(view, photo))
            for file in photo.record.files:
                if file.missing and file.path in present:  # Another photo has that name now.
                    continue
                *folders, name = _parts(file.path)[shared:]
                _write_new(folder.joinpath(*folders, f"{name}.xmp"), packet, report)
    return report


def _parts(path: str) -> list[str]:
    whole = Path(path)
    return [part.strip(":\\") if part == whole.anchor else part for part in whole.parts if part not in ("/", "..")]


def _write_new(path: Path, packet: bytes, report: SidecarReport) -> None:
    created = False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            created = True
            file.write(packet)
        report.written += 1
    except OSError as error:
        if created:
            path.unlink()
        if error.errno == errno.ENAMETOOLONG:
            report.too_long.append(str(path))
        elif error.errno == errno.EEXIST and os.path.lexists(path):
            report.existing.append(str(path))
        else:
            raise StorageError(f"Could not write {path}: {error.strerror}.") from error


def _packet(derivation: Derivation) -> bytes:
    graph, scene = derivation.graph, derivation.scene
    metadata, caption = graph.metadata, graph.caption
    kinds = [kind for thing in graph.things for kind in thing.stated]
    keywords = [*metadata.keywords, *graph.values.get(TR.tag.value, ()), *map(scene.knowledge.label, kinds)]
    # What a person wrote is never displaced by what a model did.
    description = caption if "caption" in scene.corrected else metadata.description or caption

    root = Element("x:xmpmeta", {"xmlns:x": "adobe:ns:meta/", "x:xmptk": TOOLKIT})
    about = SubElement(SubElement(root, "rdf:RDF", {"xmlns:rdf": RDF.iri}), "rdf:Description", _NAMESPACES)
    about.set("rdf:about", "")
    values = {field.name: field.values_in(metadata) for field in FIELDS.values()}
    values |= {"keywords": tuple(dict.fromkeys(keywords)), "description": (description,)}
    for name, its in values.items():
        if xmp := FIELDS[name].xmp:
            _add(about, xmp.name, xmp.container, map(str, its))
    _add(about, "Iptc4xmpCore:AltTextAccessibility", "rdf:Alt", [caption])
    if metadata.taken:
        SubElement(about, "exif:DateTimeOriginal").text = metadata.taken
    if metadata.latitude is not None and metadata.longitude is not None:
        SubElement(about, "exif:GPSLatitude").text = _coordinate(metadata.latitude, "NS")
        SubElement(about, "exif:GPSLongitude").text = _coordinate(metadata.longitude, "EW")
    indent(root)
    return tostring(root, "utf-8", xml_declaration=True) + b"\n"


def _add(parent: Element, name: str, container: str | None, values: Iterable[str]) -> None:
    texts = [_NOT_XML.sub("", value) for value in values if value]
    if texts and container:
        holder = SubElement(SubElement(parent, name), container)
        for text in texts:
            SubElement(holder, "rdf:li", {"xml:lang": "x-default"} if container == "rdf:Alt" else {}).text = text
    elif texts:
        SubElement(parent, name).text = texts[0]


def _coordinate(degrees: float, directions: str) -> str:
    """XMP's form: whole degrees, decimal minutes, then the direction."""
    whole, minutes = divmod(round(abs(degrees) * 60, 6), 60)
    return f"{whole:.0f},{minutes:.6f}{directions[degrees < 0]}"
