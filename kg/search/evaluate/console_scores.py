"""The scores behind `tr:looksLike`, in the form that the console's child process is handed."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from kg.model.photo_graph import photo_iri
from kg.search.evaluate.look_scores import LookScorer
from kg.search.index.collections import as_ids
from kg.search.index.reader import IndexReader
from kg.sparql.looks import LookScores, LookText, TextScores


def console_scores(index: IndexReader, scorer: LookScorer, texts: Iterable[LookText], snapshot: Path) -> LookScores:
    ids, numbers = index.collections.ids, index.frames.numbers
    photos, frames = np.flatnonzero(numbers < 0), np.flatnonzero(numbers >= 0)
    photos = photos[ids[photos].argsort()]
    frame_iris = list(map(photo_iri, as_ids(ids[frames]), numbers[frames].tolist()))

    def scores_of(text: LookText) -> TextScores:
        whole, regions = scorer.scores(*text), scorer.of_regions(*text)
        return TextScores(
            array("f", whole[photos].astype(np.float32).tobytes()),
            dict(zip(frame_iris, whole[frames].tolist(), strict=True)),
            dict(zip(regions.iris, regions.score.tolist(), strict=True)),
        )

    return LookScores(str(snapshot), array("Q", ids[photos].tobytes()), {text: scores_of(text) for text in texts})
