"""Named people and pets."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from kg.errors import InvalidInput
from kg.model.named_individuals import NamedIndividual, NameSuggestion
from kg.user_input import whole_number_from
from triptych.library.base import BaseLibrary, Photo

if TYPE_CHECKING:
    from kg.editing.people import PersonEditSummary
    from kg.views.corrections import BatchResult

Things = Iterable[NameSuggestion | tuple[Photo, str]]
"""Suggestions, or pairs of a photo and the id of a thing in it."""


class Naming(BaseLibrary):
    """The part of `Library` that lists and edits individuals. Each edit's "id" is for `undo`."""

    def people(self, *, hidden: bool = False) -> list[NamedIndividual]:
        """The most photographed first. With `hidden`, those who are hidden too."""
        return [one for one in self._searcher.people() if hidden or not one.hidden]

    def person(self, name: str) -> NamedIndividual:
        return self._searcher.person(name)

    def rename_person(self, name: str, new: str) -> PersonEditSummary:
        return self.editor.rename_person(name, new)

    def merge_people(self, name: str, into: str) -> PersonEditSummary:
        return self.editor.merge_people(name, into)

    def set_other_names(self, name: str, other_names: Iterable[str]) -> PersonEditSummary:
        return self.editor.set_other_names(name, other_names)

    def hide_person(self, name: str, hidden: bool = True) -> PersonEditSummary:
        return self.editor.hide_person(name, hidden)

    def person_edits(self) -> list[PersonEditSummary]:
        """Every rename, merge, other name and hiding, oldest first."""
        return self.editor.person_edits()

    def name_suggestions(self, name: str, *, limit: int = 60) -> list[NameSuggestion]:
        """Unnamed things that look like this individual, likeliest first."""
        return self._searcher.name_suggestions(name, whole_number_from(limit, "limit", 0, 1000))

    def confirm_name(self, name: str, things: Things) -> BatchResult:
        return self.editor.answer_suggestions(name, map(self._pair, things), confirm=True)

    def reject_name(self, name: str, things: Things) -> BatchResult:
        return self.editor.answer_suggestions(name, map(self._pair, things), confirm=False)

    def _pair(self, thing: NameSuggestion | tuple[Photo, str]) -> tuple[str, str]:
        match thing:
            case NameSuggestion():
                return thing.photo, thing.thing
            case (photo, str(thing_id)):
                return self.photo_id(photo), thing_id
        raise InvalidInput("A thing is a suggestion, or a pair of a photo and the thing's id, such as “t0”.")
