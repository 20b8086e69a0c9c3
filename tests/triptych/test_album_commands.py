import json
import shutil

import pytest
from click.testing import CliRunner
from PIL import Image

from tests.ingest.pictures import jpeg, noise, write
from triptych.cli import main

TAKEOUT = {"photoTakenTime": {"timestamp": "1562243400"}, "geoData": {}}


@pytest.fixture
def run(library):
    def invoke(*words, status=0):
        result = CliRunner().invoke(main, [*map(str, words), "--library", str(library.path)])
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in words else result.output

    return invoke


def test_an_album_is_kept_through_moves_trash_and_prune(library, folder, run):
    a, b, c = (write(folder / f"{name}.jpg", jpeg(noise(seed))) for seed, name in enumerate("abc"))
    write(folder / "c.jpg.json", json.dumps(TAKEOUT | {"favorited": True}))
    library.ingest(folder)

    def shown(name):
        return [photo["path"] for photo in run("album", "show", name, "--json")["photos"]]

    assert "Added 2 photos to “Été/19”" in run("album", "add", "Été/19", b, a)
    assert run("album", "add", "été/19", "--search", "favourites", "--json")["photos"] == 1
    run("album", "move", "Été/19", c, "--after", b)
    run("album", "rename", "Été/19", "Summer")
    assert "Did you mean “Summer”?" in run("album", "delete", "Sumer", status=1)
    assert shown("Summer") == [str(b), str(c), str(a)]

    moved = shutil.move(a, folder / "moved.jpg")
    write(folder / "b.jpg.json", json.dumps(TAKEOUT | {"trashed": True}))
    assert library.ingest(folder).removed == 0
    assert shown("Summer") == [str(b), str(c), str(moved)]

    run("hide", b)
    assert "2 photos, and 1 hidden" in run("album", "show", "Summer")
    run("unhide", "--search", "")
    c.unlink()
    assert "1 of them will leave your albums" in run("prune", "--yes")
    run("album", "remove", "Summer", b)
    run("album", "save", "Rest", "not", "album:Summer")
    assert (shown("Summer"), shown("Rest")) == ([str(moved)], [str(b)])
    run("album", "delete", "Summer")
    assert [(album["name"], album["count"]) for album in run("album", "list", "--json")["albums"]] == [("Rest", 2)]


def test_an_ingest_stacks_a_small_copy_under_its_original(library, folder, run, sample_photos):
    original, other = (shutil.copy(path, folder) for path in sorted(sample_photos.iterdir())[:2])
    Image.open(original).convert("RGB").reduce(2).save(folder / "forwarded.jpg", quality=60)
    library.ingest(folder)
    stack = library.photo_ids([original, folder / "forwarded.jpg"])
    assert [hit.id for hit in library.matches("duplicates")] == stack
    assert [[photo["id"] for photo in found] for found in run("duplicates", "--again", "--json")["stacks"]] == [stack]
    assert set(library.photo_ids(search="without duplicates")) == set(library.photo_ids([original, other]))
    assert library.search("").total == 3
