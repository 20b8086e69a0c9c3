"""Pixels to an `Analysis`: both networks, then things, relations and a caption."""

from __future__ import annotations

import ctypes
import logging
import os
import platform
from collections.abc import Callable, Sequence
from dataclasses import replace

import psutil
import torch

from captioner.thresholds import THUMBNAIL_PIXELS
from ingest.models.attributes.describer import Describer
from ingest.models.attributes.network import load_network
from ingest.models.backbones.backend import Backend
from ingest.models.backbones.backend_choice import load_on_fastest
from ingest.models.backbones.inputs import NetworkInputs
from ingest.models.backbones.networks import FeatureMaps, Networks
from ingest.models.caption.captioner import Captioner
from ingest.models.pretrained import ModelStore
from ingest.models.scene_graph.generator import SceneGraphGenerator
from ingest.models.scene_graph.result import SceneGraph
from ingest.models.versions import attributes_version, model_versions
from kg.model.analysis import Analysis

_CORES = torch.get_num_threads()
_MOST_WORKERS = 8
_MOST_PROCESSES = 14
_BYTES_A_PROCESS = 3 << 30
_CAPTION_BATCH = 4
_log = logging.getLogger(__name__)


class Analyser:
    """The stages' models. Call `analyse` and `describe` from `workers` threads, in batches of `batch_size`."""

    def __init__(
        self, models: ModelStore, device: str = "auto", captioner: str | None = None, precision: str = "auto"
    ) -> None:
        def load(backend: Backend) -> tuple[Networks, SceneGraphGenerator, Captioner]:
            return Networks(models, backend), SceneGraphGenerator(models, backend), Captioner(captioner, backend)

        keep_freed_memory()
        self._networks, self._generate, self._caption = load_on_fastest(load, device, precision)
        self.backend = self._networks.backend
        self.describe = Describer(load_network(), self._generate.pool, attributes_version())
        self._versions = model_versions(captioner)
        self.workers = min(_CORES, _MOST_WORKERS)
        self._threads = max(1, _CORES // self.workers) if self.backend.device.type == "cpu" else 1
        self.processes = _processes(self.backend)
        self.batch_size = max(self._networks.batch_size, _CAPTION_BATCH)
        _log.debug("Loaded %s on %s, for %d threads", self._versions, self.backend, self.workers)

    def analyse(
        self, photos: Sequence[NetworkInputs], on_features: Callable[[int, FeatureMaps], None] = lambda *_: None
    ) -> list[Analysis]:
        """`on_features` is given each photo's position and what the backbones made of it."""
        torch.set_num_threads(self._threads)
        scene_graphs = []
        for index, maps in enumerate(self._networks(photos)):
            on_features(index, maps)
            scene_graphs.append(self._generate(maps))
        captions = self._caption([_hedged(*pair) for pair in zip(scene_graphs, photos, strict=True)])
        return [
            Analysis(
                things=scene_graph.things,
                relations=scene_graph.relations + scene_graph.contradictions,
                hints=scene_graph.hints,
                caption=caption,
                embedding=scene_graph.embedding.numpy().astype("<f2").tobytes(),
                models=self._versions,
            )
            for scene_graph, caption in zip(scene_graphs, captions, strict=True)
        ]

    def patch_tokens(self, photos: Sequence[NetworkInputs]) -> list[torch.Tensor]:
        """SigLIP 2's alone, as `analyse` would compute them."""
        torch.set_num_threads(self._threads)
        return self._networks.patch_tokens(photos)


def _processes(backend: Backend) -> int:
    """As many as the cores and both memories have room for. A CPU needs none: its threads wait on the networks."""
    if backend.device.type != "cuda":
        return 0
    spare_cores = (os.cpu_count() or 1) - 2
    memories = psutil.virtual_memory().available, torch.cuda.mem_get_info()[0]
    count = min(spare_cores, _MOST_PROCESSES, min(memories) // _BYTES_A_PROCESS)
    return count if count > 1 else 0


def _hedged(scene_graph: SceneGraph, photo: NetworkInputs) -> SceneGraph:
    """The models are as sure of a blurry thumbnail as of a photo, and more often wrong, so its caption says less."""
    if photo.pixels >= THUMBNAIL_PIXELS:
        return scene_graph
    return replace(scene_graph, things=tuple(replace(thing, score=thing.score / 2) for thing in scene_graph.things))


def keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, and faulting it in again costs a tenth of the run."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        libc = ctypes.CDLL(None)
        libc.mallopt(mmap_threshold, 32 << 20)
        libc.mallopt(trim_threshold, 128 << 20)
