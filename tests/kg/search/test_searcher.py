import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest

from ingest.models.versions import EMBEDDER
from kg.errors import NotFound
from kg.model.analysis import WeakDetection
from kg.reader import Reader
from kg.search.errors import SearchError
from kg.search.index import schema
from kg.search.searcher import Searcher
from kg.writer import Writer
from ontology.errors import TriptychError
from tests.kg.search.album import SCENES, boxed, names
from tests.scenes import WordEncoder, make_scene, photo_id, unit_vector, write_library


class Encoder:
    """Whatever the sentence, it points at one photo."""

    embedder = EMBEDDER

    def __init__(self, favourite):
        self.favourite, self.asked = favourite, []

    def encode(self, text):
        self.asked.append(text)
        return unit_vector(self.favourite)


def test_matches_come_first_and_look_alikes_fill_the_list(searcher):
    results = searcher.search("person riding a horse", limit=5)
    assert [hit.match for hit in results.results] == [True, True, False, False, False]
    assert names(results.results)[:3] == ["rider", "stable", "zebra"], "the surer fact, then the hint"
    assert json.loads(json.dumps(asdict(results)))["total"] == 2


def test_an_empty_search_lists_every_photo_newest_first(searcher):
    results = searcher.search("  ")
    assert results.total == len(SCENES) and names(results.results)[:2] == ["cyclist", "two dogs"]
    oldest = searcher.search("", sort="oldest").results
    assert names(oldest)[:2] == ["chases dog", "dog chases"] and oldest[-1].taken is None


def test_sorting_by_date_keeps_matches_ahead(searcher):
    assert names(searcher.search("dog", sort="oldest").results)[:5] == [
        *("chases dog", "dog chases", "two dogs", "three dogs", "car")
    ]


@pytest.mark.parametrize("sentence", ["", "dog", "unicorn"])
def test_pages_neither_overlap_nor_leave_gaps(searcher, sentence):
    paged = [hit for offset in range(0, 18, 3) for hit in searcher.search(sentence, 3, offset).results]
    assert paged == list(searcher.search(sentence).results) and len({hit.id for hit in paged}) == len(SCENES)


def test_look_alikes_keep_to_place_and_date_before_all_else(reader):
    results = Searcher(reader, Encoder("three dogs")).search("dog in France in 2012").results
    assert names(results)[0] == "stable" and set(names(results)[1:3]) == {"two dogs", "cyclist"}


def test_only_the_visual_part_of_a_sentence_is_encoded(reader):
    encoder = Encoder("car")
    searcher = Searcher(reader, encoder)
    searcher.search("photos of a rusty car without dogs in summer 2019")
    searcher.search("in Spain")
    assert encoder.asked == ["rusty car", "car"]


def test_search_goes_on_without_the_text_model_and_says_so(reader):
    class Missing(WordEncoder):
        def encode(self, text):
            raise TriptychError("The model is not downloaded.")

    results = Searcher(reader, Missing()).search("dog")
    assert results.total == 4 and "not downloaded" in results.notes[0]


def test_near_misses_lead_the_look_alikes(tmp_path):
    scenes = [
        make_scene("none", ["Cat"]),
        make_scene("four", ["Dog"] * 4),
        make_scene("doubtful third", [boxed("Dog", 0.2), boxed("Dog", 0.25), boxed("Dog", 0.28, 0.35)]),
        make_scene("doubtful pair", [boxed("Dog", 0.2), boxed("Dog", 0.8, 0.4)], hints=[WeakDetection(0.3, "Person")]),
        make_scene("sure pair", ["Dog", "Dog"]),
    ]
    with Reader(write_library(tmp_path, scenes)) as reader:

        def order(sentence):
            return [hit.path.removeprefix("/photos/")[:-4] for hit in Searcher(reader).search(sentence).results]

        assert order("two dogs")[:3] == ["sure pair", "doubtful pair", "doubtful third"]
        assert order("dog without people")[3:] == ["doubtful pair", "none"]
        assert order("dog left of a dog")[2:] == ["doubtful pair", "doubtful third", "none"]


