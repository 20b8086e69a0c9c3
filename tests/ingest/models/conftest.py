import pytest
from PIL import Image

from ingest.models.backbones.backend import FP32
from ingest.models.backbones.inputs import network_inputs
from ingest.models.backbones.networks import Networks
from ingest.models.pretrained import ModelStore


@pytest.fixture(scope="session")
def inputs(sample_photos):
    return {path.stem: network_inputs(Image.open(path).convert("RGB")) for path in sorted(sample_photos.iterdir())}


@pytest.fixture(scope="session")
def exact_maps(inputs):
    """Both networks' output in fp32, by photo name."""
    return dict(zip(inputs, Networks(ModelStore(), FP32)(list(inputs.values())), strict=True))
