"""Workbooks, ARFF and Parquet."""

import io
import zipfile
from decimal import Decimal

import openpyxl
import pandas as pd
import pytest
import xlwt

from core import limits
from core.data.reading.read import read_table
from core.notices import InputError

ROWS = [["Survey"], [], ["size", "kind"], [1.5, "None"], ["#N/A", "b"], [3, "b"], ["Total", None]]


def workbook(engine, **sheets):
    file = io.BytesIO()
    if engine == "xlwt":
        book = xlwt.Workbook()
        for name, rows in sheets.items():
            sheet = book.add_sheet(name)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    sheet.write(row, column, cell)
        book.save(file)
        return file.getvalue()
    with pd.ExcelWriter(file, engine=engine) as writer:
        for name, rows in sheets.items():
            padded = [[*row, None, None][:2] for row in rows]
            pd.DataFrame(padded).to_excel(writer, sheet_name=name, index=False, header=False)
    return file.getvalue()


def rezipped(data, changes):
    """An archive in which each named member has passed through its function."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w") as new:
        members = {name: old.read(name) for name in old.namelist()}
        for name, change in changes.items():
            members[name] = change(members.get(name))
        for name, content in members.items():
            new.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize("engine", ["openpyxl", "odf", "xlwt"])
def test_the_table_is_found_in_a_workbook(engine):
    data = workbook(engine, cover=[["Read me"]], data=ROWS, more=[["a", "b"], [1, 2]])
    table = read_table(data)
    assert table.frame.fillna(0).to_dict("list") == {"size": [1.5, 0, 3], "kind": ["None", "b", "b"]}
    assert (table.reading.sheet, table.reading.skipped, table.reading.dropped_rows) == ("data", 3, [3])
    assert read_table(data, sheet="more").frame.to_dict("list") == {"a": [1], "b": [2]}
    with pytest.raises(InputError, match="no sheet named"):
        read_table(data, sheet="absent")


def test_a_cell_in_a_far_corner_is_refused_before_it_is_allocated():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1000000"] = 1
    book.save(file)
    with pytest.raises(InputError, match="cells; the limit"):
        read_table(file.getvalue())


@pytest.mark.parametrize(
    "data",
    [workbook("openpyxl", data=ROWS), pd.DataFrame({"a": ["x" * 1000] * 100, "b": 1}).to_parquet()],
    ids=["xlsx", "parquet"],
)
def test_unpacking_is_capped(data, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10_000)
    with pytest.raises(InputError, match="unpacks to"):
        read_table(data)


def test_arff_keeps_its_declarations():
    table = read_table(
        b"@relation r\n@attribute 'a b' numeric\n@attribute day date \"yyyy-dd-MM\"\n@attribute c {0,NA}\n"
        b"@data\n1.5,2024-03-04,NA\n?,?,0\n{0 2,1 2024-05-06}\n"
    )
    assert table.kinds == {"a b": "numeric", "day": "date", "c": "categorical"}
    assert table.frame.day[0] == pd.Timestamp("2024-04-03")
    assert table.frame.c.tolist() == ["NA", "0", "0"]


def test_parquet_types_become_plain_ones():
    written = pd.DataFrame(
        {
            "count": pd.array([1, None], dtype="Int64"),
            "price": [Decimal("1.25"), Decimal("2.50")],
            "flag": [True, False],
            "kind": pd.Categorical(["a", "b"]),
            "when": pd.to_datetime(["2024-01-01T12:00+02:00"] * 2),
        }
    )
    frame = read_table(written.to_parquet()).frame
    assert frame.iloc[0].tolist() == [1, 1.25, "True", "a", pd.Timestamp("2024-01-01 10:00")]


def test_damage_is_reported_as_damage():
    parquet = pd.DataFrame({"a": ["Novak", "Lee"], "b": 1}).to_parquet(compression=None)
    for data in (parquet.replace(b"Novak", b"No\xb2ak"), parquet[:-20], workbook("openpyxl", data=ROWS)[:-50]):
        with pytest.raises(InputError, match="damaged"):
            read_table(data)


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_stored_numbers_keep_their_value_beside_a_typed_decimal_comma(options):
    data = workbook("openpyxl", data=[["a", "y"], [1.125, 0], ["3,5", 1], [2.375, 0], [5.64, 1], [1200, 0]])
    table = read_table(data, **options)
    assert (table.frame.a.tolist(), table.notices) == ([1.125, 3.5, 2.375, 5.64, 1200], [])


def test_arff_is_read_as_weka_reads_it():
    table = read_table(b"@relation r\n@attribute\ti\tinteger\n@attribute y {a,b}\n@data\n1.7,a\n2,b\n")
    assert table.frame.i.tolist() == [1.7, 2]


def test_a_hidden_sheet_is_passed_over_and_a_merged_cell_counts_in_each_row():
    book, file = openpyxl.Workbook(), io.BytesIO()
    old, sheet = book.active, book.create_sheet("Data")
    for row in (["site", "y"], ["north", 1], [None, 2], [None, 3], ["south", 4], [None, 5]):
        old.append(row), sheet.append(row)
    old.sheet_state, book.active = "hidden", sheet
    sheet.merge_cells("A2:A4")
    book.save(file)
    table = read_table(file.getvalue())
    assert (table.reading.sheet, table.frame.site.fillna("").tolist()) == ("Data", [*["north"] * 3, "south", ""])


def test_stored_fractions_are_not_taken_for_the_text_beside_them():
    rows = [["share", "y"], *([f"{40 + row}%", row] for row in range(12)), [0.45, 3]]
    assert "mixed-units" in [notice.code for notice in read_table(workbook("openpyxl", data=rows)).notices]
    frame = pd.DataFrame({"a": [Decimal("1.125"), Decimal("2.375")], "b": ["1,5", "2,5"]})
    assert read_table(frame.to_parquet()).frame.to_dict("list") == {"a": [1.125, 2.375], "b": [1.5, 2.5]}
