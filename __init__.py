"""Foldwise: how good is my model, really? Installed, this folder is the package `foldwise`; see docs/reference.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .core import InputError, compare, evaluate, load, read_table, score, tune

__all__ = ["InputError", "compare", "evaluate", "load", "read_table", "score", "tune"]


def __getattr__(name: str) -> Any:
    """Take a public name from `core`, which loads each on first use."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".core", __name__), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
