"""From a sentence to its query tree, with the parts that a user can take out or read another way."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from kg.search.assist.chips import Part, chips_of, kind_of
from kg.search.english.lexicon import Lexicon, is_a, is_preposition
from kg.search.english.parser import Parser
from kg.search.english.periods import Calendar
from kg.search.english.prepositions import link_for
from kg.search.english.syntax import Clause, Noun, ParsedSentence, RelationPhrase, Span
from kg.search.english.tokeniser import Phrase, Tokeniser
from kg.search.english.word_lists import GRAMMAR, VAGUE_NOUNS
from kg.search.errors import SearchError
from kg.search.index.names import LibraryNames, forced
from kg.search.query import (
    Condition,
    Count,
    Dated,
    Entity,
    FieldIn,
    Link,
    Not,
    Shows,
    Side,
    TakenIn,
    TextContains,
    all_of,
    any_of,
    conjuncts,
    is_visual,
)
from kg.search.results import Alternative, Chip
from kg.search.text import POSSESSIVE, key_of, printable
from ontology.vocabulary import Term

MAX_CHARACTERS = 500
MAX_WORDS = 60
MAX_RELATIONS = 12
MAX_DEPTH = 3
"""Of relations within relations: "a dog chasing a man riding a bike" has 2."""


@dataclass(frozen=True)
class ParsedQuery:
    sentence: str
    condition: Condition
    chips: tuple[tuple[Chip, Condition | None], ...]
    """Each with the condition that it stands for on its own. Words that only rank have none."""
    loose: tuple[TextContains, ...]
    loose_words: tuple[str, ...]
    notes: tuple[str, ...]
    visual: str
    """The part of the sentence that says what the photo looks like."""
    extensible: str
    """The sentence, written so that it keeps its meaning when more is added after a comma."""
    narrowable: Condition
    """What it then means: `condition`, less the photos that match only by holding the whole sentence as text."""
    last: Phrase | None
    """Its last phrase, by which completion knows what may follow."""


def check_length(sentence: str) -> None:
    if len(sentence) > MAX_CHARACTERS:
        raise SearchError(f"The search has {len(sentence):,} characters. The limit is {MAX_CHARACTERS}.")


def understand(sentence: str, lexicon: Lexicon, holdings: LibraryNames, calendar: Calendar) -> ParsedQuery:
    check_length(sentence)
    sentence = " ".join(printable(sentence).split())
    phrases = Tokeniser(sentence, lexicon, holdings, calendar).phrases()
    if len(phrases) > MAX_WORDS:
        raise SearchError(f"A search can hold {MAX_WORDS} words at most. Words in quotes count as one.")
    if sum(phrase.role in ("relation", "left", "right") for phrase in phrases) > MAX_RELATIONS:
        raise SearchError(f"A search can hold {MAX_RELATIONS} relations and prepositions at most.")
    return _Interpreter(sentence, lexicon, holdings).interpret(
        Parser(phrases, lexicon).parse(), phrases[-1] if phrases else None
    )


class _Interpreter:
    def __init__(self, sentence: str, lexicon: Lexicon, holdings: LibraryNames) -> None:
        self._sentence, self._lexicon, self._holdings = sentence, lexicon, holdings
        self._parts: list[Part] = []
        self._notes: list[str] = []
        self._also: list[Condition] = []
        """What the clause in hand says besides, such as how many of its object there are."""

    def interpret(self, draft: ParsedSentence, last: Phrase | None) -> ParsedQuery:
        condition = self._joined(draft.clauses)
        named = [c.subject for c in draft.clauses if isinstance(c.subject, Phrase) and c.subject.role == "loose"]
        denied = [phrase for phrase in draft.loose if any(start <= phrase.start < end for start, end in draft.unseen)]
        loose = sorted((phrase for phrase in draft.loose if phrase not in denied), key=lambda phrase: phrase.start)
        if denied:
            self._note(denied, "what it describes is ruled out whatever it looks like")
        texts = [self._says(phrase) for phrase in loose]
        # With no thing to find, the words are all that says which photos are wanted.
        wanted = [part for part in conjuncts(condition) if not isinstance(part, Not)]
        vague = bool(wanted) and all(phrase.key in VAGUE_NOUNS for phrase in loose)
        required = not vague and not any(map(is_visual, wanted))
        extensible = self._sentence
        for phrase, says in reversed(list(zip(loose, texts, strict=True))):
            span, kind = (phrase.start, phrase.end), "text" if required else "words"
            if not any(word.start == phrase.start for part in self._parts for word in part.words):
                asked = says if required else None
                self._parts.append(Part(span, phrase.start, f"“{phrase.text}”", kind, asked, (phrase,)))
            if required:
                extensible = extensible[: phrase.start] + forced("text", phrase.text) + extensible[phrase.end :]
        if required:
            condition = all_of([condition, *texts])
        if unknown := named + loose * required:
            self._note(unknown, "only photos whose caption, title or keywords say so can match")
        if loose and not required:
            self._note(loose, "the photos are ordered by how they look and by their text, and none is ruled out")
        return ParsedQuery(
            self._sentence,
            self._or_verbatim(condition, bool(loose or named)),
            self._chips(),
            tuple(texts + [self._says(phrase) for phrase in named]),
            tuple(phrase.text for phrase in sorted(named + loose, key=lambda phrase: phrase.start)),
            tuple(dict.fromkeys(self._notes)),
            self._visual(draft) if loose or named or any(isinstance(c.subject, Noun) for c in draft.clauses) else "",
            extensible,
            condition,
            last,
        )

    def _or_verbatim(self, condition: Condition, has_loose_words: bool) -> Condition:
        """Whoever types a photo's title or keyword should find it, whatever the words mean one by one."""
        holdings, first_word = self._holdings, key_of(self._sentence).partition(" ")[0]
        if not self._parts or (len(self._parts) == 1 and first_word in ("a", "an", "in")):
            return condition
        verbatim = replace(holdings.says(self._sentence, exact=True), in_caption=has_loose_words)
        if not holdings.count(verbatim) or not holdings.count(all_of([verbatim, Not(condition)])):
            return condition
        self._notes.append("Photos whose own text holds these very words match too.")
        return any_of([condition, verbatim])

    def _chips(self) -> tuple[tuple[Chip, Condition | None], ...]:
        chips = chips_of(self._sentence, self._parts)
        if len(chips) > 1 and (folder := self._holdings.field("folder", key_of(self._sentence), whole=True)):
            first, condition = chips[0]
            reading = Alternative(folder.label, forced("folder", self._sentence))
            chips[0] = replace(first, readings=(*first.readings, reading)), condition
        return tuple(chips)

    def _says(self, phrase: Phrase) -> TextContains:
        return self._holdings.says(POSSESSIVE.sub("", phrase.text))

    def _note(self, phrases: list[Phrase], consequence: str) -> None:
        words = ", ".join(dict.fromkeys(f"“{phrase.text}”" for phrase in phrases))
        self._notes.append(f"Triptych has no fact for {words}, so {consequence}.")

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
        if not one or not other or first.negated or second.negated or kind_of(one) != kind_of(other):
            return False
        joined_by_and = re.match(r"\s*(and\b|&|,.*\band\b)", self._sentence[first.subject.end :], re.IGNORECASE)
        between = self._sentence[first.subject.end : second.subject.start].strip().lower()
        # Two places side by side are one address, as in "Paris Texas".
        listed = bool(joined_by_and) or between == ("to" if isinstance(one, TakenIn) else "")
        if isinstance(one, Dated) and isinstance(other, Dated):
            return listed and (one.last < other.first or other.last < one.first)
        single = isinstance(one, TakenIn) or (
            isinstance(one, FieldIn)
            and isinstance(other, FieldIn)
            and one.field == other.field
            and kind_of(one) in ("season", "time", "date", "camera")
        )
        return listed and single and not self._holdings.count(all_of([one, other]))

    def _clause(self, clause: Clause) -> Condition:
        subject = clause.subject
        if isinstance(subject, Noun):
            self._also = []
            return all_of([self._noun(subject), *self._also])
        condition = subject.condition or self._says(subject)
        if clause.negated:
            condition = Not(condition)
        shown = condition
        if isinstance(condition, TakenIn | FieldIn) and not subject.settled:
            condition = self._or_labelled(condition, [subject.key])
        self._part(clause.span, subject.start, condition, [subject], shown)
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
        bare = shown = quantified(Entity(noun.kinds))
        if isinstance(bare, Shows) and not noun.ties and not any(word.settled for word in noun.words):
            names = [name for term in noun.kinds for name in (term.label, term.plural or term.label)]
            bare = self._or_labelled(bare, [*(word.key for word in noun.words), *map(key_of, names)])
        if noun.span:
            self._part(noun.span, noun.core, bare, noun.words, shown)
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
        self._parts.append(Part(span, span[0], "alone", "count", condition))
        self._also.append(condition)

    def _amount(self, noun: Noun) -> tuple[int, int | None] | None:
        if noun.amount is None or noun.amount == (1, None) or (noun.amount == (2, 2) and self._comes_in_pairs(noun)):
            return None
        return noun.amount if self._has_boxes(noun.kinds, "counted, so the number") else None

    def _comes_in_pairs(self, noun: Noun) -> bool:
        said_pair = noun.span is not None and "pair" in self._sentence[slice(*noun.span)].lower()
        return said_pair and all(kind.plural == kind.label or is_a([kind], "Wearable") for kind in noun.kinds)

    def _has_boxes(self, kinds: tuple[Term, ...], wanted: str) -> bool:
        unboxed = [kind for kind in kinds if not self._lexicon.has_boxes(kind)]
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

    def _link(self, noun: Noun, tie: RelationPhrase) -> Link | Side | None:
        span, core = (tie.span[0], _end_of(tie)), tie.target.core if tie.target.span else tie.span[0]
        target, verb = Entity(tie.target.kinds, self._links(tie.target)[0]), tie.verbs[0]
        bare = Entity(target.kinds)
        negated = tie.negated or tie.target.negated
        link: Link | Side
        if verb.term is None:
            if not self._has_boxes(noun.kinds + target.kinds, "placed, so left or right"):
                self._also.append(Shows(target))
                self._part(span, core, Shows(bare), tie.target.words)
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
        label = replace(link, target=bare).describe(finite=False) if verb.role != "with" else f"with {bare.noun()}"
        alone: Condition = Shows(_active(Entity(noun.kinds, (replace(link, target=bare),))))
        alone = Not(alone) if noun.negated else alone
        if not negated and not noun.negated and (amount := self._amount(tie.target)):
            self._also.append(Count(bare, *amount))
            label, alone = f"{label} ({self._also[-1].describe()})", all_of([alone, self._also[-1]])
        kind = "absence" if negated else "position" if isinstance(link, Side) else "relation"
        self._parts.append(Part(span, core, label, kind, alone, tuple(tie.target.words)))
        return link

    def _part(
        self, span: Span, core: int, condition: Condition, words: list[Phrase], shown: Condition | None = None
    ) -> None:
        shown = shown or condition
        self._parts.append(Part(span, core, shown.describe(), kind_of(shown), condition, tuple(words)))

    def _visual(self, draft: ParsedSentence) -> str:
        kept = list(self._sentence)
        for start, end in draft.unseen:
            kept[start:end] = " " * (end - start)
        text = re.sub(r"\b(?:thing|word):|[\"“”]", "", " ".join("".join(kept).split()), flags=re.IGNORECASE)
        words = text.strip(" ,;").split()
        while lead := max((count for count in range(1, 5) if _is_lead_in(words[:count])), default=0):
            del words[:lead]
        return " ".join(words)


def _is_lead_in(words: list[str]) -> bool:
    return GRAMMAR.get(key_of(" ".join(words))) in ("filler", "of", "with", "and")


def _active(entity: Entity) -> Entity:
    """ "A horse ridden by a woman" is "a woman riding a horse"."""
    for link in entity.links:
        if isinstance(link, Link) and link.inverse and not link.negated:
            rest = Entity(entity.kinds, tuple(other for other in entity.links if other is not link))
            return Entity(link.target.kinds, (replace(link, target=rest, inverse=False), *link.target.links))
    return entity


def _end_of(tie: RelationPhrase, depth: int = 1) -> int:
    """Where it ends in the sentence, with all that is said of its target."""
    if depth > MAX_DEPTH:
        raise SearchError(f"A search can nest relations {MAX_DEPTH} deep at most.")
    return max([tie.span[1], *(_end_of(inner, depth + 1) for inner in tie.target.ties)])
