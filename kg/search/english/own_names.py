"""Joins phrases that make up one of the user's own names for things, where nothing else explains them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from kg.search.english.dictionary import is_english
from kg.search.english.individuals import WordOrName
from kg.search.english.labels import text_label
from kg.search.english.names import Names, keywords, named_values, text_contains
from kg.search.english.phrase import Phrase
from kg.search.english.readings import description_reading, other_senses, quoted
from kg.search.english.rules import RuleList
from kg.search.english.word_lists import ADJECTIVES, VAGUE_NOUNS
from kg.search.query import Condition, FieldIn, Not, any_of
from kg.search.text import LONGEST_NAME


class NameCase:
    """Some phrases in a row, which may together be a name."""

    def __init__(self, run: list[Phrase], phrases: list[Phrase], sentence: str, names: Names) -> None:
        self.run, self.names = run, names
        self.key = key_of_run(run)
        self.text = sentence[run[0].start : run[-1].end]
        self.unexplained = any(phrase.role == "loose" and phrase.key not in ADJECTIVES for phrase in run)
        """One of its words has no other sense."""
        self.before = [phrase for phrase in phrases if phrase.end <= run[0].start]
        self.after = [phrase for phrase in phrases if phrase.start >= run[-1].end]
        self.before_noun = bool(self.after) and self.after[0].role == "noun"
        self.alone = all(phrase in run or phrase.role in ("filler", "of") for phrase in phrases)
        """It is all that the sentence asks for."""

    @property
    def word_or_name(self) -> WordOrName | None:
        if len(self.run) > 1 or self.unexplained or not self.names.values("person", self.key):
            return None
        return WordOrName(self.run[0], self.text, self.before, self.after, self.names)

    def as_filter(self, condition: Condition, *readings: tuple[str, str]) -> Phrase:
        start, end = self.run[0].start, self.run[-1].end
        return Phrase("filter", start, end, self.key, condition=condition, readings=readings, text=self.text)


OWN_NAMES = RuleList[NameCase, Phrase]()


def with_own_names(phrases: list[Phrase], sentence: str, names: Names, trace: list[str]) -> Iterator[Phrase]:
    at = 0
    while at < len(phrases):
        known = (run for run in runs_from(phrases, at) if names.knows(key_of_run(run)))
        named = (OWN_NAMES.decide(NameCase(run, phrases, sentence, names), trace) for run in known)
        phrase = next(filter(None, named), phrases[at])
        if phrase.role == "loose" and not phrase.final:
            phrase = replace(phrase, readings=other_senses(phrase.key, "word", names))
        yield phrase
        at += sum(later.start < phrase.end for later in phrases[at:])


def runs_from(phrases: list[Phrase], at: int) -> Iterator[list[Phrase]]:
    """Those that start at a phrase and could be one name, longest first."""
    return filter(_may_join, (phrases[at:end] for end in range(min(at + LONGEST_NAME, len(phrases)), at, -1)))


def key_of_run(run: list[Phrase]) -> str:
    return " ".join([phrase.key for phrase in run if phrase.key])


def _may_join(run: list[Phrase]) -> bool:
    """A name may hold an "&", and no other final phrase."""
    return not (run[0].final or run[-1].final or any(phrase.final and phrase.role != "and" for phrase in run))


@OWN_NAMES.rule("Ann's dog", "with Ann Lee, dog")
def named_person(case: NameCase) -> Phrase | None:
    if not case.unexplained and len(case.run) == 1:
        return None
    counted = case.before and (case.before[-1].key in ("a", "an") or case.before[-1].role == "number")
    if counted and case.text.islower() and len(case.run) == 1 and is_english(case.key):  # "A hunter".
        return None
    if person := named_values(case.names, "person", case.key, whole=not case.unexplained):
        as_text = text_label(case.text), quoted(case.text)
        return case.as_filter(person, *other_senses(case.key, "person", case.names), as_text)
    return None


@OWN_NAMES.rule("rose riding a horse", "Rose Hill rides horse")
def name_that_is_also_a_word(case: NameCase) -> Phrase | None:
    if not (word := case.word_or_name) or not word.is_surely_name or not (person := word.person):
        return None
    return case.as_filter(person, *other_senses(case.key, "person", case.names))


@OWN_NAMES.rule("summer trip", "in the folder “Summer trip”")
def folder_file_camera_or_keyword(case: NameCase) -> Phrase | None:
    names, key = case.names, case.key
    if not case.unexplained or (len(case.run) == 1 and key.endswith("ing") and not case.alone):
        return None
    if not case.alone and case.run[-1].role == "relation" and names.values("person", case.run[0].key):
        return None  # "Ann riding a horse" says more than a file called "Ann riding".
    # Part of a name will do, unless it may describe the next thing, as "muddy" does beside a file "muddy boots".
    whole = not case.alone and (
        case.before_noun or key in VAGUE_NOUNS or any(phrase.role == "noun" for phrase in case.run)
    )
    fields: list[Condition | None] = [_folders(names, key, whole), named_values(names, "file", key, whole)]
    fields += map(names.album, names.values("album", key))
    if len(key) > 2:
        fields.append(named_values(names, "camera", key))
    if not any(fields) and not keywords(names, key):
        return None
    in_text = text_contains(names, case.text)
    found: list[Condition] = [*filter(None, fields), *([in_text] if names.count(in_text) else [])]
    return case.as_filter(any_of(found, name=case.text), description_reading(case.text))


def _folders(names: Names, key: str, whole: bool) -> Condition | None:
    """A folder that holds every photo, such as /home, tells none apart."""
    return named_values(
        names, "folder", key, whole, lambda name: bool(names.count(Not(FieldIn("", "folder", (name,)))))
    )
