"""Finishes the sentence that is being typed, with what would find something in this library."""

from __future__ import annotations

from collections.abc import Iterator

import regex

from kg.search.builder import photo_counts
from kg.search.english import GRAMMAR, TIMES
from kg.search.errors import SearchError
from kg.search.facets import common_values
from kg.search.holdings import NAMED_FIELDS, PlaceName, forced
from kg.search.inquiry import Inquiry
from kg.search.results import Option
from kg.search.words import LETTERS, key_of, split
from ontology.vocabulary import Term

_LONGEST_FRAGMENT = 4
"""In words."""
_TRIED = 40
_PHRASES = {
    "without": "absence",
    "exactly": "count",
    "at least": "count",
    "to the left of": "position",
    "to the right of": "position",
}

Ending = tuple[str, str]
"""Text and kind."""


def complete(inquiry: Inquiry, text: str, limit: int) -> list[Option]:
    inquiry.understand(text[: text.rfind(" ") + 1])  # Refuses one that is too long.
    starts = [word.start() for word in regex.finditer(f"[{LETTERS}]+", text)][-_LONGEST_FRAGMENT:]
    found: dict[object, Option] = {}
    for start in [*starts, len(text)] if text[-1:].isspace() else starts:
        head, fragment = text[:start], key_of(text[start:]) + " " * (text[-1].isspace() and start < len(text))
        tried = _following(inquiry, head) if not fragment else _endings(inquiry, fragment)
        options = []
        for (ending, kind), _ in zip(tried, range(_TRIED), strict=False):
            try:
                meaning = inquiry.understand(head + ending).condition
            except SearchError:
                continue
            # A relation or "without" still awaits its object, so it counts as far as it goes.
            if count := inquiry.matcher.count(meaning):
                options.append(
                    ((meaning, kind if ending in _PHRASES else ""), Option(ending, kind, head + ending, count))
                )
        for meaning, option in sorted(options, key=lambda pair: (pair[1].label in _PHRASES, -pair[1].count)):
            found.setdefault(meaning, option)
        if len(found) >= limit:
            break
    return list(found.values())[:limit]


def _endings(inquiry: Inquiry, fragment: str) -> Iterator[Ending]:
    lexicon = inquiry.lexicon
    for key, kind, value in inquiry.corpus.named_like(fragment, _TRIED // 2):
        if kind == "place-name" and key == key_of((place := PlaceName.of(value)).label):
            yield inquiry.place_phrase(place).removeprefix("in "), "place"
        elif kind in NAMED_FIELDS and (kind != "folder" or key == key_of(value)):
            plain = kind in ("person", "keyword", "tag") and " ".join(split(value)) == value
            yield value if plain else forced(kind, value), "keyword" if kind == "tag" else kind
    yield from (
        (key, "season" if has.field == "season" else "time") for key, has in TIMES.items() if key.startswith(fragment)
    )
    if fragment.isdigit():
        years = inquiry.corpus.remember(
            "year names", lambda: sorted(map(str, set((inquiry.corpus.moments // 10**10).tolist())))
        )
        yield from ((year, "date") for year in years if year.startswith(fragment) and year != "0")
    yield from ((phrase, kind) for phrase, kind in _PHRASES.items() if phrase.startswith(fragment))
    relations = _spellings(lexicon.verbs, fragment, photo_counts(inquiry, "relation", lexicon.relations))
    things = _spellings(lexicon.nouns, fragment, photo_counts(inquiry, "class", lexicon.classes))
    yield from ((word, "relation") for word in relations[:6] if word not in GRAMMAR)
    yield from ((word, "thing") for word in things)


def _spellings(phrases: dict[str, Term], fragment: str, counts: dict[str, int]) -> list[str]:
    """One way to write each held term that starts so, commonest first."""
    best: dict[str, str] = {}
    for key, term in phrases.items():
        if key.startswith(fragment) and term.name in counts and term.name not in best:
            usual = term.participle or term.label
            best[term.name] = usual if key_of(usual).startswith(fragment) else key
    return [best[name] for name in sorted(best, key=lambda name: -counts[name])]


def _following(inquiry: Inquiry, head: str) -> Iterator[Ending]:
    """After a space: what the photos found so far have most of."""
    words = key_of(head).split()
    common = common_values(inquiry, inquiry.photos(head), {"thing": 12, "relation": 24, "place": 4})
    if not words:
        return
    last_words = [" ".join(words[-length:]) for length in (1, 2, 3)]
    if any(key in inquiry.lexicon.nouns for key in last_words):
        for _, phrase in common["relation"]:
            _, found, rest = phrase.partition(
                f"{inquiry.lexicon.nouns[next(k for k in last_words[::-1] if k in inquiry.lexicon.nouns)].label} "
            )
            if found:
                yield rest, "relation"
        yield from ((phrase, "place") for _, phrase in common["place"])
    else:
        has_article = GRAMMAR.get(words[-1]) == "article"
        yield from ((label if has_article else phrase, "thing") for label, phrase in common["thing"])
        if words[-1] == "in":
            yield from ((phrase.removeprefix("in "), "place") for _, phrase in common["place"])
