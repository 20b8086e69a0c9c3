"""The checks that every request passes, and the security headers of every answer."""

from __future__ import annotations

import ipaddress
import re

from flask import Flask, request
from werkzeug.exceptions import Forbidden
from werkzeug.wrappers import Response

from webapp.access.sign_in import AccessPolicy, Authenticator

HEADERS = {
    # Trusted Types makes the browser refuse any string given as markup, so no text can become an element.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "media-src 'self' blob:; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_HOST_HEADER = re.compile(r"(?:\[(?P<bracketed>[^\]]+)\]|(?P<plain>[^:]+))(?::\d+)?")


def is_loopback(host: str) -> bool:
    """Whether a name is this computer's, by its text alone: DNS would let a stranger's name point here."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def protect(app: Flask, policy: AccessPolicy) -> None:
    app.after_request(_add_headers)
    app.before_request(_refuse_other_sites)
    if policy.is_owner:  # A site whose name is pointed at loopback would reach it through the owner's own browser.
        app.before_request(_refuse_foreign_host)
    Authenticator(policy).install(app)


def _add_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _refuse_foreign_host() -> None:
    host = _HOST_HEADER.fullmatch(request.headers.get("Host", ""))
    if not host or not is_loopback(host["bracketed"] or host["plain"]):
        raise Forbidden("Triptych answers only to localhost. To reach it by another name, start it with a token.")


def _refuse_other_sites() -> None:
    """Another site may link to a page. It may not write, query, or load a photo."""
    headers = request.headers
    if "Sec-Fetch-Site" in headers:
        foreign = headers["Sec-Fetch-Site"] not in ("same-origin", "none")
    else:
        # Browsers send only Origin over plain HTTP to other computers. Programs send neither.
        foreign = "Origin" in headers and headers["Origin"].partition("://")[2] != headers.get("Host")
    follows_link = request.blueprint == "pages" and headers.get("Sec-Fetch-Mode") == "navigate"
    if foreign and not follows_link:
        raise Forbidden("Triptych does not take requests from other sites.")
