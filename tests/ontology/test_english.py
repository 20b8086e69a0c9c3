import pytest

from ontology.english import article, with_article
from ontology.text import fold, readable
from ontology.vocabulary import builtin_vocabulary

PHRASES = """a uniform, an hour, an owl, an umbrella, a unicorn, a unicycle, a ukulele, an urn, a utensil, an usher,
a ewe, a eucalyptus, an heir, a horse, an honest man, an onion, a one-way street, an SUV, a TV, a UFO, an x-ray,
a T-shirt, an éclair, an Uncle, an unidentified bird, an 8-ball, a 4x4, an 18th birthday, a yak"""


@pytest.mark.parametrize("phrase", [phrase.strip() for phrase in PHRASES.split(",")])
def test_the_article_goes_by_sound(phrase):
    expected, _, noun = phrase.partition(" ")
    assert article(noun) == expected


def test_only_what_can_be_counted_takes_an_article():
    classes = builtin_vocabulary().classes
    said = [with_article(classes[kind]) for kind in ("Uniform", "Elephant", "Snow", "Skis", "Sheep")]
    assert said == ["a uniform", "an elephant", "snow", "skis", "a sheep"]


def test_folding_and_stray_bytes():
    assert [fold(name) for name in ("Tromsø", "ŁÓDŹ", "Straße")] == ["tromso", "lodz", "strasse"]
    assert readable(b"caf\xe9".decode(errors="surrogateescape")) == "caf\ufffd"
