"""What a model's version covers, and what it does not."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from captioner import thresholds as caption_thresholds
from ingest.models import thresholds, versions
from ingest.models.versions import model_versions
from kg.migration.format1_models import upgraded_models


@pytest.fixture
def changed():
    """Gives the models whose versions differ from those at the start of the test."""
    before = model_versions()
    yield lambda: {role for role, version in model_versions().items() if version != before[role]}
    versions._lexicon.cache_clear()


@pytest.fixture
def weights(tmp_path, monkeypatch, changed):
    monkeypatch.setattr(versions, "WEIGHTS", shutil.copytree(versions.WEIGHTS, tmp_path / "weights"))
    return versions.WEIGHTS


@pytest.mark.parametrize(
    ("file", "roles"),
    [
        ("int8-ranges", {"tagger", "predicates"}),
        ("predicates-lstm", {"predicates"}),
        ("captioner-shared", {"captioner"}),
    ],
)
def test_one_changed_number_changes_the_version(weights, changed, file, roles):
    tensors = load_file(weights / f"{file}.safetensors")
    next(iter(tensors.values())).flat[0] += np.int8(1)
    save_file(tensors, weights / f"{file}.safetensors")
    assert changed() == roles


def test_a_new_header_does_not(weights, changed):
    path = weights / "tagger.safetensors"
    save_file({name[::-1]: tensor for name, tensor in load_file(path).items()}, path, {"note": "new"})
    assert changed() == set()


def test_thresholds_do(monkeypatch, changed):
    monkeypatch.setattr(caption_thresholds, "SURE", 0.81)
    assert changed() == {"captioner"}
    monkeypatch.setattr(thresholds, "LIKELY_RELATION", 0.41)
    assert changed() == {"captioner", "tagger", "predicates"}


@pytest.mark.parametrize(("line", "roles"), [("# A comment.", set()), ("dozen = [12, 12]", {"captioner"})])
def test_the_lexicon_does_but_not_its_comments(tmp_path, monkeypatch, changed, line, roles):
    (tmp_path / "lexicon.toml").write_text(f"{versions._LEXICON.read_text('utf-8')}\n{line}\n", "utf-8")
    monkeypatch.setattr(versions, "_LEXICON", tmp_path / "lexicon.toml")
    versions._lexicon.cache_clear()
    assert changed() == roles


def test_versions_need_no_torch():
    code = "import sys; from ingest.models.versions import *; model_versions(); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("captioner", ["tdbu-e5f3b6ad", "stdbu-f49876b2"])
def test_the_first_releases_analyses_are_still_current(captioner):
    """When this fails, every library will be analysed again. Remove it only if that is meant."""
    released = {
        "detector": "facebook/detr-resnet-50",
        "embedder": "google/siglip2-base-patch16-224",
        "tagger": "tagger-e8aa948b",
        "predicates": "predicates-35a3ef7a",
        "captioner": captioner,
    }
    assert upgraded_models(released) == model_versions(captioner.partition("-")[0])
