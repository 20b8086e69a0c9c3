"""Finds the near-duplicates of photos that have not been compared yet. It reads no photo's file, and runs no model."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import simsimd
from numpy.typing import NDArray

from ingest.pictures.edits import Likeness
from ingest.pictures.near_duplicates import Candidate, are_near_duplicates
from kg.model.stacks import Duplicates, Quality
from kg.search.index import signatures
from kg.storage.indexer import Indexer
from kg.storage.record_store import RecordStore
from kg.writer import Writer

COMPARED, VERSION = "compared", "1"
"""A photo's result of this name and version says that it was compared. It goes when the photo's picture changes."""

_NEIGHBOURS = 3
"""The most photos that one is compared with, which bounds its cost. A longer burst is joined link by link."""
_MOST_BITS = 200
"""Of 768, in which a neighbour's signature may differ."""
_BATCH = 32
_MOST_THREADS = 8
_SAVE_SECONDS = 20

_Pairs = dict[tuple[str, str], tuple[Quality, Quality]]


def uncompared(records: RecordStore) -> list[str]:
    return records.without_result(COMPARED, VERSION)


def find_duplicates(
    writer: Writer,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    *,
    again: bool = False,
    stop: Callable[[], bool] = lambda: False,
) -> None:
    """`on_progress` is told how many photos are done, of how many. What is left at a `stop` waits for the next run."""
    if again:
        writer.records.put_empty_results(COMPARED, "", writer.records.ids())
    if not (due := uncompared(writer.records)):
        return
    ids, bits = writer.session.run(lambda indexer: signatures.load(indexer.catalogue.db))
    ids, bits, first = _due_last(ids, bits, set(due))
    done, pairs, saved = list(set(due) - set(ids)), _Pairs(), time.monotonic()
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
        for start in range(first, len(ids), _BATCH):
            on_progress(start - first, len(ids) - first)
            batch = range(start, min(start + _BATCH, len(ids)))
            for found in threads.map(partial(_pairs_of, writer, ids, bits), batch):
                pairs.update(found)
            done += ids[batch.start : batch.stop]
            if time.monotonic() - saved > _SAVE_SECONDS:
                _save(writer.records, done, pairs)
                done, pairs, saved = [], {}, time.monotonic()
            if stop():
                break
    _save(writer.records, done, pairs)
    writer.session.run(Indexer.catch_up)


def _due_last(ids: list[str], bits: NDArray[np.uint8], due: set[str]) -> tuple[list[str], NDArray[np.uint8], int]:
    """Each photo is compared with those before it, so each pair is tried once. The number is that of the first due."""
    is_due = np.fromiter((photo_id in due for photo_id in ids), bool, len(ids))
    order = np.argsort(is_due, kind="stable")
    return [ids[at] for at in order.tolist()], bits[order], int(np.count_nonzero(~is_due))


def _pairs_of(writer: Writer, ids: Sequence[str], bits: NDArray[np.uint8], at: int) -> _Pairs:
    neighbours = [ids[earlier] for earlier in _nearest_before(bits, at)]
    pairs = _Pairs()
    for _, photo in _candidates(writer, [ids[at]] if neighbours else []):
        for other_id, other in _candidates(writer, neighbours):
            if are_near_duplicates(other, photo):
                pairs[other_id, ids[at]] = other.quality, photo.quality
    return pairs


def _nearest_before(bits: NDArray[np.uint8], at: int) -> list[int]:
    if not at:
        return []
    distances = np.asarray(simsimd.cdist(bits[at : at + 1], bits[:at], "hamming", dtype="bin8"))[0]
    near = np.flatnonzero(distances <= _MOST_BITS)
    if len(near) > _NEIGHBOURS:
        near = near[np.argpartition(distances[near], _NEIGHBOURS)[:_NEIGHBOURS]]
    return sorted(near.tolist())


def _candidates(writer: Writer, photo_ids: Iterable[str]) -> Iterator[tuple[str, Candidate]]:
    for record in filter(None, map(writer.get, photo_ids)):
        yield record.id, Candidate(Likeness.stored(record, writer.layout), record.analysis)


def _save(records: RecordStore, done: Sequence[str], pairs: _Pairs) -> None:
    """The pairs that these photos had before were of earlier pictures."""
    with records.database.writing():
        old = records.collections.duplicates()
        kept = old.without(set(done))
        qualities = {photo: quality for pair, its in pairs.items() for photo, quality in zip(pair, its, strict=True)}
        if (new := Duplicates((*kept.pairs, *pairs), {**kept.qualities, **qualities})) != old:
            records.collections.put_duplicates(new)
        records.put_empty_results(COMPARED, VERSION, done)
