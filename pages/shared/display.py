"""The parts of a page that look the same everywhere."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core.data.problem import Problem
from core.evaluation import summary
from core.evaluation.estimate import Estimate
from core.learning.metrics import Metric
from core.notices import InputError, Notice, counted, quoted
from core.running.fits import Cost
from core.running.shared_pool import worker_count

from .data import current_table, data_notices
from .jobs import duration
from .state import workspace

_SLOW_SECONDS = 120


def chart(figure: go.Figure, key: str, **options: Any) -> Any:
    """The toolbar saves a PNG or an SVG, whichever the Report page is set to."""
    picture = {"format": workspace().settings.get("picture_format", "png"), "filename": key, "scale": 2}
    config = {
        "displaylogo": False,
        "toImageButtonOptions": picture,
        "modeBarButtonsToRemove": ["lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
    }
    return st.plotly_chart(figure, key=f"chart.{key}", config=config, **options)


def titled_charts(figures: dict[str, go.Figure]) -> None:
    for column, (title, figure) in zip(st.columns(len(figures)), figures.items()):
        with column:
            st.markdown(f"**{title}**")
            chart(figure, title.lower().replace(" ", "-"))


def open_tab(tabs: Mapping[str, Callable[..., None]], key: str, *args: Any) -> None:
    """Only the open tab is computed and drawn."""
    for tab, draw in zip(st.tabs(list(tabs), key=key, on_change="rerun"), tabs.values()):
        if tab.open:
            with tab:
                draw(*args)


def table(frame: pd.DataFrame, **options: Any) -> None:
    st.dataframe(
        frame, hide_index=True, **{"height": "content" if len(frame) <= 18 else 400, "placeholder": "", **options}
    )


def small_table(frame: pd.DataFrame) -> None:
    """Plain HTML, far quicker to draw than a grid or than `st.table`, which renders each cell as Markdown."""
    st.html(f'<div class="small-table" tabindex="0">{frame.astype("str").to_html(index=False, border=0)}</div>')


def data_line(problem: Problem) -> str:
    return f"{quoted(current_table().name)} · predicting {quoted(problem.spec.target)} · {counted(len(problem), 'row')}"


def run_bar(title: str, problem: Problem, label: str, slot: str, cost: Callable[[], Cost]) -> bool:
    """The page's title and its Run button, with what a run would take. Whether the button was pressed."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header(title, anchor=False, width="stretch")
        try:
            needed, refusal = cost(), None
        except InputError as error:
            needed, refusal = Cost(0, 0), error
        seconds = needed.seconds / max(worker_count(), 1)
        if not refusal:
            st.caption(f"{counted(needed.fits, 'fit')} · about {duration(seconds)}", width="content")
        job = workspace().jobs.get(slot)
        pressed = st.button(
            label, type="primary", icon=":material/play_arrow:", disabled=bool(refusal or (job and job.running))
        )
    if refusal:
        st.error(str(refusal), icon=":material/error:")
    elif seconds > _SLOW_SECONDS:
        st.warning(
            f"This will take about {duration(seconds)}. You can leave the page meanwhile, or cancel.",
            icon=":material/schedule:",
        )
    serious = sum(notice.serious for notice in data_notices())
    warning = f" · :orange[:material/warning: {counted(serious, 'warning')} on the Data page]" if serious else ""
    st.caption(f"{data_line(problem)} · seed {workspace().settings.get('seed', 0)}{warning}")
    return pressed


def headline(estimate: Estimate, metric: Metric, level: float, *remarks: str) -> None:
    with st.container(border=True, gap="xxsmall", key="headline"):
        st.subheader(summary.headline(estimate, metric, level), anchor=False)
        st.markdown(" ".join([*remarks, summary.provenance(estimate)]).strip())


def stale_banner(data_changed: bool, settings_changed: bool) -> None:
    if data_changed or settings_changed:
        what = "data" if data_changed else "settings"
        st.warning(
            f"**Stale:** the {what} changed after this result was computed. Run again to update it.",
            icon=":material/history:",
        )


def show_notices(notices: Sequence[Notice]) -> None:
    for notice in notices:
        if notice.serious:
            st.warning(notice.message, icon=":material/warning:")
    if mild := [notice.message for notice in notices if not notice.serious]:
        st.caption("  \n".join(f":material/info: {message}" for message in mild))
