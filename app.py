"""The shell: navigation, errors and the server's start and stop. Run it with `streamlit run app.py`."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware

from core import limits
from core.notices import InputError
from core.running.jobs import explained, without_data
from core.running.runner import warm_workers
from pages.lessons import lesson_pages
from pages.shared.state import WORKSPACES
from pages.shared.visitor import VisitorCookie, visitor_id

FOLDER = Path(__file__).resolve().parent / "pages"
SWEEP_SECONDS = 20
# Three folds, each with its test part. A Material icon as the tab's icon would be fetched from Google.
MARK = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" width="32" height="32">
<rect width="32" height="32" rx="7" fill="#0072B2"/><g stroke-width="4.5" stroke-linecap="round">
<path d="M8 9h16M8 16h16M8 23h16" stroke="#FFF"/><path d="M8 9h3M14.5 16h3M21 23h3" stroke="#E69F00"/></g></svg>"""

# Section (none for the bar itself) → script, title, icon, URL path. The page with no path is the home page.
NAVIGATION = {
    "": [
        ("data.py", "Data", "table", ""),
        ("search.py", "Search", "tune", "search"),
        ("compare.py", "Compare", "align_horizontal_center", "compare"),
        ("models.py", "Models", "leaderboard", "models"),
        ("truth_lab.py", "Truth lab", "science", "truth-lab"),
        ("report.py", "Report", "description", "report"),
    ],
}


def main() -> None:
    st.set_page_config(page_icon=MARK, layout="wide")
    st.logo(MARK, size="large")
    sections = {
        section: [
            st.Page(FOLDER / script, title=title, icon=f":material/{icon}:", url_path=path or None, default=not path)
            for script, title, icon, path in pages
            if (FOLDER / script).exists()
        ]
        for section, pages in NAVIGATION.items()
    }
    page = st.navigation(sections | {"Lessons": lesson_pages()}, position="top")
    st.set_page_config(page_title=f"{page.title} · Foldwise")
    st.html(FOLDER / "shared" / "shell.css")
    if loss := WORKSPACES.take_loss(visitor_id()):
        st.info(loss, icon=":material/schedule:")
    try:
        page.run()
    except InputError as error:
        show_error(error)


def show_error(error: Exception) -> bool:
    st.error(explained(error), icon=":material/error:")
    return True


def keep_data_out(record: logging.LogRecord) -> bool:
    """Streamlit logs a page's error with its message, which may quote a user's table."""
    error = record.exc_info[1] if record.exc_info else None
    if error is not None:
        record.msg, record.args, record.exc_info = "A page failed: %s", (without_data(error),), None
    return not isinstance(error, InputError)


async def sweep_workspaces() -> None:
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        await asyncio.to_thread(WORKSPACES.sweep)


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    logging.getLogger("streamlit.error_util").addFilter(keep_data_out)
    MultiPartParser.spool_max_size = limits.FILE_BYTES  # or a large upload would pass through the disk
    sweeper = asyncio.create_task(sweep_workspaces())
    with warm_workers():
        try:
            yield
        finally:
            sweeper.cancel()
            WORKSPACES.close()


app = st.App(main, middleware=[Middleware(VisitorCookie)], lifespan=lifespan, on_script_error=show_error)
