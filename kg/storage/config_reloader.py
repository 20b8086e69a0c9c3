"""Loads the user's rules, ontology and settings when they change, and rolls back a change that proves faulty."""

from __future__ import annotations

import json
import logging
from collections import Counter
from dataclasses import replace

from kg.config.places import check_places
from kg.config.settings import initial_settings, write_settings
from kg.config.user_config import UserConfig, read_config
from kg.protocols import TextEncoder
from kg.reasoning.knowledge_base import knowledge_of
from kg.reasoning.reasoner import Derivation, Reasoner
from kg.storage.serialisation import StoredPhoto, dump, load
from kg.storage.transaction import WriteTransaction
from ontology.errors import RuleError, SourceError, TriptychError

_log = logging.getLogger(__name__)

MOST_FAULTS = 10
"""A rule that fails on so many photos in one run is withdrawn, since each failure may take seconds."""


class ConfigReloader:
    """Holds the config in force for one transaction. A new one is on trial until every photo is built with it."""

    def __init__(self, transaction: WriteTransaction, encoder: TextEncoder | None) -> None:
        self._transaction, self._catalogue, self._encoder = transaction, transaction.catalogue, encoder
        self._reasoner: Reasoner | None = None
        self._written: UserConfig | None = None
        self._faults: Counter[str] = Counter()
        self.failure: TriptychError | None = None
        """Why the user's files were turned down, if this writer found it out."""
        if published := self._catalogue.get("config"):
            self.config: UserConfig = load(published, UserConfig)
        else:
            self.config = transaction.records.config() or UserConfig(settings=initial_settings())
        if not transaction.layout.settings.exists():
            write_settings(transaction.layout, self.config.settings)
        if self._catalogue.get("config_hash") != self.config.digest:  # A new release changes the hash too.
            self._adopt(self.config)

    @property
    def reasoner(self) -> Reasoner:
        if self._reasoner is None:
            self._reasoner = Reasoner(knowledge_of(self.config))
        return self._reasoner

    def close(self) -> None:
        reasoner, self._reasoner = self._reasoner, None
        if reasoner:
            reasoner.close()

    def refresh(self, *, retry: bool = False) -> bool:
        """Takes up any change to the user's files, and says whether there is news for readers.

        Files that failed before are tried again only if asked.
        """
        changes = self._catalogue.db.total_changes
        before, self._written = self._written, None
        try:
            self._written = written = read_config(self._transaction.layout)
            if retry or (written != before and written.digest != self._catalogue.get("refused")):
                self._take_up(written)
                self._report(None)
        except TriptychError as error:
            self._report(error)
        return self._catalogue.db.total_changes > changes

    def _take_up(self, written: UserConfig) -> None:
        if written == self.config and not written.ontology:
            return
        check_places(written.ontology)
        wanted = knowledge_of(written).with_probes(self._encoder, self.config.probes)
        if wanted != self.config:
            with Reasoner(knowledge_of(wanted)) as trial:
                trial.check_rules()
            if self._catalogue.get("fallback") is None:
                self._catalogue.set("fallback", dump(self.config))
            self._adopt(wanted)
            self.next_outdated()  # An empty library needs no fallback.

    def derive_frames(self, photo: StoredPhoto) -> list[Derivation]:
        """All with one config, even where a later frame is the first to show that the new one is faulty."""
        while True:
            frames = [self._derive(frame) for frame in photo.frames]
            if frames[0].scene.knowledge is frames[-1].scene.knowledge:
                return frames

    def _derive(self, photo: StoredPhoto) -> Derivation:
        people = self._transaction.individuals.directory
        while True:
            try:
                if self._catalogue.get("fallback") is not None:
                    return self.reasoner.derive(*photo, people)
                # These rules have passed their trial, so a failure on one photo leaves them out for that photo only.
                derivation, faults = self.reasoner.derive_despite_faults(*photo, people)
                for fault in faults:
                    self._faults[fault.file] += 1
                    if self._faults[fault.file] >= MOST_FAULTS:
                        raise fault
                    self._report(fault)
                return derivation
            except SourceError as error:
                self._roll_back(error)

    def next_outdated(self) -> str | None:
        photo_id = self._catalogue.next_outdated(self.config.digest)
        if photo_id is None and self._catalogue.get("fallback") is not None:
            self._catalogue.set("fallback", None)  # Every photo is built with the new config, so its trial is over.
        return photo_id

    def _roll_back(self, error: SourceError) -> None:
        """Photos that were built with the faulty config become outdated, and so are put back as they were."""
        if (fallback := self._catalogue.get("fallback")) is not None:
            self._catalogue.set("fallback", None)
            safer = load(fallback, UserConfig)
        elif isinstance(error, RuleError):
            safer = self.config.without_rule(error.file)
        elif self.config.ontology:
            safer = replace(self.config, ontology=(), probes=())
        else:
            raise error
        self._adopt(safer)
        self._report(error)

    def _adopt(self, config: UserConfig) -> None:
        self.close()
        self.config = config
        self._transaction.install(knowledge_of(config))

    def _report(self, error: TriptychError | None) -> None:
        if error:
            _log.info("The rules, ontology or settings cannot be used as they are", exc_info=error)
        self.failure = error
        fields = {field: getattr(error, field, None) for field in ("file", "line", "column")}
        problem = json.dumps({"message": str(error), **fields}) if error else None
        refused = self._written.digest if error and self._written else None
        for key, value in (("problem", problem), ("refused", refused)):
            if self._catalogue.get(key) != value:
                self._catalogue.set(key, value)
