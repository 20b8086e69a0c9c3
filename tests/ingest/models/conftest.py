from contextlib import contextmanager

import pytest
import torch
from PIL import Image

from ingest.models.backbones.backend_choice import choose_backend
from ingest.models.backbones.inputs import network_inputs
from ingest.models.backbones.networks import Networks
from ingest.models.options import ModelOptions
from ingest.models.pretrained import ModelStore


@pytest.fixture(scope="session")
def analyser():
    return ModelOptions(ModelStore()).load()


@pytest.fixture(scope="session")
def inputs(sample_photos):
    return {path.stem: network_inputs(Image.open(path).convert("RGB")) for path in sorted(sample_photos.iterdir())}


@contextmanager
def no_private_operators():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch.ops, "mkldnn", None)
        patch.setattr(torch.ops, "onednn", None)
        yield


@pytest.fixture(scope="session")
def networks():
    """As `--precision fp32` loads them."""
    with no_private_operators():
        return Networks(ModelStore(), choose_backend("cpu", "fp32"))


@pytest.fixture(scope="session")
def exact_maps(networks, inputs):
    """Both networks' output in fp32, by photo name."""
    with no_private_operators():
        return dict(zip(inputs, networks(list(inputs.values())), strict=True))
