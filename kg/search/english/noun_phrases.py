"""Reads one noun phrase, with its number, its describing words and its alternatives."""

from __future__ import annotations

from kg.search.english.cursor import PhraseCursor
from kg.search.english.lexicon import Lexicon
from kg.search.english.phrase import LINKING, NOUN_PHRASE, Phrase
from kg.search.english.syntax import Clause, Noun, ParsedSentence
from kg.search.english.term_groups import in_group, is_animate, is_scene
from kg.search.english.word_lists import UNPEOPLED


def joined(words: list[Phrase]) -> Phrase:
    return Phrase("loose", words[0].start, words[-1].end, " ".join(word.key for word in words), inner=tuple(words))


class NounPhraseParser(PhraseCursor):
    """The part of `ClauseParser` that decides where a noun phrase ends, and whom a pronoun or a name stands for."""

    def __init__(self, phrases: list[Phrase], lexicon: Lexicon) -> None:
        super().__init__(phrases)
        self._lexicon, self._people = lexicon, (lexicon.person,)
        self._sentence = ParsedSentence()
        self._subjects: list[Noun] = []
        self._latest: Noun | None = None

    def _noun_phrase(self, start: int) -> tuple[Noun | None, Phrase | None]:
        """The noun, or else the loose words that stand in its place."""
        noun, loose = Noun((), None), list[Phrase]()
        while self._peek().role in ("article", "number", "loose") or (loose and self._leads_to_noun(0)):
            if loose and loose[-1].key != "of" and self._peek().key in ("a", "an", "the"):
                break
            phrase = self._take()
            noun.amount = phrase.amount if phrase.role == "number" else noun.amount
            loose += [phrase] if phrase.role == "loose" or (loose and phrase.key in ("and", "or", "of")) else []
        if self._peek().role not in ("noun", "nobody"):
            return None, joined(loose) if loose else None
        head = self._take()
        noun.kinds = self._people if head.term is None else () if head.term.name == "Thing" else (head.term,)
        noun.words, noun.span, noun.negated = [head], self._since(start), head.role == "nobody"
        if noun.amount == (0, 0):
            noun.amount, noun.negated = None, True
        for phrase in loose:
            if phrase.key in UNPEOPLED and in_group(noun.kinds, "surroundings"):
                nobody = Noun(self._people, (phrase.start, phrase.end), negated=True)
                self._sentence.clauses.append(Clause(nobody, negated=True))
            else:
                noun.before.append(phrase)
        return noun, None

    def _with_alternatives(self, noun: Noun, as_object: bool) -> None:
        """Takes "or a cat" into the noun before it, unless that starts a clause of its own."""
        while self._peek().role == "or" and noun.kinds and noun.span:
            ahead = self._skipping(("article", "loose"), 1)
            uncounted = noun.amount and self._peek(1).role == "article"  # "Two dogs or a cat".
            if self._peek(ahead).role != "noun" or uncounted or (as_object and self._starts_clause(ahead, noun)):
                return
            # Two nouns are one entity only where the same is said of both: "a black cat or dog".
            described = any(self._peek(at).role == "loose" for at in range(ahead))
            narrower = {noun.words[0].key, self._peek(ahead).key} & self._lexicon.narrower.keys()
            if described or narrower or (noun.before and ahead > 1):
                return
            self._take()
            other, _ = self._noun_phrase(0)
            assert other
            noun.kinds = other.kinds and tuple(dict.fromkeys(noun.kinds + other.kinds))
            noun.words, noun.span = noun.words + other.words, self._since(noun.span[0])

    def _starts_clause(self, ahead: int, previous: Noun) -> bool:
        """Whether the noun that far ahead is a new subject, and not one more object like `previous`."""
        term = self._peek(ahead).term
        if term is None:
            return True
        acts = self._peek(self._skipping(("filler", "who"), ahead + 1)).role in (*LINKING, "with")
        if is_animate(term):
            return acts or not is_animate(previous.kinds)
        worn_alike = in_group(previous.kinds, "wearable") == in_group(term, "wearable")
        if not worn_alike or is_scene(previous.kinds) != is_scene(term):
            return True
        return acts and not all(is_animate(subject.kinds) for subject in self._subjects)

    def _is_described(self, noun: Noun) -> bool:
        role = self._peek().role
        qualified = role in ("no", "with", "without") and self._peek(self._skipping(("with",), 1)).role != "filter"
        return bool(noun.before) or qualified or role in (*LINKING, "loose", "who")

    def _object(self, start: int) -> tuple[Noun | None, Phrase | None]:
        phrase = self._peek(self._skipping(("article",)))
        if phrase.role in ("it", "each other"):
            self._take()
            # In "a man holding her", the only noun so far is not the one meant.
            unnamed = not self._subjects or (phrase.role == "it" and self._subjects == [self._latest])
            return (None if unnamed else self._subjects[0].again()), None
        if phrase.person:
            self._at += self._skipping(("article",)) + 1
            self._sentence.unseen.append((phrase.start, phrase.end))
            if not self._owns(phrase):
                return Noun(phrase.kinds, (phrase.start, phrase.end), name=phrase), None
            self._sentence.clauses.append(Clause(phrase))
            phrase = self._peek()
        if phrase.role not in NOUN_PHRASE:
            return None, None
        noun, unknown = self._noun_phrase(self._peek().start)
        if noun:
            self._with_alternatives(noun, as_object=True)
        return noun, unknown
