"""Words that have a usual sense and are also one of the user's own names, such as a place called Garden.

Both count. The sentence is read once in each sense, and the parts in which the two conditions differ become an `Or`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from kg.search.english.dates import HOLIDAY
from kg.search.english.labels import label
from kg.search.english.lexicon import is_preposition
from kg.search.english.names import Names, keywords, text_contains
from kg.search.english.own_names import NameCase, key_of_run, runs_from
from kg.search.english.periods import whole_year
from kg.search.english.phrase import EDGE, Phrase, Role
from kg.search.english.readings import Readings, prefixed, prefixed_place, quoted
from kg.search.english.rules import RuleList
from kg.search.english.term_groups import is_scene
from kg.search.query import Condition, Dated, FieldIn, Not, TakenIn, all_of, any_of, conjuncts, leaves
from kg.search.text import key_of

MAX_SECOND_SENSES = 4
"""Each one doubles the work. Any later ones are only offered."""

_BOUNDS: tuple[Role, ...] = ("filter", "comma", "stop", "and", "or", "with")


@dataclass(frozen=True)
class SecondSense:
    """Some phrases in a row, and the one filter that they also name."""

    usual: list[Phrase]
    own: Phrase

    def readings(self, sentence: str) -> Readings:
        """Each of the two senses by itself, unless one of the phrases offers it already."""
        assert self.own.condition
        words, usual = sentence[self.own.start : self.own.end], ""
        for phrase, following in zip(self.usual, [*self.usual[1:], None], strict=True):
            usual += _forced(phrase) + sentence[phrase.end : (following or phrase).start]
        offered = {words, *(text for phrase in self.usual for _, text in phrase.readings)}
        both = (label(self.own.condition), self.own.forcing), (f"“{words}” (in the usual sense)", usual)
        return tuple(reading for reading in both if reading[1] not in offered)


SECOND_SENSES = RuleList[NameCase, SecondSense]()


def second_senses(phrases: list[Phrase], sentence: str, names: Names, trace: list[str]) -> Iterator[SecondSense]:
    at = 0 if _holds_own_word(phrases, names) else len(phrases)
    while at < len(phrases):
        runs = (run for run in runs_from(phrases, at) if any(map(_has_content, run)))
        cases = (NameCase(run, phrases, sentence, names) for run in runs if _may_be_own(run, names))
        found = next(filter(None, (SECOND_SENSES.decide(case, trace) for case in cases)), None)
        if found:
            yield found
        at += len(found.usual) if found else 1


def in_both_senses(
    usual: Condition,
    phrases: list[Phrase],
    senses: list[SecondSense],
    read: Callable[[list[Phrase]], Condition],
    names: Names,
) -> Condition:
    """`usual` is what `read` makes of the phrases. A sense that changes no photo's fate is left out."""
    if not senses:
        return usual
    sense, *later = senses[:MAX_SECOND_SENSES]
    named = [sense.own if one is sense.usual[0] else one for one in phrases if one not in sense.usual[1:]]
    first = conjuncts(in_both_senses(usual, phrases, later, read, names))
    second = conjuncts(in_both_senses(read(named), named, later, read, names))
    lost, gained = [part for part in first if part not in second], [part for part in second if part not in first]
    if not lost or not gained:
        return all_of(first)
    one, other = all_of(lost), all_of(gained)
    assert sense.own.condition
    if any(isinstance(part, Not) and {*leaves(part)} & {*leaves(sense.own.condition)} for part in gained):
        # Read word by word, "not summer party" would deny only the summer, and ask for a party.
        if sum(map(_has_content, sense.usual)) > 1:
            return all_of(second)
        both, differs = all_of([one, other]), all_of([one, Not(other)])
    else:
        both, differs = any_of([one, other], name=sense.own.key), all_of([other, Not(one)])
    if not names.count(differs):
        return all_of(first)
    return all_of(both if part in lost else part for part in first)


def _holds_own_word(phrases: list[Phrase], names: Names) -> bool:
    """A keyword's words are among the user's own, and a place's need not be."""
    keys = [phrase.key for phrase in phrases if _has_content(phrase)]
    if any(names.values("person", key) for key in keys):
        return True
    return names.has_spots or any(names.values("word", word) for key in keys for word in key.split())


def _may_be_own(run: list[Phrase], names: Names) -> bool:
    """Most runs are neither a name nor made of words that the user has written."""
    key = key_of_run(run)
    return (
        names.knows(key)
        or bool(HOLIDAY.search(key) and len(run) == 1)
        or all(names.values("word", word) for word in key.split())
    )


def _has_content(phrase: Phrase) -> bool:
    return phrase.role in ("noun", "filter", "loose", "relation")


