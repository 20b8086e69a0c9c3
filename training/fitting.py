"""The loop that every model here is trained with, and how weights are saved."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save
from torch import Tensor, nn

from ingest.models.weight_files import label_lists
from kg.atomic_files import replacing


def fit(
    parameters: Iterable[Any],
    loss: Callable[[Tensor], Tensor],
    examples: int,
    *,
    epochs: int,
    batch: int,
    rate: float,
    decay: float = 0.0,
) -> None:
    """AdamW under a one-cycle schedule. `loss` is given the positions of a batch's examples."""
    optimiser = torch.optim.AdamW(parameters, rate, weight_decay=decay, fused=True)
    steps = epochs * -(-examples // batch)
    rates = [group["lr"] for group in optimiser.param_groups]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, total_steps=steps, pct_start=0.15)
    for _ in range(epochs):
        for rows in torch.randperm(examples).split(batch):
            optimiser.zero_grad()
            loss(rows).backward()
            optimiser.step()
            schedule.step()


def fast_math() -> torch.autocast:
    """bf16 where the CPU has it."""
    return torch.autocast("cpu", torch.bfloat16, enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16")))


def save_weights(model: nn.Module, path: Path) -> None:
    """Writes a model whose rows stand for the built-in classes and predicates, with their names."""
    write_weights(path, model.state_dict(), label_lists())


def write_weights(path: Path, tensors: Mapping[str, Tensor], notes: Mapping[str, Any]) -> None:
    """Writes what `read_weights` reads, with floats in half precision."""
    stored = {
        name: (t.half() if t.is_floating_point() else t).detach().cpu().contiguous() for name, t in tensors.items()
    }
    with replacing(path) as file:
        file.write(save(stored, {"notes": json.dumps(notes)}))


def remembered(path: Path, compute: Callable[[], Any]) -> Any:
    """A slow step's result, from `path` where an earlier run left it."""
    if not path.exists():
        torch.save(compute(), path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
    return torch.load(path, weights_only=False)
