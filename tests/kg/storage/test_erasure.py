import pytest

from kg.editor import Editor
from kg.model.metadata import Place
from kg.reader import Reader
from kg.storage import erasure
from kg.storage.record_store import RecordStore, SkippedFile
from kg.storage.transaction import WriteTransaction
from kg.storage.write_session import WriteSession
from kg.writer import Writer
from tests.folders import contents_of
from tests.scenes import SEOUL, make_scene, photos_matching, write_library

# RocksDB compresses its files, and leaves alone only what does not repeat.
WORDS = ["qzxjvkwpath", "fyhgbqzname", "wvzkjxqword", "jqxzvbwtown", "zkqwxjvseen", "xvjzqkwsaid", "kwqzjvxroot"]
WORDS += ["vqjzxkwsign"]
PATH, NAME, KEYWORD, TOWN, CAPTION, CORRECTION, ROOT, SIGN = WORDS
PRIVATE = make_scene(
    "private",
    ["Person"],
    path=f"/{ROOT}/{PATH}.jpg",
    people=(NAME,),
    keywords=(KEYWORD,),
    places=(Place(f"town/{TOWN}", "town", TOWN), *SEOUL[1:]),
    caption=CAPTION,
    says=[SIGN],
)
OTHERS = [make_scene(str(n), ["Dog"], places=SEOUL) for n in range(3)]


def traces_in(library):
    files = contents_of(library)
    wanted = [*(word.encode() for word in (*WORDS, PRIVATE.id)), PRIVATE.files[0].sha256.encode(), b"its picture"]
    wanted.append(PRIVATE.analysis.embedding[:32])
    return {(str(path), text) for path, data in files.items() for text in wanted if text in data + bytes(path)}


@pytest.fixture
def library(tmp_path):
    root = write_library(tmp_path / "library", [OTHERS[0], PRIVATE, *OTHERS[1:]])
    with Writer(root) as writer:
        writer.records.put_folders({f"/{ROOT}", "/photos"})
        writer.skip(SkippedFile(PRIVATE.files[0].path, "cut short"))
        writer.layout.thumbnail(PRIVATE.id).parent.mkdir()
        writer.layout.thumbnail(PRIVATE.id).write_bytes(b"its picture")
    with Reader(root) as reader, Editor(reader, patience=60) as editor:
        editor.correct(PRIVATE.id, {"action": "set-caption", "caption": CORRECTION})
        editor.close()  # The copy is written in the background, after the correction shows.
        next((root / "copies").iterdir()).rename(root / "copies" / "2020-01-01.json")
        editor.correct(OTHERS[0].id, {"action": "set-caption", "caption": "Kept"})
    places = {path.split("/")[0] for path, _ in traces_in(root)}
    assert places >= {"record.sqlite", "index.sqlite", "graph", "copies", "thumbnails"}
    return root


def test_no_byte_of_a_removed_photo_remains_though_an_app_is_open(library):
    with Reader(library) as app:
        assert photos_matching(app, KEYWORD) == {PRIVATE.id}
        with Writer(library) as writer:
            writer.remove([PRIVATE.id])
        assert traces_in(library) == set()
        assert photos_matching(app, "dog in Seoul") == {scene.id for scene in OTHERS}
        assert app.photo(OTHERS[0].id)["caption"] == "Kept"
        with app.view() as view:
            assert view.records.folders() == {"/photos"}
    assert "Kept" in max((library / "copies").iterdir()).read_text()


@pytest.mark.parametrize(
    ("owner", "step"),
    [
        (WriteTransaction, "remove"),
        (erasure, "remove_stray_thumbnails"),
        (WriteSession, "rebuild"),
        (WriteTransaction, "compact_index"),
        (RecordStore, "forget_removed"),
    ],
)
def test_the_next_command_finishes_an_erasure_that_was_interrupted(library, monkeypatch, owner, step):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt), Writer(library) as writer:
        patch.setattr(owner, step, interrupt)
        writer.remove([PRIVATE.id])
    with Reader(library) as reader:
        assert reader.status()["photos"] == len(OTHERS)
    assert traces_in(library) == set()
