"""These input widgets keep no value of their own: they show one, and report the user's changes to it."""

import inspect
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any

import streamlit as st

REFUSAL = "input.refusal"  # in the session's state, until the page has shown it


@cache
def _parameters(widget_name: str) -> tuple[str, ...]:
    return tuple(inspect.signature(getattr(st, widget_name)).parameters)


def _key_for(name: str, value: Any, labels: list[str | None]) -> str:
    """Return a widget's key, which changes so that a widget that shows another value is replaced by a new one.

    Pushing the value to the old one is not safe: the browser may send its old value back first, as if just typed.
    A list would also go on showing the old label of a value whose label has changed.
    """
    editions = st.session_state.setdefault("input.editions", Counter())
    drawn = st.session_state.setdefault("input.labels", {})
    old_value, old_labels = drawn.get(name, (value, labels))
    is_relabelled = old_value == value and old_labels != labels
    if is_relabelled or st.session_state.get(f"{name}.{editions[name]}", value) != value:
        editions[name] += 1
    drawn[name] = (value, labels)
    return f"{name}.{editions[name]}"


def _labels_of(value: Any, options: Any) -> list[str | None]:
    """Return the label of each chosen value, where the options are a mapping."""
    chosen = value if isinstance(value, list) else [value]
    return [options.get(each) for each in chosen] if isinstance(options, Mapping) else []


def _within(label: str, low: float | None, high: float | None, change: Callable[[Any], object], value: Any) -> None:
    """Pass on a field's number if it is in range, and otherwise refuse it."""
    if value is not None and low is not None and value < low:
        st.session_state[REFUSAL] = f"**{label}** cannot be {value:,}. Enter {low:,} or more."
    elif value is not None and high is not None and value > high:
        st.session_state[REFUSAL] = f"**{label}** cannot be {value:,}. Enter {high:,} or less."
    else:
        change(value)


def bound(
    widget: Callable[..., Any], label: str, *args: Any, value: Any, change: Callable[[Any], object], **options: Any
) -> None:
    """Draw `widget` at `value`. If `change` does not take up a new value, the widget springs back.

    Its options may be a mapping from each value to its label.
    """
    parameters = _parameters(widget.__name__)
    given = dict(zip(parameters[1:], args)) | options
    key = given["key"] = _key_for(given.get("key", f"input.{label}"), value, _labels_of(value, given.get("options")))
    if widget.__name__ == "number_input":
        # A field that knows its range keeps a wrong number to itself, and Run would then use the old one.
        low, high = given.pop("min_value", None), given.pop("max_value", None)
        change = partial(_within, label, low, high, change)
        if isinstance(low, int):
            given.setdefault("step", 1)  # which keeps an empty field one for whole numbers
    if "options" in given:
        if isinstance(given["options"], Mapping):
            given["format_func"] = given["options"].get
        given["options"] = list(given["options"])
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
