"""Stored values as JSON with named fields, which msgspec takes from the types' own definitions."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import msgspec

from kg.corrections.actions import AnyCorrection
from kg.model.photo import RESULT_TYPES, File, PhotoRecord, StageResult
from kg.user_input import frame_from


class StoredPhoto(NamedTuple):
    """All that the record holds of one photo."""

    record: PhotoRecord
    corrections: tuple[AnyCorrection, ...]
    """Oldest first."""

    @property
    def frames(self) -> list[StoredPhoto]:
        return [StoredPhoto(frame, self.corrections) for frame in self.record.frames]

    def in_frame(self, number: object) -> StoredPhoto:
        return StoredPhoto(frame_from(number, self.record), self.corrections)


def dump(value: object) -> str:
    # The standard encoder, since it escapes the lone surrogates of a file's name and msgspec's refuses them.
    return json.dumps(msgspec.to_builtins(value, enc_hook=float), separators=(",", ":"))


def load(text: str | bytes, kind: Any) -> Any:
    """Raises ValueError where the text is not JSON of that type."""
    try:
        return _decoder(kind).decode(text)
    except (msgspec.DecodeError, UnicodeError):  # msgspec refuses the lone surrogates of a file's name.
        return convert(json.loads(text), kind)


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind, strict=False)


def convert(plain: object, kind: Any) -> Any:
    """Plain JSON values as a type."""
    return msgspec.convert(plain, kind, strict=False)


def dump_values(result: StageResult) -> str:
    """A line for each frame."""
    return "\n".join(map(dump, (result.value, *result.later_frames)))


def load_result(stage: str, version: str, values: str, given: str) -> StageResult:
    first, *later = (load(line, RESULT_TYPES.get(stage, Any)) for line in values.split("\n"))
    return StageResult(version, first, given, tuple(later))


def _result(stage: str, version: str, plain_values: Iterable[object], given: str) -> StageResult:
    first, *later = (convert(plain, RESULT_TYPES.get(stage, Any)) for plain in plain_values)
    return StageResult(version, first, given, tuple(later))


def dump_photo(photo: StoredPhoto) -> str:
    """A whole photo in one text, as an export holds it."""
    record = photo.record
    return dump({"id": record.id, "files": record.files, "results": record.results, "corrections": photo.corrections})


def load_photo(text: str) -> StoredPhoto:
    fields = json.loads(text)
    results = {
        name: _result(name, r["version"], [r["value"], *r.get("later_frames", ())], r["input"])
        for name, r in fields["results"].items()
    }
    record = PhotoRecord(fields["id"], convert(fields["files"], tuple[File, ...]), results)
    return StoredPhoto(record, convert(fields["corrections"], tuple[AnyCorrection, ...]))
