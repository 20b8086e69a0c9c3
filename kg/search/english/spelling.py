"""Mends typos: a word that no language has becomes the nearest that the search or the library knows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from kg.search.english.dictionary import english_neighbours, frequency, is_english, is_foreign
from kg.search.english.field_words import FIELD_WORDS, LACKING_WORDS
from kg.search.english.lexicon import Lexicon
from kg.search.english.names import Names
from kg.search.english.periods import MONTHS
from kg.search.english.phrase import Phrase
from kg.search.english.rules import RuleList
from kg.search.english.word_lists import LISTED_PHRASES
from kg.search.english.world_places import countries
from kg.search.text import POSSESSIVE
from ontology.english import singulars, with_s

_BEFORE_ENDING = re.compile("(.)(?=(?:ing|ed)$)")
_SHORTEST = 3
_SHORTEST_FOR_TWO_EDITS = 7
_SHORT = 5
"""Up to this length, most changes of a letter give a word of some language."""
# Frequencies are on the Zipf scale, where one step is a factor of ten.
_COMMON = 3.2
"""No typo is written this often. "teh" has 3.0."""
_RARE = 1.6
_TYPO_GAP = 2.0
"""A typo that is not rare is at least this much rarer than the word meant. A word in its own right is seldom so."""
_OWN_NAME = 4.5
"""The least frequency of one of the library's names, to its owner."""


@dataclass(frozen=True)
class Typo:
    """A word of a sentence, and what it is taken for."""

    start: int
    typed: str
    meant: str


@dataclass(frozen=True)
class Guess:
    """A word that the dictionary lacks, and the nearest known one. Both are folded."""

    word: str
    meant: str
    edits: int
    frequency: float
    """Of `meant`."""
    like_a_name: bool
    """The word has a capital inside the sentence, and `meant` is no name of the library's."""

    @property
    def swaps_letters(self) -> bool:
        return self.edits == 1 and sorted(self.word) == sorted(self.meant)

    @property
    def keeps_initial(self) -> bool:
        return self.word[0] == self.meant[0]

    @property
    def likelihood(self) -> tuple[float, ...]:
        """Orders the guesses for one word. A letter is more often left out than mistyped."""
        left_out = len(self.word) < len(self.meant)
        return -self.edits, self.swaps_letters, self.keeps_initial, self.frequency + left_out


TYPO_OR_NOT = RuleList[Guess, bool]()


def typos_in(phrases: list[Phrase], names: Names, trace: list[str]) -> list[Typo]:
    """Only words that have been given no sense are looked at."""
    known = _known_words(names.lexicon)
    loose = (phrase for phrase in phrases if phrase.role == "loose" and not (phrase.final or phrase.as_typed))
    unknown = [phrase for phrase in loose if not _is_known(phrase.key, known) and _is_unknown(phrase.key, names)]
    guesses = [(phrase, guess) for phrase in unknown if (guess := _nearest(phrase, names))]
    if not guesses or _is_another_language(phrases, unknown, known):
        return []
    own = names.own_words()
    return [
        Typo(phrase.start, POSSESSIVE.sub("", phrase.text), guess.meant if guess.meant in known else own[guess.meant])
        for phrase, guess in guesses
        if TYPO_OR_NOT.decide(guess, trace)
    ]


def mended(sentence: str, typos: list[Typo]) -> str:
    return _replaced(sentence, typos, (typo.meant for typo in typos))


def insisting(sentence: str, typos: list[Typo]) -> str:
    """The sentence, written so that nothing in it is mended."""
    return _replaced(sentence, typos, (f"typed:{typo.typed}" for typo in typos))


def _replaced(sentence: str, typos: list[Typo], words: Iterable[str]) -> str:
    for typo, word in reversed(list(zip(typos, words, strict=True))):
        sentence = sentence[: typo.start] + word + sentence[typo.start + len(typo.typed) :]
    return sentence


@lru_cache(maxsize=4)
def _known_words(lexicon: Lexicon) -> frozenset[str]:
    phrases = [*lexicon.phrases, *LISTED_PHRASES, *countries(), *FIELD_WORDS, *LACKING_WORDS, *map(str.lower, MONTHS)]
    return frozenset(word for phrase in phrases for word in phrase.split())


