"""What a PNG's text chunks and a JPEG's comment say."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from PIL.PngImagePlugin import iTXt

from ingest.metadata import boilerplate, dates, values
from kg.model.sources import Claim, Source, SourceKind


def png_claims(chunks: Mapping[str, str]) -> Iterator[Claim]:
    """From the keywords that the PNG specification defines."""

    def text(keyword: str) -> str:
        value = chunks.get(keyword, "")
        # Pillow reads the other chunks as Latin-1, whatever was written in them.
        return values.text(value if isinstance(value, iTXt) else values.decoded(value.encode("latin-1", "replace")))

    if not chunks:
        return
    created = text("Creation Time") or text("CreationTime")
    for field, value, keyword in (
        ("taken", dates.written(created) or dates.with_month_name(created), "Creation Time"),
        ("title", boilerplate.prose(text("Title")), "Title"),
        ("description", boilerplate.prose(text("Description")), "Description"),
        ("description", boilerplate.comment(text("Comment")), "Comment"),
        ("creators", values.names([boilerplate.credit(text("Author"))]), "Author"),
        ("rights", boilerplate.credit(text("Copyright")), "Copyright"),
        *(
            ("screenshot", 1, keyword)
            for keyword in ("Software", "Comment")
            if boilerplate.is_screenshot(text(keyword))
        ),
    ):
        yield Claim(field, value, Source(SourceKind.PNG_TEXT, keyword))


def comment_claims(comment: bytes) -> Iterator[Claim]:
    body = comment[: 4 * values.MAX_TEXT].rstrip(b"\0")
    if not any(byte < 9 for byte in body):  # Some cameras keep binary data there.
        yield Claim("description", boilerplate.comment(values.decoded(body)), Source(SourceKind.COMMENT))
