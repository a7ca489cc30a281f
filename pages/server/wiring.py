"""Give `st.App` its middleware, and the work that lasts as long as the server."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from starlette.middleware import Middleware

from .admission import Admission
from .cookie import VisitorCookie
from .downloads import Downloads
from .process import allow_open_files, log_without_data
from .receiving import Uploads
from .site import LessonSite
from .visitors import Registry

SWEEP_SECONDS = 20


def middleware(registry: Registry[Any]) -> list[Middleware]:
    """Return the layers that a request passes on its way to Streamlit, the outermost first."""
    return [
        Middleware(LessonSite),
        Middleware(Downloads),
        Middleware(VisitorCookie, on_restart=registry.note_restart),
        Middleware(Uploads, admission=Admission(registry)),
    ]


@asynccontextmanager
async def serving(registry: Registry[Any]) -> AsyncIterator[None]:
    """Prepare the process, sweep the workspaces while the server runs, and close them when it ends."""
    allow_open_files()
    with log_without_data():
        sweeper = asyncio.create_task(_keep_sweeping(registry))
        try:
            yield
        finally:
            sweeper.cancel()
            registry.close()


async def _keep_sweeping(registry: Registry[Any]) -> None:
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        try:
            await asyncio.to_thread(registry.sweep)
        except Exception:  # one failure must not switch the limits off for good
            logging.getLogger("foldwise").exception("Sweeping the workspaces failed")
