"""Rules for every phrase that is neither a noun nor a relation: joints, pronouns, numbers, times and loose words."""

from __future__ import annotations

from kg.search.english.labels import label
from kg.search.english.phrase import NOUN_PHRASE, Phrase, Role
from kg.search.english.readings import prefixed
from kg.search.english.retagging.neighbours import Neighbours, describes
from kg.search.english.rules import RuleList
from kg.search.english.term_groups import in_group
from kg.search.english.word_lists import ADJECTIVES, ANYONE, PASSIVE_AUXILIARIES, PEOPLE, SIDES_OF_THINGS
from kg.search.query import TakenIn

SMALL_WORD_RULES = RuleList[Neighbours, Phrase]()


@SMALL_WORD_RULES.rule("number 9 bus", "looks like “number 9 bus”")
def number_that_counts_nothing(at: Neighbours) -> Phrase | None:
    if at.role == "number" and (at.next_but("loose", "article").role != "noun" or at.previous.key == "number"):
        return at.as_description()
    return None


@SMALL_WORD_RULES.rule("one dog and another cat", "dog, cat")
def one_of_several(at: Neighbours) -> Phrase | None:
    others = at.role == "number" and at.key == "one" and any(later.key in ("another", "other") for later in at.after)
    return at.as_role("article") if others and at.following.key != "other" else None


@SMALL_WORD_RULES.rule("a family of five", "exactly 5 people")
def people_that_are_counted(at: Neighbours) -> Phrase | None:
    counted = at.following.role == "of" and at.after[1].role == "number"
    return at.as_role("filler") if at.role == "loose" and at.key in PEOPLE and counted else None


@SMALL_WORD_RULES.rule("two of my cats", "exactly 2 cats")
def of_after_number(at: Neighbours) -> Phrase | None:
    some_of = at.role == "of" and at.previous.role == "number" and at.previous.amount != (1, 1)
    return at.as_role("article") if some_of and at.following.role == "article" else None


@SMALL_WORD_RULES.rule("dog sitting in the back of a truck", "dog sits in truck")
def of_after_side(at: Neighbours) -> Phrase | None:
    if at.role != "of" or at.previous.key not in SIDES_OF_THINGS or len(at.before) < 3:
        return None
    verb, article = at.before[-3:-1]
    return at.as_role("article") if verb.role == "relation" and verb.key != "at" and article.key == "the" else None


@SMALL_WORD_RULES.rule("anyone but Ann", "person, not with Ann Lee")
def but_after_anyone(at: Neighbours) -> Phrase | None:
    return at.as_role("without") if at.role == "and" and at.key == "but" and at.previous.key in ANYONE else None


@SMALL_WORD_RULES.rule("dog getting washed", "something washes dog")
def auxiliary_before_passive(at: Neighbours) -> Phrase | None:
    auxiliary = at.role == "loose" and at.key in PASSIVE_AUXILIARIES
    return at.as_role("filler") if auxiliary and at.following.inverse else None


@SMALL_WORD_RULES.rule("winter coat", "coat (“winter coat”)")
def time_before_clothing(at: Neighbours) -> Phrase | None:
    if at.phrase.condition and at.phrase.is_field("season", "time") and in_group(at.following.term, "wearable"):
        return at.as_description((label(at.phrase.condition), prefixed("date", at.key)))
    return None


@SMALL_WORD_RULES.rule("a horse being ridden", "something rides horse")
def participle_after_being(at: Neighbours) -> Phrase | None:
    return at.as_passive() if at.role == "loose" else None


@SMALL_WORD_RULES.rule("outside of Europe", "not in Europe")
def outside_a_place(at: Neighbours) -> Phrase | None:
    if at.role != "loose" or at.key != "outside" or at.phrase.final:
        return None
    return at.as_role("no") if isinstance(at.next_but("of", "article").condition, TakenIn) else None


@SMALL_WORD_RULES.rule("dog on the left of the photo", "dog (“dog on the left of”)")
def side_of_nothing(at: Neighbours) -> Phrase | None:
    if at.role in ("left", "right") and at.next_but("article").role in ("filler", "stop"):
        return at.as_description()
    return None


@SMALL_WORD_RULES.rule("a photo with a dog in it", "dog")
def it_is_the_photo(at: Neighbours) -> Phrase | None:
    """No thing is named before the "with"."""
    if at.role != "it" or at.previous.key != "in":
        return None
    roles = ("noun", "with", "without", "no", "nobody", "relation")
    first = next((earlier.role for earlier in at.before if earlier.role in roles), "noun")
    return at.as_role("filler") if first != "noun" else None


@SMALL_WORD_RULES.rule("man riding a brown and white horse", "man rides brown white horse")
def joint_between_adjectives(at: Neighbours) -> Phrase | None:
    joins = at.role in ("and", "or", "comma") and at.previous.key in ADJECTIVES
    return at.as_role("article") if joins and at.following.role == "loose" and describes(at.following) else None


@SMALL_WORD_RULES.rule("dogs, cats or horses", "dog or cat or horse")
def comma_in_list(at: Neighbours) -> Phrase | None:
    """It means what the word that closes the list does."""
    items: tuple[Role, ...] = ("filter",) if at.previous.role == "filter" else NOUN_PHRASE
    if at.role != "comma" or at.previous.role not in items or at.following.role not in items:
        return None
    closing = at.next_but(*items)
    if closing.role == "comma":
        closing = at.after[at.after.index(closing) + 1]
    return at.as_role(closing.role) if closing.role in ("and", "or") else None


@SMALL_WORD_RULES.rule("2018, 2019", "in 2018 or in 2019")
def comma_between_years(at: Neighbours) -> Phrase | None:
    years = at.role == "comma" and all(
        one.role == "filter" and one.key.isdigit() for one in (at.previous, at.following)
    )
    return at.as_role("or") if years else None


@SMALL_WORD_RULES.rule("man holding her", "man holds something")
def her_as_object(at: Neighbours) -> Phrase | None:
    pronoun = at.role == "article" and at.key == "her" and at.following.role not in NOUN_PHRASE
    return at.as_role("it") if pronoun else None


@SMALL_WORD_RULES.rule("man riding that horse", "man rides horse")
def that_as_article(at: Neighbours) -> Phrase | None:
    if at.role != "who":
        return None
    refers_back = any(earlier.role in ("noun", "filter") for earlier in at.before) and at.following.role != "noun"
    return None if refers_back else at.as_role("article")
