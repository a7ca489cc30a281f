"""A cookie ties a browser to its workspace. It stays out of the URL, which lecturers project and share."""

import re
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from core import limits

COOKIE = "foldwise_visitor"
COOKIE_SECONDS = limits.COOKIE_DAYS * 24 * 3600
BOOT = secrets.token_hex(4)
NO_WORK = "f" * 8  # in the place of a start, while the visitor has nothing to lose by a restart

# The only kind of cookie that browsers keep for a frame in another site. Each such site gets its own.
# Starlette can write `Partitioned` only from Python 3.14 on.
_IN_A_FRAME = "SameSite=None; Secure; Partitioned"
_FORM = re.compile(r"(?P<boot>[0-9a-f]{8})-(?P<place>tab|frame)-(?P<key>[0-9a-f]{64})")


@dataclass(frozen=True)
class Cookie:
    """This is what a visitor's cookie says."""

    key: str  # names the workspace
    boot: str  # names the start of the server that last held work of this visitor's
    framed: bool  # made inside another page's frame

    @classmethod
    def among(cls, cookies: Mapping[str, str]) -> "Cookie | None":
        """Return our cookie among a request's, if it is there and well formed."""
        parts = _FORM.fullmatch(str(cookies.get(COOKIE, "")))
        if parts is None:
            return None
        return cls(parts["key"], parts["boot"], framed=parts["place"] == "frame")

    def header(self, secure: bool) -> str:
        """Return the value of the Set-Cookie header that gives a browser this cookie."""
        place = "frame" if self.framed else "tab"
        value = f"{self.boot}-{place}-{self.key}"
        response = Response()
        response.set_cookie(COOKIE, value, max_age=COOKIE_SECONDS, secure=secure, httponly=True, samesite="lax")
        return response.headers["set-cookie"]


class VisitorCookie:
    """This middleware gives a browser its cookie, and renews it with every page.

    `on_restart` is called with the key of a visitor who had work under an earlier start of the server. Only the cookie
    can remember that, so it notes what `has_work` says of that key.
    """

    def __init__(self, app: ASGIApp, on_restart: Callable[[str], None], has_work: Callable[[str], bool]) -> None:
        self._app = app
        self._on_restart = on_restart
        self._has_work = has_work

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass the request on, and add the cookie to the headers of its response if one is due."""

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._add_cookie(Request(scope), MutableHeaders(scope=message))
            await send(message)

        await self._app(scope, receive, send_with_cookie)

    def _add_cookie(self, request: Request, response: MutableHeaders) -> None:
        cookie = Cookie.among(request.cookies)
        is_page = _is_page(request, response)
        if cookie is None and is_page:
            # Browsers send this header only where they also accept a Secure cookie: over HTTPS and on loopback.
            framed = request.headers.get("sec-fetch-dest") in ("iframe", "frame", "embed", "object")
            cookie = Cookie(secrets.token_hex(32), NO_WORK, framed)
        if cookie is None:
            return
        # A tab that stays open over a restart asks for no page, only whether the server is back.
        # An asset gets no cookie: a proxy may cache it, and would hand the cookie to everyone.
        restarted = cookie.boot not in (BOOT, NO_WORK) and (is_page or "no-cache" in response.get("cache-control", ""))
        if restarted:
            self._on_restart(cookie.key)
        if is_page or restarted:
            boot = BOOT if self._has_work(cookie.key) else NO_WORK
            response.append("set-cookie", replace(cookie, boot=boot).header(secure=request.url.scheme == "https"))
            response["cache-control"] = "no-store"
        if cookie.framed:
            _suit_a_frame(response)


def _is_page(request: Request, response: MutableHeaders) -> bool:
    # "Not modified" names no type, so what was asked for counts too.
    types = request.headers.get("accept", "") + response.get("content-type", "")
    return request.method == "GET" and "text/html" in types


def _suit_a_frame(response: MutableHeaders) -> None:
    """Change every cookie of the response, since uploads need the one that guards them against forged requests."""
    headers = response.getlist("set-cookie")
    del response["set-cookie"]
    for header in headers:
        rest = re.sub(r"(?i);\s*(samesite=\w+|secure|partitioned)(?=;|$)", "", header)
        response.append("set-cookie", f"{rest}; {_IN_A_FRAME}")
