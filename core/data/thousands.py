"""Pandas drops a thousands mark wherever it stands, and would read 1,5 as 15. This finds out whether it did."""

import numpy as np
import pandas as pd

_PIECE, _REACH = 250_000, 4  # bytes: a piece stays in the processor's cache


def _misplaced(text: memoryview | bytes, mark: str, only_in_quotes: bool = False) -> int:
    """Marks after a digit that do not have at most three digits before them and exactly three after."""
    everything, count, quoted = np.frombuffer(text, np.uint8), 0, False
    for start in range(0, len(everything), _PIECE):
        size = min(_PIECE, len(everything) - start)
        near = everything[max(start - _REACH, 0) : start + size + _REACH]
        near = np.pad(near, (max(_REACH - start, 0), _REACH))
        is_digit, piece = near - np.uint8(ord("0")) < 10, near[_REACH : _REACH + size]
        digit = {offset: is_digit[_REACH + offset :][:size] for offset in range(-_REACH, _REACH + 1)}
        fits = digit[1] & digit[2] & digit[3] & ~digit[4] & ~(digit[-2] & digit[-3] & digit[-4])
        wrong = (piece == ord(mark)) & digit[-1] & ~fits
        if only_in_quotes:
            inside = np.bitwise_xor.accumulate(piece == ord('"')) ^ quoted
            wrong, quoted = wrong & inside, inside[-1]
        count += int(np.count_nonzero(wrong))
    return count


def marks_are_in_place(text: memoryview, body: pd.DataFrame, mark: str, separator: str) -> bool:
    """Whether every misplaced mark of the file is in a column that stayed text, such as one of dates."""
    if not (in_file := _misplaced(text, mark, only_in_quotes=mark == separator)):
        return True
    texts = (column.str.cat(sep="\n").encode() for _, column in body.select_dtypes("str").items())
    return in_file == sum(_misplaced(each, mark) for each in texts)
