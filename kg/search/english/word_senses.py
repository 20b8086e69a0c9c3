"""Gives the words at one point of a sentence the likeliest of their senses. The longest run that has one wins."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import regex

from kg.model.fields import SEARCH_FIELDS
from kg.search.english.amounts import AGE, read_amount, read_rating
from kg.search.english.clock import read_clock
from kg.search.english.dates import HOLIDAY, read_date
from kg.search.english.dictionary import is_english
from kg.search.english.field_words import FIELD_WORDS, HAVING_WORDS, LACKING_WORDS
from kg.search.english.labels import of_kind
from kg.search.english.media_words import names_a_thing, read_media
from kg.search.english.names import Names, own_time, text_contains
from kg.search.english.phrase import EDGE, Phrase
from kg.search.english.place_names import PLACE_OR_NOT, PlaceCase
from kg.search.english.readings import as_noun, as_place, description_reading, other_senses, prefixed
from kg.search.english.rules import RuleList
from kg.search.english.term_groups import in_group
from kg.search.english.tokens import Tokens
from kg.search.english.word_lists import (
    ADJECTIVES,
    ALSO_OF_THINGS,
    ALSO_THINGS,
    GRAMMAR,
    HOLIDAY_EVENTS,
    PEOPLE,
    PLACE_PREPOSITIONS,
    TIMES,
    VAGUE_NOUNS,
)
from kg.search.english.world_places import countries, world_place
from kg.search.query import HasField
from kg.search.text import key_of
from ontology.english import singulars
from ontology.vocabulary import Term

_FIXED_PHRASES = {*GRAMMAR, *TIMES, *FIELD_WORDS, *HAVING_WORDS, *LACKING_WORDS}
_INITIALS = regex.compile(r"\p{L}(?:\.\p{L})+")


class WordRun:
    """Some words in a row, and the phrases that have been read before them."""

    def __init__(self, phrase: Phrase, before: list[Phrase], tokens: Tokens, trace: list[str] | None) -> None:
        self.phrase, self.key, self.before, self.tokens, self.trace = phrase, phrase.key, before, tokens, trace
        self.names, self.lexicon = tokens.names, tokens.names.lexicon
        self.places = self.names.places(self.key)
        if not self.places and _INITIALS.fullmatch(tokens.sentence, phrase.start, phrase.end):
            self.places = self.names.places(self.key.replace(" ", ""))
        self.relation = self.lexicon.verbs.get(self.key) or self.lexicon.passives.get(self.key)

    @property
    def next_key(self) -> str:
        return self.tokens.next_key(self.phrase)

    @property
    def noun_key(self) -> str:
        """The key as the lexicon spaces it: "surfboard" for "surf board"."""
        key = self.key
        spaced = self.lexicon.unspaced.get(key.replace(" ", ""))
        if not spaced or self.relation or key in self.lexicon.nouns or any(word in GRAMMAR for word in key.split()):
            return key
        return spaced


SENSES = RuleList[WordRun, Phrase]()


def read_phrase(tokens: Tokens, at: int, before: list[Phrase], trace: list[str] | None) -> Phrase:
    """The phrase that starts at a token. Without a `trace` it is a look ahead, which looks no further itself."""
    token = tokens.all[at]
    if token.final:
        return token
    worth_trying = ((end, key) for end, key in tokens.runs(at) if _may_have_sense(key, before, tokens.names))
    runs = (WordRun(Phrase("loose", token.start, end, key), before, tokens, trace) for end, key in worth_trying)
    senses = [*_figures(token, before, tokens), next(filter(None, map(_sense, runs)), token)]
    return max(senses, key=lambda sense: (sense.end, sense.role != "loose"))


def _may_have_sense(key: str, before: list[Phrase], names: Names) -> bool:
    """False of most runs of several words, which spares the rules them. A rule's new list of phrases belongs here."""
    lexicon, joined = names.lexicon, key.replace(" ", "")
    if key == joined or key in _FIXED_PHRASES or key in lexicon.phrases or joined in lexicon.unspaced:
        return True
    initials = len(key) == 2 * len(joined) - 1
    return initials or names.knows(key) or key in countries() or (_follows_preposition(before) and key.count(" ") < 3)


def _follows_preposition(before: list[Phrase]) -> bool:
    return bool(before) and before[-1].key.rpartition(" ")[2] in PLACE_PREPOSITIONS


def _sense(run: WordRun) -> Phrase | None:
    """Only an address runs on over a comma."""
    if {",", "&", "+"}.isdisjoint(run.tokens.sentence[run.phrase.start : run.phrase.end]):
        return SENSES.decide(run, run.trace)
    return as_place(run.phrase, run.places[0], run.key, run.names) if run.places else None