def test_an_empty_result_names_the_condition_that_emptied_it(searcher):
    emptied = searcher.search("dog in Spain").emptied
    assert (emptied.label, emptied.without, emptied.count) == ("in Spain", "a dog", 4)
    assert searcher.search("an elephant in France in 2012").emptied.label == "elephant"
    assert searcher.search("dog").emptied is None


def test_facets_count_within_the_matches(searcher):
    facets = searcher.search("person", facets=True).facets
    counts = {kind: {option.label: option.count for option in options} for kind, options in facets.items()}
    assert counts["thing"]["horse"] == 2 and "person" not in counts["thing"]
    assert counts["relation"]["person riding horse"] == 2 and "person on horse" not in counts["relation"]
    assert counts["place"]["France"] == 2 and counts["season"]["summer"] == 2
    assert list(counts["year"].items()) == [("1995", 1), ("2009", 1), ("2012", 1), ("2019", 1), ("2021", 1)]


def test_evidence_names_only_what_made_the_match(searcher):
    evidence = searcher.evidence(photo_id("stable"), "person riding a horse in Spain")
    person, horse = (f"urn:triptych:photo:{photo_id('stable')}:t{number}" for number in (1, 2))
    assert not evidence.match
    assert evidence.things == (person, horse) and evidence.relations == ((person, "urn:triptych:rides", horse),)
    assert dict(evidence.conditions) == {"person": True, "riding horse": True, "in Spain": False}


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("ze", "zebra"),
        ("person ri", "person riding"),
        ("person riding a h", "person riding a horse"),
        ("a an", "an animal"),
        ("exactly two peo", "exactly two people"),
        ("dog ", "dog chasing a person"),
        ("south k", "South Korea"),
        ("beach in mal", "beach in Málaga"),
        ("folder:su", 'folder:"Summer trip"'),
    ],
)
def test_completion_offers_what_the_library_holds(searcher, typed, first):
    assert first in [option.query for option in searcher.complete(typed)[:3]]


def test_a_time_is_completed_with_its_preposition(searcher):
    assert "a horse in summer" in [option.query for option in searcher.complete("a horse summ")]


def test_completion_offers_nothing_that_finds_nothing(searcher):
    assert searcher.complete("eleph") == searcher.complete("zebra in Spa") == searcher.complete("31 Feb 2019 ") == []


@pytest.mark.parametrize("chosen", [(), ("Person",), ("Person", "rides"), (None, "on"), ("Horse", None, "Beach")])
def test_each_choice_in_the_builder_finds_what_it_counts(searcher, chosen):
    builder = searcher.builder(*chosen)
    assert builder.subjects and builder.predicates and builder.objects
    for option in (builder, *builder.subjects, *builder.predicates, *builder.objects):
        assert searcher.search(option.query, limit=0).total == option.count > 0, option
        assert searcher.search(option.tree, limit=0).total == option.count, option


def test_the_builder_narrows_each_slot_by_the_others(searcher):
    builder = searcher.builder("Woman", "rides")
    assert {option.name for option in builder.objects} == {"Horse", "FarmAnimal", "Animal"}
    assert {option.name for option in builder.predicates} == {"rides", "sitsOn", "on", "wears", "has"}


def test_each_suggestion_finds_its_cover(searcher):
    suggestions = searcher.suggestions()
    assert {"relation", "place", "count", "absence", "thing"} <= {option.kind for option in suggestions}
    for option in suggestions:
        for asked in (option.query, option.tree):
            matches = [hit.id for hit in searcher.search(asked).results if hit.match]
            assert option.photo in matches and len(matches) == option.count, option


def test_similar_photos_are_the_nearest_others(tmp_path):
    first, other = unit_vector(1), unit_vector(2)
    mixes = {"self": 0, "far": 0.9, "near": 0.2}
    scenes = [make_scene(name, embedding=(1 - mix**2) ** 0.5 * first + mix * other) for name, mix in mixes.items()]
    with Reader(write_library(tmp_path, scenes)) as reader:
        assert [hit.id for hit in Searcher(reader).similar(photo_id("self"))] == [photo_id("near"), photo_id("far")]