def _forced(phrase: Phrase) -> str:
    if phrase.role == "noun":
        return prefixed("thing", phrase.key)
    if phrase.role == "filter" and phrase.forcing:
        return phrase.forcing
    return prefixed("word", phrase.text) if phrase.role == "loose" else phrase.text


def _as_well(case: NameCase, condition: Condition, forcing: str) -> SecondSense:
    return SecondSense(case.run, replace(case.as_filter(condition), forcing=forcing))


@SECOND_SENSES.rule("a cat in the garden", "cat in garden or (cat, in The garden)")
def own_place(case: NameCase) -> SecondSense | None:
    place = next((place for place in case.names.places(case.key) if place.kind == "spot"), None)
    if not place or (len(case.run) == 1 and isinstance(case.run[0].condition, TakenIn)):
        return None
    return _as_well(case, place.condition, prefixed_place(place))


@SECOND_SENSES.rule("rose in 2016", "rose or with Rose Hill, in 2016")
def name_of_person(case: NameCase) -> SecondSense | None:
    if case.run[0].person or not (word := case.word_or_name) or not (person := word.person):
        return None
    return _as_well(case, person, prefixed("person", case.text))


@SECOND_SENSES.rule("summer party in 2016", "(in summer, party) or keyword “summer party”, in 2016")
def own_keyword(case: NameCase) -> SecondSense | None:
    """One thing, place or season already has its keyword, by `names.or_keyword`."""
    only = case.run[0] if len(case.run) == 1 else EDGE
    if only.role in ("loose", "relation") or isinstance(only.condition, TakenIn | FieldIn):
        return None
    if only.role == "noun" and not (is_scene(only.term) and _ends_with_preposition(case.before)):
        return None
    if only.role == "filter" and (not only.forcing or any(word.isdigit() for word in case.key.split())):
        return None
    if not (found := keywords(case.names, case.key)):
        return None
    first = next(leaves(found))
    assert isinstance(first, FieldIn)
    return _as_well(case, found, prefixed(first.field, case.text))


@SECOND_SENSES.rule("easter 2016", "easter 2016 or (keyword “Easter”, in 2016)")
def keyword_of_holiday(case: NameCase) -> SecondSense | None:
    """The phrase holds a year as well as the holiday's name, or says "last"."""
    dated, named = case.run[0].condition, HOLIDAY.search(case.text)
    if len(case.run) > 1 or not isinstance(dated, Dated) or not named or not dated.label.startswith("at "):
        return None
    if not (found := keywords(case.names, key_of(named[0]))):
        return None
    year = whole_year(0, dated.last // 10_000)
    forcing = f"{prefixed('keyword', named[0])} in {year.label}"
    return _as_well(case, all_of([found, Dated(f"in {year.label}", year.first, year.last)]), forcing)


@SECOND_SENSES.rule("picnic in 2016", "picnic or the text “picnic”, in 2016")
def own_text(case: NameCase) -> SecondSense | None:
    """A title, a description or a corrected caption counts for a whole clause, or for the setting of one."""
    run, before = case.run, case.before
    if case.alone:  # `Query.verbatim` has that.
        return None
    if run[0].role != "noun" and (run[0].role != "loose" or len(run) == 1):
        return None
    if any(phrase.role in (*_BOUNDS, "no", "without") for phrase in run) or run[-1].role in ("article", "filler"):
        return None
    # "A dog" is how `describe` asks for the thing alone.
    if (before and before[-1].key in ("a", "an")) or any(phrase.role in ("no", "without") for phrase in before):
        return None
    leading = next((phrase for phrase in reversed(before) if phrase.role not in ("article", "filler", "of")), EDGE)
    following = next((phrase for phrase in case.after if not _is_small(phrase)), EDGE)
    setting = len(run) == 1 and is_scene(run[0].term) and _ends_with_preposition(before)
    if following.role not in _BOUNDS or not (setting or leading.role in _BOUNDS):
        return None
    in_text = text_contains(case.names, case.text, exact=True)
    return _as_well(case, in_text, quoted(case.text)) if case.names.count(in_text) else None


def _is_preposition(phrase: Phrase) -> bool:
    return phrase.role == "relation" and phrase.term is not None and is_preposition(phrase.term)


def _is_small(phrase: Phrase) -> bool:
    return phrase.role in ("article", "filler") or _is_preposition(phrase)


def _ends_with_preposition(phrases: list[Phrase]) -> bool:
    """But for an article other than "a", with which `describe` asks for the thing alone."""
    last = next((phrase for phrase in reversed(phrases) if phrase.role != "article" or phrase.key in ("a", "an")), EDGE)
    return _is_preposition(last)
