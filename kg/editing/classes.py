"""Teaching, editing and forgetting the user's own classes."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

import regex

from kg.editing.base import BaseEditor
from kg.editing.term_files import Properties, TermFiles, ascii_words, english, node_of
from kg.errors import Conflict, InvalidInput, NotFound
from kg.reasoning.knowledge_base import KnowledgeBase
from kg.user_input import term_from, text_from
from ontology.closure import builtin_ontology
from ontology.english import plurals, with_s
from ontology.namespaces import OWL, RDF, RDFS, SKOS, TR
from ontology.ntriples import as_triple, named, text_of
from ontology.text import fold
from ontology.turtle import read_turtle
from ontology.vocabulary import Term


class ClassEditor(BaseEditor):
    """Edits classes that have a file of their own in the library's ontology folder."""

    def classes(self) -> list[dict[str, Any]]:
        """The user's own. One is `removable`, and can be edited, if it was added here rather than written by hand."""
        knowledge, builtin = self._as_written(), builtin_ontology().vocabulary.classes
        by_sight = {term.name for term in knowledge.taught_classes()}
        return [
            {
                "name": term.name,
                "label": term.label,
                "plural": term.plural,
                "synonyms": _synonyms(knowledge, term),
                "parents": [knowledge.label(parent) for parent in term.parents],
                "by_sight": term.name in by_sight,
                "removable": self._class_files.holds(term.name),
            }
            for term in knowledge.vocabulary.classes.values()
            if term.name not in builtin
        ]

    def add_class(
        self, label: str, parent: str = "Thing", plural: str | None = None, synonyms: Iterable[str] = ()
    ) -> dict[str, Any]:
        """Teaches a class, which is then looked for in every photo's stored embedding."""
        with self._files_lock:
            knowledge, label = self._as_written(), _word_from(label, "the class's name")
            wider = term_from(parent, knowledge.vocabulary.classes, "class")
            words = _checked_words(list(knowledge.vocabulary.classes.values()), wider, label, plural, synonyms)
            wanted = "".join(word[0].upper() + word[1:] for word in ascii_words(label))
            name = self._class_files.unused_name(knowledge, wanted)
            self._class_files.write(name, {RDF.type: [OWL.Class], RDFS.subClassOf: [node_of(wider.name)], **words})
        return {"name": name, "label": label} | self.apply()

    def edit_class(
        self,
        class_name: str,
        *,
        label: str | None = None,
        parent: str | None = None,
        plural: str | None = None,
        synonyms: Iterable[str] | None = None,
    ) -> dict[str, Any]:
        """Changes what is given. The class keeps its name in `tr:`, so rules and corrections that use it still work."""
        with self._files_lock:
            knowledge = self._as_written()
            classes, term = knowledge.vocabulary.classes, self._own_class(knowledge, class_name)
            wider = term_from(parent or next(iter(term.parents), "Thing"), classes, "class")
            if term.name in wider.ancestors:
                raise InvalidInput(f"“{term.label}” cannot be a kind of itself, or of one of its own kinds.")
            label = term.label if label is None else _word_from(label, "the class's name")
            if plural is None and label == term.label:
                plural = term.plural
            others = [other for other in classes.values() if other is not term]
            synonyms = _synonyms(knowledge, term) if synonyms is None else synonyms
            words = _checked_words(others, wider, label, plural, synonyms, accepted=term.words)
            self._class_files.write(
                term.name, {**words, **({RDFS.subClassOf: [node_of(wider.name)]} if parent else {})}
            )
        return {"name": term.name, "label": label} | self.apply()

    def class_uses(self, class_name: str) -> dict[str, list[str]]:
        """What forgetting a class would touch: its `kinds`, which move up a level, and the `files` that name it."""
        knowledge = self._as_written()
        term = self._own_class(knowledge, class_name)
        kinds = self._taught_kinds(knowledge, term)
        managed = {self._class_files.path(one.name).name for one in (term, *kinds)}
        files = [rule.file for rule in knowledge.own_rules if rule.mentions(term.iri)]
        files += [
            source.file
            for source in knowledge.config.ontology
            if source.file not in managed and any(named(term.name) in as_triple(quad) for quad in read_turtle(*source))
        ]
        return {"kinds": [kind.label for kind in kinds], "files": files}

    def remove_class(self, class_name: str, *, force: bool = False) -> dict[str, Any]:
        """Forgets a class. One that the user's rules or ontology files name is kept, unless `force`."""
        with self._files_lock:
            knowledge, uses = self._as_written(), self.class_uses(class_name)
            term = self._own_class(knowledge, class_name)
            if uses["files"] and not force:
                files = ", ".join(uses["files"])
                raise Conflict(f"“{term.label}” is used in {files}. Take it out there first, or forget it with force.")
            for kind in self._taught_kinds(knowledge, term):
                parents = dict.fromkeys(parent for parent in (*kind.parents, *term.parents) if parent != term.name)
                self._class_files.write(kind.name, {RDFS.subClassOf: list(map(node_of, parents))})
            self._class_files.path(term.name).unlink()
        return uses | self.apply()

    @property
    def _class_files(self) -> TermFiles:
        return TermFiles(self._layout.ontology, "class")

    def _own_class(self, knowledge: KnowledgeBase, class_name: str) -> Term:
        path = self._class_files.require(class_name)
        if class_name not in knowledge.vocabulary.classes:
            raise NotFound(f"{path} does not define the class {class_name}. Mend or delete that file.")
        return knowledge.vocabulary.classes[class_name]

    def _taught_kinds(self, knowledge: KnowledgeBase, term: Term) -> list[Term]:
        classes = knowledge.vocabulary.classes.values()
        return [kind for kind in classes if term.name in kind.parents and self._class_files.holds(kind.name)]


