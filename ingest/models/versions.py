"""Which models this release analyses photos with. Loads none of them."""

from __future__ import annotations

import hashlib
from functools import cache

from ingest.models.pretrained import DETR, SIGLIP, WEIGHTS

CAPTIONERS = ("tdbu", "stdbu")
"""The default comes first."""


def model_versions(captioner: str | None = None) -> dict[str, str]:
    """Our own models go by a digest of their weights, so new weights make every photo stale."""
    captioner = captioner or CAPTIONERS[0]
    return {
        "detector": DETR,
        "embedder": SIGLIP,
        "tagger": _version("tagger", "tagger*"),
        "predicates": _version("predicates", "predicates*"),
        "captioner": _version(captioner, f"captioner-{captioner}*", "captioner-shared*"),
    }


@cache
def _version(name: str, *patterns: str) -> str:
    digest = hashlib.sha256()
    for pattern in patterns:
        for path in sorted(WEIGHTS.glob(pattern)):
            digest.update(path.read_bytes())
    return f"{name}-{digest.hexdigest()[:8]}"
