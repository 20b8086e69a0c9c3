"""File names in pages and headers. A name may hold any bytes, which Python keeps as lone surrogates."""

from __future__ import annotations

import re
from urllib.parse import quote

from ontology.text import readable


def content_disposition(disposition: str, name: str) -> str:
    """RFC 6266: the name in full for browsers, after a plain stand-in for other programs."""
    name = re.sub("[\x00-\x1f\x7f]", "_", readable(name))
    plain = re.sub(r"[^A-Za-z0-9 ._()-]", "_", name)
    return f"{disposition}; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
