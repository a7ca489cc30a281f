"""What Stata, SPSS, SAS, R, Parquet, Weka and Excel say of a column is kept, also by an exported script."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars
import pyreadstat
import pytest
import rdata

from core import InputError, read_table
from tests.reporting.scripts.test_scripts import check_reading

FROM_R = Path(__file__).parents[2] / "fixtures" / "r_columns.rds"  # saved by R 4.5 with haven, bit64 and zoo
DAYS = pd.to_datetime(["1959-01-01", None, "2021-01-01", "2024-07-01"])
Y = [1.5, 2.5, 3.5, 4.5]


def cells(table):
    return table.frame.astype(object).where(table.frame.notna(), None).to_dict("list")


def days(*written):
    return [pd.Timestamp(day) if day else None for day in written]


def test_stata_dates_in_every_unit_and_style(tmp_path):
    units = ["td", "tc", "tw", "tm", "tq", "th", "ty"]
    frame = pd.DataFrame(dict.fromkeys(units, DAYS)).assign(y=Y)
    frame.to_stata(path := tmp_path / "t.dta", convert_dates=dict(zip(units, units)), write_index=False)
    path.write_bytes(path.read_bytes().replace(b"%td" + bytes(10), b"%tdDD/NN/CCYY"))
    assert b"CCYY" in path.read_bytes()
    assert read_table(path).frame.astype(str).equals(pd.read_stata(path).astype(str))
    check_reading(path, "y")


def test_spss_dates_durations_and_labels(tmp_path):
    seconds = (DAYS.as_unit("s") - pd.Timestamp("1582-10-14").as_unit("s")).total_seconds()
    frame = pd.DataFrame({"month": seconds, "day": seconds, "wait": [60, 90_000, 3600, 0], "q": [1, 2, 3, 1], "y": Y})
    formats = {"month": "MOYR8", "day": "EDATE10", "wait": "TIME8"}
    labels = {"q": {1: "yes", 2: "no", 3: "N/A"}}
    pyreadstat.write_sav(frame, path := tmp_path / "t.sav", variable_format=formats, variable_value_labels=labels)
    found = cells(read_table(path))
    assert found["month"] == found["day"] == days("1959-01-01", None, "2021-01-01", "2024-07-01")
    assert (found["wait"], found["q"]) == ([60, 90_000, 3600, 0], ["yes", "no", "N/A", "yes"])
    check_reading(path, "y")


def test_sas_dates_and_times(tmp_path):
    frame = pd.DataFrame({"month": [366.0], "moment": [86_460.0], "wait": [90_000.0]})
    formats = {"month": "MONYY7.", "moment": "DATETIME20.", "wait": "TIME8."}
    pyreadstat.write_xport(frame, path := tmp_path / "t.xpt", variable_format=formats)
    assert read_table(path).frame.iloc[0].tolist() == [*days("1961-01-01", "1960-01-02 00:01"), 90_000]


def test_the_encoding_of_an_old_stata_file_is_shown_and_can_be_chosen(tmp_path):
    town = "Омск".encode("cp1251").decode("latin_1")
    pd.DataFrame({"town": [town, "Oslo"] * 2, "y": Y}).to_stata(path := tmp_path / "t.dta", write_index=False)
    assert "Windows-1252 (as in `Îìñê`)" in read_table(path).reading.summary()
    assert read_table(path, encoding="cp1251").frame.town[0] == "Омск"
    check_reading(path, "y", encoding="cp1251")
    with pytest.raises(InputError, match="in another encoding"):
        read_table(path, encoding="utf_8")


def test_the_columns_of_rs_packages():
    assert cells(read_table(FROM_R)) == {
        "y": Y,
        "small": [5, -7, None, 2e12],  # integer64
        "id": ["1152921504606846977", "1152921504606846978", None, "1152921504606846979"],
        "trust": ["low", "high", None, None],  # 9 and 97 to 99 are declared missing
        "income": [10, None, 30, None],
        "bare": [1, 2, 3, None],  # labelled, with no labels
        "code": ["a", "b", None, None],
        "asked": ["yes", "no", "N/A", None],
        "z": [-1, 0, 1, None],  # from scale()
        "pair.a": [1, 2, 3, 4],
        "pair.b": [5, 6, 7, 8],
        "seen": days("2024-03-14", None, "2024-03-16", "1969-12-31"),  # IDate
        "ill": ["no", "yes", None, "no"],  # addNA
        "month": days("2021-01", "2021-12", None, "2022-02"),
        "quarter": days("2021-01", "2021-10", None, "2022-04"),
        "series": [4, 3, 2, 1],
        "wait": [1, 30, None, 2],
        "inner.p": [1, 2, 3, 5],
        "inner.q": ["u", "v", "u", None],
        "at": days("2024-01-01 10:00", None, "2024-12-02 11:00", "2024-01-02 11:30"),  # POSIXlt
    }
    check_reading(FROM_R, "y")


def test_several_r_tables_are_named(tmp_path):
    frame = pd.DataFrame({"x": Y, "y": Y})
    rdata.write_rda(tmp_path / "t.rda", {"train": frame, "test": frame})
    with pytest.raises(InputError, match="data frames named `train`, `test`"):
        read_table(tmp_path / "t.rda")


LONG = [2**60, None, 2**60 + 1, 2**60 + 2]


@pytest.mark.parametrize("index", [pd.Index(Y, name="key"), pd.Index([7, 2, 9, 4]), pd.DatetimeIndex(DAYS)])
def test_parquet_is_read_as_the_frame_that_was_written(index, tmp_path):
    columns = {
        "ward": pd.Categorical([101, 205, None, 101]),
        "zip": pd.Categorical(["10", "20", "10", "20"]),
        "month": pd.PeriodIndex(DAYS, freq="M"),
        "wait": pd.to_timedelta([1, 30, None, 2], unit="h"),
        "patient": pd.array(LONG, dtype="Int64"),
        "y": Y,
    }
    frame = pd.DataFrame(columns).set_axis(index)
    frame.to_parquet(path := tmp_path / "t.parquet")
    from_file, in_memory = read_table(path), read_table(frame)
    assert cells(from_file) == cells(in_memory)
    assert (from_file.kinds, from_file.reading.set_aside) == (in_memory.kinds, in_memory.reading.set_aside)
    assert (from_file.kinds["ward"], from_file.frame.patient.nunique()) == ("categorical", 3)
    check_reading(path, "y")


def test_long_numbers_with_a_gap_in_polars():
    assert cells(read_table(polars.DataFrame({"id": LONG, "y": Y})))["id"] == [n and str(n) for n in LONG]


def test_text_that_a_sparse_row_leaves_out_is_missing(tmp_path):
    head = "@relation r\n@attribute note string\n@attribute y numeric\n@data\n"
    (path := tmp_path / "t.arff").write_text(head + "{0 late, 1 2.5}\n{1 3}\n{}\n{0 0, 1 5}\n")
    assert cells(read_table(path)) == {"note": ["late", None, None, "0"], "y": [2.5, 3, 0, 5]}
    check_reading(path, "y")


@pytest.mark.parametrize(("last_row", "columns"), [([9, "=A6*2"], ["twice"]), (["Total", "=SUM(B2:B5)"], [])])
def test_formulas_without_a_result_are_named(last_row, columns, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "=1+1"
    sheet = book.create_sheet("data")
    for row in (["x", "twice"], *np.c_[Y, np.multiply(Y, 2)].tolist(), last_row):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    assert [each.column for each in read_table(tmp_path / "t.xlsx").notices if each.code == "bare-formulas"] == columns
