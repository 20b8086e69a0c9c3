"""Listing, trying, saving, renaming and deleting rules."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from pathlib import Path
from typing import Any

import regex

from kg.atomic_files import rename, write_text
from kg.config.user_config import SourceFile, read_source, source_paths
from kg.editing.base import BaseEditor
from kg.editing.rule_preview import RulePreview, preview_rule, try_rule
from kg.errors import Conflict, InvalidInput, NotFound
from kg.user_input import text_from
from ontology.errors import SourceError
from ontology.rule import builtin_rules

PREVIEW_SECONDS = 8
_TRIAL_SECONDS = 0.5
_NAME = regex.compile(r"\w[\w .()-]{0,99}")  # Unlike `re`, it counts the vowel signs of Indian scripts as letters.
_MAX_FILE_NAME_BYTES = 255


class RuleEditor(BaseEditor):
    """Edits the files in the library's rules folder."""

    def rules(self) -> list[dict[str, Any]]:
        """The built-in rules and the user's. `origin` is "built-in", "replaced" (by the user's file) or "own"."""
        problem = self.state()["problem"]
        builtin = _builtin_texts()
        files = {file: file for file in builtin}
        own = [path.name for path in source_paths(self._layout.rules, ".rq")]
        files |= {file.lower() if file.lower() in builtin else file: file for file in own}
        texts = {file: self._text(file) or "" for file in files.values()}
        return [
            {
                "name": file[:-3],
                "file": file,
                "text": text,
                "version": _version(text),
                "origin": "built-in" if file not in own else "replaced" if file.lower() in builtin else "own",
                "problem": problem if problem and problem["file"] == file else None,
            }
            for file, text in texts.items()
        ]

    def preview_rule(self, text: str, rule_name: str | None = None) -> RulePreview:
        """Which photos would gain or lose facts if the rule were saved, in place of any rule of that name."""
        with self._reader.view() as view:
            return preview_rule(view, self._rule(rule_name or "new rule", text), PREVIEW_SECONDS)

    def add_rule(self, rule_name: str, text: str) -> dict[str, Any]:
        """Saves a rule, unless its name is taken."""
        rule = self._tried(rule_name, text)
        with self._files_lock:
            self._refuse_taken(self._file(rule_name))
            write_text(self._layout.rules / rule.file, rule.text)
        return self._applied(rule.file)

    def save_rule(
        self, rule_name: str, text: str, *, version: str | None = None, new_name: str | None = None
    ) -> dict[str, Any]:
        """Saves a rule that passes a short trial. Given the `version` that was edited, no newer one is lost."""
        rule = self._tried(rule_name, text)
        with self._files_lock:
            self._refuse_stale(rule.file, version)
            file = rule.file if new_name is None else self._new_file(rule.file, new_name)
            write_text(self._layout.rules / rule.file, rule.text)
            rename(self._layout.rules / rule.file, self._layout.rules / file)
        return self._applied(file)

    def rename_rule(self, rule_name: str, new_name: str) -> dict[str, Any]:
        with self._files_lock:
            path = self._own_path(rule_name)
            file = self._new_file(path.name, new_name)
            rename(path, path.with_name(file))
        return self._applied(file)

    def delete_rule(self, rule_name: str, *, version: str | None = None) -> dict[str, Any]:
        """Deleting the replacement of a built-in rule brings that back."""
        with self._files_lock:
            path = self._own_path(rule_name)
            self._refuse_stale(path.name, version)
            path.unlink()
        return self.apply()

    def _applied(self, file: str) -> dict[str, Any]:
        return {"name": file[:-3], "file": file, "version": _version(self._text(file) or "")} | self.apply()

    def _rule(self, rule_name: str, text: object) -> SourceFile:
        if not isinstance(text, str):
            raise InvalidInput("Give the rule's text.")
        return SourceFile(self._file(rule_name), re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")))

    def _tried(self, rule_name: str, text: object) -> SourceFile:
        rule = self._rule(rule_name, text)
        with self._reader.view() as view:
            try_rule(view, rule, _TRIAL_SECONDS)
        return rule

    def _text(self, file: str) -> str | None:
        """The text of the user's file, or else of the built-in rule. None if there is no such rule."""
        if not (path := self._layout.rules / file).is_file():
            return _builtin_texts().get(file.lower())
        try:
            return read_source(path).text
        except SourceError:
            return ""  # The library's `problem` says why.

    def _file(self, rule_name: str) -> str:
        """The file that holds a rule, or would. Case makes no difference, as on macOS and Windows."""
        stem = _stem(rule_name)
        for path in source_paths(self._layout.rules, ".rq"):
            if unicodedata.normalize("NFC", path.stem).casefold() == stem.casefold():
                return path.name
        return _checked_file(stem)

    def _own_path(self, rule_name: str) -> Path:
        if not (path := self._layout.rules / self._file(rule_name)).is_file():
            raise NotFound(f"You have no rule called {path.name}. A built-in rule can only be replaced.")
        return path

    def _new_file(self, file: str, new_name: str) -> str:
        if _stem(new_name) == file[:-3]:
            return file
        if file.lower() in _builtin_texts():
            raise InvalidInput(f"{file} must keep its name, by which it replaces the built-in rule.")
        if (other := self._file(new_name)) != file:
            self._refuse_taken(other)
        return _checked_file(_stem(new_name))

    def _refuse_taken(self, file: str) -> None:
        if self._text(file) is not None:
            raise Conflict(f"There is already a rule called “{file[:-3]}”. Edit that one, or choose another name.")

    def _refuse_stale(self, file: str, version: str | None) -> None:
        if version is None:
            return
        if (text := self._text(file)) is None:
            raise Conflict(f"{file} was deleted or renamed after you opened it, so nothing was changed.")
        if _version(text) != version:
            raise Conflict(f"{file} was edited after you opened it, so nothing was changed.")


def _builtin_texts() -> dict[str, str]:
    return {rule.file: rule.text for rule in builtin_rules()}


def _version(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _stem(rule_name: str) -> str:
    return re.sub(r"\.rq$", "", text_from(rule_name, "the rule's name", 255), flags=re.IGNORECASE)


def _checked_file(stem: str) -> str:
    if not _NAME.fullmatch(stem):
        raise InvalidInput("A rule's name is up to 100 letters, digits, spaces and hyphens.")
    if len((file := f"{stem}.rq").encode()) > _MAX_FILE_NAME_BYTES:
        fitting = len(stem.encode()[: _MAX_FILE_NAME_BYTES - 3].decode(errors="ignore"))
        raise InvalidInput(f"That name is too long for a file. Shorten it to {fitting} letters.")
    return file
