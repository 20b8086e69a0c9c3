"""Stored values as JSON with named fields, which msgspec takes from the types' own definitions."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

import msgspec

from kg.corrections.actions import AnyCorrection
from kg.model.photo import RESULT_TYPES, File, PhotoRecord, StageResult


class StoredPhoto(NamedTuple):
    """All that the record holds of one photo."""

    record: PhotoRecord
    corrections: tuple[AnyCorrection, ...]
    """Oldest first."""


def dump(value: object) -> str:
    # The standard encoder, since it escapes the lone surrogates of a file's name and msgspec's refuses them.
    return json.dumps(msgspec.to_builtins(value, enc_hook=float), separators=(",", ":"))


def load(text: str | bytes, kind: Any) -> Any:
    """Raises ValueError where the text is not JSON of that type."""
    return convert(json.loads(text), kind)


def convert(plain: object, kind: Any) -> Any:
    """Plain JSON values as a type."""
    return msgspec.convert(plain, kind, strict=False)


def result_of(stage: str, version: str, plain: object, given: str) -> StageResult:
    return StageResult(version, convert(plain, RESULT_TYPES.get(stage, Any)), given)


def dump_photo(photo: StoredPhoto) -> str:
    """A whole photo in one text, as an export holds it."""
    record = photo.record
    return dump({"id": record.id, "files": record.files, "results": record.results, "corrections": photo.corrections})


def load_photo(text: str) -> StoredPhoto:
    fields = json.loads(text)
    results = {name: result_of(name, r["version"], r["value"], r["input"]) for name, r in fields["results"].items()}
    record = PhotoRecord(fields["id"], convert(fields["files"], tuple[File, ...]), results)
    return StoredPhoto(record, convert(fields["corrections"], tuple[AnyCorrection, ...]))
