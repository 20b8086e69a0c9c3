import json

import pytest
from click.testing import CliRunner

from tests.scenes import make_scene, photo_id, write_library
from triptych.cli import main

DOG, PUP, CAT = map(photo_id, ["dog", "pup", "cat"])


@pytest.fixture
def run(library):
    scenes = [make_scene("dog", ["Dog"], title="Old"), make_scene("pup", ["Dog"], path="/photos/a=b.jpg")]
    write_library(library.path, [*scenes, make_scene("cat", ["Cat"])])
    return lambda *words: CliRunner().invoke(main, [*words, "--library", str(library.path)])


def test_every_match_is_corrected_listed_and_undone(run, library):
    batch = json.loads(run("correct", "set-date", "taken=ca 1925", "--search", "dog", "--json").stdout)
    assert batch["photos"] == 2
    assert [library.photo(photo)["taken"] for photo in (DOG, PUP, CAT)] == ["c. 1925", "c. 1925", None]
    assert run("corrections").stdout.split()[0] == batch["id"]
    assert run("undo", batch["id"]).stdout == "Undone on 2 photos: Set the date to c. 1925.\n"
    assert library.photo(DOG)["taken"] is None
    assert run("undo", batch["id"]).exit_code == 1


def test_fields_come_as_text_among_ids_and_paths(run, library):
    assert run("correct", "set-title", DOG, "title=", "/photos/a=b.jpg").exit_code == 0
    assert library.photo(DOG)["title"] is None
    assert run("correct", "add-thing", "kind=ball", "box=0.1,0.2,0.3,0.4", CAT).exit_code == 0
    assert library.photo(CAT)["things"][-1]["box"] == [0.1, 0.2, 0.3, 0.4]
    assert (
        "Left 1 photo unchanged.\n  1  The photo shows no dog."
        in run("correct", "reject-thing", "thing=dog", DOG, CAT).stdout
    )


def test_a_mistake_changes_nothing_and_names_its_cause(run, library):
    mistakes = {
        "seems to hold a typo": ["set-rating", "rating=3", "--search", "dog wihtout people"],
        "No photo in the library": ["set-rating", "rating=3", DOG, "nowhere.jpg"],
        "none matches": ["set-rating", "rating=3", "--search", "zebra"],
        "not both": ["set-rating", "rating=3", "--search", "brown", "dog"],
        "Name photos": ["set-rating", "rating=3"],
        "has no field 'search'": ["set-rating", "search=dog", DOG],
        "has no field 'action'": ["set-rating", "rating=3", "action=x", DOG],
        "given twice": ["add-keyword", "keyword=a", "keyword=b", DOG],
        "action is one of": ["rate", DOG],
    }
    for cause, words in mistakes.items():
        result = run("correct", *words)
        assert result.exit_code and cause in result.stderr, cause
    assert library.corrections() == []
