"""The versions of the models that this release analyses photos with. Loads none of them, and needs no torch.

A version changes with whatever changes results: tensors, pinned revisions, int8 ranges, the caption lexicon, thresholds
and the code's revision. It does not change with a weight file's header, a comment, the device or the precision.
"""

from __future__ import annotations

import hashlib
import json
import tomllib
from functools import cache
from pathlib import Path
from types import ModuleType

from captioner import thresholds as caption_thresholds
from ingest.models import thresholds
from ingest.models.attributes import thresholds as attribute_thresholds
from ingest.models.ocr import thresholds as text_thresholds
from ingest.models.pretrained import DETR, REVISIONS, SIGLIP, WEIGHTS

CAPTIONERS = ("tdbu", "stdbu")
"""The default comes first."""
EMBEDDER = f"{SIGLIP}@{REVISIONS[SIGLIP][:8]}"
"""The space that photos and sentences are embedded in. Only vectors of one space can be compared."""

# Raise one when a change to the code changes results. Every photo is then analysed again.
_SCENE_GRAPH_CODE, _CAPTION_CODE, _ATTRIBUTES_CODE, _TEXT_CODE = 1, 1, 1, 1
_LEXICON = Path(caption_thresholds.__file__).with_name("lexicon.toml")


def model_versions(captioner: str | None = None) -> dict[str, str]:
    """Each model's version, as `Analysis.models` records it. An analysis that records others is stale."""
    captioner = captioner or CAPTIONERS[0]
    scene_graph = [_SCENE_GRAPH_CODE, _values(thresholds), tensor_digest(WEIGHTS / "int8-ranges.safetensors")]
    caption = [_CAPTION_CODE, _values(caption_thresholds), _lexicon()]
    return {
        "detector": f"{DETR}@{REVISIONS[DETR][:8]}",
        "embedder": EMBEDDER,
        "tagger": _version("tagger", ["tagger"], scene_graph),
        "predicates": _version(
            "predicates", ["predicates-lstm", "predicates-scorer", "predicates-calibrator"], scene_graph
        ),
        "captioner": _version(captioner, [f"captioner-{captioner}", "captioner-shared"], caption),
    }


def attributes_version() -> str:
    settings = [_ATTRIBUTES_CODE, EMBEDDER, _values(attribute_thresholds), _lexicon()]
    return _version("attributes", ["attributes"], settings)


def text_version() -> str:
    return f"pp-ocr-{digest([_TEXT_CODE, _values(text_thresholds)])}"


@cache
def tensor_digest(path: Path) -> str:
    """A digest of a safetensors file's tensors: their types, shapes and values, but not their names or its metadata."""
    from safetensors import deserialize

    tensors = (tensor for _, tensor in deserialize(path.read_bytes()))
    return digest(sorted((t["dtype"], t["shape"], hashlib.sha256(t["data"]).hexdigest()) for t in tensors))


def digest(value: object) -> str:
    """Eight hex digits that stand for a value that JSON can hold."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:8]


def _version(name: str, weight_files: list[str], settings: object) -> str:
    return f"{name}-{digest([[tensor_digest(WEIGHTS / f'{file}.safetensors') for file in weight_files], settings])}"


def _values(module: ModuleType) -> list[object]:
    return [value for name, value in vars(module).items() if name.isupper()]


@cache
def _lexicon() -> dict[str, object]:
    return tomllib.loads(_LEXICON.read_text(encoding="utf-8"))
