"""Which descriptions are long enough to be weighed as a whole, and which of their parts stay strict."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from kg.search.query import (
    Attribute,
    Condition,
    Count,
    Entity,
    Link,
    Looks,
    Or,
    Shows,
    Side,
    Veto,
    Weighed,
    all_of,
    any_of,
    conjuncts,
    entities,
    is_visual,
    looks_in,
    wanted,
)
from kg.search.taxonomy import Taxonomy
from ontology.vocabulary import Term

# A description's size is its things, links, counts, attributes and other words. "A man in a red shirt" has four.
_LONG, _LONG_CHAIN = 5, 6
"""With one more for each further clause. A chain has only things and links, and it takes the graph to tell who does
what in one: "a person wearing a hat and riding a horse"."""
_LONG_WITH_LOOKS = 4
_SHORT = 4
"""Up to this size, the rest must not make up for a word whose look is missing."""
_SENTENCE_WORDS = 6
_SELDOM_FOUND = {
    "attachedTo", "bites", "blows", "cooks", "covers", "drives", "drivesOn", "feeds", "fights", "flies", "fliesIn",
    "hangsFrom", "hugs", "jumpsOff", "jumpsOn", "kisses", "leansOn", "parkedOn", "pets", "playsIn", "pushes", "rows",
    "standsIn", "talksTo", "touches", "walks", "walksIn", "walksOn", "washes",
    "barking", "chewing", "cooking", "crouching", "crying", "dancing", "digging", "diving", "falling", "fishing",
    "grazing", "hanging", "hiking", "hugging", "kissing", "laughing", "leaning", "pointing", "rowing", "shouting",
    "singing", "smoking", "sniffing", "wading", "waiting", "waving", "writing",
}  # fmt: skip
"""Relations and doings that the models state of few photos, so that their absence says little."""


def is_sentence(text: str) -> bool:
    """As against a name or a short phrase."""
    return len(text.split()) >= _SENTENCE_WORDS


def is_brief(whole: Weighed) -> bool:
    """Whether it is weighed only for something that is seldom found."""
    return not looks_in(whole.part) and not _is_long(whole.part)


def description_in(condition: Condition) -> list[Condition]:
    """The conjuncts that say what is to be seen, if there are enough to weigh and they offer no alternatives.

    An unknown word beside other things is weighed too, as it seldom fills the photo: "a person riding a yak".
    """
    parts: list[Condition] = [part for part in wanted(condition) if is_visual(part) and not isinstance(part, Weighed)]
    # No look tells who does it, so what is said of a named individual stays strict.
    parts = [part for part in parts if not any(entity.named for entity in entities(part))]
    if any(isinstance(part, Or) and (not part.name or any(map(is_visual, part.parts[1:]))) for part in parts):
        return []
    whole = all_of(parts)
    looks = looks_in(whole)
    if any(look.strictness != "usual" for look in looks):
        return []
    if any(map(_is_seldom_found, entities(whole))):
        return parts
    if looks:
        long = _size(whole, looks) >= _LONG_WITH_LOOKS and not isinstance(whole, Looks)
        return parts if long or len(parts) > 1 else []
    return parts if _is_long(whole) else []


def _is_long(part: Condition) -> bool:
    is_chain = isinstance(part, Shows) and not any(entity.traits for entity in entities(part))
    return _size(part, []) + len(conjuncts(part)) - 1 >= (_LONG_CHAIN if is_chain else _LONG)


def _is_seldom_found(entity: Entity) -> bool:
    """By one of its relations or doings, or as being at an event, which the tagger misses as often."""
    links = [link for link in entity.links if isinstance(link, Link) and not link.negated]
    facts = [[term.name for term in link.predicates] for link in links if not link.assumed]
    facts += [[t.name for t in one.terms] for one in entity.traits if isinstance(one, Attribute) and not one.negated]
    rare = any(map(_SELDOM_FOUND.issuperset, facts))
    return rare or any("Event" in kind.ancestors for link in links if link.assumed for kind in link.target.kinds)


def _size(part: Condition, looks: list[Looks]) -> int:
    size = sum(bool(one.kinds) + len(one.links) + len(one.traits) for one in entities(part))
    size += sum(isinstance(one, Looks | Count) for one in conjuncts(part))
    return size + sum(max(look.text.count(" ") - 1, 0) for look in looks)


def weighed(part: Condition, look: Looks, taxonomy: Taxonomy) -> Weighed:
    facts, required, vetoes = list[Condition](), list[Condition](), list[Veto]()
    for one in conjuncts(part):
        if isinstance(one, Count):
            required += _bounds(one, taxonomy, _is_one_of_several(one, part))
        if isinstance(one, Shows | Count):
            facts += _facts(one.entity)
            required += _strict(one.entity)
            vetoes += _vetoes(one.entity, taxonomy)
        elif isinstance(one, Or):
            facts.append(one)
            vetoes += (Veto(_related(entity.kinds, taxonomy), one) for entity in entities(one))
        elif not isinstance(one, Looks):
            required.append(one)
    looks, short = _wanted_looks(part), _size(part, looks_in(part)) <= _SHORT
    if short:
        each = all_of(Shows(Entity(traits=(replace(one, strictness=look.strictness),))) for one in looks)
        # An adjective's look is a weak test, and not every word of a sentence can be seen: "a game in progress".
        excused = looks and (is_sentence(look.text) or all(one.noun for one in looks))
        required.append(any_of([each, replace(look, strictness="strict")]) if excused else each)
    unique = tuple(dict.fromkeys(facts))
    return Weighed(part, look, unique, all_of(required), short or not looks, tuple(dict.fromkeys(vetoes)))


def _wanted_looks(part: Condition) -> list[Looks]:
    denied = looks_in(without_looks(part))
    return [look for look in looks_in(part) if look not in denied]


def without_looks(part: Condition) -> Condition:
    """A description less its words that a look decides. Those under a negation stay."""
    kept = (one for one in conjuncts(part) if not isinstance(one, Looks))
    return all_of(replace(one, entity=_plain(one.entity)) if isinstance(one, Shows | Count) else one for one in kept)


def _plain(entity: Entity) -> Entity:
    links = tuple(link if link.negated else replace(link, target=_plain(link.target)) for link in entity.links)
    return entity.with_links(*links).with_traits(*(trait for trait in entity.traits if not isinstance(trait, Looks)))


def _facts(entity: Entity) -> Iterator[Condition]:
    bare = entity.bare
    if entity.kinds:
        yield Shows(bare)
    yield from (Shows(bare.with_traits(t)) for t in entity.traits if isinstance(t, Attribute) and not t.negated)
    for link in entity.links:
        if not link.negated:
            if isinstance(link, Link) and not link.assumed:
                yield Shows(bare.with_links(replace(link, target=link.target.bare)))
            yield from _facts(link.target)


def _vetoes(entity: Entity, taxonomy: Taxonomy) -> Iterator[Veto]:
    """Another individual's colour or relation does not make up for the one that was rejected."""
    yield Veto(_related(entity.kinds, taxonomy), Shows(entity.bare))
    links = [link for link in entity.links if not link.negated]
    for link in links:
        relations = _related(link.predicates, taxonomy) if isinstance(link, Link) else frozenset[str]()
        inverses = {taxonomy.inverses[name] for name in relations & taxonomy.inverses.keys()}
        linked = Shows(_plain(entity.bare.with_links(link)))
        yield Veto(relations | inverses | _attribute_names(link.target), linked)
        yield from _vetoes(link.target, taxonomy)
    yield Veto(_attribute_names(entity), Shows(_plain(entity.with_links())))


