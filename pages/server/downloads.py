"""Draw download buttons whose file is made on the click, sent as it is made, and given only to its owner."""

import asyncio
import logging
import mimetypes
import secrets
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import quote
from weakref import WeakValueDictionary

import streamlit as st
from markdown_it import MarkdownIt
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response, StreamingResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from core import limits
from core.notices import InputError, quoted
from core.running.jobs import explained, without_data

from . import news
from .cookie import Cookie
from .tab import Tab, tab_cookie, this_tab, visitor_id

Maker = Callable[[], str | bytes | Iterable[bytes]]

# A link that is only a query resolves against any page, under any base path and behind any proxy.
PARAMETER = "foldwise-download"
GONE = (
    "This download is used up, has expired or belongs to another browser. "
    "Reload the Foldwise page and press its button again."
)
SETTLING_SECONDS = 0.25
MOST_SETTLING_ROUNDS = 20

_PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_MARKDOWN = MarkdownIt("commonmark", {"html": False})


@dataclass(eq=False)
class _Offer:
    tab: Tab
    visitor: str
    needs_cookie: bool
    file_name: str = ""
    make: Maker | None = None
    token: str = ""  # of the link that is drawn

    def drop_link(self) -> None:
        """Have the next drawing make a new link. The one that was just clicked still works, once."""
        self.token = ""


_lock = threading.Lock()
_offers: WeakValueDictionary[str, _Offer] = WeakValueDictionary()  # only its tab keeps an offer alive


def download(
    label: str, make: Maker, file_name: str, *, primary: bool = False, icon: str = ":material/download:"
) -> None:
    """Draw a button that saves what `make` returns: text, bytes, or pieces of bytes.

    `make` runs on the click, in a thread where neither `st` nor the workspace can be asked for anything.
    If it raises InputError, the visitor reads the message.
    """
    tab = this_tab()
    key = f"{label} {file_name}"
    if key not in tab.offers:
        cookie = tab_cookie()
        # The link opens in a tab of its own, and a frame's cookie is not sent from there.
        tab.offers[key] = _Offer(tab, visitor_id(), needs_cookie=cookie is not None and not cookie.framed)
    offer = tab.offers[key]
    offer.file_name = file_name
    offer.make = make
    tab.offered.add(key)
    with _lock:
        if offer.token not in _offers:
            offer.token = secrets.token_urlsafe(32)
            _offers[offer.token] = offer
    st.link_button(
        label,
        f"?{PARAMETER}={offer.token}",
        key=f"download.{key}",
        on_click="ignore" if offer.needs_cookie else offer.drop_link,
        icon=icon,
        type="primary" if primary else "secondary",
    )


def withdraw(visitor: str) -> None:
    """End a visitor's downloads, which would keep a cleared workspace in memory while its tab stays open."""
    with _lock:
        for offer in _offers.values():
            if offer.visitor == visitor:
                offer.make = None


class Downloads:
    """This middleware answers the links of `download`."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer a GET that carries a download's token. Any other request passes through."""
        if scope["type"] != "http" or scope["method"] != "GET" or PARAMETER not in Request(scope).query_params:
            await self._app(scope, receive, send)
            return
        response = await _respond(Request(scope))
        try:
            await response(scope, receive, send)
        except _BrokenOff:
            return  # a response left unfinished makes the browser mark the download as failed


class _BrokenOff(Exception):
    """Making the file failed after its first part had been sent."""


async def _respond(request: Request) -> Response:
    offer = _own_offer(request)
    if offer is not None:
        await _settle(offer.tab)
    if offer is None or offer.make is None:
        return _message_page(GONE, 404)
    pieces = _pieces(offer.make)
    try:
        # Before the headers, while a failure can still be shown in place of the file.
        first = await asyncio.to_thread(next, pieces, b"")
    except Exception as error:
        return _message_page(_failure(offer, error), 422 if isinstance(error, InputError) else 500)
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(offer.file_name, safe='')}", **_PRIVATE}
    kind = mimetypes.guess_type(offer.file_name)[0] or "application/octet-stream"
    return StreamingResponse(_all_pieces(offer, first, pieces), media_type=kind, headers=headers)


def _own_offer(request: Request) -> _Offer | None:
    token = request.query_params[PARAMETER]
    with _lock:
        offer = _offers.get(token)
        if offer is None or not offer.needs_cookie:
            return _offers.pop(token, None)  # a token that is enough by itself works only once
    cookie = Cookie.among(request.cookies)
    return offer if cookie and secrets.compare_digest(cookie.key, offer.visitor) else None


async def _settle(tab: Tab) -> None:
    """A text field sends its text as it loses the focus, which may be to this very click. Let the page take it in."""
    for _ in range(MOST_SETTLING_ROUNDS):
        await asyncio.sleep(SETTLING_SECONDS)
        if not tab.drawing:
            return


def _pieces(make: Maker) -> Iterator[bytes]:
    made = make()
    if isinstance(made, str):
        made = made.encode()
    for piece in [made] if isinstance(made, bytes) else made:
        # The connection copies whatever it cannot send at once.
        for start in range(0, len(piece), limits.MB):
            yield bytes(piece[start : start + limits.MB])


def _all_pieces(offer: _Offer, first: bytes, rest: Iterator[bytes]) -> Iterator[bytes]:
    yield first
    try:
        yield from rest
    except Exception as error:
        news.tell(offer.visitor, _failure(offer, error))
        raise _BrokenOff from None


def _failure(offer: _Offer, error: Exception) -> str:
    """Return the message for the visitor. An error that is not about their input is also logged."""
    if not isinstance(error, InputError):
        logging.getLogger("foldwise").error("A download failed: %s", without_data(error))
    return f"{quoted(offer.file_name)} could not be made. {explained(error)}"


def _message_page(message: str, status: int) -> Response:
    style = "font: 1.1rem/1.5 system-ui, sans-serif; max-width: 40rem; margin: 4rem auto; padding: 0 1rem"
    page = (
        '<!doctype html><html lang="en"><meta name="color-scheme" content="light dark">'
        '<meta name="viewport" content="width=device-width"><title>No download · Foldwise</title>'
        f'<body style="{style}"><h1>No download</h1>{_MARKDOWN.render(message)}'
        "<p>You can close this tab. Foldwise is still open in the other one.</p>"
    )
    return HTMLResponse(page, status, _PRIVATE)
