"""Word what Foldwise tells its user. Messages are Markdown, in which anything the user wrote is `quoted`."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import wraps
from inspect import signature
from typing import Any, ParamSpec, TypeVar

Entry = TypeVar("Entry")
Returned = TypeVar("Returned")
Parameters = ParamSpec("Parameters")

_MOST_QUOTED = 500  # characters


class InputError(ValueError):
    """The input cannot be used. The message names the cause and the remedy."""


@dataclass(frozen=True)
class Remedy:
    """A remedy is one click that settles a notice, with new values for fields of ReadOptions or of Spec."""

    label: str
    reading: dict[str, Any] = field(default_factory=dict)
    spec: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Notice:
    """A notice is something that the user should know, which does not stop the work."""

    code: str
    message: str
    column: str | None = None
    remedy: Remedy | None = None
    serious: bool = False  # a score may mislead until the user acts

    def to_dict(self) -> dict[str, Any]:
        """Return the notice as it appears in JSON output."""
        return {"code": self.code, "column": self.column, "message": self.message, "serious": self.serious}


def quoted(value: object, most: int = _MOST_QUOTED) -> str:
    """Return a value as a Markdown code span, the one form in which no character is markup.

    A text of over `most` characters is cut short.
    """
    text = str(value)
    if len(text) > most:
        text = text[:most] + "…"
    text = " ".join(text.split()) or " "
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def described(value: object) -> str:
    """Quote a refused value, so that the text `1` cannot be taken for the number."""
    return f"the text {quoted(value)}" if isinstance(value, str) else quoted(value)


def first_line(error: BaseException) -> str:
    """Return what somebody else's code said as it failed. A `KeyError` says only the key, so other kinds are named."""
    line = str(error).strip().split("\n")[0]
    if line and isinstance(error, ValueError):
        return line
    return f"{type(error).__name__}: {line}".removesuffix(": ")


def listed(values: Iterable[object], most: int = 6) -> str:
    """Return the first few values, quoted, and how many more there are."""
    every = list(values)
    shown = ", ".join(quoted(value) for value in every[:most])
    if len(every) > most:
        return f"{shown} and {len(every) - most:,} more"
    return shown


def in_words(items: Iterable[str]) -> str:
    """Join items as "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun: "1 row", "1,200 rows"."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {plural or noun + 's'}"


def look_up(catalogue: Mapping[str, Entry], name: object, kind: str) -> Entry:
    """Return the entry of that name. The refusal of an unknown name suggests the closest one."""
    if isinstance(name, str) and name in catalogue:
        return catalogue[name]
    close = get_close_matches(str(name), list(catalogue), n=1)
    hint = f" Did you mean {quoted(close[0])}?" if close else ""
    raise InputError(f"There is no {kind} named {quoted(name)}.{hint} Choose from {listed(catalogue, 30)}.")


def refuses_unknown_options(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Make a function answer a misspelt keyword with an `InputError` that suggests the closest one."""

    @wraps(function)
    def checked(*arguments: Parameters.args, **options: Parameters.kwargs) -> Returned:
        for name in options:
            look_up(signature(function).parameters, name, "option")
        return function(*arguments, **options)

    return checked
