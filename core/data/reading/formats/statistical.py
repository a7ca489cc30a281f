"""Read the files of statistical packages: SPSS, Stata and SAS through pyreadstat, and R through rdata."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from .... import limits
from ....notices import InputError, Notice, listed, quoted
from ...columns.kinds.cells import tidy
from ...table import Reading, ReadOptions, as_label, is_numeric
from ..frames import plain_frame
from ..isolation import ask
from ..layout.body import NO_ROWS, named, require_short_cells
from ..refusals import Damaged
from ..text import codec_name, encoding_shown

PROGRAM = Path(__file__).with_name("statistical_process.py")
_IN_ICONV = {"MAC-ROMAN": "MACINTOSH", "ISO8859-1": "ISO-8859-1", "SHIFT_JIS": "CP932"}

# What messages call each format, by its key in the catalogue.
PACKAGES = {
    "sav": "SPSS",
    "por": "portable SPSS",
    "dta": "Stata",
    "sas7bdat": "SAS",
    "xport": "SAS transport",
    "rds": "R",
}


def _note_partly_labelled(column: pd.Series, labels: dict[Any, str], reading: Reading) -> None:
    """Add a notice about a column with only some labels.

    Labels on a few of its values mark the ends of a scale, or else codes that nobody declared missing.
    """
    if used := [f"{as_label(code)} = {label}" for code, label in labels.items() if column.eq(code).any()]:
        message = (
            f"{quoted(column.name)} was read as numbers, since only some of its values have a label: "
            f"{listed(used, 3)}. If one stands for no answer, read it as missing."
        )
        reading.notices.append(Notice("partly-labelled", message, str(column.name)))


def package_options(ending: str, encoding: str | None) -> dict[str, str]:
    """Return the options for `read_stat`. R marks the encoding of each text itself, and portable SPSS has its own."""
    if not encoding or ending in ("rds", "por"):
        return {}
    name = codec_name(encoding).upper()
    return {"encoding": _IN_ICONV.get(name, name)}


def _no_one_table(tables: list[str], objects: list[str]) -> InputError:
    if tables:
        return InputError(
            f"The R file holds a collection of objects, with data frames named {listed(tables)}. "
            "Save the one to use on its own, with `saveRDS(frame, file)`."
        )
    held = f"only {listed(objects)}" if any(objects) else "but a vector, a matrix or another kind of object"
    return InputError(f"The R file holds no data frame, {held}. Save one with `saveRDS(as.data.frame(x), file)`.")


def _require_table(answer: dict[str, Any], package: str) -> None:
    reason = quoted(answer["reason"]) if answer.get("reason") else "no reason given"
    if answer.get("fault") == "memory":
        raise InputError(
            f"The {package} file needs more memory to open than the limit of {limits.WORKBOOK_BYTES // limits.MB:,} "
            "MB. Save a part of it and use that."
        )
    if answer.get("fault") == "encoding":
        raise InputError(f"The text in the {package} file is in another encoding ({reason}). Choose its encoding.")
    if "fault" in answer:
        raise Damaged(f"it starts like {package} data, but the rest could not be read ({reason})")
    if "table" not in answer:
        raise _no_one_table(answer["tables"], answer["objects"])
    if repeated := answer.get("repeated"):
        raise InputError(f"More than one column is named {listed(repeated)}. Give each column its own name.")


def _usual_encoding(data: bytes) -> str:
    """Return the encoding of an old Stata file, and an empty text for any other.

    Stata wrote UTF-8 from its format 118 on. ReadStat takes earlier ones for Windows-1252.
    """
    return "cp1252" if re.match(rb"[\x68-\x73]|<stata_dta><header><release>117", data) else ""


def _note_encoding(frame: pd.DataFrame, encoding: str, reading: Reading) -> None:
    """Older files do not say which encoding they are in, so a word that is not ASCII is shown."""
    texts = [*frame.columns]
    for _, column in frame.select_dtypes("str").items():
        texts += column[~column.fillna("").str.isascii()].head(1).tolist()
    text = "\n".join(texts)
    if not text.isascii():
        reading.assumed.append(encoding_shown(encoding, text))


def read_package(data: bytes, options: ReadOptions, reading: Reading) -> pd.DataFrame:
    """Return the columns of a statistical package's file.

    Value labels take the place of their codes, except in a column that was asked to be numbers.
    """
    package = PACKAGES[reading.format]
    reading.assumed.append(f"{package} data")
    as_codes = [name for name, kind in options.kinds.items() if kind == "numeric"]
    chosen = package_options(reading.format, options.encoding)
    reading.encoding = str(options.encoding) if chosen else ""
    answer = ask(PROGRAM, {"data": data, "ending": reading.format, "as_codes": as_codes, "options": chosen})
    _require_table(answer, package)
    table = answer["table"]
    limits.require_shape(*table.shape)
    if table.empty:
        raise InputError(NO_ROWS)
    frame = plain_frame(named(table, reading), reading)
    require_short_cells(frame)
    if encoding := reading.encoding or answer.get("encoding") or _usual_encoding(data):
        _note_encoding(frame, encoding, reading)
    for name, labels in answer["labels"].items():
        if name not in frame or name in as_codes:
            continue
        if is_numeric(frame[name]):
            _note_partly_labelled(frame[name], labels, reading)
        else:
            numbered = {code: label for code, label in labels.items() if not isinstance(code, str)}
            reading.value_labels[name] = {as_label(code): tidy(label) for code, label in numbered.items()}
    if answer["labels"]:
        reading.assumed.append("value labels in place of codes")
    return frame
