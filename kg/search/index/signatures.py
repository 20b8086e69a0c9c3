"""The signs of each photo's embedding, a bit each. They are small enough to compare a new photo with all at once."""

from __future__ import annotations

from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from kg.model.analysis import EMBEDDING_SIZE


def put(db: Connection, photo_id: str, embedding: bytes) -> None:
    bits = np.packbits(np.frombuffer(embedding, "<f2") > 0).tobytes()
    db.execute("INSERT OR REPLACE INTO search_signature VALUES (?, ?)", (photo_id, bits))


def remove(db: Connection, photo_id: str) -> None:
    db.execute("DELETE FROM search_signature WHERE id = ?", (photo_id,))


def load(db: Connection) -> tuple[list[str], NDArray[np.uint8]]:
    """The photos' ids, in order, and a row of bits for each."""
    rows = db.execute("SELECT id, bits FROM search_signature ORDER BY id").fetchall()
    bits = np.frombuffer(b"".join([bits for _, bits in rows]), np.uint8)
    return [photo_id for photo_id, _ in rows], bits.reshape(len(rows), EMBEDDING_SIZE // 8)
