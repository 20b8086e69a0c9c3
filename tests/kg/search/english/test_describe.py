"""`parse` undoes `describe`."""

from dataclasses import replace

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from kg.model.fields import OPTIONAL_FIELDS
from kg.search.areas import in_area
from kg.search.edits import equivalent
from kg.search.english.describe import describe
from kg.search.english.field_words import has_field
from kg.search.english.labels import label
from kg.search.english.lexicon import lexicon_of
from kg.search.english.names import or_keyword, text_contains
from kg.search.english.parse import parse
from kg.search.english.prepositions import link_for
from kg.search.english.traits import looks
from kg.search.query import (
    EARLIEST,
    LATEST,
    Attribute,
    Count,
    Dated,
    Entity,
    FieldIn,
    Not,
    Query,
    Shows,
    Side,
    TakenIn,
    all_of,
    any_of,
)
from kg.search.query import entities as all_entities
from ontology.vocabulary import builtin_vocabulary
from tests.kg.search.english.test_language import BY_LOOK, FOUND, UNDERSTOOD, table

LEXICON = lexicon_of(builtin_vocabulary())
CLASSES = [kind for name, kind in sorted(LEXICON.classes.items()) if name != "Thing"]
BOXED = [kind for kind in CLASSES if LEXICON.has_boxes(kind)]
RELATIONS = [relation for _, relation in sorted(LEXICON.relations.items())]
PLACES = ["paris", "paris-tx", "nice", "TR", "GE", "US.GA", "US", "EU"]
VALUES = [
    ("season", ("summer",)),
    ("time", ("evening", "night")),
    ("time", ("morning",)),
    ("weekday", ("Friday",)),
    ("month", ("11", "12", "1")),
    ("day", ("4",)),
    ("rating", ("3", "5")),
    ("person", ("Ann Lee", "Bob Ray")),
    ("camera", ("Canon EOS 6D",)),
    ("keyword", ('=1+1 "} <b>',)),
    ("keyword", ("wedding",)),
    ("folder", ("Summer trip",)),
]
rarely = st.sampled_from([False, False, False, True])


def assert_read_back(query, names):
    sentence = describe(query, names)
    read = parse(sentence, names).query
    assert equivalent(read, query), f"{sentence!r} is read as {label(read.condition)!r}"


@st.composite
def entities(draw, depth, classes=CLASSES, as_target=False):
    """Such as a sentence can state: a link means what its word does, and only the last has links of its own."""
    either = not as_target and draw(rarely)  # After a verb, "or a cat" may start a clause of its own.
    kinds = tuple(draw(st.lists(st.sampled_from(classes), min_size=1, max_size=1 + either, unique=True)))
    links, count = [], draw(st.integers(0, 2)) if depth else 0
    for at in range(count):
        inner = depth - 1 if at == count - 1 else 0
        if all(map(LEXICON.has_boxes, kinds)) and draw(rarely):
            links.append(
                Side(draw(st.sampled_from(["left", "right"])), draw(entities(inner, BOXED, True)), draw(rarely))
            )
        else:
            target = Entity() if draw(rarely) else draw(entities(inner, CLASSES, True))
            link = link_for(kinds, draw(st.sampled_from(RELATIONS)), target, LEXICON)
            links.append(replace(link, negated=draw(rarely)))
    return Entity(kinds, tuple(links))


def conditions(names):
    amounts = st.sampled_from([(1, 1), (2, 2), (2, None), (0, 3), (2, 4), (25, 25)])
    days = st.sampled_from(
        [
            (2019_01_01, 2019_12_31),
            (2019_07_04, 2019_07_04),
            (2018_03_01, 2020_02_31),
            (EARLIEST, 2009_06_15),
            (2015_11_01, LATEST),
        ]
    )
    single = st.one_of(
        entities(2).map(Shows),
        entities(0).map(lambda entity: or_keyword(names, Shows(entity))),
        st.builds(lambda entity, amount: Count(entity, *amount), entities(1, BOXED), amounts),
        st.sampled_from([TakenIn("", f"urn:triptych:place:{place}") for place in PLACES]),
        st.sampled_from([in_area(-33.5, 170, 0.0000001, -179.25), in_area(36, -5, 49, 3)]),
        st.sampled_from(list(OPTIONAL_FIELDS)).map(has_field),
        st.sampled_from([FieldIn("", *values) for values in VALUES]),
        days.map(lambda ends: Dated("", *ends)),
        st.builds(text_contains, st.just(names), st.sampled_from(["red car", "dogs", "or"]), st.booleans()),
    )
    pairs = st.lists(single | single.map(Not), min_size=2, max_size=2)
    return st.lists(single | single.map(Not) | pairs.map(any_of), max_size=2).map(all_of) | st.builds(
        lambda one, both, negate: any_of([one, Not(all_of(both)) if negate else all_of(both)]), single, pairs, rarely
    )


@settings(max_examples=200)
@given(st.data())
def test_any_condition_is_read_back(library_names, data):
    condition = data.draw(conditions(library_names))
    assume(sum(len(entity.links) for entity in all_entities(condition)) <= 6)  # Within a sentence's limits.
    assert_read_back(Query(condition), library_names)


@settings(max_examples=60)
@given(
    entities(1, [LEXICON.classes[name] for name in ("Dog", "Horse", "Bird")]),
    st.lists(st.sampled_from(["red", "orange", "tan", "jumping", "sleeping"]), max_size=2, unique=True),
    st.lists(st.sampled_from(["red", "Spain", "spring", "rusty dog", "not"]), max_size=2, unique=True),
    st.sampled_from(["loose", "usual", "strict"]),
    rarely,
)
def test_any_traits_are_read_back(library_names, entity, attributes, texts, strictness, free):
    kinds = () if free else entity.kinds
    seen = [looks(library_names, text, strictness, kinds) for text in texts]
    entity = entity.with_traits(*(Attribute((LEXICON.attributes[name],)) for name in attributes), *seen * (not free))
    assert_read_back(Query(all_of([Shows(entity), *seen * free])), library_names)


def test_every_class_is_read_back(library_names):
    for kind in CLASSES:
        assert_read_back(Query(Shows(Entity((kind,)))), library_names)


def test_every_sentence_of_the_language_table_is_read_back(library_names):
    for sentence, _ in table(UNDERSTOOD) + table(BY_LOOK) + table(FOUND):
        assert_read_back(parse(sentence, library_names).query, library_names)


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("kids riding bikes in the USA", "a child riding a bicycle, in the United States"),
        ("2 red cars, no people", "exactly two red cars without people"),
        ("a horse ridden by a woman in a hat", "a woman riding a horse and wearing a hat"),
        ("dog chasing man riding bike", "a dog chasing a man who is riding a bicycle"),
        ("a turkey in Paris, Texas", 'thing:turkey in town:"Paris, Texas"'),
        ("dog in Spain or cat in France", "(a dog in Spain) or (a cat in France)"),
    ],
)
def test_the_wording_is_plain_where_it_can_be(library_names, typed, written):
    assert describe(parse(typed, library_names).query, library_names) == written
