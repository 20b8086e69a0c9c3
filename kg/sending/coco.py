"""Photos as a data set in COCO's format, with their relations and attributes."""

from __future__ import annotations

import io
import json
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from PIL import ExifTags, Image

from kg.model.dates import is_exact
from kg.model.metadata import Metadata
from kg.model.photo import File
from kg.reader import Reader
from kg.sending.archive import Member, member_of, note_of, zipped
from kg.sending.copies import Copier, Copy
from kg.sending.file_names import FileNames
from kg.sending.folder import FolderWriter
from kg.storage.serialisation import StoredPhoto
from kg.views.photo_details import AttributeDetails, PhotoDetails, ThingDetails, details_of
from ontology.text import readable
from ontology.vocabulary import Term

ANNOTATIONS, IMAGES = "annotations.json", "images"
_LISTS = ("images", "annotations", "relations")
_LONGEST_SIDE = 8192
"""Of an upright copy. Pillow warns of a picture much larger, and then refuses it."""

Row = dict[str, Any]


@dataclass(frozen=True)
class _Sample:
    """A photo or a frame of a video, and the file that a loader is to read for it."""

    photo: PhotoDetails
    copy: Copy
    size: tuple[int, int]


class CocoWriter:
    """Writes one data set. Things, relations and attributes that score under `min_score` are left out."""

    def __init__(self, reader: Reader, copier: Copier, photo_ids: Iterable[str], min_score: float = 0) -> None:
        self._reader, self._copier, self._photo_ids, self._min_score = reader, copier, photo_ids, min_score
        with reader.view() as view:
            self._classes, self._predicates = view.vocabulary.classes, view.vocabulary.relations
        self._class_ids, self._predicate_ids = _numbered(self._classes), _numbered(self._predicates)
        self._image_ids, self._annotation_ids, self._relation_ids = count(1), count(1), count(1)
        self.photos = 0

    def write(self, file: BinaryIO, copies: Path) -> None:
        """The JSON alone. It names the originals by their whole paths, and upright copies in the folder `copies`."""
        folder: FolderWriter | None = None
        with _SpooledLists(*_LISTS) as lists:
            for sample in self._samples():
                path = sample.copy.original.path
                if sample.copy.rendered is not None or readable(path) != path:  # JSON cannot hold a stray byte.
                    folder = folder or FolderWriter(copies)
                    path = str(*folder.put([sample.copy]))
                self._add(lists, sample, path)
            lists.write(file, self._header())

    def zipped(self) -> Iterator[bytes]:
        """A zip of the JSON and every picture, which can be moved to another machine."""

        def members() -> Iterator[Member]:
            names = FileNames()
            with _SpooledLists(*_LISTS) as lists, tempfile.TemporaryFile() as annotations:
                for sample in self._samples():
                    name = f"{IMAGES}/{names.name([sample.copy])[0]}"
                    yield member_of(name, sample.copy)
                    self._add(lists, sample, name)
                lists.write(annotations, self._header())
                yield Member(ANNOTATIONS, annotations, time.time(), compress=True)
            yield from note_of(self._copier.left_out)

        return zipped(members())

    def _samples(self) -> Iterator[_Sample]:
        for samples in self._copier.each(self._photo_ids, self._sample):
            self.photos += bool(samples)
            yield from samples

    def _sample(self, photo: StoredPhoto) -> list[_Sample]:
        files = self._copier.files(photo, "pixels")
        return [sample for file in files for frame in photo.frames for sample in self._of_picture(frame, file)]

    def _of_picture(self, photo: StoredPhoto, file: File) -> list[_Sample]:
        with self._reader.view() as view:
            details = details_of(self._reader.derive(view, photo), [])
        if _loads_upright(file.path, photo.record.metadata):
            return [_Sample(details, Copy(file), (details["width"], details["height"]))]
        copies = self._copier.rendered(photo, file, _LONGEST_SIDE)
        return [_Sample(details, copy, Image.open(io.BytesIO(copy.rendered or b"")).size) for copy in copies]

    def _header(self) -> Row:
        def listed(terms: Mapping[str, Term], ids: dict[str, int]) -> list[Row]:
            return [_category(number, terms[name], terms) for name, number in ids.items()]

        return {
            "info": {"description": "Exported by Triptych. Each label's origin tells whether a model made it."},
            "licenses": [],
            "categories": listed(self._classes, self._class_ids),
            "predicates": listed(self._predicates, self._predicate_ids),
        }

    def _add(self, lists: _SpooledLists, sample: _Sample, file_name: str) -> None:
        photo, image_id = sample.photo, next(self._image_ids)
        things = [one for one in photo["things"] if one["score"] >= self._min_score and one["kind"] in self._class_ids]
        ids = {thing["id"]: next(self._annotation_ids) if thing["box"] else None for thing in things}
        image = {"id": image_id, "file_name": file_name, "width": sample.size[0], "height": sample.size[1]}
        image |= {"photo_id": photo["id"], "caption": readable(photo["caption"])}
        if (taken := photo["taken"]) and is_exact(taken):
            image["date_captured"] = taken.replace("T", " ")
        if photo["frame"] is not None:
            image["seconds"] = photo["frames"][photo["frame"]]
        image["attributes"] = self._attributes(photo["attributes"])
        image["tags"] = [self._label(thing) for thing in things if not thing["box"]]
        lists.add("images", image)
        for thing in things:
            if thing["box"]:
                place = {"id": ids[thing["id"]], "image_id": image_id, **_in_pixels(thing["box"], *sample.size)}
                lists.add("annotations", place | {"iscrowd": 0, "segmentation": []} | self._label(thing))
        kinds = {thing["id"]: self._class_ids[thing["kind"]] for thing in things}
        for relation in photo["relations"]:
            subject, target = relation["subject_id"], relation["object_id"]
            if relation["score"] >= self._min_score and subject in ids and target in ids:
                row: Row = {"id": next(self._relation_ids), "image_id": image_id}
                row |= {"subject_id": ids[subject], "subject_category_id": kinds[subject]}
                row |= {"predicate_id": self._predicate_ids[relation["name"]], "predicate": relation["predicate"]}
                row |= {"object_id": ids[target], "object_category_id": kinds[target]}
                lists.add("relations", row | {"score": relation["score"], "origin": relation["origin"]})

    def _label(self, thing: ThingDetails) -> Row:
        return {
            "category_id": self._class_ids[thing["kind"]],
            "thing": thing["id"],
            "name": thing["name"],
            "score": thing["score"],
            "origin": thing["origin"],
            "attributes": self._attributes(thing["attributes"]),
        }

    def _attributes(self, attributes: Sequence[AttributeDetails]) -> list[Row]:
        return [
            {"name": one["label"], "group": one["group"], "score": one["score"], "origin": one["origin"]}
            for one in attributes
            if one["score"] >= self._min_score
        ]


