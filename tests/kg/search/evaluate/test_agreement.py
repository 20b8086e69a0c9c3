"""The index and the displayed SPARQL give the same photos, whatever is asked."""

import random
import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from kg.model.analysis import Thing, WeakDetection
from kg.model.attributes import Attributes, ThingAttributes
from kg.model.fields import OPTIONAL_FIELDS
from kg.model.metadata import FaceRegion
from kg.model.photo_graph import PHOTO_PREFIX
from kg.reader import Reader
from kg.search.english.field_words import has_field
from kg.search.errors import SearchError
from kg.search.evaluate.by_index import Matcher
from kg.search.evaluate.look_scores import LookScorer
from kg.search.evaluate.to_sparql import SpecialCases, to_sparql
from kg.search.index import schema
from kg.search.index.reader import IndexLoader
from kg.search.query import (
    And,
    Attribute,
    Count,
    Dated,
    Entity,
    FieldIn,
    Link,
    Looks,
    Not,
    OfKind,
    Or,
    Shows,
    Side,
    TakenIn,
    TextContains,
)
from kg.search.searcher import Searcher
from kg.search.taxonomy import Taxonomy
from kg.search.weighing import weighed
from kg.sparql.looks import look_texts, with_scores_listed
from kg.writer import Writer
from ontology.functions import LOOKS_LIKE
from ontology.vocabulary import builtin_vocabulary
from tests.kg.search.album import IZMIR, PARIS, TEXAS, TODAY
from tests.scenes import SEOUL, WordEncoder, make_scene, make_video

KINDS = ["Person", "Person", "Person", "Dog", "Dog", "Horse", "Chair", "Hat", "Beach", "Water"]
VERBS = ["rides", "sitsOn", "nextTo", "in", "wears", "holds", "chases", "under"]
NAMES = ["Ann", "ann", "Zoë <b>", "Bo Ray"]
TRAITS = ["black", "red", "running", "sitting"]
DATES = [None, "2009", "2019", "2019-07", "2019-07-04", "2019-07-31T23:10:00", "2020-01-01T08:00:00", "1999-12"]
TEXTS = ["Café au lait", "cafe\u0301", "red_car", "a red, old car", "CARS", 'x"} \\ <y>', "Ann's day", "東京 2019"]
TEXTS += ["car東京、京都のパンday", "東 京"]


def random_scene(rng, name):
    things = [
        Thing(
            kind,
            rng.uniform(0.2, 1),
            # Centres fall on twentieths, so that many pairs are exactly on the margin for left and right.
            None if kind in ("Hat", "Beach", "Water") or rng.random() < 0.1 else (rng.randrange(18) / 20, 0, 0.1, 0.5),
            (("Child", 0.6),) * (kind == "Person" and rng.random() < 0.4),
        )
        for kind in rng.choices(KINDS, k=rng.randrange(7))
    ]
    pairs = [rng.sample(range(len(things)), 2) for _ in range(rng.randrange(9) * (len(things) > 1))]
    scores = ({trait: rng.random() for trait in rng.sample(TRAITS, 2)} for _ in things)
    described = tuple(
        ThingAttributes(thing.kind, thing.box, its, region=rng.choice([b"", rng.randbytes(768)]))
        for thing, its in zip(things, scores, strict=True)
    )
    return make_scene(
        name,
        things,
        [(subject, rng.choice(VERBS), target) for subject, target in pairs],
        hints=[WeakDetection(0.2, "Dog"), WeakDetection(0.1, "Person", "rides", "Horse")],
        attributes=Attributes("test", described, {"blurry": rng.random()}) if rng.random() < 0.8 else None,
        description=rng.choice(TEXTS),
        taken=rng.choice(DATES),
        places=rng.choice([(), SEOUL, PARIS, TEXAS, IZMIR]),
        keywords=tuple(rng.sample([*TEXTS, "dog", "paris"], rng.randrange(3))),
        rating=rng.choice([None, 3, 5]),
        people=tuple(names := rng.sample(NAMES, rng.randrange(4))),
        regions=tuple(FaceRegion(name, (rng.randrange(18) / 20 + 0.02, 0, 0.06, 0.1)) for name in names[1:]),
    )


