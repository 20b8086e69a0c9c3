"""Where everything is in a library's folder, and which format it is in."""

from __future__ import annotations

import json
import os
from pathlib import Path

from kg.atomic_files import write_text
from kg.errors import NoLibrary, StorageError

FORMAT = 1
_SYSTEM_FILES = {"lost+found", "desktop.ini", "Thumbs.db"}


class Layout:
    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = root = Path(root).expanduser().absolute()
        self.format = root / "library.json"
        self.settings = root / "settings.json"
        self.rules = root / "rules"
        self.ontology = root / "ontology"
        self.store = root / "store"
        self.index = root / "index.sqlite"
        self.thumbnails = root / "thumbnails"
        self.inbox = root / "inbox"
        self.progress = root / "progress.json"
        self.folders = root / "folders.json"
        self.lock = root / "writer.lock"

    def thumbnail(self, photo_id: str) -> Path:
        return self.thumbnails / photo_id[:2] / f"{photo_id}.webp"

    def exists(self) -> bool:
        return self.format.is_file()

    def create(self) -> None:
        """Does no harm to a library that is there already."""
        if self.exists():
            self.check()
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.exists():
                self._claim()
            for folder in (self.rules, self.ontology, self.store, self.thumbnails, self.inbox):
                folder.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise StorageError(f"Could not keep a library in {self.root}: {error.strerror}.") from error

    def check(self) -> None:
        try:
            found = int(json.loads(self.format.read_text("utf-8-sig"))["format"])
        except (FileNotFoundError, NotADirectoryError):
            raise NoLibrary(
                f"There is no library in {self.root}. Name yours with --library, or make one with: ingest FOLDER"
            ) from None
        except OSError as error:
            raise StorageError(f"Could not read {self.format}: {error.strerror}.") from error
        except (ValueError, KeyError, TypeError) as error:
            raise StorageError(f"{self.format} is damaged, or is not Triptych's.") from error
        refuse_newer(found, f"The library in {self.root}")

    def _claim(self) -> None:
        if self.store.is_dir() and not all(_is_ours(entry.name) for entry in self.store.iterdir()):
            raise StorageError(f"{self.store} holds other files. Choose another folder for the library.")
        ours = {path.name for path in vars(self).values() if path != self.root} | _SYSTEM_FILES
        if any(not entry.name.startswith((".", *ours)) for entry in self.root.iterdir()):
            raise StorageError(f"{self.root} holds other files. Choose a new or empty folder for the library.")
        self.root.chmod(0o700)
        write_text(self.format, json.dumps({"format": FORMAT}) + "\n")


def refuse_newer(found: int, what: str) -> None:
    if found > FORMAT:
        raise StorageError(
            f"{what} is in format {found}, from a newer Triptych; this one reads up to format {FORMAT}. "
            "Upgrade Triptych to open it. Nothing was changed."
        )


def _is_ours(name: str) -> bool:
    return name.startswith(("snapshot-", "scratch-", "lease-", "working"))
