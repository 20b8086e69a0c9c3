"""What small words mean for the things that they join: a man "in" a hat wears it."""

from __future__ import annotations

from kg.search.english.lexicon import Lexicon, is_preposition
from kg.search.english.rules import RuleList
from kg.search.english.term_groups import GROUPS, POSTURES, in_group, is_animate, is_scene, says_where
from kg.search.query import Entity, Link
from ontology.vocabulary import Term


class LinkCase:
    """A relation as it was worded, between a subject's kinds and a target."""

    def __init__(self, subject: tuple[Term, ...], predicate: Term, target: Entity, lexicon: Lexicon) -> None:
        self.subject, self.predicate, self.name, self.kinds = subject, predicate, predicate.name, target.kinds
        self._target, self._relations = target, lexicon.relations

    def link(self, *names: str, assumed: bool = False) -> Link:
        return Link(tuple(self._relations[name] for name in dict.fromkeys(names)), self._target, assumed=assumed)


LINK_RULES = RuleList[LinkCase, Link]()


def link_for(
    subject: tuple[Term, ...], predicate: Term, target: Entity, lexicon: Lexicon, trace: list[str] | None = None
) -> Link:
    """The link that a relation's word stands for here."""
    if predicate.name in POSTURES and subject and not any(map(is_animate, subject)):
        predicate = lexicon.relations[POSTURES[predicate.name]]  # A vase that "sits on" a table is just on it.
    return LINK_RULES.decide(LinkCase(subject, predicate, target, lexicon), trace) or Link((predicate,), target)


@LINK_RULES.rule("bird in the sky", "bird in sky")
def in_or_on_the_view_behind(case: LinkCase) -> Link | None:
    """Being in one photo with the sky or a mountain proves nothing."""
    in_the_sky = case.name == "in" and any(kind.name in GROUPS["sky"] for kind in case.kinds)
    on_a_height = case.name == "on" and in_group(case.kinds, "heights") and is_animate(case.subject)
    return case.link(case.name) if on_a_height or (in_the_sky and not is_scene(case.subject)) else None


@LINK_RULES.rule("dog at the beach", "dog at beach")
def in_the_scene(case: LinkCase) -> Link | None:
    there = is_scene(case.kinds) or (case.name == "at" and in_group(case.kinds, "landmarks"))
    return case.link(case.name, *GROUPS["whereabouts"], assumed=True) if says_where(case.predicate) and there else None


@LINK_RULES.rule("a beach with mountains behind it", "beach, mountain behind beach")
def scenery_is_all_around(case: LinkCase) -> Link | None:
    spatial = is_preposition(case.predicate) and case.name != "relatedTo" and bool(case.kinds)
    around = spatial and (is_scene(case.subject) or in_group(case.kinds, "sky"))
    return case.link(case.name, assumed=True) if around or (case.name == "covers" and is_scene(case.kinds)) else None


@LINK_RULES.rule("dog on a leash", "dog on leash")
def on_a_leash(case: LinkCase) -> Link | None:
    return case.link("on", assumed=True) if case.name == "on" and in_group(case.kinds, "tethers") else None


@LINK_RULES.rule("man playing tennis", "man at tennis match")
def plays_a_game(case: LinkCase) -> Link | None:
    return case.link("at", "plays", assumed=True) if case.name == "plays" and in_group(case.kinds, "events") else None


@LINK_RULES.rule("a man in a hat", "man wears hat")
def in_clothing(case: LinkCase) -> Link | None:
    worn = case.name == "in" and in_group(case.kinds, "wearable") and is_animate(case.subject)
    return case.link("wears") if worn else None


@LINK_RULES.rule("man on the phone", "man uses phone")
def on_a_device(case: LinkCase) -> Link | None:
    used = case.name == "on" and in_group(case.kinds, "devices") and in_group(case.subject, "people")
    return case.link("uses") if used else None


@LINK_RULES.rule("girl on a swing", "girl on or in swing")
def in_or_on_alike(case: LinkCase) -> Link | None:
    return case.link(case.name, "in", "on") if case.name in ("in", "on") and in_group(case.kinds, "in_or_on") else None


@LINK_RULES.rule("boy playing frisbee", "boy plays with or plays frisbee")
def plays_with_a_toy(case: LinkCase) -> Link | None:
    return case.link("playsWith", "plays") if case.name == "plays" and in_group(case.kinds, "playthings") else None
