"""Trying a rule on the library's photos, without changing anything."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import TypedDict

from kg.config.user_config import SourceFile
from kg.reasoning.knowledge_base import KnowledgeBase
from kg.reasoning.reasoner import Derivation, Reasoner
from kg.reasoning.to_triples import SCORE
from kg.sparql.guard import prefixed_names
from kg.storage.serialisation import StoredPhoto
from kg.storage.view_pool import View
from kg.views.fact_wording import Wording
from ontology.ntriples import prefixed

_MOST_LISTED = 200
_MOST_FACTS_A_PHOTO = 10


class PhotoChange(TypedDict):
    """The facts that one photo would gain and lose, in words."""

    id: str
    caption: str
    adds: list[str]
    removes: list[str]


class RulePreview(TypedDict):
    """What saving a rule would change. The counts are of the `examined` photos."""

    count: int
    """The photos that gain or lose a fact."""
    gaining: int
    losing: int
    matching: int
    """The photos of which the rule concludes anything, whether or not that is new."""
    photos: list[PhotoChange]
    examined: int
    total: int
    estimate: int
    unknown: list[str]


def preview_rule(view: View, rule: SourceFile, seconds: float) -> RulePreview:
    """Ids are hashes, so where time runs out the photos examined are a fair sample, and give an estimate."""
    changes: list[PhotoChange] = []
    examined = matching = 0
    with Reasoner(view.knowledge) as current:
        for photo, after in _derived_with(view, rule, seconds):
            before = [current.derive_despite_faults(*frame, view.people)[0] for frame in photo.frames]
            adds, removes = _across_frames(after, before), _across_frames(before, after)
            if adds or removes:
                caption = after[0].scene.caption
                changes.append({"id": photo.record.id, "caption": caption, "adds": adds, "removes": removes})
            matching += any(reason[:2] == ("rule", rule.file) for one in after for reason in one.facts.reasons.values())
            examined += 1
    total = view.records.count()
    return {
        "count": len(changes),
        "gaining": sum(bool(change["adds"]) for change in changes),
        "losing": sum(bool(change["removes"]) for change in changes),
        "matching": matching,
        "photos": sorted(changes, key=lambda change: not change["removes"])[:_MOST_LISTED],
        "examined": examined,
        "total": total,
        "estimate": round(len(changes) * total / examined) if examined else 0,
        "unknown": _unknown_names(rule, view.knowledge),
    }


def try_rule(view: View, rule: SourceFile, seconds: float) -> None:
    """Raises a RuleError if the rule fails on any photo that there is time for."""
    for _ in _derived_with(view, rule, seconds):
        pass


def _derived_with(view: View, rule: SourceFile, seconds: float) -> Iterator[tuple[StoredPhoto, list[Derivation]]]:
    rules = sorted((*view.config.without_rule(rule.file).rules, rule))
    with Reasoner(KnowledgeBase(replace(view.config, rules=tuple(rules)))) as reasoner:
        reasoner.check_rules()
        deadline = time.monotonic() + seconds
        for photo in view.records.photos():
            yield photo, [reasoner.derive(*frame, view.people) for frame in photo.frames]
            if time.monotonic() > deadline:
                return


def _across_frames(ones: list[Derivation], others: list[Derivation]) -> list[str]:
    facts = (fact for one, other in zip(ones, others, strict=True) for fact in _facts_only_in(one, other))
    return list(dict.fromkeys(facts))[:_MOST_FACTS_A_PHOTO]


def _facts_only_in(one: Derivation, other: Derivation) -> list[str]:
    """In words. Where rules conclude some of them, what merely follows from those is left out."""
    triples = [triple for triple in one.triples if triple not in other.facts.reasons and triple[1] != SCORE]
    concluded = [triple for triple in triples if one.facts.reasons[triple].origin == "rule"]
    return list(map(Wording(one).sentence, (concluded or triples)[:_MOST_FACTS_A_PHOTO])) if triples else []


def _unknown_names(rule: SourceFile, knowledge: KnowledgeBase) -> list[str]:
    """The rule's `tr:` names that the ontology lacks. A misspelt one is valid SPARQL, and matches nothing."""
    known = {"tr:", "tr:metres"} | {prefixed(term) for triple in knowledge.ontology.closure for term in triple[:2]}
    return sorted({name for name in prefixed_names(rule.text) if name.startswith("tr:")} - known)
