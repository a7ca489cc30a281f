"""Keep track of the browser tab that the running page is drawn for."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from .cookie import COOKIE, Cookie

_PASSING = "passing-"


@dataclass(eq=False)
class Tab:
    """This is what the server keeps for one tab. It lives in the session's state, and so ends with the session."""

    drawing: bool = False
    offers: dict[str, Any] = field(default_factory=dict)  # its downloads, by their button's key
    offered: set[str] = field(default_factory=set)  # the keys that the present run has drawn
    when_drawn: list[Callable[[], object]] = field(default_factory=list)
    news: list[str] = field(default_factory=list)  # on screen until dismissed


def this_tab() -> Tab:
    """Return the tab whose page is running."""
    tab: Tab = st.session_state.setdefault("server.tab", Tab())
    return tab


def tab_cookie() -> Cookie | None:
    """Return the cookie that this tab connected with."""
    return Cookie.among(st.context.cookies)


def refuses_cookies() -> bool:
    """Return whether a browser is there and has not kept the cookie. A page run by a test has no browser and no URL."""
    return bool(st.context.url) and tab_cookie() is None


def visitor_id() -> str:
    """Return the key of this visitor's workspace. Without the cookie it lasts as long as the tab's connection."""
    if cookie := tab_cookie():
        return cookie.key
    return str(st.session_state.setdefault(COOKIE, _PASSING + secrets.token_hex(32)))


def can_return(visitor: str) -> bool:
    """Say whether a visitor has the cookie, and so can come back to their work."""
    return not visitor.startswith(_PASSING)


@contextmanager
def drawing() -> Iterator[None]:
    """Wrap each full run of a page in this, so that the server can let go of what the page no longer needs."""
    tab = this_tab()
    tab.drawing = True
    offered = tab.offered = set()
    try:
        yield
        # Only after a complete run that no newer one has overtaken: until then the earlier buttons stay on screen.
        if tab.offered is offered:
            for key in tab.offers.keys() - offered:
                del tab.offers[key]
    finally:
        if tab.offered is offered:
            tab.drawing = False
            while tab.when_drawn:
                tab.when_drawn.pop()()
