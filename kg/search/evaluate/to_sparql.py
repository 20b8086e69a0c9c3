"""A query tree as SPARQL, standard but for `tr:looksLike`. `by_index` gives the same matches from the index."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import assert_never

from pyoxigraph import Literal

from kg.model.fields import OPTIONAL_FIELDS, SEARCH_FIELDS, TEXT_FIELDS
from kg.model.people import person_iri
from kg.search.areas import degrees
from kg.search.evaluate import collections
from kg.search.evaluate.look_scores import LOWEST, cut_off, stand_ins, weights
from kg.search.query import (
    EARLIEST,
    EVERY_PHOTO,
    LATEST,
    And,
    Attribute,
    Condition,
    Count,
    Dated,
    Entity,
    FieldIn,
    HasField,
    InArea,
    InCollection,
    Link,
    Looks,
    Not,
    OfKind,
    Or,
    Shows,
    Side,
    TakenIn,
    TextContains,
    Weighed,
    conjuncts,
    side_margin,
    undecided,
)
from kg.search.text import phrase_pattern
from ontology.namespaces import PREFIXES
from ontology.text import fold

Lines = list[str]


@dataclass(frozen=True)
class SpecialCases:
    """What some of a library's photos have, that a query must allow for. Without them it is shorter."""

    rejected_terms: frozenset[str] = frozenset()
    lacks_attributes: bool = False
    hides_some: bool = False
    has_videos: bool = False
    has_loose_facts: bool = False
    """See `PhotoGraph.has_loose_facts`. The graph that holds a fact then does not tell whose it is."""


def to_sparql(condition: Condition, cases: SpecialCases | None = None) -> str:
    """Returns every photo that meets the condition as ?photo. The default graph must be the union of the named."""
    cases = cases or SpecialCases()
    pattern = Patterns(cases).group(condition)
    lines = _by_frame(pattern) if cases.has_videos else pattern
    return select("?photo", lines + [collections.NOT_HIDDEN] * cases.hides_some)


def _by_frame(pattern: Lines) -> Lines:
    """The pattern must hold of a photo, or of one frame of a video."""
    return [
        *_block("{ SELECT DISTINCT (?photo AS ?_picture) WHERE {", pattern, "} }"),
        "MINUS { ?_picture tr:hasFrame [] }",
        "OPTIONAL { ?_video tr:hasFrame ?_picture }",
        "BIND (COALESCE(?_video, ?_picture) AS ?photo)",
    ]


def select(variables: str, pattern: Lines) -> str:
    body = "\n".join(_block(f"SELECT DISTINCT {variables} WHERE {{", pattern))
    used = [f"PREFIX {prefix}: <{iri}>" for prefix, iri in PREFIXES.items() if re.search(rf"\b{prefix}:\w", body)]
    return "\n".join([*used, body])