def random_photo_or_video(rng, name):
    frames = [random_scene(rng, name + "." * frame) for frame in range(rng.choice([1, 1, 1, 2, 4]))]
    return make_video(*frames) if len(frames) > 1 or rng.random() < 0.1 else frames[0]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """With small blocks, of which some are whole, some thinned, some gone and one open."""
    rng, root = random.Random(7), tmp_path_factory.mktemp("random")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(schema, "BLOCK", 16)
        scenes = [random_photo_or_video(rng, str(number)) for number in range(90)]
        with Writer(root) as writer:
            writer.put(scenes)
            writer.remove(scene.id for scene in scenes[:29])
            writer.put(random_photo_or_video(rng, str(number)) for number in rng.sample(range(90), 25))
        with Reader(root) as reader:
            yield reader, Searcher(reader, WordEncoder(), today=lambda: TODAY)


def by_sparql(library, sparql, listing=True):
    reader, searcher = library
    scores = searcher.look_scores(look_texts(sparql))
    sparql = with_scores_listed(sparql, scores, whole_graph=True) if listing else sparql
    with reader.view() as view:
        rows = view.store.query(
            sparql, use_default_graph_as_union=True, custom_functions={LOOKS_LIKE: scores.looks_like}
        )
        return sorted(row["photo"].value.removeprefix(PHOTO_PREFIX) for row in rows)


def terms(named, names, least):
    return st.lists(st.sampled_from(names), min_size=least, max_size=2, unique=True).map(
        lambda chosen: tuple(named[name] for name in chosen)
    )


kinds = terms(
    builtin_vocabulary().classes, ["Person", "Dog", "Animal", "Child", "Horse", "Furniture", "Hat", "Beach"], 0
)
predicates = terms(builtin_vocabulary().relations, ["on", "relatedTo", "has", "contains", "above", *VERBS], 1)
rarely = st.sampled_from([False, False, True])
strictness = st.sampled_from(["loose", "usual", "strict"])
texts = st.sampled_from(["a", 'b"\\', "service", "one two three four five six"])
looks = st.builds(Looks, texts, st.just(TextContains("", (("old",),))), strictness, st.sampled_from(["", "", "dog"]))
traits = st.lists(st.builds(Attribute, terms(builtin_vocabulary().attributes, TRAITS, 1), rarely) | looks, max_size=1)
people = st.builds(FieldIn, st.just(""), st.just("person"), st.lists(st.sampled_from(NAMES), max_size=2).map(tuple))
named = st.one_of(st.none(), st.none(), people)
plain = st.builds(Entity, kinds, st.just(()), traits.map(tuple), named)


def linked(targets):
    link = st.builds(Link, predicates, targets, rarely, rarely, rarely)
    side = st.builds(Side, st.sampled_from(["left", "right"]), targets, rarely)
    return st.builds(Entity, kinds, st.lists(link | side, max_size=2).map(tuple), traits.map(tuple), named)


entities = linked(plain | linked(plain))
days = st.sampled_from([1_01_01, 2009_01_01, 2009_12_31, 2019_01_00, 2019_07_01, 2019_07_04, 2019_07_31, 2019_12_32])
# The spellings of one word are in one script.
scripts = (["Café", "cafe\u0301", "red", "car", "old", "CARS", "y"], ["東", "京", "の"])
spellings = st.one_of(st.lists(st.sampled_from(words), min_size=1).map(tuple) for words in scripts)
conditions = st.recursive(
    st.one_of(
        st.builds(Shows, entities),
        st.builds(
            lambda e, n, more: Count(e, n, more and n + more - 1),
            entities,
            st.integers(0, 3),
            st.none() | st.integers(1, 2),
        ),
        st.builds(Dated, st.just(""), days, days),
        st.builds(TextContains, st.just(""), st.lists(spellings, min_size=1, max_size=2).map(tuple)),
        looks,
        st.just(OfKind("", builtin_vocabulary().attributes["blurry"])),
        st.sampled_from(list(OPTIONAL_FIELDS)).map(has_field),
        st.builds(FieldIn, st.just(""), st.just("keyword"), st.lists(st.sampled_from(TEXTS), max_size=2).map(tuple)),
        st.sampled_from(
            [FieldIn("", "month", ("7", "1")), FieldIn("", "season", ("summer",)), TakenIn("", "urn:triptych:place:EU")]
        ),
    ),
    lambda parts: (
        st.builds(weighed, parts, looks, st.just(Taxonomy(builtin_vocabulary())))
        | st.builds(Not, parts)
        | st.builds(And, st.tuples(parts, parts))
        | st.builds(Or, st.tuples(parts, parts))
    ),
    max_leaves=4,
)


