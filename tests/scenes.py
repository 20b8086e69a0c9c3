"""Made-up scenes, and real libraries that hold them."""

import hashlib
from dataclasses import replace

import numpy as np

from ingest.models.versions import EMBEDDER
from kg.config.settings import Settings
from kg.config.user_config import SourceFile, UserConfig
from kg.model.analysis import EMBEDDING_SIZE, Analysis, Relation, Thing
from kg.model.metadata import Metadata, Place
from kg.model.photo import ATTRIBUTES, METADATA, PICTURE, SCENE_GRAPH, TEXT, File, PhotoRecord, StageResult
from kg.model.picture import Picture
from kg.model.picture_text import PictureText, TextLine
from kg.model.video import Video
from kg.reader import Reader
from kg.reasoning.knowledge_base import knowledge_of
from kg.reasoning.reasoner import Reasoner
from kg.search.searcher import Searcher
from kg.views.photo_details import details_of
from kg.writer import Writer
from ontology.namespaces import PREFIXES

MODELS = {stage: f"test-{stage}" for stage in ("detector", "embedder", "tagger", "predicates", "captioner")}
MODELS["embedder"] = EMBEDDER

ASIA = Place("continent/AS", "continent", "Asia")
SEOUL = (Place("town/seoul", "town", "Seoul"), Place("country/KR", "country", "South Korea", ("Korea",)), ASIA)
ADDO = (
    Place("town/addo", "town", "Addo"),
    Place("country/ZA", "country", "South Africa"),
    Place("continent/AF", "continent", "Africa"),
)


def unit_vector(seed):
    """The same for the same text or number."""
    entropy = int.from_bytes(hashlib.sha256(str(seed).encode()).digest()[:8])
    vector = np.random.default_rng(entropy).standard_normal(EMBEDDING_SIZE)
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def photo_id(name):
    return hashlib.sha256(name.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def make_scene(
    name="photo",
    things=(),
    relations=(),
    *,
    hints=(),
    caption="a photo",
    embedding=None,
    path=None,
    models=MODELS,
    attributes=None,
    says=(),
    **metadata,
):
    """`make_scene("ride", ["Person", "Horse"], [(0, "rides", 1)], taken="2021-07-04T10:15:00", places=SEOUL)`.

    A thing is a `Thing`, or a class's name, which gets a box of its own: left to right, in the order given.
    A relation is a `Relation`, or a tuple with or without a score. Other keywords are fields of `Metadata`.
    """
    width = 1 / max(len(things), 1)
    vector = unit_vector(name) if embedding is None else embedding
    analysis = Analysis(
        tuple(
            thing if isinstance(thing, Thing) else Thing(thing, 0.9, (n * width, 0.25, width, 0.5))
            for n, thing in enumerate(things)
        ),
        tuple(r if isinstance(r, Relation) else Relation(*(*r, 0.8)[:4]) for r in relations),
        tuple(hints),
        caption,
        np.asarray(vector, "<f2").tobytes(),
        models,
    )
    return PhotoRecord(
        photo_id(name),
        (File(path or f"/photos/{name}.jpg", 1000, 1, photo_id(name) * 4),),
        {
            METADATA: StageResult("test", Metadata(**{"width": 640, "height": 480, **metadata})),
            SCENE_GRAPH: StageResult("test", analysis),
            **({ATTRIBUTES: StageResult("test", attributes)} if attributes else {}),
            **({TEXT: StageResult("test", picture_text(says))} if says else {}),
        },
    )


def make_video(*frames):
    """A video with the first scene's id and metadata, and each scene as a frame, ten seconds after the last."""
    first, later = frames[0], frames[1:]
    video = Video(10.0 * len(frames), tuple(10.0 * number for number in range(len(frames))))
    results = {
        stage: replace(result, later_frames=tuple(frame.results[stage].value for frame in later))
        for stage, result in first.results.items()
        if stage != METADATA and all(stage in frame.results for frame in later)
    }
    picture = StageResult("test", Picture(first.id, 640, 480, video=video))
    return replace(first, results={**results, METADATA: first.results[METADATA], PICTURE: picture})


def picture_text(passages):
    """One below the other. A passage's lines are parted by newlines."""
    lines = [(number, text) for number, passage in enumerate(passages) for text in passage.split("\n")]
    corners = [((0.1, row / 20), (0.6, row / 20), (0.6, (row + 1) / 20), (0.1, (row + 1) / 20)) for row in range(20)]
    return PictureText("test-ocr", tuple(TextLine(t, 0.9, corners[row], n) for row, (n, t) in enumerate(lines)))


def write_library(root, scenes, encoder=None):
    with Writer(root, encoder) as writer:
        writer.put(scenes)
    return root


def reasoner_for(rules=None, ontology="", hemisphere="north", encoder=None):
    """The reasoner of a library with these files, without the library."""
    config = UserConfig(
        tuple(SourceFile(f"{name}.rq", text) for name, text in sorted((rules or {}).items())),
        (SourceFile("mine.ttl", ontology),) if ontology else (),
        Settings(hemisphere),
    )
    return Reasoner(knowledge_of(knowledge_of(config).with_probes(encoder, ())))


def details(scene, corrections=(), **config):
    with reasoner_for(**config) as reasoner:
        return details_of(reasoner.derive(scene, corrections), [])


def photos_where(reader, pattern):
    """The ids of the photos, as `?photo`, that a SPARQL pattern finds in the published graph."""
    with reader.view() as view:
        query = f"SELECT DISTINCT ?id {{ {pattern} . ?photo dcterms:identifier ?id }}"
        return {row[0].value for row in view.store.query(query, prefixes=PREFIXES, use_default_graph_as_union=True)}


def photos_matching(reader, sentence):
    return {hit.id for hit in Searcher(reader).search(sentence).results if hit.match}


def graph_of(root):
    """Every published quad, as text, but those with blank nodes, whose names differ from load to load."""
    with Reader(root) as reader, reader.view() as view:
        return {text for text in map(str, view.store) if " _:" not in f" {text}"}


class WordEncoder:
    """Takes a photo to show a class when its embedding is `unit_vector(label)`."""

    embedder, probe_version = EMBEDDER, "test"

    def encode(self, text):
        return unit_vector(text)

    def class_detector(self, label):
        return 10 * unit_vector(label), -5.0
