"""A sentence in another language: one look, beside its places, years and names, and what it counts or rules out."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from pathlib import Path

from kg.search.english.dictionary import frequency, is_english
from kg.search.english.lexicon import Lexicon
from kg.search.english.phrase import EDGE, Phrase, Role
from kg.search.english.word_lists import FOREIGN, is_describing
from kg.search.query import Dated, TakenIn
from kg.search.text import key_of, split

_MOSTLY = 0.5
_MOST_ADJECTIVES = 2
"""Between a number and its noun."""
_NAME_FREQUENCY = 3.3
_SMALL_WORDS: dict[str, Role] = {"without": "without", "joints": "and", "articles": "article"}


@dataclass(frozen=True)
class _Language:
    """The words that foreign_words.toml gives for one language, by their keys."""

    small_words: dict[str, Role]
    numbers: dict[str, int]
    classes: dict[str, str]

    def knows(self, key: str) -> bool:
        return key in self.small_words or key in self.numbers or key in self.classes

    def read(self, word: Phrase, lexicon: Lexicon) -> Phrase:
        """The word with its sense in this language, or else as a loose one."""
        blank = Phrase("loose", word.start, word.end, word.key, text=word.text)
        if word.role == "comma" or (word.role == "number" and word.key.isdigit()):
            return word
        if role := self.small_words.get(word.key):
            return replace(blank, role=role)
        if number := self.numbers.get(word.key):
            return replace(blank, role="number", amount=(number, number))
        kind = lexicon.classes.get(self.classes.get(word.key, ""))
        return replace(blank, role="noun", term=kind) if kind else blank


def as_foreign(phrases: list[Phrase], sentence: str, lexicon: Lexicon) -> list[Phrase] | None:
    """The phrases that the sentence comes to, or None if it is English. What follows a semicolon stays as it is."""
    first = phrases[: next((at for at, phrase in enumerate(phrases) if phrase.role == "stop"), len(phrases))]
    kept = [phrase for phrase in first if _is_kept(phrase)]
    # The short word before a place or a year is its preposition.
    unseen = kept + [one for one, then in pairwise(first) if then in kept and len(one.key) < 4]
    words = [phrase for phrase in first if phrase not in unseen]
    language = max(_languages(), key=lambda language: sum(language.knows(word.key) for word in words))
    read = [language.read(word, lexicon) for word in words]
    denials = _denials(read)
    rest = [word for word in read if not any(word in denial for denial in denials)]
    if _is_translated(rest, read):
        clauses = [rest, *denials]
    elif _is_foreign(first, sentence):
        unseen += [word for denial in denials for word in denial]
        clauses = [_one_look(first, unseen, sentence), *_counts(rest), *denials]
    else:
        return None
    comma = Phrase("comma", first[0].start, first[0].end, final=True)
    listed = [one for clause in (*clauses, *([phrase] for phrase in kept)) if clause for one in (comma, *clause)]
    return [*listed[1:], *phrases[len(first) :]]


def _is_kept(phrase: Phrase) -> bool:
    year = isinstance(phrase.condition, Dated) and any(map(str.isdigit, phrase.key))
    return phrase.forced or year or isinstance(phrase.condition, TakenIn) or phrase.is_field("person")


def _is_foreign(phrases: list[Phrase], sentence: str) -> bool:
    """Most words are unknown, and one has another language's letters or is its small word."""
    words = [phrase for phrase in phrases if phrase.key and not _is_kept(phrase)]
    unknown = [word for word in words if word.role == "loose" and not is_describing(word.key)]
    signs = [word for word in words if word.key in FOREIGN and (word.role == "loose" or len(unknown) > 1)]
    signs += [word for word in unknown if not sentence[word.start : word.end].isascii()]
    return bool(signs) and len(unknown) > max(1, _MOSTLY * len({*words} - {*signs} | {*unknown}))


def _is_translated(wanted: list[Phrase], read: list[Phrase]) -> bool:
    """Every word that asks for something is in the table, and some word of the table is not English too."""
    if any(word.role == "loose" or word.as_typed for word in wanted) or all(word.role != "noun" for word in read):
        return False
    known = (word for word in read if word.role in ("noun", "number", "without") and word.key.isalpha())
    return not all(is_english(word.key) or _may_be_name(word) for word in known)


def _may_be_name(word: Phrase) -> bool:
    """As Donna and Nina are."""
    return word.text.istitle() and frequency(word.key) > _NAME_FREQUENCY


def _denials(words: list[Phrase]) -> list[list[Phrase]]:
    """Each "without" with its one word, or with its list of known nouns."""
    found = []
    for at, word in enumerate(words):
        end = at + 1 + (_at(words, at + 1).role == "article")
        if word.role == "without" and _at(words, end).role in ("noun", "loose"):
            while _at(words, end + 1).role == "and" and _at(words, end + 2).role == "noun":
                end += 2
            found.append(words[at : end + 1])
    return found


def _counts(words: list[Phrase]) -> list[list[Phrase]]:
    found = []
    for at, word in enumerate(words):
        following = words[at + 1 : at + 2 + _MOST_ADJECTIVES] if word.role == "number" else []
        head = next((one for one in following if one.role != "loose" or len(one.key) < 4), EDGE)
        found += [[word, head]] * (head.role == "noun")
    return found


def _one_look(phrases: list[Phrase], unseen: list[Phrase], sentence: str) -> list[Phrase]:
    letters = list(sentence[: phrases[-1].end])
    for phrase in unseen:
        letters[phrase.start : phrase.end] = " " * (phrase.end - phrase.start)
    text, (start, end) = " ".join("".join(letters).split()).strip(" ,."), (phrases[0].start, phrases[0].end)
    return [Phrase("loose", start, end, key_of(text), final=True, strictness="usual", text=text)] * bool(split(text))


def _at(words: list[Phrase], at: int) -> Phrase:
    return words[at] if at < len(words) else EDGE


@cache
def _languages() -> list[_Language]:
    tables = tomllib.loads(Path(__file__).with_name("foreign_words.toml").read_text(encoding="utf-8"))
    return [_language(table) for table in tables.values()]


def _language(table: dict[str, str]) -> _Language:
    small_words = {key_of(word): role for name, role in _SMALL_WORDS.items() for word in table.pop(name).split()}
    spelt = enumerate(table.pop("numbers").split(), 2)
    numbers = {key_of(word): number for number, spellings in spelt for word in spellings.split("/")}
    return _Language(small_words, numbers, {key_of(word): kind for kind in table for word in table[kind].split()})
