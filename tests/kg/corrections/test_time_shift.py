from datetime import timedelta

import pytest

from kg.errors import InvalidInput, NotFound
from tests.kg.corrections.making import corrections, unapplied
from tests.scenes import details, make_scene


def shift(by):
    return {"action": "shift-time", "by": by}


@pytest.mark.parametrize(
    ("taken", "by", "expected"),
    [
        ("2021-12-31T23:15:00", "+2h", "2022-01-01T01:15:00"),
        ("2021-07-04T10:15:00", "-1:30", "2021-07-04T08:45:00"),
        ("2021-07-04T10:15:00", "−1d 00:00:05", "2021-07-03T10:14:55"),
        ("2021-07-04T10:15:00", "1 day, 2 hours and 3 mins", "2021-07-05T12:18:00"),
        ("2021-07-04T10:15:00", "1h30m10s", "2021-07-04T11:45:10"),
        ("2021-07-04T10:15:00", "5.5h", "2021-07-04T15:45:00"),
        ("2021-07-04T10:15:00", timedelta(hours=-9), "2021-07-04T01:15:00"),
        ("2020-02-29", "+1y", "2021-02-28"),
        ("2021-07-04", "-48h", "2021-07-02"),
        ("2021-01", "-2 months", "2020-11"),
        ("2021", "-10 years", "2011"),
    ],
)
def test_a_shifted_date_is_as_precise_as_it_was(taken, by, expected):
    scene = make_scene(taken=taken)
    assert details(scene, corrections(scene, shift(by)))["taken"] == expected


@pytest.mark.parametrize(("taken", "by"), [(None, "1h"), ("2021-07-04", "2h"), ("2021", "1d"), ("1920s", "1y")])
def test_a_date_cannot_move_by_less_than_it_says(taken, by):
    with pytest.raises(NotFound):
        corrections(make_scene(taken=taken), shift(by))


@pytest.mark.parametrize("by", [None, "2", 2, "0h", "2 fortnights", "+1h -5m", "0.5mo", "500y", "999999999w", "5ms"])
def test_a_bad_offset_is_refused(by):
    with pytest.raises(InvalidInput):
        corrections(make_scene(taken="2021-07-04T10:15:00"), shift(by))


def test_shifts_add_up_but_not_on_a_file_that_was_mended_since():
    scene = make_scene(taken="2021-07-04T10:15:00")
    made = corrections(scene, shift("+1h"), shift("+8h"))
    assert (details(scene, made)["taken"], details(scene, made)["time_of_day"]) == ("2021-07-04T19:15:00", "evening")
    assert details(scene, made[1:])["taken"] == "2021-07-04T18:15:00"
    mended = make_scene(taken="2021-07-04T19:15:00")
    assert details(mended, made)["taken"] == "2021-07-04T19:15:00"
    assert unapplied(mended, made) == ["The file's own date has changed since."] * 2
