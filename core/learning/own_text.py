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


def text_of(estimator: Any) -> str:
    """Return an estimator's repr on one line.

    One that leaves something out ends in a checksum of the whole, so that two models do not pass for one.
    """
    text = " ".join(_ADDRESS.sub("", repr(estimator)).split())
    if len(text) <= _LONGEST_TEXT and not _LEAVES_OUT.search(text):
        return text
    checksum = hashlib.sha256(_ADDRESS.sub("", _in_full(estimator)).encode()).hexdigest()[:12]
    return f"{text[:_LONGEST_TEXT]} [checksum {checksum}]"
