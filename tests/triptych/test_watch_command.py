import json
import shutil
import signal
import subprocess
import sys
import threading
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import psutil
import pytest

from ingest.watch import watcher
from kg.writer import Writer
from tests.ingest.pictures import bag, write, xmp
from triptych import Library, TriptychError

PATIENCE = 180


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture
def ingests():
    """Lists the children that this test started and that hold the models."""
    earlier = set(psutil.Process().children())
    return lambda: [
        child
        for child in set(psutil.Process().children()) - earlier
        if "kg.child_process" in child.cmdline() and child.memory_info().rss > 400 << 20
    ]


def test_it_keeps_up_lets_others_write_and_frees_the_models(folder, sample_photos, ingests, monkeypatch):
    summaries, said, stop = SimpleQueue(), [], threading.Event()
    library = Library(folder / "library", announce=said.append)

    def next_with(field):
        while not getattr(summary := summaries.get(timeout=PATIENCE), field):
            assert not summary.warnings
        return summary

    with library, ThreadPoolExecutor() as pool:
        watching = pool.submit(library.watch, folder, stop=stop, on_summary=summaries.put)
        try:
            assert summaries.get(timeout=PATIENCE).added == 0
            with Writer(library.path):
                cat = shutil.copy(sample_photos / "cat.jpg", folder)
                until(lambda: any("Waiting for another command" in line for line in said))
            assert next_with("added").added == 1
            assert [hit.path for hit in library.search("cat").results if hit.match] == [cat]
            photo = library.photo_id(cat)
            library.correct(photo, "set-date", taken="1998-07")

            (child,) = ingests()
            monkeypatch.setattr(watcher, "IDLE_SECONDS", 0)
            until(lambda: not child.is_running())
            monkeypatch.setattr(watcher, "IDLE_SECONDS", 30)

            (folder / "pets").mkdir()
            moved = shutil.move(cat, folder / "pets" / "Tom.jpg")
            next_with("updated")
            write(moved.with_suffix(".xmp"), xmp(elements=bag("dc:subject", "tabby")))
            next_with("updated")
            assert library.photo_id(moved) == photo and len(library.corrections(photo)) == 1
            assert library.search("keyword:tabby").total == library.status()["photos"] == 1
            assert not ingests()
        finally:
            stop.set()
        watching.result()


def test_bad_settings_end_it_before_a_library_is_made(folder, tmp_path):
    library = Library(tmp_path / "library")
    for settings, message in (
        ({"rescan": 0}, "at least 1"),
        ({"colour": 1}, "no setting"),
        ({"device": "x"}, "no device"),
    ):
        with pytest.raises(TriptychError, match=message):
            library.watch(folder, **settings)
    assert not library.path.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_the_command_serves_prints_json_lines_and_ends_on_sigterm(folder):
    command = [sys.executable, "-m", "triptych", "ingest", folder, "--watch", "--serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line for line in process.stderr if line.startswith("Serving at")).split()[-1]
            with urllib.request.urlopen(address) as page:
                assert page.status == 200
            assert json.loads(process.stdout.readline())["added"] == 0
            notes = write(folder / "notes.txt", "no photo")
            assert json.loads(process.stdout.readline())["skipped"] == {str(notes): "not a photo"}
            children = psutil.Process(process.pid).children()
            process.send_signal(signal.SIGTERM)
            assert process.wait(PATIENCE) == 0
            assert not psutil.wait_procs(children, PATIENCE)[1]
        finally:
            process.kill()
