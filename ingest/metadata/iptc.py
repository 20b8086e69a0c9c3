"""What the older, binary IPTC block says."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ingest.metadata import claims, dates
from ingest.metadata.claims import Claim

_CHARACTER_SET, _UTF_8 = (1, 90), b"\x1b%G"
_TITLE, _KEYWORDS, _DATE, _TIME, _CITY, _STATE, _COUNTRY_CODE, _COUNTRY, _CAPTION = 5, 25, 55, 60, 90, 95, 100, 101, 120


def iptc_claims(iptc: Mapping[tuple[int, int], Any]) -> Iterator[Claim]:
    encoding = "utf-8" if iptc.get(_CHARACTER_SET) == _UTF_8 else "cp1252"

    def every(dataset: int) -> list[str]:
        value = iptc.get((2, dataset))
        return [item.decode(encoding, "replace") for item in (value if isinstance(value, list) else [value]) if item]

    def first(dataset: int) -> str:
        return next(iter(every(dataset)), "")

    day = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", first(_DATE))
    time = re.match(r"(\d\d):?(\d\d):?(\d\d)", first(_TIME))
    yield Claim("taken", dates.written(f"{day}T{':'.join(time.groups())}" if time else day), "IPTC DateCreated")
    country = first(_COUNTRY) or first(_COUNTRY_CODE)
    yield Claim("places", claims.place_names(first(_CITY), first(_STATE), country), "IPTC City and Country")
    yield Claim("title", claims.prose(first(_TITLE)), "IPTC ObjectName")
    yield Claim("description", claims.prose(first(_CAPTION)), "IPTC Caption-Abstract")
    yield Claim("keywords", claims.names(every(_KEYWORDS)), "IPTC Keywords")
