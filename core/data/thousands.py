"""Pandas drops a thousands mark wherever it stands, and would read 1,5 as 15. This finds out whether it did."""

import numpy as np
import pandas as pd

_PIECE, _REACH = 250_000, 4  # bytes: a piece stays in the processor's cache


def _inside_quotes(quotes: np.ndarray, at_start: bool) -> np.ndarray:
    """The running parity of packed bits: within each byte, and then carried from byte to byte."""
    for shift in (1, 2, 4):
        quotes ^= quotes >> shift
    carried = np.bitwise_xor.accumulate(quotes & 1) ^ (quotes & 1) ^ np.uint8(at_start)
    return np.asarray(quotes ^ (carried * np.uint8(255)))


def misplaced_in_text(text: memoryview | bytes, mark: str, only_in_quotes: bool = False) -> int:
    """Marks after a digit that do not have at most three digits before them and exactly three after."""
    everything, count, quoted = np.frombuffer(text, np.uint8), 0, False
    for start in range(0, len(everything), _PIECE):
        size = min(_PIECE, len(everything) - start)
        near = everything[max(start - _REACH, 0) : start + size + _REACH]
        near = np.pad(near, (max(_REACH - start, 0), _REACH))
        is_digit, piece = near - np.uint8(ord("0")) < 10, near[_REACH : _REACH + size]
        digit = {offset: is_digit[_REACH + offset :][:size] for offset in range(-_REACH, _REACH + 1)}
        fits = digit[1] & digit[2] & digit[3] & ~digit[4] & ~(digit[-2] & digit[-3] & digit[-4])
        wrong = np.packbits((piece == ord(mark)) & digit[-1] & ~fits)
        if only_in_quotes:
            inside = _inside_quotes(np.packbits(piece == ord('"')), quoted)
            wrong, quoted = wrong & inside, bool(inside[-1] & 1)
        count += int(np.bitwise_count(wrong).sum())
    return count


def misplaced_in_labels(body: pd.DataFrame, mark: str) -> int:
    """Those in columns that stayed text, such as dates, did no harm."""
    texts = (column.str.cat(sep="\n").encode() for _, column in body.select_dtypes("str").items())
    return sum(misplaced_in_text(each, mark) for each in texts)
