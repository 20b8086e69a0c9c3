"""What English speakers call places, where GeoNames has another name or only one."""

from __future__ import annotations

import re

from ontology.text import fold

COUNTRIES = {
    "AE": ("United Arab Emirates", "UAE", "Emirates"),
    "BA": ("Bosnia and Herzegovina", "Bosnia"),
    "BQ": ("Caribbean Netherlands",),
    "CD": ("DR Congo", "Democratic Republic of the Congo", "DRC"),
    "CG": ("Republic of the Congo", "Congo"),
    "CI": ("Ivory Coast", "Côte d'Ivoire"),
    "CV": ("Cape Verde", "Cabo Verde"),
    "CZ": ("Czechia", "Czech Republic"),
    "GB": ("United Kingdom", "UK", "Britain", "Great Britain"),
    "KR": ("South Korea", "Korea", "Republic of Korea"),
    "LA": ("Laos", "Lao PDR"),
    "MK": ("North Macedonia", "Macedonia"),
    "MM": ("Myanmar", "Burma"),
    "MO": ("Macao", "Macau"),
    "NL": ("Netherlands", "Holland"),
    "PS": ("Palestine", "Palestinian Territories"),
    "RU": ("Russia", "Russian Federation"),
    "SZ": ("Eswatini", "Swaziland"),
    "TL": ("Timor-Leste", "East Timor"),
    "TR": ("Turkey", "Türkiye"),
    "US": ("United States", "USA", "US", "United States of America", "America"),
    "VA": ("Vatican City", "Vatican"),
    "VN": ("Vietnam", "Viet Nam"),
}
"""By ISO code, the name to show first."""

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

_PUNCTUATION = re.compile(r"[\W_]+")


def folded(name: str) -> str:
    """The same for "São Paulo", "sao paulo" and "SAO-PAULO"."""
    return _PUNCTUATION.sub("", fold(name))
