from dataclasses import replace

import pytest

from kg.errors import Conflict, InvalidInput, NotFound
from kg.model.collections import Mark
from kg.model.photo import METADATA
from kg.model.sources import Claim, Sidecar, Source, SourceKind
from kg.model.stacks import Duplicates, Quality
from kg.search.errors import SearchError
from kg.storage.dated_copies import copy_paths
from kg.writer import Writer
from tests.scenes import ADDO, SEOUL, graph_of, make_scene, make_video, photo_id, write_library
from tests.webapp.library import open_library

_STARRED = Claim("rating", 5, Source(SourceKind.TAKEOUT, "favorited"))
SCENES = {
    "rex": make_scene("rex", ["Dog"], taken="2019-05-01", places=SEOUL),
    "copy": make_scene("copy", ["Dog"], description="Not for the album Grand tour"),
    "fido": make_scene("fido", ["Dog", "Person"], taken="2021-05-01", places=SEOUL),
    "tom": make_scene(
        "tom", ["Cat"], taken="2020-05-01", sidecars=(Sidecar(SourceKind.TAKEOUT, "", "", (), (_STARRED,)),)
    ),
    "secret": make_scene("secret", ["Zebra", "Dog"], taken="1999", places=ADDO, keywords=("surprise",)),
}
NAMES = {scene.id: name for name, scene in SCENES.items()}
ODD_NAMES = [
    'The "Big" Trip',
    "Cats and dogs, not 2019; (or)",
    "2019/07 ../x",
    "🐕",
    "夏の旅",
    '12" vinyl',
    "x" * 200,
    "a\\b'} #",
]


def ids(names):
    return [photo_id(name) for name in names.split()]


def organised(root):
    write_library(root, SCENES.values())
    with Writer(root) as writer:
        qualities = {photo_id("rex"): Quality(9, True, 1), photo_id("copy"): Quality(1, False, 1)}
        writer.records.collections.put_duplicates(Duplicates((tuple(ids("copy rex")),), qualities))
    library = open_library(root)
    library.add_to_album("Grand tour", ids("fido secret tom rex"))
    library.favourite(ids("fido"))
    library.hide(ids("secret"))
    library.save_search("Tour dogs", 'dog in album:"grand tour"')
    return library


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Shared by the tests that change nothing."""
    with organised(tmp_path_factory.mktemp("albums") / "library") as opened:
        yield opened


@pytest.fixture
def own(tmp_path):
    with organised(tmp_path / "library") as opened:
        yield opened


def found(library, sentence):
    """The matches in order. The shown SPARQL, the tree, its sentence and each photo's evidence must all agree."""
    results = library.search(sentence)
    matches = [hit.id for hit in results.results if hit.match]
    with library._reader.view() as view:
        rows = view.store.query(results.sparql, use_default_graph_as_union=True)
        assert {row[0].value[-16:] for row in rows} == set(matches)
    again = library.search(results.tree)
    assert set(library.photo_ids(search=results.tree)) == set(library.photo_ids(search=again.query)) == set(matches)
    assert all(library._searcher.evidence(hit.id, sentence).match == hit.match for hit in results.results)
    return " ".join(NAMES[match] for match in matches)


@pytest.mark.parametrize(
    ("expected", "sentences"),
    [
        ("fido rex tom", ['album:"Grand tour"', "ALBUM: “grand tour”", "album:Grand tour", "in the album Grand tour"]),
        ("fido rex tom", ["from my Grand tour album", "photos in an album"]),
        ("copy fido rex tom", ["Grand tour"]),
        ("fido rex", ['dogs in album:"Grand tour"', 'album:"Grand tour" in Seoul', 'saved:"Tour dogs"']),
        ("copy", ['not album:"Grand tour"', 'dogs -album:"Grand tour"', "dogs not in the album Grand tour"]),
        ("copy", ["not in any album", "in no album", "extra copies", 'dogs, not album:"Tour dogs"']),
        ("fido tom", ["favourites", "my favorites", "favourite photos", "is:favourite"]),
        ("fido", ["favourite dogs", "favourites from 2021", "my favourite pictures of dogs", "dogs in my favourites"]),
        (
            "copy rex",
            ["duplicates", "near-duplicates", "duplicate photos", "not favourites", f"stack:{photo_id('copy')}"],
        ),
        ("tom", [f"stack:{photo_id('tom')}"]),
        ("copy fido rex tom", ["", "favourites or duplicates", "not hidden"]),
        ("fido rex", ["dogs without duplicates", "dogs, no duplicates"]),
        ("copy rex", ["non-favourites", "dogs except favourites", "dogs that are not favourites"]),
        ("secret", ["hidden", "hidden photos", "hidden photos of zebras in Addo", 'is:hidden album:"Grand tour"']),
        ("", ["zebra", "keyword:surprise", "in Addo", "hidden photos of cats"]),
    ],
)
def test_collections_are_searched(library, expected, sentences):
    for sentence in sentences:
        assert sorted(found(library, sentence).split()) == expected.split(), sentence


