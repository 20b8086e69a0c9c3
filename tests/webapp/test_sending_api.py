import io
import json
import zipfile

import numpy as np
import pytest
from PIL import Image

from ingest.models.versions import EMBEDDER
from kg.protocols import Embedding
from tests.scenes import photo_id, unit_vector
from webapp.api.pictures import MAX_PICTURE_BYTES


def downloaded(client, **fields):
    prepared = client.post("/api/downloads", json=fields)
    assert prepared.status_code == 201, prepared.json
    response = client.get(prepared.json["url"])
    assert response.is_streamed
    assert prepared.json["name"] in response.headers["Content-Disposition"]
    return prepared.json, io.BytesIO(response.data)


def test_a_download_names_what_is_missing_beforehand_and_in_the_zip(own_client, tmp_path):
    (tmp_path / "trot.jpg").unlink()
    prepared, content = downloaded(own_client, search="horse")
    assert (prepared["photos"], prepared["left_out"]) == (
        1,
        [{"path": str(tmp_path / "trot.jpg"), "reason": "missing"}],
    )
    archive = zipfile.ZipFile(content)
    assert archive.namelist() == ["ride.jpg", "Left out.txt"]
    assert archive.read("ride.jpg") == (tmp_path / "ride.jpg").read_bytes()
    assert archive.read("Left out.txt").decode("utf-8-sig") == "trot.jpg: missing\r\n"
    assert "trot.jpg: missing" in own_client.post("/api/downloads", json={"photos": [photo_id("trot")]}).json["error"]


def test_each_kind_of_download(client):
    sized = zipfile.ZipFile(downloaded(client, search="", size=100)[1])
    assert [max(Image.open(sized.open(name)).size) for name in sized.namelist()] == [100] * 6
    assert len(downloaded(client, search="horse", format="csv")[1].readlines()) == 3
    coco = zipfile.ZipFile(downloaded(client, photos=[photo_id("ride")], format="coco", min_score=0.9)[1])
    assert coco.namelist() == ["images/ride.jpg", "annotations.json"]
    assert len(json.loads(coco.read("annotations.json"))["annotations"]) == 2


@pytest.mark.parametrize(
    "wrong", [{"format": "tar"}, {"size": "big"}, {"size": 1}, {"size": 99, "format": "csv"}, {"search": "giraffe"}]
)
def test_a_wrong_download_is_refused_before_it_starts(client, wrong):
    assert client.post("/api/downloads", json={"search": ""} | wrong).status_code == 400
    assert client.get("/api/downloads/unknown").status_code == 404


def test_a_picture_may_be_larger_than_other_requests_but_has_a_limit(library, open_client):
    client = open_client(library, embed_picture=lambda _: Embedding(unit_vector("zebra"), EMBEDDER))
    found = client.post("/api/similar?limit=2", data=bytes(2_000_000)).json["results"]
    assert (len(found), found[0]["id"]) == (2, photo_id("zebra"))
    refused = client.post("/api/similar", data=bytes(MAX_PICTURE_BYTES + 1))
    assert (refused.status_code, "50,000,000 bytes" in refused.json["error"]) == (413, True)


def test_the_map_has_clusters_towns_and_outlines(client):
    assert client.get("/api/map?q=horse").json == {"total": 2, "located": 1, "bounds": [37.57, 126.98] * 2, "areas": []}
    (cluster,) = client.get("/api/map/clusters?q=horse&zoom=3").json["clusters"]
    assert (cluster["photo"], cluster["count"]) == (photo_id("ride"), 1)
    towns = client.get("/api/map/towns?south=-20&west=177&north=-13&east=-171&limit=9").json["towns"]
    assert {"Suva", "Apia"} <= {town["name"] for town in towns}
    assert client.get("/api/map/clusters?south=nan").status_code == 400
    numbers, kinds = np.frombuffer(client.get("/api/map/outlines?detail=coarse").data, "<f4"), set()
    while len(numbers):
        kinds.add(numbers[0])
        points, numbers = np.split(numbers[2:], [2 * int(numbers[1])])
        assert (np.abs(points.reshape(-1, 2)) <= (180, 90)).all()
    assert kinds == {0, 1, 2}
