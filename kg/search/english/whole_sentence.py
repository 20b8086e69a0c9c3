"""Sentences that are compared with a photo's look as a whole: long ones, and those in another language."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import pairwise

from kg.search.english.names import Names
from kg.search.english.phrase import Phrase
from kg.search.english.prefixes import MATCH_VALUES
from kg.search.english.syntax import Span
from kg.search.english.traits import looks
from kg.search.english.word_lists import FOREIGN, GRAMMAR, is_describing
from kg.search.query import Condition, Dated, Strictness, TakenIn, all_of, conjuncts
from kg.search.text import key_of, split
from kg.search.weighing import description_in, weighed

_MATCH = re.compile(r"[\s,;]*\bmatch:\s*\w+", re.IGNORECASE)
_MOSTLY = 0.5


def look_of(sentence: str, unseen: list[Span]) -> str:
    """The part of a sentence that says what the photo looks like."""
    kept = list(sentence)
    for start, end in unseen:
        kept[start:end] = " " * len(kept[start:end])
    text = re.sub(
        r"\b(?:thing|word|typed|look|loosely|strictly):|[\"“”]", "", _MATCH.sub("", "".join(kept)), flags=re.IGNORECASE
    )
    words = text.strip(" ,;.").split()
    while lead := max((count for count in range(1, 5) if _is_lead_in(words[:count])), default=0):
        del words[:lead]
    return " ".join(words)


def _is_lead_in(words: list[str]) -> bool:
    return GRAMMAR.get(key_of(" ".join(words))) in ("filler", "of", "with", "and")


def with_long_part_weighed(condition: Condition, look: str, phrases: list[Phrase], names: Names) -> Condition:
    """The same conjuncts, but those of a long description as one `Weighed`, unless `match:exactly` forbids it."""
    chosen = [MATCH_VALUES[phrase.key[6:]] for phrase in phrases if phrase.key.startswith("match:")]
    strictness, parts = chosen[-1] if chosen else "usual", description_in(condition)
    if not parts or not strictness or not look:
        return condition
    whole = weighed(all_of(parts), looks(names, look, strictness), names.lexicon)
    return all_of([whole, *(part for part in conjuncts(condition) if part not in parts)])


def with_match(sentence: str, strictness: Strictness | None) -> str:
    """The sentence, to be weighed so strictly, or with None not at all."""
    word = next((word for word, its in MATCH_VALUES.items() if its == strictness), None)
    return _MATCH.sub("", sentence).strip() + (f"; match:{word}" if word else "")


def in_another_language(phrases: list[Phrase], sentence: str) -> bool:
    """Most words before any semicolon are unknown, and one has another language's letters or is its small word."""
    words = [phrase for phrase in _first_part(phrases) if phrase.key and not _is_kept(phrase)]
    unknown = [word for word in words if word.role == "loose" and not is_describing(word.key)]
    signs = [word for word in words if word.key in FOREIGN and (word.role == "loose" or len(unknown) > 1)]
    signs += [word for word in unknown if not sentence[word.start : word.end].isascii()]
    return bool(signs) and len(unknown) > max(1, _MOSTLY * len({*words} - {*signs} | {*unknown}))


def as_one_look(phrases: list[Phrase], sentence: str) -> list[Phrase]:
    """A foreign sentence's places, years, names and prefixed words, and all the rest of it as one phrase."""
    first = _first_part(phrases)
    kept = [phrase for phrase in first if _is_kept(phrase)]
    # The short word before a place or a year is its preposition.
    unseen = [(one.start, one.end) for one, then in pairwise(first) if then in kept and len(one.key) < 4]
    letters = list(sentence[: first[-1].end])
    for start, end in (*unseen, *((phrase.start, phrase.end) for phrase in kept)):
        letters[start:end] = " " * (end - start)
    text = " ".join("".join(letters).split()).strip(" ,.")
    whole = Phrase("loose", first[0].start, first[0].end, key_of(text), final=True, strictness="usual", text=text)
    comma = replace(whole, role="comma", key="", text="", strictness=None)
    return [*[whole] * bool(split(text)), *(one for phrase in kept for one in (comma, phrase)), *phrases[len(first) :]]


def _first_part(phrases: list[Phrase]) -> list[Phrase]:
    ends = (at for at, phrase in enumerate(phrases) if phrase.role == "stop")
    return phrases[: next(ends, len(phrases))]


def _is_kept(phrase: Phrase) -> bool:
    year = isinstance(phrase.condition, Dated) and any(map(str.isdigit, phrase.key))
    return phrase.forced or year or isinstance(phrase.condition, TakenIn) or phrase.is_field("person")
