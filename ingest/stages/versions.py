"""The versions of the code that reads files. Those of the models are in ingest/models/versions.py."""

from __future__ import annotations

from functools import cache
from importlib.metadata import version

METADATA_READER = 4
"""Raise it when a file or sidecar would now give other metadata. Each photo is read again, and no model runs."""
DECODER = 2
"""Raise it when a file would now give other pixels, or a refused one would be read. Thumbnails are made again."""

_DECODING_PACKAGES = ("av", "pillow", "pillow-heif", "pylibjxl", "rawpy")


def decoders_version() -> str:
    """A file that was refused is tried again when this changes, as when LibRaw has learnt a new camera."""
    return f"{DECODER} {_package_versions()}"


@cache
def _package_versions() -> str:
    return " ".join(map(version, _DECODING_PACKAGES))
