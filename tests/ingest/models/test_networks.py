"""Our forward passes against transformers' own, and the fast backends against fp32."""

import pytest
import torch
from transformers import AutoModel, AutoTokenizer, DetrForObjectDetection

from ingest.models.backbones.backend import FP32
from ingest.models.backbones.backend_choice import choose_backend
from ingest.models.backbones.networks import Networks
from ingest.models.backbones.pretrained_weights import PretrainedWeights
from ingest.models.backbones.siglip import AttentionPool
from ingest.models.pretrained import DETR, SIGLIP, ModelStore
from ingest.models.scene_graph.detections import Regions
from ingest.models.scene_graph.label_ids import COCO_LABELS
from ingest.models.text_encoder import SiglipTextEncoder
from ontology.errors import TriptychError


@pytest.fixture(scope="module")
def detect():
    pool = AttentionPool(PretrainedWeights(ModelStore().file(SIGLIP)), FP32)
    return lambda maps: Regions(maps._replace(tokens=maps.tokens.float().cpu()), pool).detect()


@torch.no_grad()
def test_detr_equals_the_reference(inputs, exact_maps):
    reference = DetrForObjectDetection.from_pretrained(DETR)
    mean, spread = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])
    pixels = (torch.tensor(inputs["coffee"].detector) / 255 - mean) / spread
    expected = reference(pixels.permute(2, 0, 1)[None])
    columns = [reference.config.label2id[label] for label in COCO_LABELS.split(",")]
    assert torch.allclose(exact_maps["coffee"].boxes, expected.pred_boxes[0], atol=1e-3)
    assert torch.allclose(exact_maps["coffee"].probabilities, expected.logits[0].softmax(-1)[:, columns], atol=1e-3)


@torch.no_grad()
def test_siglip_equals_the_reference_on_both_sides(inputs, exact_maps, detect):
    sentence = "A Cat beside the Café"
    tokens = AutoTokenizer.from_pretrained(SIGLIP)(sentence.lower(), padding="max_length", max_length=64)
    pixels = torch.tensor(inputs["cat"].embedder).permute(2, 0, 1)[None] / 127.5 - 1
    expected = AutoModel.from_pretrained(SIGLIP)(torch.tensor([tokens["input_ids"]]), pixels)
    assert detect(exact_maps["cat"]).embedding @ expected.image_embeds[0] > 0.9995
    assert torch.tensor(SiglipTextEncoder().encode(sentence)) @ expected.text_embeds[0] > 0.999


@pytest.mark.parametrize("device", ["cpu", "cuda", "mps"])
def test_the_fast_backend_sees_what_fp32_sees(device, inputs, exact_maps, detect):
    try:
        backend = choose_backend(device)
    except TriptychError as error:
        pytest.skip(str(error))
    for name, maps in zip(inputs, Networks(ModelStore(), backend)(list(inputs.values())), strict=True):
        fast, exact = detect(maps), detect(exact_maps[name])
        assert fast.embedding @ exact.embedding > 0.98
        assert (fast.presence[exact.presence > 0.98] > 0.8).all()
        assert (exact.presence[fast.presence > 0.98] > 0.8).all()


@pytest.mark.parametrize("output", ["probabilities", "boxes", "states", "grid", "pooled", "tokens"])
def test_one_nan_from_a_faulty_device_is_an_error_and_not_an_empty_photo(exact_maps, detect, output):
    spoilt = getattr(exact_maps["cat"], output).contiguous().clone()
    spoilt.view(-1)[7] = torch.nan
    with pytest.raises(FloatingPointError):
        detect(exact_maps["cat"]._replace(**{output: spoilt}))


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError("CUDA out of memory."), RuntimeError("MPS backend out of memory (MPS allocated")]
)
def test_batches_halve_when_memory_runs_out(networks, inputs, exact_maps, monkeypatch, error):
    real, sizes = networks.patches, []

    def short_of_memory(pixels):
        sizes.append(len(pixels))
        if len(pixels) > 1:
            raise error
        return real(pixels)

    monkeypatch.setattr(networks, "patches", short_of_memory)
    monkeypatch.setattr(networks, "batch_size", 16)
    cat, coffee = networks.patch_tokens([inputs["cat"], inputs["coffee"]])
    assert sizes == [2, 1, 1]
    torch.testing.assert_close(
        [cat, coffee], [exact_maps["cat"].tokens, exact_maps["coffee"].tokens], atol=1e-3, rtol=0
    )
