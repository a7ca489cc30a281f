"""This is the dashboard's shell: navigation, errors, and the server's start and stop.

Run it with `streamlit run app.py`.
"""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st

from core.cli import BAD_INPUT
from core.learning.named import served_models
from core.notices import InputError
from core.running.jobs import explained
from core.running.runner import warm_workers
from pages.lessons import lesson_pages
from pages.parts.keeping import store
from pages.parts.session import DESKS
from pages.server.news import show_news
from pages.server.tab import drawing
from pages.server.wiring import middleware, serving
from pages.widgets.display import head_downloads

FOLDER = Path(__file__).resolve().parent / "pages"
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
        ("predictions.py", "Predictions", "fact_check", "predictions"),
        ("truth_lab.py", "Truth lab", "science", "truth-lab"),
        ("report.py", "Report", "description", "report"),
    ],
}


def main() -> None:
    """Draw the shell and the chosen page."""
    st.set_page_config(page_icon=MARK, layout="wide")
    st.logo(MARK, size="large")
    head_downloads()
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
    st.html(FOLDER / "parts" / "shell.css")
    show_news()
    with drawing():
        try:
            page.run()
        except InputError as error:
            show_error(error)


def show_error(error: Exception) -> bool:
    """Show an error in plain words. Returning True tells Streamlit to add nothing of its own."""
    st.error(explained(error), icon=":material/error:")
    return True


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    """Start the workers with the server, and stop them after its visitors' jobs."""
    with warm_workers():
        async with serving(DESKS, store().sweep):
            yield


def require_sound_start() -> None:
    """Stop at a mistake in `--models` or a variable. It is for whoever starts the server to see, not for visitors."""
    try:
        served_models()
        store()
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(BAD_INPUT)


require_sound_start()
app = st.App(main, middleware=middleware(DESKS), lifespan=lifespan, on_script_error=show_error)
