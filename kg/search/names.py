"""What one library calls its places, people, keywords, cameras, folders and words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from kg.model.people import NO_EDITS, PeopleDirectory, person_key
from kg.search.collections import AlbumNames
from kg.search.english.lexicon import Lexicon
from kg.search.english.parse import parse
from kg.search.english.periods import Calendar
from kg.search.english.word_lists import GRAMMAR
from kg.search.english.world_places import world_place_at
from kg.search.evaluate.by_index import Matcher
from kg.search.index.schema import PICTURE_WORD, WITH_ATTRIBUTES
from kg.search.places import PLACE_KINDS, PlaceName
from kg.search.query import Condition, Entity, FieldIn, InCollection
from kg.search.saved_searches import AlbumReader
from kg.search.text import key_of, split
from ontology.text import fold
from ontology.vocabulary import AttributeTerm, Term


class LibraryNames:
    """`kg.search.english.names.Names`, answered from the index."""

    def __init__(
        self, matcher: Matcher, lexicon: Lexicon, calendar: Calendar, people: PeopleDirectory = NO_EDITS
    ) -> None:
        self._people = people
        self._matcher, self._index = matcher, matcher.index
        self.lexicon, self.calendar = lexicon, replace(calendar, years=self._index.held_years())
        self._named: dict[str, dict[str, list[str]]] = {}
        self.album_reader = AlbumReader(self._index.collections, lambda sentence: parse(sentence, self._as_saved))

    @property
    def albums(self) -> AlbumNames:
        return self._index.collections.names

    def album(self, name: str) -> InCollection:
        return self.album_reader.condition(name)

    @property
    def has_spots(self) -> bool:
        return self._index.cached("has spots", lambda: bool(self._index.place_labels("spot")))

    def prefetch(self, keys: Iterable[str]) -> None:
        new: dict[str, dict[str, list[str]]] = {key: defaultdict(list) for key in keys if key not in self._named}
        for key, kind, value in self._index.named(new) if new else ():
            new[key][kind].append(value)
        for key in new.keys() & self._other_names.keys():
            new[key]["person"] = sorted({*new[key]["person"], *self._other_names[key]})
        for key in new.keys() & self._albums.keys():
            new[key]["album"] = self._albums[key]
        self._named |= new

    def values(self, field: str, key: str) -> list[str]:
        return self._terms(key).get(field, [])

    def knows(self, key: str) -> bool:
        return bool(self._terms(key))

    def spellings(self, word: str, in_picture: bool = False) -> list[str]:
        return self.values(PICTURE_WORD if in_picture else "word", word)

    def own_words(self) -> Mapping[str, str]:
        def gather() -> dict[str, str]:
            values = (value for kind in ("word", "folder", "camera") for value in self._index.values(kind))
            words = (
                word
                for text in (*values, *self._albums, *self._index.place_labels(*PLACE_KINDS))
                for word in split(text)
            )
            return {fold(word): word for word in words if word.isalpha()}

        return self._index.cached("own words", gather)

    def places(self, key: str) -> list[PlaceName]:
        if not (iris := self.values("place", key)):
            return []
        named = filter(None, map(self.place, iris))
        return sorted(
            (place for place in named if self.count(place.condition)),
            key=lambda place: (
                key_of(place.label) != key,
                place.kind not in PLACE_KINDS[:2],
                -self.count(place.condition),
                PLACE_KINDS.index(place.kind),
            ),
        )

    def place(self, iri: str) -> PlaceName | None:
        return self._index.place(iri) or world_place_at(iri)

    def has_attribute(self, attribute: AttributeTerm) -> bool:
        return self._index.has(WITH_ATTRIBUTES) or self._index.has(("attribute", attribute.name))

    def is_other_name(self, key: str, person: str) -> bool:
        return person in self._other_names.get(key, ())

    def kinds_named(self, named: FieldIn) -> tuple[Term, ...]:
        def compute() -> tuple[Term, ...]:
            things, person, animal = (
                self._matcher.things.identified(named),
                self.lexicon.person,
                self.lexicon.classes["Animal"],
            )

            def fits(*kinds: Term) -> bool:
                return bool(np.all(self._matcher.things.grades(Entity(kinds))[things]))

            if fits(person) or not fits(animal):
                return next((kinds for kinds in ((person,), (person, animal)) if fits(*kinds)), ())
            species = (kind for kind in self.lexicon.classes.values() if kind.boxed and animal.name in kind.ancestors)
            return (next(filter(fits, species), animal),)

        return self._index.cached(("kinds named", named, self.lexicon), compute)

    @cached_property
    def _albums(self) -> dict[str, list[str]]:
        """By key. A saved search needs its prefix, or one called "dogs" would name itself."""

        def gather() -> dict[str, list[str]]:
            albums = self._index.collections.albums.values()
            return {key: [album.name] for album in albums if album.search is None and (key := key_of(album.name))}

        return self._index.cached("albums by key", gather)

    @cached_property
    def _other_names(self) -> dict[str, list[str]]:
        """By the key of another name: each spelling of the names of those who have it."""

        def gather() -> dict[str, list[str]]:
            found, edited = defaultdict(list), self._people.edited
            for name in self._index.values("person") if edited else ():
                for other in edited[key].other_names if (key := person_key(name)) in edited else ():
                    found[key_of(other)].append(name)
            return dict(found)

        return self._index.cached(("other names", self._people), gather)

    @cached_property
    def _as_saved(self) -> LibraryNames:
        """For a saved search, which may be older than a rename: a name that nobody has now still means its bearer."""
        if not (former := self._people.former_names):
            return self

        def gather() -> dict[str, list[str]]:
            found = defaultdict(list, {key: list(names) for key, names in self._other_names.items()})
            living = [name for name in self._index.values("person") if self.count(FieldIn("", "person", (name,)))]
            taken = set(map(key_of, living))
            for name in living:
                for key in {key for old in former.get(person_key(name), ()) for key in self._keys_of(old)} - taken:
                    found[key].append(name)
            return dict(found)

        names = copy(self)
        names._named, names._other_names = {}, self._index.cached(("former names", self._people, self.lexicon), gather)
        return names

    def _keys_of(self, person: str) -> list[str]:
        """The whole name and the first name. "Person 1" has none."""
        first = key_of(person).partition(" ")[0]
        is_word = first in GRAMMAR or first in self.lexicon.nouns or first in self.lexicon.verbs
        return [key_of(person), first] if first.isalpha() and not is_word else [key_of(person)]

    def count(self, condition: Condition) -> int:
        return self._matcher.count(condition)

    def _terms(self, key: str) -> dict[str, list[str]]:
        if key not in self._named:
            self.prefetch([key])
        return self._named[key]
