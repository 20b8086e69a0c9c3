"""Pixels to an `Analysis`: both networks, then things, relations and a caption."""

from __future__ import annotations

import ctypes
import platform
from collections.abc import Callable, Sequence
from dataclasses import replace

import torch

from captioner.thresholds import THUMBNAIL_PIXELS
from ingest.models.backbones.backend_choice import choose_backend
from ingest.models.backbones.inputs import NetworkInputs
from ingest.models.backbones.networks import FeatureMaps, Networks
from ingest.models.caption.captioner import Captioner
from ingest.models.pretrained import ModelStore
from ingest.models.scene_graph.generator import SceneGraphGenerator
from ingest.models.scene_graph.result import SceneGraph
from ingest.models.versions import model_versions
from kg.model.analysis import Analysis

_MOST_WORKERS = 8


class Analyser:
    """Call `analyse` from `workers` threads at once, with `batch_size` photos each time."""

    def __init__(
        self, models: ModelStore, device: str = "auto", captioner: str | None = None, precision: str = "auto"
    ) -> None:
        self.backend = choose_backend(device, precision)
        self._versions = model_versions(captioner)
        self._networks = Networks(models, self.backend)
        self._generate = SceneGraphGenerator(models, self.backend)
        self._caption = Captioner(captioner, self.backend)
        self._on_cpu = self.backend.device.type == "cpu"
        # One photo on each core is faster than all cores on one batch.
        self.workers = min(_CORES, _MOST_WORKERS) if self.backend.device.type != "mps" else 1
        self._threads = max(1, _CORES // self.workers)
        self.batch_size = 4 if self._on_cpu else 16
        self._network_batch = 1 if self._on_cpu else self.batch_size
        _keep_freed_memory()

    def analyse(
        self, photos: Sequence[NetworkInputs], on_features: Callable[[int, FeatureMaps], None] = lambda *_: None
    ) -> list[Analysis]:
        """`on_features` is given each photo's position and what the backbones made of it."""
        torch.set_num_threads(self._threads)
        scene_graphs: list[SceneGraph] = []
        while len(scene_graphs) < len(photos):
            batch = photos[len(scene_graphs) : len(scene_graphs) + self._network_batch]
            try:
                features = self._networks(batch)
                for index, maps in enumerate(features, len(scene_graphs)):
                    on_features(index, maps)
                scene_graphs.extend([self._generate(maps) for maps in features])
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self._network_batch = len(batch) // 2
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
        size = self._network_batch
        return [t for i in range(0, len(photos), size) for t in self._networks.patch_tokens(photos[i : i + size])]


_CORES = torch.get_num_threads()


def _hedged(scene_graph: SceneGraph, photo: NetworkInputs) -> SceneGraph:
    """The models are as sure of a blurry thumbnail as of a photo, and more often wrong, so its caption says less."""
    if photo.pixels >= THUMBNAIL_PIXELS:
        return scene_graph
    return replace(scene_graph, things=tuple(replace(thing, score=thing.score / 2) for thing in scene_graph.things))


def _keep_freed_memory() -> None:
    # glibc hands each large tensor back to the kernel, and faulting it in again costs a tenth of the run.
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        libc = ctypes.CDLL(None)
        libc.mallopt(mmap_threshold, 32 << 20)
        libc.mallopt(trim_threshold, 128 << 20)