@pytest.mark.parametrize("sentence", ["a dog hidden behind a tree", "a boy with his favourite toy", "a hidden beach"])
def test_the_same_words_may_describe_a_picture(library, sentence):
    assert "album" not in [chip.kind for chip in library.search(sentence).chips]


def test_a_hidden_photo_is_in_no_list_or_count(library):
    searcher, secret = library._searcher, photo_id("secret")
    results = searcher.search("dog", facets=True)
    assert (results.total, results.photos, len(results.results)) == (3, 4, 4)
    assert secret not in [hit.id for hit in (*results.results, *library.similar(photo_id("rex")))]
    assert {option.label for options in results.facets.values() for option in options}.isdisjoint(
        {"zebra", "1999", "Addo"}
    )
    assert searcher.complete("zeb") == searcher.complete("surpr") == []
    assert searcher.class_counts()["Dog"] == 3
    assert secret not in [option.photo for option in searcher.suggestions()]
    assert (library.album("grand TOUR").count, library.album("Grand tour").hidden) == (3, 1)
    assert (library.marks(secret).hidden, library.marks(secret).albums) == (True, ("Grand tour",))


def test_albums_are_offered_as_facets_and_completions(library):
    options = library._searcher.search("dog", facets=True).facets["album"]
    assert {option.label: option.count for option in options} == {"Grand tour": 2, "duplicates": 2, "favourites": 1}
    assert all(library.search(option.query).total == option.count for option in options)
    for typed, query in {
        "dog album:gr": 'dog album:"Grand tour"',
        "gran": 'album:"Grand tour"',
        "fav": "favourites",
    }.items():
        assert query in [option.query for option in library._searcher.complete(typed)]


def test_stacks_are_folded_only_on_request_and_the_best_match_stands_for_the_rest(library):
    search = library._searcher.search
    folded = search("dog", stacks=True)
    assert (folded.total, folded.folded.total, folded.folded.photos) == (3, 2, 3)
    assert {NAMES[hit.id]: hit.stack for hit in folded.results} == {
        "rex": tuple(ids("rex copy")),
        "fido": None,
        "tom": None,
    }
    assert [NAMES[hit.id] for hit in search("undated dog", stacks=True).results if hit.match] == ["copy"]
    assert [NAMES[hit.id] for hit in search("duplicates", stacks=True).results if hit.match] == ["rex", "copy"]


def test_an_album_keeps_its_order_and_cover_and_follows_a_rename(own):
    assert found(own, 'album:"Grand tour"') == "fido tom rex"
    assert own.add_to_album("GRAND TOUR", ids("copy fido")).photos == 1
    own.move_in_album("Grand tour", ids("copy rex"))
    own.move_in_album("Grand tour", ids("copy"), after=photo_id("tom"))
    assert own.album("Grand tour").cover == photo_id("rex")
    own.set_album_cover("Grand tour", photo_id("tom"))
    own.rename_album("Grand tour", "Asia")
    assert (found(own, "album:asia"), own.album("Asia").cover) == ("rex fido tom copy", photo_id("tom"))
    assert own.album("Tour dogs").search == 'dog in album:"Asia"'
    entries = "SELECT ?photo { [] schema:item ?photo ; schema:position ?n } ORDER BY ?n"
    assert [str(row["photo"])[-16:] for row in own.sparql(entries)] == ids("rex fido secret tom copy")

    own.remove_from_album("Asia", search="cat")
    assert (own.album("Asia").cover, own.album("Tour dogs").count) == (photo_id("rex"), 3)
    changed = graph_of(own.path)
    own.check()
    assert graph_of(own.path) == changed
    own.delete_album("Asia")
    assert not [quad for quad in graph_of(own.path) if "inAlbum> <urn:triptych:album" in quad]
    assert own.status()["photos"] == len(SCENES)


