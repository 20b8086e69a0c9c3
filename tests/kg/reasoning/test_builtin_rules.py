import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.places import OfflineGazetteer
from kg.config.time_zones import hemisphere_of
from tests.scenes import SEOUL, details, make_scene

NORTHERN = ["winter"] * 2 + ["spring"] * 3 + ["summer"] * 3 + ["autumn"] * 3 + ["winter"]
OPPOSITE = {"winter": "summer", "summer": "winter", "spring": "autumn", "autumn": "spring"}


@pytest.mark.parametrize("month", range(1, 13))
def test_season_goes_by_the_photo_s_hemisphere_or_else_home(month):
    def season(home, **position):
        return details(make_scene(taken=f"2021-{month:02}", **position), hemisphere=home)["season"]

    northern = NORTHERN[month - 1]
    assert season("south", latitude=0.5, longitude=30) == season("north") == northern
    assert season("north", latitude=-0.5, longitude=30) == season("south") == OPPOSITE[northern]


@pytest.mark.parametrize(
    ("place", "at_a_northern_home", "at_a_southern_home"),
    [
        ("Sydney", "summer", "summer"),
        ("New Zealand", "summer", "summer"),
        ("Bahia, Brazil", "summer", "summer"),
        ("Oslo", "winter", "winter"),
        ("Europe", "winter", "winter"),
        ("Brazil", "winter", "summer"),
    ],
)
def test_a_named_place_on_one_side_of_the_equator_decides_the_season(place, at_a_northern_home, at_a_southern_home):
    scene = make_scene(taken="2021-01", places=OfflineGazetteer().named(place))
    assert details(scene, hemisphere="north")["season"] == at_a_northern_home
    assert details(scene, hemisphere="south")["season"] == at_a_southern_home


@pytest.mark.parametrize("taken", [None, "2021"])
def test_no_month_no_season(taken):
    found = details(make_scene(taken=taken, latitude=37.5, longitude=127))
    assert (found["season"], found["time_of_day"], found["day_of_week"]) == (None, None, None)


def test_every_hour_has_its_part_of_the_day():
    parts = [details(make_scene(taken=f"2021-07-04T{hour:02}:59:59"))["time_of_day"] for hour in range(24)]
    expected = {"early morning": 3, "morning": 4, "afternoon": 5, "evening": 4, "night": 3}
    assert parts == ["night"] * 5 + [part for part, hours in expected.items() for _ in range(hours)]


@given(st.dates())
def test_the_day_of_the_week_is_the_calendar_s(day):
    found = details(make_scene(taken=day.isoformat()))
    names = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
    assert found["day_of_week"] == names[day.weekday()]
    assert found["day_type"] == ("weekend" if day.weekday() > 4 else "weekday")
    assert found["time_of_day"] is None


def test_seoul_is_in_south_korea_and_asia():
    found = details(make_scene(places=SEOUL))
    assert (found["places"], found["country"]) == (["Seoul", "South Korea", "Asia"], "South Korea")


@pytest.mark.parametrize(
    ("centre", "position", "inside"),
    [
        ((60, 10), (60.0017, 10), True),
        ((60, 10), (60.0019, 10), False),
        ((60, 10), (60, 10.0035), True),  # A degree of longitude is half as long up here.
        ((60, 10), (60, 10.0037), False),
        ((-16.8, 179.9995), (-16.8, -179.9995), True),
    ],
)
def test_a_place_of_one_s_own_holds_the_photos_within_its_radius(centre, position, inside):
    home = f"""tr:home rdfs:label "home" ; geo:lat {centre[0]} ; geo:long {centre[1]} ; tr:radius 200 ;
        tr:partOf [ rdfs:label "our valley" ] ."""
    found = details(make_scene(latitude=position[0], longitude=position[1]), ontology=home)
    assert found["places"] == (["home", "our valley"] if inside else [])


@pytest.mark.parametrize(
    ("zone", "hemisphere"),
    [
        ("Europe/Berlin", "north"),
        ("Australia/Sydney", "south"),
        ("Australia/Canberra", "south"),
        ("America/Buenos_Aires", "south"),
        ("Africa/Johannesburg", "south"),
        ("Africa/Kampala", "north"),
        ("UTC", "north"),
        ("Nowhere/Else", "north"),
    ],
)
def test_home_hemisphere_follows_the_time_zone(zone, hemisphere):
    assert hemisphere_of(zone) == hemisphere


def test_the_camera_files_seasons(shared_data):
    expected = json.loads((shared_data / "camera" / "expected.json").read_text("utf-8"))
    cases = [fields for fields in expected.values() if "season" in fields]
    assert cases
    for fields in cases:
        scene = make_scene(**{key: fields.get(key) for key in ("taken", "latitude", "longitude")})
        assert details(scene)["season"] == fields["season"]
