"""Rules for a verb or a preposition that is passive, or that relates nothing to anything."""

from __future__ import annotations

from dataclasses import replace

from kg.search.english.lexicon import is_preposition
from kg.search.english.phrase import NOUN_PHRASE, Phrase
from kg.search.english.retagging.neighbours import Neighbours, describes
from kg.search.english.rules import RuleList
from kg.search.english.term_groups import in_group, is_animate
from kg.search.english.word_lists import COATINGS
from ontology.english import with_s
from ontology.vocabulary import Term

VERB_RULES = RuleList[Neighbours, Phrase]()


@VERB_RULES.rule("a cake being cut", "something cuts cake")
def passive_after_being(at: Neighbours) -> Phrase | None:
    return at.as_passive()


@VERB_RULES.rule("photos without people in them", "without person")
def relation_to_the_photo(at: Neighbours) -> Phrase | None:
    return at.as_role("filler") if at.following.role == "filler" and at.following.key in ("it", "them") else None


@VERB_RULES.rule("dog on a bed", "dog on or in bed")
def preposition_stays(at: Neighbours) -> Phrase | None:
    """The rules below are for verbs alone."""
    return at.phrase if is_preposition(_verb(at)) else None


@VERB_RULES.rule("a slice of pizza", "pizza (“slice of pizza”)")
def verb_before_of(at: Neighbours) -> Phrase | None:
    is_noun = at.following.role == "of" and " " not in at.key and not at.key.endswith("ing")
    return at.as_description() if is_noun else None


@VERB_RULES.rule("man sitting in the shade", "sitting man, looks like “shade”")
def verb_with_vague_object(at: Neighbours) -> Phrase | None:
    head = at.next_but("article", "number", "loose")
    words = [later for later in at.after[: at.after.index(head)] if later.role == "loose"]
    vague = " " in _verb(at).label and words and head.role != "noun" and all(map(describes, words))
    return at.as_description() if vague else None


@VERB_RULES.rule("boy feeding a carrot to a horse", "boy (“boy feeding”), carrot, horse")
def food_is_not_fed(at: Neighbours) -> Phrase | None:
    gives = in_group(at.term, "giving") and not at.phrase.inverse
    return at.as_description() if gives and in_group(at.next_but("article", "number", "loose").term, "food") else None


@VERB_RULES.rule("dog on a grass covered hill", "dog on hill (“grass covered hill”)")
def coating_between_nouns(at: Neighbours) -> Phrase | None:
    coats = _before_noun(at) and at.key in COATINGS and sum(earlier.role == "noun" for earlier in at.before) > 1
    return at.as_description() if coats else None


@VERB_RULES.rule("a flying bird", "flying bird")
def verb_between_article_and_noun(at: Neighbours) -> Phrase | None:
    leads = at.next_but("loose").role == "noun" and at.previous.role in ("article", "number")
    return at.as_description() if leads else None


@VERB_RULES.rule("plate with sliced bread", "plate, bread (“sliced bread”)")
def past_participle_before_noun(at: Neighbours) -> Phrase | None:
    past = at.key.endswith("ed") or f"{at.key} by" in at.lexicon.passives
    return at.as_description() if past and _before_noun(at) and _lacks_subject(at) else None


@VERB_RULES.rule("riding boots", "looks like “riding boots”")
def purpose_of_clothing(at: Neighbours) -> Phrase | None:
    purpose = in_group(at.following.term, "wearable") and not in_group(at.term, "having")
    return at.as_description() if purpose and _before_noun(at) and _lacks_subject(at) else None


@VERB_RULES.rule("tow truck", "looks like “tow truck”")
def plain_verb_before_thing(at: Neighbours) -> Phrase | None:
    """A search is no command, so the verb's plain form says what sort of thing it is."""
    plain = with_s(at.key) == _verb(at).label or (at.key in _verb(at).words and not at.key.endswith(("ing", "s", "ed")))
    only_these = at.previous.role == at.after[1].role == "stop" and not is_animate(at.following.term)
    return at.as_description() if plain and " " not in at.key and _before_noun(at) and only_these else None


@VERB_RULES.rule("playing children", "playing child")
def verb_before_who_does_it(at: Neighbours) -> Phrase | None:
    acts = _before_noun(at) and is_animate(at.following.term) and at.lexicon.needs_no_object(_verb(at))
    acts |= at.following.person is not None and _is_intransitive(at)
    return at.as_description() if acts and _opens_sentence(at) else None


@VERB_RULES.rule("a bike ride", "looks like “bike ride”")
def verb_as_noun(at: Neighbours) -> Phrase | None:
    after_thing = at.previous.role == "noun" and not in_group(at.previous.term, "people")
    is_noun = after_thing and _verb(at).label in (at.key, with_s(at.key))
    return at.as_description() if is_noun and not _has_object(at) else None


@VERB_RULES.rule("two dogs playing", "exactly 2 playing dogs")
def verb_that_needs_no_object(at: Neighbours) -> Phrase | None:
    """Whoever is just "jumping" jumps over nothing."""
    return at.as_description() if _is_intransitive(at) and not _has_object(at) else None


@VERB_RULES.rule("horse riding", "something rides horse")
def object_before_verb(at: Neighbours) -> Phrase | None:
    verb, noun = _verb(at), at.previous.term if at.previous.role == "noun" else None
    if at.phrase.inverse or at.following.role in (*NOUN_PHRASE, "it", "and", "or", "no"):
        return None
    if noun is None or noun.name == "Thing" or at.key != verb.participle or not verb.passives:
        return None
    done_to = not is_animate(noun) or (in_group(verb, "done_to_animals") and not in_group(noun, "people"))
    return replace(at.phrase, inverse=True) if done_to else None


def _verb(at: Neighbours) -> Term:
    assert at.term
    return at.term


def _is_intransitive(at: Neighbours) -> bool:
    lacks_preposition = " " in _verb(at).label and " " not in at.key
    return lacks_preposition or at.lexicon.needs_no_object(_verb(at))


def _before_noun(at: Neighbours) -> bool:
    return at.following.role == "noun"


def _opens_sentence(at: Neighbours) -> bool:
    return not any(earlier.role in ("noun", "nobody", "filter") for earlier in at.before)


def _lacks_subject(at: Neighbours) -> bool:
    return _opens_sentence(at) or at.previous.role in ("with", "without", "of", "relation")


def _has_object(at: Neighbours) -> bool:
    following = at.following
    if following.role == "loose":
        return not describes(following) or any(later.role == "noun" for later in at.after[1:3])
    if following.role in ("and", "or"):  # It shares the next verb's.
        return at.after[1].role == "relation"
    return following.role in (*NOUN_PHRASE, "no", "it", "each other") or following.is_field("person")
