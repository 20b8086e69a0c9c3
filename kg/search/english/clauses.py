"""Works out which phrase of a sentence goes with which."""

from __future__ import annotations

from dataclasses import replace

from kg.search.english.lexicon import Lexicon, is_preposition
from kg.search.english.noun_phrases import NounPhraseParser, joined
from kg.search.english.phrase import LINKING, NOUN_PHRASE, Phrase, Role
from kg.search.english.positions import position_ties
from kg.search.english.retagging import retagged
from kg.search.english.retagging.neighbours import describes
from kg.search.english.syntax import Clause, LaterWords, Noun, ParsedSentence, RelationPhrase
from kg.search.english.term_groups import in_group, is_animate, is_scene, says_where
from ontology.vocabulary import Term

_JOINTS: tuple[Role, ...] = ("and", "or", "comma", "stop", "with", "of", "no", "without", "who", "filler")


def _named_people(nouns: list[Noun]) -> int:
    return sum(noun.name is not None and in_group(noun.kinds, "people") for noun in nouns)


class ClauseParser(NounPhraseParser):
    """Reads left to right. A relation goes to the current subjects, or to the latest noun where that suits it."""

    def __init__(self, phrases: list[Phrase], lexicon: Lexicon, trace: list[str]) -> None:
        super().__init__(retagged(phrases, lexicon, trace), lexicon)
        self._trace = trace
        self._latest_tie: RelationPhrase | None = None
        """The tie that brought in the latest noun, if one did."""
        self._without = False
        self._named: list[Noun] = []
        """The individuals that the photo must show, so far."""
        self._before_name: list[Phrase] = []
        """The "smiling" of "smiling Ann"."""

    def parse(self) -> ParsedSentence:
        while self._at < len(self._phrases):
            start = self._peek().start
            joints: set[Role] = set()
            while self._at < len(self._phrases) and (self._peek().role in _JOINTS or self._leads_to_filter()):
                joint = self._take().role
                joints = {joint} if joint in ("comma", "stop") and "stop" not in joints else joints | {joint}
            if "stop" in joints:
                self._subjects, self._latest = [], None
            if self._at == len(self._phrases):
                break
            role = self._peek().role
            # "Without" reaches over a list: "without cars and people".
            carried = self._without and joints <= {"and", "or", "article", "relation"} and bool(joints & {"and", "or"})
            negated = bool(joints & {"no", "without"}) or (carried and role not in LINKING)
            self._without = negated and (carried or "without" in joints or self._next_joint_is_or())
            if role == "filter":
                self._filter(start, joints, negated)
            elif role == "group":
                self._group(start, joints, negated)
            elif role in LINKING:
                self._tie(start, joints, negated)
            elif self._subjects and (role == "alone" or (role == "nobody" and self._excludes_others())):
                self._take()
                self._leave_alone(negated and role == "alone")
            elif role == "loose" and (count := self._words_apart(joints)):
                self._words(start, count, joints, negated)
            elif role in NOUN_PHRASE:
                self._noun_clause(start, joints, negated)
            elif self._take().role == "alone":
                self._subjects = [Noun(self._people, self._since(start), amount=(2, None) if negated else (1, 1))]
                self._add(Clause(self._subjects[0]), joints)
        return self._sentence

    def _leads_to_filter(self) -> bool:
        """The "in" and the "the" of "in the summer"."""
        phrase = self._peek()
        preposition = phrase.role == "relation" and phrase.term is not None and is_preposition(phrase.term)
        following = self._peek(self._skipping(("article", "filler"), 1))
        if following.role != "filter":
            return False
        return phrase.role == "article" or (preposition and not (following.is_field("person") and self._subjects))

    def _leave_alone(self, negated: bool = False) -> None:
        *others, last = self._subjects
        last.alone, last.accompanied, last.company = True, negated, _named_people(others)
        self._mention(last)

    def _excludes_others(self) -> bool:
        """The "nobody else" of "Ann and nobody else"."""
        return self._peek().key.endswith("else") and self._subjects[-1].name is not None

    def _add(self, clause: Clause, joints: set[Role]) -> None:
        clauses = self._sentence.clauses
        if "or" in joints and clauses and not (clause.negated and clauses[-1].negated):
            alike = isinstance(clause.subject, Noun) == isinstance(clauses[-1].subject, Noun)
            mirrored = any(isinstance(c.subject, Noun) == isinstance(clause.subject, Noun) for c in clauses[:-1])
            new_subject = isinstance(clause.subject, Noun) and clauses[-1].subject not in self._subjects
            clause.joint = "else" if mirrored and (not alike or new_subject) else "or"
        elif joints & {"comma", "stop"}:
            clause.joint = "stop" if "stop" in joints else "comma"
        clauses.append(clause)

    def _filter(self, start: int, joints: set[Role], negated: bool) -> None:
        phrase = self._take()
        self._add(Clause(phrase, negated), joints)
        self._sentence.unseen.append(self._since(start))
        if phrase.person and not negated and not self._owns(phrase):
            noun = Noun(phrase.kinds, None, amount=phrase.amount, name=phrase, before=self._before_name)
            either = "or" in joints and self._latest is not None and self._latest.name is not None
            self._named += [] if either else [noun]
            self._becomes_latest(noun, joints | {"and"} if either else joints)
            if noun.amount or noun.before:
                self._mention(noun)
        self._before_name = []

    def _group(self, start: int, joints: set[Role], negated: bool) -> None:
        inner = ClauseParser(list(self._take().inner), self._lexicon, self._trace).parse()
        if inner.clauses:
            self._add(Clause(inner, negated), joints)
        self._sentence.unseen += [self._since(start)] if negated else inner.unseen
        self._subjects, self._latest = [], None

    def _words_apart(self, joints: set[Role]) -> int:
        """How many of the loose words that follow are not said of a noun after them."""
        count = self._loose_run()
        if self._peek(count).role not in ("noun", "nobody") and not self._leads_to_noun(count):
            return count
        follows_noun = self._latest and joints <= {"filler", "who"}
        return int(bool(follows_noun) and self._peek().key.endswith(("ing", "s")))  # "A dog licking babies".

    def _words(self, start: int, count: int, joints: set[Role], negated: bool) -> None:
        """Loose words describe the subject, unless they stand where a thing of their own would."""
        words = [self._take() for _ in range(count)]
        acts = describes(words[0]) or words[0].key in self._lexicon.traits
        apart = joints & {"comma", "stop", "with", "without", "of"} or (joints & {"and", "or", "no"} and not acts)
        holders = [] if apart or "or" in joints else self._holders("acts" if acts else None, joints)
        if holders and not joints and not acts and self._latest:
            holders = [] if self._latest.name else [self._latest]  # "A bus stop", but not "Ann birthday".
        if not holders and not negated and self._peek().person and all(w.key in self._lexicon.traits for w in words):
            self._before_name = words
            return
        for noun in holders:
            self._mention(noun)
            places = [position_ties(word, noun, self._people, negated) if noun.name else [] for word in words]
            # Of "Ann and Bob on the left", only one can be furthest.
            noun.ties += [tie for ties in places for tie in ties if len(holders) == 1 or not tie.negated]
            if rest := tuple(word for word, ties in zip(words, places, strict=True) if not ties):
                noun.after.append(LaterWords(rest, negated))
        if not holders:
            self._add(Clause(joined(words), negated), joints - {"with"})
        self._sentence.unseen += [self._since(start)] * negated

    def _noun_clause(self, start: int, joints: set[Role], negated: bool) -> None:
        noun, unknown = self._noun_phrase(start)
        if noun is None:
            if unknown:
                self._add(Clause(unknown, negated), joints - {"with"})
                self._sentence.unseen += [self._since(start)] * negated
            return
        noun.negated |= negated
        others = noun.kinds == self._people and joints & {"and", "with", "without"} and not self._is_described(noun)
        if others and noun.negated and not noun.amount and _named_people(self._subjects[-1:]):
            self._leave_alone()  # "Ann without other people".
            return
        if joints & {"and", "with"} and not joints & {"or"} and not noun.negated:
            self._count_in_named(noun, joints)
        beside = bool(joints & {"with", "of", "without"}) and bool(self._subjects)
        self._with_alternatives(noun, as_object=beside and not noun.negated)
        if noun.negated:
            self._sentence.unseen.append(self._since(start))
        holders = self._holders("wears", joints) if joints & {"with", "without"} else []
        # In "Ann without a hat", somebody else may well wear one.
        worn = holders and is_animate(holders[0].kinds) and (not noun.negated or holders[0].name)
        if worn and in_group(noun.kinds, "wearable"):
            has = Phrase("with", start, start, term=self._lexicon.relations["has"])
            self._attach(holders, RelationPhrase([has], noun, self._since(start)))
            return
        if worn and not noun.negated and in_group(noun.kinds, "body_parts") and not noun.words[0].forced:
            # The tagger seldom finds a beard or hair, and never says whose.
            words = Phrase("loose", start, self._since(start)[1], final=True, inner=(*noun.before, *noun.words))
            for holder in holders:
                self._mention(holder)
                holder.after.append(LaterWords((words,)))
            return
        self._add(Clause(noun, noun.negated), joints)
        self._becomes_latest(noun, joints)

    def _count_in_named(self, noun: Noun, joints: set[Role]) -> None:
        """Those who are named count too: "Ann and two other people" are three, and "Rex and another dog" two."""
        if noun.kinds == self._people:
            named = _named_people(self._named)
        else:
            said = {phrase.key for phrase in self._phrases[: self._at][-3:]}
            named = sum(one.kinds == noun.kinds for one in self._named) if said & {"other", "another"} else 0
        if not named or self._peek().role == "or":
            return
        least, most = noun.amount or (1, None)
        if self._is_described(noun):  # What is said of the others need not hold of them.
            self._add(Clause(Noun(noun.kinds, None, amount=(least + named, None))), joints)
        else:
            noun.amount = least + named, most and most + named

    def _becomes_latest(self, noun: Noun, joints: set[Role]) -> None:
        """It joins the subjects, stands beside them, or takes their place."""
        beside = bool(joints & {"with", "of", "without"})
        # In "Ann smiling and Bob jumping", Ann need not jump.
        finished = any(s.ties or s.negated or (s.name and s.after) for s in self._subjects)
        if "and" in joints and not noun.negated and not finished:
            self._subjects = [*self._subjects, noun] if self._latest in self._subjects else self._subjects or [noun]
        elif not self._subjects or not (beside or noun.negated):
            self._subjects = [noun]
        self._latest, self._latest_tie = noun, None

    def _holders(self, verb: str | None, joints: set[Role]) -> list[Noun]:
        """Who does it. `verb` is None for a preposition."""
        subjects, latest, tie = self._subjects, self._latest, self._latest_tie
        if latest is None or latest in subjects:
            return subjects
        last_holders = [noun for noun in self._nouns() if tie in noun.ties] or subjects
        if joints & {"and", "or", "comma"}:
            return last_holders
        if "who" in joints:
            return [latest]
        if tie is None:  # The latest noun came by "with" or "without".
            lifeless = not any(is_animate(subject.kinds) for subject in subjects)
            if latest.negated:
                return [latest] if verb and is_animate(latest.kinds) and lifeless else subjects
            return [latest] if lifeless or (in_group(latest.kinds, "people") and verb) else subjects
        # In "a man riding a horse wearing a hat" the horse is led, and the hat is the man's.
        led = any(not v.inverse and in_group(v.term, "leading") for v in tie.verbs)
        if is_animate(latest.kinds) and any(v.inverse for v in tie.verbs):
            return [latest]
        can_act = in_group(latest.kinds, "people") or (is_animate(latest.kinds) and not led)
        return [latest] if verb and can_act else last_holders

    def _nouns(self) -> list[Noun]:
        nouns = [clause.subject for clause in self._sentence.clauses if isinstance(clause.subject, Noun)]
        for noun in nouns:
            nouns += [tie.target for tie in noun.ties if tie.target not in nouns]
        return nouns

    def _tie(self, start: int, joints: set[Role], negated: bool) -> None:
        verbs = [self._take()]
        while self._peek().role == "or" and self._peek(1).role == "relation" == verbs[0].role:
            verbs += [self._take(), self._take()][1:]
        term = verbs[0].term
        plain = term is None or is_preposition(term)
        if self._peek().role == "no" or self._peek().key == "nothing":
            self._take()
            negated = True
        elif self._peek().role == "and" and self._peek(1).role == "relation" and not plain:
            # "holding and eating a pizza": the first verb's object comes after the second.
            self._take()
            self._tie(self._phrases[self._at - 1].start, joints, negated)
            if tie := self._latest_tie:
                holders = [noun for noun in self._nouns() if tie in noun.ties]
                self._attach(
                    holders, RelationPhrase(verbs, replace(tie.target, ties=[]), (start, verbs[-1].end), negated)
                )
            return
        pronoun = self._peek().role
        target, unknown = self._object(start)
        if unknown and term and term.name in ("in", "on") and self._latest and self._latest.name and not negated:
            self._mention(self._latest)  # In "Ann on horseback" it must be Ann who looks so.
            self._latest.after.append(LaterWords(unknown.inner))
        elif unknown:
            self._add(Clause(unknown, negated), set())
        worn = term is not None and term.name == "in" and target is not None and in_group(target.kinds, "wearable")
        holders = self._holders(None if plain and not worn else "acts", joints)
        if pronoun == "it" and self._latest and self._latest not in self._subjects:
            holders = [self._latest]
        elif pronoun == "each other" and len(holders) > 1:
            holders, target = holders[:1], holders[-1].again()
        on_body = target and in_group(target.kinds, "body_parts") and not any(word.forced for word in target.words)
        if plain and target and on_body and holders:  # "With a ball in its mouth".
            where = Phrase("loose", verbs[0].start, target.words[0].end, final=True, inner=(verbs[0], target.words[0]))
            (self._latest or holders[0]).after.append(LaterWords((where,), negated))
        elif target and not holders and term and (says_where(term) or term.name in ("has", "contains")):
            # "On a beach", with no subject, asks only for the beach.
            target.negated, target.span = negated, self._since(start)
            self._add(Clause(target, negated), joints)
            self._subjects, self._latest = [target], target
        elif target or (not plain and not (unknown and negated)):
            tie = RelationPhrase(
                verbs, target or Noun((), None), self._since(start), negated, alternative="or" in joints
            )
            self._attach(self._sharing(holders, term, plain) or self._implied_subject(joints), tie)
        self._sentence.unseen += [self._since(start)] * negated

    def _sharing(self, holders: list[Noun], term: Term | None, plain: bool) -> list[Noun]:
        """Both sit in "a man and a dog sitting on a bench", but only one rides in "a dog and a man riding a bike"."""
        if len(holders) < 2:
            return holders
        last = holders[-1].kinds
        posture = plain or (term is not None and " " in term.label and in_group(term, "whereabouts"))
        groups = ("people", "animals")
        return [
            noun
            for noun in holders
            if is_animate(noun.kinds) == is_animate(last)
            and is_scene(noun.kinds) == is_scene(last)
            and (posture or all(in_group(noun.kinds, group) == in_group(last, group) for group in groups))
        ]

    def _implied_subject(self, joints: set[Role]) -> list[Noun]:
        self._subjects = [Noun((), None)]
        self._add(Clause(self._subjects[0]), joints)
        return self._subjects

    def _mention(self, noun: Noun) -> None:
        """A named person becomes a thing to find only once something is said of them."""
        if own := next((clause for clause in self._sentence.clauses if clause.subject is noun.name), None):
            own.subject = noun
        elif noun not in self._nouns():
            self._sentence.clauses.append(Clause(noun))

    def _attach(self, holders: list[Noun], tie: RelationPhrase) -> None:
        for noun in holders:
            self._mention(noun)
            noun.ties.append(tie)
        self._latest, self._latest_tie = tie.target, tie
        while self._peek().role in ("and", "or") and tie.target.span:
            ahead = self._skipping(("article", "number", "loose"), 1)
            if self._peek(ahead).person:  # "Next to Ann and Bob".
                if not tie.target.name or ahead > 1 or self._peek(2).role in (*LINKING, "loose", "with", "no"):
                    return
            elif self._peek(ahead).role != "noun" or self._starts_clause(ahead, tie.target):
                return
            joint = self._take()
            start = joint.start
            target, _ = self._object(start)
            assert target
            tie = replace(
                tie, target=target, span=self._since(start), alternative=joint.role == "or" and not tie.negated
            )
            for noun in holders:
                noun.ties.append(tie)
            self._latest, self._latest_tie = target, tie
