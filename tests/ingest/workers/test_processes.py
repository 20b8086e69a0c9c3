import logging
import os
import time
from functools import partial
from itertools import count

import psutil
import pytest
from PIL import Image

from ingest.models.options import ModelOptions
from ingest.models.pretrained import ModelStore
from ingest.stages.stage import Concurrency, Stage
from ingest.workers import processes
from ingest.workers.job import Job
from ingest.workers.local import LocalWorkers
from kg.model.photo import File


class WhereStage(Stage):
    """Says which process ran it."""

    name, version, uses_models = "where", "1", True

    def __init__(self, in_child):
        self.parent, self.in_child = os.getpid(), in_child

    def load(self, models):
        return Concurrency(threads=1, batch_size=2, processes=2)

    def run(self, photos, models):
        time.sleep(0.01)
        if os.getpid() != self.parent:
            self.in_child()
        return [os.getpid()] * len(photos)


def log():
    logging.getLogger("ingest.where").warning("seen in %s", "a child")


def out_of_memory():
    raise MemoryError


calls = count()


def hang_after_the_trial(marker):
    if next(calls):
        marker.touch()
        time.sleep(600)


def crash_on_the_third_call():
    if next(calls) == 2:
        os.abort()


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Feeds jobs until `enough` of the processes that ran them so far, and checks that none is lost or repeated."""
    monkeypatch.setattr(processes, "PHOTOS_BEFORE_START", 4)
    Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg")
    files = (File(str(tmp_path / "a.jpg"), 1, 1, "0"),)

    def run(in_child, enough, heartbeat=lambda: None):
        ran, sent, before = [], [], set(psutil.Process().children())
        deadline = time.monotonic() + 120

        def jobs():
            while not enough([pid for _, pid in ran]):
                assert time.monotonic() < deadline
                sent.append(str(len(sent)))
                yield Job(sent[-1], ("where",), files, files, (), None)

        workers = LocalWorkers([WhereStage(in_child)], ModelOptions(ModelStore(), "cpu"))
        for outcomes in workers(jobs(), heartbeat):
            ran += [(outcome.job.photo_id, outcome.values["where"]) for outcome in outcomes]
        assert [photo for photo, _ in ran] == sent
        assert set(psutil.Process().children()) <= before
        return [pid for _, pid in ran]

    return run


def test_a_long_run_moves_to_processes_whose_log_is_shown_here(run, caplog):
    pids = run(log, lambda pids: len(set(pids)) == 3)
    assert pids[0] == os.getpid()
    assert "seen in a child" in caplog.messages


def test_the_photos_of_a_process_that_crashes_are_run_elsewhere(run):
    pids = run(crash_on_the_third_call, lambda pids: len(set(pids)) == 3 and set(pids[-8:]) == {os.getpid()})
    assert len(pids) - pids.count(os.getpid()) == 4


def test_a_process_that_does_not_fit_gets_no_photos(run, caplog):
    caplog.set_level(logging.INFO, "ingest")
    pids = run(out_of_memory, lambda _: sum("stage failed" in message for message in caplog.messages) == 2)
    assert set(pids) == {os.getpid()}


def test_ctrl_c_does_not_wait_for_a_busy_process(run, tmp_path):
    def interrupt():
        if (tmp_path / "busy").exists():
            raise KeyboardInterrupt

    before = set(psutil.Process().children())
    with pytest.raises(KeyboardInterrupt):
        run(partial(hang_after_the_trial, tmp_path / "busy"), lambda _: False, interrupt)
    assert set(psutil.Process().children()) <= before
