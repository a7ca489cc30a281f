"""Writes a table as LaTeX that pdflatex compiles with no package but booktabs, whatever its cells hold."""

import re
import unicodedata
from collections.abc import Sequence

_WIDEST_LINE = 70  # characters that fit across a page; a wider table wraps its cells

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
    letter, *marks = unicodedata.normalize("NFD", character)
    if letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"(U+{ord(character):04X})"  # pdflatex has no such letter


def as_latex(text: str) -> str:
    """Return plain text as LaTeX in ASCII, in which no character is a command."""
    text = re.sub(r"(?<![\w-])-(?=\d)", "−", unicodedata.normalize("NFC", text))
    pieces = re.split("(?<=-)(?=-)", text)  # two hyphens would join into a dash
    return "{}".join("".join(map(_character, piece)) for piece in pieces)


def latex_table(caption: str, lines: Sequence[Sequence[str]], shares: Sequence[float]) -> str:
    """Return a floating table. `lines` are its cells, the header first, and `shares` its columns' relative widths."""
    columns = "l" * len(shares)
    if sum(max(map(len, column)) + 2 for column in zip(*lines)) > _WIDEST_LINE:
        columns = "".join(rf"p{{\dimexpr {share:.3f}\linewidth - 2\tabcolsep}}" for share in shares)
    header, *body = [" & ".join(map(as_latex, line)) + r" \\" for line in lines]
    opening = [r"% Needs \usepackage{booktabs}", r"\begin{table}[htbp]", r"\centering\footnotesize"]
    grid = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule", *body, r"\bottomrule"]
    return "\n".join([*opening, rf"\caption{{{as_latex(caption)}}}", *grid, r"\end{tabular}", r"\end{table}", ""])
