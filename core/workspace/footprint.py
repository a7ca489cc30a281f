"""Measure how much memory some values hold."""

import sys
from dataclasses import is_dataclass
from typing import Any

import numpy as np
import pandas as pd


def _parts(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return list(value.values())
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, np.ndarray):
        return [] if value.base is None else [value.base]
    return list(getattr(value, "__dict__", {}).values()) if is_dataclass(value) else []


def footprint(*roots: Any) -> int:
    """Count the bytes that these values hold. What results, tables and the cache share is counted once."""
    total = 0
    seen = set()
    pending = list(roots)
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, pd.DataFrame):
            total += int(value.memory_usage(deep=True).sum())
        else:
            total += sys.getsizeof(value)  # for an array, with its numbers only if it owns them
            pending += _parts(value)
    return total
