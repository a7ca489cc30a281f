"""One visitor's data, settings and results, which outlive page switches and a refresh."""

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, is_dataclass
from datetime import date, time
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.data.spec import Spec
from core.data.table import ReadOptions, Table
from core.running.jobs import Job

from ..server.tab import visitor_id
from ..server.visitors import Registry


@dataclass(eq=False)
class Workspace:
    table: Table | None = None
    source: bytes | None = None  # the uploaded file
    sample: str | None = None
    read_options: ReadOptions = field(default_factory=ReadOptions)
    spec: Spec | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    jobs: dict[str, Job[Any]] = field(default_factory=dict)
    searches: list[Any] = field(default_factory=list)
    cache: dict[Any, Any] = field(default_factory=dict)  # fitted batches
    memo: dict[Any, Any] = field(default_factory=dict)  # derived values
    test_openings: list[Any] = field(default_factory=list)
    card: dict[str, Any] = field(default_factory=dict)

    @property
    def nbytes(self) -> int:
        return _footprint(*vars(self).values())

    @property
    def busy(self) -> bool:
        return any(job.running for job in list(self.jobs.values()))

    @property
    def holds_work(self) -> bool:
        return bool(self.source or self.jobs or self.searches or self.card)

    def drop_derived(self) -> None:
        # New dicts, because a running job may be reading the old ones.
        self.cache, self.memo = {}, {}

    def close(self) -> None:
        for job in list(self.jobs.values()):
            job.cancel()


def _footprint(*roots: Any) -> int:
    """Bytes held, counting what results and the cache share only once."""
    total, seen, pending = 0, set(), list(roots)
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, pd.DataFrame):
            total += int(value.memory_usage(deep=True).sum())
        elif isinstance(size := getattr(value, "nbytes", None), int | np.integer):
            total += int(size)
        else:
            total += sys.getsizeof(value)
            if isinstance(value, dict):
                pending += list(value.values())
            elif isinstance(value, list | tuple):
                pending += value
            elif isinstance(value, Job) or is_dataclass(value):
                pending += list(getattr(value, "__dict__", {}).values())
    return total


WORKSPACES = Registry(Workspace, shrink=Workspace.drop_derived, holds_work=lambda space: space.holds_work)


def workspace() -> Workspace:
    return WORKSPACES.get(visitor_id())


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, date | time):
        return value.isoformat()
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _chosen(kept: Any, options: list[Any], several: bool) -> Any:
    plain = _plain(options)
    if not several:
        return options[plain.index(kept)]
    if not isinstance(kept, list):
        raise ValueError
    return [options[plain.index(item)] for item in kept]


def _bounded(kept: Any, like: Any, low: Any, high: Any) -> Any:
    if isinstance(like, list | tuple):
        return tuple(_bounded(item, model, low, high) for item, model in zip(kept, like, strict=True))
    if like is None:
        like = kept if low is None or kept is None else low
    value = type(like).fromisoformat(kept) if isinstance(like, date | time) else kept
    if type(like) in (int, float) and type(value) in (int, float) and type(like)(value) == value:
        value = type(like)(value)
    if type(value) is not type(like):
        raise ValueError
    if value is not None and not ((low is None or low <= value) and (high is None or value <= high)):
        raise ValueError
    return value


def _restored(kept: Any, default: Any, name: str, given: dict[str, Any]) -> Any:
    """A setting as its widget takes it. Raises if the widget no longer offers it."""
    if "options" not in given:
        like = default.item() if isinstance(default, np.generic) else default
        return _bounded(kept, like, given.get("min_value"), given.get("max_value"))
    if kept is None and default is None:
        return None
    if name == "select_slider" and isinstance(default, list | tuple):
        first, last = _chosen(kept, given["options"], several=True)
        return first, last
    several = name == "multiselect" or given.get("selection_mode") == "multi"
    value = _chosen(kept, given["options"], several)
    if several and len(value) > (given.get("max_selections") or len(value)):
        raise ValueError
    return value


@cache
def _parameters(name: str) -> tuple[str, ...]:
    return tuple(inspect.signature(getattr(st, name)).parameters)


def remembered(widget: Callable[..., Any], label: str, *args: Any, key: str, default: Any, **kwargs: Any) -> Any:
    """Draw an input widget (outside any form) whose value lives in `workspace().settings[key]` as plain data."""
    name, settings = widget.__name__, workspace().settings
    given = dict(zip(_parameters(name)[1:], args)) | kwargs
    if "options" in given:
        given["options"] = list(given["options"])
    try:
        value = _restored(_plain(settings[key]), default, name, given)
    except (KeyError, ValueError, TypeError, OverflowError):
        value = default
    then = given.pop("on_change", None)

    def keep(*args: Any, **kwargs: Any) -> None:
        workspace().settings[key] = _plain(st.session_state[key])
        if then:
            then(*args, **kwargs)

    # Only on a difference: pushing a value to the browser would wipe what the user is typing.
    if key in st.session_state and _plain(st.session_state[key]) != _plain(value):
        st.session_state[key] = value
    if "index" in _parameters(name):
        given["index"] = None if value is None and None not in given["options"] else given["options"].index(value)
    else:
        given["default" if "default" in _parameters(name) else "value"] = value
    value = widget(label, key=key, on_change=keep, **given)
    settings[key] = _plain(value)
    return value
