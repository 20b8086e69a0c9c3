"""Adds the attribute model's findings to a photo's scene: colours, doings, and each person's own garments."""

from __future__ import annotations

from kg.model.attributes import LIKELY_ATTRIBUTE, Garment, Scores
from kg.reasoning.corrected_scene import CorrectedScene, SceneAttributes, SceneRelation, SceneThing, score_of
from ontology.forward_chaining import Reason

_WEARS = "wears"
_ANY_GARMENT = ("Clothing", "Headwear", "Footwear")
"""Beside a finer class, these are left to inference."""


def add_attributes(scene: CorrectedScene) -> None:
    if not (found := scene.record.attributes):
        return
    scene.caption = found.caption or scene.caption
    _sort_scores(scene.attributes, found.photo, found.model)
    seen = {(thing.kind, thing.box): thing for thing in scene.all_things}
    garments: list[SceneThing] = []
    for described in found.things:
        if thing := seen.get((described.kind, described.box)):
            _sort_scores(thing.attributes, described.scores, found.model)
            thing.region = described.region
            for garment in described.garments:
                if _is_worth_stating(garment):
                    garments.append(_add_garment(scene, f"g{len(garments)}", thing, garment, found.model))
                else:
                    thing.weak_garments.append(garment)
    _replace_tags(scene, garments)


def drop_unworn(scene: CorrectedScene) -> None:
    """A rejected person's garments go too, unless the user has vouched for one."""
    for thing in scene.things:
        if thing.wearer and thing.wearer.rejected and all(why.origin == "model" for why in thing.classes.values()):
            thing.rejected = not any(r.object is thing and r.reason.origin == "user" for r in scene.relations)


def _is_worth_stating(garment: Garment) -> bool:
    """That a person wears clothing says nothing, unless it has a colour."""
    coloured = any(score >= LIKELY_ATTRIBUTE for score in garment.colours.values())
    return garment.classes[garment.kind] >= LIKELY_ATTRIBUTE and (coloured or garment.kind != "Clothing")


def _sort_scores(attributes: SceneAttributes, scores: Scores, model: str) -> None:
    for name, score in scores.items():
        if score >= LIKELY_ATTRIBUTE:
            attributes.stated[name] = Reason("model", model, score=score)
        else:
            attributes.hints[name] = score


def _add_garment(scene: CorrectedScene, thing_id: str, wearer: SceneThing, garment: Garment, model: str) -> SceneThing:
    telling = {kind: p for kind, p in garment.classes.items() if kind == garment.kind or kind not in _ANY_GARMENT}
    likely = {kind: Reason("model", model, score=p) for kind, p in telling.items() if p >= LIKELY_ATTRIBUTE}
    thing = scene.include(scene.new_thing(thing_id, garment.kind, garment.box, likely[garment.kind]))
    thing.wearer = wearer
    thing.classes |= likely
    thing.class_hints = {kind: score for kind, score in telling.items() if kind not in likely}
    _sort_scores(thing.attributes, garment.colours, model)
    scene.relations.append(SceneRelation(f"r{thing_id}", wearer, _WEARS, thing, max(likely.values(), key=score_of)))
    return thing


def _replace_tags(scene: CorrectedScene, garments: list[SceneThing]) -> None:
    """The scene graph has one "shirt" for a whole group. Each person's own shirt takes its place."""
    dressed = {garment.wearer for garment in garments}
    for tag in [thing for thing in scene.all_things if not thing.box]:
        if any(scene.is_a(garment, tag.kind) for garment in garments):
            wearing = [r for r in scene.relations if r.object is tag and r.predicate == _WEARS]
            others = [r for r in wearing if r.subject not in dressed]
            scene.relations = [r for r in scene.relations if tag not in (r.subject, r.object) or r in others]
            if others:
                # Its colour was read off whoever wore it most surely.
                tag.attributes = tag.attributes if wearing[0] in others else SceneAttributes()
            else:
                scene.all_things.remove(tag)
