"""A library at a glance."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import asdict
from typing import Any, TypedDict

from kg.config.user_config import read_config
from kg.layout import FORMAT, Layout
from kg.model.video import CLIP
from kg.storage.progress import read_progress
from kg.storage.view_pool import View
from ontology.errors import SourceError

_COMMONEST_REJECTIONS = 20


class Problem(TypedDict):
    """Why the user's rule, ontology or settings files were turned down."""

    message: str
    file: str | None
    line: int | None
    column: int | None


class ConfigState(TypedDict):
    """How far the library is from showing all that the user has said."""

    outdated: int
    config_changed: bool
    """The user's rules, ontology or settings have yet to reach some photo."""
    needs_reason: bool
    """Corrections, the user's files or a new release's have yet to reach some photo."""
    problem: Problem | None


class SkippedPath(TypedDict):
    """A file that could not be ingested."""

    path: str
    reason: str


class RejectionCount(TypedDict):
    """How often the ontology ruled out one predicted relation."""

    relation: str
    count: int


class ModelCount(TypedDict):
    """How many photos one set of models analysed."""

    models: dict[str, str]
    photos: int


class Status(ConfigState):
    """What `triptych status` shows."""

    library: str
    format: int
    photos: int
    files: int
    missing: list[str]
    skipped: list[SkippedPath]
    rejected_relations: int
    rejections: list[RejectionCount]
    corrections: int
    models: list[ModelCount]
    rules: list[str]
    ontology: list[str]
    taught_classes: list[str]
    home_hemisphere: str
    progress: dict[str, Any] | None


def status_of(layout: Layout, view: View) -> Status:
    catalogue, records, config = view.catalogue, view.records, view.config
    db, progress = catalogue.db, read_progress(layout)
    rejections = Counter(dict(db.execute("SELECT relation, count(*) FROM catalogue_rejections GROUP BY relation")))
    models = db.execute("SELECT models, count(*) FROM catalogue_photos GROUP BY models ORDER BY 2 DESC")
    return {
        "library": str(layout.root),
        "format": FORMAT,
        "photos": catalogue.count(),
        "files": records.count_files(),
        "missing": records.missing_files(),
        "skipped": [{"path": file.path, "reason": file.reason} for file in records.skipped() if file.reason != CLIP],
        "rejected_relations": rejections.total(),
        "rejections": [{"relation": r, "count": n} for r, n in rejections.most_common(_COMMONEST_REJECTIONS)],
        "corrections": sum(records.count_corrections().values()),
        "models": [{"models": json.loads(names), "photos": count} for names, count in models],
        "rules": [rule.file for rule in config.rules],
        "ontology": [source.file for source in config.ontology],
        "taught_classes": [probe.label for probe in config.probes],
        "home_hemisphere": config.settings.home_hemisphere,
        **config_state(layout, view),
        "progress": asdict(progress) if progress else None,
    }


def config_state(layout: Layout, view: View) -> ConfigState:
    catalogue, config = view.catalogue, view.config
    problem = json.loads(catalogue.get("problem") or "null")
    outdated = catalogue.count_outdated(config.digest)
    try:
        written = read_config(layout)
    except SourceError as error:
        edited, problem = False, {"message": str(error), "file": error.file, "line": error.line, "column": error.column}
    else:
        if written.digest != catalogue.get("refused"):
            problem = None
        edited = written != config.as_written() and not problem
    return {
        "outdated": outdated,
        "config_changed": edited or outdated > 0,
        "needs_reason": edited or outdated > 0 or view.is_behind,
        "problem": problem,
    }
