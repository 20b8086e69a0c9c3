import inspect
import json
import shutil
import tempfile

import numpy as np
import pytest
import rdflib
from click.testing import CliRunner
from PIL import ExifTags, Image

from kg.model.analysis import Thing
from tests.scenes import SEOUL, make_scene, photo_id, unit_vector, write_library
from tests.webapp.library import open_library
from triptych import Library, TriptychError
from triptych.cli import main


@pytest.fixture(scope="module")
def pets(tmp_path_factory):
    dogs = [make_scene(f"dog {n}", [Thing("Dog", 0.5 + n / 20, (0, 0, 1, 1))], taken=f"201{n}") for n in range(9)]
    root = write_library(tmp_path_factory.mktemp("pets"), [*dogs, make_scene("cat", ["Cat"], places=SEOUL)])
    with open_library(root) as library:
        yield library


def test_every_match_comes_with_no_look_alike_and_no_limit(pets, monkeypatch):
    listed = [hit for hit in pets.search("dog").results if hit.match]
    monkeypatch.setattr("kg.search.searcher.MAX_LIMIT", 3)
    assert pets.matches("dog") == listed
    assert len(listed) == 9
    assert pets.matches("dog", min_score=listed[3].score) == listed[:4]
    assert [hit.taken for hit in pets.matches("dog before 2012", sort="newest")] == ["2011", "2010"]


def test_embeddings_are_rows_in_the_order_asked(pets):
    ids, vectors = pets.embeddings([photo_id("dog 3"), photo_id("cat")])
    assert ids == [photo_id("dog 3"), photo_id("cat")]
    assert np.allclose(vectors, [unit_vector("dog 3"), unit_vector("cat")], atol=1e-3)
    assert pets.embeddings(search="zebra").vectors.shape == (0, 768)


def test_the_graph_holds_the_matches_alone_with_their_places(pets):
    graph = pets.graph(search="cat")
    query = "SELECT ?photo ?place { ?photo tr:depicts [ a tr:Animal ] ; tr:takenIn/rdfs:label ?place }"
    assert isinstance(graph, rdflib.Graph)
    assert {(photo[-16:], str(place)) for photo, place in graph.query(query)} == {
        (photo_id("cat"), place) for place in ("Seoul", "South Korea", "Asia")
    }
    assert not graph.query("ASK { ?thing a tr:Dog }")


def public_methods(owner):
    return [(name, getattr(owner, name)) for name in dir(type(owner)) if name[0] != "_" and name != "editor"]


def test_every_method_refuses_a_wrong_type_for_each_argument(pets):
    """A new method whose annotation the check cannot read fails here."""
    for name, method in public_methods(pets):
        with pytest.raises(TriptychError):
            method(no_such_argument=1)
        parameters = inspect.signature(method).parameters
        for key, parameter in parameters.items():
            if parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL) or parameter.annotation in (
                "Any",
                "object",
            ):
                continue
            others = {
                other: print if "Callable" in its.annotation else "x"
                for other, its in parameters.items()
                if its.default is its.empty and its.kind not in (its.VAR_KEYWORD, its.VAR_POSITIONAL)
            }
            with pytest.raises(TriptychError, match=rf"{name}\(\): \w+ must be"):
                method(**others | {key: object()})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda library: Library(5), r"Library\(\): path must be text, a path or None, not 5"),
        (lambda library: library.search("dog", limit="5"), "limit must be a whole number, not '5'"),
        (lambda library: library.search("dog", sort="best"), "'relevance', 'newest' or 'oldest'"),
        (lambda library: library.search(), "missing a required argument: 'text'"),
        (lambda library: library.search("dog", top=3), "It takes text, limit, offset"),
        (lambda library: library.ingest(None), "paths must be text or a path"),
        (lambda library: library.ingest("x", exclude=[1]), r"exclude must be a list \(each text\)"),
        (lambda library: library.export("a\0.ttl"), "null character"),
        (lambda library: library.export("a.ttl", overwrite="no"), "True or False"),
        (lambda library: library.export("a.csv", on_progress=lambda: 0), "must be a function of 1 argument,"),
        (lambda library: library.export("a" * 300 + ".csv"), "Could not write"),
        (lambda library: library.export("a" * 300 + ".nq"), "Could not write"),
        (lambda library: library.matches("dog", min_score=float("nan")), "from 0 to 1"),
        (lambda library: library.editor.add_rule("name", None), r"add_rule\(\): text must be text"),
    ],
)
def test_a_wrong_argument_is_named(pets, call, message):
    with pytest.raises(TriptychError, match=message):
        call(pets)


def test_numpys_values_and_iterators_are_right_arguments(pets):
    assert len(pets.search("dog", limit=np.int64(2)).results) == 2
    assert len(pets.embeddings(hit for hit in pets.matches("dog", min_score=np.float32(0))).ids) == 9
    assert pets.photo_ids(np.array([photo_id("cat")])) == [photo_id("cat")]


def test_a_picture_from_outside_finds_its_photo_and_is_not_kept(library, folder, sample_photos, tmp_path, monkeypatch):
    for name in ("cat.jpg", "coffee.jpg"):
        shutil.copy(sample_photos / name, folder)
    library.ingest(folder)
    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    with Image.open(folder / "cat.jpg") as cat:
        cat.reduce(2).rotate(90, expand=True).save(outside := tmp_path / "outside.jpg", exif=exif)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    before = library.status()
    best, second = library.similar(outside.read_bytes())
    assert best.path.endswith("cat.jpg")
    assert best.score > 0.9 > second.score
    assert library.similar((folder / "cat.jpg").read_bytes())[0].score > 0.98
    assert best.id not in [hit.id for hit in library.similar(outside, search="no cat")]
    result = CliRunner().invoke(main, ["similar", str(outside), "--json", "--library", str(library.path)])
    assert json.loads(result.stdout)["results"][0]["id"] == best.id
    with pytest.raises(TriptychError, match="cannot be searched by: not a photo"):
        library.similar(b"some words")
    assert (library.status(), list(scratch.iterdir())) == (before, [])
