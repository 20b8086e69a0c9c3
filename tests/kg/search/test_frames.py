"""A video is judged frame by frame, and listed and counted once."""

import pytest

from kg.errors import InvalidInput
from kg.model.photo_graph import PHOTO_PREFIX
from tests.scenes import ADDO, graph_of, make_scene, make_video, photo_id, write_library
from tests.webapp.library import open_library

SAFARI, RIDE, DOG = map(photo_id, ("safari", "ride", "dog"))
NAMES = {SAFARI: "safari", RIDE: "ride", DOG: "dog"}


def build(root):
    safari = make_video(
        make_scene("safari", ["Zebra", "Person"], taken="2018-10-01", places=ADDO, says=["No entry"]),
        make_scene("2", ["Horse"], says=["Stables"]),
        make_scene("3", ["Zebra", "Zebra"], says=["No entry"]),
    )
    ride = make_video(make_scene("ride", ["Dog"]), make_scene("5", ["Person", "Horse"], [(0, "rides", 1)]))
    return write_library(root, [safari, make_scene("dog", ["Dog"], taken="2018-01-01"), ride])


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with open_library(build(tmp_path_factory.mktemp("videos"))) as library:
        yield library


@pytest.fixture
def library(tmp_path):
    with open_library(build(tmp_path / "library")) as opened:
        yield opened


def found(library, text):
    """By name: the frame that is shown. The displayed SPARQL must agree."""
    results = library.search(text)
    matches = {NAMES[hit.id]: hit.frame for hit in results.results if hit.match}
    assert len(matches) == results.total and len(results.results) == results.photos
    rows = library.sparql(results.sparql)
    assert sorted(NAMES[str(row["photo"]).removeprefix(PHOTO_PREFIX)] for row in rows) == sorted(matches)
    return matches


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("two zebras", {"safari": 2}),
        ("three zebras", {}),
        ("zebra and horse", {}),
        ("person riding a horse", {"ride": 1}),
        ("person and horse", {"ride": 1}),
        ("zebra without people", {"safari": 2}),
        ("horse in South Africa in 2018", {"safari": 1}),
        ('says:"stables"', {"safari": 1}),
        ("videos", {"safari": 0, "ride": 0}),
        ("videos of dogs", {"ride": 0}),
        ("dog videos", {"ride": 0}),
        ("dogs, videos only", {"ride": 0}),
        ("kind:photo", {"dog": None}),
        ("photos only", {"dog": None}),
        ("dogs photos only", {"dog": None}),
        ("only photos of dogs", {"dog": None}),
        ("dogs, no videos", {"dog": None}),
        ("photos of dogs", {"dog": None, "ride": 0}),
        ("photos and videos of dogs", {"dog": None, "ride": 0}),
    ],
)
def test_each_condition_is_judged_within_one_frame(shared, text, expected):
    assert found(shared, text) == expected


@pytest.mark.parametrize("text", ["a boy playing video games", "a video camera", "paper clips"])
def test_things_named_after_videos_ask_for_none(shared, text):
    assert "kind" not in [chip.kind for chip in shared.search(text).chips]


def test_a_video_counts_once(shared):
    searcher = shared._searcher
    facets = searcher.search("", facets=True).facets
    assert [(year.label, year.count) for year in facets["year"]] == [("2018", 2)]
    assert {option.label: option.count for option in facets["kind"]}["video"] == 2
    assert searcher.class_counts()["Zebra"] == 1
    assert sorted(shared.photo_ids(search="animals")) == sorted(NAMES)
    assert sorted(hit.id for hit in shared.similar(SAFARI)) == sorted([RIDE, DOG])
    assert len(list(shared.sparql("SELECT ?photo { ?photo a tr:Photo }"))) == 3


def test_evidence_and_details_are_of_a_frame(shared):
    evidence = shared._searcher.evidence(SAFARI, "two zebras")
    details = shared.photo(SAFARI, frame=2)
    assert (evidence.match, evidence.frame) == (True, 2)
    assert list(evidence.things) == [thing["iri"] for thing in details["things"]]
    assert not shared._searcher.evidence(SAFARI, "two zebras", 0).match
    whole = shared.photo(SAFARI)
    assert [thing["id"] for thing in whole["things"]] == ["f0-t0", "f0-t1", "f1-t0", "f2-t0", "f2-t1"]
    assert (whole["kind"], whole["duration"], whole["text"]) == ("video", 30, "No entry\nStables")
    assert shared.why(SAFARI, "f1-t0 a Animal")["statement"] == "horse is an animal"
    with pytest.raises(InvalidInput, match="Its last is 2"):
        shared.photo(SAFARI, frame=3)


def test_a_correction_holds_of_its_frame_and_a_date_of_all(library):
    made = library.editor.correct(SAFARI, {"action": "reject-thing", "thing": "f0-t0"})
    assert made["sentence"] == "At 0:00: Rejected the thing “zebra”."
    library.editor.correct(SAFARI, {"action": "add-thing", "kind": "cat", "frame": 1})
    library.editor.correct(SAFARI, {"action": "set-date", "taken": "1999", "frame": 1})
    library.editor.correct(SAFARI, {"action": "set-name", "thing": "f1-t0", "name": "Tess"})
    assert found(library, "zebra in 1999") == {"safari": 2}
    assert found(library, "cat") == found(library, "person:Tess") == {"safari": 1}
    assert library.photo(SAFARI)["people"] == ["Tess"]
    assert all(correction["applied"] for correction in library.photo(SAFARI)["corrections"])
    with pytest.raises(InvalidInput, match="same frame"):
        library.editor.correct(
            SAFARI, {"action": "add-relation", "subject": "f0-t1", "predicate": "rides", "object": "f1-t0"}
        )


def test_a_class_stands_for_its_things_in_every_frame(library):
    batch = library.editor.correct_all([SAFARI], {"action": "reject-thing", "thing": "zebra"})
    assert (batch["photos"], batch["unchanged"], found(library, "zebra")) == (1, {}, {})
    library.editor.undo(batch["id"])
    assert found(library, "two zebras") == {"safari": 2}


def test_a_rule_sees_one_frame_at_a_time(library):
    rule = 'CONSTRUCT { ?p tr:tag "equestrian" } WHERE { ?p a tr:Photo ; tr:depicts [ a tr:Person ], [ a tr:Horse ] }'
    library.editor.save_rule("both", rule)
    library.reason()
    assert found(library, "tag:equestrian") == {"ride": 1}


def test_a_backup_keeps_the_frames_and_their_corrections(library, tmp_path):
    library.editor.correct(SAFARI, {"action": "reject-thing", "thing": "f2-t1"})
    library.export(tmp_path / "backup.nq")
    with open_library(tmp_path / "restored") as restored:
        restored.restore(tmp_path / "backup.nq")
        assert restored.photo(SAFARI) == library.photo(SAFARI)
    assert graph_of(tmp_path / "restored") == graph_of(library.path)


def test_albums_and_hiding_cover_every_frame(library):
    library.add_to_album("Trip", [SAFARI, DOG])
    assert found(library, "horse album:Trip") == {"safari": 1}
    assert found(library, "horse not album:Trip") == {"ride": 1}
    library.hide([SAFARI])
    assert found(library, "horse") == {"ride": 1}


def test_a_sidecar_lists_what_any_frame_shows(shared, tmp_path):
    shared.export_sidecars(tmp_path)
    [sidecar] = tmp_path.rglob("safari*.xmp")
    assert all(f"|{thing}<" in sidecar.read_text() for thing in ("zebra", "horse"))
