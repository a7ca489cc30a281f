"""Loading a file on the Data page, and overriding what the reader assumed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from core.data.samples import SAMPLES
from core.data.table import ENCODINGS, KINDS, SEPARATORS, ReadOptions
from core.notices import InputError, Remedy, quoted

from ..server.uploads import uploader
from .data import change_spec, current_table, read_again, use_file, use_sample
from .state import remembered, workspace

_AUTOMATIC = "Automatic"


@dataclass(frozen=True)
class Unread:
    """An upload that could not be read, kept so that another separator or encoding can be tried on it."""

    name: str
    data: bytes
    options: ReadOptions


def attempt(action: Callable[[], None]) -> None:
    """For callbacks: a refusal is kept, to be shown in its place on the page."""
    try:
        action()
    except InputError as error:
        st.session_state["refusal"] = str(error)


def bound(
    widget: Callable[..., Any], label: str, *args: Any, value: Any, change: Callable[[Any], None], **options: Any
) -> None:
    """A widget that shows a value kept elsewhere, and reports the user's changes to it."""
    key, settings = f"data.{label}", workspace().settings
    settings[key] = value
    remembered(
        widget,
        label,
        *args,
        key=key,
        default=value,
        on_change=lambda: attempt(lambda: change(workspace().settings[key])),
        **options,
    )


def _read(upload: Unread) -> None:
    st.session_state["unread"] = upload
    use_file(upload.name, upload.data, upload.options)
    del st.session_state["unread"]


def _change_reading(**changes: Any) -> None:
    if upload := st.session_state.get("unread"):
        _read(replace(upload, options=replace(upload.options, **changes)))
    else:
        read_again(**changes)


def apply_remedy(remedy: Remedy) -> None:
    st.session_state.pop("unread", None)
    attempt(lambda: read_again(**remedy.reading) if remedy.reading else change_spec(**remedy.spec))


def source_widgets() -> None:
    def receive(name: str, data: bytes) -> None:
        attempt(lambda: _read(Unread(name, data, ReadOptions())))

    def choose(name: str | None) -> None:
        st.session_state.pop("unread", None)
        if name:
            use_sample(name)

    formats = "CSV, TSV, .data, .txt, Excel, OpenDocument, ARFF or Parquet. It stays in the server's memory only."
    uploader("Upload a table", receive, formats)
    bound(
        st.selectbox,
        "Or pick a sample",
        SAMPLES,
        value=workspace().sample,
        change=choose,
        format_func=lambda name: SAMPLES[name].label,
    )


def _override(label: str, field: str, names: dict[Any, str], options: ReadOptions) -> None:
    def change(name: str) -> None:
        _change_reading(**{field: {shown: value for value, shown in names.items()}.get(name)})

    bound(
        st.selectbox,
        label,
        [_AUTOMATIC, *names.values()],
        value=names.get(getattr(options, field), _AUTOMATIC),
        change=change,
    )


def _column_type(options: ReadOptions) -> None:
    table = current_table()
    left, right = st.columns(2)
    with left:
        name = remembered(
            st.selectbox, "Change the type of", table.frame.columns, key="data.typed", default=table.frame.columns[0]
        )
    with right:
        bound(
            st.selectbox,
            "To",
            KINDS,
            value=table.kinds[name],
            change=lambda kind: read_again(kinds={**options.kinds, name: kind}),
        )


def override_widgets() -> None:
    upload, reading = st.session_state.get("unread"), current_table().reading
    options = upload.options if upload else workspace().read_options
    title = f"Try reading {quoted(upload.name)} another way" if upload else "Change how the file is read"
    with st.expander(title, icon=":material/settings:"):
        first, second, third = st.columns(3)
        with first:
            _override("Separator", "separator", {name: name.capitalize() for name in SEPARATORS}, options)
            _override("Encoding", "encoding", {name: name for name in ENCODINGS}, options)
        with second:
            _override("Header row", "header", {0: "No header"} | {row: f"Row {row}" for row in range(1, 101)}, options)
            _override("Dates", "day_first", {True: "Day first", False: "Month first"}, options)
        with third:
            _override("Decimal mark", "decimal", {".": "Point", ",": "Comma"}, options)
            bound(
                st.text_input,
                "Also read as missing",
                value="; ".join(options.missing),
                placeholder="-200; unknown",
                change=lambda text: _change_reading(missing=tuple(filter(None, map(str.strip, text.split(";"))))),
            )
        if not upload:
            _column_type(options)
            st.button(
                "Back to automatic",
                on_click=attempt,
                args=(lambda: read_again(**vars(ReadOptions())),),
                disabled=options == ReadOptions(),
            )
    if not upload and len(reading.sheets) > 1:
        bound(
            st.selectbox,
            "Sheet",
            reading.sheets,
            value=reading.sheet,
            change=lambda sheet: read_again(**vars(ReadOptions(sheet=sheet))),
        )
