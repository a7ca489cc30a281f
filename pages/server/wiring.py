"""Give `st.App` its middleware, and the work that lasts as long as the server."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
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

KEEP_SECONDS = 1.5
SWEEP_SECONDS = 20
DISK_SWEEP_SECONDS = 600


def middleware(registry: Registry[Any]) -> list[Middleware]:
    """Return the layers that a request passes on its way to Streamlit, the outermost first."""
    return [
        Middleware(LessonSite),
        Middleware(Downloads),
        Middleware(VisitorCookie, on_restart=registry.note_restart, has_work=registry.has_work),
        Middleware(Uploads, admission=Admission(registry)),
    ]


@asynccontextmanager
async def serving(registry: Registry[Any], sweep_disk: Callable[[], None]) -> AsyncIterator[None]:
    """Prepare the process, keep and sweep the workspaces while the server runs, and set them down when it ends."""
    allow_open_files()
    chores = {registry.keep_all: KEEP_SECONDS, registry.sweep: SWEEP_SECONDS, sweep_disk: DISK_SWEEP_SECONDS}
    with log_without_data():
        tasks = [asyncio.create_task(_repeat(chore, seconds)) for chore, seconds in chores.items()]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            registry.close()


async def _repeat(chore: Callable[[], None], seconds: float) -> None:
    while True:
        try:
            await asyncio.to_thread(chore)
        except Exception:  # one failure must not end it for good
            logging.getLogger("foldwise").exception("Looking after the workspaces failed")
        await asyncio.sleep(seconds)
