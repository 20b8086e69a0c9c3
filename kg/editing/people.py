"""Renaming, merging and hiding individuals, giving them other names, and answering suggestions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from typing import TypedDict, cast

from kg.corrections.batch import batch_for
from kg.corrections.request import new_id, time_now
from kg.editing.corrections import CorrectionEditor
from kg.errors import Conflict, InvalidInput
from kg.model.people import PeopleDirectory, PersonEdit, Rename, SetHidden, SetOtherNames, person_key
from kg.model.video import frame_of
from kg.reader import View
from kg.storage.individuals import IndividualsTable, record_people, recorded_people
from kg.user_input import name_from, nobody_called
from kg.views.corrections import BatchResult, Undone, batch_summary

MOST_OTHER_NAMES = 20
MOST_ANSWERS = 1000


class PersonEditSummary(TypedDict):
    """An edit to an individual. Its id undoes it."""

    id: str
    action: str
    made: str
    sentence: str
    name: str
    """Theirs after the edit."""
    applied: bool


class PeopleEditor(CorrectionEditor):
    """Edits the library's named people and pets. Each is given by their name, or by another that is theirs alone."""

    def rename_person(self, name: str, new: str, *, merge: bool = False) -> PersonEditSummary:
        """In every photo, and in files that are read later. Only with `merge` may `new` be somebody else's name."""
        new = name_from(new)

        def renamed(old: str, known: Mapping[str, str]) -> PersonEdit:
            other = known.get(person_key(new)) if person_key(new) != person_key(old) else None
            if other and not merge:
                raise Conflict(f"Somebody is called {other} already. If they are one and the same, merge them.")
            sentence = f"Merged {old} into {other}." if other else f"Renamed {old} to {new}."
            return Rename(new_id(), time_now(), sentence, old, other or new, merges=bool(other))

        return self._edit(name, renamed)

    def merge_people(self, name: str, into: str) -> PersonEditSummary:
        """Both must be in the library. The second keeps their name."""
        with self._reader.view() as view:
            first, second = (_whom(view, one)[0] for one in (name, into))
        if first == second:
            raise InvalidInput(f"{first} cannot be merged with themselves.")
        return self.rename_person(first, second, merge=True)

    def set_other_names(self, name: str, other_names: Iterable[str]) -> PersonEditSummary:
        """In place of those that they have."""
        if isinstance(other_names, str | Mapping) or not isinstance(other_names, Iterable):
            raise InvalidInput("Give the other names as a list.")
        others = tuple({person_key(other): other for other in map(name_from, other_names)}.values())
        if len(others) > MOST_OTHER_NAMES:
            raise InvalidInput(f"Somebody can have {MOST_OTHER_NAMES} other names at most.")
        said = f"is also called {', '.join(others)}" if others else "has no other names"
        return self._edit(name, lambda one, _: SetOtherNames(new_id(), time_now(), f"{one} {said}.", one, others))

    def hide_person(self, name: str, hidden: bool = True) -> PersonEditSummary:
        """From the People page, the sidebar and completions. A search for the name still finds their photos."""
        said = "is hidden" if hidden else "is no longer hidden"
        return self._edit(name, lambda one, _: SetHidden(new_id(), time_now(), f"{one} {said}.", one, hidden))

    def answer_suggestions(self, name: str, things: Iterable[tuple[str, str]], *, confirm: bool) -> BatchResult:
        """As one batch of corrections: each thing, by its photo's id and its own, is this individual or is not."""
        pairs = list(dict.fromkeys(things))
        if not 0 < len(pairs) <= MOST_ANSWERS:
            raise InvalidInput(f"Give from 1 to {MOST_ANSWERS:,} things.")
        if confirm and len({(photo_id, frame_of(thing)) for photo_id, thing in pairs}) < len(pairs):
            raise InvalidInput("Only one thing in a photo can have the name.")
        with self._reader.view() as view:
            fields = {"action": "set-name" if confirm else "reject-name", "name": _whom(view, name)[0]}
            each = (self._requests(view, photo_id, fields | {"thing": thing}) for photo_id, thing in pairs)
            batch = batch_for(chain.from_iterable(each))
            change = view.records.add_corrections(batch.corrections)
        summary = batch_summary(batch.id, batch.corrections)
        return {**summary, "unchanged": batch.unchanged, "applied": self._publish(change, summary["photos"])}

    def person_edits(self) -> list[PersonEditSummary]:
        """Oldest first."""
        with self._reader.view() as view:
            applied = set(view.people.edits)
            return [_summary(edit, edit in applied) for edit in recorded_people(view.records).edits]

    def undo(self, correction_id: str, *, wait: bool = True) -> Undone:
        """Takes back an edit to an individual, as well as a correction or a batch."""
        with self._reader.view() as view, view.records.database.writing():
            edits = recorded_people(view.records).edits
            if undone := next((edit for edit in edits if edit.id == correction_id), None):
                change = record_people(view.records, (edit for edit in edits if edit is not undone))
        if not undone:
            return super().undo(correction_id, wait=wait)
        summary = _summary(undone, self._publish(change, 1, wait))
        return cast(Undone, {**summary, "batch": undone.id, "photo": "", "photos": 0, "unapplied": None})

    def _edit(self, name: str, make: Callable[[str, Mapping[str, str]], PersonEdit]) -> PersonEditSummary:
        with self._reader.view() as view, view.records.database.writing():
            edit = make(*_whom(view, name))
            change = record_people(view.records, (*recorded_people(view.records).edits, edit))
            photos = IndividualsTable(view.catalogue).count(edit.name) if isinstance(edit, Rename) else 1
        return _summary(edit, self._publish(change, photos))


def _whom(view: View, name: str) -> tuple[str, dict[str, str]]:
    """An individual's name today, and everybody's by key. Renames that searches do not show yet count."""
    directory = recorded_people(view.records)
    waiting = PeopleDirectory(tuple(edit for edit in directory.edits if edit not in view.people.edits))
    known = {person_key(now): now for now in map(waiting.name_now, IndividualsTable(view.catalogue).names())}
    name = name_from(name)
    if found := known.get(person_key(name)) or known.get(person_key(directory.known_as(name))):
        return found, known
    raise nobody_called(name, known.values())


def _summary(edit: PersonEdit, applied: bool) -> PersonEditSummary:
    return {
        "id": edit.id,
        "action": str(edit.__struct_config__.tag),
        "made": edit.made,
        "sentence": edit.sentence,
        "name": edit.new if isinstance(edit, Rename) else edit.name,
        "applied": applied,
    }
