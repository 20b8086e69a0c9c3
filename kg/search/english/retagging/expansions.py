"""Rules that turn one phrase into two, by adding the noun that it implies."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from kg.search.english.phrase import LINKING, Phrase
from kg.search.english.retagging.neighbours import Neighbours
from kg.search.english.rules import RuleList
from kg.search.english.term_groups import in_group
from kg.search.english.word_lists import ACTIVITIES, PEOPLE
from ontology.vocabulary import Term

EXPANSIONS = RuleList[Neighbours, list[Phrase]]()


@EXPANSIONS.rule("a family of four", "exactly 4 people")
def number_of_people(at: Neighbours) -> list[Phrase] | None:
    if at.role != "number" or at.following.role in ("noun", "loose") or len(at.before) < 2:
        return None
    if at.previous.role == "of" and at.before[-2].key in {*PEOPLE, "group"}:
        return [at.phrase, _implied(at, at.lexicon.person)]
    return None


@EXPANSIONS.rule("two people, one wearing a hat", "exactly 2 people, exactly 1 person wears hat")
def number_of_those_counted(at: Neighbours) -> list[Phrase] | None:
    if at.role != "number" or at.previous.role not in ("comma", "and", "with") or at.following.role != "relation":
        return None
    counted = (noun.term for number, noun in pairwise(at.before) if (number.role, noun.role) == ("number", "noun"))
    return [at.phrase, _implied(at, kind)] if (kind := next(counted, None)) else None


@EXPANSIONS.rule("grandma blowing out candles", "person (“grandma”) blows candle")
def relative_is_a_person(at: Neighbours) -> list[Phrase] | None:
    if at.key not in PEOPLE or not _stands_alone(at):
        return None
    earlier = next((other.role for other in reversed(at.before) if other.role not in ("article", "loose")), "stop")
    takes_part = earlier in (*LINKING, "number") or at.next_but("filler", "who").role in LINKING
    if not takes_part or earlier in ("no", "without"):
        return None
    return [replace(at.phrase, final=True), replace(at.phrase, role="noun", term=at.lexicon.person, readings=())]


@EXPANSIONS.rule("woman skiing", "woman rides skis")
def activity_holds_its_object(at: Neighbours) -> list[Phrase] | None:
    if at.key not in ACTIVITIES or not _stands_alone(at):
        return None
    relation, kind = ACTIVITIES[at.key]
    verb = replace(at.phrase, role="relation", term=at.lexicon.relations[relation], readings=())
    return [verb, _implied(at, at.lexicon.classes[kind])]


@EXPANSIONS.rule("a woman in red", "woman wears red clothing")
def colour_is_worn(at: Neighbours) -> list[Phrase] | None:
    def is_colour(phrase: Phrase) -> bool:
        term = at.lexicon.traits.get(phrase.key.partition(" and ")[0])
        return term is not None and term.group == "colour"

    goes_on = at.following.role in ("and", "or") and is_colour(at.after[1])
    if not is_colour(at.phrase) or goes_on or at.following.role == "noun" or is_colour(at.following):
        return None
    if (
        at.following.role == "loose"
        and at.following.key not in at.lexicon.traits
        and not at.following.key.endswith("ing")
    ):
        return None
    verb = next((one for one in reversed(at.before) if one.role not in ("loose", "and", "or", "article")), None)
    worn = verb and verb.role == "relation" and verb.term and verb.term.name in ("in", "wears")
    if not worn or not any(one.person or (one.role == "noun" and in_group(one.term, "people")) for one in at.before):
        return None
    return [replace(at.phrase, role="loose", term=None, final=True), _implied(at, at.lexicon.classes["Clothing"])]


def _stands_alone(at: Neighbours) -> bool:
    return at.role == "loose" and not at.phrase.final and at.following.role != "noun"


def _implied(at: Neighbours, kind: Term) -> Phrase:
    return replace(at.phrase, role="noun", term=kind, final=True)
