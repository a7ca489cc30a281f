"""Draw charts, tables, headlines and notices, so that they look the same on every page."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from core.charts.heading import downloadable, titled
from core.data.dataset import Dataset
from core.experiments import headlines
from core.inference.estimate import Estimate
from core.inference.scorer import Scorer
from core.notices import Notice, in_words

PICTURE_FORMAT = "picture_format"  # in the session's state


def head_downloads() -> None:
    """Add the script that puts each downloaded chart under its heading. Call this once for the page."""
    script = Path(__file__).with_name("saving_charts.js").read_text(encoding="utf-8")
    st.html(f'<script class="saving-charts">{script}</script>', unsafe_allow_javascript=True)


def chart(figure: go.Figure, key: str, dataset: Dataset | None = None, model: str = "", **options: Any) -> Any:
    """Draw a chart whose toolbar saves it under its heading, as a PNG or an SVG, whichever the Report page is set to.

    `dataset` and `model` are the result's, for a figure that does not know them. One with no heading is refused.
    """
    kind = st.session_state.get(PICTURE_FORMAT, "png")
    picture = {"format": kind, "filename": key, "scale": 3 if kind == "png" else 1}
    figure = downloadable(titled(figure, table=dataset or "", model=model))
    figure.layout.meta |= {"file": picture}
    config = {
        "displaylogo": False,
        "toImageButtonOptions": picture,
        "modeBarButtonsToRemove": ["lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
    }
    return st.plotly_chart(figure, key=f"chart.{key}", config=config, **options)


def titled_charts(figures: dict[str, go.Figure], dataset: Dataset | None = None, across: int | None = None) -> None:
    """Draw charts side by side under their titles, all in one row unless only so many may stand `across`."""
    charts = list(figures.items())
    across = across or len(charts)
    for start in range(0, len(charts), across):
        for column, (title, figure) in zip(st.columns(across), charts[start:]):
            with column:
                st.markdown(f"**{title}**")
                chart(figure, title.lower().replace(" ", "-"), dataset)


def open_tab(tabs: Mapping[str, Callable[..., None]], key: str, *args: Any) -> None:
    """Draw a row of tabs, and call only the open tab's function, with `args`."""
    for tab, draw in zip(st.tabs(list(tabs), key=key, on_change="rerun"), tabs.values()):
        if tab.open:
            with tab:
                draw(*args)


def table(frame: pd.DataFrame, **options: Any) -> None:
    """Draw a table as a grid that can be sorted and scrolled."""
    usual: dict[str, Any] = {"height": "content" if len(frame) <= 18 else 400, "placeholder": ""}
    st.dataframe(frame, hide_index=True, **usual | options)


def small_table(frame: pd.DataFrame) -> None:
    """Draw a table as plain HTML.

    That is far quicker than a grid, or than `st.table`, which renders each cell as Markdown.
    """
    st.html(f'<div class="small-table" tabindex="0">{frame.astype("str").to_html(index=False, border=0)}</div>')


def bullets(lines: Sequence[str]) -> None:
    """Draw lines of Markdown as a bulleted list."""
    st.markdown("\n".join(f"- {line}" for line in lines))


def notes(lines: Sequence[str]) -> None:
    """Draw lines of Markdown in small print."""
    if lines:
        st.caption("  \n".join(lines))


def headline(estimate: Estimate, scorer: Scorer, level: float, *remarks: str) -> None:
    """Draw the number to report. How it came about is in its tooltip, but a caveat stands in plain sight."""
    if estimate.is_withheld:
        st.container(border=True).markdown(f"**No number to report.** {estimate.reason}")
        return
    how = f"**{estimate.label}.** {headlines.provenance(estimate)}"
    caveat = f":orange[:material/warning:] {estimate.caveat}" if estimate.caveat else ""
    with st.container(border=True, gap=None, key="headline"):
        st.subheader(headlines.headline(estimate, scorer, level), anchor=False, help=how)
        st.markdown(" ".join(["**Report this.**", *remarks, caveat]).strip())


def error(message: str) -> None:
    """Show a message in Markdown as an error."""
    st.error(message, icon=":material/error:")


def stale_banner(differences: Sequence[str]) -> None:
    """Warn of how a result's experiment differs from the one that the controls would run, if it does."""
    if differences:
        st.warning(
            f"**Stale:** this result differs from the present settings in {in_words(differences)}. "
            "Run again to update it.",
            icon=":material/history:",
        )


def show_notices(notices: Sequence[Notice]) -> None:
    """Show the serious notices as warnings, and the others in small print."""
    for notice in notices:
        if notice.serious:
            st.warning(notice.message, icon=":material/warning:")
    if mild := [notice.message for notice in notices if not notice.serious]:
        st.caption("  \n".join(f":material/info: {message}" for message in mild))
