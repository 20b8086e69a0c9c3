"""Settles the phrases whose part in the sentence shows only from their neighbours."""

from __future__ import annotations

from dataclasses import replace

from kg.search.english import ACTIVITIES, ADJECTIVES, MODIFIERS, PEOPLE, VAGUE_NOUNS, Role
from kg.search.holdings import forced
from kg.search.inflection import with_article
from kg.search.lexicon import Lexicon, is_a, is_preposition
from kg.search.phrases import Phrase
from kg.search.tree import Has

NOUN_PHRASE: tuple[Role, ...] = ("article", "number", "loose", "noun", "nobody")
_EDGE = Phrase("stop", 0, 0)


def tidied(phrases: list[Phrase], lexicon: Lexicon) -> list[Phrase]:
    each = (_unfolded(phrase, phrases[:at], [*phrases[at + 1 :], _EDGE], lexicon) for at, phrase in enumerate(phrases))
    phrases = [part for parts in each for part in parts]
    for at in reversed(range(len(phrases))):
        phrases[at] = _settled(phrases[at], phrases[:at] or [_EDGE], [*phrases[at + 1 :], _EDGE, _EDGE], lexicon)
    return phrases


def _unfolded(phrase: Phrase, before: list[Phrase], after: list[Phrase], lexicon: Lexicon) -> list[Phrase]:
    if phrase.role != "loose" or phrase.settled or after[0].role == "noun":
        return [phrase]
    earlier = next((other.role for other in reversed(before) if other.role not in ("article", "loose")), "stop")
    later = next((other.role for other in after if other.role not in ("filler", "who")), "stop")
    takes_part = earlier in ("relation", "left", "right", "number") or later in ("relation", "left", "right")
    if phrase.key in PEOPLE and takes_part and earlier not in ("no", "without"):
        return [
            replace(phrase, settled=True),
            replace(phrase, role="noun", term=lexicon.classes["Person"], readings=()),
        ]
    if phrase.key in ACTIVITIES:
        relation, kind = ACTIVITIES[phrase.key]
        verb = replace(phrase, role="relation", term=lexicon.relations[relation], readings=())
        return [verb, replace(phrase, role="noun", term=lexicon.classes[kind], settled=True)]
    return [phrase]


def describes(phrase: Phrase) -> bool:
    """It is no name of a thing."""
    listed = phrase.key in ADJECTIVES or phrase.key in VAGUE_NOUNS or phrase.key.isdigit()
    return phrase.settled or listed or phrase.key.endswith(("ing", "ly", "ed", "ful", "ous"))


def _settled(phrase: Phrase, before: list[Phrase], after: list[Phrase], lexicon: Lexicon) -> Phrase:
    following = after[0]
    loose = replace(phrase, role="loose", term=None, condition=None, settled=True)
    head = next(later for later in after if later.role not in ("loose", "article"))
    match phrase.role:
        case "noun" if phrase.term and not phrase.settled and _is_modifier(phrase, after):
            return replace(loose, readings=((f"{with_article(phrase.term)} (the thing)", forced("thing", phrase.key)),))
        case "number" if head.role != "noun":
            return loose
        case "filter" if isinstance(phrase.condition, Has) and phrase.condition.field in ("season", "time"):
            worn = following.term and following.role == "noun" and is_a([following.term], "Wearable")
            return replace(loose, readings=((phrase.condition.label, forced("date", phrase.key)),)) if worn else phrase
        case "relation" if phrase.term and _is_description(phrase, before, after, lexicon):
            return loose
        case "relation" if not phrase.inverse and _is_done_to(phrase, before, following, lexicon):
            return replace(phrase, inverse=True)
        case "and" | "or" | "comma" if (
            before[-1].key in ADJECTIVES and following.role == "loose" and describes(following)
        ):
            return replace(phrase, role="article")
        case "comma":
            return replace(phrase, role=_list_joint(before, after))
        case "article" if phrase.key == "her" and following.role not in NOUN_PHRASE:
            return replace(phrase, role="it")
        case "who" if not any(earlier.role in ("noun", "filter") for earlier in before) or following.role == "noun":
            return replace(phrase, role="article")
    return phrase


def _is_modifier(noun: Phrase, after: list[Phrase]) -> bool:
    following = after[0]
    if following.key in ACTIVITIES:
        return not is_a(filter(None, [noun.term]), "Person", "Animal")
    if noun.key in ADJECTIVES and following.role != "noun":
        return following.role == "loose" or (following.role in ("and", "article") and after[1].key in ADJECTIVES)
    if following.role != "noun" or not noun.term or not following.term or noun.text.endswith(("'s", "’s")):
        return False
    same_individual = is_a([following.term], noun.term.name) or is_a([noun.term], following.term.name)
    return noun.key in MODIFIERS or same_individual


def _is_description(verb: Phrase, before: list[Phrase], after: list[Phrase], lexicon: Lexicon) -> bool:
    """As in "a flying bird" and "two dogs playing", where the verb relates nothing to anything."""
    assert verb.term
    following = after[0]
    if is_preposition(verb.term):
        return False
    if following.role == "noun" and following.term:
        animate = is_a([following.term], "Person", "Animal")
        opens = not any(earlier.role in ("noun", "nobody", "filter") for earlier in before)
        return before[-1].role in ("article", "number") or (opens and animate and lexicon.needs_no_object(verb.term))
    has_object = following.role in ("article", "number", "no", "nobody", "it", "each other") or (
        following.role == "loose" and (not describes(following) or any(later.role == "noun" for later in after[1:3]))
    )
    shares_object = following.role in ("and", "or") and after[1].role == "relation"
    named = (
        following.role == "filter" and isinstance(following.condition, Has) and following.condition.field == "person"
    )
    return lexicon.needs_no_object(verb.term) and not (has_object or shares_object or named)


def _is_done_to(verb: Phrase, before: list[Phrase], following: Phrase, lexicon: Lexicon) -> bool:
    """As in "horse riding" and "a cake being cut", where the noun before the verb is its object."""
    assert verb.term
    if is_preposition(verb.term) or following.role in (*NOUN_PHRASE, "it", "and", "or", "no"):
        return False
    if before[-1].key == "being":
        return f"{verb.key} by" in lexicon.passives
    noun = before[-1].term if before[-1].role == "noun" else None
    if noun is None or noun.name == "Thing" or verb.key != verb.term.participle or not verb.term.passives:
        return False
    return not is_a([noun], "Person") and (verb.term.name == "rides" or not is_a([noun], "Animal"))


def _list_joint(before: list[Phrase], after: list[Phrase]) -> Role:
    """In "a hat, a scarf or gloves" the comma means what the word that closes the list does."""
    in_list = ("filter",) if before[-1].role == "filter" else NOUN_PHRASE
    if before[-1].role in in_list and after[0].role in in_list:
        closing = next(later for later in after if later.role not in in_list)
        if closing.role in ("and", "or"):
            return closing.role
        if closing.role == "comma" and after[after.index(closing) + 1].role in ("and", "or"):
            return after[after.index(closing) + 1].role
    return "comma"
