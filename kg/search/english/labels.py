"""Short labels for a tree and its parts, as chips and `understood` show them. `describe` writes whole sentences."""

from __future__ import annotations

from typing import assert_never

from kg.model.fields import SEARCH_FIELDS
from kg.search.english.amounts import rating
from kg.search.english.periods import MONTHS
from kg.search.english.word_lists import TIMES
from kg.search.query import (
    EARLIEST,
    LATEST,
    And,
    Attribute,
    Condition,
    Count,
    Dated,
    Entity,
    FieldIn,
    Filter,
    HasField,
    Link,
    Looks,
    Not,
    OfKind,
    Or,
    Shows,
    Side,
    Weighed,
)
from ontology.vocabulary import AttributeTerm, Term

_HOW = {"loose": "a little ", "usual": "", "strict": "very "}


def label(condition: Condition) -> str:
    match condition:
        case Shows(entity):
            return _entity(entity, finite=True)
        case Count(entity, least, most):
            plural = (most or least) != 1
            return f"{amount_label(least, most)} {_entity(entity, plural, finite=not plural)}"
        case Filter():
            return condition.label
        case Looks(text, in_text, strictness):
            return f"looks {_HOW[strictness]}like {'or says ' * bool(in_text.picture_words)}“{text}”"
        case Weighed(part):
            return label(part)
        case Not(Shows(entity)):
            return f"without {_entity(entity)}"
        case Not(HasField(having)):
            return having.replace("with", "without", 1)
        case Not(part):
            return f"not ({label(part)})" if isinstance(part, And | Looks) else f"not {label(part)}"
        case And(parts):
            return ", ".join(map(label, parts)) or "every photo"
        case Or(parts, name) if name and (times := _calendar_parts(parts)):
            return " or ".join([name, *(_option(part) for part in parts if part not in times)])
        case Or(parts):
            return " or ".join(map(_option, parts))
    assert_never(condition)


def _option(part: Condition) -> str:
    return f"({label(part)})" if isinstance(part, And) else label(part)


def _calendar_parts(parts: tuple[Condition, ...]) -> list[Condition]:
    """Those that spell out a holiday or a clock time, which its name says better."""

    def is_time(part: Condition) -> bool:
        if isinstance(part, And):
            return all(isinstance(inner, FieldIn) and SEARCH_FIELDS[inner.field].numeric for inner in part.parts)
        return isinstance(part, Dated) or (isinstance(part, FieldIn) and part.field == "hour")

    return list(filter(is_time, parts))


def link_label(link: Link | Side, finite: bool = False) -> str:
    """As "riding horse", or with `finite` as "rides horse"."""
    match link:
        case Side(side):
            verbs = [f"to the {side} of"]
        case Link(predicates):
            predicates = predicates[:1] if link.assumed else predicates
            if link.inverse:
                verbs = [p.passives[0] if p.passives else f"with, {participle(p)} it," for p in predicates]
            else:
                verbs = [p.label if finite and not link.negated else participle(p) for p in predicates]
        case _:
            assert_never(link)
    return f"{'not ' * link.negated}{' or '.join(verbs)} {_entity(link.target)}"


def trait_label(trait: Attribute | Looks) -> str:
    if isinstance(trait, Looks):
        return label(trait)
    return f"{'not ' * trait.negated}{' or '.join(term.label for term in trait.terms)}"


def of_kind(kind: AttributeTerm) -> OfKind:
    return OfKind(kind.label, kind)


def participle(relation: Term) -> str:
    return relation.participle or relation.label


def amount_label(least: int, most: int | None) -> str:
    if most is None:
        return f"at least {least}"
    if least == most:
        return f"exactly {least}"
    return f"{least} to {most}" if least else f"at most {most}"


def text_label(text: str) -> str:
    return f"the text “{text}”"


def says_label(text: str) -> str:
    return f"says “{text}”"


def field_label(field: str, value: str) -> str:
    search = SEARCH_FIELDS[field].search
    assert search
    return search.wording.format(value)


def values_label(field: str, values: tuple[str, ...]) -> str:
    """The label of a `FieldIn` that no sentence has worded."""
    wanted = FieldIn("", field, values)
    known = [*TIMES.values(), *(rating(least, most) for least in range(6) for most in range(least, 6))]
    known += [FieldIn(f"in {month}", "month", (str(number),)) for number, month in enumerate(MONTHS, 1)]
    return next((one.label for one in known if one == wanted), field_label(field, " or ".join(values)))


def dates_label(first: int, last: int) -> str:
    """The label of a `Dated` that no sentence has worded."""
    since, until = _date(date_parts(first, 1, 1)), _date(date_parts(last, 12, 31))
    if first == EARLIEST:
        return "with a date" if last == LATEST else f"until {until}"
    if last == LATEST:
        return f"since {since}"
    if first == last:
        return f"on {_date(date_parts(first, 0, 0))}"
    return f"in {since}" if since == until else f"from {since} to {until}"


def date_parts(number: int, usual_month: int, usual_day: int) -> tuple[int, ...]:
    """Year, month and day, less the day and then the month where they go without saying."""
    year, month, day = number // 10_000, number // 100 % 100, number % 100
    if day != usual_day:
        return year, month, day
    return (year,) if month == usual_month else (year, month)


def _date(parts: tuple[int, ...]) -> str:
    return " ".join(reversed([MONTHS[part - 1] if at == 1 else str(part) for at, part in enumerate(parts)]))


def _entity(entity: Entity, plural: bool = False, finite: bool = False) -> str:
    names = [kind.plural if plural and kind.plural else kind.label for kind in entity.kinds]
    names = [entity.named.name] if entity.named else names
    noun = " or ".join(names) or ("things" if plural else "something")
    attributes = [trait_label(trait) for trait in entity.traits if isinstance(trait, Attribute)]
    looks = [f"(“{trait.text}”)" for trait in entity.traits if isinstance(trait, Looks)]
    noun = " ".join([*attributes, noun, *looks] if names or plural else [noun, *attributes, *looks])
    return f"{noun} {' and '.join(link_label(link, finite) for link in entity.links)}".strip()