@settings(max_examples=200)
@given(conditions, st.booleans(), st.booleans(), st.booleans())
def test_any_tree_gives_the_same_photos_both_ways(library, condition, with_videos, loose, listing):
    reader, _ = library
    with reader.view() as view:
        index = IndexLoader().open(view.db)
        matches = Matcher(index, LookScorer(index, WordEncoder())).photos(condition)
        hits = index.hits(index.shown.nonzero()[0], matches)
    compared = {hit.id for hit in hits if with_videos or hit.kind == "photo"}
    sparql = to_sparql(condition, SpecialCases(lacks_attributes=True, has_videos=with_videos, has_loose_facts=loose))
    found = [one for one in by_sparql(library, sparql, listing) if with_videos or one in compared]
    assert found == sorted({hit.id for hit in hits if hit.match} & compared)


@pytest.mark.parametrize(
    ("file", "text", "dogs"),
    [
        ("rules/plain.rq", "CONSTRUCT { ?photo tr:depicts [ a tr:Dog ] } WHERE { ?photo tr:depicts [ a tr:Cat ] }", 2),
        ("rules/photo.rq", "CONSTRUCT { ?photo a tr:Dog } WHERE { ?photo tr:depicts [ a tr:Cat ] }", 1),
        ("rules/unseen.rq", "CONSTRUCT { ?cat tr:nextTo [ a tr:Dog ] } WHERE { ?cat a tr:Cat }", 1),
        ("ontology/rex.ttl", "tr:rex a tr:Dog .", 1),
    ],
)
def test_the_users_own_facts_give_the_same_photos_both_ways(tmp_path, file, text, dogs):
    with Writer(tmp_path) as writer:
        writer.put([make_scene("rex", ["Dog"]), make_scene("tom", ["Cat"])])
        (tmp_path / file).write_text(text)
        writer.reason()
    with Reader(tmp_path) as reader:
        searcher = Searcher(reader)
        for sentence, count in (("a dog", dogs), ("a cat next to a dog; match:exactly", 0)):
            results = searcher.search(sentence)
            assert len(by_sparql((reader, searcher), results.sparql)) == results.total == count
            assert ("GRAPH" in results.sparql) == ("plain" in file)


WORDS = """person, people, a child, dogs, dog, an animal, a horse, chair, a hat, the beach, water, something, nobody,
    riding, ridden by, sitting on, next to, in, on, at, wearing, chasing, under, playing, to the left of, right of,
    and, and, or, or, with, without, no, not, who, of, it, each other, alone, empty, two, at most 2, one, 0, red, car,
    rusty, pug, running, blurry, loosely:old, match:exactly,
    café, Paris, Texas, Turkey, Asia, summer, night, July, 2019, before, between, to, 4 July, last year, 5 stars, the,
    "red car", keyword:dog, word:dog, place:paris, folder:photos, Ann's, ;, -, (, ), ", }, \\, #, SERVICE, photos,
    videos, photos only, Ann, zoe, Bo"""
sentences = st.lists(st.sampled_from([*map(str.strip, WORDS.split(",")), ","]), max_size=9).map(" ".join)


def searched(searcher, sentence, **options):
    """Hypothesis fails a test that rejects most of its examples, so this cannot hide a parser that refuses all."""
    try:
        return searcher.search(sentence, **options)
    except SearchError as error:
        assume(not re.search("is not a|There is no day|no thing called|at most", str(error)))
        raise


@settings(max_examples=250)
@given(sentences | st.text(max_size=20))
def test_any_sentence_gives_the_same_photos_both_ways(library, sentence):
    _, searcher = library
    results = searched(searcher, sentence, limit=1000)
    assert sorted(hit.id for hit in results.results if hit.match) == by_sparql(library, results.sparql)
    for hit in (results.results[0], results.results[-1]):
        assert searcher.evidence(hit.id, sentence).match == hit.match
    assert not sentence.isascii() or searcher.search(sentence.swapcase(), limit=0).total == results.total
    assert searcher.search(results.tree, limit=1000).results == results.results


@settings(max_examples=60)
@given(sentences)
def test_whatever_is_offered_finds_as_many_photos_as_it_says(library, sentence):
    _, searcher = library
    results = searched(searcher, sentence, limit=0, facets=True)
    offered = [options[-1] for options in results.facets.values() if options]
    for option in [*offered, *searcher.complete(sentence + " ", limit=2), *searcher.complete(sentence[:-1], limit=2)]:
        for asked in (option.query, option.tree):
            assert searcher.search(asked, limit=0).total == option.count, option
    if emptied := results.emptied:
        assert searcher.search(emptied.without_tree, limit=0).total == emptied.count
