"""Named people and pets, and the user's edits to them: renames, other names and hiding."""

from __future__ import annotations

import unicodedata
from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from urllib.parse import quote

import msgspec

from ontology.text import readable

PERSON_PREFIX = "urn:triptych:person:"


@lru_cache(maxsize=4096)
def person_key(name: str) -> str:
    """What tells individuals apart: the name, whatever its case and spacing."""
    return "_".join(unicodedata.normalize("NFC", readable(name).casefold()).replace("_", " ").split())


def person_iri(name: str) -> str:
    return PERSON_PREFIX + quote(person_key(name), safe="")


@dataclass(frozen=True)
class Individual:
    """A person or a pet with a name, who is the same in every photo."""

    name: str
    other_names: tuple[str, ...] = ()
    hidden: bool = False


class _Edit(msgspec.Struct, frozen=True, tag_field="action"):
    id: str
    made: str
    """UTC, in ISO 8601."""
    sentence: str
    name: str
    """Whom it is about, by the name that they had then."""


class Rename(_Edit, frozen=True, tag="rename-person"):
    """An individual gets a new name. If somebody has it already, the two are merged."""

    new: str
    merges: bool = False


class SetOtherNames(_Edit, frozen=True, tag="set-other-names"):
    """The other names by which a search finds an individual."""

    other_names: tuple[str, ...]


class SetHidden(_Edit, frozen=True, tag="hide-person"):
    """Whether an individual is left out of the lists of people."""

    hidden: bool


PersonEdit = Rename | SetOtherNames | SetHidden


@dataclass(frozen=True, eq=False)
class PeopleDirectory:
    """What follows from the user's edits to individuals. To undo an edit, leave it out."""

    edits: tuple[PersonEdit, ...] = ()
    """Oldest first."""

    def individual(self, name: str) -> Individual:
        """By today's name."""
        return replace(self.edited.get(person_key(name)) or Individual(name), name=name)

    @cached_property
    def edited(self) -> dict[str, Individual]:
        """Those who have been edited, by `person_key`."""
        found: dict[str, Individual] = {}
        for edit in self.edits:
            one = found.pop(person_key(edit.name), None) or Individual(edit.name)
            match edit:
                case Rename(new=new):
                    into = found.get(person_key(new)) or Individual(new, hidden=one.hidden and not edit.merges)
                    others = dict.fromkeys((*into.other_names, *one.other_names))
                    one = Individual(new, tuple(others), into.hidden)
                case SetOtherNames():
                    one = replace(one, other_names=edit.other_names)
                case SetHidden():
                    one = replace(one, hidden=edit.hidden)
            found[person_key(one.name)] = one
        return found

    def name_now(self, name: str, said: str = "") -> str:
        """Today's name for one that a file gives, or that the user `said` at some time.

        Only later renames apply to the user's word, so a name that a rename has freed can be used again.
        """
        start = self._first_since(said)
        if start and person_key(name) in self._ever_other_names:
            name = PeopleDirectory(self.edits[:start]).known_as(name)
        return self._renamed(name, start)

    def known_as(self, name: str) -> str:
        """The name of the one individual who has this other name, or else the name itself."""
        key = person_key(name)
        owners = [one.name for one in self.edited.values() if key in map(person_key, one.other_names)]
        return owners[0] if len(owners) == 1 else name

    @cached_property
    def former_names(self) -> dict[str, list[str]]:
        """By `person_key` of today's name: those that it was renamed from."""
        found: dict[str, list[str]] = {}
        for position, edit in enumerate(self.edits):
            if isinstance(edit, Rename):
                found.setdefault(person_key(self._renamed(edit.name, position)), []).append(edit.name)
        return found

    def subject_now(self, edit: PersonEdit) -> str:
        """Today's name for whomever an edit was about, even one that has been undone."""
        return self._renamed(edit.name, self._first_since(edit.made))

    def _first_since(self, time: str) -> int:
        return bisect_left(self.edits, time, key=lambda edit: edit.made)

    def _renamed(self, name: str, start: int) -> str:
        """After the renames from a position among the edits on."""
        while later := [pair for pair in self._renames.get(person_key(name), ()) if pair[0] >= start]:
            start, name = later[0][0] + 1, later[0][1]
        return name

    @cached_property
    def _renames(self) -> dict[str, list[tuple[int, str]]]:
        """By the key of the old name: each rename's position among the edits, and its new name."""
        found: dict[str, list[tuple[int, str]]] = {}
        for position, edit in enumerate(self.edits):
            if isinstance(edit, Rename):
                found.setdefault(person_key(edit.name), []).append((position, edit.new))
        return found

    @cached_property
    def _ever_other_names(self) -> set[str]:
        lists = (edit.other_names for edit in self.edits if isinstance(edit, SetOtherNames))
        return {person_key(other) for names in lists for other in names}


NO_EDITS = PeopleDirectory()
