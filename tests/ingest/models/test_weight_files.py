"""Weights are loaded only for the labels that they were trained for."""

import pytest
import torch

from ingest.models.weight_files import label_lists, load_labelled
from ontology.errors import TriptychError
from training.fitting import save_weights, write_weights


def test_what_training_saves_is_loaded(tmp_path):
    model = torch.nn.Linear(3, 2).half().float()
    save_weights(model, tmp_path / "weights")
    assert torch.equal(load_labelled(torch.nn.Linear(3, 2), tmp_path / "weights").weight, model.weight)


@pytest.mark.parametrize(
    ("kind", "change", "named"),
    [
        ("classes", lambda names: sorted({*names, "Hound"} - {"Dog"}), "Dog, Hound"),
        ("predicates", lambda names: names[::-1], "their order"),
    ],
)
def test_other_labels_of_the_same_number_are_refused(tmp_path, kind, change, named):
    model = torch.nn.Linear(3, 2)
    write_weights(tmp_path / "weights", model.state_dict(), label_lists() | {kind: change(label_lists()[kind])})
    with pytest.raises(TriptychError, match=rf"trained for other {kind} .*\({named}\)"):
        load_labelled(model, tmp_path / "weights")