class Patterns:
    """Writes graph patterns, giving each individual a variable of its own.

    In a large store, Oxigraph takes thirty times as long to look a triple up as to read the next one. So each pattern
    is a subquery, which it reads through and joins by hashing, and a thing's photo is taken from the name of its graph.
    It plans EXISTS, and filters on pairs, in time that grows with the square of the library, so neither is used.
    """

    def __init__(self, cases: SpecialCases | None = None) -> None:
        self._cases, self._used = cases or SpecialCases(), Counter(["photo"])
        self._pictures = ["tr:Photo", *["tr:Frame"] * self._cases.has_videos]
        self._among: Lines = []
        """While a description's required part is written: the few photos that could match the description."""
        self._every = _any([f"?photo a {kind}" for kind in self._pictures])

    def variable(self, name: str) -> str:
        name = re.sub("[^a-z]", "", name.lower()) or "thing"
        self._used[name] += 1
        return f"?{name}{self._used[name] if self._used[name] > 1 else ''}"

    def named(self, entity: Entity) -> str:
        if entity.named:
            return self.variable(fold(entity.named.name).partition(" ")[0])
        return self.variable(entity.kinds[0].label if len(entity.kinds) == 1 else "thing")

    def group(self, condition: Condition) -> Lines:
        parts = [_without_zero(part) for part in conjuncts(condition)]
        wanted = [part for part in parts if not isinstance(part, Not)]
        lines = [] if wanted else [_scan(self._every)]
        for part in wanted:
            # Each part is narrowed to its photos before the join, or three dogs and four people would make 12 rows.
            lines += _distinct("?photo", self._part(part)) if len(wanted) > 1 else self._part(part)
        for unwanted in (part.part for part in parts if isinstance(part, Not)):
            lines += _block("MINUS {", self.group(unwanted))
        return lines

    def _part(self, condition: Condition) -> Lines:
        match condition:
            case Shows(entity):
                return self.depicted(entity, self.named(entity))
            case Count(entity, least, most):
                thing = self.named(entity)
                count = f"COUNT(DISTINCT {thing})"
                bounds = f"{count} >= {least}" + (f" && {count} <= {most}" if most is not None else "")
                pattern = [*self.depicted(entity, thing), _scan(f"{thing} tr:centreX {self.variable('x')}")]
                having = f"{count} = {least}" if least == most else bounds
                return _block("{ SELECT ?photo WHERE {", pattern, f"}} GROUP BY ?photo HAVING ({having}) }}")
            case FieldIn(_, name, values):
                field, value = SEARCH_FIELDS[name], self.variable(name)
                listed = ", ".join(str(int(text) if field.numeric else Literal(text)) for text in values)
                test = value if field.numeric else f"STR({value})"
                return [f"?photo {short(field.predicate.value)} {value} . FILTER ({test} IN ({listed}))"]
            case HasField(_, name):
                return [f"?photo {short(OPTIONAL_FIELDS[name].value)} {self.variable(name)} ."]
            case TakenIn(_, place):
                return [f"?photo tr:takenIn <{place}> ."]
            case InArea(_, south, west, north, east):
                return [_scan(self._between("lat", south, north)), _scan(self._between("long", west, east))]
            case InCollection(search=search):
                if search:
                    return _distinct("?photo", self.group(search))
                return self._with_frames(collections.pattern(condition, self.variable))
            case Dated(_, first, last):
                return self._dated(first, last)
            case TextContains(_, words, picture_words=said):
                own = self._holding([short(field.predicate.value) for field in TEXT_FIELDS], words)
                if not said:
                    return own
                in_picture = self._holding(["tr:says"], said)
                return _union(own, in_picture) if all(words) else in_picture
            case OfKind(_, kind):
                return [f"?photo tr:photoKind {short(kind.iri)} ."]
            case Looks():
                return _union(self._alike(condition, cut_off(condition)), self._part(condition.in_text))
            case Weighed():
                return self._weighed(condition)
            case Or(parts):
                return _union(*map(self.group, parts))
            case And() | Not():
                return self.group(condition)
        assert_never(condition)

    def _holding(self, predicates: list[str], words: tuple[tuple[str, ...], ...]) -> Lines:
        """A path of alternatives would take ten times as long as the list."""
        text, field = self.variable("text"), self.variable("field")
        test = f"REGEX(STR({text}), {Literal(phrase_pattern(words))})" if all(words) else "false"
        return [_scan(f"VALUES {field} {{ {' '.join(predicates)} }} ?photo {field} {text} . FILTER ({test})")]

    def depicted(self, entity: Entity, thing: str) -> Lines:
        """Binds `thing` and ?photo."""
        wanted = [link for link in entity.links if not link.negated]
        relations = [link for link in wanted if isinstance(link, Link) and not link.assumed]
        targets, edge = self._relation(relations[0], thing) if relations else ([], "")
        facts = list(filter(None, [*self._kind(entity, thing), edge]))
        if not facts and not any(isinstance(trait, Looks) for trait in entity.traits):  # A look binds ?photo itself.
            facts = [f"{thing} a tr:Thing"]
        lines = [*targets, *self._with_photo(thing, facts[0]), *map(_scan, facts[1:])] if facts else []
        for trait in sorted(entity.traits, key=lambda trait: not isinstance(trait, Looks)):
            lines += self._trait(entity, trait, thing)
        for link in wanted:
            match link:
                case Side():
                    lines += self._side(link, thing, side_margin(entity, link))
                case Link():
                    if link.assumed:
                        lines += _distinct("?photo", self.depicted(link.target, self.named(link.target)))
                case _:
                    assert_never(link)
        for targets, edge in (self._relation(link, thing) for link in relations[1:]):
            lines += _distinct(thing, [*targets, _scan(edge)])
        for link in entity.links:
            if link.negated:
                lines += _block("MINUS {", self.depicted(entity.with_links(replace(link, negated=False)), thing))
                for unknown in undecided(link):
                    lines += _block("MINUS {", self.group(unknown))
        return lines

    def _with_photo(self, thing: str, fact: str) -> Lines:
        """Binds ?photo for a fact about a thing."""
        if self._cases.has_loose_facts:
            return [_scan(fact), f"?photo tr:depicts {thing} ."]
        if not self._cases.has_videos:
            return [_scan(f"GRAPH ?photo {{ {fact} }}")]
        graph, frame = self.variable("graph"), self.variable("frame")
        in_frame = _scan(f"{frame} a tr:Frame . {frame} tr:depicts {thing}")
        found = [f"GRAPH {graph} {{ {fact} }}", f"OPTIONAL {in_frame}", f"BIND (COALESCE({frame}, {graph}) AS ?photo)"]
        return _block("{ SELECT * {", found, "} }")

    def _in_photos(self, entity: Entity, thing: str) -> Lines:
        """The things of its kind in the photos found so far. Those of no kind are too many to read through."""
        kind = self._kind(entity, thing)
        return self._with_photo(thing, kind[0]) if kind else [*self._among, f"LATERAL {{ ?photo tr:depicts {thing} }}"]

    def _alike(self, look: Looks, least: float) -> Lines:
        """The photos and frames that score so much."""
        return _distinct("?photo", [" UNION ".join(_scoring("?photo", kind, look, least) for kind in self._pictures)])

    def _things(self, thing: str, pattern: Lines) -> Lines:
        """The things that fit a pattern within their own frame. A video depicts those of all its frames."""
        return _distinct(thing, pattern + ["MINUS { ?photo tr:hasFrame [] }"] * self._cases.has_videos)

    def _with_frames(self, pattern: Lines) -> Lines:
        """For what is said of a video alone, and not of each of its frames."""
        if not self._cases.has_videos:
            return pattern
        video = self.variable("video")
        videos = _block(f"{{ SELECT (?photo AS {video}) WHERE {{", pattern, "} }")
        return _union(pattern, [*videos, f"{video} tr:hasFrame ?photo ."])

    def _trait(self, entity: Entity, trait: Attribute | Looks, thing: str) -> Lines:
        if isinstance(trait, Looks):
            return self._looking(entity, trait, thing)
        ways = [[_scan(f"{thing} tr:{term.group} {short(term.iri)}")] for term in trait.terms]
        for look in stand_ins(entity, trait) if self._cases.lacks_attributes else ():
            unseen = [*self._alike(look, cut_off(look)), "MINUS { ?photo tr:attributeModel [] }"]
            ways.append([*_distinct("?photo", unseen), *self._in_photos(entity, thing)])
        lines = ways[0] if len(ways) == 1 else self._things(thing, _union(*ways))
        return _block("MINUS {", lines) if trait.negated else lines

    def _looking(self, entity: Entity, look: Looks, thing: str) -> Lines:
        """The things that look so by their own region, or else by their photo, or whose photo has the words."""
        least, has_kind = cut_off(look, of_thing=True), bool(entity.named or entity.kinds)
        by_region = [_scoring(thing, "tr:Thing", look, least)]
        if not has_kind:  # Otherwise its kind gives its photo.
            by_region.append(f"?photo tr:depicts {thing} .")
        if self._among and not has_kind:  # Far fewer than all that pass.
            photos = _distinct("?photo", [*self._among, f"FILTER ({_score('?photo', look)} >= {least:g})"])
        else:
            photos = self._alike(look, least)
        by_photo = [*photos, *self._in_photos(entity, thing), f"MINUS {_scoring(thing, 'tr:Thing', look, LOWEST)}"]
        written = [*_distinct("?photo", self._part(look.in_text)), *self._in_photos(entity, thing)]
        return _distinct(f"?photo {thing}", _union(by_region, by_photo, written))

    def _weighed(self, weighed: Weighed) -> Lines:
        each, least = weights(weighed)
        self._among = near = self._alike(weighed.look, least - sum(each))
        required = [] if weighed.required == EVERY_PHOTO else _distinct("?photo", self.group(weighed.required))
        self._among, lines, held = [], [*near, *required], []
        for fact in weighed.facts:
            held.append(self.variable("fact"))
            lines += _block(f"OPTIONAL {{ SELECT DISTINCT ?photo (1 AS {held[-1]}) WHERE {{", self.group(fact), "} }")
        for veto in weighed.vetoes:
            if terms := sorted(veto.terms & self._cases.rejected_terms):
                term, listed = self.variable("rejected"), ", ".join(str(Literal(name)) for name in terms)
                rejected = f"?photo tr:rejectedTerm {term} . FILTER ({term} IN ({listed}))"
                lines += _block("MINUS {", [rejected, *_block("MINUS {", self.group(veto.unless))])
        facts = "".join(f" + {weight} * COALESCE({one}, 0)" for weight, one in zip(each, held, strict=True))
        lines.append(f"FILTER ({_score('?photo', weighed.look)}{facts} >= {least:g})")
        return _union(lines, self.group(weighed.part)) if weighed.sufficient else _block("{", lines)

    def _relation(self, link: Link, thing: str) -> tuple[Lines, str]:
        """What the target must be, and the triple that joins it to the thing."""
        other = self.named(link.target)
        source, target = (other, thing) if link.inverse else (thing, other)
        edge = _any([f"{source} {short(term.iri)} {target}" for term in link.predicates])
        if link.target != link.target.bare or self._cases.has_loose_facts:
            return self._things(other, self.depicted(link.target, other)), edge
        return list(map(_scan, self._kind(link.target, other))), edge

    def _side(self, side: Side, thing: str, margin: float) -> Lines:
        """To be left of any target is to be left of the rightmost."""
        other, own, each = self.named(side.target), self.variable("x"), self.variable("x")
        is_left = side.side == "left"
        furthest = self.variable("rightmost" if is_left else "leftmost")
        targets = [*self.depicted(side.target, other), _scan(f"{other} tr:centreX {each}")]
        opening = f"{{ SELECT ?photo ({'MAX' if is_left else 'MIN'}({each}) AS {furthest}) WHERE {{"
        return [
            _scan(f"{thing} tr:centreX {own}"),
            *_block(opening, targets, "} GROUP BY ?photo }"),
            f"FILTER ({f'{furthest} - {own}' if is_left else f'{own} - {furthest}'} > {margin})",
        ]

    def _kind(self, entity: Entity, thing: str) -> Lines:
        if entity.named:
            iris = dict.fromkeys(map(person_iri, entity.named.values)) or [person_iri("")]
            named = _any([f"{thing} tr:identifiedAs <{iri}>" for iri in iris])
            return [named, *self._kind(replace(entity, named=None), thing)]
        return [_any([f"{thing} a {short(kind.iri)}" for kind in entity.kinds])] if entity.kinds else []

    def _between(self, axis: str, first: float, last: float) -> str:
        at, joint = self.variable(axis), "&&" if first <= last else "||"
        return f"?photo geo:{axis} {at} . FILTER ({at} >= {degrees(first)} {joint} {at} <= {degrees(last)})"

    def _dated(self, first: int, last: int) -> Lines:
        """The days are compared as text, since a month may be written as ending on a day that it lacks."""
        bounds = [("earliest", ">=", first)] * (first > EARLIEST) + [("latest", "<=", last)] * (last < LATEST)
        lines = []
        for end, sign, day in bounds:
            variable, text = self.variable(end), f"{day // 10_000:04}-{day // 100 % 100:02}-{day % 100:02}"
            lines.append(_scan(f'?photo tr:{end}Day {variable} . FILTER (STR({variable}) {sign} "{text}")'))
        return lines or ["?photo tr:earliestDay|tr:latestDay [] ."]


