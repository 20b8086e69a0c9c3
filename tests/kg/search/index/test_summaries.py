from dataclasses import replace

import pytest

from kg.search.index.summaries import file_order
from tests.scenes import make_scene, write_library
from tests.webapp.library import open_library


@pytest.mark.parametrize(
    "names",
    [
        ["scan2.tif", "Scan 10.jpg", "scan_0011.jp2"],
        ["anna.jpg", "Bert 7.jpg", "Émile.jpg"],
        ["IMG_12 (3).jpg", "IMG_13.jpg"],
        ["box (2).jpg", "box (10).jpg"],
        ["9.jpg", "10.jpg", "\udcff" + "1" * 200 + ".jpg"],
    ],
)
def test_the_files_of_a_folder_go_by_name(names):
    orders = [file_order(f"/scans/{name}") for name in names]
    assert orders == sorted(set(orders))
    assert all(0 <= order < 2**63 for order in orders)


def test_photos_of_one_date_or_none_stay_in_order_of_their_files(tmp_path):
    scenes = [make_scene(f"scan{n}", ["Dog"], taken="1925" if n < 4 else None) for n in range(1, 8)]
    scenes = [replace(one, files=(replace(one.files[0], path=f"/box/scan{n}.jpg"),)) for n, one in enumerate(scenes)]
    write_library(tmp_path / "library", scenes[::-1])
    with open_library(tmp_path / "library") as library:
        library.correct_all("set-title", [scenes[0].id, scenes[4].id], title="Rex")
        for sort in ("oldest", "newest"):
            assert library.photo_ids(search="", sort=sort) == [scene.id for scene in scenes]
