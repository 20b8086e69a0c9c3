from kg.editor import Editor
from kg.reader import Reader
from kg.storage import compaction
from kg.writer import Writer
from tests.scenes import make_scene, photos_matching, photos_where, write_library

DOGS = [make_scene(str(number), ["Dog"]) for number in range(3)]


def test_the_wait_lasts_as_long_as_the_files_change(tmp_path):
    polls = []

    def grow():
        polls.append(None)
        (tmp_path / "1.sst").write_bytes(bytes(min(len(polls), 15)))
        return True

    assert compaction.wait_for_merging(tmp_path, grow) and len(polls) > 20
    assert not compaction.wait_for_merging(tmp_path, lambda: False)


def test_only_a_large_write_waits_and_it_applies_corrections_meanwhile(tmp_path, monkeypatch):
    library, seen = write_library(tmp_path / "library", DOGS[:1]), []
    monkeypatch.setattr(compaction, "MANY_PHOTOS", 2)
    with Reader(library) as reader, Editor(reader) as editor:

        def correct_while_merging():
            if not seen:
                editor.correct(DOGS[0].id, {"action": "add-thing", "kind": "Cat"}, wait=False)
            seen.append(photos_matching(reader, "cat"))
            return False

        for scenes, waits in ([make_scene("0", ["Dog", "Horse"])], False), (DOGS, True):
            with Writer(library) as writer:
                writer.in_a_hurry = correct_while_merging
                writer.put(scenes)
            assert bool(seen) == waits
        assert seen[1] == photos_where(reader, "?photo tr:depicts [ a tr:Cat ]") == {DOGS[0].id}
        assert photos_where(reader, "?photo tr:depicts [ a tr:Dog ]") == {dog.id for dog in DOGS}
