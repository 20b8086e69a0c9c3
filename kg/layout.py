"""Where everything is in a library's folder, and which format it is in."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path

from kg.atomic_files import replacing, write_text
from kg.errors import NoLibrary, StorageError

FORMAT = 2
_SYSTEM_FILES = {"lost+found", "desktop.ini", "Thumbs.db"}


class Layout:
    """The paths of a library's files."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = root = Path(root).expanduser().absolute()
        self.marker = root / "library.json"
        self.record = root / "record.sqlite"
        self.settings = root / "settings.json"
        self.rules = root / "rules"
        self.ontology = root / "ontology"
        self.copies = root / "copies"
        self.graph = root / "graph"
        self.index = root / "index.sqlite"
        self.index_log = root / "index.sqlite-wal"
        self.thumbnails = root / "thumbnails"
        self.converted = root / "converted"
        self.progress = root / "progress.json"
        self.lock = root / "writer.lock"
        self.format1_store = root / "store"

    def thumbnail(self, photo_id: str) -> Path:
        return self.thumbnails / photo_id[:2] / f"{photo_id}.webp"

    def has_thumbnail(self, photo_id: str) -> bool:
        """A power cut can leave an empty one. A rescan asks this of every photo, and pathlib would slow it."""
        try:
            return os.stat(f"{self.thumbnails}/{photo_id[:2]}/{photo_id}.webp").st_size > 0  # noqa: PTH116
        except OSError:
            return False

    def write_thumbnail(self, photo_id: str, picture: bytes, *, sync: bool = True) -> None:
        path = self.thumbnail(photo_id)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, sync=sync) as file:
            file.write(picture)

    def exists(self) -> bool:
        return self.format() is not None

    def format(self) -> int | None:
        """The library's format, or None where the folder holds no library. A newer format is refused."""
        if (marked := self._marked_format()) is not None:
            refuse_newer(marked, f"The library in {self.root}")
            return marked
        # The marker is lost or damaged. What else is here must not be taken for an empty folder.
        if self.record.exists() or any(self.graph.glob("snapshot-*")):
            return FORMAT
        if any(self.format1_store.glob("snapshot-*/records")):
            return 1
        if self.marker.exists():
            raise StorageError(f"{self.marker} is damaged, or is not Triptych's.")
        return None

    def check(self) -> None:
        if not self.exists():
            raise NoLibrary(
                f"There is no library in {self.root}. Name yours with --library, or make one with: ingest FOLDER"
            )

    def claim(self) -> None:
        """Makes the folder of a new library, for its owner alone. One that holds other files is refused."""
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            ours = (".", self.lock.name, self.record.name, self.settings.name, self.rules.name, self.ontology.name)
            if any(not entry.name.startswith((*ours, *_SYSTEM_FILES)) for entry in self.root.iterdir()):
                if self.exists():  # Another process has just made it.
                    return
                raise StorageError(f"{self.root} holds other files. Choose a new or empty folder for the library.")
            with suppress(PermissionError):  # FAT and exFAT have no modes.
                self.root.chmod(0o700)
        except OSError as error:
            raise StorageError(f"Could not keep a library in {self.root}: {error.strerror}.") from error

    def mark(self) -> None:
        """Says that the library is in the current format, and makes the folders that it lacks."""
        if self._marked_format() != FORMAT:
            write_text(self.marker, json.dumps({"format": FORMAT}) + "\n")
        for folder in (self.rules, self.ontology, self.graph, self.thumbnails):
            folder.mkdir(mode=0o700, exist_ok=True)

    def _marked_format(self) -> int | None:
        try:
            return int(json.loads(self.marker.read_text("utf-8-sig"))["format"])
        except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            return None
        except OSError as error:
            raise StorageError(f"Could not read {self.marker}: {error.strerror}.") from error


def refuse_newer(found: int, what: str) -> None:
    if found > FORMAT:
        raise StorageError(
            f"{what} is in format {found}, from a newer Triptych; this one reads up to format {FORMAT}. "
            "Upgrade Triptych to open it. Nothing was changed."
        )
