"""What the writer and the reader of XMP share: the namespaces, and the marks on a sidecar that Triptych exported."""

from __future__ import annotations

import hashlib
import re

from kg.model.metadata import KEYWORD_SEPARATOR

NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "triptych": "urn:triptych:xmp/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
}
TOOLKIT = "Triptych"
GUESSES_KEYWORD = "Triptych"
"""The parent of every keyword that the user did not write."""
CAPTION = "triptych:Caption"
"""The caption once more, so that it is not read back as the user's description after another app has saved the file."""
DIGEST = "triptych:Digest"
"""The SHA-256 of the sidecar with `BLANK_DIGEST` in its place. It no longer fits once anybody changes a byte."""
BLANK_DIGEST = "0" * 64

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_DIGEST_VALUE = re.compile(rf"(?<=<{DIGEST}>)[0-9a-f]{{64}}".encode())


def as_xml_text(text: str) -> str:
    """Without the characters that XML cannot hold."""
    return _NOT_XML.sub("", text)


def swap_separators(path: str) -> str:
    """Between Lightroom's "a|b" and digiKam's "a/b". The other mark inside a name is swapped too, as Immich does."""
    return path.translate({ord(KEYWORD_SEPARATOR): "/", ord("/"): KEYWORD_SEPARATOR})


def with_digest(packet: bytes) -> bytes:
    digest = hashlib.sha256(_DIGEST_VALUE.sub(BLANK_DIGEST.encode(), packet)).hexdigest()
    return _DIGEST_VALUE.sub(digest.encode(), packet)


def is_unchanged_export(data: bytes) -> bool:
    return bool(_DIGEST_VALUE.search(data)) and with_digest(data) == data