def test_any_name_that_is_typed_finds_its_album(own):
    for name in ODD_NAMES:
        own.add_to_album(name, ids("tom"))
    for name in ODD_NAMES:
        assert found(own, own.album(name).query) == found(own, f'cat in album:"{name}"') == "tom", name


def test_marks_can_be_taken_back(own):
    own.unfavourite(search="favourites")
    assert found(own, "favourites") == ""
    own.favourite(ids("tom copy"))
    assert (found(own, "favourites"), found(own, "duplicates")) == ("tom copy", "copy rex")
    own.put_on_top(photo_id("rex"))
    assert found(own, "duplicates") == "rex copy"
    own.hide(search="extra copies")
    assert found(own, "duplicates") == ""
    assert own.unhide(search="zebra").photos == 1
    assert found(own, "hidden") == "copy"


def test_a_saved_search_stays_live_and_cannot_loop(own):
    own.save_search("Cats", "cats")
    with Writer(own.path) as writer:
        writer.put([make_scene("kitten", ["Cat"])])
    assert own.album("cats").count == 2

    own.save_search("One", "album:Two or album:Cats")
    for name, sentence in [("Self", "album:self"), ("Two", "dog, not album:One")]:
        with pytest.raises(SearchError, match="depend on itself"):
            own.save_search(name, sentence)
    own.save_search("Three", "album:One")
    own.rename_album("Three", "Two")
    assert [album.name for album in own.albums() if album.problem] == ["One", "Two"]
    with pytest.raises(SearchError, match="“One” → “Two” → “One”"):
        own.search("album:One")

    own.save_search("L0", " or ".join(f"year:{1900 + n}" for n in range(29)))
    with pytest.raises(SearchError, match="over 200 conditions"):
        own.save_search("L1", " or ".join(f"(album:L0 month:{n})" for n in range(1, 8)))


@pytest.mark.parametrize(
    ("error", "edit"),
    [
        (InvalidInput, lambda library: library.add_to_album(" ", ids("tom"))),
        (InvalidInput, lambda library: library.add_to_album('""', ids("tom"))),
        (InvalidInput, lambda library: library.add_to_album("x" * 201, ids("tom"))),
        (InvalidInput, lambda library: library.add_to_album("Tour dogs", ids("tom"))),
        (InvalidInput, lambda library: library.set_album_cover("Grand tour", photo_id("copy"))),
        (InvalidInput, lambda library: library.move_in_album("Grand tour", ids("copy"))),
        (NotFound, lambda library: library.add_to_album("New", ids("tom nobody"))),
        (NotFound, lambda library: library.editor.mark(Mark.HIDDEN, ids("tom nobody"))),
        (NotFound, lambda library: library.delete_album("hidden")),
        (Conflict, lambda library: library.rename_album("Tour dogs", "grand tour")),
        (Conflict, lambda library: library.save_search("Grand tour", "cats", overwrite=True)),
        (SearchError, lambda library: library.save_search("Horses", "a hrose")),
    ],
)
def test_a_bad_edit_changes_nothing(library, error, edit):
    before = library.albums()
    with pytest.raises(error):
        edit(library)
    assert library.albums() == before


def test_a_video_is_one_item_of_an_album_and_is_hidden_whole(own):
    film = make_video(make_scene("film", ["Cat"], latitude=1, longitude=1), make_scene("later", ["Dog", "Horse"]))
    with Writer(own.path) as writer:
        writer.put([film])
    own.add_to_album("Grand tour", film.id)
    own.move_in_album("Grand tour", film.id, after=photo_id("fido"))
    assert [hit.id for hit in own.album_photos("Grand tour")] == ids("fido film tom rex")
    assert own.photo_ids(search='horse in album:"Grand tour"') == [film.id]
    assert (own.album("Tour dogs").count, own._searcher.extent("").located) == (3, 1)

    own.hide(film.id)
    results = own.search("horse")
    assert (results.total, own.sparql(results.sparql), own._searcher.extent("").located) == (0, [], 0)
    assert film.id not in [hit.id for hit in results.results]
    assert own.photo_ids(search="hidden photos of horses") == [film.id]


