"""Cuts a sentence into phrases, and gives each the likeliest of the senses that its words have."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import regex

from kg.search.english.amounts import AGE, Amount, rating, read_amount, read_rating
from kg.search.english.dates import read_date
from kg.search.english.inflection import singulars, with_article
from kg.search.english.lexicon import Lexicon, is_a
from kg.search.english.periods import Calendar
from kg.search.english.word_lists import ADJECTIVES, AMBIGUOUS_TIMES, GRAMMAR, PLACE_PREPOSITIONS, TIMES, Role
from kg.search.errors import SearchError
from kg.search.index.names import NAMED_FIELDS, PLACE_KINDS, LibraryNames, PlaceName, field_label, forced, quoted
from kg.search.index.writer import LONGEST_NAME
from kg.search.query import Condition, Entity, FieldIn, Not, Shows, any_of
from kg.search.text import LETTERS, key_of
from ontology.vocabulary import Term

_PREFIXES = ("place", *PLACE_KINDS, *NAMED_FIELDS, "thing", "word", "text", "season", "date", "year", "rating")
_QUOTED = r"""["“„«](?P<value>[^"“”„«»]*)["”“»]"""
_TOKEN = regex.compile(
    rf"""(?P<prefix>(?ai:{"|".join(_PREFIXES)})):\s*(?:{_QUOTED}|(?P<value>[^\s,;]+))
    | {_QUOTED}
    | (?P<word>[{LETTERS}]+(?:['’][sS](?![{LETTERS}]))? | \p{{So}}+)
    | (?P<mark>[,;&+|] | (?<!\S)-(?=[\p{{L}}"“]))""",
    regex.VERBOSE,
)
_INITIALS = regex.compile(r"\p{L}(?:\.\p{L})+")
_MARKS: dict[str, Role] = {",": "comma", ";": "stop", "&": "and", "+": "and", "|": "or", "-": "no"}


@dataclass(frozen=True)
class Phrase:
    role: Role
    start: int
    end: int
    key: str = ""
    term: Term | None = None
    inverse: bool = False
    """Of a relation: it is passive."""
    condition: Condition | None = None
    amount: Amount | None = None
    readings: tuple[tuple[str, str], ...] = ()
    """Its other senses: a label, and the text that forces it."""
    settled: bool = False
    """The user forced this sense."""
    text: str = field(default="", compare=False)


class Tokeniser:
    def __init__(self, sentence: str, lexicon: Lexicon, holdings: LibraryNames, calendar: Calendar) -> None:
        self._sentence, self._lexicon, self._holdings, self._calendar = sentence, lexicon, holdings, calendar
        self._tokens = list(self._read_tokens())
        holdings.look_up(key for at in range(len(self._tokens)) for _, key in self._runs(at))

    def phrases(self) -> list[Phrase]:
        found: list[Phrase] = []
        at = 0
        while at < len(self._tokens):
            found.append(self._phrase(at, found))
            at = self._after(found[-1])
        return [replace(p, text=p.text or self._sentence[p.start : p.end]) for p in self._with_own_names(found)]

    def _read_tokens(self) -> Iterator[Phrase]:
        for token in _TOKEN.finditer(self._sentence):
            blank = Phrase("loose", *token.span())
            if token["mark"]:
                yield replace(blank, role=_MARKS[token["mark"]], settled=True)
            elif token["word"]:
                if key_of(token[0]) or unicodedata.category(token[0][0]) == "So":
                    yield replace(blank, key=key_of(token[0]) or token[0])
            elif value := token["value"].strip():
                yield self._forced(replace(blank, settled=True, text=value), (token["prefix"] or "quotes").lower())

    def _forced(self, phrase: Phrase, prefix: str) -> Phrase:
        value, key, holdings = phrase.text, key_of(phrase.text), self._holdings
        condition: Condition | None
        if prefix == "word":
            return replace(phrase, key=key, readings=((f"“{value}” as usual", value),))
        if prefix == "thing":
            if key not in self._lexicon.nouns:
                raise SearchError(f"The vocabulary has no thing called “{value}”.")
            return replace(self._noun(phrase, key), key=key)
        if prefix in ("place", *PLACE_KINDS):
            places = [place for place in holdings.places(key) if prefix in ("place", place.kind)]
            if places:
                return self._place(phrase, places[0], key_of(places[0].label))
            condition = FieldIn(f"in {value}", "keyword", ())
        elif prefix in NAMED_FIELDS:
            found = (
                holdings.labelled([key]) if prefix in ("keyword", "tag") else holdings.field(prefix, key, whole=True)
            )
            condition = found or holdings.field(prefix, key) or FieldIn(field_label(prefix, value), prefix, ())
        elif prefix in ("text", "quotes"):
            condition = holdings.says(value, exact=prefix == "quotes")
        elif prefix == "rating":
            condition = rating(*amount[1]) if (amount := read_amount(value, 0)) else None
        else:
            dated = read_date(value, 0, self._calendar)
            named = TIMES.get(key) or holdings.own_time(key)
            condition = dated.condition if dated and dated.end == len(value) else named
        if condition is None:
            raise SearchError(f"“{value}” is not a {prefix}.")
        return replace(phrase, role="filter", condition=condition)

    def _runs(self, at: int) -> list[tuple[int, str]]:
        """The end and the key of each run of words from a token on, longest first. "Paris, Texas" is one."""
        runs, words = [], list[str]()
        for token in self._tokens[at : at + max(LONGEST_NAME, self._lexicon.longest)]:
            if token.settled and (token.role not in ("comma", "and") or not words):
                break
            if not token.settled:
                words.append(token.key)
                runs.append((token.end, " ".join(words)))
        return runs[::-1]

    def _after(self, phrase: Phrase) -> int:
        return next((at for at, token in enumerate(self._tokens) if token.start >= phrase.end), len(self._tokens))

    def _phrase(self, at: int, before: list[Phrase], look_ahead: bool = True) -> Phrase:
        token = self._tokens[at]
        if token.settled:
            return token
        runs = (self._sense(Phrase("loose", token.start, end, key), before, look_ahead) for end, key in self._runs(at))
        senses = [*self._figures(token, before), next(filter(None, runs), token)]
        return max(senses, key=lambda sense: (sense.end, sense.role != "loose"))

    def _figures(self, token: Phrase, before: list[Phrase]) -> Iterator[Phrase]:
        def reaching(end: int) -> Phrase:
            return replace(token, end=end, key=key_of(self._sentence[token.start : end]))

        if rated := read_rating(self._sentence, token.start):
            yield replace(reaching(rated[0]), role="filter", condition=rated[1])
        if dated := read_date(self._sentence, token.start, self._calendar):
            phrase = replace(reaching(dated.end), role="filter", condition=dated.condition)
            yield replace(phrase, readings=(dated.other,) if dated.other else self._readings(phrase.key, "time"))
        if age := AGE.match(self._sentence, token.start):
            yield replace(reaching(age.end()), settled=True)
        is_relation = token.key in ("over", "under") and before and before[-1].role in ("noun", "loose", "relation")
        if not is_relation and (amount := read_amount(self._sentence, token.start)):
            yield replace(reaching(amount[0]), role="number", amount=amount[1])

    def _sense(self, run: Phrase, before: list[Phrase], look_ahead: bool) -> Phrase | None:
        key, lexicon = run.key, self._lexicon
        places = self._holdings.places(key)
        if not places and _INITIALS.fullmatch(self._sentence, run.start, run.end):
            places = self._holdings.places(key.replace(" ", ""))
        if not {",", "&", "+"}.isdisjoint(self._sentence[run.start : run.end]):
            return self._place(run, places[0], key) if places else None
        if places and self._is_place(run, places[0], before):
            return self._place(run, places[0], key)
        if key in GRAMMAR:
            return replace(run, role=GRAMMAR[key], settled=GRAMMAR[key] == "loose")
        if time := TIMES.get(key) or self._own_time(run):
            return replace(run, role="filter", condition=time, readings=self._readings(key, "time"))
        relation = lexicon.verbs.get(key) or lexicon.passives.get(key)
        is_verb = relation and (key not in lexicon.nouns or self._is_verb(run, before))
        if relation and is_verb and not (look_ahead and self._overreaches(run, relation)):
            return replace(run, role="relation", term=relation, inverse=key not in lexicon.verbs)
        if not relation and key not in lexicon.nouns and not any(word in GRAMMAR for word in key.split()):
            key = lexicon.unspaced.get(key.replace(" ", ""), key)
        if key in lexicon.nouns and self._next_key(run) == "of":  # Glasses of wine are not worn.
            key = min(singulars(key) & lexicon.nouns.keys(), key=lambda one: -len(one), default=key)
        return self._noun(run, key) if key in lexicon.nouns else None

    def _own_time(self, run: Phrase) -> Condition | None:
        """Unless its name is a thing's, or describes one, as a season called "dry" does in "dry grass"."""
        nouns = self._lexicon.nouns
        describes = run.key in ADJECTIVES and self._next_key(run) in nouns
        return None if describes or run.key in nouns else self._holdings.own_time(run.key)

    def _noun(self, phrase: Phrase, key: str) -> Phrase:
        return replace(phrase, role="noun", term=self._lexicon.nouns[key], readings=self._readings(key, "thing"))

    def _place(self, phrase: Phrase, place: PlaceName, key: str) -> Phrase:
        readings = self._readings(key, place)
        has_namesake = any(text.startswith(PLACE_KINDS) for _, text in readings)
        condition = replace(place.condition, label=f"in {place.full_name}") if has_namesake else place.condition
        return replace(phrase, role="filter", condition=condition, readings=readings)

    def _is_place(self, run: Phrase, place: PlaceName, before: list[Phrase]) -> bool:
        """Decides for "Turkey", "Reading" or "Nice", without going by capitals."""
        key, lexicon, holdings = run.key, self._lexicon, self._holdings
        words_before = " ".join(phrase.key for phrase in before[-3:]).split()[-2:]
        if key in TIMES or GRAMMAR.get(key, "filler") != "filler":
            return False
        if key in GRAMMAR:
            return words_before[-1:] in (["in"], ["the"]) or (len(self._tokens) == 1 and place.kind == "country")
        kind = lexicon.nouns.get(key)
        commoner = not kind or holdings.count(place.condition) > holdings.count(Shows(Entity((kind,))))
        if words_before and words_before[-1] in PLACE_PREPOSITIONS:
            describes = key in ADJECTIVES and self._next_key(run) in lexicon.nouns
            return not describes and (commoner or place.kind == "country")
        if before and before[-1].role in ("and", "or") and len(before) > 1 and before[-2].role == "filter":
            return True
        if kind:
            dish = lexicon.nouns.get(self._next_key(run))
            if dish and is_a([dish], "Food") and is_a([kind], "Food", "Animal"):  # "Turkey sandwich".
                return False
            return commoner and (not before or before[-1].role in ("filter", "comma", "stop", "filler", "of", "noun"))
        if key in ADJECTIVES or key in lexicon.verbs:
            return len(self._tokens) == 1
        return len(key) > 2 or not key.isascii() or place.kind == "country"

    def _next_key(self, run: Phrase) -> str:
        at = self._after(run)
        return self._tokens[at].key if at < len(self._tokens) else ""

    def _is_verb(self, run: Phrase, before: list[Phrase]) -> bool:
        """Decides for "swings", "watch" or "drinks": a verb stands between a subject and an object."""
        roles = [phrase.role for phrase in before if phrase.role not in ("filter", "filler")]
        following = GRAMMAR.get(self._next_key(run))
        if not roles or roles[-1] not in ("noun", "nobody", "who", "and", "no") or not self._next_key(run):
            return False
        if roles[-1] in ("and", "no") or self._sentence[: run.start].rstrip().endswith(("'s", "’s")):
            return following == "article"
        return following in ("article", "each other") or (
            not following and self._next_key(run) not in self._lexicon.verbs
        )

    def _overreaches(self, run: Phrase, relation: Term) -> bool:
        """Its last word belongs to what follows, as in "walking in Paris" and "standing in front of"."""
        *verb, last = run.key.split()
        at = self._after(run)
        longer = [key for end, key in self._runs(at - 1) if end > run.end]
        if verb and any(key in GRAMMAR or key in self._lexicon.verbs for key in longer):
            return True
        while at < len(self._tokens) and GRAMMAR.get(self._tokens[at].key) == "article":
            at += 1
        if not verb or last not in ("in", "on", "at", "from") or at == len(self._tokens):
            return False
        following = self._phrase(at, [replace(run, role="relation")], look_ahead=False)
        if following.role == "filter":
            return True
        same_verb = self._lexicon.verbs.get(" ".join(verb)) == relation
        return same_verb and following.term is not None and is_a([following.term], "Setting", "Surface")

    def _readings(self, key: str, chosen: PlaceName | str) -> tuple[tuple[str, str], ...]:
        holdings, readings = self._holdings, []
        shown = {holdings.count(chosen.condition): chosen} if isinstance(chosen, PlaceName) else {}
        for place in holdings.places(key)[:5]:
            # A town and the region of its name often hold the very same photos.
            twin = shown.get(holdings.count(place.condition))
            if place != chosen and not (twin and (place.label in twin.within or twin.label in place.within)):
                readings.append((f"{place.full_name} (the {place.kind.replace('spot', 'place')})", place.forced))
        kind = self._lexicon.nouns.get(key)
        if kind and chosen != "thing":
            readings.append((f"{with_article(kind)} (the thing)", forced("thing", key)))
        # Programs call the faces that nobody has named "Person 1" or "Unknown person".
        nameless = kind is not None and kind.name == "Person"
        for name in ("person", "folder"):
            if chosen != name and (found := holdings.field(name, key, whole=name == "folder" or nameless)):
                label = f"somebody named “{key}”" if name == "person" and len(found.values) > 1 else found.label
                readings.append((label, forced(name, key)))
        if chosen != "word" and (key in AMBIGUOUS_TIMES or key in ADJECTIVES):
            readings.append((f"“{key}” (as a description)", forced("word", key)))
        return tuple(readings)

    def _with_own_names(self, phrases: list[Phrase]) -> Iterator[Phrase]:
        """Joins phrases that make up one of the user's own names for things, where nothing else explains them."""
        at = 0
        while at < len(phrases):
            runs = (phrases[at:end] for end in range(min(at + LONGEST_NAME, len(phrases)), at, -1))
            phrase = next(filter(None, map(self._own_name, runs)), phrases[at])
            if phrase.role == "loose" and not phrase.settled:
                phrase = replace(phrase, readings=self._readings(phrase.key, "word"))
            yield phrase
            at += sum(later.start < phrase.end for later in phrases[at:])

    def _own_name(self, run: list[Phrase]) -> Phrase | None:
        if run[0].settled or run[-1].settled or any(phrase.settled and phrase.role != "and" for phrase in run):
            return None
        holdings, key = self._holdings, " ".join(phrase.key for phrase in run if phrase.key)
        unexplained = any(phrase.role == "loose" and phrase.key not in ADJECTIVES for phrase in run)
        joined = Phrase("filter", run[0].start, run[-1].end, key)
        text = self._sentence[joined.start : joined.end]
        if (unexplained or len(run) > 1) and (person := holdings.field("person", key, whole=not unexplained)):
            readings = (*self._readings(key, "person"), (f"the text “{text}”", quoted(text)))
            return replace(joined, condition=person, readings=readings)
        if not unexplained or (len(run) == 1 and key.endswith("ing")):
            return None
        # A folder that holds every photo, such as /home, tells none apart.
        folder = holdings.field("folder", key, whole=True)
        fields = [folder if folder and holdings.count(Not(folder)) else None, holdings.field("file", key)]
        if len(key) > 2:
            fields.append(holdings.field("camera", key))
        if not any(fields) and not holdings.labelled([key]):
            return None
        says = holdings.says(text)
        found: list[Condition] = [*filter(None, fields), *([says] if holdings.count(says) else [])]
        return replace(
            joined, condition=any_of(found), readings=((f"“{text}” (as a description)", forced("word", text)),)
        )
