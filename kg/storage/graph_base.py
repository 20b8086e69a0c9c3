"""The base of a snapshot: an earlier state of the store, from which a few small edits lead to the snapshot.

Saving a store adds a file to each of its tables. RocksDB merges a table that has two, which takes seconds in a large
one, and makes writes wait at twenty. So a small change is not made on top of the last snapshot, but on its base, along
with the edits since. However many there were, the result has only one file more in each table.
"""

from __future__ import annotations

import gzip
import json
import shutil
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from pyoxigraph import RdfFormat, Store

from kg.atomic_files import replacing
from kg.storage.snapshots import GraphDamaged, is_table

_LISTING = "base.json.gz"
_OF_AN_OPEN_STORE = ("LOCK", "LOG", "IDENTITY")


class Edit(NamedTuple):
    """One write to a store: a SPARQL update, or N-Quads to load."""

    kind: Literal["update", "load"]
    text: str

    def apply(self, store: Store) -> None:
        if self.kind == "update":
            store.update(self.text)
        else:
            store.load(self.text, RdfFormat.N_QUADS, lenient=True)


@dataclass(frozen=True)
class Base:
    """The files of a closed store, and the edits that follow them."""

    name: str
    """That of the folder in which it was first saved."""
    folder: Path
    files: dict[str, str]
    """The name that each of its files has in `folder`."""
    edits: tuple[Edit, ...] = ()

    def copy_to(self, path: Path, *, linking: bool) -> None:
        """As a store that can be written to, without the edits."""
        path.mkdir()
        for name, held_as in self.files.items():
            if linking and is_table(name):
                (path / name).hardlink_to(self.folder / held_as)
            else:
                shutil.copyfile(self.folder / held_as, path / name)

    def bytes_missing_from(self, snapshot: Path) -> int:
        """Of the table files that RocksDB had replaced by the time that the snapshot was saved."""
        missing = (name for name in self.files if is_table(name) and not (snapshot / name).exists())
        return sum((self.folder / name).stat().st_size for name in missing)

    def keep_in(self, snapshot: Path, edits: Sequence[Edit]) -> None:
        """Within the snapshot's folder, so that a copy of the library has each table file once."""
        files = {name: name if is_table(name) else f"base.{name}" for name in self.files}
        for name, held_as in files.items():
            if not (snapshot / held_as).exists():
                (snapshot / held_as).hardlink_to(self.folder / self.files[name])
        with replacing(snapshot / _LISTING) as file:
            file.write(gzip.compress(json.dumps([self.name, files, edits]).encode(), compresslevel=1))


def base_of(folder: Path) -> Base:
    """A store that keeps no base is its own."""
    if not (folder / _LISTING).exists():
        files = filter(Path.is_file, folder.iterdir())  # A NAS may add folders of its own.
        names = (path.name for path in files if not path.name.startswith(_OF_AN_OPEN_STORE))
        return Base(folder.name, folder, {name: name for name in names})
    try:
        name, held, edits = json.loads(gzip.decompress((folder / _LISTING).read_bytes()))
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise GraphDamaged(f"{_LISTING}: {error}") from error
    return Base(name, folder, held, tuple(Edit(*edit) for edit in edits))
