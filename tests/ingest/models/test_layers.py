"""The fast backend's shortcuts against torch's own layers."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn

from ingest.models.backbones.backend_choice import candidate_backends
from ingest.models.backbones.layers import pack_linears, to_bytes
from ingest.models.backbones.resnet import _max_pool

FAST = candidate_backends("cpu", "auto")[0]
pytestmark = pytest.mark.skipif(not FAST.int8, reason="needs oneDNN on x86-64")


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_pooling_equals_torchs_own():
    x = torch.randn(2, 5, 8, 12).to(FAST.dtype, memory_format=torch.channels_last)
    assert torch.equal(_max_pool(x), F.max_pool2d(x, 3, 2, 1))


def test_bytes_equal_torchs_own():
    x = torch.arange(0, 256, 0.25)
    assert torch.equal(to_bytes(x), x.to(torch.uint8))


@torch.no_grad()
def test_a_packed_model_gives_what_it_gave():
    model = nn.Sequential(nn.Linear(256, 256, bias=False), nn.Linear(256, 128), nn.Linear(128, 2))
    expected = model(x := torch.randn(2, 3, 256))
    pack_linears(model, FAST)
    torch.testing.assert_close(model(x), expected)
