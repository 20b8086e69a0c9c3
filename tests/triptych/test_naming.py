import json

from click.testing import CliRunner

from tests.kg.editing.test_people import SCENES
from tests.scenes import photo_id, write_library
from triptych import Library
from triptych.cli import main


def test_from_the_command_line(tmp_path):
    root = write_library(tmp_path / "library", SCENES)

    def run(*words, code=0):
        result = CliRunner().invoke(main, [*words, "--library", str(root)])
        assert result.exit_code == code, result.output
        return result.output

    first, second, *_ = (line.split()[0] for line in run("people", "suggest", "rex").splitlines())
    assert first == f"{photo_id('close')}:t0"
    assert "Confirmed in 1 photo." in run("people", "confirm", "Rex", "/photos/close.jpg:t0")
    run("people", "reject", "Rex", second)
    assert second not in run("people", "suggest", "Rex")
    assert "Rex (dog)" in run("show", photo_id("close"))
    renamed = json.loads(run("people", "rename", "Rex", "King", "--json"))
    run("people", "other-names", "King", "the boss")
    run("people", "hide", "Twin")
    run("correct", "add-person", "name=King", "--search", "person:Twin")
    listed = run("people", "list").splitlines()
    assert listed[0].split() == ["King", "3", "photos", "the", "boss"]
    assert len(run("people", "list", "--hidden").splitlines()) == len(listed) + 1
    assert renamed["id"] in run("people", "edits")
    assert run("undo", renamed["id"]) == "Undone: Renamed Rex to King.\n"
    assert "Did you mean Pierre Curie?" in run("people", "merge", "Pierre", "Rex", code=1)
    assert "a colon" in run("people", "confirm", "Rex", "close.jpg", code=2)


def test_from_python(tmp_path):
    with Library(write_library(tmp_path / "library", SCENES)) as library:
        assert library.confirm_name("Rex", library.name_suggestions("Rex", limit=2))["photos"] == 2
        library.reject_name("Rex", [("/photos/same day.jpg", "t0")])
        library.merge_people("Twin", "Rex")
        assert (library.people()[0], library.person("rex").count) == (library.person("Rex"), 4)
        assert [one.photo for one in library.name_suggestions("Rex")] == [photo_id("other day")]
