"""Which class recall, precision and their like are about."""

import re

import numpy as np

from ..notices import look_up
from .cells import tidy
from .table import as_label

_YES_AND_NO = {
    ("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"), ("1", "0"), ("1", "-1"), ("+1", "-1"), ("+", "-"),
    ("positive", "negative"), ("pos", "neg"),
}  # fmt: skip


def _are_yes_and_no(yes: str, no: str) -> bool:
    """`no fraud`, `not_fraud` and `non-fraud` are all the no of `fraud`."""
    yes, no = yes.lower(), no.lower()
    return (yes, no) in _YES_AND_NO or bool(re.fullmatch(rf"(no|not|non)[-_ ]?{re.escape(yes)}", no))


def plain_yes(classes: tuple[str, ...]) -> str | None:
    """Of two classes that are a plain yes and no, the yes."""
    return next((yes for yes, no in (classes, classes[::-1]) if _are_yes_and_no(yes, no)), None)


def class_named(classes: tuple[str, ...], label: object) -> str:
    """The class that a user's label stands for. Refuses a label of none."""
    known = {name: name for name in classes}
    text = as_label(label.item() if isinstance(label, np.generic) else label)
    return look_up(known, text if text in known else tidy(text), "class")


def positive_class(classes: tuple[str, ...], y: np.ndarray, wanted: object) -> str | None:
    """The one that was named. Else, of two classes, the yes or the rarer one; of more, none."""
    if classes and wanted is not None:
        return class_named(classes, wanted)
    if len(classes) != 2:
        return None
    first, second = np.bincount(y, minlength=2)
    return plain_yes(classes) or classes[0 if first < second else 1]
