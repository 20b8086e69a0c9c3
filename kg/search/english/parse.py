"""English to a query tree: tokeniser, retagging, clauses, condition, loose words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

from kg.search.english.clauses import ClauseParser
from kg.search.english.loose_words import look_of, sort_words
from kg.search.english.names import Names, named_values, text_contains
from kg.search.english.phrase import LINKING, Phrase
from kg.search.english.readings import Readings, prefixed
from kg.search.english.second_senses import in_both_senses, second_senses
from kg.search.english.spelling import insisting, mended, typos_in
from kg.search.english.to_query import ConditionWriter, in_text
from kg.search.english.tokeniser import phrases_of
from kg.search.english.tokens import grouped
from kg.search.errors import SearchError
from kg.search.query import Condition, Not, Query, TextContains, all_of, leaves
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
    extensible: str
    """The sentence, written so that it keeps its meaning when `describe.extended` adds to it."""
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
    if typos := typos_in(phrases, names, trace):
        respelling = Respelling(sentence, insisting(sentence, typos), {typo.typed: typo.meant for typo in typos})
        sentence = mended(sentence, typos)
        phrases = phrases_of(sentence, names, trace)
        _check_size(phrases)
    syntax = ClauseParser(grouped(phrases), names.lexicon, trace).parse()
    writer = ConditionWriter(sentence, names, trace)
    loose = sort_words(sentence, syntax, writer.condition(syntax.clauses), writer.unknown, names)
    senses = list(second_senses(phrases, sentence, names, trace))
    condition = in_both_senses(loose.condition, phrases, senses, partial(_condition, sentence, names), names)
    used = {phrase.start: phrase for phrase in (*loose.phrases, *writer.phrases)}
    parts = writer.parts + len(used.keys() - {phrase.start for phrase in writer.phrases})
    verbatim = _verbatim(sentence, parts, condition, bool(loose.words), names)
    look = look_of(sentence, syntax.unseen) if loose.words or writer.has_nouns else ""
    notes = [*writer.notes, *loose.notes, *["Photos whose own text holds these very words match too."] * bool(verbatim)]
    ambiguities = [found for start in sorted(used) for found in _ambiguities(sentence, used[start], names)]
    for sense in senses:
        about = next(filter(None, (one.term if one.role == "noun" else one.condition for one in sense.usual)), None)
        ambiguities += _offered(sentence, sense.own, sense.readings(sentence), about)
    if parts > 1 and (folder := named_values(names, "folder", key_of(sentence), whole=True)):
        ambiguities.append(Ambiguity(None, folder.label, prefixed("folder", sentence)))
    return ParsedQuery(
        Query(condition, loose.words, verbatim, look),
        sentence,
        loose.extensible,
        tuple(dict.fromkeys(notes)),
        tuple(ambiguities),
        phrases[-1] if phrases else None,
        tuple(trace),
        respelling,
    )


def _condition(sentence: str, names: Names, phrases: list[Phrase]) -> Condition:
    """What the sentence would ask for if these were its phrases."""
    syntax = ClauseParser(grouped(phrases), names.lexicon, []).parse()
    writer = ConditionWriter(sentence, names, [])
    return sort_words(sentence, syntax, writer.condition(syntax.clauses), writer.unknown, names).condition


def _check_size(phrases: list[Phrase]) -> None:
    if len(phrases) > MAX_WORDS:
        raise SearchError(f"A search can hold {MAX_WORDS} words at most. Words in quotes count as one.")
    if sum(phrase.role in LINKING for phrase in phrases) > MAX_RELATIONS:
        raise SearchError(f"A search can hold {MAX_RELATIONS} relations and prepositions at most.")
    if max(accumulate(((p.key == "(") - (p.key == ")") for p in phrases), initial=0)) > MAX_PARENTHESES:
        raise SearchError(f"A search can nest parentheses {MAX_PARENTHESES} deep at most.")


def _verbatim(sentence: str, parts: int, condition: Condition, in_caption: bool, names: Names) -> TextContains | None:
    """Whoever types a photo's title or keyword should find it, whatever the words mean one by one."""
    if not parts or (parts == 1 and key_of(sentence).partition(" ")[0] in ("a", "an", "in")):
        return None
    whole = text_contains(names, sentence, exact=True, in_caption=in_caption)
    return whole if names.count(whole) and names.count(all_of([whole, Not(condition)])) else None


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
