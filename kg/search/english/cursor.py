"""A position in a sentence's phrases, and what can be told by looking ahead from it."""

from __future__ import annotations

from kg.search.english.phrase import EDGE, NOUN_PHRASE, Phrase, Role
from kg.search.english.syntax import Span


class PhraseCursor:
    """The base of a parser that reads phrases from left to right."""

    def __init__(self, phrases: list[Phrase]) -> None:
        self._phrases, self._at = phrases, 0

    def _peek(self, ahead: int = 0) -> Phrase:
        at = self._at + ahead
        return self._phrases[at] if at < len(self._phrases) else EDGE

    def _take(self) -> Phrase:
        self._at += 1
        return self._phrases[self._at - 1]

    def _since(self, start: int) -> Span:
        return start, self._phrases[self._at - 1].end

    def _skipping(self, roles: tuple[Role, ...], ahead: int = 0) -> int:
        while self._peek(ahead).role in roles:
            ahead += 1
        return ahead

    def _next_joint_is_or(self) -> bool:
        return self._peek(self._skipping((*NOUN_PHRASE, "filter"))).role == "or"

    def _owns(self, name: Phrase, ahead: int = 0) -> bool:
        """The "Ann's" of "Ann's dog"."""
        return name.is_possessive and self._peek(ahead).role in NOUN_PHRASE

    def _loose_run(self) -> int:
        """How many loose words follow, with any "and" or "or" between adjectives."""
        count = 0
        while self._peek(count).role == "loose" or (count and _joins_adjectives(self._peek(count))):
            count += 1
        return count

    def _leads_to_noun(self, ahead: int) -> bool:
        """The "of" of "a slice of pizza"."""
        return (
            self._peek(ahead).role == "of"
            and self._peek(self._skipping(("article", "loose"), ahead + 1)).role == "noun"
        )


def _joins_adjectives(phrase: Phrase) -> bool:
    return phrase.role == "article" and phrase.key in ("and", "or", "")