@SENSES.rule("dog in Nice", "dog, in Nice")
def place(run: WordRun) -> Phrase | None:
    if run.places and PLACE_OR_NOT.decide(PlaceCase(run.phrase, run.places[0], run.before, run.tokens), run.trace):
        return as_place(run.phrase, run.places[0], run.key, run.names)
    return None


@SENSES.rule("dog in Italy", "dog, in Italy")
def place_with_no_photos(run: WordRun) -> Phrase | None:
    """Unless the user's own text or names have it, as a folder of scans may."""
    key, names = run.key, run.names
    if run.places or run.relation or key in _FIXED_PHRASES or key in ADJECTIVES:
        return None
    led, found = _follows_preposition(run.before), countries().get(key)
    if found is None and led and key not in run.lexicon.nouns and key.count(" ") < 3:
        found = world_place(key, small_cities=run.tokens.sentence[run.phrase.start].isupper() or not is_english(key))
    if found is None or (not led and (key in run.lexicon.nouns or run.next_key in run.lexicon.nouns)):
        return None
    if in_group(run.lexicon.nouns.get(key), "wearable") or any(names.values(field, key) for field in SEARCH_FIELDS):
        return None
    if names.count(text_contains(names, key, exact=True)):
        return None
    phrase = as_place(run.phrase, found, key, names)
    return replace(phrase, readings=phrase.readings or (description_reading(key),))


@SENSES.rule("dogs in black and white", "dog, black and white")
def kind_of_photo(run: WordRun) -> Phrase | None:
    """A dark room, raw fish and a portrait of a woman are no kinds of photo."""
    kind, following = run.lexicon.photo_kinds.get(run.key), run.next_key
    describes = following == "of" or (following and following not in GRAMMAR and following not in run.lexicon.verbs)
    worn = any(phrase.term and phrase.term.name == "wears" for phrase in run.before[-1:])
    if kind is None or (run.key in ALSO_OF_THINGS and (worn or (describes and not following.isdigit()))):
        return None
    if names_a_thing(run.key, run.before[-1] if run.before else None, following):
        return None
    return replace(
        run.phrase, role="filter", condition=of_kind(kind), readings=other_senses(run.key, "kind", run.names)
    )


@SENSES.rule("undated dogs with no title or keywords", "without a date, dog, without a title, without keywords")
def field_had_or_lacked(run: WordRun) -> Phrase | None:
    """A cake "with dates" and a dog "with tags" have things, and "no title page" names no field."""
    if lacking := LACKING_WORDS.get(run.key):
        return replace(run.phrase, role="filter", condition=lacking, final=True)
    name = HAVING_WORDS.get(run.key, run.key)
    has = FIELD_WORDS.get(name)
    if not has or run.next_key in run.lexicon.nouns:
        return None
    *_, earlier, joint = [EDGE, EDGE, *(phrase for phrase in run.before if phrase.role not in ("article", "filler"))]
    had = (joint.role == "with" or name != run.key) and not (
        name in ALSO_THINGS and "noun" in (earlier.role, joint.role)
    )
    listed = joint.role in ("and", "or") and isinstance(earlier.condition, HasField)
    if joint.role in ("no", "without") or listed or had:
        return replace(run.phrase, role="filter", condition=has, final=True)
    return None


@SENSES.rule("anything but dogs", "without dog")
def grammar_word(run: WordRun) -> Phrase | None:
    """An idiom gives way to a place of the user's own, as "at work" does to one called Work."""
    role = GRAMMAR.get(run.key)
    if role == "loose" and any(place.kind == "spot" for place in run.names.places(run.key.partition(" ")[2])):
        return None
    return replace(run.phrase, role=role, final=role == "loose") if role else None


@SENSES.rule("dogs at night", "dog, at night")
def time(run: WordRun) -> Phrase | None:
    """A time that a rule has named gives way to a thing, and to a description such as "dry" in "dry grass"."""
    found = TIMES.get(run.key) or own_time(run.names, run.key)
    if found is None:
        return None
    nouns = run.lexicon.nouns
    if run.key not in TIMES and (run.key in nouns or (run.key in ADJECTIVES and run.next_key in nouns)):
        return None
    readings = other_senses(run.key, "time", run.names)
    return replace(run.phrase, role="filter", condition=found, readings=readings, forcing=prefixed("date", run.key))


@SENSES.rule("man swings a bat", "man swings baseball bat")
def relation(run: WordRun) -> Phrase | None:
    if not run.relation or (run.key in run.lexicon.nouns and not _stands_as_verb(run)):
        return None
    if run.trace is not None and _overreaches(run, run.relation):
        return None
    return replace(run.phrase, role="relation", term=run.relation, inverse=run.key not in run.lexicon.verbs)


