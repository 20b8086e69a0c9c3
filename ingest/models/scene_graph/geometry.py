"""Box arithmetic. Boxes here are left, top, right and bottom, as fractions of the photo."""

from __future__ import annotations

import torch
from torch import Tensor

WHOLE_PHOTO = torch.tensor([0.0, 0.0, 1.0, 1.0])
PAIR_FEATURES = 38
TOUCHING, CLOSENESS = 30, 34
"""Positions among the pair features."""


def from_centres(boxes: Tensor) -> Tensor:
    centre, size = boxes[..., :2], boxes[..., 2:]
    return torch.cat([centre - size / 2, centre + size / 2], -1).clamp(0, 1)


def area(boxes: Tensor) -> Tensor:
    return (boxes[..., 2:] - boxes[..., :2]).clamp_min(0).prod(-1)


def intersection(a: Tensor, b: Tensor) -> Tensor:
    return area(torch.cat([torch.maximum(a[..., :2], b[..., :2]), torch.minimum(a[..., 2:], b[..., 2:])], -1))


def union_box(a: Tensor, b: Tensor) -> Tensor:
    return torch.cat([torch.minimum(a[..., :2], b[..., :2]), torch.maximum(a[..., 2:], b[..., 2:])], -1)


def iou(a: Tensor, b: Tensor) -> Tensor:
    shared = intersection(a, b)
    return shared / (area(a) + area(b) - shared).clamp_min(1e-9)


def cover(boxes: Tensor, rows: int, columns: int) -> Tensor:
    """How much of each cell of a grid each box covers: (boxes, rows * columns)."""

    def along(start: Tensor, end: Tensor, count: int) -> Tensor:
        cells = torch.arange(count, device=boxes.device)
        return (torch.minimum(end[:, None] * count, cells + 1) - torch.maximum(start[:, None] * count, cells)).clamp(0)

    down, across = along(boxes[:, 1], boxes[:, 3], rows), along(boxes[:, 0], boxes[:, 2], columns)
    return (down[:, :, None] * across[:, None]).flatten(1) + 1e-12


def pair_geometry(boxes: Tensor, kinds: Tensor, aspect: float, weights: Tensor | None = None) -> Tensor:
    """(subjects, objects, PAIR_FEATURES) for every ordered pair. Mirroring the photo changes none of them.

    `weights` says how sure each box is, so that a doubtful one does not count as a rival.
    """
    count = len(boxes)
    if count < 2:
        return torch.zeros(count, count, PAIR_FEATURES)
    scale = torch.tensor([aspect**0.5, aspect**-0.5])
    size = ((boxes[:, 2:] - boxes[:, :2]) * scale).clamp_min(0.004)
    centre = (boxes[:, :2] + boxes[:, 2:]) / 2 * scale
    s, o = boxes[:, None], boxes[None]
    s_size, o_size = size[:, None], size[None]
    offset = centre[None] - centre[:, None]
    across, down = offset[..., 0].abs(), offset[..., 1]
    reach = s_size.prod(-1).sqrt()
    gap = (offset.abs() - (s_size + o_size) / 2).clamp_min(0).norm(dim=-1)
    shared, areas = intersection(s, o), area(boxes).clamp_min(1e-6)
    closeness = -((gap + 0.3 * offset.norm(dim=-1)) / reach).log1p()

    # Of several people, the nearest one holds the cup; of several cups, a person holds the nearest.
    sure = torch.ones(count, dtype=torch.bool) if weights is None else weights >= 0.5
    rivals = (kinds[:, None] == kinds[None]) & ~torch.eye(count, dtype=torch.bool) & sure[None]
    apart = closeness.masked_fill(torch.eye(count, dtype=torch.bool), -9)
    rival_subject = torch.where(rivals[:, :, None], apart[None], -9).amax(1)
    rival_object = torch.where(rivals[None], apart[:, None], -9).amax(2)
    prominence = (areas / torch.maximum(areas, (rivals * areas[None]).amax(1))).sqrt()
    alone = torch.stack(
        [
            *(size.log().T / 2 + 0.7),
            (size[:, 0] / size[:, 1]).log(),
            boxes[:, 1],
            boxes[:, 3],
            (boxes[:, 0] + boxes[:, 2] - 1).abs(),
            (boxes[:, 3] > 0.98).float(),
            prominence,
            rivals.sum(1).log1p() / 2,
        ],
        -1,
    )
    stretch = scale[1]
    ratios = [
        across / s_size[..., 0],
        down / s_size[..., 1],
        across / o_size[..., 0],
        down / o_size[..., 1],
        (o[..., 1] - s[..., 1]) * stretch / s_size[..., 1],
        (o[..., 3] - s[..., 3]) * stretch / s_size[..., 1],
        (o[..., 1] - s[..., 3]) * stretch / s_size[..., 1],
        (s[..., 3] - o[..., 3]) * stretch / o_size[..., 1],
        (across + o_size[..., 0] / 2) / s_size[..., 0],
        3 * gap / reach,
    ]
    together = [
        *((2 * ratio).asinh() for ratio in ratios),
        *(o_size / s_size).log().unbind(-1),
        (gap == 0).float(),
        2 * iou(s, o),
        shared / areas[:, None],
        shared / areas[None],
        closeness,
        (3 * (closeness - rival_subject)).tanh(),
        (3 * (closeness - rival_object)).tanh(),
        2 * down,
    ]
    sides = alone[:, None].expand(-1, count, -1), alone[None].expand(count, -1, -1)
    return torch.cat([*sides, torch.stack(together, -1)], -1)
