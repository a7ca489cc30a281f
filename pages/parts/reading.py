"""Draw the Data page's controls that load a file, and that override what the reader assumed."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from core.data.columns.questions import Question
from core.data.samples import SAMPLES
from core.data.table import ENCODINGS, KINDS, SEPARATORS, ReadOptions
from core.notices import quoted
from core.workspace import table_actions as actions
from core.workspace.homework.served import served_name, served_tables
from core.workspace.open_table import OpenTable
from core.workspace.value import Workspace

from ..server.uploads import uploader
from ..widgets.inputs import bound, look_at
from . import session

_AUTOMATIC = "Automatic"
_FORMATS = "CSV and other text, Excel, OpenDocument, SPSS, Stata, SAS, R, Orange, ARFF or Parquet, also in .zip or .gz."
_OVERRIDES: dict[str, tuple[str, dict[Any, str]]] = {
    "separator": ("Separator", {name: name.capitalize() for name in SEPARATORS}),
    "header": ("Header row", {0: "No header"} | {row: f"Row {row}" for row in range(1, 101)}),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "encoding": ("Encoding", {name: name for name in ENCODINGS}),
    "day_first": ("Dates", {True: "Day first", False: "Month first"}),
}


def _use_served(name: str | None) -> None:
    if name and (content := served_tables()[name].file):
        session.act(actions.Upload(name, content))


def source_widgets(workspace: Workspace) -> None:
    """Draw the sidebar's choice of a table: a new upload, an earlier one, one of the server's, or a sample."""
    source = workspace.table.source
    uploader("Upload a table", lambda name, data: session.act(actions.Upload(name, data)), _FORMATS)
    with st.empty():
        if (uploads := workspace.uploads) and list(uploads) != [source.key]:
            bound(
                st.selectbox,
                "Or an earlier upload",
                uploads,
                value=source.key if source.upload else None,
                change=lambda key: session.act(actions.UseTable(key)) if key else None,
            )
    if served_tables():
        bound(
            st.selectbox,
            "Or a table of this server",
            list(served_tables()),
            value=served_name(source),
            change=_use_served,
        )
    bound(
        st.selectbox,
        "Or pick a sample",
        {name: sample.label for name, sample in SAMPLES.items()},
        value=source.sample,
        change=lambda name: session.act(actions.UseSample(name)) if name else None,
    )


def _overrides(options: ReadOptions, change: Callable[[dict[str, Any]], None], prefix: str) -> None:
    def override(field: str, label: str, names: dict[Any, str]) -> None:
        values = {shown: value for value, shown in names.items()}
        bound(
            st.selectbox,
            label,
            [_AUTOMATIC, *values],
            value=names.get(getattr(options, field), _AUTOMATIC),
            change=lambda shown: change({field: values.get(shown)}),
            key=f"{prefix}.{field}",
        )

    columns = st.columns(3)
    for (field, (label, names)), column in zip(_OVERRIDES.items(), columns * 2):
        with column:
            override(field, label, names)
    with columns[-1]:
        bound(
            st.text_input,
            "Also read as missing",
            value="; ".join(actions.markers_of(options)),
            change=lambda text: change(actions.with_markers(options, text)),
            placeholder="-200; unknown",
            key=f"{prefix}.missing",
        )


def _try_unread(changes: dict[str, Any]) -> None:
    if upload := session.desk().unread:
        session.act(replace(upload, options=replace(upload.options, **changes)))


def unread_widgets() -> None:
    """Offer other ways to read a file that could not be read. These controls never touch the table in use."""
    with st.empty():
        if upload := session.desk().unread:
            with st.expander(f"Try reading {quoted(upload.name)} another way", icon=":material/settings:"):
                _overrides(upload.options, _try_unread, "unread")


def question_box(table: OpenTable, question: Question) -> None:
    """Ask what must be known before anything is learned, with a button for each answer."""
    with st.container(border=True):
        st.markdown(f":orange[:material/help:] {question.text}")
        with st.container(horizontal=True):
            for number, answer in enumerate(question.answers):
                action = actions.apply_remedy(table, answer.remedy(question.column, table.source.options))
                st.button(answer.label, key=f"answer.{number}", on_click=session.act, args=(action,))
        st.caption("Or correct those cells, and upload the file again.")


def _column_type(key: str, kinds: dict[str, str]) -> None:
    left, right = st.columns(2)
    with left:
        name = look_at("Change the type of", {name: name for name in kinds}, "data.typed")
    with right:
        bound(
            st.selectbox,
            "To",
            KINDS,
            value=kinds[name],
            change=lambda kind: session.act(actions.Retype(key, name, kind)),
        )


def override_widgets(table: OpenTable) -> None:
    """Draw the controls that change how the table in use is read, and which sheet it is."""
    key = table.key
    with st.expander("Change how the file is read", icon=":material/settings:"):
        _overrides(table.source.options, lambda changes: session.act(actions.ReadAgain(key, changes)), "reading")
        _column_type(key, table.source.table.kinds)
        automatic = actions.back_to_automatic(table)
        st.button("Back to automatic", on_click=session.act, args=(automatic,), disabled=automatic is None)
    reading = table.source.table.reading
    if len(reading.sheets) > 1:
        bound(
            st.selectbox,
            "Sheet",
            reading.sheets,
            value=reading.sheet,
            change=lambda sheet: session.act(actions.UseSheet(key, sheet)),
        )
