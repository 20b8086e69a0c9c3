import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from kg.priority import lower_this_thread
from tests.scenes import make_scene, write_library

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives a thread a priority of its own")


def niceness(thread=None):
    return os.getpriority(os.PRIO_PROCESS, thread or threading.get_native_id())


def test_a_thread_gives_way_and_its_caller_does_not():
    before = niceness()
    with ThreadPoolExecutor(1, initializer=lower_this_thread) as pool:
        assert pool.submit(niceness).result() == max(before, 10)
    assert niceness() == before


def test_the_threads_that_merge_the_store_give_way(tmp_path):
    write_library(tmp_path / "library", [make_scene("rex", ["Dog"])])
    tasks = [task for task in Path("/proc/self/task").iterdir() if "rocksdb:low" in (task / "comm").read_text()]
    assert tasks and all(niceness(int(task.name)) >= 10 for task in tasks)
