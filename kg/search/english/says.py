"""Clauses that say what is written in the picture: "a sign that says no entry", "with the word sale"."""

from __future__ import annotations

from collections.abc import Iterator

import regex

from kg.search.english.names import Names, text_contains
from kg.search.english.phrase import Phrase
from kg.search.english.word_lists import GRAMMAR, PLACE_PREPOSITIONS
from kg.search.text import key_of, split

_CARRIER = (
    r"(?:(?:street|road|shop|store|neon) )?"
    r"(?:signs?|signposts?|text|words?|writing|labels?|notices?|banners?|plaques?|something|anything)"
)
_CLAUSE = regex.compile(
    rf"""\b(?:
        (?P<carrier>(?:(?:an?|the|any|some)\ )?(?:{_CARRIER.replace(" ", "[ ]")})\ )?
        (?P<who>(?:that|which|where\ it)\ )?
        (?P<verb>says?|said|saying|reads?|reading|labell?ed|marked|mentions?|mentioning)
        | (?:(?:with|containing|contains?|showing)\ |^)the\ (?P<verb>words?|text|phrase)
    )[:,]?\ (?:the\ words?\ )?
    (?:["“„«](?P<quoted>[^"“”„«»]+)["”“»] | ['‘](?P<quoted>[^,;]+?)['’](?!\w) | (?P<words>[^,;"“”„«»()]+))""",
    regex.VERBOSE | regex.IGNORECASE,
)
_ENDING = regex.compile(
    rf" (?=(?:{'|'.join(sorted(PLACE_PREPOSITIONS))}|on|and|or|but|with|without|taken|last|this|before|after|since)\b)",
    regex.IGNORECASE,
)
_SHORT = 5
"""Words before the clause. A longer description is weighed, and a sign that was not legible must not rule it out."""


def says_clauses(sentence: str, names: Names) -> Iterator[Phrase]:
    """Each as one filter, from left to right."""
    at = 0
    while clause := _CLAUSE.search(sentence, at):
        before = sentence[: clause.start()]
        text, end = (clause["quoted"], clause.end()) if clause["quoted"] else _unquoted(clause, names)
        says = text_contains(names, text, within="picture")
        if split(text) and not _is_inside_quotes(before) and (_is_certain(clause, before) or names.count(says)):
            # The models miss many a sign whose words are read, so it is asked for only as a verb's object.
            start = clause.end("carrier") if clause["carrier"] and not _opens_clause(before) else clause.start()
            if clause["carrier"] or not _is_reader(clause):
                yield Phrase("filter", start, end, condition=says, forced=True, final=True, text=text)
                at = end
                continue
        at = clause.end("verb")


def _unquoted(clause: regex.Match[str], names: Names) -> tuple[str, int]:
    """All up to a comma, or less where that is what some picture says: "sale" of "says sale in Spain"."""
    words = clause["words"].rstrip(" .?!")
    ends = [len(words), *reversed([found.start() for found in _ENDING.finditer(words)])]
    end = next((end for end in ends if names.count(text_contains(names, words[:end], within="picture"))), len(words))
    return words[:end], clause.start("words") + end


def _is_certain(clause: regex.Match[str], before: str) -> bool:
    """Otherwise it counts only if some picture has the words: "a girl saying goodbye"."""
    if len(split(before)) > _SHORT and not clause["quoted"]:
        return False
    verb = clause["verb"].lower()
    saying = verb in ("say", "says") or (verb.startswith("sa") and bool(clause["who"] or _opens_clause(before)))
    return bool(clause["carrier"]) or saying or verb in ("word", "words", "text", "phrase")


def _is_reader(clause: regex.Match[str]) -> bool:
    """In "a man on a bench reading a book" it is he who reads, whatever some picture says."""
    verb = clause["verb"].lower()
    return verb.startswith("read") and not clause["quoted"] and not (clause["who"] and verb == "reads")


def _opens_clause(before: str) -> bool:
    last = key_of(regex.split("[,;(]", before)[-1]).rpartition(" ")[2]
    return not last or GRAMMAR.get(last) in ("filler", "of", "with", "without", "no", "and", "or")


def _is_inside_quotes(before: str) -> bool:
    return len(regex.findall('["“”„«»]', before)) % 2 == 1 or before.endswith(":")
