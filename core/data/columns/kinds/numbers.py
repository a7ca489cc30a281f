"""Read numbers as people write them: 1.234,5, (12), 40 %, $3."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import filterfalse, islice

import numpy as np
import pandas as pd
import pyarrow as pa

from .cells import CURRENCY, PLAIN_NUMBER

OTHER_MARK = {".": ",", ",": "."}
_JUDGED_CELLS = 500  # that decide the decimal mark
_UNIT = re.compile(rf"^[(-]?({CURRENCY})|\d\s?({CURRENCY}|%|°?[^\W\d_][^\s\d.,()]{{0,7}}[23]?)\)?$")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}((,\d\d)*(,\d{3})+|([ '’]\d{3})+)(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}((\.\d{3})+|([ '’]\d{3})+)(,\d*)?"),
}
MULTIPLES = {"k": 1e3, "K": 1e3, "M": 1e6, "mn": 1e6, "B": 1e9, "bn": 1e9}
MULTIPLE = rf"(?<=\d) ?({'|'.join(MULTIPLES)})(?=\W*$)"
_INFINITE = re.compile(r"[+-]?(inf|infinity|∞)", re.IGNORECASE)


@dataclass(frozen=True)
class Numbers:
    """These are cells read as numbers, with the spelling that was found in them."""

    values: np.ndarray  # NaN where a cell is no number
    decimal: str
    unit: str
    decorated: bool
    either_way: str  # an example that the other decimal mark would read differently, if nothing settles it


def _bare(cell: str, unit: str) -> str:
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-")
    text = text.replace(unit, "").strip() if unit else text
    if text.startswith("(") and text.endswith(")"):
        return "-" + text[1:-1].strip()
    return "-" + text[:-1] if text.endswith("-") else text


def _number(text: str, decimal: str) -> float:
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(rf"[^\d{decimal}+-]", "", text)
    elif decimal == "," and "." in text:
        return np.nan
    text = text.replace(decimal, ".")
    if PLAIN_NUMBER.fullmatch(text):
        return float(text)
    return np.inf if _INFINITE.fullmatch(text) else np.nan


def _mark_votes(texts: Iterable[str]) -> Counter[str]:
    votes: Counter[str] = Counter()
    for text in texts:
        if "." in text or "," in text:
            readable = [mark for mark in ".," if not np.isnan(_number(text, mark))]
            if len(readable) == 1:
                votes[readable[0]] += 1
    return votes


def _shared_unit(cells: list[str]) -> str:
    """Return the unit that (nearly) every cell carries. One that few carry may differ from the others' unit."""
    found = (_UNIT.search(unicodedata.normalize("NFKC", cell)) for cell in cells)
    units = Counter(match[1] or match[2] for match in found if match)
    return next((unit for unit, count in units.most_common(1) if count >= 0.9 * len(cells)), "")


def simple_number(decimal: str) -> str:
    """Return a pattern for digits, a decimal mark, and the other mark between thousands."""
    return rf"-?([0-9]+|[1-9][0-9]{{0,2}}([{OTHER_MARK[decimal]}][0-9]{{3}})+)([{decimal}][0-9]+)?"


def is_measure(cell: str) -> bool:
    """Return whether a cell is a number with a unit after it."""
    return bool(re.fullmatch(r"-?\d[\d.,]*\s?[^\d\s.,+-]{1,6}", cell))


def has_multiples(cells: list[str]) -> bool:
    """Return whether cells such as 1.5k or $2M stand for 1,500 and 2,000,000. Alone, K may be kelvin and M molar."""
    found = [match[1] for cell in cells if (match := re.search(MULTIPLE, cell))]
    letters = set(found)
    if letters <= {"B"}:  # as in flat 12B
        return bool(letters) and bool(re.search(CURRENCY, cells[0]))
    is_mixed = len(letters) > 1 or any(cell[-1].isdigit() for cell in cells if cell)
    return is_mixed or not letters <= {"K", "M"} or bool(re.search(CURRENCY, cells[0]))


