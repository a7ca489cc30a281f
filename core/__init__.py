"""Foldwise without the dashboard. These four names are the public interface; see docs/reference.md."""

from .api import evaluate, tune
from .data.read import read_table
from .notices import InputError

__all__ = ["InputError", "evaluate", "read_table", "tune"]
