"""Find labels that may be mistyped: they are very rare, and one keystroke from a common one."""

import re
from collections.abc import Iterable
from itertools import combinations, zip_longest

_MOST_LABELS = 12
_MOST_ROWS = 3
_TIMES_COMMONER = 20


def _is_word(label: str) -> bool:
    """Return whether a label is a word and no code.

    Codes such as A1, NY, B+ or stage IIIB differ by one character on purpose.
    """
    is_code = re.search(r"(^[A-Z]{1,3}|[\W_][A-Z]{1,3}|\b[IVX]+[A-Da-d]?)$", label)
    return label[-1:].isalpha() and not is_code and not any(map(str.isdigit, label))


def _one_keystroke_apart(first: str, second: str) -> bool:
    """Return whether two labels differ by a letter more, fewer or other, or by two letters swapped.

    People seldom slip on the first.
    """
    same = next((at for at, (ours, theirs) in enumerate(zip_longest(first, second)) if ours != theirs), 0)
    ours, theirs = first[same:], second[same:]
    is_swapped = ours[:2] == theirs[1::-1] and ours[2:] == theirs[2:]
    is_near = ours[1:] in (theirs, theirs[1:]) or ours == theirs[1:] or is_swapped
    return same > 0 and is_near and first.lower() != second.lower()


def are_plain_answers(labels: Iterable[str]) -> bool:
    """Return whether labels are just a yes and a no, beside which no third one is meant."""
    return {label.lower() for label in labels} in ({"yes", "no"}, {"true", "false"}, {"positive", "negative"})


def slips_among(counts: dict[str, int]) -> dict[str, str]:
    """Return each slip, and the label that it resembles. `counts` are the rows of each label."""
    if len(counts) > _MOST_LABELS or min(counts.values(), default=0) > _MOST_ROWS:
        return {}
    words = list(filter(_is_word, counts))
    common = [label for label in words if counts[label] > _MOST_ROWS]
    if any(_one_keystroke_apart(*pair) for pair in combinations(common, 2)):
        return {}  # as with Mr and Mrs, near labels are meant to differ here
    return {
        label: meant
        for label in words
        for meant in common
        if counts[label] <= min(_MOST_ROWS, counts[meant] / _TIMES_COMMONER) and _one_keystroke_apart(label, meant)
    }
