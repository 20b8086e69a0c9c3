"""Worker processes that share one GPU. In threads, the Python around the networks would keep it waiting."""

from __future__ import annotations

import logging
import os
import threading
from collections.abc import Sequence
from logging.handlers import QueueHandler
from queue import SimpleQueue

from ingest.models.options import ModelOptions
from ingest.stages.stage import Concurrency, Stage
from ingest.threads import is_abandoned
from ingest.workers.job import Job, Outcome, work_on
from kg.child_process import ChildProcess, ChildStopped

PHOTOS_BEFORE_START = 200
"""A smaller ingest would be over before the processes had loaded the models."""

_log = logging.getLogger(__name__)


class WorkerProcesses:
    """Runs batches from many threads, each in a free process. While there is none, they run in this one."""

    def __init__(self, stages: Sequence[Stage], models: ModelOptions, concurrency: Concurrency) -> None:
        self._stages, self._models, self._concurrency = stages, models, concurrency
        self._changed = threading.Condition()
        self._free: list[ChildProcess] = []
        self._alive = self._busy_here = self._photos = 0
        self._closed = False
        self._starters: list[threading.Thread] = []

    def __call__(self, jobs: Sequence[Job]) -> list[Outcome]:
        while child := self._take():
            try:
                outcomes = self._call(child, jobs)
            except ChildStopped as stopped:
                self._retire(child)
                if stopped.reason == "cancelled":
                    raise
                _log.info("A worker process crashed. Another takes its photos.")
            except BaseException:
                self._retire(child)
                raise
            else:
                self._give_back(child)
                return outcomes
        try:
            outcomes = work_on(jobs, self._stages, self._models)
        finally:
            with self._changed:
                self._busy_here -= 1
                self._changed.notify_all()
        self._start_when_due(outcomes)
        return outcomes

    def close(self) -> None:
        """Call it once no batch is running."""
        self._closed = True
        for starter in self._starters:
            starter.join()
        for child in self._free:
            child.close()

    def _start_when_due(self, outcomes: Sequence[Outcome]) -> None:
        with_models = {stage.name for stage in self._stages if stage.uses_models}
        analysed = [outcome.job for outcome in outcomes if with_models & outcome.values.keys() and not outcome.failures]
        with self._changed:
            self._photos += len(analysed)
            if self._photos > PHOTOS_BEFORE_START and not self._starters:
                for _ in range(self._concurrency.processes):
                    self._starters.append(threading.Thread(target=self._start, args=(analysed[0],)))
                    self._starters[-1].start()

    def _start(self, trial: Job) -> None:
        """A process counts once it has repeated a job that worked here, since the first is slow and may not fit."""
        child = ChildProcess()
        try:
            works = not any(outcome.failures for outcome in self._call(child, [trial]))
        except Exception:
            _log.info("A worker process did not start", exc_info=True)
            works = False
        if not works:
            return child.close()
        with self._changed:
            self._alive += 1
        self._give_back(child)

    def _call(self, child: ChildProcess, jobs: Sequence[Job]) -> list[Outcome]:
        # The device is named, so that a process which finds the GPU full does not carry on with the CPU.
        device = "cuda" if self._models.device == "auto" else self._models.device
        models = self._models.for_another_process(device)
        level = _log.getEffectiveLevel()
        outcomes, records = child.call(_work_in_child, jobs, self._stages, models, level, cancel=self._is_unwanted)
        for record in records:
            logging.getLogger(record.name).handle(record)
        return outcomes

    def _is_unwanted(self) -> bool:
        return self._closed or is_abandoned()

    def _take(self) -> ChildProcess | None:
        threads = self._concurrency.threads
        with self._changed:
            self._changed.wait_for(lambda: self._free or (not self._alive and self._busy_here < threads))
            if self._free:
                return self._free.pop()
            self._busy_here += 1
            return None

    def _give_back(self, child: ChildProcess) -> None:
        with self._changed:
            self._free.append(child)
            self._changed.notify_all()

    def _retire(self, child: ChildProcess) -> None:
        child.close()
        with self._changed:
            self._alive -= 1
            self._changed.notify_all()


def _work_in_child(
    jobs: Sequence[Job], stages: Sequence[Stage], models: ModelOptions, level: int
) -> tuple[list[Outcome], list[logging.LogRecord]]:
    """The outcomes, and what was logged meanwhile."""
    os.environ["OMP_NUM_THREADS"] = "1"  # Before torch is imported. The other cores have processes of their own.
    records: SimpleQueue[logging.LogRecord] = SimpleQueue()
    logger = logging.getLogger("ingest")
    logger.setLevel(level)
    logger.handlers = [QueueHandler(records)]
    for stage in stages:
        if any(stage.name in job.stages for job in jobs):
            stage.load(models)
    return work_on(jobs, stages, models), [records.get() for _ in range(records.qsize())]
