"""Trains the locator to spread its attention over the box that people drew for a phrase."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import torch
from torch import Tensor

from ingest.models.attributes.features import Patches
from ingest.models.attributes.garments import part_of
from ingest.models.attributes.network import ANYWHERE, PARTS, AttributeNetwork, box_shapes
from ingest.models.attributes.pixels import CELLS
from ingest.models.scene_graph import geometry
from training.attributes.labels import LabelledBox
from training.entities import Corners
from training.fitting import fast_math, fit

WHOLE_PHOTO = (0.0, 0.0, 1.0, 1.0)


def fit_locator(
    network: AttributeNetwork, patches: Mapping[str, Patches], labels: Mapping[str, Sequence[LabelledBox]]
) -> None:
    rows = {kind: row for row, kind in enumerate(network.labels.classes)}
    photos = []
    for key, boxes in labels.items():
        if tasks := [task for task in _tasks(boxes) if task[0] in rows]:
            kinds, places, within, targets = zip(*tasks, strict=True)
            queries = torch.tensor([rows[kind] for kind in kinds]), torch.tensor(within), torch.tensor(places)
            shapes = box_shapes(queries[1], patches[key].aspect)
            covers = torch.stack([_spread(target) for target in targets]) * geometry.cover(queries[1], CELLS, CELLS)
            photos.append((patches[key].tokens, *queries, shapes, covers / covers.sum(1, keepdim=True)))

    def loss(batch: Tensor) -> Tensor:
        tokens, *columns = zip(*(photos[row] for row in batch.tolist()), strict=True)
        owners = torch.arange(len(batch)).repeat_interleave(torch.tensor([len(each) for each in columns[0]]))
        kinds, boxes, places, shapes, targets = map(torch.cat, columns)
        stacked = torch.stack(tokens).float()
        with fast_math():
            keys = network.locator.key(stacked)
        attention: Tensor = network.locator(keys.float()[owners], network.class_texts[kinds], boxes, places, shapes)
        return -(targets * attention).sum(1).mean()

    locator = network.locator
    groups = [
        {"params": [*locator.key.parameters(), *locator.query.parameters()]},
        {"params": locator.position.parameters(), "lr": 0.02, "weight_decay": 0},
    ]
    fit(groups, loss, len(photos), epochs=4, batch=24, rate=3e-3, decay=0.3)


def _tasks(boxes: Sequence[LabelledBox]) -> Iterator[tuple[str, int, Corners, list[Corners]]]:
    """A class, its place, the box that it is looked for in, and the boxes that show it."""
    for kind in sorted({box.kind for box in boxes}):
        yield kind, ANYWHERE, WHOLE_PHOTO, [box.box for box in boxes if kind in box.kinds]
    for box in boxes:
        if box.wearer and (part := part_of(box.kind)):
            yield PARTS[part], list(PARTS).index(part), box.wearer, [box.box]


def _spread(boxes: Sequence[Corners]) -> Tensor:
    """Over the boxes, and three times as much over their middles, which hold less background."""
    outer = torch.tensor(boxes)
    inner = torch.lerp(outer, outer.roll(2, 1), 0.2)
    return (geometry.cover(outer, CELLS, CELLS) + 2 * geometry.cover(inner, CELLS, CELLS)).amax(0)
