"""Teaching a library: corrections, rules, classes, places and settings.

Each edit is safe on disk before it is applied. A call waits a while for that, and its answer's `applied` says whether
searches show the edit yet. If not, the work goes on in the background, or in the ingest that holds the lock.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from kg.atomic_files import write_text
from kg.config.settings import HEMISPHERES, Settings, write_settings
from kg.config.user_config import SourceFile, read_config, read_source, source_paths
from kg.editing.background_writer import BackgroundWriter
from kg.editing.correction_requests import correction_for, number_from, term_from, text_from
from kg.editing.rule_preview import preview_rule
from kg.errors import InvalidInput, NotFound
from kg.reader import Reader
from kg.reasoning.knowledge_base import KnowledgeBase, knowledge_of
from kg.views.status import config_state, list_corrections
from ontology.closure import builtin_ontology
from ontology.english import with_s
from ontology.errors import SourceError
from ontology.namespaces import GEO, TR
from ontology.ntriples import LABEL, literal, name, named, prefixed, text_of
from ontology.rule import builtin_rules

PREVIEW_SECONDS = 8
_TRIAL_SECONDS = 0.5
_RULE_NAME = re.compile(r"\w[\w .()-]{0,99}")


class Editor:
    def __init__(self, reader: Reader, *, patience: float = 5) -> None:
        self._reader, self._layout, self._patience = reader, reader.layout, patience
        self._background = BackgroundWriter(reader)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._background.close()

    def apply(self, patience: float | None = None) -> dict[str, Any]:
        """Takes up whatever waits, such as files edited by hand. `problem` says why they were turned down."""
        settled = self._background.apply(self._background.settled, self._patience if patience is None else patience)
        problem = self.state()["problem"]
        return {"applied": settled and not problem, "problem": problem}

    def state(self) -> dict[str, Any]:
        with self._reader.view() as view:
            return config_state(self._layout, view)

    def correct(self, photo_id: str, request: Mapping[str, Any]) -> dict[str, Any]:
        """`request` has an `action` and its fields, as listed in docs/library.md."""
        with self._reader.view() as view:
            derivation = self._reader.derive(view, view.stored(photo_id))
            correction = correction_for(request, derivation, self._reader.gazetteer)
            change = view.records.add_corrections([correction])
        return correction.summary() | {"applied": self._background.publish(change, self._patience)}

    def undo(self, correction_id: str) -> dict[str, Any]:
        with self._reader.view() as view:
            removed, change = view.records.remove_correction(correction_id)
        return removed[0].summary() | {"applied": self._background.publish(change, self._patience)}

    def corrections(self, photo_id: str | None = None) -> list[dict[str, Any]]:
        with self._reader.view() as view:
            return list_corrections(view, photo_id)

    def rules(self) -> list[dict[str, Any]]:
        """The built-in rules and the user's. `origin` is "built-in", "replaced" (by the user's file) or "own"."""
        problem = self.state()["problem"] or {}
        builtin = {rule.file: rule.text for rule in builtin_rules()}
        listed = {file: {"file": file, "text": text, "origin": "built-in"} for file, text in builtin.items()}
        for path in source_paths(self._layout.rules, ".rq"):
            try:
                text = read_source(path).text
            except SourceError:
                text = ""  # `problem` says why.
            replaces = path.name.lower() in builtin
            entry = {"file": path.name, "text": text, "origin": "replaced" if replaces else "own"}
            listed[path.name.lower() if replaces else path.name] = entry
        return [
            {"name": rule["file"][:-3], **rule, "problem": problem if problem.get("file") == rule["file"] else None}
            for rule in listed.values()
        ]

    def preview_rule(self, text: str, rule_name: str | None = None) -> dict[str, Any]:
        """Which photos a rule adds facts to, in place of any rule of that name."""
        with self._reader.view() as view:
            return preview_rule(view, self._rule(rule_name or "new rule", text), PREVIEW_SECONDS)

    def save_rule(self, rule_name: str, text: str) -> dict[str, Any]:
        """A rule that fails a short trial is not saved."""
        rule = self._rule(rule_name, text)
        with self._reader.view() as view:
            preview_rule(view, rule, _TRIAL_SECONDS)
        write_text(self._layout.rules / rule.file, rule.text)
        return {"name": rule.file[:-3], "file": rule.file} | self.apply()

    def delete_rule(self, rule_name: str) -> dict[str, Any]:
        """Deleting the replacement of a built-in rule brings that back."""
        path = self._layout.rules / self._rule_file(rule_name)
        if not path.is_file():
            raise NotFound(f"You have no rule called {path.name}. A built-in rule can be replaced, but not deleted.")
        path.unlink()
        return self.apply()

    def _rule(self, rule_name: str, text: object) -> SourceFile:
        if not isinstance(text, str):
            raise InvalidInput("Give the rule's text.")
        return SourceFile(self._rule_file(rule_name), re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")))

    def _rule_file(self, rule_name: str) -> str:
        stem = re.sub(r"\.rq$", "", text_from(rule_name, "the rule's name", 255), flags=re.IGNORECASE)
        # Names that differ only in case are one file on macOS and Windows, so they are here too.
        for path in source_paths(self._layout.rules, ".rq"):
            if path.stem.casefold() == stem.casefold():
                return path.name
        if not _RULE_NAME.fullmatch(stem):
            raise InvalidInput("A rule's name is up to 100 letters, digits, spaces and hyphens.")
        return f"{stem}.rq"

    def classes(self) -> list[dict[str, Any]]:
        """The user's own. One is `removable` if it was added here, rather than written in a file by hand."""
        knowledge, builtin = self._as_written(), builtin_ontology().vocabulary.classes
        by_sight = {term.name for term in knowledge.taught_classes()}
        return [
            {
                "name": term.name,
                "label": term.label,
                "parents": [knowledge.label(parent) for parent in term.parents],
                "by_sight": term.name in by_sight,
                "removable": self._own_file("class", term.name).is_file(),
            }
            for term in knowledge.vocabulary.classes.values()
            if term.name not in builtin
        ]

    def add_class(
        self, label: str, parent: str = "Thing", plural: str | None = None, synonyms: Iterable[str] = ()
    ) -> dict[str, Any]:
        """The class is then looked for in every photo's stored embedding."""
        label, knowledge = text_from(label, "the class's name", 60), self._as_written()
        classes = knowledge.vocabulary.classes
        if same := next((term for term in classes.values() if term.label.casefold() == label.casefold()), None):
            raise InvalidInput(f"The ontology already has the class “{same.label}”.")
        wider = term_from(parent, classes, "class")
        listed = [synonyms] if isinstance(synonyms, str) else synonyms
        term = self._new_name(knowledge, "class", "".join(word[0].upper() + word[1:] for word in _words(label)))
        lines = [
            f"{prefixed(named(term))} a owl:Class",
            f"rdfs:subClassOf {prefixed(named(wider.name))}",
            f"rdfs:label {_english(label)}",
            f"tr:plural {_english(text_from(plural, 'the plural', 60) if plural else with_s(label))}",
            *(f"skos:altLabel {_english(text_from(synonym, 'a synonym', 60))}" for synonym in listed),
        ]
        return {"name": term, "label": label} | self._write_own("class", term, lines)

    def remove_class(self, class_name: str) -> dict[str, Any]:
        return self._remove_own("class", class_name)

    def places(self) -> list[dict[str, Any]]:
        knowledge = self._as_written()

        def first(place: str, predicate: object) -> str | None:
            return next(map(text_of, knowledge.described(place, str(predicate))), None)

        return [
            {
                "name": name(place),
                "label": first(place, LABEL) or name(place),
                "latitude": _number(first(place, GEO.lat)),
                "longitude": _number(first(place, GEO.long)),
                "radius": _number(text_of(radius)),
                "removable": self._own_file("place", name(place)).is_file(),
            }
            for place, _, radius in knowledge.ontology.schema.stating(TR.radius)
        ]

    def add_place(self, label: str, latitude: float, longitude: float, radius: float = 200) -> dict[str, Any]:
        """`radius` is in metres."""
        label = text_from(label, "the place's name", 60)
        north, east = number_from(latitude, "latitude", -90, 90), number_from(longitude, "longitude", -180, 180)
        metres = number_from(radius, "radius in metres", 1, 1_000_000)
        if any(place["label"].casefold() == label.casefold() for place in self.places()):
            raise InvalidInput(f"You already have a place called “{label}”.")
        term = self._new_name(self._as_written(), "place", "-".join(["my", *_words(label.lower())]))
        lines = [
            f"{prefixed(named(term))} a tr:Spot",
            f"rdfs:label {_english(label)}",
            f"geo:lat {north:.7f} ; geo:long {east:.7f} ; tr:radius {metres:.1f}",
        ]
        return {"name": term, "label": label} | self._write_own("place", term, lines)

    def remove_place(self, place_name: str) -> dict[str, Any]:
        return self._remove_own("place", place_name)

    def settings(self) -> dict[str, Any]:
        settings = self._as_written().config.settings
        return {"home_hemisphere": settings.home_hemisphere, "source": settings.hemisphere_source}

    def set_home_hemisphere(self, hemisphere: str) -> dict[str, Any]:
        if hemisphere not in HEMISPHERES:
            raise InvalidInput("The home hemisphere is “north” or “south”.")
        write_settings(self._layout, Settings(hemisphere))
        return self.apply() | self.settings()

    def _as_written(self) -> KnowledgeBase:
        """With edits that are yet to be applied, unless the files are faulty."""
        with self._reader.view() as view:
            try:
                return knowledge_of(read_config(self._layout))
            except SourceError:
                return view.knowledge

    def _own_file(self, kind: str, term: str) -> Path:
        return self._layout.ontology / f"{kind}-{re.sub(r'[^A-Za-z0-9-]', '_', term)[:120]}.ttl"

    def _new_name(self, knowledge: KnowledgeBase, kind: str, wanted: str) -> str:
        taken = {s for s, _, _ in knowledge.ontology.stated}
        term, number = wanted or kind.title(), 1
        while named(term) in taken or self._own_file(kind, term).exists():
            term = f"{wanted or kind.title()}{(number := number + 1)}"
        return term

    def _write_own(self, kind: str, term: str, lines: list[str]) -> dict[str, Any]:
        write_text(self._own_file(kind, term), " ;\n    ".join(lines) + " .\n")
        return self.apply()

    def _remove_own(self, kind: str, term: str) -> dict[str, Any]:
        if not (path := self._own_file(kind, term)).is_file():
            raise NotFound(f"No {kind} called “{term[:60]}” was added here. Look in {self._layout.ontology}.")
        path.unlink()
        return self.apply()


def _words(label: str) -> list[str]:
    return re.findall("[A-Za-z0-9]+", unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode())


def _english(text: str) -> str:
    return literal(text, language="en")


def _number(text: str | None) -> float | None:
    return float(text) if text and re.fullmatch(r"[-+]?\d*\.?\d+(?:[eE][-+]?\d\d?)?", text) else None
