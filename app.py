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
from core.predictions.metrics import metrics_by_label
from core.running.jobs import explained
from core.running.runner import warm_workers
from core.workspace.homework.link import PAGES
from core.workspace.homework.served import served_tables
from pages.lessons import lesson_pages
from pages.parts import homework
from pages.parts.keeping import store
from pages.parts.session import DESKS, desk
from pages.server.news import note_work, show_news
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
    lessons = lesson_pages()
    page = st.navigation(sections | {"Lessons": lessons}, position="top")
    st.set_page_config(page_title=f"{page.title} · Foldwise")
    st.html(FOLDER / "parts" / "shell.css")
    # News of the workspace waits while a lesson or a presentation needs the whole screen.
    is_lesson = page.url_path in [lesson.url_path for lesson in lessons]
    if not is_lesson and st.query_params.get("present") != "true":
        show_news()
    with drawing():
        try:
            with metrics_by_label():
                show_page(page)
        except InputError as error:
            show_error(error)
    if not is_lesson and not desk().lasts:
        note_work(desk().holds_work)


def show_page(page: st.Page) -> None:
    """Draw a page, with the controls for homework around those that can be set as such."""
    if homework.stands_at_a_link(page.url_path):
        return
    if page.url_path not in PAGES:
        page.run()
        return
    top = st.sidebar.container()  # filled last, when an Undo has been carried out
    page.run()
    with top:
        homework.hand_in()
    with st.sidebar:
        homework.set_as_homework(page.url_path)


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
    """Stop at a mistake in a flag or a variable. It is for whoever starts the server to see, not for visitors."""
    try:
        served_models()
        served_tables()
        store()
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(BAD_INPUT)


require_sound_start()
app = st.App(main, middleware=middleware(DESKS), lifespan=lifespan, on_script_error=show_error)
