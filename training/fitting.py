"""The loop that every model here is trained with, and how weights are saved."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from torch import Tensor, nn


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
    state = model.state_dict()
    save_file({name: (t.half() if t.is_floating_point() else t).contiguous() for name, t in state.items()}, path)


def remembered(path: Path, compute: Callable[[], Any]) -> Any:
    """A slow step's result, from `path` where an earlier run left it."""
    if not path.exists():
        torch.save(compute(), path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
    return torch.load(path, weights_only=False)
