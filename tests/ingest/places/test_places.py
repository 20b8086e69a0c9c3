import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.places import OfflineGazetteer


def names(places):
    return [place.name for place in places]


@pytest.mark.parametrize(
    ("latitude", "longitude", "expected"),
    [
        (37.57, 126.98, ["Seoul", "South Korea", "Asia"]),
        (48.858, 2.294, ["Paris", "Île-de-France", "France", "Europe"]),
        (48.805, 2.12, ["Versailles", "Île-de-France", "France", "Europe"]),
        (40.758, -73.985, ["New York City", "New York", "United States", "North America"]),
        (40.72, -74.045, ["Jersey City", "New Jersey", "United States", "North America"]),
        (51.5, -0.124, ["London", "England", "United Kingdom", "Europe"]),
        (35.66, 139.7, ["Tokyo", "Japan", "Asia"]),
        (55.754, 37.62, ["Moscow", "Russia", "Europe"]),
        (50.941, 6.958, ["Cologne", "North Rhine-Westphalia", "Germany", "Europe"]),
        (1.29, 103.85, ["Singapore", "Asia"]),
        (23, 12, ["Niger", "Africa"]),
        (-89, 0, ["Antarctica"]),
        (35, -35, []),
        (0, -150, []),
    ],
)
def test_a_point(latitude, longitude, expected):
    assert names(place for place in OfflineGazetteer().at(latitude, longitude) if place.kind != "district") == expected


@pytest.mark.parametrize(
    ("latitude", "longitude", "country"),
    [
        (48.573, 7.81, "Germany"),
        (48.572, 7.79, "France"),
        (32.545, -117.04, "United States"),
        (32.535, -117.04, "Mexico"),
        (42.315, -83.04, "Canada"),
        (42.33, -83.045, "United States"),
        (41.903, 12.453, "Vatican City"),
        (21.03, 105.85, "Vietnam"),
        (42.66, 21.16, "Kosovo"),
        (-16.8, 179.99, "Fiji"),
    ],
)
def test_borders(latitude, longitude, country):
    assert OfflineGazetteer().at(latitude, longitude)[-2].name == country


@pytest.mark.parametrize(
    ("text", "first_two"),
    [
        ("paris", ["Paris", "Île-de-France"]),
        ("Paris, Texas", ["Paris", "Texas"]),
        ("Springfield, IL, USA", ["Springfield", "Illinois"]),
        ("sao paulo", ["São Paulo", "Brazil"]),
        ("Roma", ["Rome", "Lazio"]),
        ("Florida", ["Florida", "United States"]),
        ("UK", ["United Kingdom", "Europe"]),
        ("Korea", ["South Korea", "Asia"]),
        ("Asia", ["Asia"]),
        ("Seoul, France", []),
        ("xyzzy", []),
        (" , !", []),
    ],
)
def test_a_name(text, first_two):
    assert names(OfflineGazetteer().named(text))[:2] == first_two


def test_a_place_is_the_same_by_name_and_by_position():
    assert (
        OfflineGazetteer().named("Seoul")
        == OfflineGazetteer().at(37.57, 126.98)
        == OfflineGazetteer().written("Seoul", "", "KOR")
    )


def test_written_places():
    assert names(OfflineGazetteer().written("München", "Bayern", "Deutschland"))[:3] == ["Munich", "Bavaria", "Germany"]
    assert names(OfflineGazetteer().written("Gran's farm", "Tuscany", "Italy")) == [
        "Gran's farm",
        "Tuscany",
        "Italy",
        "Europe",
    ]
    assert names(OfflineGazetteer().written("", "", "Narnia")) == ["Narnia"]
    assert names(OfflineGazetteer().written("", "Toscana", "Italy")) == ["Toscana", "Italy", "Europe"]
    assert names(OfflineGazetteer().written("Cair Paravel", "Beruna", "Narnia")) == ["Cair Paravel", "Beruna", "Narnia"]


@pytest.mark.parametrize(
    ("latitude", "longitude", "districts", "town"),
    [
        (40.7143, -73.9614, ["Williamsburg", "Brooklyn"], "New York City"),
        (40.758, -73.985, ["Times Square", "Manhattan"], "New York City"),
        (35.6595, 139.7005, ["Sakuragaokachō", "Shibuya"], "Tokyo"),
        (-22.9711, -43.1822, ["Copacabana"], "Rio de Janeiro"),
        (52.499, 13.403, ["Kreuzberg"], "Berlin"),
        (42.3601, -71.0942, ["Cambridgeport"], "Cambridge"),
        (40.745, -74.03, [], "Hoboken"),
        (53.4875, -2.29, [], "Salford"),
        (55.6786, 12.5329, [], "Frederiksberg"),
    ],
)
def test_a_district_lies_in_its_city_and_a_neighbouring_town_does_not(latitude, longitude, districts, town):
    places = OfflineGazetteer().at(latitude, longitude)
    assert [(place.kind, place.name) for place in places[: len(districts) + 1]] == [
        *(("district", name) for name in districts),
        ("town", town),
    ]


def test_a_town_has_its_other_names_but_no_nicknames():
    assert {"Lisboa", "Lissabon", "リスボン"} <= set(OfflineGazetteer().named("Lisbon")[0].other_names)
    assert {"Big Apple", "The Big Apple"}.isdisjoint(OfflineGazetteer().named("New York City")[0].other_names)


@pytest.mark.parametrize(
    ("town", "country", "expected"),
    [
        ("Toledo", "España", "Spain"),
        ("Córdoba", "Espagne", "Spain"),
        ("Birmingham", "Großbritannien", "United Kingdom"),
        ("Perth", "Scotland", "United Kingdom"),
        ("京都", "日本", "Japan"),
    ],
)
def test_a_country_may_be_written_in_any_language(town, country, expected):
    places = OfflineGazetteer().written(town, "", country)
    assert (places[0].id.startswith("town/"), places[-2].name) == (True, expected)


def test_an_unknown_country_does_not_send_a_town_to_its_namesake():
    assert names(OfflineGazetteer().written("Toledo", "", "Espanya!?x")) == ["Toledo", "Espanya!?x"]


@given(st.floats(-90, 90), st.floats(-180, 180))
def test_anywhere_gives_places_from_small_to_large(latitude, longitude):
    kinds = [place.kind for place in OfflineGazetteer().at(latitude, longitude)]
    assert list(dict.fromkeys(kinds)) == [
        kind for kind in ("district", "town", "region", "country", "continent") if kind in kinds
    ]
    assert kinds[-1:] in ([], ["continent"])
