"""Rules for a noun that only describes what follows it."""

from __future__ import annotations

from dataclasses import replace

from kg.search.english.phrase import LINKING, Phrase
from kg.search.english.readings import thing_reading
from kg.search.english.retagging.neighbours import Neighbours
from kg.search.english.rules import RuleList
from kg.search.english.term_groups import in_group, is_animate, is_scene
from kg.search.english.word_lists import ACTIVITIES, ADJECTIVES, COATINGS, MODIFIERS
from ontology.vocabulary import Term

NOUN_RULES = RuleList[Neighbours, Phrase]()


@NOUN_RULES.rule("mountain biking", "looks like “mountain biking”, something rides bicycle")
def noun_before_activity(at: Neighbours) -> Phrase | None:
    if at.following.key not in ACTIVITIES:
        return None
    modifier = at.phrase if is_animate(at.term) else _modifier(at)
    return replace(modifier, text=f"{at.key} {at.following.key}") if modifier and modifier.role == "loose" else modifier


@NOUN_RULES.rule("horse on a snow covered mountain", "horse on mountain (“snow covered mountain”)")
def noun_before_coating(at: Neighbours) -> Phrase | None:
    coats = at.following.key in COATINGS and at.following.role == "loose" and at.after[1].role == "noun"
    return _modifier(at) if coats else None


@NOUN_RULES.rule("an orange and white cat", "orange white cat")
def noun_among_adjectives(at: Neighbours) -> Phrase | None:
    listed = at.following.role in ("and", "article") and at.after[1].key in ADJECTIVES
    return _modifier(at) if at.key in ADJECTIVES and (at.following.role == "loose" or listed) else None


@NOUN_RULES.rule("baby elephant", "looks like “baby elephant”")
def noun_that_names_a_sort(at: Neighbours) -> Phrase | None:
    return _modifier(at) if at.key in MODIFIERS and _next_noun(at) else None


@NOUN_RULES.rule("a child girl", "looks like “child girl”")
def two_nouns_for_one_individual(at: Neighbours) -> Phrase | None:
    other = _next_noun(at)
    same = at.term and other and (at.term.name in other.ancestors or other.name in at.term.ancestors)
    return _modifier(at) if same else None


@NOUN_RULES.rule("cat on the kitchen table", "cat on table (“kitchen table”)")
def compound_object(at: Neighbours) -> Phrase | None:
    """Two nouns that open an object are one. Elsewhere they may be a list of keywords."""
    if not (other := _next_noun(at)) or is_scene(other):
        return None
    leading = [phrase for phrase in at.before if phrase.role != "loose"]
    if len(leading) < 2 or leading[-1].role != "article":
        return None
    joint = leading[-2]
    return _modifier(at) if joint.role in (*LINKING, "with") and not in_group(joint.term, "giving") else None


@NOUN_RULES.rule("fountain pen", "looks like “fountain pen”")
def compound_of_things(at: Neighbours) -> Phrase | None:
    """Just two nouns for lifeless things are more often one name than a list."""
    other = _next_noun(at)
    if not other or is_scene(other) or is_animate(other) or is_animate(at.term) or at.after[1].role == "noun":
        return None
    return None if at.previous.role == "noun" else _modifier(at)


def _next_noun(at: Neighbours) -> Term | None:
    """The noun right after this one, unless this one owns it."""
    return at.following.term if at.following.role == "noun" and not at.phrase.is_possessive else None


def _modifier(at: Neighbours) -> Phrase | None:
    return at.as_description(thing_reading(at.term, at.key)) if at.term and not at.phrase.final else None
