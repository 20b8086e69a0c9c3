"""Tells what a person wrote from what cameras and programs put in the same tags."""

from __future__ import annotations

import re

from ingest.metadata.values import MAX_NAME, text

_CAMERA_TEXT = re.compile(
    r"""
    (?:[\w.-]+\ ){0,3}digital\ (?:still\ )?(?:camera|image)
    | sony\ dsc | samsung(?:\ csc|\ camera\ pictures|\ digital\ movie)? | <.*(?:samsung|digimax|kenox).*>
    | exif_jpeg\w* | dcim[\\/]?\d{3}\S* | dcf\ \d\.\d | default | my\ beautiful\ picture
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Huawei and Honor phones write the shooting mode, in lower case.
_SHOOTING_MODE = re.compile(
    r"_[a-z]+|(?:r?hdr(?:pl)?|sdr|dav|cof|nor|oznor|mde|fbt|btf(?:mdn|hdr)?|edf|frem|rpt|mon|ptr|qrf|rbt|dig|bty|bst"
    r"|burst|smart|fptbty|smacap)(?:_\w+)?"
)
_MODE_WRITERS = ("huawei", "honor")
_CAMERA_WORDS = {"digital", "still", "camera", "image", "picture", "photo", "zoom", "dsc"}
_PROGRAM_TEXT = re.compile(
    r"""
    [=_{}<>\\|] | \w:\ ?-?\d[^:]*[a-z]:\ ?-?\d | \bv\d+\.\d | \b(?:jpe?g|exif|codec|encoder|software|inc)\b
    | ^\W*(?:creator|file\ source|scanner\w*|curve|filter|mode|ver\w*)\ ?:
    | ^(?:file\ )?(?:created|generated|processed|compressed|optimi[sz]ed|converted|cropped|resized|edited|written
        |encoded|saved|made|produced)\ (?:with|by|from|using)\b
    | acd\ systems | photoshop | (?:binary|user)\ comments?$ | ^(?:comments?|default|none|null|unknown)$
    """,
    re.IGNORECASE | re.VERBOSE,
)
_PRESET_CREDIT = re.compile(r"unknown|none|copyright[ ,\d]*|\(c\) by .* user|.* digital camera", re.IGNORECASE)


def prose(value: object, make: str = "", model: str = "") -> str:
    """A title or description, unless it is one that a camera puts in every file."""
    cleaned = text(value)
    if len(cleaned) > MAX_NAME:
        return cleaned
    words, own = (set(re.findall(r"\w+", part.casefold())) for part in (cleaned, f"{make} {model}"))
    names_the_camera = bool(words & own) and words <= own | _CAMERA_WORDS
    is_mode = _SHOOTING_MODE.fullmatch(cleaned) or (
        make.casefold() in _MODE_WRITERS and re.fullmatch("[a-z]{3,7}(?:_\\w+)?", cleaned)
    )
    return "" if names_the_camera or is_mode or _CAMERA_TEXT.fullmatch(cleaned) else cleaned


def comment(value: object, make: str = "", model: str = "") -> str:
    """A comment, if it reads as a caption. Most are an encoder's name, a phone's settings or stray bytes."""
    cleaned = prose(value, make, model)
    if not cleaned or _PROGRAM_TEXT.search(cleaned) or is_screenshot(cleaned):
        return ""
    if len(cleaned.split()) == 1 and cleaned.isascii():
        return cleaned if cleaned.isalpha() and cleaned.istitle() else ""
    letters = sum(character.isalpha() for character in cleaned)
    return cleaned if letters >= 2 and 2 * letters > len(cleaned) and len(set(cleaned)) > 1 else ""


def credit(value: object) -> str:
    """A creator or a copyright notice, unless it is a camera's placeholder."""
    cleaned = text(value)
    return cleaned if any(map(str.isalpha, cleaned)) and not _PRESET_CREDIT.fullmatch(cleaned[:MAX_NAME]) else ""


def is_screenshot(note: object) -> bool:
    """Apple's devices write the bare word as a comment, and desktop tools give their name as the software."""
    return bool(re.fullmatch(r"(?:[\w.]+[- ])?screenshot|greenshot|spectacle|flameshot", text(note), re.IGNORECASE))
