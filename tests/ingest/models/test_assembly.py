"""From the models' scores to a graph: one thing is one node, and nothing is guessed."""

import torch
from hypothesis import given
from hypothesis import strategies as st

from ingest.models.scene_graph.assembly import Scores, assemble
from ingest.models.scene_graph.candidates import CandidateThings, class_roles
from ingest.models.scene_graph.label_ids import label_ids
from ingest.models.scene_graph.relation_scorer import Proposals
from ingest.models.thresholds import MOST_RELATIONS
from ontology.contradictions import allows

CLASSES, PREDICATES = label_ids().classes, label_ids().predicates


def graph(boxed=(), tagged=None, finer=None, scored=()):
    """`boxed` is (class, score) pairs. `scored` is (thing, predicate, thing, score), with boxed things first."""
    tagged, roles = tagged or {}, class_roles()
    tags = torch.zeros(len(CLASSES))
    for name, score in tagged.items():
        tags[CLASSES.number[name]] = score
    listed = [*boxed, *((name, p) for name, p in tagged.items() if not roles.finer[CLASSES.number[name]])]
    kinds = torch.tensor([CLASSES.number[name] for name, _ in listed], dtype=torch.long)
    corners = torch.tensor([[0.1, 0.2, 0.5, 0.9]]).expand(len(listed), -1)
    candidates = CandidateThings(
        kinds, torch.tensor([p for _, p in listed]).logit(), corners, None, torch.arange(len(boxed))
    )
    of_boxes = torch.zeros(len(boxed), len(CLASSES))
    for (box, name), score in (finer or {}).items():
        of_boxes[box, CLASSES.number[name]] = score
    s, p, o = torch.tensor([(s, PREDICATES.number[p], o) for s, p, o, _ in scored], dtype=torch.long).view(-1, 3).T
    proposals = Proposals(s, o, torch.stack([kinds[s], p, kinds[o]], 1), None, None)
    return assemble(candidates, proposals, Scores(tags, of_boxes, torch.tensor([c[3] for c in scored])))


def classes_of(result):
    return [{thing.kind, *dict(thing.finer)} for thing in result.things]


def test_a_detected_person_and_the_tag_child_are_one_person():
    result = graph([("Person", 0.99)], {"Child": 0.9}, {(0, "Child"): 0.9})
    assert classes_of(result) == [{"Person", "Child"}]


def test_a_finer_tag_that_fits_no_box_is_only_a_hint():
    result = graph([("Person", 0.99), ("Person", 0.98)], {"Child": 0.9}, {(0, "Child"): 0.4, (1, "Child"): 0.4})
    assert classes_of(result) == [{"Person"}, {"Person"}]
    assert [hint.subject for hint in result.hints] == ["Child"]


def test_nobody_is_both_a_man_and_a_girl():
    result = graph([("Person", 0.99)], finer={(0, "Man"): 0.6, (0, "Girl"): 0.7, (0, "Dancer"): 0.8})
    assert classes_of(result) == [{"Person", "Girl", "Dancer"}]


def test_water_and_lake_are_one_thing():
    result = graph([("Dog", 0.99)], {"Water": 0.9, "Lake": 0.7}, scored=[(0, "in", 1, 0.9), (0, "in", 2, 0.38)])
    assert classes_of(result) == [{"Dog"}, {"Lake"}]
    assert [(r.subject, r.predicate, r.object) for r in result.relations] == [(0, "in", 1)]


def test_a_dog_in_a_puddle_is_not_put_in_the_sea_behind_it():
    result = graph([("Dog", 0.99)], {"Water": 0.9, "Sea": 0.7}, scored=[(0, "in", 1, 0.9), (0, "in", 2, 0.05)])
    assert classes_of(result)[result.relations[0].object] == {"Water"}


def test_what_follows_by_the_ontology_is_not_stated_and_what_contradicts_it_is_set_apart():
    scored = [(0, "rides", 1, 0.9), (0, "on", 1, 0.92), (0, "wears", 1, 0.7), (0, "feeds", 1, 0.1)]
    result = graph([("Person", 0.99), ("Horse", 0.98)], scored=scored)
    assert [r.predicate for r in result.relations] == ["rides"]
    assert [r.predicate for r in result.contradictions] == ["wears"]
    assert [hint.predicate for hint in result.hints] == ["feeds"]


def test_an_empty_photo_has_an_empty_graph():
    assert graph() == ((), [], (), (), ())


scores = st.floats(0.01, 0.99)


@given(
    st.lists(st.tuples(st.sampled_from(["Person", "Dog", "Horse", "Frisbee"]), scores), min_size=5, max_size=5),
    st.fixed_dictionaries(dict.fromkeys(["Water", "Sea", "Wave", "Hat", "Cap", "Toy"], scores)),
    st.lists(st.tuples(st.integers(0, 10), st.sampled_from(PREDICATES.names), st.integers(0, 10), scores), max_size=80),
)
def test_any_scores_give_a_well_formed_graph(boxed, tagged, scored):
    result = graph(boxed, tagged, scored=scored)
    triples = [(r.subject, r.predicate, r.object) for r in result.relations]
    assert len(set(triples)) == len(triples) <= MOST_RELATIONS
    for s, predicate, o in triples:
        assert s != o
        assert allows(sorted(classes_of(result)[s]), predicate, sorted(classes_of(result)[o]))
    assert sum(thing.box is not None for thing in result.things) >= sum(score > 0.61 for _, score in boxed)


def test_a_doubtful_person_does_not_come_in_with_a_relation_but_a_doubtful_hat_does():
    assert classes_of(graph([("Person", 0.3), ("Horse", 0.9)], scored=[(0, "rides", 1, 0.6)])) == [{"Horse"}]
    assert classes_of(graph([("Person", 0.9)], {"Hat": 0.3}, scored=[(0, "wears", 1, 0.6)])) == [{"Person"}, {"Hat"}]
