"""Settles the phrases whose part in the sentence shows only from their neighbours."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from kg.search.english.inflection import with_article, with_s
from kg.search.english.lexicon import Lexicon, is_a, is_preposition
from kg.search.english.prepositions import is_scene
from kg.search.english.tokeniser import Phrase
from kg.search.english.word_lists import ACTIVITIES, ADJECTIVES, COATINGS, MODIFIERS, PEOPLE, VAGUE_NOUNS, Role
from kg.search.index.names import forced
from kg.search.query import FieldIn, TakenIn
from ontology.vocabulary import Term

NOUN_PHRASE: tuple[Role, ...] = ("article", "number", "loose", "noun", "nobody")
_PASSIVE_AUXILIARIES = ("being", "getting", "gets")
_EDGE = Phrase("stop", 0, 0)


def tidied(phrases: list[Phrase], lexicon: Lexicon) -> list[Phrase]:
    each = (_unfolded(phrase, phrases[:at], [*phrases[at + 1 :], _EDGE], lexicon) for at, phrase in enumerate(phrases))
    phrases = [part for parts in each for part in parts]
    for at in reversed(range(len(phrases))):
        phrases[at] = _settled(phrases[at], phrases[:at] or [_EDGE], [*phrases[at + 1 :], _EDGE, _EDGE], lexicon)
    return phrases


def _unfolded(phrase: Phrase, before: list[Phrase], after: list[Phrase], lexicon: Lexicon) -> list[Phrase]:
    if phrase.role == "number" and (counted := _left_unsaid(before, after[0], lexicon)):
        return [phrase, replace(phrase, role="noun", term=counted, settled=True)]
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


def _left_unsaid(before: list[Phrase], following: Phrase, lexicon: Lexicon) -> Term | None:
    """What the last number counts in "a family of four" and in "two dogs, one on a bed"."""
    if len(before) < 2 or following.role in ("noun", "loose"):
        return None
    if before[-1].role == "of" and before[-2].key in {*PEOPLE, "group"}:
        return lexicon.classes["Person"]
    if before[-1].role in ("comma", "and", "with") and following.role == "relation":
        counted = (noun.term for number, noun in pairwise(before) if (number.role, noun.role) == ("number", "noun"))
        return next(counted, None)
    return None


def describes(phrase: Phrase) -> bool:
    """It is no name of a thing."""
    listed = phrase.key in ADJECTIVES or phrase.key in VAGUE_NOUNS or phrase.key.isdigit()
    return phrase.settled or listed or phrase.key.endswith(("ing", "ly", "ed", "ful", "ous"))


def _settled(phrase: Phrase, before: list[Phrase], after: list[Phrase], lexicon: Lexicon) -> Phrase:
    following = after[0]
    loose = replace(phrase, role="loose", term=None, condition=None, settled=True)
    head = next(later for later in after if later.role not in ("loose", "article"))
    match phrase.role:
        case "noun" if phrase.term and not phrase.settled and _is_modifier(phrase, before, after):
            return replace(loose, readings=((f"{with_article(phrase.term)} (the thing)", forced("thing", phrase.key)),))
        case "number" if head.role != "noun" or before[-1].key == "number":
            return loose
        case "of" if _is_partitive(before, following):
            return replace(phrase, role="article")
        case "and" if phrase.key == "but" and before[-1].key in ("anyone", "anybody", "everyone", "everybody"):
            return replace(phrase, role="without")
        case "loose" if phrase.key in _PASSIVE_AUXILIARIES and following.inverse:
            return replace(phrase, role="filler")
        case "filter" if isinstance(phrase.condition, FieldIn) and phrase.condition.field in ("season", "time"):
            worn = following.term and following.role == "noun" and is_a([following.term], "Wearable")
            return replace(loose, readings=((phrase.condition.label, forced("date", phrase.key)),)) if worn else phrase
        case "loose" | "relation" if before[-1].key in _PASSIVE_AUXILIARIES and f"{phrase.key} by" in lexicon.passives:
            return replace(phrase, role="relation", term=lexicon.passives[f"{phrase.key} by"], inverse=True)
        case "loose" if phrase.key == "outside" and not phrase.settled and _leads_to_place(after):
            return replace(phrase, role="no")
        case "left" | "right" if next(later for later in after if later.role != "article").role in ("filler", "stop"):
            return loose
        case "relation" if following.role == "filler" and following.key in ("it", "them"):
            return replace(phrase, role="filler")
        case "it" if before[-1].key == "in" and _is_the_photo(before):
            return replace(phrase, role="filler")
        case "relation" if phrase.term and _is_description(phrase, before, after, lexicon):
            return loose
        case "relation" if not phrase.inverse and _is_done_to(phrase, before, following):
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


def _is_partitive(before: list[Phrase], following: Phrase) -> bool:
    """Of the "of" in "two of my cats" and "on the back of a horse", which starts no new noun."""
    if before[-1].role == "number":
        return following.role == "article" and before[-1].amount != (1, 1)
    if len(before) < 3 or before[-3].role != "relation" or before[-3].key == "at":
        return False
    return before[-2].key == "the" and before[-1].key in ("back", "top", "end", "edge")


def _leads_to_place(after: list[Phrase]) -> bool:
    return isinstance(next(later for later in after if later.role not in ("of", "article")).condition, TakenIn)


def _is_the_photo(before: list[Phrase]) -> bool:
    """Of the "it" in "a photo with a dog in it", where no thing is named before the "with"."""
    roles = ("noun", "with", "without", "no", "nobody", "relation")
    return next((earlier.role for earlier in before if earlier.role in roles), "noun") != "noun"


def _is_modifier(noun: Phrase, before: list[Phrase], after: list[Phrase]) -> bool:
    following = after[0]
    if following.key in ACTIVITIES:
        return not is_a(filter(None, [noun.term]), "Person", "Animal")
    if following.key in COATINGS and following.role == "loose" and after[1].role == "noun":
        return True
    if noun.key in ADJECTIVES and following.role != "noun":
        return following.role == "loose" or (following.role in ("and", "article") and after[1].key in ADJECTIVES)
    if following.role != "noun" or not noun.term or not following.term or noun.text.endswith(("'s", "’s")):
        return False
    same_individual = is_a([following.term], noun.term.name) or is_a([noun.term], following.term.name)
    return noun.key in MODIFIERS or same_individual or (_opens_object(before) and not is_scene((following.term,)))


def _opens_object(before: list[Phrase]) -> bool:
    """There two nouns are one, as in "on the kitchen table". Elsewhere they may be a list of keywords."""
    leading = [phrase for phrase in before if phrase.role != "loose"]
    if len(leading) < 2 or leading[-1].role != "article":
        return False
    joint = leading[-2]
    return joint.role in ("relation", "left", "right", "with") and not (joint.term and joint.term.name == "feeds")


def _is_description(verb: Phrase, before: list[Phrase], after: list[Phrase], lexicon: Lexicon) -> bool:
    """As in "a flying bird" and "two dogs playing", where the verb relates nothing to anything."""
    assert verb.term
    following = after[0]
    if is_preposition(verb.term):
        return False
    head = next(later for later in after if later.role not in ("article", "number", "loose"))
    if following.role == "of" and " " not in verb.key and not verb.key.endswith("ing"):  # "A slice of pizza".
        return True
    words = [later for later in after[: after.index(head)] if later.role == "loose"]
    if " " in verb.term.label and words and head.role != "noun" and all(map(describes, words)):
        return True  # "Sitting in the shade".
    if verb.term.name == "feeds" and not verb.inverse and head.term and is_a([head.term], "Food"):
        return True  # The food is not who is fed.
    if following.role == "noun" and following.term:
        animate = is_a([following.term], "Person", "Animal")
        opens = not any(earlier.role in ("noun", "nobody", "filter") for earlier in before)
        if verb.key in COATINGS and sum(earlier.role == "noun" for earlier in before) > 1:
            return True
        subjectless = opens or before[-1].role in ("with", "without", "of", "relation")
        done = subjectless and (verb.key.endswith("ed") or f"{verb.key} by" in lexicon.passives)  # "Sliced bread".
        purpose = subjectless and is_a([following.term], "Wearable") and not is_a([verb.term], "has")  # "Riding boots".
        acts = opens and animate and lexicon.needs_no_object(verb.term)
        return before[-1].role in ("article", "number") or done or purpose or acts
    has_object = following.role in ("article", "number", "no", "nobody", "it", "each other") or (
        following.role == "loose" and (not describes(following) or any(later.role == "noun" for later in after[1:3]))
    )
    shares_object = following.role in ("and", "or") and after[1].role == "relation"
    named = (
        following.role == "filter"
        and isinstance(following.condition, FieldIn)
        and following.condition.field == "person"
    )
    # In "a bike ride" the verb is a noun, and whoever is just "jumping" jumps over nothing.
    after_thing = before[-1].role == "noun" and not is_a(filter(None, [before[-1].term]), "Person")
    is_noun = after_thing and verb.term.label in (verb.key, with_s(verb.key))
    lacks_preposition = " " in verb.term.label and " " not in verb.key
    needs_no_object = is_noun or lacks_preposition or lexicon.needs_no_object(verb.term)
    return needs_no_object and not (has_object or shares_object or named)


def _is_done_to(verb: Phrase, before: list[Phrase], following: Phrase) -> bool:
    """As in "horse riding", where the noun before the verb is its object."""
    assert verb.term
    if is_preposition(verb.term) or following.role in (*NOUN_PHRASE, "it", "and", "or", "no"):
        return False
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
        if before[-1].key.isdigit() and after[0].key.isdigit() and in_list == ("filter",):  # "2018, 2019".
            return "or"
    return "comma"
