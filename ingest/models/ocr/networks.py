"""RapidOCR's three networks, set up to stay offline and to run in the thread that calls them."""

from __future__ import annotations

import os
import threading
from functools import cache
from importlib.resources import files

import cv2
import numpy as np
from numpy.typing import NDArray

from ingest.models.ocr import thresholds
from ingest.models.ocr.lines import Corners

Pixels = NDArray[np.uint8]
"""Rows of blue, green and red."""

STRIDE = 32
_LINE_SHAPE = [3, 48, 96]
"""A line is padded to this width. RapidOCR's own 320 triples the cost of a short word."""
_LARGE_PIXELS = 300_000

# The detector takes 250 MB for each megapixel. In tiles it would take less, but it misses lines there.
_large_pictures = threading.Semaphore(max(1, (os.cpu_count() or 1) // 4))


class OcrNetworks:
    """Finds lines of text, tells which way up one is, and reads it. Safe to share between threads."""

    def __init__(self) -> None:
        import ingest.models.onnx_runtime  # noqa: F401 (before RapidOCR imports it)

        # isort: split
        from rapidocr import RapidOCR
        from rapidocr.ch_ppocr_cls import TextClassifier
        from rapidocr.ch_ppocr_det import TextDetector
        from rapidocr.ch_ppocr_rec import TextRecognizer

        cv2.setNumThreads(0)  # The ingest already has a thread for each core.
        config = RapidOCR(
            params={
                "Global.log_level": "error",
                "EngineConfig.onnxruntime.intra_op_num_threads": 1,
                "EngineConfig.onnxruntime.inter_op_num_threads": 1,
                "Det.limit_type": "max",
                "Det.limit_side_len": 1 << 16,  # The caller chooses the size.
                "Det.box_thresh": thresholds.LINE_FOUND,
                "Rec.rec_img_shape": _LINE_SHAPE,
            }
        ).cfg
        for part, file in thresholds.MODEL_FILES.items():
            # Given no path, RapidOCR would download a file that is missing or damaged.
            config[part].model_path = str(files("rapidocr") / "models" / file)
            config[part].engine_cfg = config.EngineConfig.onnxruntime
        config.Rec.font_path = None
        self._large_detector = TextDetector(config.Det)
        self._classifier = TextClassifier(config.Cls)
        self._recogniser = TextRecognizer(config.Rec)
        config.Det.engine_cfg.enable_cpu_mem_arena = True  # A tenth faster, but it never gives memory back.
        self._detector = TextDetector(config.Det)
        for detector in self._detector, self._large_detector:
            detector.mean = detector.std = np.float32(0.5)  # Given as lists, they make it work in float64.

    def find_lines(self, pixels: Pixels) -> list[Corners]:
        """Each side of the picture must be a multiple of `STRIDE`."""
        if pixels.shape[0] * pixels.shape[1] < _LARGE_PIXELS:
            boxes = self._detector(pixels).boxes
        else:
            with _large_pictures:
                boxes = self._large_detector(pixels).boxes
        return [] if boxes is None else list(boxes.astype(np.float32))

    def cut_out(self, pixels: Pixels, corners: Corners) -> Pixels:
        """A line, made level."""
        from rapidocr.utils.process_img import get_rotate_crop_image

        return get_rotate_crop_image(pixels, corners)

    def upside_down(self, line: Pixels) -> float:
        """The probability that it is."""
        label, score = next(iter(self._classifier(line).cls_res or ()))
        return float(score if label == "180" else 1 - score)

    def read(self, line: Pixels) -> tuple[str, float]:
        """The text, and the mean probability of its characters."""
        from rapidocr.ch_ppocr_rec import TextRecInput

        found = self._recogniser(TextRecInput(line))
        return " ".join("".join(found.txts or ()).split()), float(found.scores[0])


@cache
def loaded_networks() -> OcrNetworks:
    """Kept for the next ingest in this process."""
    return OcrNetworks()
