"""What places are called: in English where GeoNames differs, and in other languages."""

from __future__ import annotations

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import cache
from itertools import chain

from ontology.text import fold

TOWNS = {
    ("BE", "Antwerpen"): ("Antwerp", "Antwerpen"),
    ("BE", "Brugge"): ("Bruges", "Brugge"),
    ("BE", "Gent"): ("Ghent", "Gent"),
    ("CH", "Genève"): ("Geneva", "Genève"),
    ("CH", "Luzern"): ("Lucerne", "Luzern"),
    ("DE", "Frankfurt am Main"): ("Frankfurt", "Frankfurt am Main"),
    ("DE", "Hannover"): ("Hanover", "Hannover"),
    ("DE", "Köln"): ("Cologne", "Köln"),
    ("DE", "Munich"): ("Munich", "München"),
    ("DE", "Nürnberg"): ("Nuremberg", "Nürnberg"),
    ("DK", "Århus"): ("Aarhus", "Århus"),
    ("ES", "Sevilla"): ("Seville", "Sevilla"),
    ("IN", "Bengaluru"): ("Bengaluru", "Bangalore"),
    ("IN", "Kolkata"): ("Kolkata", "Calcutta"),
    ("IN", "Mumbai"): ("Mumbai", "Bombay"),
    ("IT", "Padova"): ("Padua", "Padova"),
    ("RU", "Saint Petersburg"): ("Saint Petersburg", "St Petersburg"),
    ("SE", "Göteborg"): ("Gothenburg", "Göteborg"),
    ("UA", "Kyiv"): ("Kyiv", "Kiev"),
    ("US", "Los Angeles"): ("Los Angeles", "LA"),
    ("US", "New York City"): ("New York City", "New York", "NYC"),
    ("US", "Washington"): ("Washington", "Washington DC"),
    ("VN", "Ho Chi Minh City"): ("Ho Chi Minh City", "Saigon"),
}

_LANGUAGES = "en es fr de it pt nl pl ru ja zh zh_Hant ko sv da no fi cs sk hu ro el tr uk hr sl bg ca ar he th vi id"
_INFORMAL = {
    "GB": "Großbritannien, Grande-Bretagne, Gran Bretaña, Gran Bretagna, Angleterre, Inglaterra, Inghilterra, Engeland",
    "US": "EE. UU., EUA, Amerika, Verenigde Staten van Amerika, Vereinigte Staaten von Amerika",
    "NL": "The Netherlands, Hollande, Holanda, Olanda",
}
"""Everyday names that CLDR lacks."""
_LATIN_LETTERS = re.compile("[a-z]+")
_PUNCTUATION = re.compile(r"[\W_]+")


def folded(name: str) -> str:
    """The same for "São Paulo", "sao paulo" and "SAO-PAULO"."""
    return _PUNCTUATION.sub("", fold(name))


@cache
def country_code(name: str) -> str | None:
    """The ISO code of a country by its name in a widely used language, as Unicode's CLDR has it."""
    from babel import Locale

    key = folded(name)
    informal = ((code, known) for code, names in _INFORMAL.items() for known in names.split(","))
    formal = (item for language in _LANGUAGES.split() for item in Locale.parse(language).territories.items())
    return next((code for code, known in chain(informal, formal) if code.isalpha() and folded(known) == key), None)


def worth_searching(name: str, others: Iterable[str]) -> tuple[str, ...]:
    """Of GeoNames' other names for a town, those that somebody may type for it and for nothing else.

    That leaves out machine transliterations, which are in lower case, and nicknames such as "The Big Smoke".
    """
    key = folded(name)

    def is_a_name(other: str, its_key: str) -> bool:
        if not _LATIN_LETTERS.fullmatch(its_key):
            return len(its_key) > 1
        one_long_word = " " not in other and len(its_key) >= 6
        alike = len(its_key) >= 4 and SequenceMatcher(None, key, its_key).ratio() >= 0.5
        return not other.islower() and (one_long_word or alike)

    by_key = {folded(other): other for other in sorted(others, key=str.isascii) if is_a_name(other, folded(other))}
    return tuple(other for its_key, other in by_key.items() if its_key != key)
