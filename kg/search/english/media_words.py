"""Reads "photos only" and "photos and videos". By itself "photos" asks for nothing, and "videos" is a kind of photo."""

from __future__ import annotations

from dataclasses import replace

import regex

from kg.search.english.labels import of_kind
from kg.search.english.lexicon import Lexicon
from kg.search.english.phrase import Phrase
from kg.search.query import Not
from kg.search.text import key_of

_PHOTOS = r"(?:still\ )?(?:photo(?:graph)?s?|pictures|pics|images|stills)"
_VIDEOS = r"(?:videos?|clips|movies)"
_JOINED = r"\ ?(?:and/or|and|or|&|/)\ ?"
_FLAGS = regex.IGNORECASE | regex.VERBOSE
_BOTH = regex.compile(rf"(?:{_PHOTOS}{_JOINED}{_VIDEOS}|{_VIDEOS}{_JOINED}{_PHOTOS})\b", _FLAGS)
# In "only photos with a title", the word narrows by what follows.
_STILLS = regex.compile(
    rf"""{_PHOTOS}\ only\b(?!\ (?:with|from|in|of|by)\b) | stills\b | still\ (?:photo(?:graph)?s|pictures|images)\b
    | (?:only|just)\ {_PHOTOS}\b(?!\ (?:with|without|that|which|where)\b)""",
    _FLAGS,
)


def no_video(lexicon: Lexicon) -> Not:
    return Not(of_kind(lexicon.attributes["video"]))


def read_media(sentence: str, token: Phrase, lexicon: Lexicon) -> Phrase | None:
    if found := _BOTH.match(sentence, token.start):
        return replace(token, role="filler", end=found.end(), key=key_of(found[0]))
    if found := _STILLS.match(sentence, token.start):
        condition = no_video(lexicon)
        return replace(token, role="filter", end=found.end(), key=key_of(found[0]), condition=condition, final=True)
    return None


def names_a_thing(key: str, before: Phrase | None, following: str) -> bool:
    """A video game, a video camera and paper clips are no videos."""
    if key == "video":
        return following in (
            "game",
            "games",
            "camera",
            "cameras",
            "call",
            "screen",
            "tape",
            "tapes",
            "cassette",
            "store",
        )
    return key == "clips" and before is not None and before.key in ("paper", "hair", "binder", "bulldog")
