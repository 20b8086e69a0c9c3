"""What a run did."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class Summary:
    """The counts of one ingest. A photo is in at most one of the first four."""

    added: int = 0
    """Photos that are new to the library."""
    reanalysed: int = 0
    """Photos that were edited, or that older models had analysed."""
    updated: int = 0
    """Photos that were moved or copied, came back, or have other metadata now. No model ran on them."""
    unchanged: int = 0
    duplicates: int = 0
    """Further files of the added photos: copies, and the RAW halves of pairs."""
    missing: int = 0
    """Files that were in these folders once and are not now. Their photos stay searchable."""
    removed: int = 0
    """Previews and trashed photos that an earlier ingest had added, and that nobody had corrected."""
    stages: dict[str, int] = field(default_factory=dict)
    """Each stage that ran, and on how many photos."""
    skipped: dict[str, str] = field(default_factory=dict)
    """Path to reason."""
    warnings: list[str] = field(default_factory=list)
    seconds: float = 0.0
