"""Holidays, clock times, questions, missing fields and unvisited places, by the index, in SPARQL and worded anew."""

from datetime import date

import pytest

from kg.reader import Reader
from kg.search.english.holidays import HOLIDAYS
from kg.search.errors import SearchError
from kg.search.searcher import Searcher
from tests.kg.search.album import MALAGA
from tests.kg.search.english.test_language import table
from tests.scenes import make_scene, photo_id, write_library

TAKEN = {
    "eve": "2019-12-24T23:50:00",
    "christmas": "2020-12-25T10:20:00",
    "december": "2020-12",
    "new year": "2020-01-01T00:10:00",
    "easter": "2019-04-21T17:05:00",
    "late april": "2020-04-21T17:45:00",
    "good friday": "2020-04-10",
    "turkey day": "2018-11-22T15:00:00",
    "anniversary": "2015-10-15T06:30:00",
}
SCENES = [
    *(make_scene(name, ["Dog"], taken=taken) for name, taken in TAKEN.items()),
    make_scene("scan", keywords=("Christmas",), path="/photos/Portugal/scan.jpg"),
    make_scene("trip", ["Cat"], places=MALAGA, title="Siesta", rating=4),
]
NAMES = {photo_id(name): name for name in [*TAKEN, "scan", "trip"]}

FOUND = """
    christmas => eve, christmas, scan
    dog at xmas => eve, christmas
    last christmas => christmas
    christmas 2019 => eve
    christmas morning => christmas
    christmas eve => eve
    since christmas 2019 => eve, new year, late april, good friday, christmas, december
    new year 2020 => new year
    easter => easter, good friday
    easter sunday => easter
    from easter 2019 to new year 2020 => easter, eve, new year
    dogs at easter and thanksgiving => easter, good friday, turkey day
    between christmas and new year => eve, christmas, new year
    thanksgiving => turkey day
    on this day => anniversary
    on this day in 2016 =>
    six years ago today => anniversary
    at 5pm => easter, late april
    at 17:40 => late april
    around 10am => christmas
    at midnight => eve, new year
    after 5:30 p.m. => late april, eve
    before 7am => anniversary, new year
    between 3 and 5:30pm => turkey day, easter
    11pm to 1am => eve, new year
    at 6 in the morning => anniversary
    dog at ten o'clock => christmas
    hour:15-17 minute:0-5 => turkey day, easter
    when did we go to spain? => trip
    have we ever been to Málaga => trip
    when was the last time we saw a cat? => trip
    when did we go to iceland? =>
    in Spain or Italy => trip
    cat not in Italy => trip
    in Portugal => scan
    undated => scan, trip
    photos with no date => scan, trip
    cats without a date => trip
    undated, no keywords => trip
    no date or place => scan
    untagged, missing dates => trip
    photos that have a title => trip
    photos that don't have a date or title => scan
    cat with a rating => trip
    photos that have no date => scan, trip
    with keywords => scan
    unrated and undated => scan
    has:place, without GPS => trip
"""


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    with Reader(write_library(tmp_path_factory.mktemp("calendar"), SCENES)) as opened:
        yield opened


@pytest.fixture(scope="module")
def searcher(reader):
    return Searcher(reader, today=lambda: date(2021, 10, 15))


def matches(results):
    return {NAMES[hit.id] for hit in results.results if hit.match}


@pytest.mark.parametrize(("sentence", "photos"), table(FOUND))
def test_the_sentence_its_sparql_its_tree_and_its_wording_agree(reader, searcher, sentence, photos):
    found, expected = searcher.search(sentence), set(filter(None, photos.split(", ")))
    assert matches(found) == expected
    with reader.view() as view:
        rows = view.store.query(found.sparql, use_default_graph_as_union=True)
        assert {NAMES[row[0].value.rpartition(":")[2]] for row in rows} == expected
    from_tree = searcher.search(found.tree)
    assert matches(from_tree) == matches(searcher.search(from_tree.query)) == expected


@pytest.mark.parametrize(
    ("sentence", "since", "until"),
    [
        ("orthodox easter 2019", "2019-04-26", "2019-04-29"),
        ("mothering sunday 2021", "2021-03-14", "2021-03-14"),
        ("canadian thanksgiving 2019", "2019-10-14", "2019-10-14"),
        ("chinese new year 2020", "2020-01-24", "2020-01-27"),
        ("hanukkah 2019", "2019-12-22", "2019-12-30"),
        ("last mother’s day", "2021-05-09", "2021-05-09"),
    ],
)
def test_a_holiday_that_moves_has_its_days(searcher, sentence, since, until):
    assert searcher.search(sentence).tree["where"] == {"type": "date", "since": since, "until": until}


def test_every_holiday_has_a_date_and_is_read_by_each_of_its_names(searcher):
    for phrase, holiday in HOLIDAYS.items():
        assert all(len(holiday.days_in(year)) == holiday.days for year in (1985, 2030)), phrase
        assert searcher.search(f"{phrase} 2011", limit=0).understood == f"at {holiday.label} 2011"
    with pytest.raises(SearchError, match="Diwali in 1850 is not known"):
        searcher.search("diwali 1850")


@pytest.mark.parametrize("sentence", ["easter eggs", "halloween costume", "a midnight blue car", "two dogs", "16:9"])
def test_words_that_only_resemble_a_time_are_none(searcher, sentence):
    assert not {chip.kind for chip in searcher.search(sentence).chips} & {"date", "time"}


@pytest.mark.parametrize("place", ["Italy", "the UK", "New Zealand", "barcelona", "California", "Scotland", "Itlay"])
def test_a_place_with_no_photos_is_still_a_place(searcher, place):
    found = searcher.search(f"dog in {place}")
    assert (found.total, [chip.kind for chip in found.chips]) == (0, ["thing", "place"])
    assert (found.emptied.label, found.emptied.count) == (found.chips[1].label, len(TAKEN))
    assert searcher.search(searcher.search(found.tree).query).tree["where"] == found.tree["where"]
