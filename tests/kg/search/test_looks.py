"""Words that a look decides, and long sentences. Each photo's embedding is made to be so near to some texts."""

import numpy as np
import pytest

from kg.model.analysis import Thing
from kg.model.attributes import Attributes, Garment, ThingAttributes
from kg.model.photo_graph import photo_iri
from kg.reader import Reader
from kg.search.searcher import Searcher
from kg.sparql.console import Console
from kg.sparql.errors import QueryError
from ontology.errors import TriptychError
from tests.kg.search.album import MALAGA
from tests.scenes import WordEncoder, make_scene, photo_id, unit_vector, write_library
from triptych import Library

LONG = "a man in a hat riding a horse along a windy beach"
BROWN = "a man riding a brown horse along a windy beach"
TEXTS = ["pug", "rusty car", "hund am strand", LONG, "two dogs chasing a muddy ball on a windy beach", "plain"]
TEXTS += ["person riding a yak", "yak", "fluffy cat", "car", "red car", "dogs fighting", "dog chasing a dog", BROWN]
AXES = dict(zip(TEXTS, np.linalg.qr(np.array([unit_vector(text) for text in TEXTS]).T)[0].T, strict=True))
CLEAR, DOUBTFUL, FAINT = 0.3, 0.062, 0.02


class Encoder(WordEncoder):
    """Texts that are not listed are like no photo."""

    def encode(self, text):
        return AXES.get(text, np.zeros_like(AXES["plain"]))


NAMES = {}


def scene(name, things=(), relations=(), like=None, **fields):
    NAMES[photo_id(name)] = name
    vector = sum(cosine * AXES[text] for text, cosine in (like or {}).items())
    return make_scene(
        name,
        things,
        relations,
        embedding=vector + (1 - np.sum(vector**2)) ** 0.5 * AXES["plain"],
        path=f"/photos/{photo_id(name)}.jpg",
        **fields,
    )


def dressed(kind, box, colour):
    return ThingAttributes(kind, box, {"smiling": 0.2}, (Garment("Shirt", box, {"Shirt": 0.9}, {colour: 0.9}),))


def cat(left, text):
    region = np.rint(127 * AXES[text] / np.abs(AXES[text]).max()).astype(np.int8).tobytes()
    return ThingAttributes("Cat", (left, 0.25, 0.25, 0.5), {}, region=region)


SCENES = [
    scene("pug", ["Dog"], like={"pug": CLEAR}, places=MALAGA),
    scene("maybe a pug", ["Dog"], like={"pug": DOUBTFUL}),
    scene("called a pug", ["Dog"], title="Our pugs"),
    scene("collie", ["Dog"], caption="a pug", like={"hund am strand": CLEAR}, taken="2019"),
    scene("rusty", ["Car"], like={"rusty car": CLEAR}),
    scene("shiny", ["Car"]),
    scene("rusty, no car", ["Boat"], like={"rusty car": CLEAR}),
    scene("hat missed", ["Man", "Horse"], [(0, "rides", 1)], like={LONG: CLEAR}, places=MALAGA),
    scene("no wind", ["Man", "Horse", "Hat", "Beach"], [(0, "rides", 1), (0, "wears", 2)]),
    scene("two", ["Dog", "Dog"], like={TEXTS[4]: CLEAR}),
    scene("three", ["Dog", "Dog", "Dog"], like={TEXTS[4]: CLEAR}),
    scene("yak", ["Person", "Cow"], [(0, "rides", 1)], like={"person riding a yak": CLEAR, "yak": CLEAR}),
    scene("no yak", ["Person", "Cow"], [(0, "rides", 1)], like={"person riding a yak": CLEAR}),
    scene(
        "cats",
        ["Cat", "Cat", "Couch", "Bed"],
        [(0, "on", 2), (1, "on", 3)],
        like={"fluffy cat": FAINT},
        attributes=Attributes("test", (cat(0, "fluffy cat"), cat(0.25, "plain"))),
    ),
    scene(
        "couple",
        ["Man", "Woman"],
        attributes=Attributes(
            "test",
            (dressed("Man", (0, 0.25, 0.5, 0.5), "blue"), dressed("Woman", (0.5, 0.25, 0.5, 0.5), "red")),
            {"blurry": 0.9},
        ),
    ),
]


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    with Reader(write_library(tmp_path_factory.mktemp("looks"), SCENES)) as opened:
        yield opened


@pytest.fixture(scope="module")
def searcher(reader):
    return Searcher(reader, Encoder())


