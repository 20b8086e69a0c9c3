"""Finishes the sentence that is being typed, with what would find something in this library.

What an ending means depends on the user's words before it, so each finished sentence is parsed to get its tree.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import regex

from kg.model.fields import SEARCH_FIELDS
from kg.search.assist.albums import plain_endings, prefixed_endings
from kg.search.assist.builder import photo_counts
from kg.search.assist.chips import kind_of
from kg.search.assist.common_values import common_values
from kg.search.context import SearchContext
from kg.search.english.describe import is_plain_place, place_wording
from kg.search.english.entity_wording import EntityWording
from kg.search.english.labels import participle
from kg.search.english.parse import check_length
from kg.search.english.phrase import Phrase
from kg.search.english.readings import prefixed, prefixed_place
from kg.search.english.word_lists import TIMES
from kg.search.errors import SearchError
from kg.search.query import looks_in, weighed_in
from kg.search.query_json import to_json
from kg.search.results import Option
from kg.search.text import LETTERS, key_of, split
from ontology.english import with_article
from ontology.vocabulary import Term

_LONGEST_FRAGMENT = 4
"""In words."""
_SHORTEST_FOR_SYNONYMS = 3
_TRIED = 24
_LOOKS_TRIED = 3
"""Each new text for a look takes a run of the text model."""
_OPENINGS = {"without": "absence", "exactly": "count", "at least": "count"} | dict.fromkeys(
    ["to the left of", "to the right of"], "position"
)
_FIELDS = {name: field.search for name, field in SEARCH_FIELDS.items() if field.search and field.search.prefix}
_PREFIXED = regex.compile(rf"""(?ai:({"|".join(_FIELDS)}|place)):["“]?([^"“”:]*)$""")
_INDEFINITE = regex.compile(r"\ban?\s+$", regex.IGNORECASE)

Ending = tuple[str, str, str]
"""The whole sentence, what to show of it, and its kind."""


def complete(context: SearchContext, text: str, limit: int) -> list[Option]:
    check_length(text)
    found: dict[object, Option] = {}
    looks: set[str] = set()
    for endings in _groups(context, text):
        options = []
        for sentence, label, kind in islice(endings, _TRIED):
            try:
                query = context.parse(sentence).query
            except SearchError:
                continue
            whole = weighed_in(query.condition)
            needed = looks | {look.text for look in ([whole.look] if whole else looks_in(query.condition))}
            if len(needed) > _LOOKS_TRIED:
                continue
            looks = needed
            context.scope_to(query)
            if count := context.matcher.count(query.matching):
                # "Without" still awaits its object, so it means no more than the words before it.
                key = query.matching, label in _OPENINGS and label
                options.append((key, Option(label, kind, sentence, to_json(query), count)))
        for key, option in sorted(options, key=lambda pair: -pair[1].count):
            found.setdefault(key, option)
    return list(found.values())[:limit]


def _groups(context: SearchContext, text: str) -> Iterator[Iterator[Ending]]:
    """Endings for the longest fragment that has any, and after a space for what may come next."""
    if albums := prefixed_endings(context, text):
        yield albums
        return
    if typed := _PREFIXED.search(text):
        yield _own_names(context, text[: typed.start()], key_of(typed[2]), typed[1].lower())
        return
    if sum(map(text.count, '"“”')) % 2:
        return
    spaced = text[-1:].isspace()
    try:
        if spaced and (last := context.parse(text).last):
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
    lexicon, last = context.lexicon, context.parse(head).last
    after = last.role if last else "stop"
    if after in ("noun", "nobody", "filter", "who", "and", "no", "filler"):
        counts = photo_counts(context, "relation", lexicon.relations.keys() - {"relatedTo"})
        for word, _ in _spellings(lexicon.verbs, fragment, counts)[:6]:
            yield head + word, word, "relation"
    if after not in ("article", "number"):
        yield from ((head + words, words, kind) for words, kind in _OPENINGS.items() if words.startswith(fragment))
    if after != "number" and not _INDEFINITE.search(head):
        yield from islice(_own_names(context, head, fragment), _TRIED // 3)
        yield from islice(plain_endings(context, head, fragment), _TRIED // 4)
        for key, has in TIMES.items():
            if key.startswith(fragment):
                words = has.label if after == "noun" else key
                yield head + words, words, kind_of(has)
        if fragment.isdigit():
            years = context.index.held_years()
            yield from ((f"{head}{year}", str(year), "date") for year in years if str(year).startswith(fragment))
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
    kinds = [field] if field else ["place", *(name for name, search in _FIELDS.items() if search.completes)]
    for key, kind, value in context.index.named_like(fragment, kinds, 4 * _TRIED):
        if kind == "place":
            if (place := context.index.place(value)) and key == key_of(place.label):
                plain = not field and is_plain_place(place, context.parse)
                yield head + (place.label if plain else prefixed_place(place)), place.full_name, "place"
        elif kind == "person" and context.people.individual(value).hidden:
            continue
        elif kind != "folder" or field or key == key_of(value):
            plain = not field and SEARCH_FIELDS[kind].full_text and " ".join(split(value)) == value
            yield head + (value if plain else prefixed(kind, value)), value, _FIELDS[kind].chip


def _spellings(phrases: dict[str, Term], fragment: str, counts: dict[str, int]) -> list[tuple[str, Term]]:
    """One way to write each held term that starts so, commonest first."""
    best: dict[str, tuple[str, Term]] = {}
    for key, term in phrases.items():
        if key.startswith(fragment) and term.name in counts and term.name not in best:
            usual = participle(term)
            if key_of(usual).startswith(fragment):
                best[term.name] = usual, term
            elif len(fragment) >= _SHORTEST_FOR_SYNONYMS:
                best[term.name] = key, term
    return [best[name] for name in sorted(best, key=lambda name: -counts[name])]


def _following(context: SearchContext, head: str, last: Phrase) -> Iterator[Ending]:
    """What the photos found so far have most of."""
    matches = context.matcher.photos(context.parse(head).query.matching)
    common = common_values(context, matches, {"thing": 12, "relation": 40, "place": 4})
    if last.role in ("noun", "filter"):
        wording = EntityWording(context.names)
        subjects = [value.entity for value in common["relation"] if value.entity and last.term in value.entity.kinds]
        for subject in subjects[:8]:
            link = wording.link(subject, subject.links[0])
            yield head + link, link, "relation"
        yield from ((head + value.sentence, value.sentence, "place") for value in common["place"])
    elif last.role != "loose":
        for value in common["thing"]:
            assert value.entity
            words = value.label if last.role in ("article", "number") else value.sentence
            yield _with_noun(head, last, value.entity.kinds[0], words)
        for place in (value.place for value in common["place"] if value.place and last.key == "in"):
            words = place_wording(place) if is_plain_place(place, context.parse) else prefixed_place(place)
            yield head + words, place.label, "place"
