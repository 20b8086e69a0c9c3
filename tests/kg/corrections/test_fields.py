from xml.etree.ElementTree import fromstring

import pytest

from kg.errors import InvalidInput
from kg.exchange.xmp_packet import packet_of
from tests.kg.corrections.making import corrections
from tests.scenes import details, make_scene, reasoner_for

SCAN = make_scene(
    title="Scan 1",
    headline="Harbour",
    description="Unknown",
    rating=2,
    taken="2024-03-01T09:00:00",
    keywords=("Family", "Smith", "Anna", "todo"),
    keyword_paths=("Family|Smith|Anna",),
)


def sidecar(*requests):
    """Each property's texts, by its local name."""
    with reasoner_for() as reasoner:
        packet = packet_of(reasoner.derive(SCAN, corrections(SCAN, *requests)))
    return {one.tag.partition("}")[2]: [t for t in one.itertext() if t.strip()] for one in fromstring(packet)[0][0]}


def test_the_users_words_replace_the_files_and_reach_the_sidecar():
    found = sidecar(
        {"action": "set-title", "title": "Harbour"},
        {"action": "set-description", "description": "Boats  <at> rest.\r\nVerso: 12\n"},
        {"action": "set-rating", "rating": "5"},
        {"action": "remove-keyword", "keyword": "TODO"},
        {"action": "remove-keyword", "keyword": "smith"},
        {"action": "add-keyword", "keyword": "family | Trips"},
    )
    assert (found["title"], found["Rating"]) == (["Harbour"], ["5"])
    assert found["description"] == ["Boats <at> rest.\nVerso: 12"]
    assert found["subject"] == ["Family", "Anna", "Trips"]
    assert found["hierarchicalSubject"] == ["Family|Anna", "Family|Trips"]


def test_a_field_can_be_cleared():
    made = corrections(SCAN, *({"action": f"set-{name}", name: None} for name in ("title", "description", "rating")))
    found = details(SCAN, made)
    assert (found["title"], found["description"], found["rating"]) == (None, None, None)


def test_an_added_keyword_is_the_users_and_the_rest_stay_the_files():
    made = corrections(
        SCAN, {"action": "add-keyword", "keyword": "Box 12"}, {"action": "add-keyword", "keyword": "anna"}
    )
    origins = {fact["value"]: fact["origin"] for fact in details(SCAN, made)["facts"] if fact["field"] == "keywords"}
    assert origins == dict.fromkeys(SCAN.metadata.keywords, "file") | {"Box 12": "user"}


@pytest.mark.parametrize(("taken", "known"), [("1920s", None), ("c. 1925", ["1925"]), ("summer 1925", ["1925"])])
def test_a_sidecar_gives_a_vague_date_no_false_day(taken, known):
    found = sidecar({"action": "set-date", "taken": taken})
    assert (found.get("DateTimeOriginal"), found.get("DateCreated")) == (known, known)
    assert found["CircaDateCreated"] == [taken]


@pytest.mark.parametrize("rating", [6, -2, 2.5, "five", True, [3], ""])
def test_a_rating_is_a_whole_number_of_stars(rating):
    with pytest.raises(InvalidInput):
        corrections(SCAN, {"action": "set-rating", "rating": rating})
