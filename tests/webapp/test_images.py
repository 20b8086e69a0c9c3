import io
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest
from PIL import Image
from werkzeug.http import parse_options_header

from kg.layout import Layout
from tests.scenes import make_scene, photo_id, write_library
from tests.webapp.library import ODD_NAME

RIDE = photo_id("ride")
KINDS = ("thumbnail", "preview", "original")


def test_the_original_is_the_file_itself(client, library):
    with client.get(f"/photos/{RIDE}/original") as response:
        assert (response.data, response.mimetype) == ((library.parent / "ride.jpg").read_bytes(), "image/jpeg")


@pytest.mark.parametrize(("kind", "format"), [("thumbnail", "WEBP"), ("preview", "JPEG")])
def test_pictures_are_served_once_and_then_revalidated(client, kind, format):
    first = client.get(f"/photos/{RIDE}/{kind}")
    assert Image.open(io.BytesIO(first.data)).format == format
    assert client.get(f"/photos/{RIDE}/{kind}", headers={"If-None-Match": first.headers["ETag"]}).status_code == 304


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["0" * 16, "ride.jpg", "..", "..%2F..%2Fride.jpg", "%00", RIDE.upper(), RIDE + "%0A"])
def test_only_ingested_photos_are_served_and_only_by_id(client, name, kind):
    assert client.get(f"/photos/{name}/{kind}").status_code == 404


def test_static_files_do_not_lead_out_of_their_folder(client):
    assert client.get("/static/..%2Fapp.py").status_code == 404


def test_a_file_that_took_a_photos_place_is_served_only_if_it_is_a_photo(own_client, own_library):
    path = own_library.parent / "ride.jpg"
    path.write_text("a private note")
    for kind in ("preview", "original"):
        response = own_client.get(f"/photos/{RIDE}/{kind}")
        assert (response.status_code, b"private note" in response.data) == (404, False)
    Image.new("RGB", (64, 64)).save(path)
    with own_client.get(f"/photos/{RIDE}/original") as response:
        assert response.data == path.read_bytes()


def test_a_photo_with_a_pages_name_is_only_a_download(tmp_path, open_client):
    path = tmp_path / "photo.html"
    Image.new("RGB", (64, 64)).save(path, "JPEG", comment="<script>alert(1)</script>")
    client = open_client(write_library(tmp_path / "library", [make_scene("page", path=str(path))]))
    with client.get(f"/photos/{photo_id('page')}/original") as response:
        assert response.mimetype == "application/octet-stream"
        assert response.headers["Content-Disposition"].startswith("attachment;")


def test_a_missing_file_keeps_its_thumbnail_and_facts(own_client, own_library):
    (own_library.parent / "ride.jpg").unlink()
    assert [own_client.get(f"/photos/{RIDE}/{kind}").status_code for kind in KINDS] == [200, 404, 404]
    photo = own_client.get(f"/api/photos/{RIDE}").json
    assert (photo["missing"], photo["season"]) == (True, "summer")


def test_a_lost_thumbnail_is_drawn_from_the_file(own_client, own_library):
    Layout(own_library).thumbnail(RIDE).unlink()
    assert max(Image.open(io.BytesIO(own_client.get(f"/photos/{RIDE}/thumbnail").data)).size) == 480


def test_any_file_name_opens_and_stays_text(client):
    odd = photo_id("odd")
    assert Path(client.get(f"/api/photos/{odd}").json["path"]).name == ODD_NAME
    assert client.get(f"/photos/{odd}/preview").status_code == 200
    with client.get(f"/photos/{odd}/original") as response:
        assert (response.status_code, response.headers.get("Set-Cookie")) == (200, None)
        assert "#1 100%" in unquote(response.headers["Content-Disposition"])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a name hold any bytes")
def test_a_download_keeps_its_name_and_adds_nothing_to_the_header(tmp_path, library, open_client):
    names = {name: name for name in ['a"; filename="b.jpg', "back\\slash.jpg", "写真 100%25.jpg", "a＂b\u2028.jpg"]}
    names |= {"tab\there\x01.jpg": "tab_here_.jpg", "caf\udce9.jpg": "caf\ufffd.jpg"}
    for name in names:
        (tmp_path / name).write_bytes((library.parent / "ride.jpg").read_bytes())
    scenes = [make_scene(str(number), path=str(tmp_path / name)) for number, name in enumerate(names)]
    client = open_client(write_library(tmp_path / "library", scenes))
    for scene, expected in zip(scenes, names.values(), strict=True):
        with client.get(f"/photos/{scene.id}/original") as response:
            header = response.headers["Content-Disposition"]
        assert header.isascii() and header.isprintable()
        assert parse_options_header(header) == ("inline", {"filename": expected})
