"""Reads our own weight files: safetensors, with label lists and settings as JSON in the header's `notes`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, TypeVar

from safetensors import safe_open
from torch import Tensor, nn

from ingest.models.scene_graph.label_ids import label_ids
from ontology.errors import TriptychError

Model = TypeVar("Model", bound=nn.Module)


def read_weights(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The tensors, with floats widened to fp32, and the notes."""
    with safe_open(path, "pt") as file:
        stored = {name: file.get_tensor(name) for name in file.offset_keys()}
        notes = json.loads((file.metadata() or {}).get("notes", "{}"))
    return {name: tensor.float() if tensor.is_floating_point() else tensor for name, tensor in stored.items()}, notes


def label_lists() -> dict[str, list[str]]:
    """The notes of a model whose rows stand for the built-in classes and predicates, in this order."""
    return {"classes": list(label_ids().classes.names), "predicates": list(label_ids().predicates.names)}


def load_labelled(model: Model, path: Path) -> Model:
    """`model` with the file's weights, ready for inference. Weights that were trained for other labels are refused."""
    tensors, notes = read_weights(path)
    for kind, names in label_lists().items():
        if (trained := notes.get(kind, [])) != names:
            different = ", ".join(sorted(set(trained) ^ set(names))[:5]) or "their order"
            raise TriptychError(
                f"{path} was trained for other {kind} than the built-in ontology has ({different}). "
                "Install Triptych again or, if you changed its ontology, train the models again."
            )
    model.load_state_dict(tensors)
    return model.eval().requires_grad_(False)
