"""Keep what happened while no page was running, until the visitor's next page can say it."""

import threading
from collections import OrderedDict

import streamlit as st

from .tab import refuses_cookies, this_tab, visitor_id

MOST_KEPT = 10_000
NO_COOKIE = (
    "This browser keeps no cookie for Foldwise here, so a reload would lose your work and uploads may be off. "
    "Inside another site's page, cookies need HTTPS and the browser's consent."
)

_lock = threading.Lock()
_untold: OrderedDict[str, str] = OrderedDict()


def tell(visitor: str, message: str) -> None:
    """Leave a message for a visitor, in place of any that they have not seen. Any thread may call this."""
    with _lock:
        _untold[visitor] = message
        if len(_untold) > MOST_KEPT:
            _untold.popitem(last=False)


def take(visitor: str) -> str | None:
    """Return the message left for a visitor. It is handed out once."""
    with _lock:
        return _untold.pop(visitor, None)


def show_news() -> None:
    """Draw this visitor's messages. They stay until dismissed, or a quick rerun could wipe them unread."""
    tab = this_tab()
    message = take(visitor_id())
    if message and message not in tab.news:
        tab.news.append(message)
    if tab.news:
        words, action = st.columns([5, 1], vertical_alignment="center")
        words.info("\n\n".join(tab.news), icon=":material/history:")
        action.button("Dismiss", key="server.dismiss", on_click=tab.news.clear, width="stretch")
    if refuses_cookies():
        words, action = st.columns([3, 1], vertical_alignment="center")
        words.warning(NO_COOKIE, icon=":material/cookie:")
        action.link_button("Open in its own tab", str(st.context.url), icon=":material/open_in_new:", width="stretch")


def note_work(has_work: bool) -> None:
    """Have the browser renew its cookie whenever `has_work` changes, so that a restart knows whom to tell.

    Work arrives over the WebSocket, which can set no cookie.
    """
    renewal = f"<script data-work={has_work}>fetch(location.pathname, {{headers: {{accept: 'text/html'}}}})</script>"
    st.container(key="cookie").html(renewal, unsafe_allow_javascript=True)
