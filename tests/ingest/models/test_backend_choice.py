"""A device or a private operator that fails is found out at the start, and the plain path is taken."""

import pytest
import torch

from ingest.models.backbones.backend import FP32
from ingest.models.backbones.backend_choice import candidate_backends, choose_backend, load_on_fastest
from ontology.errors import TriptychError

needs_onednn = pytest.mark.skipif(not candidate_backends("cpu", "auto")[0].int8, reason="needs oneDNN on x86-64")
without_a_gpu = pytest.mark.skipif(len(candidate_backends("auto", "fp32")) > 1, reason="needs a machine with no GPU")
PRIVATE = [
    ("mkldnn", "_reorder_linear_weight"),
    ("mkldnn", "_linear_pointwise"),
    ("onednn", "qlinear_prepack"),
    ("onednn", "qlinear_pointwise"),
    ("onednn", "qconv_prepack"),
    ("onednn", "qconv_pointwise"),
]


def changed(*_):
    raise RuntimeError("expected at most 3 arguments\nDeclaration: ...")


@needs_onednn
def test_the_fast_path_passes_here_without_a_word(caplog):
    assert choose_backend("cpu").int8
    assert not caplog.messages


@needs_onednn
@pytest.mark.parametrize(("library", "operator"), PRIVATE)
def test_an_operator_that_has_changed_gives_the_plain_path_and_a_sentence(monkeypatch, caplog, library, operator):
    monkeypatch.setattr(getattr(torch.ops, library), operator, changed)
    assert choose_backend("cpu") == FP32
    (sentence,) = caplog.messages
    assert "(RuntimeError: expected at most 3 arguments). They run on cpu, float32 instead" in sentence


@needs_onednn
@pytest.mark.parametrize("factor", [2, float("nan")])
def test_so_does_one_that_gives_wrong_numbers(monkeypatch, factor):
    real = torch.ops.mkldnn._linear_pointwise
    monkeypatch.setattr(torch.ops.mkldnn, "_linear_pointwise", lambda *arguments: real(*arguments) * factor)
    assert choose_backend("cpu") == FP32


@without_a_gpu
def test_a_gpu_that_is_reported_but_does_not_run_is_passed_over_unless_it_was_named(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert choose_backend().device.type == "cpu"
    assert "do not run on cuda, float16" in caplog.text
    with pytest.raises(TriptychError, match=r"do not run on cuda.* Use --device cpu"):
        choose_backend("cuda")


@needs_onednn
def test_a_backend_that_the_models_do_not_fit_on_is_passed_over():
    def load(backend):
        if backend != FP32:
            raise torch.OutOfMemoryError("out of memory")
        return "loaded"

    assert load_on_fastest(load, "cpu") == "loaded"


@needs_onednn
@pytest.mark.parametrize("variable", ["ONEDNN_MAX_CPU_ISA", "DNNL_MAX_CPU_ISA"])
@pytest.mark.parametrize(
    ("limit", "dtype", "weight_limit"),
    [
        ("sse41", torch.float32, 63),
        ("AVX2", torch.float32, 63),
        ("AVX2_VNNI", torch.float32, 63),  # This CPU has VNNI only in its AVX-512 form.
        ("AVX512_CORE_VNNI", torch.float32, 127),
        ("AVX512_CORE_BF16", torch.bfloat16, 127),
    ],
)
def test_onednns_limit_on_instructions_limits_the_formats(monkeypatch, variable, limit, dtype, weight_limit):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_vnni": True, "avx512_bf16": True})
    monkeypatch.delenv("ONEDNN_MAX_CPU_ISA", raising=False)
    monkeypatch.setenv(variable, limit)
    fastest = candidate_backends("cpu", "auto")[0]
    assert (fastest.dtype, fastest.weight_limit) == (dtype, weight_limit)
