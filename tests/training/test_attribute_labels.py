from training.attributes.labels import labelled_boxes
from training.entities import DescribedPhoto

MAN, BOY, SHIRT, TOP, DOG = (0, 0, 0.3, 1), (0.4, 0, 0.7, 1), (0, 0.2, 0.3, 0.5), (0.4, 0.2, 0.7, 0.5), (0.8, 0.5, 1, 1)


def labels(*captions):
    boxes = {str(number): [box] for number, box in enumerate((MAN, BOY, SHIRT, TOP, DOG), 1)}
    return {found.box: found for found in labelled_boxes(DescribedPhoto(1, boxes, [], [], captions))}


def test_garments_and_colours_go_to_their_own_boxes():
    found = labels(
        "[/EN#1/people A white man] in [/EN#3/clothing a navy shirt] "
        "and [/EN#2/people a boy] in [/EN#4/clothing orange] .",
        "[/EN#5/animals A black-and-tan dog] .",
    )
    assert (found[SHIRT].kind, found[SHIRT].colours, found[SHIRT].wearer) == ("Shirt", {"blue"}, MAN)
    assert (found[TOP].kind, found[TOP].colours, found[TOP].wearer) == ("Clothing", {"orange"}, BOY)
    assert (found[DOG].colours, found[MAN].colours) == ({"black", "tan"}, set())


def test_a_verb_goes_to_whoever_does_it():
    found = labels(
        "[/EN#1/people A man] sits and watches [/EN#2/people a smiling boy] [/EN#0/notvisual who] is jumping .",
        "[/EN#1/people A man] and [/EN#2/people a boy] talk while [/EN#5/animals a dog] sleeps .",
    )
    assert found[MAN].doings == {"sitting", "talking"}
    assert found[BOY].doings == {"smiling", "jumping", "talking"}
    assert found[DOG].doings == {"sleeping"}
