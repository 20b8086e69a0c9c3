"""The kinds of photo that need no model: its shape, its file type, whether it moves, and whether it is a screenshot."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import PureWindowsPath

from kg.reasoning.corrected_scene import CorrectedScene
from ontology.forward_chaining import Reason
from ontology.namespaces import TR
from ontology.vocabulary import builtin_vocabulary

PANORAMA_RATIO = 2.3
"""A phone's full-screen photos reach 20:9."""
_SQUARE_RATIO = 1.02

# What phones and desktops call a screenshot or its folder, in the commoner languages. An iPhone's are IMG_0001.PNG.
_SCREENSHOT = re.compile(
    r"screen.?shot|screen.?capture|bildschirmfoto|capture d.écran|captura de (?:pantalla|tela|ecrã)|schermata"
    r"|scherm.?afbeelding|skärmavbild|zrzut ekranu|snímek obrazovky|снимок экрана|スクリーンショット|스크린샷|截屏|截图"
    r"|^img_\d{4}\.png$",
    re.IGNORECASE,
)


def add_photo_kinds(scene: CorrectedScene) -> None:
    # This kind of path splits at both separators, and the library may have come from another computer.
    paths = [PureWindowsPath(unicodedata.normalize("NFC", file.path)) for file in scene.record.files]
    kinds = scene.attributes.stated
    if scene.record.video or scene.metadata.clip:
        kinds["video" if scene.record.video else "livePhoto"] = Reason("file", "content")
    if not (scene.metadata.camera or scene.record.video) and (reason := next(_signs_of_screenshot(scene, paths), None)):
        kinds["screenshot"] = reason
    width, height, by_size = scene.metadata.width, scene.metadata.height, Reason("file", "width and height")
    long, short = max(width, height), min(width, height)
    kinds["square" if long <= _SQUARE_RATIO * short else "portrait" if height > width else "horizontal"] = by_size
    if long >= PANORAMA_RATIO * short and not kinds.keys() & {"screenshot", "video"}:
        kinds["panorama"] = by_size
    for path in paths:
        if file_type := _file_types().get(path.suffix[1:].lower()):
            kinds[file_type] = Reason("file", "path")


def _signs_of_screenshot(scene: CorrectedScene, paths: list[PureWindowsPath]) -> Iterator[Reason]:
    if any(_SCREENSHOT.search(name) for path in paths for name in (path.name, path.parent.name)):
        yield Reason("file", "path")
    yield from (thing.classes["Screenshot"] for thing in scene.things if "Screenshot" in thing.classes)


@cache
def _file_types() -> dict[str, str]:
    listed = builtin_vocabulary().annotations(TR.extensions)
    return {extension: name for name, (extensions,) in listed.items() for extension in extensions.split()}
