"""Corrections to a photo's keywords. A keyword may be filed under others, as in "Family|Smith|Anna"."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar, Self

from kg.corrections.request import CorrectionRequest
from kg.errors import InvalidInput, NotFound
from kg.model.correction import Correction
from kg.model.metadata import KEYWORD_SEPARATOR, Metadata
from kg.reasoning.corrected_scene import CorrectedScene
from kg.user_input import text_from
from ontology.forward_chaining import Reason


class _KeywordCorrection(Correction, frozen=True):
    FIELDS: ClassVar = ("keyword",)

    keyword: str


class AddKeyword(_KeywordCorrection, frozen=True, tag="add-keyword"):
    """The photo has a keyword, and each one that it is filed under."""

    SAME_FOR_ALL: ClassVar = True

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        keyword = KEYWORD_SEPARATOR.join(_names(request))
        return cls(*request.header(f"Added the keyword “{keyword}”."), keyword)

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        metadata = scene.metadata
        names = [_as_held(metadata, name) or name for name in self.keyword.split(KEYWORD_SEPARATOR)]
        scene.added_values |= {("keywords", name): reason for name in names if name not in metadata.keywords}
        paths = [KEYWORD_SEPARATOR.join(names)] if len(names) > 1 else []
        scene.metadata = replace(
            metadata,
            keywords=tuple(dict.fromkeys([*metadata.keywords, *names])),
            keyword_paths=tuple(dict.fromkeys([*metadata.keyword_paths, *paths])),
        )


class RemoveKeyword(_KeywordCorrection, frozen=True, tag="remove-keyword"):
    """The photo does not have a keyword, in any case of letters. Those above and below it stay."""

    @classmethod
    def from_request(cls, request: CorrectionRequest) -> Self:
        name = _names(request)[-1]
        if not (keyword := _as_held(request.scene.metadata, name)):
            raise NotFound(f"The photo does not have the keyword “{name}”.")
        return cls(*request.header(f"Removed the keyword “{keyword}”."), keyword)

    def apply(self, scene: CorrectedScene, reason: Reason) -> None:
        def is_kept(name: str) -> bool:
            return name.casefold() != self.keyword.casefold()

        paths = (filter(is_kept, path.split(KEYWORD_SEPARATOR)) for path in scene.metadata.keyword_paths)
        scene.metadata = replace(
            scene.metadata,
            keywords=tuple(filter(is_kept, scene.metadata.keywords)),
            keyword_paths=tuple(dict.fromkeys(filter(None, map(KEYWORD_SEPARATOR.join, paths)))),
        )


def _names(request: CorrectionRequest) -> list[str]:
    given = request.fields.get("keyword")
    path = text_from(str(given) if type(given) is int else given, "a keyword", 200)
    if not (names := [name for part in path.split(KEYWORD_SEPARATOR) if (name := part.strip())]):
        raise InvalidInput("Give a keyword.")
    return names


def _as_held(metadata: Metadata, name: str) -> str | None:
    return next((held for held in metadata.keywords if held.casefold() == name.casefold()), None)
