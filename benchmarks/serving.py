"""How soon the app answers after it starts, and how it serves sixteen clients while its library is written to.

python -m benchmarks.serving SYNTHETIC_LIBRARY PHOTOS

It works on a copy of the library. First a real `ingest` of PHOTOS runs beside the clients. Then a writer publishes as
fast as it can, so that far more searches meet a change of snapshot.
"""

from __future__ import annotations

import argparse
import itertools
import json
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import psutil

from benchmarks.sentences import PAGE, sentences
from benchmarks.synthetic_library import scratch_copy
from benchmarks.synthetic_photos import SyntheticPhotos
from benchmarks.timing import spread
from kg.writer import Writer

CLIENTS = 16
_WRITING_SECONDS = 30
_TRIPTYCH = (sys.executable, "-u", "-m", "triptych")


def _get(address: str, path: str, **parameters: object) -> bytes:
    with build_opener(ProxyHandler({})).open(f"{address}{path}?{urlencode(parameters)}", timeout=120) as reply:
        return reply.read()


@contextmanager
def serving(root: Path) -> Iterator[str]:
    command = [*_TRIPTYCH, "serve", "--library", str(root), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            announced = re.search(r"http://\S+/", server.stdout.readline() if server.stdout else "")
            if not announced:
                raise SystemExit("The server did not start.")
            yield announced[0]
        finally:
            server.terminate()


@contextmanager
def _clients(address: str, title: str) -> Iterator[None]:
    """Each searches and opens the first result, again and again, with no pause."""
    done, errors, times, sizes = threading.Event(), list[str](), list[float](), set[int]()

    def browse(client: int) -> None:
        for _, text in itertools.cycle(sentences(100, seed=100 + client)):
            last, start = done.is_set(), time.perf_counter()
            try:
                found = json.loads(_get(address, "api/search", q=text, limit=PAGE, facets=1))
                times.append(1000 * (time.perf_counter() - start))
                sizes.add(found["photos"])
                _get(address, f"api/photos/{found['results'][0]['id']}")
            except OSError as error:
                errors.append(f"{text}: {error}")
            if last:
                return

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(browse, client) for client in range(CLIENTS)]
        try:
            yield
        finally:
            done.set()
        for client in clients:
            client.result()
    print(f"{CLIENTS} clients beside {title}: {len(errors)} errors")
    print(f"  they saw {max(sizes) - min(sizes)} photos arrive, in {len(sizes) - 1} steps")
    print(f"  searches, text encoding included: {spread(times)}", *errors[:5], sep="\n  ")


def _write_hastily(root: Path) -> None:
    with Writer(root) as writer:
        deadline = time.monotonic() + _WRITING_SECONDS
        scenes = map(SyntheticPhotos().scene, itertools.count(writer.records.count()))
        while time.monotonic() < deadline:
            writer.put(itertools.islice(scenes, 50))
            writer.publish()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("photos", type=Path)
    options = parser.parse_args()
    with scratch_copy(options.library) as root:
        start = time.perf_counter()
        with serving(root) as address:
            _get(address, "")
            print(f"From starting the app to its page: {time.perf_counter() - start:.2f} s")
            _get(address, "api/search", q="", limit=PAGE, facets=1)
            print(f"  to its photos and facets: {time.perf_counter() - start:.2f} s")
            _get(address, "api/search", q="a dog")
            print(f"  to the first sentence, which waits for the text model: {time.perf_counter() - start:.2f} s")
            for _, text in sentences(7, seed=1):
                _get(address, "api/search", q=text, limit=PAGE, facets=1)
            resident = sum(child.memory_info().rss for child in psutil.Process().children())
            print(f"The app's resident memory after a few sentences: {resident / 1e6:,.0f} MB")
            with _clients(address, "an ingest"):
                subprocess.run(
                    [*_TRIPTYCH, "ingest", options.photos, "--library", root], check=True, capture_output=True
                )
            with _clients(address, "a hasty writer"):
                _write_hastily(root)


if __name__ == "__main__":
    main()
