from datetime import date

import pytest

from kg.search.english.dates import read_date
from kg.search.english.periods import Calendar


@pytest.mark.parametrize(
    ("text", "southern", "first", "last"),
    [
        ("summer 2018 to winter 2020", False, 2018_06_01, 2020_02_31),
        ("summer 2018 to winter 2020", True, 2017_12_01, 2020_08_31),
        ("from last spring to this summer", False, 2021_03_01, 2021_08_31),
        ("from last summer to this winter", True, 2020_12_01, 2021_08_31),
        ("from March to autumn 2019", False, 2019_03_01, 2019_11_31),
    ],
)
def test_a_season_that_ends_a_range_is_its_months_at_home(text, southern, first, last):
    found = read_date(text, 0, Calendar(date(2021, 7, 15), southern))
    assert (found.end, found.condition.first, found.condition.last) == (len(text), first, last)
