import json
import lzma

import pytest

from benchmarks.measures import LabelledQuery
from ingest.models.scene_graph.label_ids import label_ids
from training.photos import coco_photos
from training.phrases import class_of, links_in, mentions_in, words_of


@pytest.mark.parametrize(
    ("caption", "triples"),
    [
        ("A man in a red hat is riding a horse.", {("Man", "wears", "Hat"), ("Man", "rides", "Horse")}),
        ("A girl on a bike", {("Girl", "rides", "Bicycle")}),
        ("A dog with a stick in its mouth", {("Dog", "holds", "Stick")}),
        ("A boy wearing a blue shirt and jeans", {("Boy", "wears", "Shirt"), ("Boy", "wears", "Jeans")}),
        ("A woman watches an orange cat", {("Woman", "looksAt", "Cat")}),
        ("A man with a cake on a plate", {("Cake", "on", "Plate")}),
        ("", set()),
    ],
)
def test_triples_are_read_from_captions(caption, triples):
    words = words_of(caption)
    found = mentions_in(words)
    assert {(found[s].kind, p, found[o].kind) for s, p, o in links_in(words, found)} == triples


def test_the_vocabulary_is_wide_enough(shared_data):
    assert len(label_ids().classes) >= 600
    assert [
        name for name in json.loads((shared_data / "train/vrd/objects.json").read_text()) if not class_of(name)
    ] == []


def test_only_listed_coco_photos_are_trained_on(tmp_path):
    (tmp_path / "coco_boxes.json.xz").write_bytes(lzma.compress(b'{"images": {"7": []}}'))
    (tmp_path / "coco_captions.json.xz").write_bytes(lzma.compress(b'{"14": ["A dog."]}'))
    for number in (7, 14):
        (tmp_path / f"COCO_train2014_{number:012}.jpg").touch()
    assert [photo.key for photo in coco_photos(tmp_path, tmp_path)] == ["coco/7"]


def test_measures_drop_ignored_photos_and_count_missing_ones():
    query = LabelledQuery("", relevant=frozenset("abz"), ignored=frozenset("i"))
    assert query.average_precision("iaxb") == pytest.approx((1 + 2 / 3) / 3)
    assert query.f1("iax") == pytest.approx(2 / 5)
