"""Embedding a picture that is not in the library, to search by it."""

from __future__ import annotations

import tempfile
import threading
from pathlib import Path

from ingest.decode import decode
from ingest.decode.formats import UnreadablePhoto
from ingest.models.picture_encoder import SiglipPictureEncoder
from ingest.models.pretrained import ModelStore
from kg.errors import InvalidInput
from kg.protocols import Embedding


class PictureEmbedder:
    """Turns a picture's file, or its bytes, into an embedding. Nothing of the picture is kept."""

    def __init__(self, models: ModelStore) -> None:
        self._encoder = SiglipPictureEncoder(models)
        self._decoding = threading.Lock()

    def __call__(self, picture: Path | bytes) -> Embedding:
        if isinstance(picture, bytes):
            with tempfile.TemporaryDirectory() as folder:  # Some decoders need a file.
                (path := Path(folder, "picture")).write_bytes(picture)
                return self(path)
        try:
            with self._decoding:
                image = decode(str(picture)).image
        except UnreadablePhoto as error:
            raise InvalidInput(f"This file cannot be searched by: {error.reason}.") from None
        return Embedding(self._encoder.encode(image), self._encoder.embedder)
