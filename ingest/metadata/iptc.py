"""What the older, binary IPTC block says."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ingest.metadata import boilerplate, dates, values
from kg.model.sources import Claim, Source, SourceKind

_CHARACTER_SET, _UTF_8 = (1, 90), b"\x1b%G"
_TITLE, _KEYWORDS, _DATE, _TIME, _BY_LINE, _CITY, _SUBLOCATION, _STATE = 5, 25, 55, 60, 80, 90, 92, 95
_COUNTRY_CODE, _COUNTRY, _REFERENCE, _HEADLINE, _CREDIT, _COPYRIGHT, _CAPTION = 100, 101, 103, 105, 110, 116, 120


def iptc_claims(iptc: Mapping[tuple[int, int], Any]) -> Iterator[Claim]:
    return (Claim(field, value, Source(SourceKind.IPTC, tag)) for field, value, tag in (_values(iptc) if iptc else ()))


def _values(iptc: Mapping[tuple[int, int], Any]) -> Iterator[tuple[str, Any, str]]:
    marked = iptc.get(_CHARACTER_SET) in (_UTF_8, [_UTF_8])

    def every(dataset: int) -> list[str]:
        value = iptc.get((2, dataset))
        items = filter(None, value if isinstance(value, list) else [value])
        return [item.decode("utf-8", "replace") if marked else values.decoded(item) for item in items]

    def first(dataset: int) -> str:
        return values.text(next(iter(every(dataset)), ""))

    day = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", first(_DATE))
    time = re.match(r"(\d\d):?(\d\d):?(\d\d)", first(_TIME))
    yield "taken", dates.written(f"{day}T{':'.join(time.groups())}" if time else day), "DateCreated"
    country = first(_COUNTRY) or first(_COUNTRY_CODE)
    yield "written_place", values.place_names(first(_CITY), first(_STATE), country), "City and Country"
    yield "sublocation", first(_SUBLOCATION), "Sub-location"
    yield "title", boilerplate.prose(first(_TITLE)), "ObjectName"
    yield "headline", boilerplate.prose(first(_HEADLINE)), "Headline"
    yield "description", boilerplate.prose(first(_CAPTION)), "Caption-Abstract"
    yield "keywords", values.names(every(_KEYWORDS)), "Keywords"
    yield "creators", values.names(map(boilerplate.credit, every(_BY_LINE))), "By-line"
    yield "credit", first(_CREDIT), "Credit"
    yield "rights", boilerplate.credit(first(_COPYRIGHT)), "CopyrightNotice"
    yield "identifier", first(_REFERENCE), "OriginalTransmissionReference"
