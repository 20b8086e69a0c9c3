import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.places import Gazetteer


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
    assert names(Gazetteer().at(latitude, longitude)) == expected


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
    assert Gazetteer().at(latitude, longitude)[-2].name == country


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
    assert names(Gazetteer().named(text))[:2] == first_two


def test_a_place_is_the_same_by_name_and_by_position():
    assert Gazetteer().named("Seoul") == Gazetteer().at(37.57, 126.98) == Gazetteer().written("Seoul", "", "KOR")


def test_written_places():
    assert names(Gazetteer().written("München", "Bayern", "Deutschland"))[:3] == ["Munich", "Bavaria", "Germany"]
    assert names(Gazetteer().written("Gran's farm", "Tuscany", "Italy")) == [
        "Gran's farm",
        "Tuscany",
        "Italy",
        "Europe",
    ]
    assert names(Gazetteer().written("", "", "Narnia")) == ["Narnia"]
    assert names(Gazetteer().written("", "Toscana", "Italy")) == ["Toscana", "Italy", "Europe"]
    assert names(Gazetteer().written("Cair Paravel", "Beruna", "Narnia")) == ["Cair Paravel", "Beruna", "Narnia"]


@given(st.floats(-90, 90), st.floats(-180, 180))
def test_anywhere_gives_places_from_small_to_large(latitude, longitude):
    kinds = [place.kind for place in Gazetteer().at(latitude, longitude)]
    assert kinds == [kind for kind in ("town", "region", "country", "continent") if kind in kinds]
    assert kinds[-1:] in ([], ["continent"])