def test_a_mistyped_name_gets_a_hint(library):
    for ask in (library.album, library.delete_album):
        with pytest.raises(NotFound, match="Did you mean “Grand tour”"):
            ask("grand tor")
    assert library.search("favuorites").total == 2


def test_nothing_is_done_to_the_matches_of_an_album_that_the_library_lacks(library):
    hint = "There is no album or saved search called “Grand tor”. Did you mean “Grand tour”?"
    results = library.search('album:"Grand tor"')
    assert (results.total, results.notes, library.photo_ids(search=results.tree)) == (0, (hint,), [])
    for act in (library.hide, library.unhide):
        with pytest.raises(SearchError, match="Did you mean “Grand tour”"):
            act(search='dogs -album:"Grand tor"')
    assert (results.hidden, library.search("hidden photos").total) == (1, 1)


def test_a_saved_search_of_hidden_photos_shows_none_as_its_cover(own):
    own.save_search("Surprises", "hidden photos of dogs")
    assert (own.album("Surprises").count, own.album("Surprises").cover) == (1, None)


def state_of(library):
    return [(a.name, a.search, a.cover) for a in library.albums()], [library.marks(photo) for photo in sorted(NAMES)]


def test_an_export_and_a_dated_copy_bring_it_all_back(own, tmp_path):
    own.set_album_cover("Grand tour", photo_id("tom"))
    own.close()
    own.export(tmp_path / "backup.nq")
    entry = f'{photo_id("tom")}\\":3'
    (tmp_path / "damaged.nq").write_text(
        (tmp_path / "backup.nq").read_text("utf-8").replace(entry, "x" + entry), "utf-8"
    )
    with open_library(tmp_path / "restored") as restored:
        with pytest.raises(InvalidInput, match="damaged"):
            restored.restore(tmp_path / "damaged.nq")
        restored.restore(tmp_path / "backup.nq")
        assert state_of(restored) == state_of(own)

    # An edited photo has another id in a new library.
    scenes = [replace(scene, id="f" * 16) if name == "tom" else scene for name, scene in SCENES.items()]
    with open_library(write_library(tmp_path / "new", scenes)) as new:
        for _ in range(2):
            new.restore(copy_paths(own._reader.layout)[-1])
        assert [hit.id for hit in new.album_photos("Grand tour")] == [photo_id("fido"), "f" * 16, photo_id("rex")]
        assert [(album.count, album.cover) for album in new.albums()] == [(3, "f" * 16), (2, photo_id("fido"))]
        assert new.photo_ids(search="hidden photos") == ids("secret")


def test_a_removed_photo_leaves_no_trace_and_a_changed_one_stays_in_its_album(own):
    own.set_album_cover("Grand tour", photo_id("rex"))
    own.close()
    with Writer(own.path) as writer:
        assert writer.remove(ids("fido"), counted={}) == []
        writer.remove(ids("rex secret"))
        writer.put([SCENES["tom"].with_value(METADATA, replace(SCENES["tom"].metadata, title="Moved"))])
    assert (found(own, 'album:"Grand tour"'), found(own, "duplicates")) == ("fido tom", "")
    stored = b"".join(path.read_bytes() for path in own.path.rglob("*") if path.is_file())
    assert not [gone for gone in ids("rex secret") if gone.encode() in stored]


def test_an_album_is_acted_on_in_its_own_order(library):
    assert library.photo_ids(search='album:"Grand tour"') == ids("fido tom rex")
    assert library.photo_ids(search='album:"Grand tour"', sort="oldest") == ids("rex tom fido")


def test_a_photo_is_not_acted_on_once_hidden_even_if_searches_lag(own):
    with Writer(own.path):  # It holds the lock, and applies nothing until it closes.
        own._editor._patience = 0
        own.hide(ids("fido"))
        assert own.search("dog").total == 3
        assert own.photo_ids(search="dog") == ids("rex copy")
        assert [hit.id for hit in own.matches("dog", sort="oldest")] == ids("rex copy")
