import pytest

from tests.kg.search.english.test_language import BY_LOOK, FOUND, UNDERSTOOD, table


@pytest.mark.parametrize(
    ("sentence", "left"),
    [
        (
            "person wearing a hat and riding a horse",
            {
                "person": "something wearing a hat and riding a horse",
                "wearing hat": "a person riding a horse",
                "riding horse": "a person wearing a hat",
            },
        ),
        (
            "dog in Spain or France",
            {"dog": "in Spain or in France", "in Spain": "a dog in France", "in France": "a dog in Spain"},
        ),
        ("dog on the beach", {"dog": "a beach", "on beach": "a dog"}),
        ("a red car in 2015", {"car": "in 2015", "in 2015": "a red car", "red": "a car in 2015"}),
        ("dogs, cats or horses", {"dog or cat or horse": ""}),
        ("a wedding in Turkey", {"wedding": "in Turkey", "in Turkey": "a wedding"}),
        ("cosy in 2019", {"in 2019": "cosy", "looks like “cosy”": "in 2019"}),
    ],
)
def test_each_chip_can_be_taken_out(searcher, sentence, left):
    assert {chip.label: chip.without for chip in searcher.search(sentence).chips} == left


def test_what_is_left_finds_the_same_photos_as_a_sentence_and_as_a_tree(searcher):
    def matches(asked):
        return {hit.id for hit in searcher.search(asked).results if hit.match}

    for sentence, _ in table(UNDERSTOOD) + table(BY_LOOK) + table(FOUND):
        for chip in searcher.search(sentence, limit=0).chips:
            assert matches(chip.without) == matches(chip.without_tree), (sentence, chip)


def test_a_tree_has_the_chips_of_its_sentence(searcher):
    typed = searcher.search("a man riding a brown horse in Spain without dogs")
    assert [(chip.label, chip.kind, chip.without) for chip in searcher.search(typed.tree).chips] == [
        (chip.label, chip.kind, chip.without) for chip in typed.chips
    ]
    assert [chip.kind for chip in typed.chips] == ["thing", "relation", "attribute", "place", "absence"]
