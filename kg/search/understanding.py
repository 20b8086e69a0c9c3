"""From a sentence to its query tree, with the parts that a user can take out or read another way."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from datetime import date

from kg.search.draft import Clause, Draft, Noun, Span, Tie
from kg.search.english import GRAMMAR
from kg.search.errors import SearchError
from kg.search.holdings import Holdings, forced, quoted
from kg.search.idioms import link_for
from kg.search.lexicon import Lexicon, is_a, is_preposition
from kg.search.parser import Parser
from kg.search.phrases import Phrase, Scanner
from kg.search.results import Chip, Reading
from kg.search.tree import (
    Condition,
    Count,
    Dated,
    Entity,
    Has,
    Link,
    Not,
    Or,
    Says,
    Shows,
    Side,
    TakenIn,
    all_of,
    any_of,
    conjuncts,
    is_visual,
    leaves,
)
from kg.search.words import POSSESSIVE, key_of, printable, split

MAX_CHARACTERS = 500
MAX_RELATIONS = 12

_FIELD_KINDS = {
    "weekday": "time",
    "daytype": "time",
    "month": "date",
    "day": "date",
    "tag": "keyword",
    "file": "folder",
}
_JOINT = r"(?:[,;&+|]|\b(?:and|or|but|with|of)\b(?!['’:-]))"


@dataclass(frozen=True)
class Understanding:
    sentence: str
    condition: Condition
    chips: tuple[tuple[Chip, Condition | None], ...]
    """Each with the condition that it stands for on its own. Words that only rank have none."""
    loose: tuple[Says, ...]
    loose_words: tuple[str, ...]
    notes: tuple[str, ...]
    visual: str
    """The part of the sentence that says what the photo looks like."""
    extensible: str
    """The sentence, written so that it keeps its meaning when more is added after a comma."""


def understand(sentence: str, lexicon: Lexicon, holdings: Holdings, today: date) -> Understanding:
    if len(sentence) > MAX_CHARACTERS:
        raise SearchError(f"The search has {len(sentence):,} characters. The limit is {MAX_CHARACTERS}.")
    sentence = " ".join(printable(sentence).split())
    phrases = Scanner(sentence, lexicon, holdings, today).phrases()
    if sum(phrase.role in ("relation", "left", "right") for phrase in phrases) > MAX_RELATIONS:
        raise SearchError(f"A search can hold {MAX_RELATIONS} relations and prepositions at most.")
    return _Interpreter(sentence, lexicon, holdings).interpret(Parser(phrases, lexicon).parse())


class _Interpreter:
    def __init__(self, sentence: str, lexicon: Lexicon, holdings: Holdings) -> None:
        self._sentence, self._lexicon, self._holdings = sentence, lexicon, holdings
        self._chips: dict[Span, tuple[Chip, Condition | None]] = {}
        self._notes: list[str] = []
        self._also: list[Condition] = []
        """What the clause in hand says besides, such as how many of its object there are."""

    def interpret(self, draft: Draft) -> Understanding:
        condition = self._joined(draft.clauses)
        named = [c.subject for c in draft.clauses if isinstance(c.subject, Phrase) and c.subject.role == "loose"]
        loose = sorted(draft.loose, key=lambda phrase: phrase.start)
        texts = [self._says(phrase) for phrase in loose]
        # With no thing to find, the words are all that says which photos are wanted.
        required = not any(is_visual(part) and not isinstance(part, Not) for part in conjuncts(condition))
        for phrase, says in zip(loose, texts, strict=True):
            span = (phrase.start, phrase.end)
            self._chip(span, f"“{phrase.text}”", "text" if required else "words", says if required else None, [phrase])
        if loose and required:
            condition = all_of([condition, *texts])
        if unknown := named + loose * required:
            self._note(unknown, "so a photo matches only where its caption, title or keywords say so")
        if loose and not required:
            self._note(loose, "so it orders the photos, by their look and their text, and rules none out")
        whole = self._holdings.labelled([key_of(self._sentence)]) if len(draft.clauses) + len(loose) > 1 else None
        return Understanding(
            self._sentence,
            any_of([condition, whole]) if whole else condition,
            tuple(self._chips[span] for span in sorted(self._chips)),
            tuple(texts + [self._says(phrase) for phrase in named]),
            tuple(phrase.text for phrase in sorted(named + loose, key=lambda phrase: phrase.start)),
            tuple(dict.fromkeys(self._notes)),
            self._visual(draft) if loose or named or any(isinstance(c.subject, Noun) for c in draft.clauses) else "",
            self._replacing([((p.start, p.end), quoted(p.text)) for p in loose if required]),
        )

    def _says(self, phrase: Phrase) -> Says:
        return self._holdings.says(POSSESSIVE.sub("", phrase.text))

    def _note(self, phrases: list[Phrase], consequence: str) -> None:
        words = ", ".join(dict.fromkeys(f"“{phrase.text}”" for phrase in phrases))
        self._notes.append(f"The graph has no term for {words} here, {consequence}.")

    def _joined(self, clauses: list[Clause]) -> Condition:
        """Commas bind loosest, then "else", then "and", then "or"."""
        groups: list[list[list[Condition]]] = [[[]]]
        previous: Clause | None = None
        for clause in clauses:
            condition = self._clause(clause)
            if clause.joint == "comma":
                groups.append([[]])
            elif clause.joint == "else":
                groups[-1].append([])
            parts = groups[-1][-1]
            if parts and (clause.joint == "or" or (previous and self._exclusive(previous, clause))):
                parts[-1] = any_of([parts[-1], condition])
            else:
                parts.append(condition)
            previous = clause
        return all_of(any_of(map(all_of, group)) for group in groups)

    def _exclusive(self, first: Clause, second: Clause) -> bool:
        """ "In Spain and France" means either, as no photo can be in both."""
        if not isinstance(first.subject, Phrase) or not isinstance(second.subject, Phrase):
            return False
        one, other = first.subject.condition, second.subject.condition
        if not one or not other or first.negated or second.negated or _kind(one) != _kind(other):
            return False
        joined_by_and = re.match(r"\s*(and\b|&|,.*\band\b)", self._sentence[first.subject.end :], re.IGNORECASE)
        if isinstance(one, Dated) and isinstance(other, Dated):
            return bool(joined_by_and) and (one.last < other.first or other.last < one.first)
        single = isinstance(one, TakenIn) or (
            isinstance(one, Has)
            and isinstance(other, Has)
            and one.field == other.field
            and _kind(one) in ("season", "time", "date", "camera")
        )
        return bool(joined_by_and) and single and not self._holdings.count(all_of([one, other]))

    def _clause(self, clause: Clause) -> Condition:
        subject = clause.subject
        if isinstance(subject, Noun):
            self._also = []
            return all_of([self._noun(subject), *self._also])
        condition = subject.condition or self._says(subject)
        if clause.negated:
            condition = Not(condition)
        label, kind = condition.describe(), _kind(condition)
        if isinstance(condition, TakenIn | Has) and not subject.settled:
            condition = self._or_labelled(condition, [subject.key])
        self._chip(clause.span, label, kind, condition, [subject])
        return condition

    def _or_labelled(self, condition: Condition, keys: list[str]) -> Condition:
        """The user's own keyword counts for as much as what the models or the GPS say."""
        labelled = self._holdings.labelled(keys)
        return any_of([condition, labelled]) if labelled else condition

    def _noun(self, noun: Noun) -> Condition:
        def quantified(entity: Entity) -> Condition:
            found = Count(entity, *amount) if amount else Shows(_active(entity))
            return Not(found) if noun.negated else found

        amount = self._amount(noun)
        bare = quantified(Entity(noun.kinds))
        label, kind = bare.describe(), _kind(bare)
        if isinstance(bare, Shows) and not noun.ties:
            names = [name for term in noun.kinds for name in (term.label, term.plural or term.label)]
            bare = self._or_labelled(bare, [*(word.key for word in noun.words), *map(key_of, names)])
        if noun.span:
            self._chip(noun.span, label, kind, bare, noun.words)
        if noun.alone:
            self._alone(noun, noun.alone)
        if not noun.ties:
            return bare
        return any_of(quantified(Entity(noun.kinds, links)) for links in self._links(noun))

    def _alone(self, noun: Noun, span: Span) -> None:
        people = Entity((self._lexicon.classes["Person"],))
        if is_a(noun.kinds, "Person"):
            least = noun.amount[0] if noun.amount else 1
            condition: Condition = Count(people, least, least)
        else:
            countable = not noun.amount and all(map(self._lexicon.has_boxes, noun.kinds))
            condition = all_of([Count(Entity(noun.kinds), 1, 1)] * countable + [Not(Shows(people))])
        self._chip(span, "alone", "count", condition, [])
        self._also.append(condition)

    def _amount(self, noun: Noun) -> tuple[int, int | None] | None:
        if noun.amount is None or noun.amount == (1, None) or (noun.amount == (2, 2) and self._comes_in_pairs(noun)):
            return None
        return noun.amount if self._has_boxes(noun, "counted, so the number") else None

    def _comes_in_pairs(self, noun: Noun) -> bool:
        said_pair = noun.span is not None and "pair" in self._sentence[slice(*noun.span)].lower()
        return said_pair and all(kind.plural == kind.label or is_a([kind], "Wearable") for kind in noun.kinds)

    def _has_boxes(self, noun: Noun, wanted: str) -> bool:
        unboxed = [kind for kind in noun.kinds if not self._lexicon.has_boxes(kind)]
        for kind in unboxed:
            self._notes.append(f"“{kind.label}” is found without a box and cannot be {wanted} only orders the photos.")
        return not unboxed

    def _links(self, noun: Noun) -> list[tuple[Link | Side, ...]]:
        """One set of links for each way that the sentence offers."""
        ways: list[tuple[Link | Side, ...]] = [()]
        for tie in noun.ties:
            link = self._link(noun, tie)
            if tie.alternative and ways[-1]:
                ways.append(())
            ways[-1] += (link,) if link else ()
        return ways

    def _link(self, noun: Noun, tie: Tie) -> Link | Side | None:
        target, verb = Entity(tie.target.kinds, self._links(tie.target)[0]), tie.verbs[0]
        bare = Entity(target.kinds)
        negated = tie.negated or tie.target.negated
        link: Link | Side
        if verb.term is None:
            if not all([self._has_boxes(end, "placed, so left or right") for end in (noun, tie.target)]):
                self._also.append(Shows(target))
                self._chip(tie.span, bare.describe(), "thing", Shows(bare), tie.target.words)
                return None
            link = Side("left" if verb.role == "left" else "right", target, negated)
        elif verb.inverse:
            link = Link((verb.term,), target, inverse=True, negated=negated)
        else:
            meant = [link_for(noun.kinds, v.term, target, self._lexicon) for v in tie.verbs if v.term]
            predicates = tuple(dict.fromkeys(predicate for one in meant for predicate in one.predicates))
            link = replace(meant[0], predicates=predicates, negated=negated)
            if noun.negated and not negated and is_preposition(verb.term):
                self._also.append(Shows(bare))  # "No cars on the street" still wants a street.
        label = replace(link, target=bare).describe(finite=False)
        alone: Condition = Shows(_active(Entity(noun.kinds, (replace(link, target=bare),))))
        alone = Not(alone) if noun.negated else alone
        if not negated and not noun.negated and (amount := self._amount(tie.target)):
            self._also.append(Count(bare, *amount))
            label, alone = f"{label} ({self._also[-1].describe()})", all_of([alone, self._also[-1]])
        kind = "absence" if negated else "position" if isinstance(link, Side) else "relation"
        self._chip(tie.span, label, kind, alone, tie.target.words)
        return link

    def _chip(self, span: Span, label: str, kind: str, condition: Condition | None, words: list[Phrase]) -> None:
        readings = [
            Reading(name, self._replacing([((word.start, word.end), text)]))
            for word in words
            for name, text in word.readings
        ]
        if not self._chips and (folder := self._holdings.field("folder", key_of(self._sentence), whole=True)):
            if all(reading.label != folder.label for reading in readings) and folder.label not in label:
                readings.append(Reading(folder.label, forced("folder", self._sentence)))
        if span in self._chips and condition and (shared := self._chips[span][1]):
            condition = all_of([shared, condition])
        self._chips[span] = Chip(label, kind, self._without(span), tuple(readings)), condition

    def _replacing(self, edits: list[tuple[Span, str]]) -> str:
        text = self._sentence
        for (start, end), new in sorted(edits, reverse=True):
            text = text[:start] + new + text[end:]
        return text

    def _without(self, span: Span) -> str:
        before, removed, after = self._sentence[: span[0]], self._sentence[slice(*span)], self._sentence[span[1] :]
        joint = re.match(rf"\s*{_JOINT}", after, re.IGNORECASE)
        negation = re.search(r"\b(without|no|not)\b", removed, re.IGNORECASE)
        if (
            joint
            and joint[0].strip().lower() in ("and", "or")
            and negation
            and re.match(r"\s*(?!no|without)\w", after[joint.end() :])
        ):
            after = f" {negation[0]}{after[joint.end() :]}"
        elif (
            joint
            and (not before.strip() or not re.match(_JOINT, removed, re.IGNORECASE))
            and self._carries_on(before, after[joint.end() :], joint[0])
        ):
            after = after[joint.end() :]
        text = re.sub(r"\s+([,;])", r"\1", " ".join(f"{before} {after}".split())).strip(" ,;")
        return (
            ""
            if all(key_of(word) in GRAMMAR and key_of(word) not in ("nobody", "alone") for word in split(text))
            else text
        )

    def _carries_on(self, before: str, after: str, joint: str) -> bool:
        """Whether what follows a removed part reads well without the joint that led to it."""
        following = key_of(after).partition(" ")[0]
        return not before.strip() or (joint.strip().lower() in ("and", "or") and following.endswith("ing"))

    def _visual(self, draft: Draft) -> str:
        kept = list(self._sentence)
        for start, end in draft.unseen:
            kept[start:end] = " " * (end - start)
        text = re.sub(r"\b(?:thing|word):|[\"“”]", "", " ".join("".join(kept).split()), flags=re.IGNORECASE)
        words = text.strip(" ,;").split()
        while words and GRAMMAR.get(key_of(words[0])) in ("filler", "of", "with", "and"):
            del words[0]
        return " ".join(words)


def _active(entity: Entity) -> Entity:
    """ "A horse ridden by a woman" is "a woman riding a horse"."""
    for link in entity.links:
        if isinstance(link, Link) and link.inverse and not link.negated:
            rest = Entity(entity.kinds, tuple(other for other in entity.links if other is not link))
            return Entity(link.target.kinds, (replace(link, target=rest, inverse=False), *link.target.links))
    return entity


def _kind(condition: Condition) -> str:
    if isinstance(condition, Not):
        return "absence"
    leaf = next(leaves(condition))
    if isinstance(leaf, Has):
        return _FIELD_KINDS.get(leaf.field, leaf.field)
    if isinstance(leaf, Shows):
        return "either" if isinstance(condition, Or) or len(leaf.entity.kinds) > 1 else "thing"
    return {Count: "count", TakenIn: "place", Dated: "date", Says: "text"}[type(leaf)]
