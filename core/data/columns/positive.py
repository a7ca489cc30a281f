"""Decide which class recall, precision and their like are about."""

import re

import numpy as np

from ...notices import look_up
from ..table import as_label
from .kinds.cells import tidy
from .words import words_in

_YES_AND_NO = {
    ("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"), ("1", "0"), ("1", "-1"), ("+1", "-1"), ("+", "-"),
    ("positive", "negative"), ("pos", "neg"),
}  # fmt: skip
_CHANCE_WORDS = {"p", "pr", "prob", "proba", "probability", "chance", "class"}
_NEGATIONS = {"no", "not", "non"}
_SAME_MEANING = {"dead": "died", "death": "died", "die": "died", "mortality": "died"}


def _are_yes_and_no(yes: str, no: str) -> bool:
    """Return whether two labels are a yes and its no.

    `no fraud`, `not_fraud` and `non-fraud` are all the no of `fraud`.
    """
    yes, no = yes.lower(), no.lower()
    return (yes, no) in _YES_AND_NO or bool(re.fullmatch(rf"(no|not|non)[-_ ]?{re.escape(yes)}", no))


def plain_yes(classes: tuple[str, ...]) -> str | None:
    """Return the yes of two classes that are a plain yes and no, and otherwise None."""
    return next((yes for yes, no in (classes, classes[::-1]) if _are_yes_and_no(yes, no)), None)


def class_named(classes: tuple[str, ...], label: object) -> str:
    """Return the class that a user's label stands for, and refuse a label that stands for none."""
    known = {name: name for name in classes}
    text = as_label(label.item() if isinstance(label, np.generic) else label)
    return look_up(known, text if text in known else tidy(text), "class")


def positive_class(classes: tuple[str, ...], y: np.ndarray, wanted: object) -> str | None:
    """Return the class that was named. Failing that, return the yes or the rarer of two classes, and None of more."""
    if classes and wanted is not None:
        return class_named(classes, wanted)
    if len(classes) != 2:
        return None
    first, second = np.bincount(y, minlength=2)
    return plain_yes(classes) or classes[0 if first < second else 1]


def _stems(text: str) -> list[str]:
    """Return the stems of a text's words. `fail`, `failed` and `failure` have one stem."""
    words = (_SAME_MEANING.get(word, word) for word in words_in(text))
    return [re.sub(r"(?<=\w{4})(ed|ing|ure|al|e|(?<!s)s)$", "", word) for word in words]


def _mention(name: str, label: str) -> slice | None:
    """Return the words of a name that spell a label."""
    words, wanted = _stems(name), _stems(label)
    for start in range(len(words) if wanted else 0):
        found = slice(start, start + len(wanted))
        if words[found] != wanted:
            continue
        # The 1 of `model 1` and the no of `risk_no_age` are no classes, but those of `p_1` and `prob_no` are.
        is_short = len(label) <= 2 or not any(map(str.isalpha, label))
        if not is_short or (start > 0 and words[start - 1] in _CHANCE_WORDS and found.stop == len(words)):
            return found
    return None


def class_in_name(classes: tuple[str, ...], name: str) -> str | None:
    """Return the class in a column's name: `passed` for `p_passed`, and the other class for `p_not_passed`."""
    mentions = {label: found for label in classes if (found := _mention(name, label))}
    if not mentions:
        return None
    label, longest = max(mentions.items(), key=lambda mention: mention[1].stop - mention[1].start)
    # `not spam` holds `spam`, but `spam_or_ham` speaks of both.
    others = [found for other, found in mentions.items() if other != label]
    if any(found == longest or found.start < longest.start or found.stop > longest.stop for found in others):
        return None
    if not _NEGATIONS.intersection(words_in(name)[: longest.start][-1:]):
        return label
    return classes[1 - classes.index(label)] if len(classes) == 2 else None
