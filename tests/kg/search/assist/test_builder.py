import pytest


def labels(builder):
    return [choice and choice.label for choice in builder.chosen.values()]


@pytest.mark.parametrize(
    ("search", "slots"),
    [
        ("in Spain, people riding horses", ["person", "riding", "horse"]),
        ("a dog in 2019", ["dog", None, None]),
        ("something riding a bike", [None, "riding", "bicycle"]),
        ("two people, without cars", [None, None, None]),
    ],
)
def test_the_slots_are_read_from_a_search_which_they_leave_as_it_is(searcher, search, slots):
    builder = searcher.builder(within=search)
    assert labels(builder) == slots
    assert searcher.search(builder.query).total == builder.count == searcher.search(search).total


def test_a_slot_takes_any_word_for_a_term(searcher):
    assert labels(searcher.builder("People", "rode", "bikes")) == ["person", "riding", "bicycle"]


@pytest.mark.parametrize("slots", [("", "", ""), ("Person", "", ""), ("Person", "rides", ""), ("", "", "Horse")])
def test_every_choice_keeps_the_rest_of_the_search_and_finds_what_it_counts(searcher, slots):
    builder = searcher.builder(*slots, within="a car in France, after 2010")
    assert builder.count < searcher.builder(*slots).count
    for option in (builder, *builder.subjects, *builder.predicates, *builder.objects):
        results = searcher.search(option.query, limit=0)
        assert results.total == option.count > 0, option.query
        assert {"place", "date"} <= {chip.kind for chip in results.chips}
