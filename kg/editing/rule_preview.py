"""Trying teachings on the library's photos, without changing anything."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import Any

from kg.config.user_config import SourceFile
from kg.reader import View
from kg.reasoning.knowledge_base import KnowledgeBase
from kg.reasoning.reasoner import Reasoner
from kg.reasoning.to_triples import SCORE
from kg.sparql.guard import prefixed_names
from kg.views.fact_wording import Wording
from ontology.ntriples import prefixed

_MOST_LISTED = 200
_MOST_FACTS_A_PHOTO = 10


def preview_rule(view: View, rule: SourceFile, seconds: float) -> dict[str, Any]:
    """Ids are hashes, so where time runs out the photos examined are a fair sample, and give an estimate."""
    rules = sorted((*view.config.without_rule(rule.file).rules, rule))
    total = view.records.count()
    affected: list[dict[str, Any]] = []
    examined = 0
    with Reasoner(KnowledgeBase(replace(view.config, rules=tuple(rules)))) as reasoner:
        reasoner.check_rules()
        deadline = time.monotonic() + seconds
        for photo in view.records.photos():
            derivation = reasoner.derive(*photo)
            reasons = derivation.facts.reasons
            if added := [t for t in derivation.triples if reasons[t][:2] == ("rule", rule.file) and t[1] != SCORE]:
                facts = list(map(Wording(derivation).sentence, added[:_MOST_FACTS_A_PHOTO]))
                affected.append(
                    {"id": photo.record.id, "caption": derivation.graph.scene.analysis.caption, "adds": facts}
                )
            examined += 1
            if time.monotonic() > deadline:
                break
    return {
        "count": len(affected),
        "photos": affected[:_MOST_LISTED],
        "examined": examined,
        "total": total,
        "estimate": round(len(affected) * total / examined) if examined else 0,
        "unknown": _unknown_names(rule, view.knowledge),
    }


def _unknown_names(rule: SourceFile, knowledge: KnowledgeBase) -> list[str]:
    """The rule's `tr:` names that the ontology lacks. A misspelt one is valid SPARQL, and matches nothing."""
    known = {"tr:", "tr:metres"} | {prefixed(term) for triple in knowledge.ontology.closure for term in triple[:2]}
    return sorted({name for name in prefixed_names(rule.text) if name.startswith("tr:")} - known)
