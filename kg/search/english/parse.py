"""English to a query tree: tokeniser, retagging, clauses, condition."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

from kg.search.english.clauses import ClauseParser
from kg.search.english.foreign import as_foreign
from kg.search.english.individuals import with_kinds
from kg.search.english.names import Names, named_values, text_contains
from kg.search.english.phrase import LINKING, Phrase
from kg.search.english.picture_words import denies, may_be_written, with_picture_words, with_scattered_words
from kg.search.english.readings import Readings, prefixed
from kg.search.english.second_senses import in_both_senses, second_senses
from kg.search.english.spelling import insisting, mended, typos_in
from kg.search.english.syntax import Span
from kg.search.english.to_query import ConditionWriter, in_text
from kg.search.english.tokeniser import phrases_of
from kg.search.english.tokens import grouped
from kg.search.english.whole_sentence import look_of, with_long_part_weighed
from kg.search.errors import SearchError
from kg.search.query import (
    Condition,
    InCollection,
    Not,
    Query,
    TextContains,
    all_of,
    conjuncts,
    is_visual,
    leaves,
    looks_in,
    wanted,
)
from kg.search.results import Respelling
from kg.search.text import key_of
from ontology.text import readable
from ontology.vocabulary import Term

MAX_CHARACTERS = 500
MAX_WORDS = 60
MAX_RELATIONS = 12
MAX_PARENTHESES = 3
"""One pair inside another."""

_ARTICLE = re.compile(r"\ban? $", re.IGNORECASE)
_FOREIGN_NOTE = "This is not read as English. Beside places, years, names, counts and absences, it goes by its look."


@dataclass(frozen=True)
class Ambiguity:
    """Another way to read some words."""

    about: Term | Condition | None
    """The class or the filter that they were taken for. None stands for the whole sentence."""
    label: str
    sentence: str
    """The whole sentence, with the other sense forced."""


@dataclass(frozen=True)
class ParsedQuery:
    """A query, and what is known of the sentence that states it."""

    query: Query
    sentence: str
    notes: tuple[str, ...] = ()
    ambiguities: tuple[Ambiguity, ...] = ()
    last: Phrase | None = None
    """Its last phrase, by which completion knows what may follow."""
    trace: tuple[str, ...] = ()
    """The names of the rules that decided something, in order."""
    respelling: Respelling | None = None


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise SearchError(f"The search has {len(text):,} characters. The limit is {MAX_CHARACTERS}.")


def parse(text: str, names: Names) -> ParsedQuery:
    """Reads a sentence. One that is past a limit, or forces an impossible sense, raises `SearchError`."""
    check_length(text)
    sentence, trace = " ".join(readable(text).split()), list[str]()
    phrases = phrases_of(sentence, names, trace)
    _check_size(phrases)
    respelling = None
    if foreign := as_foreign(phrases, sentence, names.lexicon):
        phrases = foreign
    elif typos := typos_in(phrases, names, trace):
        respelling = Respelling(sentence, insisting(sentence, typos), {typo.typed: typo.meant for typo in typos})
        sentence = mended(sentence, typos)
        phrases = phrases_of(sentence, names, trace)
        _check_size(phrases)
    read = _read(sentence, names, phrases, trace)
    senses, writer = list(second_senses(phrases, sentence, names, trace)), read.writer
    condition = in_both_senses(read.condition, phrases, senses, partial(_condition, sentence, names), names)
    # Only what comes before a semicolon is weighed, so that a facet can add to it.
    first = all_of(
        part for part in conjuncts(condition) if part in conjuncts(read.first) or part not in conjuncts(read.rest)
    )
    end = next((phrase.start for phrase in phrases if phrase.role == "stop" and not phrase.key), len(sentence))
    condition = all_of([with_long_part_weighed(first, look_of(sentence[:end], read.unseen), phrases, names), read.rest])
    condition = with_scattered_words(with_picture_words(condition, names), names)
    look = look_of(sentence, read.unseen) if writer.vague or is_visual(condition) else ""
    used, parts = {phrase.start: phrase for phrase in writer.phrases}, writer.parts
    # An album has just the photos that were put in it, and not one whose description says "album Grand tour".
    prefixed_album = any(phrase.forced and isinstance(phrase.condition, InCollection) for phrase in phrases)
    verbatim = None if prefixed_album else _verbatim(sentence, parts, condition, names)
    notes = [*writer.notes, *["Photos whose text holds these very words match too."] * bool(verbatim)]
    notes += [_FOREIGN_NOTE] * bool(foreign and looks_in(condition))
    ambiguities = [found for start in sorted(used) for found in _ambiguities(sentence, used[start], names)]
    for sense in senses:
        about = next(filter(None, (one.term if one.role == "noun" else one.condition for one in sense.usual)), None)
        ambiguities += _offered(sentence, sense.own, sense.readings(sentence), about)
    if parts > 1 and (folder := named_values(names, "folder", key_of(sentence), whole=True)):
        ambiguities.append(Ambiguity(None, folder.label, prefixed("folder", sentence)))
    ambiguities += _as_written(sentence, Query(condition, verbatim), names)
    return ParsedQuery(
        Query(condition, verbatim, look),
        sentence,
        tuple(dict.fromkeys(notes)),
        tuple(ambiguities),
        phrases[-1] if phrases else None,
        tuple(trace),
        respelling,
    )


@dataclass(frozen=True)
class _Reading:
    """What some phrases ask for, before the first semicolon and after it."""

    first: Condition
    rest: Condition
    unseen: list[Span]
    writer: ConditionWriter

    @property
    def condition(self) -> Condition:
        return all_of([self.first, self.rest])


def _read(sentence: str, names: Names, phrases: list[Phrase], trace: list[str]) -> _Reading:
    syntax = ClauseParser(grouped(with_kinds(phrases, names)), names.lexicon, trace).parse()
    writer, clauses = ConditionWriter(sentence, names, trace), syntax.clauses
    count = next((at for at, clause in enumerate(clauses) if at and clause.joint == "stop"), len(clauses))
    first, rest = writer.condition(clauses[:count]), writer.condition(clauses[count:])
    return _Reading(first if wanted(first) else all_of([writer.vague_words(), first]), rest, syntax.unseen, writer)


def _condition(sentence: str, names: Names, phrases: list[Phrase]) -> Condition:
    """What the sentence would ask for if these were its phrases."""
    return _read(sentence, names, phrases, []).condition


def _check_size(phrases: list[Phrase]) -> None:
    if len(phrases) > MAX_WORDS:
        raise SearchError(f"A search can hold {MAX_WORDS} words at most. Words in quotes count as one.")
    if sum(phrase.role in LINKING for phrase in phrases) > MAX_RELATIONS:
        raise SearchError(f"A search can hold {MAX_RELATIONS} relations and prepositions at most.")
    if max(accumulate(((p.key == "(") - (p.key == ")") for p in phrases), initial=0)) > MAX_PARENTHESES:
        raise SearchError(f"A search can nest parentheses {MAX_PARENTHESES} deep at most.")


def _verbatim(sentence: str, parts: int, condition: Condition, names: Names) -> TextContains | None:
    """Whoever types a photo's title or keyword should find it, whatever the words mean one by one."""
    if not parts or (parts == 1 and key_of(sentence).partition(" ")[0] in ("a", "an", "in")):
        return None
    whole = text_contains(names, sentence, exact=True, within="any" if may_be_written(condition, parts) else "own")
    return whole if names.count(whole) and names.count(all_of([whole, Not(condition)])) else None


def _as_written(sentence: str, query: Query, names: Names) -> Iterator[Ambiguity]:
    """Offers the pictures that have the sentence written in them, where it does not ask for them."""
    written = text_contains(names, sentence, within="picture")
    if names.count(written) and (names.count(all_of([written, Not(query.matching)])) or denies(query.condition)):
        yield Ambiguity(None, f"“{sentence}” (written in the picture)", prefixed("says", sentence))


def _ambiguities(sentence: str, phrase: Phrase, names: Names) -> Iterator[Ambiguity]:
    if phrase.readings:
        about = phrase.term or phrase.condition or in_text(phrase, names)
        yield from _offered(sentence, phrase, phrase.readings, about)


def _offered(sentence: str, phrase: Phrase, readings: Readings, about: Term | Condition | None) -> Iterator[Ambiguity]:
    about = about if about is None or isinstance(about, Term) else next(leaves(about))
    for label, text in readings:
        before = sentence[: phrase.start]
        before = before if text.startswith(("word:", "thing:")) else _ARTICLE.sub("", before)
        yield Ambiguity(about, label, before + text + sentence[phrase.end :])
