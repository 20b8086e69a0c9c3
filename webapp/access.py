"""Who may ask: this computer's user or the holder of the token, and never a page from another site."""

from __future__ import annotations

import hashlib
import hmac
import ipaddress
import re
from urllib.parse import urlencode

from flask import Flask, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized
from werkzeug.wrappers import Response

from webapp.errors import wants_page

HEADERS = {
    # Trusted Types makes the browser refuse any string given as markup, so no text can become an element.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
SIGNED_IN_SECONDS = 30 * 24 * 3600
_HOST_HEADER = re.compile(r"(?:\[(?P<bracketed>[^\]]+)\]|(?P<plain>[^:]+))(?::\d+)?")


def is_loopback(host: str) -> bool:
    """Judged by the text alone. Asking DNS would let a stranger's name point here."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def guard(app: Flask, token: str | None) -> None:
    app.after_request(_add_headers)
    app.before_request(_refuse_other_sites)
    if token:
        door = _TokenDoor(token)
        app.before_request(door.check)
        app.add_url_rule("/sign-in", "sign_in", door.sign_in, methods=["POST"])
    else:
        app.before_request(_refuse_foreign_host)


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


class _TokenDoor:
    """A browser shows the token once and keeps a cookie. A program sends it with each request."""

    def __init__(self, token: str) -> None:
        self._token = token
        self._pass = hmac.new(_encoded(token), b"signed in", hashlib.sha256).hexdigest()

    def check(self) -> ResponseReturnValue | None:
        if request.endpoint in ("static", "sign_in"):
            return None
        if request.blueprint == "pages" and _same(request.args.get("token"), self._token):
            others = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
            page = url_for(request.endpoint or "", **(request.view_args or {}))
            return self._admit(f"{page}?{others}" if others else page)
        sent = request.authorization
        if _same(request.cookies.get(_cookie_name()), self._pass) or (
            sent and _same(sent.token or sent.password, self._token)
        ):
            return None
        if wants_page():
            return _sign_in_page(wrong="token" in request.args)
        raise Unauthorized(
            "This library needs its token. Send the header “Authorization: Bearer TOKEN”.",
            www_authenticate=WWWAuthenticate("Bearer"),
        )

    def sign_in(self) -> ResponseReturnValue:
        if _same(request.form.get("token", "").strip(), self._token):
            return self._admit("/")
        return _sign_in_page(wrong=True)

    def _admit(self, destination: str) -> Response:
        response = redirect(destination, 303)
        response.set_cookie(_cookie_name(), self._pass, max_age=SIGNED_IN_SECONDS, httponly=True, samesite="Lax")
        return response


def _cookie_name() -> str:
    # Cookies ignore ports, and one computer may serve two libraries.
    return f"triptych-{request.environ['SERVER_PORT']}"


def _sign_in_page(*, wrong: bool) -> ResponseReturnValue:
    return render_template("sign_in.html", wrong=wrong), 401, {"WWW-Authenticate": "Bearer"}


def _same(given: str | None, expected: str) -> bool:
    return given is not None and hmac.compare_digest(_encoded(given), _encoded(expected))


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
