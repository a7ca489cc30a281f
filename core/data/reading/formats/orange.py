"""Read the top of Orange's .tab files, which have a row of names, one of types and one of roles."""

import re

from ....notices import Notice, listed
from ...columns.kinds.cells import Row, cell_at
from ...table import Reading, ReadOptions
from ..layout.header import Top

_KINDS = {"d": "categorical", "discrete": "categorical", "s": "text", "string": "text", "text": "text"}
_TYPES = {*_KINDS, "c", "continuous", "n", "numeric", "t", "time"}
_TARGET = {"class", "c"}
_WEIGHT = {"weight", "w"}
_NO_FEATURE = {"meta", "m", "ignore", "i", *_WEIGHT}
_SETTING = re.compile(r"[^=]+=.*")  # any role may be followed by these
_HEADER_ROWS = 3


def _kind(declared: str) -> str | None:
    """Return the kind that a type declares. A list of values with spaces between them declares labels, too."""
    return "categorical" if " " in declared else _KINDS.get(declared)


def _roles(cell: str) -> set[str]:
    return {word for word in re.split(r"(?<!\\) ", cell) if word and not _SETTING.fullmatch(word)}


def orange_top(rows: list[Row], options: ReadOptions, reading: Reading) -> Top | None:
    """Return where an Orange table starts, or None for any other text.

    A table of single letters has no empty roles, and no role written out.
    """
    if options.header not in (None, 1) or len(rows) <= _HEADER_ROWS:
        return None
    names, types, roles = rows[:_HEADER_ROWS]
    are_types = not _TYPES.isdisjoint(types) and all(cell in _TYPES or not cell or " " in cell for cell in types)
    are_roles = all(_roles(cell) <= _TARGET | _NO_FEATURE for cell in roles)
    are_letters = len(roles) == len(names) and all(len(cell) == 1 for cell in roles)
    if not (are_types and are_roles) or are_letters:
        return None
    for column, name in enumerate(names):
        role = _roles(cell_at(roles, column))
        if name and (kind := _kind(cell_at(types, column))):
            reading.declared_kinds[name] = kind
        if role & _TARGET:
            reading.target = reading.target or name
        if role & _WEIGHT:
            reading.weight = reading.weight or name
        if role & _NO_FEATURE or (role & _TARGET and name != reading.target):
            reading.set_aside += (name,)
    if unused := [name for name in reading.set_aside if name != reading.weight]:
        message = f"The file says not to learn from {listed(unused)}. Name them as features to use them."
        reading.notices.append(Notice("set-aside", message, unused[0]))
    reading.header = 1
    reading.assumed.append("Orange's three header rows")
    return Top(names, _HEADER_ROWS)
