import re
import shutil
from pathlib import Path

import pytest

from tests.scenes import make_scene, photo_id, write_library
from triptych import Library, TriptychError


def test_the_documented_example_runs(analysed, sample_photos, tmp_path, capsys):
    (tmp_path / "Pictures").mkdir()
    shutil.copy(sample_photos / "cat.jpg", tmp_path / "Pictures")
    page = (Path(__file__).parents[2] / "docs/python.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1].replace("~", tmp_path.as_posix()), {})
    first, hit, last = capsys.readouterr().out.splitlines()
    assert (first, last) == ("1 {}", "1")
    assert "cat.jpg" in hit


def test_answers_are_python_values(library):
    write_library(library.path, [make_scene("dog", ["Dog"], taken="2021-07-04", latitude=1.5, longitude=2.5)])
    query = "SELECT ?photo ?year ?north ?unbound { ?photo tr:year ?year ; geo:lat ?north }"
    iri = f"urn:triptych:photo:{photo_id('dog')}"
    assert library.sparql(query) == [{"photo": iri, "year": 2021, "north": 1.5, "unbound": None}]
    assert library.sparql("ASK { ?x a tr:Cat }") is False
    assert library.sparql_answer("ASK {}").format == "json"
    assert library.why(iri, "season")["origin"] == "inferred"


def test_a_search_takes_a_tree(library):
    write_library(library.path, [make_scene("old", taken="1999"), make_scene("new", taken="2021")])
    results = library.search({"where": {"type": "date", "until": "2000"}})
    assert [hit.id for hit in results.results if hit.match] == [photo_id("old")]
    assert results.tree["where"] == library.search("before 2001").tree["where"]


def test_corrections_can_be_listed_and_undone(library):
    write_library(library.path, [make_scene("dog", ["Dog"]), make_scene("cat", ["Cat"])])
    assert [hit.id for hit in library.similar(photo_id("dog"))] == [photo_id("cat")]
    correction = library.correct(photo_id("dog"), "reject-thing", thing="t0")
    assert [each["id"] for each in library.corrections()] == [correction["id"]]
    assert library.photo(photo_id("dog"))["things"] == []
    library.undo(correction["id"])
    library.close()
    assert library.photo(photo_id("dog"))["things"][0]["label"] == "dog"


@pytest.mark.parametrize("wrong", [{"device": "tpu"}, {"precision": "fp8"}, {"captioner": "other"}])
def test_a_wrong_setting_names_the_choices(library, folder, wrong):
    with pytest.raises(TriptychError, match="Choose from"):
        library.ingest(folder, **wrong)


def test_an_empty_path_is_not_the_default_library():
    with pytest.raises(TriptychError, match="path is empty"):
        Library("")


def test_a_damaged_graph_is_rebuilt_for_a_query(library):
    write_library(library.path, [make_scene("dog", ["Dog"])])
    for table in library.path.glob("graph/snapshot-*/*.sst"):
        table.unlink()
    assert library.sparql("ASK { ?x a tr:Dog }") is True


def test_a_set_of_photos_is_named_by_ids_paths_results_or_a_search(library):
    scenes = [make_scene("new", ["Dog"], taken="2021"), make_scene("old", ["Dog"], taken="1999")]
    write_library(library.path, [*scenes, make_scene("cat", ["Cat"])])
    new, old, cat = map(photo_id, ["new", "old", "cat"])
    hit = library.search("cat").results[0]
    assert library.photo_ids([new, hit, hit.path, new]) == [new, cat]
    assert library.photo_ids(new) == [new]
    assert library.photo_ids(search="dog") == [old, new]
    assert library.photo_ids(search=library.search("dog").tree, sort="newest") == [new, old]
    assert library.photo_ids(search="horse") == library.photo_ids([]) == []
    for wrong in ({}, {"photos": [new], "search": "dog"}, {"photos": [new, 3]}, {"photos": [""]}, {"search": 3}):
        with pytest.raises(TriptychError):
            library.photo_ids(**wrong)


def test_a_typo_is_not_mended_where_photos_are_acted_on(library):
    write_library(library.path, [make_scene("dog", ["Dog"])])
    with pytest.raises(TriptychError, match="Search for “dog without people”, or for “dog typed:wihtout people”"):
        library.photo_ids(search="dog wihtout people")
