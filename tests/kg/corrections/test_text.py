import pytest

from kg.corrections.actions import AnyCorrection
from kg.errors import NotFound
from kg.storage.serialisation import dump, load
from tests.kg.corrections.making import corrections
from tests.scenes import details, make_scene

SHOP = make_scene("shop", says=["Café Rosa\nOPEN", "lll1"])


def test_a_rejected_line_goes_and_the_rest_of_its_passage_stays():
    made = corrections(SHOP, {"action": "reject-text", "text": "cafe  ROSA"})
    found = details(SHOP, [load(dump(made[0]), AnyCorrection)])
    assert (found["text"], found["text_lines"][0]["span"]) == ("OPEN\nlll1", [0, 4])


def test_it_holds_for_the_same_reading_and_lets_a_better_one_through():
    made = corrections(SHOP, {"action": "reject-text", "text": "lll1"})
    assert details(make_scene("shop", says=["lll1", "OPEN"]), made)["text"] == "OPEN"
    assert details(make_scene("shop", says=["1111"]), made)["text"] == "1111"


@pytest.mark.parametrize("scene", [SHOP, make_scene("unread")])
def test_only_a_line_that_was_read_can_be_rejected(scene):
    with pytest.raises(NotFound, match="No whole line"):
        corrections(scene, {"action": "reject-text", "text": "Rosa"})
