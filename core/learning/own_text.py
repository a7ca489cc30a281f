"""Write the text by which a user's own estimator is described, and by which it is known again after a restart."""

import hashlib
import inspect
import re
from contextlib import suppress
from typing import Any

import numpy as np

from . import anatomy

_LONGEST_TEXT = 4_000
_DEEPEST = 20
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")  # which differs from run to run
_LEAVES_OUT = re.compile(r"\.\.\.|<")  # scikit-learn shortens a long repr, and `<function f>` shows no code


def _in_full(value: Any, depth: int = 0) -> str:
    """Spell out a value in full: an estimator's parameters, a plain object's fields, or a function's code."""
    if inspect.isfunction(value):
        with suppress(OSError):  # one that was typed at a prompt has no source
            return inspect.getsource(value)
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        parts: dict[Any, Any] = dict(enumerate(value))
    elif isinstance(value, dict):
        parts = value
    elif isinstance(value, type):
        parts = {}
    elif type(value).__repr__ is object.__repr__ and not hasattr(value, "get_params"):
        parts = getattr(value, "__dict__", {})
    else:
        parts = anatomy.parameters(value, deep=False)
    if not parts or depth > _DEEPEST:
        return repr(value)
    inner = ", ".join(f"{name}={_in_full(part, depth + 1)}" for name, part in parts.items())
    return f"{type(value).__name__}({inner})"


def _on_one_line(value: Any) -> str:
    return " ".join(_ADDRESS.sub("", repr(value)).split())


def _unabridged(value: Any) -> str:
    """Return a repr on one line, with the steps and parameters that scikit-learn would shorten to `...`."""
    text = _on_one_line(value)
    if "..." not in text:
        return text
    if isinstance(value, list | tuple):
        inner = ", ".join(map(_unabridged, value))
        return f"[{inner}]" if isinstance(value, list) else f"({inner})"
    if isinstance(value, type) or not hasattr(value, "get_params"):
        return text
    defaults = {name: repr(each.default) for name, each in inspect.signature(type(value)).parameters.items()}
    parameters = anatomy.parameters(value, deep=False).items()
    changed = [f"{name}={_unabridged(part)}" for name, part in parameters if repr(part) != defaults.get(name)]
    return f"{type(value).__name__}({', '.join(changed)})"


def known_by(text: str) -> str:
    """Return the part of a `text_of` that tells one model from another: its checksum, or else all of it."""
    return text.rpartition(" [checksum ")[2]


def text_of(estimator: Any) -> str:
    """Return an estimator's repr on one line, with every step.

    Where a repr is shortened or shows no code, a checksum of the whole follows, so that two models do not pass for one.
    """
    text = _on_one_line(estimator)
    if len(text) <= _LONGEST_TEXT and not _LEAVES_OUT.search(text):
        return text
    checksum = hashlib.sha256(_ADDRESS.sub("", _in_full(estimator)).encode()).hexdigest()[:12]
    return f"{_unabridged(estimator)[:_LONGEST_TEXT]} [checksum {checksum}]"
