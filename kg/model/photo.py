"""What was observed of one photo, as plain records. Its graph is built from these."""

from __future__ import annotations

from dataclasses import dataclass

from kg.model.analysis import Analysis
from kg.model.metadata import Metadata


@dataclass(frozen=True)
class File:
    path: str
    """Absolute, as `os.fsdecode` gives it, so it may hold lone surrogates."""
    size: int
    modified_ns: int
    sha256: str
    sidecars: str = ""
    """A stamp that changes when a sidecar of this file comes, goes or changes."""
    seen_ns: int = 0
    """When the file was first found at this path, or found there again."""
    missing: bool = False


@dataclass(frozen=True)
class PhotoRecord:
    id: str
    """Sixteen hex digits, minted from the first content hash. It never changes."""
    files: tuple[File, ...]
    metadata: Metadata
    analysis: Analysis