def without_multiples(cells: pd.Index) -> tuple[pd.Index, np.ndarray]:
    """Return the cells without a closing k, M or B, and the factor that each one had."""
    factors = cells.str.extract(MULTIPLE, expand=False).map(MULTIPLES).to_numpy(dtype=float, na_value=1)
    return cells.str.replace(MULTIPLE, "", regex=True), factors


def mark_of_thousands(cells: list[str]) -> str:
    """Return the mark in 1.200, if 950 stands beside it.

    Whoever writes decimals to the last zero would write 950.000.
    """
    marked = [cell for cell in cells if "." in cell or "," in cell]
    are_alike = all(map(_EITHER_WAY.fullmatch, marked)) and len({cell[-4] for cell in marked}) == 1
    has_hundreds = any(re.fullmatch(r"[1-9]\d\d", cell) for cell in cells)
    return marked[0][-4] if are_alike and has_hundreds and any(cell.endswith("0") for cell in marked) else ""


def marks_shown(cells: list[str]) -> set[str]:
    """Return the decimal marks without which some of these cells make no sense as numbers."""
    marked = (_bare(cell, "") for cell in cells if "." in cell or "," in cell)
    return set(_mark_votes(islice(filterfalse(_EITHER_WAY.fullmatch, marked), 5)))


def parse_numbers(cells: list[str], chosen: str | None, usual: str, unit: str | None = None) -> Numbers:
    """Read distinct cells with the `chosen` decimal mark, else the one they show, else the file's `usual` one."""
    unit = _shared_unit(cells[:300]) if unit is None else unit
    texts = [cell if not unit and PLAIN_NUMBER.fullmatch(cell) else _bare(cell, unit) for cell in cells]
    votes = Counter[str]() if chosen else _mark_votes(texts)
    decimal = chosen or (votes.most_common(1)[0][0] if votes else usual)
    values = np.array([_number(text, decimal) for text in texts], dtype=float)
    decorated = any(
        not PLAIN_NUMBER.fullmatch(cell.replace(decimal, ".", 1)) or (decimal == "," and "." in cell)
        for cell, value in zip(cells, values)
        if np.isfinite(value)
    )
    either_way = "" if chosen or votes else next(filter(_EITHER_WAY.fullmatch, texts), "")
    return Numbers(values, decimal, unit, decorated, either_way)


def parse_column(cells: pd.Index, chosen: str | None, usual: str) -> Numbers:
    """Read cells as `parse_numbers` does.

    In a long column, cells of only digits, marks and the unit are read in bulk.
    """
    head = parse_numbers(cells[:_JUDGED_CELLS].tolist(), chosen, usual)
    if len(cells) <= _JUDGED_CELLS:
        return head
    texts = cells.str.replace(head.unit, "").str.strip() if head.unit else cells
    if not chosen and not _mark_votes(_bare(cell, head.unit) for cell in cells[:_JUDGED_CELLS]):
        either_way = texts.str.fullmatch(_EITHER_WAY.pattern)
        shown = [*cells[texts.str.contains("[.,]") & ~either_way][:_JUDGED_CELLS], *cells[either_way][:1]]
        head = parse_numbers([*cells[:_JUDGED_CELLS], *shown], None, usual, head.unit)
    decimal = head.decimal
    thousands = OTHER_MARK[head.decimal]
    simple = texts.str.fullmatch(simple_number(decimal))
    written = texts[simple]
    digits = written.str.replace(thousands, "")
    rest = parse_numbers(cells[~simple].tolist(), decimal, usual, head.unit)
    values = np.empty(len(cells))
    with_points = digits.str.replace(",", ".") if decimal == "," else digits
    values[simple] = pa.array(with_points).cast(pa.float64())
    values[~simple] = rest.values
    return replace(head, values=values, decorated=head.decorated or rest.decorated or not digits.equals(written))
