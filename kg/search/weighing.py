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
    Weighed,
    all_of,
    conjuncts,
    entities,
    is_visual,
    looks_in,
    wanted,
)
from kg.search.taxonomy import Taxonomy

# A description's size is its things, links, counts, attributes and other words. "A man in a red shirt" has four.
_LONG = 6
"""With one more for each further clause. The graph alone decides "a person wearing a hat and riding a horse"."""
_LONG_WITH_LOOKS = 4
_SHORT = 4
"""Up to this size, the rest must not make up for a word whose look is missing."""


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
    size = _size(whole, looks)
    if looks:
        return parts if len(parts) > 1 or (size >= _LONG_WITH_LOOKS and not isinstance(whole, Looks)) else []
    return parts if size + len(parts) - 1 >= _LONG else []


def _size(part: Condition, looks: list[Looks]) -> int:
    size = sum(bool(one.kinds) + len(one.links) + len(one.traits) for one in entities(part))
    size += sum(isinstance(one, Looks | Count) for one in conjuncts(part))
    return size + sum(max(look.text.count(" ") - 1, 0) for look in looks)


def weighed(part: Condition, look: Looks, taxonomy: Taxonomy) -> Weighed:
    facts, required = list[Condition](), list[Condition]()
    for one in conjuncts(part):
        if isinstance(one, Count):
            required += _bounds(one, taxonomy)
        if isinstance(one, Shows | Count):
            facts += _facts(one.entity)
            required += _strict(one.entity)
        elif isinstance(one, Or):
            facts.append(one)
        elif not isinstance(one, Looks):
            required.append(one)
    looks, short = _wanted_looks(part), _size(part, looks_in(part)) <= _SHORT
    if short:
        required += (Shows(Entity(traits=(replace(one, strictness=look.strictness),))) for one in looks)
    return Weighed(part, look, tuple(dict.fromkeys(facts)), all_of(required), short or not looks)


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


def _strict(entity: Entity) -> Iterator[Condition]:
    """What an embedding cannot tell: that something is not so, and left from right."""
    links = tuple(link for link in entity.links if link.negated or isinstance(link, Side))
    denied = tuple(trait for trait in entity.traits if isinstance(trait, Attribute) and trait.negated)
    if links or denied:
        yield Shows(entity.with_links(*links).with_traits(*denied))
    for link in entity.links:
        if link not in links:
            yield from _strict(link.target)


def _bounds(count: Count, taxonomy: Taxonomy) -> Iterator[Condition]:
    """For "two girls in red": two people or more, and no more than two girls in red.

    Only attributes and clothes tell them from others of their kind, since the models miss other links too often.
    """
    entity = count.entity
    if count.least:
        kinds = dict.fromkeys(taxonomy.boxed_ancestor(kind) or kind for kind in entity.kinds)
        yield Count(Entity(tuple(kinds)), count.least, None)
    if count.most is not None:
        worn = (link for link in entity.links if any("Wearable" in kind.ancestors for kind in link.target.kinds))
        yield Count(_plain(entity.with_links(*worn)), 0, count.most)
