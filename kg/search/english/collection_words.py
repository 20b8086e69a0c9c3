"""Reads albums' names, "favourites", "hidden photos" and "duplicates" from the text itself.

A name may hold anything, quotation marks and "and" included, so it is found before the sentence is cut into words.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import regex

from kg.search.collections import FORCED_KINDS, AlbumNames, built_in, forcing, in_album, in_stack
from kg.search.english.names import Names
from kg.search.english.phrase import Phrase
from kg.search.english.readings import description_reading, other_senses
from kg.search.query import CollectionKind, Condition, Not
from kg.search.text import key_of


def _pattern(text: str) -> regex.Pattern[str]:
    return regex.compile(text, regex.IGNORECASE | regex.VERBOSE)


_OPEN, _CLOSE = """["“„«'‘]""", """["”“»'’]"""
_END = r"(?=[\s,;)|.!?]|$)"
_WORTH_READING = _pattern("album|saved|favou?rit|fave|hidden|duplicate|dupe|cop(?:y|ies)|stack:|is:")
_LEAD = _pattern(rf"(?:album|saved(?:\ search)?)(?:(?P<colon>:)\ ?|\ (?:called\ |named\ )?)(?P<quote>{_OPEN})?")
_QUOTED_END, _BARE_END = _pattern(_CLOSE + _END), _pattern(_END)
_VALUE = _pattern(r"""["“„«](?P<name>[^"“”„«»]+)["”“»] | (?P<name>[^\s,;"“”]+?)(?=\)*+(?![^\s,;]))""")
_WORD_START = _pattern(r"(?<![^\s(,;|-])\S")
_TRAIL = _pattern(rf"\ album{_END}")
_FORCED = _pattern(rf"(?:is:(?P<kind>[a-z-]+)|stack:(?P<photo>[0-9a-z]+)){_END}")

_PHOTOS = r"(?:photo(?:graph)?s?|pictures?|pics?|images?|shots?|ones?|videos?|files?|items?)"
_OPENING = r"(?:^|[,;(|]|\b(?:or|not|only|all|my|our|me|show|find))\ ?(?:(?:the|a)\ )?-?"
_CLOSING = r"(?=\ ?(?:$|[,;)|.!?])|\ (?:or|and|from|only|in\ \d))"
_SAID_OF_PHOTOS = rf"(?<={_OPENING}|\b(?:{_PHOTOS}|are|but|as|marked)\ )"
_DUPLICATES = rf"(?:(?:near|exact)[ -])?(?:duplicates|dupes|duplicated?(?=\ {_PHOTOS}\b))"
# A boy's favourite toy and a cat hidden behind a curtain are no collections, so the words around these count too.
_PLAIN: tuple[tuple[regex.Pattern[str], CollectionKind], ...] = (
    (_pattern(rf"(?:favou?rite[sd]|faves|favou?rite(?=\ {_PHOTOS}\b))\b"), "favourites"),
    (_pattern(rf"(?<={_OPENING})favou?rite\b | {_SAID_OF_PHOTOS}favou?rite{_CLOSING}"), "favourites"),
    (_pattern(rf"hidden(?=\ {_PHOTOS}\b) | {_SAID_OF_PHOTOS}hidden{_CLOSING}"), "hidden"),
    # Whoever wants no duplicates still wants one photo of each stack.
    (_pattern(rf"(?<=\b(?:without|no|except|excluding)\ (?:(?:any|the)\ )?){_DUPLICATES}\b"), "copies"),
    (_pattern(rf"{_DUPLICATES}\b | {_SAID_OF_PHOTOS}(?:near[ -])?duplicate{_CLOSING}"), "duplicates"),
    (_pattern(r"(?:extra|spare)\ copies\b"), "copies"),
    (_pattern(rf"{_SAID_OF_PHOTOS}in\ (?:an|any)\ album\b"), "albums"),
)
_NEGATED: tuple[tuple[regex.Pattern[str], CollectionKind], ...] = (
    (_pattern(r"in\ no\ album\b"), "albums"),
    (_pattern(r"non[ -]?favou?rites?\b"), "favourites"),
    (_pattern(r"non[ -]?duplicates?\b"), "duplicates"),
    (_pattern(r"non[ -]?hidden\b"), "hidden"),
)
_SPELT = {"favorite": "favourite", "favorites": "favourite", "favourites": "favourite", "duplicates": "duplicate"}


def may_name_collection(sentence: str) -> bool:
    return bool(_WORTH_READING.search(sentence))


def collection_at(sentence: str, start: int, names: Names) -> Phrase | None:
    """The phrase for a collection that is named from this character on."""
    for end, condition in _named(sentence, start, names):
        return Phrase("filter", start, end, condition=condition, forced=True, final=True, text=sentence[start:end])
    for words, kind in _NEGATED:
        if found := words.match(sentence, start):
            return Phrase("filter", start, found.end(), condition=Not(built_in(kind)), final=True)
    for words, kind in _PLAIN:
        if found := words.match(sentence, start):
            key, collection = key_of(found[0]), built_in(kind)
            phrase = Phrase("filter", start, found.end(), key, condition=collection, final=True)
            readings = (*other_senses(key, "word", names), description_reading(found[0]))
            return replace(phrase, readings=readings if names.knows(key) else (), forcing=forcing(collection))
    return None


def with_album_renamed(sentence: str, albums: AlbumNames, old: str, new: str) -> str:
    """`albums` has the old name."""
    pieces, done, read = [], 0, 0
    for start in (word.start() for word in _WORD_START.finditer(sentence)):
        if start >= read and (found := _album(sentence, start, albums)):
            read, name = found
            if name == old:
                pieces += [sentence[done:start], forcing(in_album(new))]
                done = read
    return "".join([*pieces, sentence[done:]])


def _named(sentence: str, start: int, names: Names) -> Iterator[tuple[int, Condition]]:
    if found := _album(sentence, start, names.albums):
        yield found[0], names.album(found[1])
    elif forced := _FORCED.match(sentence, start):
        word = (forced["kind"] or "").lower()
        if forced["photo"]:
            yield forced.end(), in_stack(forced["photo"].lower())
        elif kind := FORCED_KINDS.get(_SPELT.get(word, word)):
            yield forced.end(), built_in(kind)


def _album(sentence: str, start: int, albums: AlbumNames) -> tuple[int, str] | None:
    """Where the phrase ends, and the name. The longest name that the library has wins."""
    if lead := _LEAD.match(sentence, start):
        quoted, first = bool(lead["quote"]), lead.end()
        for end in reversed(list((_QUOTED_END if quoted else _BARE_END).finditer(sentence, first))):
            typed = sentence[first : end.start()]
            if (name := albums.find(typed, loosely=quoted or _is_bare(typed))) and (quoted or typed[-1] != " "):
                return end.end(), name
        value = _VALUE.match(sentence, lead.start("quote") if quoted else first)
        if value and (lead["colon"] or (lead["quote"] and value[0][0] in '"“„«' and lead[0][0] in "aA")):
            return value.end(), albums.find(value["name"]) or value["name"]
    for trail in _TRAIL.finditer(sentence, start):
        if name := albums.find(typed := sentence[start : trail.start()], loosely=_is_bare(typed)):
            return trail.end(), name
    return None


def _is_bare(typed: str) -> bool:
    """Otherwise a loose match would swallow the comma or the minus sign beside a name."""
    return typed[:1].isalnum() and typed[-1:].isalnum()
