"""A photo's named graph, from the derivations of its frames. Each frame of a video is reasoned about as a photo is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from kg.model.photo_graph import photo_iri
from kg.reasoning.reasoner import Derivation
from kg.reasoning.to_triples import decimal
from ontology.namespaces import DCTERMS, SCHEMA, TR
from ontology.ntriples import TYPE, Triple

_PHOTO, _IDENTIFIER, _CAPTION = str(TR.Photo), str(DCTERMS.identifier), str(SCHEMA.caption)


def graph_name(frames: Sequence[Derivation]) -> str:
    return f"<{photo_iri(frames[0].scene.record.id)}>"


def whole_triples(frames: Sequence[Derivation]) -> list[Triple]:
    if frames[0].scene.record.frame is None:
        return frames[0].triples
    video = graph_name(frames)
    return list(dict.fromkeys(triple for frame in frames for triple in _of_frame(video, frame)))


def _of_frame(video: str, derivation: Derivation) -> Iterator[Triple]:
    """What holds of a frame is said of the video too. Only the video is a `tr:Photo`, so that it counts once."""
    frame, record = derivation.photo, derivation.scene.record
    yield video, str(TR.hasFrame), frame
    yield frame, TYPE, str(TR.Frame)
    yield frame, str(TR.seconds), decimal(record.time or 0)
    for s, p, o in derivation.triples:
        if s != frame or not (p == _IDENTIFIER or (p, o) == (TYPE, _PHOTO)):
            yield s, p, o
        if s == frame and (p != _CAPTION or record.frame == 0):
            yield video, p, o