@SENSES.rule("two glasses of wine", "exactly 2 drinking glasses, wine")
def plural_before_of(run: WordRun) -> Phrase | None:
    """Glasses of wine are not worn."""
    nouns = run.lexicon.nouns
    if run.noun_key in nouns and run.next_key == "of" and (ones := singulars(run.noun_key) & nouns.keys()):
        return as_noun(run.phrase, max(ones, key=len), run.names)
    return None


@SENSES.rule("man holding a surf board", "man holds surfboard")
def noun(run: WordRun) -> Phrase | None:
    return as_noun(run.phrase, key, run.names) if (key := run.noun_key) in run.lexicon.nouns else None


@SENSES.rule("dog lying down", "lying dog")
def attribute_of_several_words(run: WordRun) -> Phrase | None:
    return replace(run.phrase, final=True) if " " in run.key and run.key in run.lexicon.traits else None


def _figures(token: Phrase, before: list[Phrase], tokens: Tokens) -> Iterator[Phrase]:
    """Ratings, dates, ages and amounts, which are read from the text itself."""
    sentence = tokens.sentence

    def reaching(end: int) -> Phrase:
        return replace(token, end=end, key=key_of(sentence[token.start : end]))

    if media := read_media(sentence, token, tokens.names.lexicon):
        yield media
    if rated := read_rating(sentence, token.start):
        yield replace(reaching(rated[0]), role="filter", condition=rated[1])
    dated = read_clock(sentence, token.start) or read_date(sentence, token.start, tokens.names.calendar)
    if dated and not _is_sort_of_next(token, reaching(dated.end), tokens):
        phrase = replace(reaching(dated.end), role="filter", condition=dated.condition)
        phrase = replace(phrase, forcing=prefixed("date", sentence[token.start : dated.end]))
        yield replace(
            phrase, readings=(dated.other,) if dated.other else other_senses(phrase.key, "time", tokens.names)
        )
    if age := AGE.match(sentence, token.start):
        yield replace(reaching(age.end()), final=True)
    is_relation = token.key in ("over", "under") and before and before[-1].role in ("noun", "loose", "relation")
    if not is_relation and (amount := read_amount(sentence, token.start)):
        yield replace(reaching(amount[0]), role="number", amount=amount[1])


def _is_sort_of_next(token: Phrase, phrase: Phrase, tokens: Tokens) -> bool:
    """A holiday or "midnight" that says what sort of thing follows is no date: an Easter egg, midnight blue."""
    if not (
        HOLIDAY.fullmatch(tokens.sentence, token.start, phrase.end) or phrase.key in ("midnight", "noon", "midday")
    ):
        return False
    at = tokens.after(phrase)
    if at == len(tokens.all) or tokens.all[at].final or tokens.all[at].key in HOLIDAY_EVENTS | VAGUE_NOUNS | PEOPLE:
        return False
    return read_phrase(tokens, at, [], trace=None).role in ("noun", "loose") and not tokens.names.values(
        "person", tokens.all[at].key
    )


def _stands_as_verb(run: WordRun) -> bool:
    """Decides for "swings", "watch" or "drinks": a verb stands between a subject and an object."""
    roles = [phrase.role for phrase in run.before if phrase.role not in ("filter", "filler")]
    if run.before and run.names.values("person", run.before[-1].key):  # Names have no role of their own yet.
        roles.append("noun")
    next_key = run.next_key
    following = GRAMMAR.get(next_key)
    if not roles or roles[-1] not in ("noun", "nobody", "who", "and", "no") or not next_key:
        return False
    if roles[-1] in ("and", "no") or run.tokens.sentence[: run.phrase.start].rstrip().endswith(("'s", "’s")):
        return following == "article"
    return following in ("article", "each other") or (not following and next_key not in run.lexicon.verbs)


def _overreaches(run: WordRun, relation: Term) -> bool:
    """Its last word belongs to what follows, as in "walking in Paris" and "standing in front of"."""
    *verb, last = run.key.split()
    if not verb:
        return False
    tokens, verbs = run.tokens, run.lexicon.verbs
    at = tokens.after(run.phrase)
    if any(key in GRAMMAR or key in verbs for end, key in tokens.runs(at - 1) if end > run.phrase.end):
        return True
    while at < len(tokens.all) and GRAMMAR.get(tokens.all[at].key) == "article":
        at += 1
    if last not in ("in", "on", "at", "from") or at == len(tokens.all):
        return False
    following = read_phrase(tokens, at, [replace(run.phrase, role="relation", term=relation)], trace=None)
    if following.role == "filter":
        return True
    return verbs.get(" ".join(verb)) == relation and in_group(following.term, "surroundings")
