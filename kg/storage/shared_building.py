"""Shares the building of many photos with a child process, which runs on another core and writes nothing."""

from __future__ import annotations

import logging
import os
import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from kg.child_process import ChildProcess
from kg.config.user_config import UserConfig
from kg.model.people import PeopleDirectory, PersonEdit
from kg.reasoning.knowledge_base import knowledge_of
from kg.reasoning.reasoner import Reasoner
from kg.storage.built_photo import BuiltPhoto, built_photo
from kg.storage.record_store import RecordStore
from ontology.errors import TriptychError

LEAST_PHOTOS = 300
"""Fewer are built in about the time that the child takes to start."""
_PHOTOS_A_CALL = 25
_CALLS_AHEAD = 2

_log = logging.getLogger(__name__)


def shared_out(
    photo_ids: Sequence[str], record: Path, config: UserConfig, people: PeopleDirectory
) -> Generator[tuple[str, BuiltPhoto | None], None, None]:
    """Each id once, in any order: with the photo as the child built it, or else for the caller to build.

    After any failure the caller gets all that is left, and so deals with a faulty rule or a damaged record itself.
    """
    waiting = deque(photo_ids)
    calls: deque[tuple[list[str], Future[dict[str, BuiltPhoto]]]] = deque()
    stopped = threading.Event()
    if len(waiting) < LEAST_PHOTOS or os.cpu_count() == 1:
        stopped.set()

    def in_child(ids: list[str]) -> dict[str, BuiltPhoto]:
        if not stopped.is_set():
            try:
                if built := child.call(_build, record, config, people.edits, ids, cancel=stopped.is_set):
                    return built
            except Exception:
                _log.debug("The child that builds photos has stopped.", exc_info=True)
            stopped.set()
        return {}

    with ChildProcess() as child, ThreadPoolExecutor(1, thread_name_prefix="photo-builder") as caller:
        try:
            while waiting or calls:
                while len(calls) < _CALLS_AHEAD and len(waiting) > _PHOTOS_A_CALL and not stopped.is_set():
                    ids = [waiting.pop() for _ in range(_PHOTOS_A_CALL)]
                    calls.append((ids, caller.submit(in_child, ids)))
                if calls and (calls[0][1].done() or not waiting):
                    ids, call = calls.popleft()
                    yield from zip(ids, map(call.result().get, ids), strict=True)
                else:
                    yield waiting.popleft(), None
        finally:
            stopped.set()


def _build(record: Path, config: UserConfig, edits: tuple[PersonEdit, ...], ids: list[str]) -> dict[str, BuiltPhoto]:
    """Nothing after an error, which the writer will meet itself."""
    reasoner, people = _reasoner_for(config), PeopleDirectory(edits)
    try:
        with closing(RecordStore(record)) as records:
            photos = list(filter(None, map(records.get, ids)))
        return {
            photo.record.id: built_photo([reasoner.derive(*frame, people) for frame in photo.frames], photo.corrections)
            for photo in photos
        }
    except TriptychError:
        return {}


@lru_cache(maxsize=1)
def _reasoner_for(config: UserConfig) -> Reasoner:
    return Reasoner(knowledge_of(config))
