"""The record's log of changed photos, and the checkpoints by which the graph and the index know their place in it."""

from __future__ import annotations

import secrets
from collections.abc import Iterable
from typing import NamedTuple

from kg.storage.record_database import RecordDatabase


class Checkpoint(NamedTuple):
    """A state of the record from which a graph and an index were built."""

    revision: int
    token: str
    """Random, so that two copies of a library which went separate ways never share a checkpoint."""
    change: int
    """The number of the last change that they hold."""

    @property
    def name(self) -> str:
        return f"{self.revision}-{self.token}"


class ChangeLog:
    """Each write to a photo adds a numbered change in the same transaction. Publishing drops those that it covers."""

    def __init__(self, database: RecordDatabase) -> None:
        self._database = database

    def add(self, photo_ids: Iterable[str]) -> range:
        """Returns the new changes' numbers."""
        with self._database.writing() as db:
            before = self.last()
            db.executemany("INSERT INTO changes (photo) VALUES (?)", ((photo_id,) for photo_id in photo_ids))
            return range(before + 1, self.last() + 1)

    def last(self) -> int:
        with self._database.reading() as db:
            row = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'changes'").fetchone()
        return row[0] if row else 0

    def since(self, change: int) -> tuple[list[str], int]:
        """The photos that changed after a change, and the number of the last change."""
        with self._database.reading() as db:
            rows = db.execute("SELECT photo FROM changes WHERE number > ? ORDER BY number", (change,))
            return list(dict.fromkeys(photo_id for (photo_id,) in rows)), self.last()

    def new_checkpoint(self, change: int) -> Checkpoint:
        with self._database.writing() as db:
            insert = "INSERT INTO checkpoints (token, change) VALUES (?, ?) RETURNING *"
            return Checkpoint(*db.execute(insert, (secrets.token_hex(8), change)).fetchall()[0])

    def knows(self, checkpoint: Checkpoint) -> bool:
        """False where an index is older or newer than this record, or was built from another."""
        with self._database.reading() as db:
            return checkpoint in db.execute("SELECT * FROM checkpoints").fetchall()

    def has_checkpoints(self) -> bool:
        with self._database.reading() as db:
            return db.execute("SELECT 1 FROM checkpoints").fetchone() is not None

    def trim(self, published: Checkpoint) -> None:
        with self._database.writing() as db:
            db.execute("DELETE FROM checkpoints WHERE revision != ?", (published.revision,))
            db.execute("DELETE FROM changes WHERE number <= ?", (published.change,))

    def forget_checkpoints(self) -> None:
        """The graph and the index are then built from the start."""
        with self._database.writing() as db:
            db.execute("DELETE FROM checkpoints")