def matches(searcher, asked):
    return {NAMES[hit.id] for hit in searcher.search(asked).results if hit.match}


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("pug", {"pug", "called a pug"}),
        ("poodle", set()),
        ("a pug in Spain", {"pug"}),
        ("a dog, no pug", {"maybe a pug", "collie", "two", "three"}),
        ("a rusty car", {"rusty"}),
        ("a rusty car or a pug", {"rusty", "pug", "called a pug"}),
        ("a vehicle without a rusty car", {"shiny", "rusty, no car"}),
        ("Hund am Strand 2019", {"collie"}),
        ("Hund am Strand 2020", set()),
        (LONG, {"hat missed"}),
        (f"{LONG} in Spain", {"hat missed"}),
        (f"{LONG} in 2019", set()),
        (f"{LONG}; without horses", set()),
        (TEXTS[4], {"two"}),
        ("person riding a yak", {"yak"}),
        ("man in a blue shirt", {"couple"}),
        ("man in a red shirt", set()),
        ("woman in red", {"couple"}),
        ("a fluffy cat on a couch", {"cats"}),
        ("a fluffy cat on a bed", set()),
        ("blurry", {"couple"}),
    ],
)
def test_every_word_decides(searcher, sentence, expected):
    assert matches(searcher, sentence) == expected
    assert matches(searcher, searcher.search(sentence).tree) == expected


def test_a_chip_loosens_and_tightens_its_look(searcher):
    [usual] = searcher.search("pug").chips
    assert (usual.label, usual.kind) == ("looks like “pug”", "words")
    assert matches(searcher, usual.looser.query) == {"pug", "maybe a pug", "called a pug"}
    [loose], [strict] = (searcher.search(step.query).chips for step in (usual.looser, usual.tighter))
    assert (loose.looser, loose.tighter.query, strict.looser.query, strict.tighter) == (None, "pug", "pug", None)


def test_a_long_sentence_has_one_cut_off_and_can_be_made_exact(searcher):
    [whole] = [chip for chip in searcher.search(LONG).chips if chip.looser]
    assert (whole.kind, whole.tighter.query) == ("whole", f"{LONG}; match:strictly")
    assert matches(searcher, whole.without) == set()


@pytest.mark.parametrize("sentence", ["", "person", "pug", LONG])
def test_a_facet_finds_what_it_counts(searcher, sentence):
    facets = searcher.search(sentence, facets=True).facets
    for option in (option for options in facets.values() for option in options):
        assert searcher.search(option.query).total == searcher.search(option.tree).total == option.count, option.query
    if sentence == "person":
        assert {"red shirt", "blurry"} <= {option.label for option in facets["attribute"] + facets["kind"]}


def test_the_console_gives_the_same_matches(reader, searcher):
    console = Console(looks=searcher.look_scores)
    with reader.view() as view:
        answer = console.run(view.snapshot, searcher.search("a rusty car or a pug").sparql)
        assert (answer.rows, answer.hints) == (3, ())
        with pytest.raises(QueryError, match="a text in quotes"):
            console.run(view.snapshot, "ASK { ?photo ?p ?text FILTER (tr:looksLike(?photo, ?text) > 0) }")


@pytest.mark.parametrize("shape", ["{{ {} }}", "{{ GRAPH <{photo}> {} }}", "FROM <{photo}> {{ {} }}"])
@pytest.mark.parametrize("kind", ["Photo", "Thing"])
def test_listed_scores_give_what_the_function_does_in_any_dataset(reader, searcher, shape, kind):
    console, photo = Console(looks=searcher.look_scores), photo_iri(photo_id("cats"))
    scoring = f'{{ ?x a tr:{kind} FILTER (tr:looksLike(?x, "rusty car") >= -99) }}'
    with reader.view() as view:
        listed, called = (
            console.run(view.snapshot, f"SELECT ?x {shape.format(pattern, photo=photo)} ORDER BY ?x")
            for pattern in (scoring, scoring.replace("FILTER", ". FILTER"))
        )
    assert listed.body == called.body and listed.rows


def test_looks_match_once_a_missing_model_is_there(reader):
    class Late(Encoder):
        missing = True

        def encode(self, text):
            if self.missing:
                raise TriptychError("The model is not downloaded.")
            return super().encode(text)

    encoder = Late()
    searcher = Searcher(reader, encoder)
    results = searcher.search("a rusty car")
    assert results.total == 0 and "not downloaded" in results.notes[0]
    encoder.missing = False
    assert matches(searcher, "a rusty car") == {"rusty"}


