"""Text files as people have them."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data.columns.kinds.numbers import parse_column, parse_numbers
from core.data.reading.read import read_table
from core.notices import InputError

TRUTH = pd.DataFrame(
    {"x": [i * 3 % 7 + 0.5 for i in range(12)], "y": [i * 5 % 11 for i in range(12)], "g": list("aé" * 6)}
)
BODY = TRUTH.to_csv(index=False, header=False, lineterminator="\n")
PLAIN = "x,y,g\n" + BODY


def read(text, **options):
    return read_table(text.encode(), **options)


def codes(table):
    return [notice.code for notice in table.notices]


def column(*cells, **options):
    table = read("v;n\n" + "".join(f"{cell};{row}\n" for row, cell in enumerate(cells)), **options)
    return [None if pd.isna(value) else value for value in table.frame["v"]], codes(table)


FORMS = {
    "plain": PLAIN,
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "doubled line ends": PLAIN.replace("\n", "\r\r\n"),
    "byte-order mark": "\ufeff" + PLAIN,
    "tabs": PLAIN.replace(",", "\t"),
    "pipes": PLAIN.replace(",", "|"),
    "runs of spaces": PLAIN.replace(",", "   "),
    "padded": PLAIN.replace(",", " , "),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "sep line": "sep=;\n" + PLAIN.replace(",", ";"),
    "title": "My survey\n\n" + PLAIN,
    "title with commas": "Sales, by region, 2024\n" + PLAIN,
    "comment with commas": "# made by me, today, here\n" + PLAIN,
    "metadata": "Title,Survey,\nDate,2024-01-01,\n,,\n" + PLAIN,
    "two header rows": ",size,size\n" + PLAIN,
    "numpy header": "# " + PLAIN.replace(",", " "),
    "units": "x,y,g\ncm,kg,\n" + BODY,
    "no units": "x,y,g\n-,-,\n" + BODY,
    "empty rows": PLAIN.replace("\n", "\n,,\n", 3) + "\n\n",
    "trailing columns": PLAIN.replace("\n", ",,\n"),
    "comment inside": PLAIN.replace("a\n", "a\n# pause\n", 1),
    "joined files": PLAIN.replace("a\n", "a\nx,y,g\n", 1),
    "total": PLAIN + "Total,55,\n",
    "unlabelled total": PLAIN + f"{TRUTH.x.sum()},{TRUTH.y.sum()},\n",
    "sum under one column": PLAIN + f",{TRUTH.y.sum()},\n",
    "qualified total": PLAIN + f"Total (all sites),{TRUTH.y.sum()},\n",
    "statistics": PLAIN + f"Mean,{TRUTH.y.mean():.2f},\nSD,{TRUTH.y.std():.1f},\nMax,{TRUTH.y.max()},\n",
    "survey export": 'x,y,g\nHow tall?,How many?,Which?\n{"id":1},{"id":2},{"id":3}\n' + BODY,
    "source": PLAIN + "\nSource: a survey, 2020\n",
    "markdown": "| x | y | g |\n|---|---|---|\n" + "".join(f"|{row.replace(',', '|')}|\n" for row in BODY.split()),
}


@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_table(text):
    pd.testing.assert_frame_equal(read(text).frame, TRUTH, check_dtype=False)


@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
def test_the_reading_says_exactly_where_the_table_lay(text):
    reading = read(text).reading
    lines = io.StringIO(text.removeprefix("\ufeff"), newline="").readlines()[reading.skipped :]
    separator = r"\s+" if reading.separator == " " else reading.separator
    raw = pd.read_csv(
        io.StringIO("".join(lines)), sep=separator, names=range(reading.width), dtype=str, skip_blank_lines=False
    )
    x, _, g = (raw.drop(reading.dropped_rows)[position].str.strip() for position in reading.kept_columns)
    assert x.str.replace(reading.conversions["x"].decimal, ".").astype(float).tolist() == TRUTH.x.tolist()
    assert g.tolist() == TRUTH.g.tolist()


@pytest.mark.parametrize("encoding", ["utf_16", "cp1252", "utf_8_sig"])
def test_western_encodings_need_no_help(encoding):
    assert read_table(PLAIN.encode(encoding)).frame.g.tolist() == TRUTH.g.tolist()


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (BODY, 12),
        ("?,?,a\n" + BODY, 13),
        (",,a\n" + BODY, 13),
        ("unknown,3,a\n" + BODY, 13),
        ("x,y,g\nunknown,unknown,c\n" + BODY, 13),
        ("x,y,g\n<0.1,<5,c\n" + BODY, 13),
        ("x,y\nnone,none\n1,2\n3,4\n5,6\n", 4),
        (PLAIN + "\nunknown,unknown,a\n" + BODY * 2, 37),
        (PLAIN + "3,,\n", 13),
        ("firm,x,y\nBP,1,2\nShell,3,4\nEni,5,6\nTotal,4,3\n", 4),
        ("rating,x,y\ngood,1,2\nbad,3,4\ngood,5,6\naverage,4,3\n", 4),
        ("id,x,y\n#1,1,2\n#2,3,4\n#3,5,6\n#4,,\n", 4),
        ("t,x\nthis is a long review,1\nand here is another one,0\nthe last has no label,\n", 3),
        ('a,b,c\n1,"x\ny",2\n2,"p\n\nq",3\n3,z,4\n', 3),
        ("Title,Survey\nDate,2024-01-01\n\nx,y\n1,2\n3,4\n5,6\n7,8\n", 4),
        ("who,x,y\nAnn,1,2\nBo,3,4\nCy,5,6\nDi,7,8\nMax,7,3\n", 5),
        ("film,x,y\nUp,1,2\nJaws,3,4\nBig,5,6\nHer,7,8\nTotal Recall,9,9\n", 5),
        ("who,cm,born\nA,160,2000\nB,170,2001\nC,175,2002\nD,179,2004\nMin,166,2003\n", 5),
        ("a,b\n1,2", 1),
    ],
)
def test_every_real_row_is_kept(text, rows):
    assert len(read(text).frame) == rows


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a,a,,a_2\n1,2,3,4\n5,6,7,9\n", ["a", "a_3", "column_2", "a_2"]),
        ('"x" "g"\n"1" 1.5 "a b"\n"2" 2.5 "c"\n', ["column_0", "x", "g"]),
        ("x,z,y\n1.5,7,a,\n2.5,8,b,check\n3.5,9,a,\n4.5,7,b,\n", ["x", "z", "y", "column_3"]),
        ('"x"\t"note"\n"1"\t1.5\t\n"2"\t2.5\t"late"\n"3"\t0.5\t\n', ["column_0", "x", "note"]),
        ("land,2019,2020\nA,1.5,2\nB,2,3.5\nC,4,4\n", ["land", "2019", "2020"]),
        ("id,400.5,402,404.5\na,.1,.2,.3\nb,.2,.4,.3\n", ["id", "400.5", "402", "404.5"]),
    ],
)
def test_column_names(text, names):
    assert list(read(text).frame) == names


@pytest.mark.parametrize(
    ("cells", "values", "noted"),
    [
        (("1.234,5", "2,25"), [1234.5, 2.25], []),
        (("1,234.5", "2.25"), [1234.5, 2.25], []),
        (("1 234", "(12)", "−3", "１２"), [1234, -12, -3, 12], []),
        (("3.750", "4.250"), [3.75, 4.25], ["ambiguous-number"]),
        (("3.750", "0.250"), [3.75, 0.25], []),
        (("R$ 850,25", "R$ 1.200,50"), [850.25, 1200.5], ["unit"]),
        (("5%", "12.5%"), [5, 12.5], ["unit"]),
        (("1", "?", "NA", "n/a", " ", "#DIV/0!", "-"), [1, *[None] * 6], []),
        (("1", "inf", "2"), [1, None, 2], ["infinite"]),
        ((*"123456789", "about 5"), [*range(1, 10), None], ["words-in-numbers"]),
        (("None", "Mild", "NA"), ["None", "Mild", None], []),
        (("None", "1", "2", "None"), ["None", "1", "2", "None"], ["numbers-as-labels"]),
        ((*range(11), *["None"] * 5), [*range(11), *[None] * 5], ["none-in-numbers"]),
        (("US", "NA", "DE"), ["US", "NA", "DE"], ["na-label"]),
        (("Yes", "yes", "no"), ["Yes", "Yes", "no"], ["similar-labels"]),
        (("01234", "90210"), ["01234", "90210"], ["codes"]),
        (("12345678901234567891", "12345678901234567892"), ["12345678901234567891", "12345678901234567892"], ["codes"]),
    ],
)
def test_cells(cells, values, noted):
    assert column(*cells) == (values, noted)


@pytest.mark.parametrize(
    "cell", ["2024-03-14", "14.03.2024", "3/14/2024", "14/03/24", "14 Mar 2024", "March 14, 2024", "14mar2024"]
)
def test_date_spellings(cell):
    assert column(cell, cell) == ([pd.Timestamp("2024-03-14")] * 2, [])


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("colour,size\nred,big\nblue,small\nred,small\n", "header-unsure"),
        (PLAIN + "1,2\n" + BODY, "short-rows"),
        ('k\tt\n1\t"Ok then\n0\tfine\n1\tcall "now\n0\tyes\n', "stray-quote"),
        ("a;b\n" + "1;x\n" * 400 + "1.500;y\n", "ambiguous-number"),
        ("d,x\n2024-01-02,1\n03/14/2024,2\n2024-01-05,2\n", "mixed-dates"),
        ("id,town,y\n1,Rome,a,\n2,Paris, TX,b\n3,Rome,a,\n4,Oslo,b,\n", "long-rows"),
        ("d,x\nJan-01,1\nJan-04,2\nFeb-01,3\n", "short-years"),
        ("born,x\n15/03/44,1\n16/04/62,2\n", "short-years"),
        ("d,x\n" + "".join(f"24-03-{day * 11 % 28 + 1:02},1\n" for day in range(20)), "short-years"),
        ("g,x\na,1\nSubtotal,1\nb,3\nc,2\n", "total-rows"),
        ("w,x\n" + "".join(f"{i} {'kg' if i % 2 else 'lb'},{i}\n" for i in range(20)), "mixed-units"),
    ],
)
def test_doubts_are_voiced(text, code):
    assert code in codes(read(text))


@pytest.mark.parametrize(
    ("text", "code", "expected"),
    [
        ("v;n\n3.750;1\n4.250;2\n", "ambiguous-number", [3750, 4250]),
        ("v,n\n01/02/2024,1\n03/04/2024,2\n", "ambiguous-date", list(pd.to_datetime(["2024-02-01", "2024-04-03"]))),
        ("v,n\nAa,1\nAA,2\nAa,3\n", "similar-labels", ["Aa"] * 3),
        ("v,n\n-200,1\n2,2\n-200,3\n3,5\n", "missing-code", [2, 3]),
        ("v,n\n007,1\n012,2\n", "codes", [7, 12]),
        ("v,n\na,1\nb,2\nTotal,3\n", "footer", ["a", "b", "Total"]),
        ("v,n\nred,big\nblue,small\n", "header-unsure", ["v", "red", "blue"]),
    ],
)
def test_a_remedy_gives_the_other_reading(text, code, expected):
    remedy = next(notice.remedy for notice in read(text).notices if notice.code == code)
    table = read(text, **remedy.reading)
    assert table.frame.iloc[:, 0].dropna().tolist() == expected
    assert code not in codes(table)


def test_overrides():
    assert read("a:b\n1:2\n", separator=":").frame.to_dict("list") == {"a": [1], "b": [2]}
    assert list(read("a,b\nc,d\n1,2\n", header=2).frame) == ["c", "d"]
    assert read_table("a,b\nда,1\n".encode("cp1251"), encoding="cp1251").frame.a[0] == "да"
    assert column("1.50", "2", kinds={"v": "categorical"})[0] == ["1.50", "2"]
    table = read("a;b\n-200,0;1\n1,5;2\n", missing=-200)
    assert table.frame.a.isna().tolist() == [True, False]
    assert table.reading.conversions["a"].missing_values == (-200,)


def test_a_word_far_down_a_long_column_is_noticed():
    table = read("a,b\n" + "1.5,2\n" * 300_000 + "oops,3\n")
    assert (table.frame.a.count(), codes(table)) == (300_000, ["words-in-numbers"])


def test_a_wide_table_does_not_bury_the_user_in_notices():
    table = read(pd.DataFrame([["3.750"] * 200, ["4.250"] * 200]).add_prefix("c").to_csv(index=False))
    assert table.frame.shape == (2, 200)
    assert len(table.notices) == 9


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", "is empty"),
        (b"\x89PNG\r\n", "a picture"),
        (b"%PDF-1.7", "a PDF"),
        (b"a,b,c\n", "header but no rows"),
        (b"a\n1\n2\n", "only one column"),
        (b"city\nNew York\nSan Diego\nLos Angeles\n", "only one column"),
        (b"price\n1,5\n2,5\n3,25\n", "only one column"),
        ((PLAIN + "1,2,a,4\n" + BODY).encode(), "Line 14 has 4 cells"),
        ((PLAIN + BODY * 30 + "1,2,a,4\n").encode(), "Line 374 has 4 cells"),
        ((PLAIN + '1,2,"a\n' + BODY).encode(), "never closed"),
        (b"1," * 20_000 + b"1\n", "limit is 20,000"),
        (b"a,b\n" + b"1,2\n" * 2_000_001, "limit is 2,000,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_their_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_table(data)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.floats(-1e6, 1e6), st.integers(-99, 99), st.sampled_from(["a", "b c", 'd,"e"'])), min_size=2),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("|", ".")]),
)
def test_what_pandas_writes_is_read_back(rows, dialect):
    frame = pd.DataFrame(rows, columns=["x", "n", "label"])
    got = read(frame.to_csv(index=False, sep=dialect[0], decimal=dialect[1], float_format="%.2f")).frame
    np.testing.assert_allclose(got[["x", "n"]], frame[["x", "n"]], atol=0.0051)
    assert got.label.tolist() == frame.label.tolist()


@pytest.mark.parametrize("style", ["{:,.2f}", "{:,.0f}", "{:.3f}", "${:,.2f}", "{:.1f} kg", "{:.0f}"])
@pytest.mark.parametrize("marks", [",.", ".,"])
@pytest.mark.parametrize("late", [["(12)", "1,5", "12.34.5", "unknown", "1 234", "-"], ["3.750"], []])
def test_a_long_column_is_read_in_bulk_as_it_would_be_cell_by_cell(style, marks, late):
    written = [style.format(value) for value in np.random.default_rng(0).normal(0, 4000, 900)]
    cells = [cell.translate(str.maketrans(",.", marks)) for cell in written] + late
    bulk, each = parse_column(pd.Index(cells), None, "."), parse_numbers(cells, None, ".")
    np.testing.assert_array_equal(bulk.values, each.values)
    assert replace(bulk, values=None) == replace(each, values=None)


@pytest.mark.parametrize(
    ("spelling", "moments"),
    [
        ("%Y/%m/%d %I:%M:%S %p EST", pd.date_range("2024-03-14 11:05:11", periods=9, freq="h")),
        ("%Y/%m/%d %I:%M:%S %p GMT+1", pd.date_range("2024-03-14 11:05:11", periods=9, freq="h")),
        ("%m/%d/%Y %I:%M%p", pd.date_range("2024-03-14 11:05", periods=9, freq="h")),
        ("%b-%y", pd.date_range("2010-01", periods=9, freq="MS")),
        ("%d/%m/%y", pd.date_range("1960-03-15", periods=9, freq="999D")),
        ("%y-%m-%d", pd.date_range("2024-01-01", periods=20, freq="3D")),
    ],
)
def test_moments_are_read_as_they_were_written(spelling, moments):
    assert column(*moments.strftime(spelling))[0] == list(moments)


@pytest.mark.parametrize(("separator", "marks"), [(",", ",."), (";", ".,"), ("\t", ",.")])
@pytest.mark.parametrize(
    ("late", "value"),
    [("7", 7), ("1,234", 1234), *((cell, np.nan) for cell in ("1,5", "12,34.5", "1,2345", "1234,567", "12,", "oops"))],
)
def test_a_thousands_mark_counts_only_between_thousands(separator, marks, late, value):
    amounts = np.random.default_rng(0).normal(0, 1e6, 600).round(2)
    cells = [f"{amount:,.2f}" for amount in amounts] + [late]
    written = [cell.translate(str.maketrans(",.", marks)) for cell in cells]
    frame = pd.DataFrame({"v": written, "day": "14.03.2024", "n": 1234, "place": "Flat 1,2"})
    table = read(frame.to_csv(index=False, sep=separator))
    np.testing.assert_array_equal(table.frame.v, [*amounts, value])
    assert ("words-in-numbers" in codes(table)) == np.isnan(value)
    assert table.reading.conversions["v"].decorated


def test_days_that_were_sorted_as_text_do_not_become_years():
    days = sorted(pd.date_range("2022-01-01", periods=60, freq="17D").strftime("%d/%m/%y"))
    assert column(*days) == (list(pd.to_datetime(days, format="%d/%m/%y")), [])
