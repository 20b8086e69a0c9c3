"""Runs jobs in threads on this machine, with only a little work ahead of the writer."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from functools import cache, partial

from ingest.models.options import ModelOptions
from ingest.stages.stage import Concurrency, Stage
from ingest.threads import Heartbeat, in_threads
from ingest.workers.job import Job, Outcome, work_on
from ingest.workers.processes import WorkerProcesses

_WITHOUT_MODELS = Concurrency(threads=min(os.cpu_count() or 1, 8), batch_size=1)


class LocalWorkers:
    """Loads a stage when its first job comes, so a run that needs no model never imports torch."""

    def __init__(self, stages: Sequence[Stage], models: ModelOptions, *, in_cluster: bool = False) -> None:
        """`in_cluster` is for a Ray actor, which starts no processes and has no use for search's model files."""
        self._stages, self._in_cluster = stages, in_cluster
        # Stages that share a model would each announce it.
        self._models = replace(models, store=replace(models.store, announce=cache(models.store.announce)))
        self._loaded: dict[str, Concurrency | None] = {}

    def __call__(self, jobs: Iterable[Job], heartbeat: Heartbeat) -> Generator[list[Outcome], None, None]:
        jobs = iter(jobs)
        waiting = [job] if (job := next(jobs, None)) else []
        while waiting:
            concurrency = self._load(waiting[0].stages)
            batches = self._batches(waiting.pop(), jobs, concurrency.batch_size, waiting)
            threads = max(concurrency.threads, concurrency.processes)
            with self._work(concurrency) as work, closing(in_threads(work, batches, threads, heartbeat)) as results:
                for _, outcomes in results:
                    yield outcomes

    def _work(self, concurrency: Concurrency) -> AbstractContextManager[Callable[[Sequence[Job]], list[Outcome]]]:
        if concurrency.processes:
            return closing(WorkerProcesses(self._stages, self._models, concurrency))
        return nullcontext(partial(work_on, stages=self._stages, models=self._models))

    def _load(self, names: Sequence[str]) -> Concurrency:
        for stage in self._stages:
            if stage.name in names and stage.name not in self._loaded:
                if stage.uses_models and not self._in_cluster:
                    self._models.store.fetch_all()  # Search's files too, so that both then work offline.
                self._loaded[stage.name] = stage.load(self._models)
        wishes = [wish for wish in self._loaded.values() if wish] or [_WITHOUT_MODELS]
        threads, batch_sizes, processes = zip(*wishes, strict=True)
        return Concurrency(min(threads), max(batch_sizes), 0 if self._in_cluster else max(processes))

    def _batches(self, first: Job, jobs: Iterator[Job], size: int, waiting: list[Job]) -> Iterator[list[Job]]:
        """Up to the first job that has a stage which is not loaded yet. That one is left in `waiting`."""
        yield [first]  # Alone, so that there is soon something to see.
        batch: list[Job] = []
        for job in jobs:
            if not self._loaded.keys() >= set(job.stages):
                waiting.append(job)
                break
            batch.append(job)
            if len(batch) == size:
                yield batch
                batch = []
        if batch:
            yield batch
