"""Real files with face regions, through the real models."""

import json

from triptych import Library


def test_each_name_goes_to_the_box_on_its_own_side(tmp_path, shared_data):
    folder = shared_data / "people"
    with Library(tmp_path / "library") as library:
        library.ingest(folder / "photos")
        for file, sides in json.loads((folder / "expected.json").read_text()).items():
            photo = library.photo(folder / "photos" / file)
            assert {(t["name"], t["origin"]) for t in photo["things"] if t["name"]} == {
                (n, "model") for n in sides.values()
            }
            assert photo["id"] in library.photo_ids(search=f"{sides['left']} to the left of {sides['right']}")
            assert photo["id"] not in library.photo_ids(search=f"{sides['right']} to the left of {sides['left']}")
