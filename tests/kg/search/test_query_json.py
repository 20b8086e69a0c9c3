import json
import re
from dataclasses import fields
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.search.english.parse import parse
from kg.search.errors import SearchError
from kg.search.query import Entity, Link, Side
from kg.search.query_json import from_json, schema, to_json
from tests.kg.search.album import names
from tests.kg.search.english.test_language import BY_LOOK, FOUND, UNDERSTOOD, table

DOG = {"type": "shows", "thing": {"kinds": ["Dog"]}}
MANUAL = (Path(__file__).parents[3] / "docs" / "search-trees.md").read_text(encoding="utf-8")


def nested(depth, wrap, inner):
    return nested(depth - 1, wrap, wrap(inner)) if depth else inner


def test_every_sentence_of_the_language_table_survives_json(library_names):
    for sentence, _ in table(UNDERSTOOD) + table(BY_LOOK) + table(FOUND):
        query = parse(sentence, library_names).query
        read = from_json(json.loads(json.dumps(to_json(query))), library_names)
        assert (read, read.look) == (query, query.look), sentence


@pytest.mark.parametrize(
    ("node", "form"), [(Entity, schema.ThingJson), (Link, schema.RelationJson), (Side, schema.SideJson)]
)
def test_the_json_form_has_every_field_of_an_entity_and_its_links(node, form):
    assert {field.name for field in fields(node)} == set(form.__struct_fields__)


def test_the_manuals_example_finds_its_photo(searcher):
    results = searcher.search(json.loads(re.search("```json(.*?)```", MANUAL, re.DOTALL)[1]))
    assert names(results.results, match=True) == ["rider"]
    assert f"`{results.query}`" in MANUAL


@pytest.mark.parametrize(
    ("where", "understood", "found"),
    [
        ({"type": "date", "since": "2019-07", "until": "2019-07"}, "in July 2019", {"rider"}),
        ({"type": "date", "until": "2009"}, "until 2009", {"dog chases", "chases dog"}),
        ({"type": "field", "field": "rating", "values": [3, 4, 5]}, "rated 3 to 5", {"rider", "stable"}),
        ({"type": "text", "text": "CAFES"}, "the text “CAFES”", {"three dogs"}),
        ({"type": "text", "text": "rusty"}, "the text “rusty”", set()),
        ({"type": "looks", "text": "Vintage"}, "looks like “vintage”", {"red car"}),
        ({"type": "kind", "name": "blurry"}, "blurry", set()),
        ({"type": "place", "iri": "urn:triptych:place:none"}, "in urn:triptych:place:none", set()),
        ({"type": "count", "thing": DOG["thing"], "least": 3}, "at least 3 dogs", {"three dogs"}),
    ],
)
def test_a_tree_is_searched(searcher, where, understood, found):
    results = searcher.search({"where": where}, facets=True)
    assert (results.understood, set(names(results.results, match=True))) == (understood, found)


def test_an_empty_tree_lists_every_photo(searcher):
    assert searcher.search({}).results == searcher.search("").results


@pytest.mark.parametrize(
    ("tree", "says"),
    [
        ([], "Expected `object`"),
        (DOG, "unknown field `type`"),
        ({"where": {"type": "dog"}}, "Invalid value 'dog' - at `$.where.type`"),
        ({"where": {"type": "shows", "thing": {"kinds": ["dog"]}}}, "no class named “dog”"),
        ({"where": {"type": "or", "parts": []}}, "length >= 1"),
        ({"where": {"type": "count", "thing": {}, "least": 3, "most": 2}}, "at least 3 and at most 2"),
        ({"where": {"type": "field", "field": "lens", "values": []}}, "Choose from: month"),
        ({"where": {"type": "field", "field": "month", "values": ["7) || (true"]}}, "whole numbers"),
        ({"where": {"type": "place", "iri": "urn:x> . ?a ?b <urn:y"}}, "is not an IRI"),
        ({"where": {"type": "place", "name": "Narnia"}}, "No photo was taken"),
        ({"where": {"type": "kind", "name": "red"}}, "no kind of photo named “red”"),
        ({"where": {"type": "place"}}, "either an “iri” or a “name”"),
        ({"where": {"type": "date", "since": "2019-02-30"}}, "is not a date"),
        ({"where": {"type": "date", "since": "2019-W27-4"}}, "is not a date"),
        ({"where": {"type": "text", "text": "a" * 501}}, "length <= 500"),
        ({"where": {"type": "or", "parts": [DOG] * 200}}, "300 objects"),
        ({"where": {"type": "field", "field": "tag", "values": ["a"] * 10_001}}, "10,000 values"),
        ({"where": nested(50, lambda part: {"type": "not", "part": part}, DOG)}, "40 deep"),
        (
            {
                "where": {
                    "type": "shows",
                    "thing": nested(
                        5, lambda target: {"links": [{"type": "side", "side": "left", "target": target}]}, {}
                    ),
                }
            },
            "links 4 deep",
        ),
    ],
)
def test_a_bad_tree_is_refused_with_the_reason(searcher, tree, says):
    with pytest.raises(SearchError, match=re.escape(says)):
        searcher.search(tree)


@settings(max_examples=150)
@given(st.data())
def test_a_tree_with_one_value_changed_is_searched_or_refused(searcher, data):
    tree = searcher.search('2 red fluffy dogs on a bed left of a car in Spain or 2019, Ann, not "x y"', limit=0).tree
    holders = [tree]
    for holder in holders:
        holders += [
            one for one in (holder.values() if isinstance(holder, dict) else holder) if type(one) in (dict, list)
        ]
    holder = data.draw(st.sampled_from(holders))
    key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
    holder[key] = data.draw(st.sampled_from([None, True, -1, 10**30, 0.5, "", "\udcff\0", "Thing", [], {}, [{}], DOG]))
    try:
        results = searcher.search(tree, facets=True)
    except SearchError as error:
        assert str(error).encode().endswith(b".")
    else:
        assert searcher.search(results.tree).results == results.results
