"""Format 1's records, which are JSON literals in an Oxigraph store, as today's types."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from pyoxigraph import Literal, NamedNode, Store

from kg.config.settings import Settings
from kg.config.user_config import ClassProbe, SourceFile, UserConfig
from kg.corrections.actions import AnyCorrection
from kg.migration.format1_models import PROBE_ORIGIN, upgraded_models
from kg.model.analysis import Analysis, Box, Relation, Thing, WeakDetection
from kg.model.metadata import Metadata, Place
from kg.model.photo import METADATA, SCENE_GRAPH, File, PhotoRecord, StageResult
from kg.model.photo_graph import PHOTO_PREFIX, photo_iri
from kg.model.sources import Source, SourceKind, Zone
from kg.storage.serialisation import StoredPhoto, convert
from ontology.namespaces import TR

PREDICATES = (TR.filesRecord, TR.metadataRecord, TR.analysisRecord, TR.correctionsRecord, TR.teachingsRecord)

_SOURCE_KINDS = {
    "XMP sidecar": SourceKind.XMP_SIDECAR,
    "XMP": SourceKind.XMP,
    "IPTC": SourceKind.IPTC,
    "Takeout": SourceKind.TAKEOUT,
    "file name": SourceKind.FILE_NAME,
    "EXIF": SourceKind.EXIF,
    "": SourceKind.EXIF,
}
_ZONES: dict[str, Zone] = {
    "made local by position": "from position",
    "the day only since the zone is unknown": "unknown",
}


def photo_ids_in(store: Store) -> list[str]:
    subjects = (quad.subject for quad in store.quads_for_pattern(None, TR.filesRecord, None))
    return sorted(str(subject)[1:-1].removeprefix(PHOTO_PREFIX) for subject in subjects)


def photo_in(store: Store, photo_id: str) -> StoredPhoto | None:
    if not (parts := _parts(store, NamedNode(photo_iri(photo_id)))):
        return None
    analysis = _analysis(parts[TR.analysisRecord])
    results = {
        METADATA: StageResult("format 1", _metadata(parts[TR.metadataRecord])),
        SCENE_GRAPH: StageResult(" ".join(analysis.models.values()), analysis),
    }
    record = PhotoRecord(photo_id, tuple(File(**fields) for fields in parts[TR.filesRecord]), results)
    return StoredPhoto(record, tuple(map(correction_of, parts.get(TR.correctionsRecord, ()))))


def config_in(store: Store) -> UserConfig:
    return config_of(_parts(store, TR.library)[TR.teachingsRecord])


def config_of(fields: dict[str, Any]) -> UserConfig:
    return UserConfig(
        tuple(SourceFile(*rule) for rule in fields["rules"]),
        tuple(SourceFile(*source) for source in fields["ontology"]),
        Settings(**fields["settings"]),
        tuple(ClassProbe._make([*probe, *PROBE_ORIGIN]) for probe in fields["detectors"]),
    )


def folders_of(text: str | bytes) -> set[str]:
    """A damaged list counts as empty: the next ingest lists its folders again."""
    try:
        return set(map(str, json.loads(text)))
    except (ValueError, TypeError):
        return set()


def correction_of(fields: dict[str, Any]) -> AnyCorrection:
    """Format 1 gave every action the same fields, a class or relation in "term", a date or caption in "text"."""
    subject, term, text = fields["subject"], fields["term"], fields["text"]
    renamed = {"thing": subject, "kind": term, "predicate": term, "taken": text, "caption": text}
    if fields["action"] == "add-thing":
        renamed = {"kind": subject["kind"], "box": subject["box"]}
    return convert(fields | renamed, AnyCorrection)  # It takes the fields that the action's class has.


def _parts(store: Store, subject: NamedNode) -> dict[NamedNode, Any]:
    quads = store.quads_for_pattern(subject, None, None)
    return {quad.predicate: json.loads(quad.object.value) for quad in quads if isinstance(quad.object, Literal)}


def _metadata(fields: dict[str, Any]) -> Metadata:
    sources = {field: _source(label) for field, label in fields["sources"].items()}
    return replace(Metadata(**_with_tuples(fields)), places=_places(fields["places"]), sources=sources)


def _source(label: str) -> Source:
    """Format 1 kept a source as the words that were shown for it."""
    label, _, note = label.partition(", ")
    start = next((start for start in _SOURCE_KINDS if label.startswith(start)), "")
    return Source(_SOURCE_KINDS[start], label.removeprefix(start).strip(), _ZONES.get(note, "as written"))


def _analysis(fields: dict[str, Any]) -> Analysis:
    return Analysis(
        tuple(Thing(kind, score, _box(box), tuple(map(tuple, finer))) for kind, score, box, finer in fields["things"]),
        tuple(Relation(*relation) for relation in fields["relations"]),
        tuple(WeakDetection(*hint) for hint in fields["hints"]),
        fields["caption"],
        base64.b64decode(fields["embedding"]),
        upgraded_models(fields["models"]),
    )


def _places(rows: Iterable[dict[str, Any]]) -> tuple[Place, ...]:
    return tuple(Place(**_with_tuples(row)) for row in rows)


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}


def _box(sides: list[float] | None) -> Box | None:
    return (sides[0], sides[1], sides[2], sides[3]) if sides else None
