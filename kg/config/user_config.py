"""What the user has taught a library: the text of their rules and ontology files, and their settings."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from kg.config.settings import Settings, parse_settings
from kg.layout import Layout
from ontology.errors import SourceError
from ontology.rule import RULES
from ontology.vocabulary import DATA

MAX_FILE_BYTES = 2_000_000

GRAPH_VERSION = 2
"""Raise it when the code builds other triples from the same records. Libraries then reason again."""


class SourceFile(NamedTuple):
    """The name and text of one of the user's rule, ontology or settings files."""

    file: str
    text: str


class ClassProbe(NamedTuple):
    """A linear classifier that finds a taught class in an embedding. It is stored, so that reasoning needs no model."""

    kind: str
    label: str
    weights: str
    """Little-endian float32, in base64."""
    bias: float
    embedder: str = ""
    """It is applied only to this model's embeddings."""
    version: str = ""


@dataclass(frozen=True)
class UserConfig:
    """All but the record that a photo's graph depends on: the user's files, and a probe for each taught class."""

    rules: tuple[SourceFile, ...] = ()
    ontology: tuple[SourceFile, ...] = ()
    settings: Settings = field(default_factory=Settings)
    probes: tuple[ClassProbe, ...] = ()

    @cached_property
    def digest(self) -> str:
        """Changes whenever a photo's graph might."""
        fields = asdict(self)
        del fields["settings"]["read_text"]
        return hashlib.sha256((_builtin_digest() + json.dumps(fields)).encode()).hexdigest()[:16]

    def as_written(self) -> UserConfig:
        """Just what the user's files say."""
        return replace(self, probes=())

    def without_rule(self, file: str) -> UserConfig:
        return replace(self, rules=tuple(rule for rule in self.rules if rule.file != file))


def read_config(layout: Layout) -> UserConfig:
    for misnamed in (*layout.rules.glob("*.rq.txt"), *layout.ontology.glob("*.ttl.txt")):
        raise SourceError(misnamed.name, f"Your editor added .txt to this file's name. Rename it to {misnamed.stem}.")
    for folder, suffix, advice in (
        (layout.rules, ".sparql", "A rule's name must end in .rq."),
        (layout.rules, ".ttl", f"A Turtle file belongs in {layout.ontology}."),
        (layout.ontology, ".rq", f"A rule belongs in {layout.rules}."),
        (layout.ontology, ".owl", "An ontology must be Turtle, with a name that ends in .ttl."),
    ):
        for misplaced in source_paths(folder, suffix):
            raise SourceError(misplaced.name, advice)
    return UserConfig(
        tuple(read_source(path) for path in source_paths(layout.rules, ".rq")),
        tuple(read_source(path) for path in source_paths(layout.ontology, ".ttl")),
        read_settings(layout),
    )


def read_settings(layout: Layout) -> Settings:
    return parse_settings(read_source(layout.settings).text)


def source_paths(folder: Path, suffix: str) -> list[Path]:
    """Dot files are editors' swap files and macOS's companions."""
    return sorted(p for p in folder.glob("*") if p.suffix.lower() == suffix and p.name[0] != "." and p.is_file())


def read_source(path: Path) -> SourceFile:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise SourceError(path.name, f"The file is larger than the limit of {MAX_FILE_BYTES:,} bytes.")
        return SourceFile(path.name, path.read_text("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SourceError(path.name, "The file is not UTF-8 text. Save it again as UTF-8.", line) from error
    except OSError as error:
        raise SourceError(path.name, f"The file could not be read: {error.strerror}.") from error


@cache
def _builtin_digest() -> str:
    paths = sorted([*DATA.glob("*.ttl"), *RULES.glob("*.rq")])
    return f"{GRAPH_VERSION} " + hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
