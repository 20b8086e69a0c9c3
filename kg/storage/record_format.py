"""The records' JSON. This is the library's format: a change here needs a new format number."""

from __future__ import annotations

import base64
import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from kg.model.analysis import Analysis, Box, Relation, Thing, WeakDetection
from kg.model.correction import Correction, ThingReference
from kg.model.metadata import Metadata, Place
from kg.model.photo import File


def _dump(value: object) -> str:
    # ASCII only, so that a file name's lone surrogates pass through as escapes.
    return json.dumps(value, separators=(",", ":"), default=float)


def dump_files(files: Iterable[File]) -> str:
    return _dump([vars(file) for file in files])


def load_files(text: str) -> tuple[File, ...]:
    return tuple(File(**fields) for fields in json.loads(text))


def dump_places(places: Iterable[Place]) -> str:
    return _dump([vars(place) for place in places])


def load_places(text: str) -> tuple[Place, ...]:
    return _places(json.loads(text))


def dump_metadata(metadata: Metadata) -> str:
    return _dump(vars(metadata) | {"places": [vars(p) for p in metadata.places], "sources": dict(metadata.sources)})


def load_metadata(text: str) -> Metadata:
    fields = _with_tuples(json.loads(text))
    fields["places"] = _places(fields["places"])
    return Metadata(**fields)


def dump_analysis(analysis: Analysis) -> str:
    return _dump(
        {
            "things": [(t.kind, t.score, t.box, t.finer) for t in analysis.things],
            "relations": [(r.subject, r.predicate, r.object, r.score) for r in analysis.relations],
            "hints": [(h.score, h.subject, h.predicate, h.object) for h in analysis.hints],
            "caption": analysis.caption,
            "embedding": base64.b64encode(analysis.embedding).decode(),
            "models": dict(analysis.models),
        }
    )


def load_analysis(text: str) -> Analysis:
    fields = json.loads(text)
    return Analysis(
        tuple(Thing(kind, score, _box(box), tuple(map(tuple, finer))) for kind, score, box, finer in fields["things"]),
        tuple(Relation(*relation) for relation in fields["relations"]),
        tuple(WeakDetection(*hint) for hint in fields["hints"]),
        fields["caption"],
        base64.b64decode(fields["embedding"]),
        fields["models"],
    )


def dump_corrections(corrections: Iterable[Correction]) -> str:
    return _dump([asdict(correction) for correction in corrections])


def load_corrections(text: str) -> tuple[Correction, ...]:
    return tuple(
        Correction(
            **f | {"subject": _anchor(f["subject"]), "object": _anchor(f["object"]), "places": _places(f["places"])}
        )
        for f in json.loads(text)
    )


def _places(rows: Iterable[dict[str, Any]]) -> tuple[Place, ...]:
    return tuple(Place(**_with_tuples(row)) for row in rows)


def _anchor(fields: dict[str, Any] | None) -> ThingReference | None:
    return ThingReference(**_with_tuples(fields)) if fields else None


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}


def _box(sides: list[float] | None) -> Box | None:
    return (sides[0], sides[1], sides[2], sides[3]) if sides else None
