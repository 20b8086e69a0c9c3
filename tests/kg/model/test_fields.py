from dataclasses import fields

import pytest

from kg.model.fields import FIELDS
from kg.model.metadata import Metadata
from ontology.closure import builtin_ontology
from ontology.namespaces import TR
from tests.scenes import details, make_scene

FROM_FILES = [field for field in FIELDS.values() if field.in_metadata]


def test_the_ontology_declares_every_field_and_metadata_holds_those_from_files():
    declared = {s for s, p, _ in builtin_ontology().stated if p == str(TR.structural)}
    assert {str(field.predicate) for field in FIELDS.values()} <= declared
    assert {field.name for field in FROM_FILES} <= {field.name for field in fields(Metadata)}


@pytest.mark.parametrize("field", FROM_FILES, ids=lambda field: field.name)
def test_a_row_is_enough_to_reach_the_graph_and_the_details(field):
    value = 4 if field.numeric else "Zanzibar"
    shown = details(make_scene(**{field.name: (value,) if field.many else value}))
    assert shown[field.name] == ([value] if field.many else value)
    assert [(fact["value"], fact["origin"]) for fact in shown["facts"] if fact["field"] == field.name] == [
        (str(value), "file")
    ]
