"""A library at a glance."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import asdict
from typing import Any

from kg.config.user_config import UserConfig, read_config
from kg.layout import FORMAT, Layout
from kg.storage import correction_queue
from kg.storage.catalogue import Catalogue
from kg.storage.progress import read_progress
from ontology.errors import SourceError

_COMMONEST_REJECTIONS = 20


def status_of(layout: Layout, catalogue: Catalogue, config: UserConfig) -> dict[str, Any]:
    db, progress = catalogue.db, read_progress(layout)
    rejections = Counter(dict(db.execute("SELECT relation, count(*) FROM catalogue_rejections GROUP BY relation")))
    models = db.execute("SELECT models, count(*) FROM catalogue_photos GROUP BY models ORDER BY 2 DESC")
    return {
        "library": str(layout.root),
        "format": FORMAT,
        "photos": catalogue.count(),
        "files": db.execute("SELECT count(*) FROM catalogue_files").fetchone()[0],
        "missing": catalogue.missing_files(),
        "skipped": [{"path": file.path, "reason": file.reason} for file in catalogue.skipped()],
        "rejected_relations": rejections.total(),
        "rejections": [{"relation": r, "count": n} for r, n in rejections.most_common(_COMMONEST_REJECTIONS)],
        "corrections": len(list_corrections(layout, catalogue, None)),
        "models": [{"models": json.loads(names), "photos": count} for names, count in models],
        "rules": [rule.file for rule in config.rules],
        "ontology": [source.file for source in config.ontology],
        "taught_classes": [detector.label for detector in config.detectors],
        "home_hemisphere": config.settings.home_hemisphere,
        **config_state(layout, catalogue, config),
        "progress": asdict(progress) if progress else None,
    }


def config_state(layout: Layout, catalogue: Catalogue, config: UserConfig) -> dict[str, Any]:
    """`needs_reason` is true while corrections, the user's files or a new release's have yet to reach some photo."""
    problem = json.loads(catalogue.get("problem") or "null")
    outdated = catalogue.count_outdated(config.stamp)
    try:
        written = read_config(layout)
    except SourceError as error:
        edited, problem = False, {"message": str(error), "file": error.file, "line": error.line, "column": error.column}
    else:
        if written.stamp != catalogue.get("refused"):
            problem = None
        edited = written != config.as_written() and not problem
    return {
        "outdated": outdated,
        "needs_reason": edited or outdated > 0 or bool(correction_queue.waiting(layout)),
        "problem": problem,
    }


def list_corrections(layout: Layout, catalogue: Catalogue, photo_id: str | None) -> list[dict[str, Any]]:
    """Oldest first, with those that wait in the inbox, and without those whose undoing waits there."""
    listed = {row["id"]: row | {"applied": True} for row in catalogue.corrections(photo_id)}
    for _, correction, undo in correction_queue.queued(layout):
        if undo:
            listed.pop(correction.id, None)
        elif photo_id in (None, correction.photo):
            listed.setdefault(correction.id, {**correction.summary(), "applied": False})
    return list(listed.values())
