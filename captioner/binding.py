"""Equation 6: a triplet as one tensor, with each filler bound to the role that it plays."""

from __future__ import annotations

import torch
from torch import Tensor

_HADAMARD = torch.tensor([[1.0, 1, 1, 1], [1, -1, 1, -1], [1, 1, -1, -1], [1, -1, -1, 1]])
ROLES = (_HADAMARD / _HADAMARD.norm(dim=0))[:, 1:].T
"""r_1, r_2 and r_3, for subject, predicate and object: (3, 4), orthonormal."""


def bind(fillers: Tensor) -> Tensor:
    """s_i = S_s r_1^T + S_p r_2^T + S_o r_3^T: (..., 3, width) to (..., width, 4)."""
    return fillers.transpose(-1, -2) @ ROLES.to(fillers)
