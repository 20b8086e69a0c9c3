from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg.corrections.typed_dates import date_from
from kg.errors import InvalidInput
from kg.model.dates import span_of
from tests.kg.corrections.making import RIDE, corrections
from tests.scenes import details

TYPED = {
    "1925": ["1925", "[1925]", "1925-1925"],
    "1925-05": ["May 1925", "may, 1925", "1925-5", "05/1925", "1925 May", "May of 1925"],
    "1925-09-04": ["4 Sept. 1925", "September 4th, 1925", "the 4th of September 1925", "4-Sep-1925"],
    "1925-05-04T14:30:00": ["4 May 1925, 14:30", "May 4 1925 at 2:30 PM", "1925-05-04T14:30"],
    "1910-12": ["1910-12"],
    "1920s": ["1920s", "the 1920's", "1920’S", "192X", "[192-]", "192?"],
    "1800 to 1899": ["19th century", "the nineteenth century"],
    "1900 to 1933": ["Early 20th-century"],
    "mid 1920s": ["mid-1920s", "Mid 1920s"],
    "late 1925": ["late 1925"],
    "autumn 1925": ["Fall 1925", "autumn of 1925"],
    "c. 1925": ["c. 1925", "c1925", "ca.1925", "Circa 1925", "approximately 1925", "~1925", "1925~", "[ca. 1925?]"],
    "c. 1925-05": ["about May 1925", "May 1925 (?)"],
    "c. 1920s": ["1920s?"],
    "1920 to 1935": ["1920-1935", "1920–35", "1920-35", "1920/1935", "1920..1935", "between 1920 and 1935"],
    "1910 to 1912": ["1910–12"],
    "c. 1920 to 1925": ["c. 1920-25"],
    "1920s to 1930s": ["1920s-30s", "from the 1920s to the 1930s"],
    "1925-05 to 1925-08": ["May-August 1925", "1925-05/1925-08", "1925-05 - 1925-08"],
    "1925-05-04 to 1925-05-10": ["4-10 May 1925", "4 May to 10 May 1925", "May 4-10, 1925"],
    "before 1930": ["pre-1930", "Before 1930"],
    "after 1945-05": ["after May 1945"],
}


@pytest.mark.parametrize("meant", TYPED)
def test_a_date_is_read_as_people_type_it(meant):
    assert {typed: date_from(typed) for typed in [*TYPED[meant], meant]} == dict.fromkeys([*TYPED[meant], meant], meant)


@pytest.mark.parametrize(
    "typed", ["20s", "1935-1920", "2021-13", "31 June 1925", "May", "May 1925 10:15", "1790s", "c.", "1925s", "١٩٢٥"]
)
def test_what_is_no_date_or_could_be_two_is_refused(typed):
    with pytest.raises(InvalidInput):
        date_from(typed)


@pytest.mark.parametrize(
    ("taken", "first", "last", "parts"),
    [
        ("1924-02", date(1924, 2, 1), date(1924, 2, 29), (1924, 2)),
        ("late 1920s", date(1926, 1, 1), date(1929, 12, 31), ()),
        ("c. 1925-05-04", date(1925, 5, 4), date(1925, 5, 4), (1925,)),
        ("1925-05-04 to 1926-05-04", date(1925, 5, 4), date(1926, 5, 4), ()),
        ("1925-05-04 to 1925-05-10", date(1925, 5, 4), date(1925, 5, 10), (1925, 5)),
        ("before 1930", None, date(1929, 12, 31), ()),
    ],
)
def test_what_a_date_means(taken, first, last, parts):
    span = span_of(taken)
    assert (span.first, span.last, span.parts) == (first, last, parts)


@pytest.mark.parametrize(
    ("taken", "season"),
    [("1920s", None), ("c. 4 May 1925", None), ("May to July 1925", None), ("4-10 May 1925", "spring")],
)
def test_a_vague_date_gains_nothing_false(taken, season):
    found = details(RIDE, corrections(RIDE, {"action": "set-date", "taken": taken}))
    assert (found["season"], found["day_of_week"], found["time_of_day"]) == (season, None, None)


WORDS = ["1925", "1930", "1920s", "30s", "25", "4", "May", "c.", "to", "-", "/", "?", "early", "summer", "before", " "]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=5), st.sampled_from(["", " "]))
def test_whatever_is_accepted_has_a_span_and_reads_back_the_same(words, space):
    try:
        taken = date_from(space.join(words))
    except InvalidInput:
        return
    span = span_of(taken)
    assert (span.last or date.max) - (span.first or date.min) >= timedelta(0)
    assert date_from(taken) == taken
