"""Decides whether a name such as "Turkey", "Reading" or "Nice" means the place, without going by capitals."""

from __future__ import annotations

from kg.search.english.phrase import Phrase
from kg.search.english.rules import RuleList
from kg.search.english.term_groups import in_group
from kg.search.english.tokens import Tokens
from kg.search.english.word_lists import ADJECTIVES, GRAMMAR, PLACE_PREPOSITIONS, TIMES
from kg.search.places import PlaceName
from kg.search.query import Entity, Shows


class PlaceCase:
    """Words that name one of the library's places, where they stand in a sentence."""

    def __init__(self, phrase: Phrase, place: PlaceName, before: list[Phrase], tokens: Tokens) -> None:
        self.key, self.place, self.before, self.names = phrase.key, place, before, tokens.names
        self.word_before = " ".join(earlier.key for earlier in before[-3:]).strip().rpartition(" ")[2]
        self.is_whole_sentence = len(tokens.all) == 1
        nouns = tokens.names.lexicon.nouns
        self.thing, self.next_thing = nouns.get(self.key), nouns.get(tokens.next_key(phrase))

    @property
    def outnumbers_thing(self) -> bool:
        """More photos were taken there than show the thing of that name, if there is one."""
        count = self.names.count
        return not self.thing or count(self.place.condition) > count(Shows(Entity((self.thing,))))


PLACE_OR_NOT = RuleList[PlaceCase, bool]()


@PLACE_OR_NOT.rule("cat at work", "cat, in Work")
def name_of_own_place(case: PlaceCase) -> bool | None:
    """Where its words have senses of their own, `second_senses` adds the place to those."""
    if case.place.kind != "spot":
        return None
    nouns, words = case.names.lexicon.nouns, case.key.split()
    if case.word_before == "at" and words[0] not in GRAMMAR and case.key not in TIMES:
        return True
    if case.key in nouns or all(word in nouns or word in GRAMMAR or word in TIMES for word in words):
        return False
    return True if case.word_before in ("the", "my", "our") and not case.next_thing else None


@PLACE_OR_NOT.rule("dogs in the US", "dog, in United States")
def name_that_is_grammar(case: PlaceCase) -> bool | None:
    if case.key not in TIMES and case.key not in GRAMMAR:
        return None
    if case.key in TIMES or GRAMMAR[case.key] != "filler":
        return False
    return case.word_before in ("in", "the") or (case.is_whole_sentence and case.place.kind == "country")


@PLACE_OR_NOT.rule("cat in turkey", "cat, in Turkey")
def name_after_preposition(case: PlaceCase) -> bool | None:
    if case.word_before not in PLACE_PREPOSITIONS:
        return None
    describes = case.key in ADJECTIVES and case.next_thing is not None
    return not describes and (case.place.kind == "country" or case.outnumbers_thing)


@PLACE_OR_NOT.rule("in Spain or nice", "in Spain or in Nice")
def name_in_list_of_filters(case: PlaceCase) -> bool | None:
    before = case.before
    return True if len(before) > 1 and before[-1].role in ("and", "or") and before[-2].role == "filter" else None


@PLACE_OR_NOT.rule("turkey sandwich", "turkey, sandwich")
def name_of_ingredient(case: PlaceCase) -> bool | None:
    return False if in_group(case.thing, "ingredients") and in_group(case.next_thing, "food") else None


@PLACE_OR_NOT.rule("a turkey", "turkey")
def name_that_is_a_thing(case: PlaceCase) -> bool | None:
    if not case.thing:
        return None
    opens = not case.before or case.before[-1].role in ("filter", "comma", "stop", "filler", "of", "noun")
    return opens and case.outnumbers_thing


@PLACE_OR_NOT.rule("a nice dog", "dog (“nice dog”)")
def name_that_is_a_common_word(case: PlaceCase) -> bool | None:
    return case.is_whole_sentence if case.key in ADJECTIVES or case.key in case.names.lexicon.verbs else None


@PLACE_OR_NOT.rule("malaga beach", "in Málaga, beach")
def any_other_name(case: PlaceCase) -> bool | None:
    """Two letters are more often a slip or an abbreviation."""
    return len(case.key) > 2 or not case.key.isascii() or case.place.kind == "country"
