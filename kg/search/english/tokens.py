"""Cuts a sentence into words, punctuation, and phrases that the user has forced."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from dataclasses import replace

import regex

from kg.search.english.collection_words import collection_at, may_name_collection
from kg.search.english.names import Names
from kg.search.english.phrase import EDGE, Phrase, Role
from kg.search.english.prefixes import PREFIXES, forced_phrase
from kg.search.english.says import says_clauses
from kg.search.text import LETTERS, LONGEST_NAME, key_of

_QUOTED = r"""["“„«](?P<value>[^"“”„«»]*)["”“»]"""
_TOKEN = regex.compile(
    rf"""(?P<prefix>(?ai:{"|".join(PREFIXES)})):\s*(?:{_QUOTED}|(?P<value>[^\s,;]+?)(?=\)*+(?![^\s,;])))
    | {_QUOTED}
    | (?P<typed>(?ai:typed):)?(?P<word>[{LETTERS}]+(?:['’][sS](?![{LETTERS}]))? | \p{{So}}+)
    | (?P<mark>[,;&+|()] | (?<!\S)-(?=[\p{{L}}"“]))""",
    regex.VERBOSE,
)
_MARKS: dict[str, Role] = {",": "comma", ";": "stop", "&": "and", "+": "and", "|": "or", "-": "no"}


class Tokens:
    """A sentence's tokens. A word is "loose" until it is given a sense, and a parenthesis is a "stop" with a key."""

    def __init__(self, sentence: str, names: Names) -> None:
        self.sentence, self.names = sentence, names
        self.all = _without_asides(list(self._read()))
        names.prefetch(key for at in range(len(self.all)) for _, key in self.runs(at))

    def runs(self, at: int) -> list[tuple[int, str]]:
        """The end and the key of each run of words from a token on, longest first. "Paris, Texas" is one."""
        runs, words = [], list[str]()
        for token in self.all[at : at + max(LONGEST_NAME, self.names.lexicon.longest)]:
            if token.final and (token.role not in ("comma", "and") or not words):
                break
            if not token.final:
                words.append(token.key)
                runs.append((token.end, " ".join(words)))
        return runs[::-1]

    def after(self, phrase: Phrase) -> int:
        """The number of the first token after a phrase."""
        return next((at for at, token in enumerate(self.all) if token.start >= phrase.end), len(self.all))

    def next_key(self, phrase: Phrase) -> str:
        at = self.after(phrase)
        return self.all[at].key if at < len(self.all) and self.all[at].role != "stop" else ""

    def _read(self) -> Iterator[Phrase]:
        at = 0
        for clause in says_clauses(self.sentence, self.names):
            yield from self._read_between(at, clause.start)
            yield clause
            at = clause.end
        yield from self._read_between(at, len(self.sentence))

    def _read_between(self, first: int, last: int) -> Iterator[Phrase]:
        with_collections = may_name_collection(self.sentence)
        for token in _TOKEN.finditer(self.sentence, first, last):
            start, end = token.span()
            if with_collections and (collection := collection_at(self.sentence[:last], start, self.names)):
                yield from (collection, *self._read_between(collection.end, last))
                return
            if mark := token["mark"]:
                yield Phrase(_MARKS.get(mark, "stop"), start, end, "" if mark in _MARKS else mark, final=True)
            elif word := token["word"]:
                if (key := key_of(word)) or unicodedata.category(word[0]) == "So":
                    typed = bool(token["typed"])
                    yield Phrase("loose", start, end, key or word, as_typed=typed, text=word * typed)
            elif value := token["value"].strip():
                blank = Phrase("loose", start, end, forced=True, final=True, text=value)
                yield forced_phrase(blank, (token["prefix"] or "").lower(), self.names)


def grouped(phrases: list[Phrase]) -> list[Phrase]:
    """With each pair of parentheses, and what is between them, as one phrase."""
    levels: list[list[Phrase]] = [[]]
    for phrase in phrases:
        if phrase.key == "(":
            levels.append([phrase])
        elif phrase.key == ")":
            opening, *inner = levels.pop()
            levels[-1].append(replace(opening, role="group", key="", end=phrase.end, inner=tuple(inner)))
        else:
            levels[-1].append(phrase)
    return levels[0]


def _without_asides(tokens: list[Phrase]) -> list[Phrase]:
    """Parentheses group only a whole operand of "or" or "not". Others, as in "a dog (brown)", are passed over."""
    padded, opened, kept = [EDGE, *tokens, EDGE], list[int](), set[int]()
    for at, token in enumerate(padded):
        if token.key == "(":
            opened.append(at)
        elif token.key == ")" and opened:
            start = opened.pop()
            before, after = padded[start - 1], padded[at + 1]
            led, followed = before.key in ("or", "not"), after.key == "or"
            bounded = (led or before.role in ("comma", "stop")) and (followed or after.role in ("comma", "stop"))
            if bounded and (led or followed):
                kept |= {start, at}
    return [token for at, token in enumerate(tokens, 1) if token.key not in ("(", ")") or at in kept]
