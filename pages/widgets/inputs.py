"""Input widgets that keep no value of their own: they show one, and report the user's changes to it."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import streamlit as st


@cache
def _parameters(widget_name: str) -> tuple[str, ...]:
    return tuple(inspect.signature(getattr(st, widget_name)).parameters)


def bound(
    widget: Callable[..., Any], label: str, *args: Any, value: Any, change: Callable[[Any], object], **options: Any
) -> None:
    """Draw `widget` at `value`. If `change` does not take up a new value, the widget springs back.

    Its options may be a mapping from each value to its label.
    """
    parameters = _parameters(widget.__name__)
    given = dict(zip(parameters[1:], args)) | options
    key = given.setdefault("key", f"input.{label}")
    if "options" in given:
        if isinstance(given["options"], Mapping):
            given["format_func"] = given["options"].get
        given["options"] = list(given["options"])
    # Only on a difference: pushing a value to the browser would wipe what the user is typing.
    if key in st.session_state and st.session_state[key] != value:
        st.session_state[key] = value
    if "index" in parameters:
        given["index"] = given["options"].index(value) if value in given["options"] else None
    else:
        given["default" if "default" in parameters else "value"] = value
    widget(label, on_change=lambda: change(st.session_state[key]), **given)


def look_at(label: str, choices: Mapping[Any, str], key: str, usual: Any = None, **options: Any) -> Any:
    """Pick a part of a result to look at. It changes no number, so it belongs to the tab and not to the workspace."""
    remembered = st.session_state.setdefault("looking_at", {})
    value = next(each for each in (remembered.get(key), usual, *choices) if each in choices)
    bound(
        st.selectbox, label, choices, value=value, change=lambda new: remembered.update({key: new}), key=key, **options
    )
    return value
