"""Small files that stand for huge tables, and huge cells, are refused by the limit that they break."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from core import limits
from core.data.reading.read import read_table
from core.notices import InputError, quoted
from tests.data.reading.test_formats import rezipped, workbook

LONG = "lorem ipsum " * 2_500


def refusal(data):
    with pytest.raises(InputError) as raised:
        read_table(data)
    assert len(str(raised.value)) < 300
    return str(raised.value)


def parquet(cells, **options):
    file = io.BytesIO()
    pq.write_table(pa.table({"a": cells, "y": np.arange(len(cells))}), file, **options)
    return file.getvalue()


def repeated(rows, text=LONG):
    return pa.DictionaryArray.from_arrays(np.zeros(rows, "int32"), pa.array([text]))


def shared_xlsx(rows):
    cells = "".join(f'<row r="{row}"><c r="A{row}" t="s"><v>0</v></c></row>' for row in range(1, rows + 1))
    changes = {
        "xl/worksheets/sheet1.xml": lambda _: f"<worksheet><sheetData>{cells}</sheetData></worksheet>",
        "xl/sharedStrings.xml": lambda _: f"<sst><si><t>{LONG}</t></si></sst>",
    }
    return rezipped(workbook("openpyxl", data=[["a", "y"]]), changes)


def repeated_ods(rows, columns, text=LONG):
    end = (
        f'<table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="string">'
        f"<text:p>{text}</text:p></table:table-cell></table:table-row></table:table>"
    )
    changes = {"content.xml": lambda xml: xml.replace(b"</table:table>", end.encode())}
    return rezipped(workbook("odf", data=[["a", "y"]]), changes)


def merged_xlsx(rows):
    book = openpyxl.Workbook()
    for row in [["a", "y"], [LONG, 0], *([None, number] for number in range(rows))]:
        book.active.append(row)
    book.active.merge_cells(f"A2:A{rows + 2}")
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def sparse_arff(rows, text=LONG):
    return (f"@relation r\n@attribute a {{'{text}',b}}\n@attribute y real\n@data\n" + "{1 2}\n" * rows).encode()


REPEATS = {
    "xlsx": shared_xlsx,
    "merged xlsx": merged_xlsx,
    "xls": lambda rows: workbook("xlwt", data=[["a", "y"], *[[LONG, 1]] * rows]),
    "ods rows": lambda rows: repeated_ods(rows, 1),
    "ods cells": lambda columns: repeated_ods(1, columns),
    "sparse arff": sparse_arff,
    "parquet": lambda rows: parquet(repeated(rows), store_schema=False),
    "parquet categories": lambda rows: parquet(repeated(rows)),
    "parquet lists": lambda rows: parquet(pa.array([[LONG]] * rows)),
    "parquet numbers in lists": lambda rows: parquet(pa.array([[0] * 3_000] * rows)),
    "parquet records": lambda rows: parquet(pa.array([{"text": LONG}] * rows)),
    "parquet json": lambda rows: parquet(pa.array([LONG] * rows, pa.json_())),
    "parquet prefixes": lambda rows: parquet(
        [LONG] * rows, use_dictionary=False, column_encoding={"a": "DELTA_BYTE_ARRAY"}
    ),
}


@pytest.mark.parametrize("make", REPEATS.values(), ids=REPEATS)
def test_a_repeated_text_counts_each_time(make, monkeypatch):
    monkeypatch.setattr(limits, "TEXT_BYTES", limits.MB)
    assert "text is over the limit of 1 MB" in refusal(make(100))


@pytest.mark.parametrize("name", ["xlsx", "ods rows", "parquet", "parquet categories"])
def test_five_gigabytes_of_repeats_are_refused_unopened(name):
    assert "the limit" in refusal(REPEATS[name](170_000))


def test_repeated_ods_cells_count_each_time():
    assert "cells; the limit is 20,000,000" in refusal(repeated_ods(1_000_000, 10_000, "a"))


def test_a_workbook_that_takes_too_much_memory_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 50 * limits.MB)
    assert "the limit is 50 MB" in refusal(REPEATS["xls"](10_000))


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY", "PLAIN"])
def test_parquet_text_is_read_in_every_encoding(encoding):
    data = parquet(["Oslo", "Osaka"], use_dictionary=False, column_encoding={"a": encoding})
    assert read_table(data).frame.a.tolist() == ["Oslo", "Osaka"]


def test_a_day_beyond_the_calendar_is_refused():
    assert "could not be converted" in refusal(parquet(pa.array([0, 5_000_000], pa.date32())))


ROWS = "p,1\nq,2\n" * 200
WITH_A_CELL = {
    "first row": lambda cell: f"a,y\n{cell},1\n{ROWS}".encode(),
    "last row": lambda cell: f"a,y\n{ROWS}{cell},1\n".encode(),
    "many lines": lambda cell: f'a,y\n{ROWS}"{cell.replace("x" * 100, "x" * 99 + chr(10))}",1\n'.encode(),
    "arff": lambda cell: f"@relation r\n@attribute a string\n@attribute y real\n@data\n{cell},1\n".encode(),
    "ods": lambda cell: repeated_ods(2, 2, cell),
    "parquet": lambda cell: parquet([cell, "b"]),
    "parquet categories": lambda cell: parquet(repeated(2, cell)),
}


@pytest.mark.parametrize("make", WITH_A_CELL.values(), ids=WITH_A_CELL)
@pytest.mark.parametrize("length", [100_001, 6_000_000])
def test_a_huge_cell_is_refused(make, length):
    assert "limit" in refusal(make("x" * length))


@pytest.mark.parametrize("place", ["first row", "last row", "arff", "parquet"])
def test_the_longest_cell_is_read(place):
    cell = "1" * (limits.CELL_CHARACTERS - 1) + "x"
    assert cell in read_table(WITH_A_CELL[place](cell)).frame.a.tolist()


@pytest.mark.parametrize(
    "make",
    [
        lambda name: f"{name},y\n{ROWS}".encode(),
        lambda name: f"@relation r\n@attribute {name} real\n@attribute y real\n@data\n1,1\n".encode(),
        lambda name: pd.DataFrame({name: [1], "y": [1]}).to_parquet(),
        lambda name: workbook("openpyxl", data=[[name, "y"], [1, 2]]),
    ],
    ids=["csv", "arff", "parquet", "xlsx"],
)
def test_a_name_has_a_limit(make):
    assert read_table(make("n" * 2_000)).frame.columns[0] == "n" * 2_000
    assert "has 2,001 characters; the limit is 2,000" in refusal(make("n" * 2_001))


def test_a_header_longer_than_the_sample_is_read_whole():
    names = [f"{'n' * 1_500}{column}" for column in range(1_500)]
    table = read_table((",".join(names) + "\n" + ("1," * 1_499 + "2\n") * 3).encode())
    assert list(table.frame) == names
    assert len(table.frame) == 3


def test_no_message_quotes_a_huge_text():
    assert quoted("x" * 1_000_000) == f"`{'x' * 500}…`"


def test_exactly_two_million_rows_are_read():
    assert len(read_table(b"a,b\n" + b"1,2\n" * 2_000_000 + b"\n").frame) == 2_000_000


@pytest.mark.parametrize(
    "make",
    [
        lambda rows: b"Title\n\na,b\n" + b"1,2\r\n" * rows + b"\nSource: a survey\n",
        lambda rows: sparse_arff(rows, "a") + b"%\n%\n",
        lambda rows: repeated_ods(rows, 2, "1"),
        lambda rows: parquet(["a"] * rows),
    ],
    ids=["csv", "arff", "ods", "parquet"],
)
def test_only_rows_of_data_count_towards_the_limit(make, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 50)
    assert len(read_table(make(50)).frame) == 50
    assert "has 51 rows; the limit is 50" in refusal(make(51))
