import pytest
import rdflib

from kg.editor import Editor
from kg.errors import InvalidInput, StorageError
from kg.exchange.rdf_export import export_library
from kg.exchange.rdf_import import import_library
from kg.model.analysis import WeakDetection
from kg.reader import Reader
from ontology.namespaces import PREFIXES
from tests.scenes import SEOUL, WordEncoder, graph_of, make_scene, photos_matching, unit_vector, write_library

AWKWARD = 'Ann\'s <b>"ride"</b> & \\ 馬 🐎'
RIDE = make_scene(
    "ride",
    ["Person", "Horse", "Cat"],
    [(0, "rides", 1)],
    hints=[WeakDetection(0.2, "Fence")],
    path="/photos/2021/a.jpg",
    taken="2021-07-04T10:15:00",
    latitude=-37.5,
    longitude=127.25,
    places=SEOUL,
    keywords=("holi\x01day",),
)
COAST = make_scene("coast", embedding=unit_vector("lighthouse"), path="/photos/2022/a.jpg", description="By me")


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    root = write_library(tmp_path_factory.mktemp("library"), [RIDE, COAST])
    (root / "rules" / "ride.rq").write_text('CONSTRUCT { ?p tr:tag "equestrian" } { ?p tr:depicts [ tr:rides [] ] }')
    (root / "ontology" / "mine.ttl").write_text("tr:Lighthouse rdfs:subClassOf tr:Building .")
    (root / "settings.json").write_text('{"home_hemisphere": "south"}')
    with Reader(root, WordEncoder()) as reader:
        reader.layout.thumbnail(RIDE.id).parent.mkdir()
        reader.layout.thumbnail(RIDE.id).write_bytes(b"picture")
        with Editor(reader, patience=60) as editor:
            editor.correct(RIDE.id, {"action": "reject-thing", "thing": "t2"})
            editor.correct(RIDE.id, {"action": "set-caption", "caption": AWKWARD})
            assert editor.apply()["applied"]
        yield reader


@pytest.fixture(scope="module")
def backup(reader, tmp_path_factory):
    path = tmp_path_factory.mktemp("backup") / "library.nq"
    assert export_library(reader, path) == 2
    return path


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("name", ["out.ttl", "out.NQ", "out.jsonld"])
def test_rdflib_reads_an_export_back(reader, tmp_path, name):
    export_library(reader, tmp_path / name)
    graph = rdflib.Dataset(default_union=True) if name == "out.NQ" else rdflib.Graph()
    graph.parse(tmp_path / name, format={"out.ttl": "turtle", "out.NQ": "nquads", "out.jsonld": "json-ld"}[name])
    query = """SELECT ?caption { ?photo tr:depicts [ tr:on [ a tr:Animal ] ] ; schema:caption ?caption ;
        tr:takenIn [ rdfs:label "Asia"@en ] ; tr:tag "equestrian" ; geo:long 127.25 }"""
    prefixes = "".join(f"PREFIX {prefix}: <{iri}>" for prefix, iri in PREFIXES.items())
    assert [str(row[0]) for row in graph.query(prefixes + query)] == [AWKWARD]
    if name != "out.NQ":
        with reader.view() as view:
            assert len(graph) == len(view.store)


def test_an_export_replaces_a_file_only_if_asked(reader, tmp_path):
    (tmp_path / "out.ttl").write_text("mine")
    with pytest.raises(InvalidInput, match="exists"):
        export_library(reader, tmp_path / "out.ttl")
    with pytest.raises(InvalidInput, match=r"\.ttl"):
        export_library(reader, tmp_path / "out.csv")
    with pytest.raises(StorageError, match="Could not write"):
        export_library(reader, tmp_path / "no such folder" / "out.ttl")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    export_library(reader, tmp_path / "out.ttl", overwrite=True)
    assert "@prefix" in (tmp_path / "out.ttl").read_text("utf-8")


def test_import_restores_everything_with_no_model(reader, backup, tmp_path):
    saved_on_windows = tmp_path / "copy.nq"
    saved_on_windows.write_bytes(b"\xef\xbb\xbf" + backup.read_bytes().replace(b"\n", b"\r\n"))
    root = tmp_path / "restored"
    assert import_library(root, saved_on_windows) == 2
    assert graph_of(root) == graph_of(reader.layout.root)
    with Reader(root) as restored, Editor(restored, patience=60) as editor:
        assert [restored.stored(s.id) for s in (RIDE, COAST)] == [reader.stored(s.id) for s in (RIDE, COAST)]
        assert restored.layout.thumbnail(RIDE.id).read_bytes() == b"picture"
        assert (root / "rules" / "ride.rq").is_file()
        assert editor.settings()["home_hemisphere"] == "south"
        assert editor.state() == {"outdated": 0, "config_changed": False, "needs_reason": False, "problem": None}
        editor.undo(editor.corrections()[0]["id"])
        assert photos_matching(restored, "cat or lighthouse") == {RIDE.id, COAST.id}
    with pytest.raises(InvalidInput, match="empty library"):
        import_library(root, backup)


def test_a_faulty_export_imports_nothing(backup, tmp_path):
    text = backup.read_text("utf-8")
    lines = text.splitlines(keepends=True)
    faults = {
        "not valid N-Quads": text[:500],
        "incomplete": "".join(lines[:4]),
        "not an N-Quads export": "<a:a> <a:b> <a:c> .\n",
        "newer Triptych": text.replace('"2"^^', '"99"^^', 1),
        "damaged": text.replace('\\"things\\"', '\\"other\\"'),
        "impossible name": text.replace("ride.rq", "../ride.rq"),
    }
    for message, faulty in faults.items():
        (tmp_path / "faulty.nq").write_text(faulty, "utf-8")
        with pytest.raises((InvalidInput, StorageError), match=message):
            import_library(tmp_path / "library", tmp_path / "faulty.nq")
    (tmp_path / "faulty.nq").write_text(text, "utf-16")
    with pytest.raises(InvalidInput, match="is not UTF-8 text"):
        import_library(tmp_path / "library", tmp_path / "faulty.nq")
    with Reader(tmp_path / "library") as reader:
        assert (reader.status()["photos"], list(reader.layout.rules.iterdir())) == (0, [])
