"""A damaged file is told so, and a sound one never is, whatever else goes wrong."""

import io
import os
import re
import zipfile

import numpy as np
import pandas as pd
import pytest

from core.data.reading import isolation
from core.data.reading.formats import declared, delimited_rows, parquet, sheet_process, sheets
from core.data.reading.read import read_table
from core.notices import InputError
from tests.data.reading.test_formats import rezipped, workbook

CASES = int(os.environ.get("FOLDWISE_RANDOM_CASES", 40))
FRAME = pd.DataFrame({"size": np.arange(30) * 1.5, "town": ["Oslo", "New York", 'a,"b"'] * 10})
ROWS = [list(FRAME), *FRAME.to_numpy().tolist()]
ARFF = (
    "@relation r\n@attribute size real\n@attribute town {Oslo,'New York'}\n@attribute day date yyyy-MM-dd\n@data\n"
    + "1.5,'New York',2024-03-04\n% a remark\n{0 2,2 2024-05-06}\n" * 5
)
FILES = {
    "csv": FRAME.to_csv(index=False).encode(),
    "utf-16": FRAME.to_csv(index=False, sep=" ").encode("utf_16"),
    "arff": ARFF.encode(),
    "parquet": FRAME.assign(day=pd.Timestamp("2024", tz="Europe/Oslo"), tags=[["a"]] * 30).to_parquet(compression=None),
    "xlsx": workbook("openpyxl", data=ROWS),
    "ods": workbook("odf", data=ROWS),
    "xls": workbook("xlwt", data=ROWS),
}
REMEDY = re.compile(r"[.;,] (Download|Save|Choose|Correct|Close|Put|Shorten|Look|Remove|If the file has more)")


def spoiled(data, random):
    """Cut short, with a stretch left out, or with a few bytes changed."""
    at = int(random.integers(1, len(data)))
    match random.integers(4):
        case 0:
            return data[:at]
        case 1:
            return data[:at] + data[at + int(random.integers(1, 40)) :]
    changed = bytearray(data)
    for position in random.integers(len(data), size=random.integers(1, 4)):
        changed[position] = random.choice([random.integers(256), random.integers(128)])
    return bytes(changed)


def spoiled_file(data, seed):
    """An archive's checksums catch most damage, so every second one is spoiled before it is packed."""
    random = np.random.default_rng(seed)
    if not data.startswith(b"PK") or seed % 2:
        return spoiled(data, random)
    name = random.choice([name for name in zipfile.ZipFile(io.BytesIO(data)).namelist() if name.endswith(".xml")])
    return rezipped(data, {name: lambda xml: spoiled(xml, random)})


@pytest.mark.once
@pytest.mark.parametrize("kind", FILES)
def test_a_spoiled_file_is_read_or_refused_with_a_remedy(kind):
    assert len(read_table(FILES[kind]).frame) >= 10
    refusals = []
    for seed in range(CASES):
        try:
            read_table(spoiled_file(FILES[kind], seed))
        except InputError as error:
            refusals.append(str(error))
    assert refusals
    assert [message for message in refusals if len(message) > 400 or not REMEDY.search(message)] == []


@pytest.mark.parametrize("kind", ["parquet", "xlsx", "ods", "xls"])
def test_half_a_file_is_called_damaged(kind):
    with pytest.raises(InputError, match="damaged"):
        read_table(FILES[kind][: len(FILES[kind]) // 2])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("1.5,'New York'", "1.5,'50% off'", r"line 6 .* a label that its attribute does not declare"),
        ("1.5,", "tall,", r"line 6 .* a word where"),
        ("{0 2,", "{7 2,", r"line 8 .* another number of values"),
        ("size real", "size whole", r"line 2 .* unknown type"),
        ("{Oslo,'New York'}", "{}", r"line 3 "),
    ],
)
def test_a_broken_arff_line_is_named(old, new, words):
    with pytest.raises(InputError, match=words):
        read_table(ARFF.replace(old, new).encode())


@pytest.mark.parametrize("rows_below", [3, 100_000])
def test_an_open_quotation_mark_is_found_far_down(rows_below):
    with pytest.raises(InputError, match=r"line 402 .*never closed"):
        read_table(b"a,b\n" + b"1,x\n" * 400 + b'2,"y\n' + b"1,x\n" * rows_below)


def test_a_workbook_with_a_password_is_not_called_damaged():
    entry = b"<manifest:encryption-data/></manifest:manifest>"
    changes = {
        "META-INF/manifest.xml": lambda xml: xml.replace(b"</manifest:manifest>", entry),
        "content.xml": lambda xml: xml[::-1],
    }
    with pytest.raises(InputError, match="is password-protected"):
        read_table(rezipped(FILES["ods"], changes))


def failing_with(error):
    def fail(*args, **options):
        raise error

    return fail


@pytest.mark.parametrize("error", [AttributeError, TypeError, MemoryError])
@pytest.mark.parametrize(
    ("kind", "library", "function"),
    [
        ("csv", delimited_rows.pd, "read_csv"),
        ("arff", declared.arff, "load"),
        ("parquet", parquet.pq, "ParquetFile"),
        ("xlsx", zipfile, "ZipFile"),
        ("xls", isolation.psutil, "Popen"),
    ],
)
def test_an_unexpected_error_is_not_blamed_on_the_file(kind, library, function, error, monkeypatch):
    monkeypatch.setattr(library, function, failing_with(error))
    with pytest.raises(error) as raised:
        read_table(FILES[kind])
    assert "damaged" not in str(raised.value)


def test_nor_is_one_in_the_process_that_opens_workbooks(monkeypatch, tmp_path):
    monkeypatch.setattr(sheet_process, "_read", failing_with(MemoryError))
    assert sheet_process.answer({}) == {"fault": "memory"}
    monkeypatch.setattr(sheet_process, "_read", failing_with(AttributeError))
    with pytest.raises(AttributeError):
        sheet_process.answer({})
    program = tmp_path / "program.py"
    program.write_text("None.no_such_thing")
    monkeypatch.setattr(sheets, "_PROGRAM", program)
    with pytest.raises(RuntimeError, match="no_such_thing"):
        read_table(FILES["xls"])


def test_a_failure_of_the_system_is_not_blamed_on_the_path(monkeypatch, tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(FILES["csv"])
    monkeypatch.setattr(delimited_rows.pd, "read_csv", failing_with(OSError))
    with pytest.raises(OSError):
        read_table(path)
