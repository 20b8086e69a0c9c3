"""Runs jobs on a Ray cluster, with Ray Data. The driver stays the one writer."""

from __future__ import annotations

import importlib.util
import logging
import math
import os
import pickle
import queue
import sys
import threading
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any, NamedTuple

from ingest.models.options import ModelOptions
from ingest.stages.stage import Stage
from ingest.threads import Heartbeat
from ingest.workers.job import Job, Outcome
from ingest.workers.local import LocalWorkers
from ontology.errors import TriptychError

_CORES_AN_ACTOR = {False: 4, True: 8}
_PHOTOS_A_CORE = {False: 4, True: 16}
"""Both by whether the actor has a GPU."""
_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_BACKEND_LOG_LEVEL": "fatal",
    "RAY_DATA_DISABLE_PROGRESS_BARS": "1",
}


class Shares(NamedTuple):
    """How many actors a cluster has room for, and the cores and GPUs of each."""

    actors: int
    cores: int
    gpus: int


def shares_of(nodes: list[dict[str, float]], device: str) -> Shares:
    """One actor for each GPU or, without any, for each few cores. `nodes` holds each node's resources."""
    with_gpu = [node for node in nodes if node.get("GPU", 0) >= 1] if device in ("auto", "cuda") else []
    if with_gpu:
        cores = min(_CORES_AN_ACTOR[True], *(int(node.get("CPU", 0) // node["GPU"]) for node in with_gpu))
        return Shares(sum(int(node["GPU"]) for node in with_gpu), cores, 1)
    sizes = [int(node["CPU"]) for node in nodes if node.get("CPU", 0) >= 1]
    if device == "cuda" or not sizes:
        raise TriptychError(f"The Ray cluster has no node with a {'GPU' if device == 'cuda' else 'CPU'} to offer.")
    cores = min(_CORES_AN_ACTOR[False], *sizes)
    return Shares(sum(size // cores for size in sizes), cores, 0)


class Cluster:
    """Sends the jobs that need a model to the cluster, and runs the others here."""

    def __init__(self, address: str, stages: Sequence[Stage], models: ModelOptions) -> None:
        if importlib.util.find_spec("ray") is None:
            raise TriptychError('--ray needs Ray. Install it with: pip install "triptych[ray]"')
        if address == "local" or "://" in address:
            raise TriptychError("Give --ray the HOST:PORT of a running cluster, or auto, on one of its nodes.")
        self._address, self._stages, self._models = address, stages, models

    def __call__(self, jobs: Iterable[Job], heartbeat: Heartbeat) -> Generator[list[Outcome], None, None]:
        with_models = {stage.name for stage in self._stages if stage.uses_models}
        listed: list[Job] = []

        def light_jobs() -> Iterator[Job]:
            for job in jobs:
                if with_models.isdisjoint(job.stages):
                    yield job
                else:
                    listed.append(job._replace(decoded=None))

        yield from LocalWorkers(self._stages, self._models)(light_jobs(), heartbeat)
        if not listed:
            return
        # Ray prints news of a dead worker, which must not end up among the results.
        with redirect_stdout(sys.stderr), self._connected() as ray:
            shares = shares_of([node["Resources"] for node in ray.nodes() if node["Alive"]], self._models.device)
            self._models.store.announce(f"Analysing on Ray at {self._address}; actors: {shares.actors}.")
            try:
                for block in _with_heartbeat(self._dataset(ray, listed, shares), heartbeat):
                    outcomes = pickle.loads(block)
                    if isinstance(outcomes, str):
                        raise TriptychError(f"On a node of the Ray cluster: {outcomes}")
                    yield outcomes
            except ray.exceptions.RayError as error:
                raise TriptychError(f"The Ray cluster failed. What was finished is saved.\n{error}") from error

    def _dataset(self, ray: Any, jobs: list[Job], shares: Shares) -> Iterator[bytes]:
        size = max(1, shares.cores) * _PHOTOS_A_CORE[bool(shares.gpus)]
        # Pickled, since Arrow cannot hold a path that is not UTF-8.
        rows = [{"jobs": pickle.dumps(jobs[start : start + size])} for start in range(0, len(jobs), size)]
        device = self._models.device if shares.gpus else "cpu"
        models = self._models.for_another_process(device)
        # Ray Data starts a dead actor again, and gives it the rows that were lost.
        dataset = ray.data.from_items(rows, override_num_blocks=len(rows)).map(
            _Actor,
            fn_constructor_args=(self._stages, models, [stage.version for stage in self._stages]),
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=min(shares.actors, math.ceil(len(jobs) / size))),
            num_cpus=shares.cores,
            num_gpus=shares.gpus,
        )
        for batch in dataset.iter_batches(batch_size=None, prefetch_batches=0, batch_format="pyarrow"):
            yield from batch["outcomes"].to_pylist()

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        os.environ.update(_SETTINGS)
        import ray
        import ray.data

        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        if ray.is_initialized():  # By a program that uses the Python API, and it is that program's to end.
            yield ray
            return
        try:
            ray.init(self._address, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, ValueError, RuntimeError) as error:
            raise TriptychError(f"Could not join a Ray cluster at {self._address}: {error}") from error
        try:
            yield ray
        finally:
            ray.shutdown()


class _Actor:
    def __init__(self, stages: Sequence[Stage], models: ModelOptions, versions: list[str]) -> None:
        self._stages, self._versions = stages, versions
        self._workers = LocalWorkers(stages, models, in_cluster=True)

    def __call__(self, row: dict[str, bytes]) -> dict[str, bytes]:
        try:
            return {"outcomes": pickle.dumps(self._work_on(pickle.loads(row["jobs"])))}
        except TriptychError as error:  # Raised, it would reach the user inside Ray's traceback.
            return {"outcomes": pickle.dumps(str(error))}

    def _work_on(self, jobs: list[Job]) -> list[Outcome]:
        # Not in the constructor, where Ray would answer an error by starting the actor again.
        if [stage.version for stage in self._stages] != self._versions:
            raise TriptychError("It has another release of Triptych. Install the same one on every node.")
        return [outcome for batch in self._workers(jobs, lambda: None) for outcome in batch]


def _with_heartbeat(blocks: Iterator[bytes], heartbeat: Heartbeat) -> Iterator[bytes]:
    """Ray's iterator blocks, so it gets a thread, and a daemon one so that Ctrl-C need not wait for the cluster."""
    arrived: queue.Queue[bytes | BaseException | None] = queue.Queue(maxsize=4)

    def receive() -> None:
        try:
            for block in blocks:
                arrived.put(block)
            arrived.put(None)
        except BaseException as error:
            arrived.put(error)

    threading.Thread(target=receive, name="ray-results", daemon=True).start()
    while True:
        heartbeat()
        try:
            item = arrived.get(timeout=0.25)
        except queue.Empty:
            continue
        if item is None:
            return
        if isinstance(item, BaseException):
            raise item
        yield item
