import importlib.util
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from huggingface_hub.constants import HF_HUB_CACHE
from PIL import Image

from ingest.workers.ray_cluster import Shares, shares_of
from kg.layout import Layout
from kg.storage.progress import read_progress
from tests.ingest.pictures import jpeg, write
from tests.videos import write_video
from triptych import Library, TriptychError

needs_ray = pytest.mark.skipif(importlib.util.find_spec("ray") is None, reason="needs the extra triptych[ray]")


def test_an_actor_for_each_gpu_or_share_of_cores():
    nodes = [{"CPU": 0}, {"CPU": 16}, {"CPU": 12, "GPU": 2}]
    assert shares_of(nodes, "auto") == Shares(actors=2, cores=6, gpus=1)
    assert shares_of(nodes, "cpu") == Shares(actors=7, cores=4, gpus=0)
    with pytest.raises(TriptychError, match="no node with a GPU"):
        shares_of(nodes[:2], "cuda")


@pytest.fixture
def cluster():
    """A real one-node cluster on loopback: its process, address, and the environment for a driver."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="ray") as home:  # Short, since Ray puts sockets in it.
        # Without this file a head node asks the clouds' metadata addresses where it runs, even with reporting off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        environment = os.environ | {
            "HOME": home,
            "HF_HUB_CACHE": HF_HUB_CACHE,
            "RAY_worker_niceness": "0",  # Or the tests that run beside this one starve the workers.
            "PYTHONPATH": str(Path(__file__).parents[3]),
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On any system, this keeps Ray to loopback.
        }
        options = "--head --block --disable-usage-stats --include-dashboard=false --node-ip-address=127.0.0.1"
        options += f" --num-cpus=1 --num-gpus=0 --object-store-memory=100000000 --port={port} --temp-dir={home}"
        head = psutil.Popen([sys.executable, "-m", "ray.scripts.scripts", "start", *options.split()], env=environment)
        try:
            while not Path(home, "ray_current_cluster").exists():
                assert head.poll() is None
                time.sleep(0.2)
            yield head, f"127.0.0.1:{port}", environment
        finally:
            started = [head, *head.children(recursive=True)] if head.poll() is None else []
            for process in started:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            psutil.wait_procs(started, timeout=5)


def actors_of(head):
    found = set()
    for process in head.children(recursive=True):
        with suppress(psutil.Error):
            if "MapWorker" in " ".join(process.cmdline()):
                found.add(process)
    return found


def graph(library):
    rows = library.sparql("SELECT * { GRAPH ?g { ?s ?p ?o } FILTER (STRSTARTS(STR(?g), 'urn:triptych:photo:')) }")
    return {tuple(row.values()) for row in rows}


@needs_ray
def test_the_graph_equals_a_local_runs_though_a_worker_is_killed(library, folder, sample_photos, tmp_path, cluster):
    for number, path in enumerate(sorted(sample_photos.iterdir()) * 2):
        write(folder / f"{number}.jpg", jpeg(Image.open(path)) + bytes([number]))
    write_video(
        folder / "slides.mp4", [Image.open(path).resize((320, 240)) for path in sorted(sample_photos.iterdir())[:2]]
    )
    write(folder / "broken.jpg", jpeg()[:400])
    library.ingest(folder)

    head, address, environment = cluster
    remote = tmp_path / "remote"
    command = [sys.executable, "-m", "triptych", "ingest", folder, "--library", remote, "--ray", address, "--json"]
    actors, killed = set(), False
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as driver:
        deadline = time.monotonic() + 600
        while driver.poll() is None:
            if time.monotonic() > deadline:
                driver.kill()
            actors |= actors_of(head)
            progress = read_progress(Layout(remote))
            if not killed and progress and progress.task == "ingest" and progress.done:
                [working] = actors
                working.kill()
                killed = True
            time.sleep(0.2)
        assert driver.returncode == 0
        summary = json.load(driver.stdout)

    assert len(actors) == 2, "a second worker should have taken over"
    assert (summary["added"], list(summary["skipped"])) == (13, [str(folder / "broken.jpg")])
    with Library(remote) as on_ray:
        assert graph(on_ray) == graph(library) != set()


@needs_ray
def test_ray_is_never_asked_to_start_a_cluster(library, folder):
    with pytest.raises(TriptychError, match="running cluster"):
        library.ingest(folder, ray="local")
