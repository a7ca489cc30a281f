"""Cells are read as what they mean, and an exported script reads them alike."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from core import InputError, evaluate, read_table, score
from tests.reporting.scripts.test_scripts import check_evaluation, check_reading


def table_of(cells):
    return pd.DataFrame({"v": cells, "n": np.arange(len(cells)) % 7 + 0.25, "y": np.resize(["a", "b"], len(cells))})


def read_all_ways(cells, tmp_path):
    """The column from a file, which a frame and a script must agree with."""
    frame = table_of(cells)
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    table = read_table(path)
    pd.testing.assert_series_equal(table.frame.v, read_table(frame).frame.v, check_dtype=False)
    check_reading(path, "y", with_source=True)
    return table.frame.v.astype(object).where(table.frame.v.notna(), None).tolist()


@pytest.mark.parametrize("encoding", ["utf_8", "utf_8_sig", "utf_16", "utf_32"])
@pytest.mark.parametrize("label", ["≤50K", "é", "°C", "—", "да", "名"])
def test_unicode_is_never_taken_for_windows_1252(encoding, label):
    table = read_table(f"age,income\n30,{label}\n40,high\n".encode(encoding))
    assert table.frame.income[0] == label
    assert "as in" not in table.reading.summary()


def test_a_script_drops_the_byte_order_mark(tmp_path):
    (tmp_path / "t.csv").write_bytes("1.5,é\n2.5,b\n3.5,é\n4.5,b\n".encode("utf_16"))
    check_reading(tmp_path / "t.csv", "column_1")


def test_another_encoding_is_shown_with_a_word_in_it():
    data = "n,town\n1,Oslo\n2,Омск\n".encode("cp1251")
    assert "Windows-1252 (as in `Îìñê`)" in read_table(data).reading.summary()
    assert "cp1251 (as in `Омск`)" in read_table(data, encoding="cp1251").reading.summary()


@pytest.mark.parametrize(("encoding", "cause"), [("utf-16", "not text in `utf-16`"), ("klingon", "no encoding named")])
def test_a_wrong_encoding_is_named(encoding, cause):
    with pytest.raises(InputError, match=cause):
        read_table(b"a,b\n1,2\n3,4\n", encoding=encoding)


@pytest.mark.parametrize(
    "cells",
    [
        ["2.1"] * 350 + ["2.2", "2.10"] * 5,
        ["3.8", "3.9", "3.10", "3.11"] * 3,
        ["1.5", "1.50", "2.5"] * 3,
        ["7", "007", "12"] * 3,
        [f"{site}.{patient}" for site in (1, 2) for patient in range(1, 41)] * 2,
        ["5", "1152921504606846977", "-3", "1152921504606846978", "8"] * 2,
    ],
    ids=["far down", "versions", "twins", "leading zeros", "patients", "long"],
)
def test_labels_that_look_like_numbers_stay_apart(cells, tmp_path):
    assert read_all_ways(cells, tmp_path) == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1", "0.0", "1.0"],
        ["2.10", "2.11", "2.12", "3.15"],
        ["2.5", "3.10", "4.25", "1.05"],
        [form.format(tenth / 10) for tenth in range(10, 40) for form in ("{:.1f}", "{:.2f}")],
        ["1.2021", "1.1987", "1.2050", "1.2003"],
        ["1.2", "2.2", "3.2", "4.2"],
        ["1.2021", "2.2021", "3.2021", "4.7312"],
        ["2021.25", "2021.5", "2021.75", "2022.0"],
        ["2021.1", "2021.2", "2021.3", "2021.4"],
    ],
)
def test_amounts_are_neither_labels_nor_months(cells, tmp_path):
    assert read_all_ways(cells * 2, tmp_path) == [float(cell) for cell in cells * 2]


MONTHS = pd.date_range("2019-01", periods=30, freq="MS")
QUARTERS = pd.date_range("1998-01", periods=12, freq="QS")
WEEKS = [date.fromisocalendar(year, week, 1).isocalendar() for year in (2020, 2021) for week in (1, 9, 10, 30, 52)]


@pytest.mark.parametrize(
    ("form", "starts"),
    [
        *((form, MONTHS) for form in ("{d:%m.%Y}", "{d.month}.{d.year}", "{d:%m/%Y}", "{d.month}-{d.year}")),
        *((form, MONTHS) for form in ("{d:%YM%m}", "{d:%Y/%m}", "{d.year}.{d.month}", "{d:%Y %b}", "{d:%m%Y}")),
        *((form, QUARTERS) for form in ("{d.year}Q{d.quarter}", "Q{d.quarter} {d.year}", "{d.quarter}Q{d:%y}")),
        ("{d.year}-H2", pd.date_range("2019-07", periods=5, freq="12MS")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_period_is_its_first_day(form, starts, tmp_path):
    assert read_all_ways([form.format(d=start) for start in starts], tmp_path) == list(starts)


@pytest.mark.parametrize("form", ["{0}-W{1:02}", "{0}w{1}", "KW {1}/{0}", "{0}-{1:02}", "{1:02}.{0}", "{0}-W{1:02}-1"])
def test_a_week_is_its_monday(form, tmp_path):
    mondays = [pd.Timestamp(date.fromisocalendar(*week)) for week in WEEKS]
    assert read_all_ways([form.format(*week) for week in WEEKS], tmp_path) == mondays


def test_seasons_are_years(tmp_path):
    years = range(1998, 2016)
    cells = [f"{year}-{(year + 1) % 100:02}" for year in years]
    assert read_all_ways(cells, tmp_path) == [pd.Timestamp(year, 1, 1) for year in years]


def test_months_that_pandas_has_already_made_floats():
    assert read_table(table_of([float(f"{d:%m.%Y}") for d in MONTHS])).frame.v.tolist() == list(MONTHS)


def test_a_category_of_quarters_is_in_time_order(tmp_path):
    starts = QUARTERS.repeat(4)
    table_of(pd.Categorical([f"Q{d.quarter} {d.year}" for d in starts])).to_parquet(path := tmp_path / "t.parquet")
    found = evaluate(read_table(path), "y", time="v", methods="holdout").to_dict(splits=True)
    split = found["estimates"][0]["splits"][0]
    assert starts[split["train"]].max() < starts[split["test"]].min()
    check_evaluation(path, "y", features=None, time="v", methods="holdout")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.5k", "900", "2M", "3 bn"], [1500, 900, 2e6, 3e9]),
        (["$1.5K", "$20K", "$3K", "$4K"], [1500, 20_000, 3000, 4000]),
        (["273K", "300K", "280K", "290K"], [273, 300, 280, 290]),
        (["5 km", "6 km", "7 km", "8 km"], [5, 6, 7, 8]),
        (["'-1'", "'1'", "'?'", "'1'"], [-1, 1, None, 1]),
        (["'New York'", "Oslo", "'?'", "'tis"], ["New York", "Oslo", None, "'tis"]),
        (["yes", "Yes", "YES ", "no", "yes"], ["yes", "yes", "yes", "no", "yes"]),
        (["AA", "Aa", "aa", "AA"], ["AA", "Aa", "aa", "AA"]),
        (["AaBb", "AABB", "aabb", "AABB"], ["AaBb", "AABB", "aabb", "AABB"]),
        (["NA", "EU", "", "EU"], ["NA", "EU", None, "EU"]),
        (["NA", "EMEA", "APAC", "NA"], ["NA", "EMEA", "APAC", "NA"]),
        (["YES", "NO", "NA", "NO"], ["YES", "NO", None, "NO"]),
        (["Iran"] * 60 + ["Peru", "Iraq"], ["Iran"] * 60 + ["Peru", "Iraq"]),
    ],
)
def test_cells(cells, values, tmp_path):
    assert read_all_ways(cells, tmp_path) == values


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("d;x\n01/02/2024;1,5\n03/04/2024;2,5\n", "2024-02-01"),
        ("d;x\n01/02/2024;1.5\n03/04/2024;2.5\n", "2024-01-02"),
        ("d,x\n" + "".join(f"{d:%d/%m/%Y},1\n" for d in MONTHS[1:]), "2019-02-01"),
    ],
)
def test_the_file_shows_whether_the_day_comes_first(text, first):
    assert read_table(text.encode()).frame.d[0] == pd.Timestamp(first)


def test_whole_hundreds_show_a_mark_to_be_one_of_thousands():
    assert read_table(b"v;g\n950;a\n1.200;b\n12.345;a\n").frame.v.tolist() == [950, 1200, 12_345]


def test_a_name_that_recurs_below_is_still_a_name():
    assert list(read_table(b"y,arm,week,id\n" + b"y,a,2,X1\nn,p,4,X2\n" * 5).frame) == ["y", "arm", "week", "id"]


def test_a_subject_with_a_letter_is_not_made_missing():
    cells = [*map(str, range(100, 140)), "207a"]
    assert read_table(table_of(cells).rename(columns={"v": "subject"})).frame.subject.tolist() == cells


def test_na_in_a_column_of_predictions():
    table = read_table(b"truth,guess\n" + b"NA,NA\nNA,NA\nNA,NA\nEU,NA\n" * 5)
    assert score(table, "truth", "guess").to_dict()["models"][0]["score"] == 0.75


def test_a_second_table_takes_the_labels_of_the_first():
    def table(regions, answers):
        return read_table(pd.DataFrame({"region": regions, "y": answers}).to_csv(index=False).encode())

    first = table(["NA", "EU", "AS"] * 20, ["yes", "no", "no"] * 20)
    second = table(["NA"] * 8, ["Yes"] * 6 + ["NO"] * 2)
    found = evaluate(first, "y", "tree", methods="holdout", test=second, accept=["leak", "duplicates"])
    assert found.to_dict()["estimates"][-1]["score"] == 0.75
    assert found.evaluation.experiment.design.second.problem.levels == {"region": ("NA",)}


def test_y_beside_yes_is_yes():
    assert set(read_table(b"n,y\n1,yes\n2,yes\n3,Y\n4,no\n5,no\n6,n\n").frame["y"]) == {"yes", "no"}
