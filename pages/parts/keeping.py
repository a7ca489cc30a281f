"""Give each visitor a desk that is kept on disk, say where, and let them have it forgotten."""

from functools import cache, partial
from urllib.parse import urlsplit

import streamlit as st

from core.workspace.kept.kept_desk import KeptDesk
from core.workspace.kept.policy import IN_MEMORY, Policy
from core.workspace.kept.store import Store

from ..server import news
from ..server.sharing import is_loopback
from ..server.tab import can_return


@cache
def store() -> Store:
    """Return the server's store. Raise `InputError` if a variable of its policy makes no sense."""
    return Store(Policy.from_environment(serves_others=not is_loopback(st.get_option("server.address"))))


def desk_for(visitor: str) -> KeptDesk:
    """Pick up a visitor's desk from the disk, or give them a new one."""
    is_kept = store().policy.keeps and can_return(visitor)
    return KeptDesk(store().place_of(visitor) if is_kept else None, partial(news.tell, visitor))


def whereabouts(desk: KeptDesk) -> str:
    """Say in Markdown where this visitor's work is kept and for how long, or why it is not."""
    if not desk.lasts:
        return IN_MEMORY
    return desk.trouble or store().policy.promise(is_loopback(urlsplit(st.context.url or "").hostname))
