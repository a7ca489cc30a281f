"""This is Foldwise without the dashboard. These names are the public interface; see docs/reference.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import compare, evaluate, load, score, tune
    from .data.reading.read import read_table
    from .notices import InputError

__all__ = ["InputError", "compare", "evaluate", "load", "read_table", "score", "tune"]

_HOMES = dict.fromkeys(__all__, ".api") | {"InputError": ".notices", "read_table": ".data.reading.read"}


def __getattr__(name: str) -> Any:
    """Load a public name on first use.

    The libraries take seconds, during which the command must already handle Ctrl-C.
    """
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
