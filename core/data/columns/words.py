"""The words in a column's name or in a label."""

import re


def words_in(text: str) -> list[str]:
    """In lower case: `pPassed`, `p_passed` and `P(passed)` all give `p` and `passed`. A number is a word of its own."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())