class _SpooledLists(ExitStack):
    """The long lists of one JSON object, which grow side by side on the disk."""

    def __init__(self, *names: str) -> None:
        super().__init__()
        self._files = {name: self.enter_context(tempfile.TemporaryFile()) for name in names}  # noqa: SIM115

    def add(self, name: str, row: Row) -> None:
        file = self._files[name]
        file.write(b",\n" * bool(file.tell()) + _json(row))

    def write(self, output: BinaryIO, header: Row) -> None:
        output.write(_json(header).removesuffix(b"}"))
        for name, file in self._files.items():
            output.write(f',\n"{name}": [\n'.encode())
            file.seek(0)
            shutil.copyfileobj(file, output)
            output.write(b"\n]")
        output.write(b"}\n")


def _json(value: Row) -> bytes:
    """In ASCII, since pycocotools reads a file in the system's own encoding."""
    return json.dumps(value).encode()


def _numbered(terms: Iterable[str]) -> dict[str, int]:
    """Of the whole vocabulary, so that two exports from one library agree on the ids."""
    return {name: number for number, name in enumerate(sorted(terms), 1)}


def _category(number: int, term: Term, terms: Mapping[str, Term]) -> Row:
    parent = next((terms[name] for name in term.parents if name in terms), term)
    return {"id": number, "name": term.label, "supercategory": parent.label, "iri": term.iri}


def _in_pixels(box: Sequence[float], width: int, height: int) -> Row:
    left, top = round(max(box[0], 0) * width, 2), round(max(box[1], 0) * height, 2)
    across = round(min(box[0] + box[2], 1) * width - left, 2)
    down = round(min(box[1] + box[3], 1) * height - top, 2)
    return {"bbox": [left, top, across, down], "area": round(across * down, 2)}


def _loads_upright(path: str, metadata: Metadata) -> bool:
    """Whether every loader sees what the boxes are of. Pillow's ignore EXIF's orientation, and OpenCV's apply it."""
    try:
        with Image.open(path, formats=("JPEG", "PNG")) as image:
            plain = image.mode in ("RGB", "L") and image.size == (metadata.width, metadata.height)
            if not plain or metadata.turn != 1 or max(image.size) > _LONGEST_SIDE:
                return False
            image.draft(None, (1, 1))
            image.load()  # The ingest takes a file that is cut short, and a loader does not.
            return image.getexif().get(ExifTags.Base.Orientation, 1) == 1
    except Exception:  # Each decoder has errors of its own.
        return False
