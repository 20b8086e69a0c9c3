"""Authentication by token: a program sends it with each request, and a browser trades it for a signed cookie."""

from __future__ import annotations

import hashlib
import hmac
import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from flask import Flask, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from itsdangerous import TimestampSigner
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized
from werkzeug.wrappers import Response

from webapp.access.peers import Endpoint
from webapp.errors import wants_page

SIGNED_IN_SECONDS = 30 * 24 * 3600
# Browsers read "//host" and "/\host" as another site, and drop tabs and line breaks first.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
_PROXY_HEADERS = ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Proto", "X-Real-IP")


@dataclass(frozen=True)
class AccessPolicy:
    """Who is let in: whoever has the token, and with `is_owner` the server's own account too."""

    token: str
    is_owner: Callable[[Endpoint], bool] | None = None
    """Says whether a client's connection is the owner's. It is None where the user chose the token."""
    on_sign_in_page: Callable[[], None] = lambda: None
    """Called when a browser is asked for the token."""


class Authenticator:
    """Answers 401 to every request that the policy does not let in, and signs browsers in and out."""

    def __init__(self, policy: AccessPolicy) -> None:
        self._policy = policy
        self._signer = TimestampSigner(policy.token, salt="signed in", digest_method=hashlib.sha256)

    def install(self, app: Flask) -> None:
        app.before_request(self._check)
        app.add_url_rule("/sign-in", "sign_in", self._sign_in, methods=["GET", "POST"])
        app.add_url_rule("/sign-out", "sign_out", _sign_out, methods=["POST"])

    def _check(self) -> ResponseReturnValue | None:
        if request.endpoint in ("static", "sign_in", "sign_out"):
            return None
        if request.blueprint == "pages" and self._is_token(request.args.get("token")):
            return self._admit(_requested_page())
        g.signed_in = self._signer.validate(request.cookies.get(_cookie_name(), ""), max_age=SIGNED_IN_SECONDS)
        if g.signed_in or self._is_token(_sent_token()) or self._from_owner():
            return None
        if wants_page():
            return self._sign_in_page(_requested_page(), wrong="token" in request.args)
        raise Unauthorized(
            "This library answers only to the account that serves it, or to its token."
            if self._policy.is_owner
            else "This library needs its token. Send the header “Authorization: Bearer TOKEN”.",
            www_authenticate=WWWAuthenticate("Bearer"),
        )

    def _from_owner(self) -> bool:
        # A proxy's connection is the proxy's account's, whoever is behind it.
        if not self._policy.is_owner or any(name in request.headers for name in _PROXY_HEADERS):
            return False
        return self._policy.is_owner((request.remote_addr or "", int(request.environ.get("REMOTE_PORT", 0))))

    def _is_token(self, given: str | None) -> bool:
        expected = self._policy.token.encode()
        return given is not None and hmac.compare_digest(given.encode(errors="surrogatepass"), expected)

    def _sign_in(self) -> ResponseReturnValue:
        wanted = request.values.get("next", "")
        destination = wanted if _OWN_PATH.fullmatch(wanted) else "/"
        if self._is_token(request.form.get("token", "").strip()):
            return self._admit(destination)
        return self._sign_in_page(destination, wrong=request.method == "POST")

    def _sign_in_page(self, destination: str, *, wrong: bool) -> ResponseReturnValue:
        self._policy.on_sign_in_page()
        page = render_template("sign_in.html", wrong=wrong, next=destination, chosen=not self._policy.is_owner)
        return page, 401, {"WWW-Authenticate": "Bearer"}

    def _admit(self, destination: str) -> Response:
        response = redirect(destination, 303)
        cookie = self._signer.sign("browser").decode()
        response.set_cookie(
            _cookie_name(), cookie, max_age=SIGNED_IN_SECONDS, httponly=True, samesite="Lax", secure=_came_by_tls()
        )
        return response


def _sign_out() -> Response:
    response = redirect("/", 303)
    response.delete_cookie(_cookie_name(), secure=_came_by_tls())
    return response


def _requested_page() -> str:
    """The request's own address, less the token."""
    others = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "token"])
    return quote(request.path) + (f"?{others}" if others else "")


def _sent_token() -> str | None:
    # Werkzeug reads a Bearer token that holds "=" as a list of parameters.
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return credentials.strip()
    return request.authorization.password if request.authorization else None


def _came_by_tls() -> bool:
    """Anyone can send these headers, but all that they change is that the sender's own cookie is marked Secure."""
    by_origin = request.headers.get("Origin", "").startswith("https://")
    return by_origin or request.headers.get("X-Forwarded-Proto", "").startswith("https")


def _cookie_name() -> str:
    # Cookies ignore ports, and one computer may serve two libraries.
    return f"triptych-{request.environ['SERVER_PORT']}"
