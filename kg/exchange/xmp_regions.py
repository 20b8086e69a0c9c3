"""A photo's named things as the Metadata Working Group's regions."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement

from kg.exchange import xmp_format
from kg.model.analysis import Box
from kg.model.framing import Framing
from kg.reasoning.corrected_scene import CorrectedScene

_STRUCTURE = {"rdf:parseType": "Resource"}


def regions_element(scene: CorrectedScene) -> Element | None:
    """On the pixels as they are stored, as the standard has them. None for a video, or if no box is named."""
    metadata, stored = scene.metadata, Framing(scene.metadata.orientation).then(Framing(scene.metadata.turn))
    if scene.record.video or not (named := list(_named_boxes(scene))):
        return None
    namespaces = {f"xmlns:{prefix}": xmp_format.NAMESPACES[prefix] for prefix in ("mwg-rs", "stArea", "stDim")}
    regions = Element("mwg-rs:Regions", namespaces | _STRUCTURE)
    width, height = (metadata.height, metadata.width) if stored.orientation > 4 else (metadata.width, metadata.height)
    size = {"stDim:w": str(width), "stDim:h": str(height), "stDim:unit": "pixel"}
    SubElement(regions, "mwg-rs:AppliedToDimensions", size)
    listed = SubElement(SubElement(regions, "mwg-rs:RegionList"), "rdf:Bag")
    for name, kind, box in named:
        region = SubElement(listed, "rdf:li", _STRUCTURE)
        SubElement(region, "mwg-rs:Name").text = xmp_format.as_xml_text(name)
        SubElement(region, "mwg-rs:Type").text = kind
        SubElement(region, "mwg-rs:Area", _area(stored.to_base(box)))
    return regions


def _named_boxes(scene: CorrectedScene) -> Iterator[tuple[str, str, Box]]:
    """A name that was only inferred to be a box's gets no region, where nothing would mark it as a guess."""
    for thing in scene.things:
        kind = "Face" if scene.is_a(thing, "Person") else "Pet" if scene.is_a(thing, "Animal") else None
        if thing.naming and thing.naming.reason.origin != "axiom" and kind and (box := thing.face or thing.box):
            yield thing.naming.name, kind, box


def _area(box: Box) -> dict[str, str]:
    x, y, width, height = box
    sides = {"x": x + width / 2, "y": y + height / 2, "w": width, "h": height}
    return {**{f"stArea:{key}": f"{value:.5f}" for key, value in sides.items()}, "stArea:unit": "normalized"}
