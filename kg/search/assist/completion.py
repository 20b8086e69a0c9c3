"""Finishes the sentence that is being typed, with what would find something in this library."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np
import regex

from kg.search.assist.builder import photo_counts
from kg.search.assist.facets import common_values
from kg.search.context import SearchContext
from kg.search.english.inflection import with_article
from kg.search.english.to_query import check_length
from kg.search.english.tokeniser import Phrase
from kg.search.english.word_lists import TIMES
from kg.search.errors import SearchError
from kg.search.index.names import NAMED_FIELDS, PlaceName, forced
from kg.search.results import Option
from kg.search.text import LETTERS, key_of, split
from ontology.vocabulary import Term

_LONGEST_FRAGMENT = 4
"""In words."""
_SHORTEST_FOR_SYNONYMS = 3
_TRIED = 24
_OPENINGS = {"without": "absence", "exactly": "count", "at least": "count"} | dict.fromkeys(
    ["to the left of", "to the right of"], "position"
)
_PREFIXED = regex.compile(rf"""(?ai:({"|".join(NAMED_FIELDS)}|place)):["“]?([^"“”:]*)$""")
_INDEFINITE = regex.compile(r"\ban?\s+$", regex.IGNORECASE)

Ending = tuple[str, str, str]
"""The whole sentence, what to show of it, and its kind."""


def complete(context: SearchContext, text: str, limit: int) -> list[Option]:
    check_length(text)
    found: dict[object, Option] = {}
    for endings in _groups(context, text):
        options = []
        for sentence, label, kind in islice(endings, _TRIED):
            try:
                meaning = context.understand(sentence).condition
            except SearchError:
                continue
            if count := context.count(sentence):
                # "Without" still awaits its object, so it means no more than the words before it.
                options.append(((meaning, label in _OPENINGS and label), Option(label, kind, sentence, count)))
        for key, option in sorted(options, key=lambda pair: -pair[1].count):
            found.setdefault(key, option)
    return list(found.values())[:limit]


def _groups(context: SearchContext, text: str) -> Iterator[Iterator[Ending]]:
    """Endings for the longest fragment that has any, and after a space for what may come next."""
    if prefixed := _PREFIXED.search(text):
        yield _own_names(context, text[: prefixed.start()], key_of(prefixed[2]), prefixed[1].lower())
        return
    if sum(map(text.count, '"“”')) % 2:
        return
    spaced = text[-1:].isspace()
    try:
        if spaced and (last := context.understand(text).last):
            yield _following(context, text, last)
        for word in list(regex.finditer(f"[{LETTERS}]+", text))[-_LONGEST_FRAGMENT:]:
            head, fragment = text[: word.start()], key_of(text[word.start() :]) + " " * spaced
            if fragment.strip() and (endings := list(islice(_endings(context, head, fragment), _TRIED))):
                yield iter(endings)
                if " " in fragment:
                    return
    except SearchError:  # What is half typed, such as "31 Feb 2019", need not make sense yet.
        return


def _endings(context: SearchContext, head: str, fragment: str) -> Iterator[Ending]:
    lexicon, last = context.lexicon, context.understand(head).last
    after = last.role if last else "stop"
    if after in ("noun", "nobody", "filter", "who", "and", "no", "filler"):
        counts = photo_counts(context, "relation", lexicon.relations.keys() - {"relatedTo"})
        for word, _ in _spellings(lexicon.verbs, fragment, counts)[:6]:
            yield head + word, word, "relation"
    if after not in ("article", "number"):
        yield from ((head + words, words, kind) for words, kind in _OPENINGS.items() if words.startswith(fragment))
    if after != "number" and not _INDEFINITE.search(head):
        yield from islice(_own_names(context, head, fragment), _TRIED // 3)
        for key, has in TIMES.items():
            if key.startswith(fragment):
                words = has.label if after == "noun" else key
                yield head + words, words, "season" if has.field == "season" else "time"
        if fragment.isdigit():
            years = context.corpus.remember("held years", lambda: np.unique(context.corpus.years()))
            yield from (
                (f"{head}{year}", str(year), "date") for year in years if year and str(year).startswith(fragment)
            )
    counts = photo_counts(context, "class", lexicon.classes.keys() - {"Thing"})
    for word, kind in _spellings(lexicon.nouns, fragment, counts):
        yield _with_noun(head, last, kind, word)


def _with_noun(head: str, last: Phrase | None, kind: Term, word: str) -> Ending:
    if word == kind.label and last and last.amount not in (None, (1, 1)):
        word = kind.plural or word
    elif word == kind.label and _INDEFINITE.search(head):
        return _INDEFINITE.sub("", head) + with_article(kind), word, "thing"
    return head + word, word, "thing"


def _own_names(context: SearchContext, head: str, fragment: str, field: str | None = None) -> Iterator[Ending]:
    kinds = [name.replace("place", "place-name") for name in ([field] if field else ["place", *NAMED_FIELDS[:-1]])]
    for key, kind, value in context.corpus.named_like(fragment, kinds, 4 * _TRIED):
        if kind == "place-name":
            place = PlaceName.of(value)
            if key == key_of(place.label):
                name = place.forced if field else context.place_phrase(place).removeprefix("in ").removeprefix("the ")
                yield head + name, place.full_name, "place"
        elif kind != "folder" or field or key == key_of(value):
            plain = not field and kind in ("person", "keyword", "tag") and " ".join(split(value)) == value
            yield head + (value if plain else forced(kind, value)), value, "keyword" if kind == "tag" else kind


def _spellings(phrases: dict[str, Term], fragment: str, counts: dict[str, int]) -> list[tuple[str, Term]]:
    """One way to write each held term that starts so, commonest first."""
    best: dict[str, tuple[str, Term]] = {}
    for key, term in phrases.items():
        if key.startswith(fragment) and term.name in counts and term.name not in best:
            usual = term.participle or term.label
            if key_of(usual).startswith(fragment):
                best[term.name] = usual, term
            elif len(fragment) >= _SHORTEST_FOR_SYNONYMS:
                best[term.name] = key, term
    return [best[name] for name in sorted(best, key=lambda name: -counts[name])]


def _following(context: SearchContext, head: str, last: Phrase) -> Iterator[Ending]:
    """What the photos found so far have most of."""
    common = common_values(context, context.photos(head), {"thing": 12, "relation": 40, "place": 4})
    if last.role in ("noun", "filter"):
        subject = f"{context.thing_phrase(last.term)} " if last.term else None
        tails = [p.removeprefix(subject) for _, p, _ in common["relation"] if subject and p.startswith(subject)]
        yield from ((head + tail, tail, "relation") for tail in tails[:8])
        yield from ((head + phrase, phrase, "place") for _, phrase, _ in common["place"])
    elif last.role != "loose":
        for label, phrase, _ in common["thing"]:
            kind = context.lexicon.nouns[key_of(label)]
            yield _with_noun(head, last, kind, label if last.role in ("article", "number") else phrase)
        if last.key == "in":
            yield from ((head + phrase.removeprefix("in "), label, "place") for label, phrase, _ in common["place"])