def test_counts_go_through_the_hierarchies(searcher):
    assert searcher.class_counts()["Pet"] == 5 and "Elephant" not in searcher.class_counts()
    assert searcher.relation_counts()["on"] == 6


def test_bad_options_are_refused(searcher):
    for options in ({"limit": 1001}, {"offset": -1}, {"sort": "sideways"}):
        with pytest.raises(SearchError):
            searcher.search("dog", **options)
    with pytest.raises(SearchError):
        searcher.builder("Unicorn")
    with pytest.raises(NotFound):
        searcher.similar("0" * 16)


def test_quotes_and_markup_stay_text(reader, searcher):
    results = searcher.search('keyword:"1+1 } <b>"')
    with reader.view() as view:
        assert len(list(view.store.query(results.sparql, use_default_graph_as_union=True))) == results.total == 1
    assert searcher.search('dog" } UNION { ?photo ?p ?o } # \udcff\0').total <= 4


def test_an_empty_library_answers_everything(tmp_path):
    with Reader(write_library(tmp_path, [])) as reader:
        searcher = Searcher(reader, Encoder("any"))
        searcher.warm_up()
        assert searcher.search("two red dogs left of a cat in 2019 without a man on a bed", facets=True).results == ()
        assert searcher.suggestions() == searcher.complete("do") == searcher.complete("dog ") == []
        assert searcher.builder("Dog").objects == ()


def test_the_users_own_terms_and_rules_are_searched_in_any_form(tmp_path):
    write_library(tmp_path, [make_scene("a", ["Person", "Zebra"], [(0, "feeds", 1)]), make_scene("b", ["Cat"])])
    (tmp_path / "ontology" / "mine.ttl").write_text("""
        tr:StripedPony a owl:Class ; rdfs:label "striped pony" . tr:Zebra rdfs:subClassOf tr:StripedPony .
        tr:pampers a owl:ObjectProperty ; rdfs:label "pampers" . tr:feeds rdfs:subPropertyOf tr:pampers .""")
    (tmp_path / "rules" / "safari.rq").write_text(
        'CONSTRUCT { ?photo tr:tag "safari"@en } WHERE { ?photo tr:depicts [ a tr:Zebra ] }'
    )
    with Reader(tmp_path) as reader:
        searcher = Searcher(reader)
        assert searcher.search("safari").total == 0
        with Writer(tmp_path) as writer:
            writer.reason()
        for sentence in ("safari", "tag:safari", "people pampering striped ponies", "a zebra pampered by someone"):
            results = searcher.search(sentence)
            assert (results.total, results.results[0].id, results.notes) == (1, photo_id("a"), ()), sentence


def test_searches_see_whole_photos_while_they_are_written_and_removed(tmp_path, monkeypatch):
    monkeypatch.setattr(schema, "BLOCK", 4)

    def check(_):
        results = searcher.search("dog chasing a cat", facets=True)
        assert results.total == results.photos == len(results.results)

    with Writer(tmp_path) as writer, Reader(tmp_path) as reader, ThreadPoolExecutor(8) as pool:
        searcher, checks = Searcher(reader, Encoder("any")), []
        for number in range(6):
            writer.put(
                make_scene(f"{number} {n}", ["Dog", "Cat"], [(0, "chases", 1)], people=(f"Kim{number}",)) for n in "ab"
            )
            writer.remove([photo_id(f"{number - 1} a")])
            writer.publish()
            checks += [pool.submit(check, client) for client in range(8)]
        assert [done.result() for done in checks] == [None] * 48
        assert searcher.search("dog").total == 7
        writer.remove([photo_id("0 b")])
        writer.publish()
        assert searcher.search("Kim0").total == 0 and "Kim0" not in [
            option.label for option in searcher.complete("kim")
        ]
