"""The models that made format 1 libraries, under the versions that the same models have had since."""

from __future__ import annotations

from collections.abc import Mapping

_EMBEDDER = "google/siglip2-base-patch16-224@75de2d55"
"""It made every embedding of format 1."""
_SAME_MODEL = {
    "facebook/detr-resnet-50": "facebook/detr-resnet-50@1d5f47bd",
    "tagger-e8aa948b": "tagger-a45789fb",
    "predicates-35a3ef7a": "predicates-4d54cbd2",
    "tdbu-e5f3b6ad": "tdbu-fbf4bbb5",
    "stdbu-f49876b2": "stdbu-04b0c0cb",
}
PROBE_ORIGIN = (_EMBEDDER, _SAME_MODEL["tagger-e8aa948b"])
"""The embedder and the version of every format 1 probe, which recorded neither."""


def upgraded_models(models: Mapping[str, str]) -> dict[str, str]:
    """A format 1 analysis's `models`, so that it is not taken for stale. Unknown versions stay as they are."""
    return {role: _SAME_MODEL.get(version, version) for role, version in models.items()} | {"embedder": _EMBEDDER}