def test_a_trait_must_look_more_like_its_words_than_like_its_plain_noun(tmp_path):
    scenes = [
        scene("only a car", ["Car"], like={"rusty car": 0.1, "car": 0.2}),
        scene("a car with rust", ["Car"], like={"rusty car": 0.1, "car": 0.1}),
    ]
    with Reader(write_library(tmp_path, scenes)) as reader:
        assert matches(Searcher(reader, Encoder()), "a rusty car") == {"a car with rust"}


def test_a_photo_that_fits_a_sentence_far_better_raises_its_cut_off(tmp_path):
    fair, best = (scene(name, ["Man"], like={LONG: cosine}) for name, cosine in (("fair", 0.11), ("best", CLEAR)))
    for folder, scenes, expected in (("one", [fair], "fair"), ("two", [fair, best], "best")):
        with Reader(write_library(tmp_path / folder, scenes)) as reader:
            assert matches(Searcher(reader, Encoder()), LONG) == {expected}


def test_a_look_makes_up_only_for_a_relation_that_is_seldom_found(tmp_path):
    both = scene("dogs", ["Dog", "Dog"], like={"dogs fighting": CLEAR, "dog chasing a dog": CLEAR})
    with Reader(write_library(tmp_path, [both, scene("calm", ["Dog", "Dog"])])) as reader:
        assert matches(Searcher(reader, Encoder()), "dogs fighting") == {"dogs"}
        assert matches(Searcher(reader, Encoder()), "dog chasing a dog") == set()


def assert_matches_everywhere(reader, sentence, expected):
    searcher = Searcher(reader, Encoder())
    results = searcher.search(sentence)
    assert matches(searcher, sentence) == expected
    assert all(searcher.evidence(hit.id, sentence).match == hit.match for hit in results.results)
    with reader.view() as view:
        assert Console(looks=searcher.look_scores).run(view.snapshot, results.sparql).rows == len(expected)


@pytest.mark.parametrize(
    ("correction", "forgiven"),
    [
        ({"action": "reject-thing", "thing": "t1"}, False),
        ({"action": "reject-class", "thing": "t0", "kind": "Man"}, False),
        ({"action": "reject-relation", "subject": "t0", "predicate": "rides", "object": "t1"}, False),
        ({"action": "reject-relation", "subject": "t0", "predicate": "on", "object": "t1"}, False),
        ({"action": "reject-attribute", "thing": "t1", "attribute": "brown"}, False),
        ({"action": "reject-thing", "thing": "t3"}, True),
    ],
)
def test_a_long_sentence_never_forgives_what_the_user_rejected(tmp_path, correction, forgiven):
    horses = [ThingAttributes("Horse", (left, 0.25, 0.25, 0.5), {"brown": 0.9}) for left in (0.25, 0.5)]
    things = [Thing("Person", 0.9, (0, 0.25, 0.25, 0.5), (("Man", 0.8),)), "Horse", "Horse", "Bird"]
    ride = scene("ride", things, [(0, "rides", 1)], like={BROWN: CLEAR}, attributes=Attributes("test", tuple(horses)))
    with Library(write_library(tmp_path, [ride])) as library, Reader(tmp_path) as reader:
        assert_matches_everywhere(reader, BROWN, {"ride"})
        library.correct(ride.id, **correction)
        assert_matches_everywhere(reader, BROWN, {"ride"} if forgiven else set())


def test_a_colour_goes_by_its_look_in_a_photo_that_has_no_attributes_yet(tmp_path):
    def car(colour):
        return Attributes("test", (ThingAttributes("Car", (0, 0.25, 1, 0.5), {colour: 0.9}),))

    scenes = [
        scene("found red", ["Car"], attributes=car("red")),
        scene("found blue", ["Car"], like={"red car": CLEAR}, attributes=car("blue")),
        scene("looks red", ["Car"], like={"red car": CLEAR}),
        scene("looks otherwise", ["Car"]),
    ]
    with Reader(write_library(tmp_path, scenes)) as reader:
        assert_matches_everywhere(reader, "a red car", {"found red", "looks red"})
        assert_matches_everywhere(reader, "a car, no red car", {"found blue", "looks otherwise"})


def test_a_colour_goes_by_its_look_until_the_library_has_attributes(searcher, tmp_path):
    with Reader(write_library(tmp_path, [scene("old", ["Car"])])) as earlier:
        assert Searcher(earlier).search("a red car").loose_words == ("red car",)
    assert searcher.search("a red car").loose_words == ()