def short(iri: str) -> str:
    for prefix, namespace in PREFIXES.items():
        if iri.startswith(namespace) and re.fullmatch(r"[A-Za-z]\w*", local := iri.removeprefix(namespace), re.ASCII):
            return f"{prefix}:{local}"
    return f"<{iri}>"


def _without_zero(condition: Condition) -> Condition:
    """GROUP BY makes no group of nothing, so "at most two" is "not at least three"."""
    if isinstance(condition, Count) and condition.least == 0:
        return And(()) if condition.most is None else Not(Count(condition.entity, condition.most + 1, None))
    return condition


def _score(variable: str, look: Looks) -> str:
    texts = ", ".join(str(Literal(text)) for text in (look.text, *filter(None, [look.noun])))
    return f"tr:looksLike({variable}, {texts})"


def _scoring(variable: str, kind: str, look: Looks, least: float) -> str:
    """In the form that the console answers from the scores alone."""
    return f"{{ {variable} a {kind} FILTER ({_score(variable, look)} >= {least:g}) }}"


def _scan(pattern: str) -> str:
    return f"{{ SELECT * {{ {pattern} }} }}"


def _any(patterns: list[str]) -> str:
    return patterns[0] if len(patterns) == 1 else " UNION ".join(f"{{ {one} }}" for one in patterns)


def _union(*patterns: Lines) -> Lines:
    return [line for at, pattern in enumerate(patterns) for line in _block("UNION {" if at else "{", pattern)]


def _distinct(variable: str, lines: Lines) -> Lines:
    return _block(f"{{ SELECT DISTINCT {variable} WHERE {{", lines, "} }")


def _block(opening: str, lines: Lines, closing: str = "}") -> Lines:
    return [opening, *(f"  {line}" for line in lines), closing]