def _is_known(word: str, known: frozenset[str]) -> bool:
    """Verb forms are generated with and without a doubled letter, so the list has "runing" beside "running"."""
    doubled = _BEFORE_ENDING.sub(r"\1\1", word)
    return word in known and not (
        doubled != word and doubled in known and frequency(doubled) - frequency(word) >= _TYPO_GAP
    )


def _is_unknown(word: str, names: Names) -> bool:
    if len(word) < _SHORTEST or not word.isalpha() or is_english(word):
        return False
    return not any(map(names.knows, {word, with_s(word), *singulars(word)}))


def _is_another_language(phrases: list[Phrase], unknown: list[Phrase], known: frozenset[str]) -> bool:
    """It has more words of other languages than of the search's own. Short words are in every language."""
    english = sum(len(word) >= _SHORTEST and word in known for phrase in phrases for word in phrase.key.split())
    return sum(not phrase.text.isascii() or is_foreign(phrase.key) for phrase in unknown) > english


def _nearest(phrase: Phrase, names: Names) -> Guess | None:
    word, capital = phrase.key, phrase.start > 0 and phrase.text[0].isupper() and not phrase.text.isupper()

    def near(words: Iterable[str], own: bool) -> Iterator[Guess]:
        most = 1 + (len(word) >= _SHORTEST_FOR_TWO_EDITS)
        for meant, edits, _ in process.extract_iter(word, words, scorer=OSA.distance, score_cutoff=most):
            # A generated form such as "siting" is known, but need be no word.
            if edits and len(meant) >= _SHORTEST and (usage := max(frequency(meant), _OWN_NAME * own)) > _RARE:
                same_sound = meant.replace("ph", "f") == word
                yield Guess(word, meant, 1 if same_sound else int(edits), usage, capital and not own)

    guesses = [*near(_known_words(names.lexicon), own=False), *near(names.own_words().keys(), own=True)]
    return max(guesses, key=lambda one: (one.likelihood, one.meant), default=None)


@TYPO_OR_NOT.rule("cat with matcha", "cat, looks like “matcha”")
def word_in_use(guess: Guess) -> bool | None:
    """A name, a new word or a British spelling."""
    usage = frequency(guess.word)
    unlike_a_slip = guess.edits > 1 or guess.word.startswith(guess.meant) or guess.frequency - usage < _TYPO_GAP
    return False if usage >= _COMMON or (usage >= _RARE and unlike_a_slip) else None


@TYPO_OR_NOT.rule("dog wihtout people", "dog, without person")
def letters_swapped(guess: Guess) -> bool | None:
    return True if guess.swaps_letters else None


@TYPO_OR_NOT.rule("cat with Cian", "cat, looks like “cian”")
def name_that_the_library_lacks(guess: Guess) -> bool | None:
    return False if guess.like_a_name and len(guess.word) < _SHORTEST_FOR_TWO_EDITS else None


@TYPO_OR_NOT.rule("cat and hund", "cat, looks like “hund”")
def short_word_of_another_language(guess: Guess) -> bool | None:
    word = guess.word
    return False if len(word) == _SHORTEST or (len(word) <= _SHORT and is_foreign(word)) else None


@TYPO_OR_NOT.rule("a dog on a vicycle", "dog on bicycle")
def other_initial(guess: Guess) -> bool | None:
    """People seldom get that one wrong."""
    if guess.keeps_initial:
        return None
    word = guess.word
    return guess.edits == 1 and len(word) > _SHORT and english_neighbours(word) <= {guess.meant}


@TYPO_OR_NOT.rule("dog on a bicyle", "dog on bicycle")
def one_edit(guess: Guess) -> bool | None:
    return True if guess.edits == 1 else None


@TYPO_OR_NOT.rule("man riding a bycicle", "man rides bicycle")
def two_edits(guess: Guess) -> bool | None:
    """Unless it is foreign, is nearer to another word, or is made of others, as "snowcat" and "frenchie" are."""
    word = guess.word
    halves = ((word[:at], word[at:]) for at in range(_SHORTEST, len(word) - _SHORTEST + 1))
    compound = any(all(is_english(half) and frequency(half) >= _COMMON for half in pair) for pair in halves)
    return not (compound or is_foreign(word) or word.startswith(guess.meant) or english_neighbours(word))
