"""Searching for what named people and pets do."""

import pytest

from kg.reader import Reader
from kg.search.searcher import Searcher
from tests.kg.search.evaluate.test_agreement import by_sparql
from tests.kg.search.family import SCENES, titles
from tests.scenes import photo_id, write_library

BOTH = "marie rides, pierre rides, one of them rides, two names one box"
WITH_ANOTHER = "marie rides, pierre rides, one of them rides, she or a stranger, marie jumps"
FOUND = f"""
    Marie => {BOTH}, she or a stranger, only marie, marie jumps
    marie riding a horse => marie rides, only marie
    Marie rides a horse => marie rides, only marie
    photos with MARIE CURIE riding a horse => marie rides, only marie
    aunt Marie riding a horse in 2019 => marie rides
    a horse ridden by Pierre => pierre rides
    Marie is not riding a horse => marie jumps, pierre rides
    Marie to the left of Pierre => marie rides
    Marie right of Pierre => pierre rides
    Pierre wearing a hat => marie rides
    Marie with a hat => pierre rides
    Marie without a hat => marie rides, only marie, marie jumps
    Marie riding a horse and Pierre wearing a hat => marie rides
    Marie or Pierre riding a horse => marie rides, pierre rides, only marie
    Marie and Pierre riding horses =>
    Marie riding a horse and wearing a hat and holding a cup next to a dog =>
    Marie alone => only marie
    Marie and nobody else => only marie
    Marie without other people => only marie
    just Marie => only marie
    Marie only => only marie
    photos of just Marie and Pierre => marie rides, pierre rides
    Marie not alone => marie rides, pierre rides, marie jumps
    not just Marie => marie rides, pierre rides, marie jumps
    Marie with a person riding a horse => marie rides, pierre rides, one of them rides, she or a stranger
    Marie with a person with a hat => marie rides, pierre rides, one of them rides, she or a stranger
    Bear and Rex on the left => rex is petted
    Marie on the left of the photo => marie rides, marie jumps
    Rex not alone => rex chases, rex is petted
    Marie with someone else => {WITH_ANOTHER}
    Marie with other people => {WITH_ANOTHER}
    Marie and one other person => {WITH_ANOTHER}
    Ann Lee and one other person =>
    Ann Lee with 2 others => row
    Rex and another dog => rex chases, rex is petted
    Rex and two other dogs =>
    a horse not ridden by Marie => pierre rides, rose rides, may rides
    a horse not ridden by Curie => rose rides, may rides
    Marie on the left => marie rides, marie jumps
    Marie not on the left => pierre rides
    Marie on the right and Pierre on the left => pierre rides
    Marie on the left riding a horse => marie rides
    Rex in the middle => rex is petted
    Rex sitting and Hunter petting a dog => rex is petted
    Marie and Pierre alone => marie rides, pierre rides
    Marie without Pierre => she or a stranger, only marie, marie jumps
    Marie and Pierre => {BOTH}
    Marie on a beach => one of them rides
    Marie jumping => marie jumps
    jumping Marie => marie jumps
    a person next to Marie => marie jumps
    thing:Pierre => marie rides, pierre rides
    Ann Lee and two other people => row
    Ann Lee left of Ann Ray => row
    Ann Ray left of Ann Lee =>
    Ann left of zoe muller => row
    Ann Ray next to Ann Lee and Zoë => row
    Ann Lee and Zoë next to each other =>
    my dog Rex chasing a ball => rex chases
    Rex sitting => rex is petted
    Max petting a dog => rex chases
    Max petting Rex =>
    hunter petting Rex => rex is petted
    Bear chasing a ball => rex is petted
    a bear => flowers
    bear => flowers, rex is petted
    a rose => flowers
    rose riding a horse => rose rides
    May riding a horse => may rides
    in May => marie rides
    with May => may rides, rose rides
    Rose to the left of May => rose rides
    will wearing a hat => may rides
"""
CASES = [[side.strip() for side in line.split("=>")] for line in FOUND.strip().splitlines()]


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    with Reader(write_library(tmp_path_factory.mktemp("family"), SCENES)) as opened:
        yield opened


@pytest.fixture(scope="module")
def searcher(reader):
    return Searcher(reader)


@pytest.mark.parametrize(("sentence", "wanted"), CASES, ids=[sentence for sentence, _ in CASES])
def test_a_sentence_its_tree_its_wording_and_its_sparql_find_the_same(reader, searcher, sentence, wanted):
    wanted, results = set(filter(None, wanted.split(", "))), searcher.search(sentence)
    from_tree = searcher.search(results.tree)
    assert titles(results) == titles(from_tree) == titles(searcher.search(from_tree.query)) == wanted
    assert by_sparql((reader, searcher), results.sparql) == sorted(map(photo_id, wanted))


def test_photos_that_may_show_it_come_before_those_that_do_not(searcher):
    order = [hit.id for hit in searcher.search("Marie riding a horse").results]
    unknown = max(order.index(photo_id(title)) for title in ("one of them rides", "she or a stranger"))
    assert 1 < unknown < order.index(photo_id("pierre rides")) < order.index(photo_id("rose rides"))


def test_without_its_relation_a_name_needs_no_box(searcher):
    name, riding = searcher.search("Pierre riding a horse").chips
    assert (name.label, name.kind, riding.label) == ("Pierre Curie", "person", "riding horse")
    assert (
        titles(searcher.search(riding.without)) == titles(searcher.search(riding.without_tree)) == {*BOTH.split(", ")}
    )


def test_what_is_said_of_the_second_name_is_not_asked_of_the_first(searcher):
    assert searcher.search("Marie jumping and Pierre sitting").understood.count("sitting") == 1


def test_an_unknown_word_is_asked_of_their_own_box(searcher):
    assert searcher.search("Pierre on horseback").understood == "Pierre Curie (“horseback”)"
    assert searcher.search("Pierre on holiday").understood == "with Pierre Curie"


def test_the_evidence_is_their_own_box(searcher):
    evidence = searcher.evidence(photo_id("marie rides"), "Marie riding a horse")
    assert [iri.rpartition(":")[2] for iri in evidence.things] == ["t0", "t2"]


@pytest.mark.parametrize("sentence", ["", "a horse", "Marie riding a horse", "Rex"])
def test_the_people_facet_counts_what_each_choice_finds(searcher, sentence):
    options = searcher.search(sentence, facets=True).facets["person"]
    assert options
    assert not sentence or sentence.split()[0] not in [option.label.split()[0] for option in options]
    for option in options:
        assert searcher.search(option.query).total == searcher.search(option.tree).total == option.count
