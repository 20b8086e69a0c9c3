"""Results in words."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from kg.model.video import clock_reading
from triptych.terminal import count, say, say_lines, say_table

if TYPE_CHECKING:
    from ingest.prune import Pruning
    from ingest.summary import Summary
    from kg.check import CheckReport
    from kg.exchange.xmp_export import SidecarReport
    from kg.search.results import Hit, Marks, Results
    from kg.sparql.answers import Answer

_EXAMPLES = 5


def ingest_summary(summary: Summary) -> None:
    for warning in summary.warnings[:_EXAMPLES]:
        say(warning, err=True, fg="yellow")
    if len(summary.warnings) > _EXAMPLES:
        say(f"... and {len(summary.warnings) - _EXAMPLES:,} more warnings, which --json lists.", err=True, fg="yellow")
    parts = [f"Added {count(summary.added, 'photo')}"]
    if summary.duplicates:
        parts[0] += f" from {count(summary.added + summary.duplicates, 'file')}"
    parts += [
        *([f"{summary.reanalysed:,} analysed again"] if summary.reanalysed else []),
        *([f"{summary.updated:,} moved or updated"] if summary.updated else []),
        f"{summary.unchanged:,} unchanged",
        f"{len(summary.skipped):,} skipped",
    ]
    say(f"{', '.join(parts)}, in {_duration(summary.seconds)}.", bold=True)
    if summary.stages:
        say(f"Stages: {', '.join(f'{name} on {photos:,}' for name, photos in summary.stages.items())}.")
    _skipped(summary.skipped, _EXAMPLES)
    if summary.removed:
        kinds = "Apple Photos' previews, Takeout's trash, or clips that now belong to their Live Photos"
        say(f"Removed {count(summary.removed, 'photo')} from the library: {kinds}.")
    if summary.missing:
        say(f"{count(summary.missing, 'file')} missing, and still searchable. `triptych prune` removes them.")


def search_results(results: Results, offset: int) -> None:
    if results.respelling:
        say(f"Showing results for “{results.query}”. To search for “{results.respelling.typed}”, add --as-typed.")
    say(f"{results.understood or 'All photos'}: {count(results.total, 'photo')} of {results.photos:,}", bold=True)
    for note in results.notes:
        say(note)
    if (emptied := results.emptied) and emptied.count:
        say(f"Without “{emptied.label}” there would be {emptied.count:,}.")
    for matches in (True, False):
        hits = [hit for hit in results.results if hit.match == matches]
        if hits and not matches:
            say("Look-alikes, which are not matches:", bold=True)
        say_table([(hit.id, f"{hit.score:.2f}", _place_of(hit), hit.caption) for hit in hits])
    if (shown := offset + len(results.results)) < results.total:
        say(f"For the next {results.total - shown:,}, add --offset {shown} or a higher --limit.")


def sparql_answer(answer: Answer) -> None:
    if answer.format != "json":
        return say_lines(answer.body.decode())
    result = json.loads(answer.body)
    if "boolean" in result:
        return say(json.dumps(result["boolean"]))
    names = result["head"]["vars"]
    rows = ([row[name]["value"] if name in row else "" for name in names] for row in result["results"]["bindings"])
    return say_table([names, *rows])


def photo(details: Mapping[str, Any], marks: Marks) -> None:
    from kg.model.fields import DETAIL_FIELDS  # Loaded late, so that --help starts quickly.

    if details["description"]:
        say(details["description"], bold=True)
    mark = "" if details["caption_corrected"] else " (generated)"
    say(details["caption"] + mark, bold=not details["description"])
    position = None if details["latitude"] is None else f"{details['latitude']:.5f}, {details['longitude']:.5f}"
    listed = [field.name for field in DETAIL_FIELDS if field.name not in ("caption", "description")]
    values = {"size": f"{details['width']} × {details['height']}"} | {name: details[name] for name in listed}
    if details["kind"] == "video":
        values["length"] = clock_reading(details["duration"])
        values["frames"] = [f"f{number} at {clock_reading(time)}" for number, time in enumerate(details["frames"])]
    values |= {"position": position, "places": details["places"], "albums": list(marks.albums)}
    values |= {"marked": ["favourite"] * marks.favourite + ["hidden"] * marks.hidden, "stack": list(marks.stack)}
    rows = [("id", details["id"], "")]
    rows += [("file", file["path"], "missing" if file["missing"] else "") for file in details["files"]]
    for name, value in values.items():
        if value:
            shown = ", ".join(value) if isinstance(value, list) else value
            rows.append((name.replace("_", " "), shown, details["sources"].get(name, "")))
    say_table([*rows, ("kinds", _attributes(details), "")])
    things = details["things"]
    _section("Things", [(t["id"], _thing(t), f"{t['score']:.2f}", _box(t["box"]), _attributes(t)) for t in things])
    _section("Relations", map(_relation, details["relations"]))
    _section(
        "Text",
        [(line["fact"], f"{line['score']:.2f}", _box(line["box"]), line["text"]) for line in details["text_lines"]],
    )
    _section("Corrections", map(_correction, details["corrections"]))


def status(state: Mapping[str, Any], everything: bool) -> None:
    limit = None if everything else _EXAMPLES
    say(f"{count(state['photos'], 'photo')} in {count(state['files'], 'file')}", bold=True)
    say_table(
        [
            ("library", f"{state['library']} (format {state['format']})"),
            ("corrections", f"{state['corrections']:,}"),
            ("your rules", ", ".join(state["rules"]) or "none"),
            ("home hemisphere", state["home_hemisphere"]),
            *(("models", f"{count(m['photos'], 'photo')}: {', '.join(m['models'].values())}") for m in state["models"]),
        ]
    )
    if progress := state["progress"]:
        say(f"Running now: {progress['task']}, {progress['done']:,} of {progress['total'] or '?'}")
    say(f"{count(state['rejected_relations'], 'relation')} rejected by the ontology", bold=True)
    say_table([(f"{r['count']:,}", r["relation"]) for r in state["rejections"][:limit]], "  ")
    say(f"{count(len(state['missing']), 'file')} missing", bold=True)
    _paths(state["missing"], limit, "  ")
    say(f"{count(len(state['skipped']), 'file')} skipped", bold=True)
    _skipped({file["path"]: file["reason"] for file in state["skipped"]}, limit)
    if state["problem"]:
        say(state["problem"]["message"], fg="yellow")
    elif state["config_changed"]:
        say("The rules or ontology have changed. Apply them with `triptych reason`.", fg="yellow")


def sidecars(report: SidecarReport) -> None:
    say(f"Wrote {count(report.written, 'XMP sidecar')}.")
    if report.up_to_date:
        say(f"Found {count(report.up_to_date, 'sidecar')} up to date.")
    if report.existing:
        say(f"Left {count(len(report.existing), 'existing file')} unchanged.")
    for path in report.too_long:
        say(f"Could not write {path}: the name is too long.", err=True, fg="yellow")


def check(report: CheckReport) -> None:
    say(f"The record is sound: {count(report.photos, 'photo')}, {count(report.corrections, 'correction')}.", bold=True)
    for fault in report.mended:
        say(fault, fg="yellow")
    say("Rebuilt the graph and the search index.")
    if report.thumbnails_remade:
        say(f"Made {count(report.thumbnails_remade, 'missing or damaged thumbnail')} again.")
    if lacking := len(report.without_thumbnail):
        say(
            f"No thumbnail for {count(lacking, 'photo')} whose files cannot be read now. Ingest them again.",
            fg="yellow",
        )


def pruning_plan(plan: Pruning) -> None:
    """On standard error, with the question that follows it."""
    if plan.photos:
        photos, corrections = count(len(plan.photos), "photo"), count(plan.corrections, "correction")
        say(f"{photos} to remove, with {corrections} and all facts:", err=True, bold=True)
        _folders(plan.photos.values())
        if plan.collected:
            say(f"{plan.collected:,} of them will leave your albums, favourites or hidden photos.", err=True)
        say("If you only moved them, ingest their new folder instead.", err=True)
    if plan.spare_paths:
        say(f"{count(len(plan.spare_paths), 'path')} to forget, of photos that have other files.", err=True)


def pruning_result(plan: Pruning) -> None:
    say(f"Removed {count(len(plan.photos) if plan.removed else 0, 'photo')}.")
    if plan.unplugged:
        say(
            f"Kept {count(len(plan.unplugged), 'photo')} whose whole folder is absent or empty, as on a drive that is "
            "not plugged in. To remove those too, add --unplugged."
        )


def _place_of(hit: Hit) -> str:
    return hit.path if hit.time is None else f"{hit.path} at {clock_reading(hit.time)}"


def _section(title: str, rows: Iterable[tuple[str, ...]]) -> None:
    if rows := list(rows):
        say(title, bold=True)
        say_table(rows, "  ")


def _attributes(subject: Mapping[str, Any]) -> str:
    return ", ".join(attribute["label"] for attribute in subject["attributes"])


def _thing(thing: Mapping[str, Any]) -> str:
    return f"{thing['name']} ({thing['label']})" if thing["name"] else thing["label"]


def _relation(relation: Mapping[str, Any]) -> tuple[str, ...]:
    """With the ids, which tell two things of one kind apart."""
    ends, words = "{subject_id} {object_id}", "{subject} {predicate} {object}"
    return ends.format_map(relation), words.format_map(relation), f"{relation['score']:.2f}"


def _correction(correction: Mapping[str, Any]) -> tuple[str, ...]:
    why_not = correction["unapplied"]
    return correction["id"], correction["sentence"], f"Not applied: {why_not}" if why_not else ""


def _box(box: list[float] | None) -> str:
    return "x {:.2f}  y {:.2f}  width {:.2f}  height {:.2f}".format(*box) if box else ""


def _skipped(reasons: Mapping[str, str], limit: int | None) -> None:
    by_reason = defaultdict(list)
    for path, reason in reasons.items():
        by_reason[reason].append(path)
    for reason, paths in sorted(by_reason.items()):
        say(f"  {reason}: {len(paths):,}")
        _paths(sorted(paths), limit, "    ")


def _paths(paths: list[str], limit: int | None, indent: str) -> None:
    for path in paths[:limit]:
        say(indent + path, dim=True)
    if limit and len(paths) > limit:
        say(f"{indent}... and {len(paths) - limit:,} more, which `triptych status --all` lists", dim=True)


def _folders(paths: Iterable[str]) -> None:
    folders = Counter(str(PurePath(path).parent) for path in paths)
    for folder, photos in folders.most_common(2 * _EXAMPLES):
        say(f"  {photos:,} in {folder}", err=True)
    if len(folders) > 2 * _EXAMPLES:
        say(f"  ... and {count(len(folders) - 2 * _EXAMPLES, 'more folder')}", err=True)


def _duration(seconds: float) -> str:
    minutes = round(seconds / 60)
    return f"{seconds:.1f} s" if seconds < 120 else f"{minutes} min" if minutes < 120 else f"{seconds / 3600:.1f} h"
