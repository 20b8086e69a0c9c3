"""Where the words in a picture count for words that were typed with no quotes.

They count for what the graph has no term for, such as a brand. They never make a thing, a place or an absence.
"""

from __future__ import annotations

from dataclasses import replace

from kg.search.english.names import Names, text_contains
from kg.search.english.word_lists import GRAMMAR, is_describing
from kg.search.english.world_places import world_place
from kg.search.query import (
    And,
    Condition,
    Count,
    Entity,
    Looks,
    Not,
    Or,
    Shows,
    Weighed,
    all_of,
    any_of,
    conjuncts,
    entities,
    leaves,
    looks_in,
)
from kg.search.text import key_of
from kg.search.weighing import weighed

_MOST_SCATTERED = 4


def with_picture_words(condition: Condition, names: Names) -> Condition:
    """The same, but that each wanted look is also met by a picture that says its words."""
    match condition:
        case Looks():
            return _or_said(condition, names)
        case Shows(entity) if entity.kinds:
            traits = (
                _or_said(trait, names) if isinstance(trait, Looks) and _is_name(trait.in_text.text) else trait
                for trait in entity.traits
            )
            return Shows(entity.with_traits(*traits))
        case Weighed(part, look):
            wider = with_picture_words(part, names)
            return condition if wider == part else weighed(wider, look, names.lexicon)
        case And(parts) | Or(parts):
            return replace(condition, parts=tuple(with_picture_words(part, names) for part in parts))
    return condition


def with_scattered_words(condition: Condition, names: Names) -> Condition:
    """For "ikea receipt": also a receipt that says "ikea". For "ikea billy": a picture with both, anywhere."""
    return all_of(_or_scattered(part, names) if isinstance(part, Looks) else part for part in conjuncts(condition))


def may_be_written(condition: Condition, parts: int) -> bool:
    """Whether a picture that has the whole sentence meets it: "star guest house", but not "hot dog" or "no dogs"."""
    if denies(condition):
        return False
    atoms = list(leaves(condition))
    only_nouns = all(isinstance(atom, Shows) and atom.entity == atom.entity.bare for atom in atoms)
    counted = any(isinstance(atom, Count) for atom in atoms)
    return (bool(looks_in(condition)) and not counted) or (parts > 1 and only_nouns and isinstance(condition, And))


def denies(condition: Condition) -> bool:
    """Whether it rules something out, as "no entry" does when it is read as English."""
    links = (link for entity in entities(condition) for link in entity.links)
    return any(isinstance(part, Not) for part in conjuncts(condition)) or any(link.negated for link in links)


def _or_said(look: Looks, names: Names) -> Looks:
    anywhere = text_contains(names, look.in_text.text, within="any")
    if not anywhere.picture_words:
        return look
    # "In Paris" becomes a look where a title has the name.
    return look if names.count(look.in_text) and world_place(key_of(look.text)) else replace(look, in_text=anywhere)


def _is_name(text: str) -> bool:
    """A "BIG SALE" sign makes no dog big."""
    return not all(map(is_describing, key_of(text).split()))


def _or_scattered(look: Looks, names: Names) -> Condition:
    words, nouns = [word for word in key_of(look.text).split() if word not in GRAMMAR], names.lexicon.nouns
    if look.in_text.picture_words or look.strictness != "usual" or not 1 < len(words) <= _MOST_SCATTERED:
        return look
    if not any(word not in nouns and _is_name(word) for word in words):
        return look
    each: list[Condition] = []
    for word in words:
        says = text_contains(names, word, within="picture")
        if kind := None if word in names.lexicon.narrower else nouns.get(word):
            # The tagger tells a document from a dog far better than a receipt from a ticket.
            each.append(Shows(Entity((names.lexicon.classes["Document"] if "Document" in kind.ancestors else kind,))))
        elif names.count(says):
            each.append(says)
        else:
            return look
    return any_of([look, all_of(each)], name=look.text) if names.count(all_of(each)) else look
