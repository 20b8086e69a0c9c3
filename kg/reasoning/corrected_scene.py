"""What a photo is taken to show: the models' findings and the taught classes, as the user has corrected them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from kg.model.analysis import Box, WeakDetection
from kg.model.correction import Correction, ThingReference
from kg.model.photo import METADATA, SCENE_GRAPH, PhotoRecord
from kg.model.photo_graph import photo_iri
from kg.reasoning.knowledge_base import KnowledgeBase
from ontology.contradictions import Clash
from ontology.forward_chaining import Reason
from ontology.ntriples import TYPE, Triple, named

SAME_BOX_OVERLAP = 0.5


@dataclass(eq=False)
class SceneThing:
    id: str
    term: str
    kind: str
    box: Box | None
    classes: dict[str, Reason]
    """Its kind, then any finer classes."""
    added_by: list[str] = field(default_factory=list)
    rejected: bool = False

    @property
    def score(self) -> float:
        return score_of(self.classes[self.kind])


class SceneRelation(NamedTuple):
    id: str
    subject: SceneThing
    predicate: str
    object: SceneThing
    reason: Reason

    @property
    def triple(self) -> Triple:
        return self.subject.term, named(self.predicate), self.object.term


def score_of(reason: Reason) -> float:
    return 1.0 if reason.score is None else reason.score


class CorrectedScene:
    def __init__(self, scene: PhotoRecord, corrections: Sequence[Correction], knowledge: KnowledgeBase) -> None:
        self.scene = scene
        self.knowledge = knowledge
        self.corrected: dict[str, Reason] = {}
        """Of "taken", "position", "places" and "caption", those that the user set."""
        self.denied: set[Triple] = set()
        """What neither the ontology nor a rule may bring back."""
        self.things: list[SceneThing] = []
        self.links: list[SceneRelation] = []
        self._read_analysis()
        self._add_taught()
        for correction in corrections:
            getattr(self, "_" + correction.action.replace("-", "_"))(correction, Reason("user", correction.id))
        self.things = [thing for thing in self.things if not thing.rejected]
        self.contradicted = self._drop_contradictions()

    def _new_thing(self, thing_id: str, kind: str, box: Box | None, reason: Reason) -> SceneThing:
        self.things.append(SceneThing(thing_id, f"<{photo_iri(self.scene.id)}:{thing_id}>", kind, box, {kind: reason}))
        return self.things[-1]

    def _read_analysis(self) -> None:
        analysis = self.scene.analysis

        def by(stage: str, score: float) -> Reason:
            return Reason("model", analysis.models.get(stage, stage), score=score)

        for number, thing in enumerate(analysis.things):
            reason = by("detector" if thing.box else "tagger", thing.score)
            seen = self._new_thing(f"t{number}", thing.kind, thing.box, reason)
            for kind, score in thing.finer:
                seen.classes.setdefault(kind, by("tagger", score))
        self.links = [
            SceneRelation(
                f"r{n}", self.things[r.subject], r.predicate, self.things[r.object], by("predicates", r.score)
            )
            for n, r in enumerate(analysis.relations)
        ]

    def _add_taught(self) -> None:
        """A labrador is the dog that was found already, and not a second one."""
        analysis, ancestors = self.scene.analysis, self.knowledge.ancestors
        found = sorted(
            self.knowledge.classifier.recognise(analysis.embedding), key=lambda taught: len(ancestors(taught[0]))
        )
        for number, (kind, score) in enumerate(found):
            embedder = analysis.models.get("embedder", "embedder")
            reason = Reason("model", f"{embedder}, for a class that you taught", score=score)
            if wider := [thing for thing in self.things if named(thing.kind) in ancestors(kind)]:
                max(wider, key=lambda thing: (len(ancestors(thing.kind)), thing.score)).classes.setdefault(kind, reason)
            else:
                self._new_thing(f"k{number}", kind, None, reason)

    def _is_a(self, thing: SceneThing, kind: str) -> bool:
        return any(named(kind) in self.knowledge.ancestors(own) for own in thing.classes)

    @property
    def _frame(self) -> tuple[int, int]:
        return self.scene.metadata.width, self.scene.metadata.height

    def anchor(self, thing: SceneThing) -> ThingReference:
        # Rejected things have left `things`, but the models will find them again.
        alone = sum(seen.kind == thing.kind for seen in self.scene.analysis.things) == 1
        return ThingReference(thing.kind, thing.box, thing.id[1:] if thing.id[0] == "u" else None, self._frame, alone)

    def _find(self, anchor: ThingReference | None) -> list[SceneThing]:
        """Rejected things count, or rejecting one twice would take its neighbour."""
        assert anchor
        if anchor.added_by:
            return [thing for thing in self.things if anchor.added_by in thing.added_by]
        alike = [t for t in self.things if self._is_a(t, anchor.kind) and not (t.id[0] == "u" and t.rejected)]
        if anchor.box:
            reframed = anchor.frame not in (None, self._frame)
            boxes = _quarter_turns(anchor.box) if reframed and anchor.frame == self._frame[::-1] else [anchor.box]
            overlaps = {thing: max(_overlap(box, thing.box) for box in boxes) for thing in alike}
            if alike and max(overlaps.values()) >= SAME_BOX_OVERLAP:
                return [max(alike, key=overlaps.__getitem__)]
            if anchor.alone and len(found := [thing for thing in alike if thing.id[0] != "u"]) == 1:
                return found
        unboxed = [thing for thing in alike if thing.box is None and thing.kind == anchor.kind and thing.id[0] != "u"]
        return unboxed if unboxed or anchor.box else [thing for thing in alike if thing.id[0] != "u"]

    def _find_or_restore(self, anchor: ThingReference | None, thing_id: str, reason: Reason) -> SceneThing | None:
        """The user has vouched for it, so it stays even where new weights no longer find it."""
        assert anchor
        found = self._find(anchor)
        # After a crop the old box would be a second, phantom thing in the wrong place.
        if not found and not anchor.added_by and (not anchor.box or anchor.frame in (None, self._frame)):
            return self._new_thing(thing_id, anchor.kind, anchor.box, reason)
        return max((thing for thing in found if not thing.rejected), key=lambda thing: thing.score, default=None)

    def _strip(self, things: list[SceneThing], kind: str) -> None:
        def implies(own: str) -> bool:
            return named(kind) in self.knowledge.ancestors(own)

        for thing in things:
            if implies(thing.kind):
                thing.rejected = True
            else:
                thing.classes = {own: why for own, why in thing.classes.items() if not implies(own)}
                self.denied.add((thing.term, TYPE, named(kind)))
        if not any(self._is_a(thing, kind) for thing in self.things if not thing.rejected):
            self._keep_hints([h for h in self._hints if not any(map(implies, filter(None, (h.subject, h.object))))])

    def _reject_thing(self, correction: Correction, _: Reason) -> None:
        assert correction.subject
        self._strip(self._find(correction.subject), correction.subject.kind)

    def _reject_class(self, correction: Correction, _: Reason) -> None:
        assert correction.term
        self._strip(self._find(correction.subject), correction.term)

    def _add_thing(self, correction: Correction, reason: Reason) -> None:
        assert correction.subject
        kind, box = correction.subject.kind, correction.subject.box
        alike = [thing for thing in self.things if thing.kind == kind and not thing.rejected]
        if box:
            same = [thing for thing in alike if _overlap(box, thing.box) >= SAME_BOX_OVERLAP]
        else:
            same = alike if len(alike) >= correction.count else []
        if same := [thing for thing in same if not thing.added_by]:
            thing = min(same, key=lambda thing: (-_overlap(box, thing.box), thing.score))
            thing.classes[kind] = reason
        else:
            thing = self._new_thing(f"u{correction.id}", kind, box, reason)
        thing.added_by.append(correction.id)

    def _add_class(self, correction: Correction, reason: Reason) -> None:
        assert correction.term
        if thing := self._find_or_restore(correction.subject, f"s{correction.id}", reason):
            thing.classes[correction.term] = reason
            self.denied -= {(thing.term, TYPE, kind) for kind in self.knowledge.ancestors(correction.term)}

    def _implied(self, link: SceneRelation) -> set[Triple]:
        forward, backward = self.knowledge.implied_links(link.predicate)
        s, o = link.subject.term, link.object.term
        return {(s, p, o) for p in forward} | {(o, p, s) for p in backward}

    def _reject_relation(self, correction: Correction, _: Reason) -> None:
        assert correction.term
        predicate = named(correction.term)
        subjects, objects = self._find(correction.subject), self._find(correction.object)
        denied = {(s.term, predicate, o.term) for s in subjects for o in objects}
        self.denied |= denied
        self.links = [link for link in self.links if denied.isdisjoint(self._implied(link))]

        def says_so(hint: WeakDetection) -> bool:
            return bool(
                hint.predicate
                and hint.object
                and predicate in self.knowledge.implied_links(hint.predicate)[0]
                and any(self._is_a(thing, hint.subject) for thing in subjects)
                and any(self._is_a(thing, hint.object) for thing in objects)
            )

        self._keep_hints([hint for hint in self._hints if not says_so(hint)])

    def _add_relation(self, correction: Correction, reason: Reason) -> None:
        assert correction.term
        subject = self._find_or_restore(correction.subject, f"s{correction.id}", reason)
        target = self._find_or_restore(correction.object, f"o{correction.id}", reason)
        if subject and target:
            self.links.append(SceneRelation(f"r{correction.id}", subject, correction.term, target, reason))
            self.denied -= self._implied(self.links[-1])

    def _set_date(self, correction: Correction, reason: Reason) -> None:
        self.scene = self.scene.with_value(METADATA, replace(self.scene.metadata, taken=correction.text))
        self.corrected["taken"] = reason

    def _set_place(self, correction: Correction, reason: Reason) -> None:
        metadata = replace(
            self.scene.metadata, latitude=correction.latitude, longitude=correction.longitude, places=correction.places
        )
        self.scene = self.scene.with_value(METADATA, metadata)
        self.corrected["position"] = self.corrected["places"] = reason

    def _set_caption(self, correction: Correction, reason: Reason) -> None:
        self.scene = self.scene.with_value(SCENE_GRAPH, replace(self.scene.analysis, caption=correction.text or ""))
        self.corrected["caption"] = reason

    @property
    def _hints(self) -> tuple[WeakDetection, ...]:
        return self.scene.analysis.hints

    def _keep_hints(self, hints: list[WeakDetection]) -> None:
        self.scene = self.scene.with_value(SCENE_GRAPH, replace(self.scene.analysis, hints=tuple(hints)))

    def _drop_contradictions(self) -> list[tuple[SceneRelation, Clash]]:
        """The user's word stands, however odd: somebody may well wear a banana."""
        kept: dict[Triple, SceneRelation] = {}
        contradicted = []
        for link in sorted(self.links, key=lambda link: (link.reason.origin != "user", -score_of(link.reason))):
            if link.subject.rejected or link.object.rejected:
                continue
            ends = tuple(link.subject.classes), link.predicate, tuple(link.object.classes)
            check = self.knowledge.contradictions
            if link.reason.origin == "model" and (clash := check.find(*ends) or check.beside(kept, link.triple)):
                contradicted.append((link, clash))
            else:
                kept.setdefault(link.triple, link)
        self.links = list(kept.values())
        return contradicted


def _quarter_turns(box: Box) -> list[Box]:
    x, y, width, height = box
    return [(1 - y - height, x, height, width), (y, 1 - x - width, height, width)]


def _overlap(one: Box | None, other: Box | None) -> float:
    """Intersection over union."""
    if one is None or other is None:
        return 0.0
    if one == other:
        return 1.0
    width = min(one[0] + one[2], other[0] + other[2]) - max(one[0], other[0])
    height = min(one[1] + one[3], other[1] + other[3]) - max(one[1], other[1])
    shared = max(width, 0) * max(height, 0)
    return shared / (one[2] * one[3] + other[2] * other[3] - shared) if shared else 0.0