def _checked_words(
    others: list[Term],
    parent: Term,
    label: str,
    plural: str | None,
    synonyms: Iterable[str],
    accepted: tuple[str, ...] = (),
) -> Properties:
    """A class's words, none of which may stand for another class. The `accepted` ones are its own already."""
    plural = _word_from(plural, "the plural") if plural else with_s(label)
    synonyms = [_word_from(word, "a synonym") for word in ([synonyms] if isinstance(synonyms, str) else synonyms)]
    for word in (word for word in (label, *synonyms, plural) if word not in accepted):
        key = _key(word)
        if same := next((term for term in others if key in _forms(term.label, term.plural)), None):
            raise InvalidInput(f"The ontology already has the class “{same.label}”.")
        # A kind of that class may take over its synonym, and so may a class from elsewhere in the tree.
        for same in (term for term in others if parent.name in term.ancestors - {term.name}):
            if key in _forms(*same.words):
                raise InvalidInput(f"“{word}” already means “{same.label}”. Make it a kind of that, or rename it.")
    return {RDFS.label: [english(label)], TR.plural: [english(plural)], SKOS.altLabel: list(map(english, synonyms))}


def _word_from(value: object, what: str) -> str:
    word = text_from(value, what, 60)
    if not any(map(str.isalpha, _key(word))):
        raise InvalidInput(f"{what.capitalize()} must be a word that can be searched for, such as lighthouse.")
    return word


def _key(phrase: str) -> str:
    """The same for "Hot-dog!" and "a hot dog"."""
    return "".join(regex.findall(r"[\p{L}\p{N}]+", re.sub(r"^(?:an?|the)(?: |$)", "", fold(phrase))))


def _forms(*words: str | None) -> set[str]:
    return {form for word in words if word for form in (_key(word), *plurals(_key(word)))}


def _synonyms(knowledge: KnowledgeBase, term: Term) -> list[str]:
    return list(map(text_of, knowledge.described(named(term.name), str(SKOS.altLabel))))
