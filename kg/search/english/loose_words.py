"""What becomes of the words that the graph has no fact for: they rank the photos, or must be in their text."""

from __future__ import annotations

import re
from dataclasses import dataclass

from kg.search.english.names import Names
from kg.search.english.phrase import Phrase
from kg.search.english.readings import prefixed
from kg.search.english.syntax import ParsedSentence, Span
from kg.search.english.to_query import in_text
from kg.search.english.word_lists import GRAMMAR, VAGUE_NOUNS
from kg.search.query import Condition, LooseWord, all_of, is_visual, wanted
from kg.search.text import key_of


@dataclass(frozen=True)
class SortedWords:
    """A sentence's loose words, each put to its use."""

    condition: Condition
    """The sentence's condition, with the words that a photo's text must hold."""
    words: tuple[LooseWord, ...]
    phrases: tuple[Phrase, ...]
    """Of the words that describe."""
    notes: tuple[str, ...]
    extensible: str
    """The sentence, written so that its words keep their use when more is added after a comma."""


def sort_words(
    sentence: str, syntax: ParsedSentence, condition: Condition, unknown: list[Phrase], names: Names
) -> SortedWords:
    """`unknown` are the words that stand for a thing, which `condition` already asks for."""
    denied = [phrase for phrase in syntax.loose if any(start <= phrase.start < end for start, end in syntax.unseen)]
    loose = sorted((phrase for phrase in syntax.loose if phrase not in denied), key=lambda phrase: phrase.start)
    # With no thing to find, the words are all that says which photos are wanted.
    asked = wanted(condition)
    vague = bool(asked) and all(phrase.key in VAGUE_NOUNS for phrase in loose)
    required = [] if vague or any(map(is_visual, asked)) else loose
    for phrase in reversed(required):
        sentence = sentence[: phrase.start] + prefixed("text", phrase.text) + sentence[phrase.end :]
    consequences = [
        (denied, "what it describes is ruled out whatever it looks like"),
        (unknown + required, "only photos whose caption, title or keywords say so can match"),
        ([] if required else loose, "the photos are ordered by how they look and by their text, and none is ruled out"),
    ]

    def word_of(phrase: Phrase) -> LooseWord:
        noun = syntax.described.get(phrase.start)
        return LooseWord(phrase.text, in_text(phrase, names), noun.kinds if noun else ())

    return SortedWords(
        all_of([condition, *(in_text(phrase, names) for phrase in required)]),
        tuple(map(word_of, sorted(unknown + loose, key=lambda phrase: phrase.start))),
        tuple(loose),
        tuple(_note(phrases, consequence) for phrases, consequence in consequences if phrases),
        sentence,
    )


def look_of(sentence: str, unseen: list[Span]) -> str:
    """The part of a sentence that says what the photo looks like."""
    kept = list(sentence)
    for start, end in unseen:
        kept[start:end] = " " * (end - start)
    text = re.sub(r"\b(?:thing|word|typed):|[\"“”]", "", " ".join("".join(kept).split()), flags=re.IGNORECASE)
    words = text.strip(" ,;").split()
    while lead := max((count for count in range(1, 5) if _is_lead_in(words[:count])), default=0):
        del words[:lead]
    return " ".join(words)


def _is_lead_in(words: list[str]) -> bool:
    return GRAMMAR.get(key_of(" ".join(words))) in ("filler", "of", "with", "and")


def _note(phrases: list[Phrase], consequence: str) -> str:
    words = ", ".join(dict.fromkeys(f"“{phrase.text}”" for phrase in phrases))
    return f"Triptych has no fact for {words}, so {consequence}."
