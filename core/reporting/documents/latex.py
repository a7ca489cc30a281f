"""Writes a table as LaTeX that pdflatex compiles with no package but booktabs, whatever its cells hold."""

import re
import unicodedata
from collections.abc import Sequence

# These are in characters of the table's type size.
_WIDEST_LINE = 84
_GAP = 3  # between two columns
_SHORT = 18  # a column up to this wide never wraps

_IN_TEXT = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    # At the start of a line, a bare `[` or `*` would be read as an option of the command before it.
    **{sign: f"{{{sign}}}" for sign in "[*"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}",
    "<": r"\textless{}", ">": r"\textgreater{}", '"': r'\texttt{"}', "`": r"\textasciigrave{}",
    "“": "{``}", "”": "{''}", "‘": "{`}", "’": "{'}", "–": "{--}", "—": "{---}", "…": r"\dots{}", "\xa0": "~",
    "ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}",
    "Ł": r"\L{}", "ı": r"\i{}", "£": r"\pounds{}", "€": r"\texteuro{}", "⚠": "(!)",
}  # fmt: skip
_IN_MATHS = {
    "±": r"\pm", "×": r"\times", "·": r"\cdot", "−": "-", "≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "≠": r"\neq",
    "√": r"\surd", "∞": r"\infty", "→": r"\to", "²": "^2", "³": "^3", "₁": "_1", "₂": "_2", "°": r"^\circ",
    "★": r"\star", "†": r"\dagger", "µ": r"\mu", "α": r"\alpha", "β": r"\beta", "γ": r"\gamma", "δ": r"\delta",
    "ε": r"\epsilon", "λ": r"\lambda", "μ": r"\mu", "π": r"\pi", "σ": r"\sigma", "Δ": r"\Delta", "Σ": r"\Sigma",
}  # fmt: skip
_SIGNS = _IN_TEXT | {sign: f"${code}$" for sign, code in _IN_MATHS.items()}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc"))


def _character(character: str) -> str:
    if character in _SIGNS or character.isascii():
        return _SIGNS.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"(U+{ord(character):04X})"  # pdflatex has no such letter


def as_latex(text: str) -> str:
    """Return plain text as LaTeX in ASCII, in which no character is a command."""
    text = re.sub(r"(?<![\w-])-(?=\d)", "−", unicodedata.normalize("NFC", text))
    pieces = re.split("(?<=-)(?=-)", text)  # two hyphens would join into a dash
    return "{}".join("".join(map(_character, piece)) for piece in pieces)


def _columns(lines: Sequence[Sequence[str]]) -> list[str]:
    """Return each column's type. In a table that is too wide, the long columns wrap in what the short ones leave."""
    lengths = [max(map(len, column)) + _GAP for column in zip(*lines)]
    if sum(lengths) <= _WIDEST_LINE:
        return ["l"] * len(lengths)
    wrapping = sum(length > _SHORT for length in lengths)
    room = _WIDEST_LINE - sum(length for length in lengths if length <= _SHORT)
    share = max(room / max(wrapping, 1) - _GAP, _SHORT / 2) / _WIDEST_LINE
    return [rf"p{{{share:.2f}\linewidth}}" if length > _SHORT else "l" for length in lengths]


def _line(cells: Sequence[str], columns: Sequence[str]) -> str:
    # Justified, a narrow cell would be full of gaps. `\raggedright` takes `\\` for itself, hence the longer name.
    ragged = (("" if column == "l" else r"\raggedright ") + as_latex(cell) for cell, column in zip(cells, columns))
    return " & ".join(ragged) + (r" \\" if columns[-1] == "l" else r" \tabularnewline")


def latex_table(caption: str, lines: Sequence[Sequence[str]]) -> str:
    """Return a floating table. `lines` are its cells as plain text, the header first."""
    columns = _columns(lines)
    header, *body = [_line(cells, columns) for cells in lines]
    opening = [r"% Needs \usepackage{booktabs}", r"\begin{table}[htbp]", r"\centering\footnotesize"]
    grid = [rf"\begin{{tabular}}{{{''.join(columns)}}}", r"\toprule", header, r"\midrule", *body, r"\bottomrule"]
    return "\n".join([*opening, rf"\caption{{{as_latex(caption)}}}", *grid, r"\end{tabular}", r"\end{table}", ""])
