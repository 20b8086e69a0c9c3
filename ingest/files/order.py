"""The order in which new files are analysed."""

from __future__ import annotations

import os
from collections.abc import Collection

from ingest.files.scan import ScannedFile


def newest_first(files: Collection[ScannedFile]) -> list[ScannedFile]:
    """By the time of last change, which is known without opening them. The files of one shot keep the scan's order."""
    shots = [os.path.splitext(file.path)[0].lower() for file in files]
    newest: dict[str, int] = {}
    for shot, file in zip(shots, files, strict=True):
        newest[shot] = max(newest.get(shot, file.modified_ns), file.modified_ns)
    return [file for _, file in sorted(zip(shots, files, strict=True), key=lambda pair: -newest[pair[0]])]
