"""Cuts a sentence into phrases, and gives each the likeliest of the senses that its words have."""

from __future__ import annotations

from dataclasses import replace

from kg.search.english.names import Names
from kg.search.english.own_names import with_own_names
from kg.search.english.phrase import Phrase
from kg.search.english.tokens import Tokens
from kg.search.english.word_senses import read_phrase


def phrases_of(sentence: str, names: Names, trace: list[str]) -> list[Phrase]:
    tokens, found, at = Tokens(sentence, names), list[Phrase](), 0
    while at < len(tokens.all):
        found.append(read_phrase(tokens, at, found, trace))
        at = tokens.after(found[-1])
    joined = with_own_names(found, sentence, names, trace)
    return [replace(phrase, text=phrase.text or sentence[phrase.start : phrase.end]) for phrase in joined]
