"""Who is visiting, and how long the server keeps what is theirs."""

import gc
import re
import secrets
import sys
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

import streamlit as st
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import Response
from streamlit.runtime import media_file_manager, memory_media_file_storage
from streamlit.runtime.media_file_storage import MediaFileKind

from core import limits

COOKIE = "foldwise_visitor"
DOWNLOAD_SECONDS = 60
LOSSES_KEPT = 10_000
RULE = f"A workspace is kept in the server's memory until it has been idle for {limits.IDLE_HOURS} hours."
REMEDY = "To keep your work for longer, download the workspace file from the Report page."
EXPIRED = f"Your earlier workspace expired. {RULE} {REMEDY}"
EVICTED = f"The server's memory filled up, and your earlier workspace was cleared to make room. {REMEDY}"

# A download's URL is its hash. Streamlit hashes only three samples of a large file, so of two visitors whose files
# differ elsewhere, the second would be handed the first one's.
memory_media_file_storage._PARTIAL_HASH_THRESHOLD = sys.maxsize  # type: ignore[misc]


class _LastingDownload(media_file_manager.MediaFileMetadata):
    """Streamlit deletes a file made on a click once any two reruns have ended: in a class, before it is fetched."""

    def __init__(self, kind: MediaFileKind = MediaFileKind.MEDIA) -> None:
        super().__init__(kind)
        self._made = time.monotonic()

    @property
    def is_marked_for_delete(self) -> bool:
        return super().is_marked_for_delete and time.monotonic() - self._made >= DOWNLOAD_SECONDS


media_file_manager.MediaFileMetadata = _LastingDownload  # type: ignore[misc]


def _is_id(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch("[0-9a-f]{64}", value) is not None


class VisitorCookie(BaseHTTPMiddleware):
    """The key to a workspace stays out of the URL, which lecturers project and share."""

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        response = await call_next(request)
        # Pages only: a proxy may cache an asset, and would hand its cookie to everyone.
        is_page = "." not in request.url.path and "/_stcore/" not in request.url.path
        if is_page and not _is_id(request.cookies.get(COOKIE)):
            secure = request.url.scheme == "https"
            response.set_cookie(COOKIE, secrets.token_hex(32), httponly=True, samesite="lax", secure=secure)
            response.headers["Cache-Control"] = "no-store"
        return response


def visitor_id() -> str:
    """Without the cookie, a workspace lasts as long as its tab's connection."""
    cookie = st.context.cookies.get(COOKIE)
    return str(cookie if _is_id(cookie) else st.session_state.setdefault(COOKIE, secrets.token_hex(32)))


class Belongings(Protocol):
    @property
    def nbytes(self) -> int: ...

    @property
    def holds_work(self) -> bool: ...

    def drop_derived(self) -> None: ...

    def close(self) -> None: ...


Kept = TypeVar("Kept", bound=Belongings)


class Store(Generic[Kept]):
    """Each visitor's workspace, the longest idle first."""

    def __init__(self, create: Callable[[], Kept], clock: Callable[[], float] = time.monotonic) -> None:
        self._create, self._clock = create, clock
        self._lock = threading.Lock()
        self._kept: OrderedDict[str, tuple[Kept, float]] = OrderedDict()
        self._losses: OrderedDict[str, str] = OrderedDict()

    def get(self, visitor: str) -> Kept:
        with self._lock:
            kept = self._kept.pop(visitor)[0] if visitor in self._kept else self._create()
            self._kept[visitor] = kept, self._clock()
            return kept

    def take_loss(self, visitor: str) -> str | None:
        """Why this visitor's work is gone, if it is. Told once."""
        with self._lock:
            return self._losses.pop(visitor, None)

    def sweep(self) -> None:
        """Expire the idle. Over the cap, drop what can be computed again before anybody's work."""
        gc.collect()  # a dropped table may hang in a cycle, and a quiet server triggers no collection
        for visitor, (_, seen) in self._entries():
            if self._clock() - seen > limits.IDLE_HOURS * 3600:
                self._remove(visitor, EXPIRED)
        entries = {visitor: kept for visitor, (kept, _) in self._entries()}
        sizes = {visitor: kept.nbytes for visitor, kept in entries.items()}
        for visitor, kept in entries.items():
            if sum(sizes.values()) <= limits.WORKSPACES_BYTES:
                return
            kept.drop_derived()
            sizes[visitor] = kept.nbytes
        for visitor in entries:
            if sum(sizes.values()) <= limits.WORKSPACES_BYTES:
                return
            if sizes[visitor] > limits.WORKSPACES_BYTES / 10_000:  # clearing a tiny one frees nothing
                self._remove(visitor, EVICTED)
                del sizes[visitor]

    def close(self) -> None:
        for visitor, _ in self._entries():
            self._remove(visitor, EXPIRED)

    def _entries(self) -> list[tuple[str, tuple[Kept, float]]]:
        with self._lock:
            return list(self._kept.items())

    def _remove(self, visitor: str, reason: str) -> None:
        with self._lock:
            kept, _ = self._kept.pop(visitor)
            if kept.holds_work:
                self._losses[visitor] = reason
            if len(self._losses) > LOSSES_KEPT:
                self._losses.popitem(last=False)
        kept.close()
