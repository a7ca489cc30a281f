"""Split a column's name or a label into its words."""

import re


def words_in(text: str) -> list[str]:
    """Return a text's words in lower case: `pPassed`, `p_passed` and `P(passed)` all give `p` and `passed`.

    A number is a word of its own.
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())