def _attribute_names(entity: Entity) -> frozenset[str]:
    traits = (trait for trait in entity.traits if isinstance(trait, Attribute) and not trait.negated)
    return frozenset(term.name for trait in traits for term in trait.terms)


def _related(terms: tuple[Term, ...], taxonomy: Taxonomy) -> frozenset[str]:
    """What is no dog is no puppy, and is not the animal that it looked like."""
    return frozenset(taxonomy.kinds_of(terms)).union(*(term.ancestors for term in terms))


def _is_one_of_several(count: Count, part: Condition) -> bool:
    """Whether the description has others of its kind: "two men, one carrying a bag"."""
    others = (one.entity for one in conjuncts(part) if isinstance(one, Shows | Count) and one != count)
    kinds = [kind for other in others for kind in other.kinds]
    return any(own.name in kind.ancestors or kind.name in own.ancestors for own in count.entity.kinds for kind in kinds)


def _strict(entity: Entity) -> Iterator[Condition]:
    """What an embedding cannot tell: that something is not so, and left from right."""
    links = tuple(link for link in entity.links if link.negated or isinstance(link, Side))
    denied = tuple(trait for trait in entity.traits if isinstance(trait, Attribute) and trait.negated)
    if links or denied:
        yield Shows(entity.with_links(*links).with_traits(*denied))
    for link in entity.links:
        if link not in links:
            yield from _strict(link.target)


def _bounds(count: Count, taxonomy: Taxonomy, one_of_several: bool) -> Iterator[Condition]:
    """For "two girls in red": two people or more, and no more than two girls in red.

    Only attributes and clothes tell them from others of their kind, since the models miss other links too often.
    """
    entity = count.entity
    if count.least:
        kinds = dict.fromkeys(taxonomy.boxed_ancestor(kind) or kind for kind in entity.kinds)
        yield Count(Entity(tuple(kinds)), count.least, None)
    if count.most is not None and one_of_several and entity.links:
        yield Count(_plain(entity), 0, count.most)
    elif count.most is not None:
        worn = (link for link in entity.links if any("Wearable" in kind.ancestors for kind in link.target.kinds))
        yield Count(_plain(entity.with_links(*worn)), 0, count.most)
