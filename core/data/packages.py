"""The files of statistical packages: SPSS, Stata and SAS through pyreadstat, and R through rdata."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from .. import limits
from ..notices import InputError, Notice, listed, quoted
from .apart import ask
from .cells import tidy
from .frames import plain_frame
from .layout import NO_ROWS, named, require_short_cells
from .refusals import Damaged
from .table import Reading, ReadOptions, as_label, is_numeric

PROGRAM = Path(__file__).with_name("package_process.py")


class Package(NamedTuple):
    """One format."""

    name: str
    signature: bytes  # a pattern for a file's first bytes


PACKAGES = {
    "sav": Package("SPSS", rb"\$FL[23]@\(#\)"),
    "por": Package("portable SPSS", rb".{40}ASCII SPSS PORT FILE"),
    "dta": Package("Stata", rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01"),
    "sas7bdat": Package("SAS", rb"\0{12}\xc2\xea\x81\x60"),
    "xport": Package("SAS transport", rb"HEADER RECORD\*{7}LIB"),
    "rds": Package("R", rb"(RDX[23]\n)?X\n\0\0\0[\x02\x03]"),
}


def _note_partly_labelled(column: pd.Series, labels: dict[Any, str], reading: Reading) -> None:
    """Labels on a few of its values mark the ends of a scale, or else codes that nobody declared missing."""
    if used := [f"{as_label(code)} = {label}" for code, label in labels.items() if column.eq(code).any()]:
        message = (
            f"{quoted(column.name)} was read as numbers, since only some of its values have a label: "
            f"{listed(used, 3)}. If one stands for no answer, read it as missing."
        )
        reading.notices.append(Notice("partly-labelled", message, str(column.name)))


def read_package(data: bytes, options: ReadOptions, reading: Reading) -> pd.DataFrame:
    """Value labels take the place of their codes, except in a column that was asked to be numbers."""
    package = PACKAGES[reading.format].name
    reading.assumed.append(f"{package} data")
    as_codes = [name for name, kind in options.kinds.items() if kind == "numeric"]
    answer = ask(PROGRAM, {"data": data, "ending": reading.format, "as_codes": as_codes})
    if answer.get("fault") == "memory":
        raise InputError(
            f"The {package} file needs more memory to open than the limit of {limits.WORKBOOK_BYTES // limits.MB:,} "
            "MB. Save a part of it and use that."
        )
    if "fault" in answer:
        reason = quoted(answer["reason"]) if answer.get("reason") else "no reason given"
        raise Damaged(f"it starts like {package} data, but the rest could not be read ({reason})")
    table = answer["table"]
    if table is None:
        raise InputError("The R file holds no data frame, or several. Save one with `saveRDS(frame, file)`.")
    limits.require_shape(*table.shape)
    if table.empty:
        raise InputError(NO_ROWS)
    frame = plain_frame(named(table, reading), reading)
    require_short_cells(frame)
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
