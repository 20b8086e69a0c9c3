import random

import pytest
from pyoxigraph import Store

from kg.editor import Editor
from kg.reader import Reader
from kg.storage import graph_buffer, shared_building
from kg.storage.graph_base import base_of
from kg.storage.graph_buffer import GraphBuffer
from kg.writer import Writer
from ontology.namespaces import XSD
from ontology.ntriples import literal
from tests.kg.corrections.making import OneTown
from tests.scenes import ADDO, graph_of, make_scene, photos_matching, write_library

GRAPHS = [f"<urn:graph:{number}>" for number in range(4)]
TEXTS = ["", 'a "b" .\nc', "} } ; DROP ALL #", "\\u0041 \\", "\0\t\r\x7f\x85\u2028 é 🐕", f" {GRAPHS[0]} .\n"]
OBJECTS = [*map(literal, TEXTS), literal("é", language="pt-BR"), literal("1.50", XSD.decimal), literal(True), *GRAPHS]


@pytest.fixture(autouse=True)
def short_turns(monkeypatch):
    monkeypatch.setattr(graph_buffer, "_MOST_STORED_WAITING", 2)


def saved(buffer, path):
    buffer.save(path)
    buffer.close()
    return set(Store.read_only(str(path)))


def test_any_run_of_replacements_leaves_what_the_last_of_each_gave(tmp_path):
    rng, last = random.Random(0), {}
    changed, fresh = GraphBuffer(tmp_path / "changed", None), GraphBuffer(tmp_path / "fresh", None)
    for step in range(200):
        if step % 20 == 19:  # The next buffer starts from the base, and makes the edits again.
            saved(changed, snapshot := tmp_path / str(step))
            changed = GraphBuffer(tmp_path / "changed", base_of(snapshot))
        graph, only_of_itself = rng.choice(GRAPHS), rng.random() < 0.5
        triples = [(s, "<urn:p>", o) for s in (graph, "<urn:thing>") for o in rng.sample(OBJECTS, rng.randrange(6))]
        if only_of_itself:
            triples = [t for t in triples if t[0] == graph] + [t for t in last.get(graph, ()) if t[0] != graph]
        changed.replace(graph, triples, only_of_itself=only_of_itself)
        last[graph] = triples
    for graph, triples in last.items():
        fresh.replace(graph, triples)
    assert saved(changed, tmp_path / "a") == saved(fresh, tmp_path / "b") != set()


def test_batches_and_their_undo_leave_the_graph_and_the_matches_of_a_rebuild(tmp_path, monkeypatch):
    monkeypatch.setattr(shared_building, "LEAST_PHOTOS", 6)
    monkeypatch.setattr(shared_building, "_PHOTOS_A_CALL", 2)
    kinds = ["Person", "Dog"]
    scenes = [make_scene(str(n), kinds, [(0, "holds", 1)], taken=f"2021-0{n}-04", places=ADDO) for n in range(1, 8)]
    root, ids = write_library(tmp_path, scenes), [scene.id for scene in scenes]
    with Reader(root, gazetteer=OneTown()) as reader, Editor(reader, patience=60) as editor:

        def state():
            sentences = "person", "person holding a dog", "in 2022", "keyword:box", "in Seoul", "in South Africa"
            return graph_of(root), [photos_matching(reader, sentence) for sentence in sentences]

        before = state()
        batches = [
            editor.correct_all(ids[:3], {"action": "add-keyword", "keyword": "box"}),
            editor.correct_all(ids[1:], {"action": "shift-time", "by": "+1y"}),
            editor.correct_all(ids[2:], {"action": "set-place", "place": "Seoul"}),
            editor.correct_all(ids[3:], {"action": "reject-thing", "thing": "person"}),
        ]
        corrected = state()
        assert list(map(len, corrected[1])) == [3, 3, 6, 3, 5, 2]
        with Writer(root, wait=60) as writer:
            writer.session.rebuild()
        assert state() == corrected
        for batch in batches:
            editor.undo(batch["id"])
        assert state() == before
