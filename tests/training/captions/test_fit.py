import json
import shutil

import pytest
import torch
from click.testing import CliRunner

from captioner.decoder import DecoderConfig, Stdbu
from ingest.models.backbones.backend import FP32
from ingest.models.caption.captioner import Captioner
from ingest.models.caption.inputs import PhotoInputs
from training.captions import fit as fitting
from training.captions.__main__ import main
from training.captions.corpus import read_corpus
from training.captions.examples import CaptionExamples
from training.captions.fit import Batches, Schedule, fit
from training.captions.scores import invented_classes
from training.scene_graphs import cached_scene_graphs

MADE_UP_COCO = [
    ("cat", "train2014", "train", "A cat is looking at the camera."),
    ("motorcycle", "val2014", "restval", "A red motorcycle is parked."),
    ("coffee", "val2014", "val", "A cup on a table."),
    ("rocket", "val2014", "test", "A rocket at night."),
]


@pytest.fixture
def coco(tmp_path, sample_photos):
    root, images, notes = tmp_path / "coco", [], {"train2014": [], "val2014": []}
    for folder in ("annotations", *notes):
        (root / folder).mkdir(parents=True)
    for number, (stem, part, split, caption) in enumerate(MADE_UP_COCO):
        name = f"COCO_{part}_{number:012}.jpg"
        shutil.copy(sample_photos / f"{stem}.jpg", root / part / name)
        images.append({"cocoid": number, "filepath": part, "filename": name, "split": split})
        notes[part] += [{"image_id": number, "caption": caption}] * 5
    for part, annotations in notes.items():
        (root / "annotations" / f"captions_{part}.json").write_text(json.dumps({"annotations": annotations}))
    (root / "dataset_coco.json").write_text(json.dumps({"images": images}))
    return root


def test_the_command_learns_from_cocos_files_and_the_karpathy_split(coco, tmp_path):
    cache, weights = tmp_path / "cache", tmp_path / "weights"
    options = ["--cache", cache, "--weights", weights, "--only", "stdbu", "--steps", 70, "--hidden", 48]
    result = CliRunner().invoke(main, [str(part) for part in (coco, *options)], catch_exceptions=False)
    assert result.exit_code == 0

    corpus = read_corpus(coco, cache)
    assert [len(corpus.captioned(split)) for split in ("train", "dev", "test")] == [2, 1, 1]
    scene_graphs = list(cached_scene_graphs(cache, corpus.captioned("train")).values())
    assert Captioner("stdbu", FP32, weights)(scene_graphs) == [row[3] for row in MADE_UP_COCO[:2]]


def test_a_resumed_run_ends_with_the_same_weights(tmp_path, monkeypatch):
    torch.manual_seed(0)
    photos = [PhotoInputs(torch.randn(4, 40), torch.randint(4, (n, 3)), torch.randn(70), torch.rand(5)) for n in (1, 3)]
    batches = Batches(CaptionExamples(photos, [[2, 3], [3, 4, 2], [4, 4]], [0, 1, 1], [1.0] * 3, ["photos"] * 3), 4)
    run = (Stdbu, DecoderConfig(5, 40, 70, 5, hidden=8, filler=4), batches, Schedule(8), FP32)
    unbroken = fit(*run, tmp_path / "unbroken.pt")

    draw, drawn = batches.draw, []

    def interrupted_once(step):
        drawn.append(step)
        if len(drawn) == 6:
            raise KeyboardInterrupt
        return draw(step)

    monkeypatch.setattr(fitting, "_SAVE_EVERY", 3)
    monkeypatch.setattr(batches, "draw", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        fit(*run, tmp_path / "broken.pt")
    torch.testing.assert_close(fit(*run, tmp_path / "broken.pt").state_dict(), unbroken.state_dict(), atol=0, rtol=0)
    assert drawn[6] == 3


def test_no_held_out_photos_captions_are_learnt_as_text(shared_data, tmp_path):
    corpus = read_corpus(shared_data / "train", tmp_path)

    def squeezed(captions):
        return {"".join(caption.lower().split()) for caption in captions}

    held_out = {
        c for split in ("dev", "test") for key in corpus.captioned(split) for c in squeezed(corpus.captions[key])
    }
    # Two people may write the same sentence of different photos, but hardly three of the five.
    assert max(len(squeezed(photo) & held_out) for photo in corpus.text_only["flickr30k"]) < 3


def test_invented_classes_go_by_meaning():
    labels, references = ["dining table"], ["A puppy by a hot dog."]
    assert invented_classes("A dog at a table with an orange hot dog.", labels, references) == set()
    assert invented_classes("A woman with a phone and a dog.", labels, references) == {"Person", "CellPhone"}
