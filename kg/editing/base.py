"""What every kind of edit shares: the library, and getting an edit applied."""

from __future__ import annotations

import threading
from typing import Any, Self

from kg.config.user_config import read_config
from kg.editing.background_writer import BackgroundWriter
from kg.reader import Reader
from kg.reasoning.knowledge_base import KnowledgeBase, knowledge_of
from kg.views.status import ConfigState, config_state
from ontology.errors import SourceError


class BaseEditor:
    """Saves edits to a library, and waits up to `patience` seconds for each to be applied."""

    def __init__(self, reader: Reader, *, patience: float = 5) -> None:
        self._reader, self._layout, self._patience = reader, reader.layout, patience
        self._background = BackgroundWriter(reader)
        self._files_lock = threading.Lock()
        """Held from checking the user's files to writing them."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._background.close()

    def apply(self, patience: float | None = None) -> dict[str, Any]:
        """Takes up whatever waits, such as files edited by hand. `problem` says why they were turned down."""
        settled = self._background.apply(self._background.settled, self._patience if patience is None else patience)
        problem = self.state()["problem"]
        return {"applied": settled and not problem, "problem": problem}

    def state(self) -> ConfigState:
        with self._reader.view() as view:
            return config_state(self._layout, view)

    def _as_written(self) -> KnowledgeBase:
        """The ontology and rules with the edits that are yet to be applied, unless the files are faulty."""
        with self._reader.view() as view:
            try:
                return knowledge_of(read_config(self._layout))
            except SourceError:
                return view.knowledge
