"""Keeps the shared graph of named individuals, and the photos that name them, in step with the user's edits."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

from kg.model.people import PeopleDirectory, PersonEdit, Rename, SetOtherNames, person_key
from kg.reasoning.individuals import individual_triples
from kg.storage.catalogue import Catalogue
from kg.storage.record_store import RecordStore
from kg.storage.serialisation import dump, load
from ontology.ntriples import Triple

PEOPLE_CHANGED = "people"
"""Stands in the log of changes where a photo's id would. The writer works out which photos an edit reaches."""
_DOCUMENT = "library", "people"


def recorded_people(records: RecordStore) -> PeopleDirectory:
    """With the edits that no writer has applied yet."""
    return directory_of(records.document_text(*_DOCUMENT))


def record_people(records: RecordStore, edits: Iterable[PersonEdit]) -> int:
    """In place of those that the record has. Returns the number of the change."""
    with records.database.writing():
        records.put_document(*_DOCUMENT, sorted(edits, key=lambda edit: edit.made))
        return records.log.add([PEOPLE_CHANGED]).stop - 1


@lru_cache(maxsize=4)
def directory_of(text: str | None) -> PeopleDirectory:
    return PeopleDirectory(load(text or "[]", tuple[PersonEdit, ...]))


class IndividualsTable:
    """The names that each photo's graph holds, as one transaction on the index sees them."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._db = catalogue, catalogue.db
        self.directory = directory_of(catalogue.get("people"))
        """What the photos are built with."""
        self.changed = False
        """Whether the shared graph must be written again."""

    def adopt(self, directory: PeopleDirectory, *, for_rules: bool) -> list[str]:
        """Returns the photos to build again. `for_rules` says that the library has rules of its own."""
        old, self.directory = self.directory, directory
        if old.edits == directory.edits:
            return []
        self._catalogue.set("people", dump(directory.edits))
        self.changed = True
        differing = [edit for edit in {*old.edits} ^ {*directory.edits} if _changes_photos(edit, old, for_rules)]
        names = [name for edit in differing for name in (edit.name, *_given_names(edit))]
        keys = {person_key(name) for name in _ever_called(names, (*old.edits, *directory.edits))}
        found = (self._db.execute("SELECT photo FROM catalogue_people WHERE key = ?", (key,)) for key in keys)
        return sorted({photo_id for rows in found for (photo_id,) in rows})

    def put(self, photo_id: str, names: Iterable[str], denied: Iterable[str] = ()) -> None:
        """`denied` are the keys of those whom the user has ruled out. A rename must reach that photo too."""
        rows = dict.fromkeys(denied) | {person_key(name): name for name in names}
        if rows != dict(self._db.execute("SELECT key, name FROM catalogue_people WHERE photo = ?", (photo_id,))):
            self._db.execute("DELETE FROM catalogue_people WHERE photo = ?", (photo_id,))
            self._db.executemany(
                "INSERT INTO catalogue_people VALUES (?, ?, ?)", ((photo_id, *r) for r in rows.items())
            )
            self.changed = True

    def keys(self) -> set[str]:
        """Of everybody whom a photo names or rules out."""
        return {key for (key,) in self._db.execute("SELECT DISTINCT key FROM catalogue_people")}

    def count(self, name: str) -> int:
        query = "SELECT count(*) FROM catalogue_people WHERE key = ?"
        return self._db.execute(query, (person_key(name),)).fetchone()[0]

    def names(self) -> list[str]:
        """Each individual's, in its commonest spelling."""
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        query = "SELECT key, name, count(*) FROM catalogue_people WHERE name NOT NULL GROUP BY key, name"
        for key, name, count in self._db.execute(query):
            spellings[key][name] = count
        return [its.most_common(1)[0][0] for its in spellings.values()]

    def triples(self) -> list[Triple]:
        return list(individual_triples(map(self.directory.individual, self.names())))


def _changes_photos(edit: PersonEdit, old: PeopleDirectory, for_rules: bool) -> bool:
    """Other names do where a rule may read them, or where they are undone, since one may have been typed on a box."""
    return isinstance(edit, Rename) or (isinstance(edit, SetOtherNames) and (for_rules or edit in old.edits))


def _given_names(edit: PersonEdit) -> tuple[str, ...]:
    return (edit.new,) if isinstance(edit, Rename) else edit.other_names if isinstance(edit, SetOtherNames) else ()


def _ever_called(names: list[str], edits: Iterable[PersonEdit]) -> list[str]:
    """These names, and all that renames make of them."""
    renames = defaultdict(list)
    for edit in edits:
        if isinstance(edit, Rename):
            renames[person_key(edit.name)].append(edit.new)
    for name in names:
        names += renames.pop(person_key(name), ())
    return names
