"""SPSS, Stata, SAS, R, Orange and Weka files, and tables inside archives, hold what a clean CSV file would."""

import bz2
import gzip
import io
import lzma
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata

from core import InputError, evaluate, limits, read_table
from core.workspace.roles import Roles
from tests.reporting.scripts.test_scripts import check_reading

FROM_R = Path(__file__).parents[2] / "fixtures" / "visits.rds"  # a tibble, saved by R 4.2


def survey(rows=60):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "height": rng.normal(170, 9, rows).round(1),
            "trust": np.resize([1.0, 2, 3, 4, 5, 99], rows),
            "mood": np.resize([3.0, 1, 2, 2], rows),
            "ill": np.resize([1.0, 2, 2], rows),
        }
    )


LABELS = {"mood": {1: "low", 2: "so-so", 3: "high"}, "ill": {1: "yes", 2: "no"}, "trust": {1: "none", 5: "full"}}
CSV = survey().to_csv(index=False).encode()


def codes(table):
    return [notice.code for notice in table.notices]


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("compress", [False, True])
def test_spss_value_labels_and_declared_missing_values(tmp_path, compress):
    path = tmp_path / "survey.sav"
    missing = {"trust": [{"lo": 97, "hi": 99}]}
    pyreadstat.write_sav(survey(), path, variable_value_labels=LABELS, missing_ranges=missing, compress=compress)
    table = read_table(path)
    assert table.frame.mood.head(3).tolist() == ["high", "low", "so-so"]
    assert table.reading.orders["mood"] == ("low", "so-so", "high")
    assert (table.frame.trust.max(), table.frame.trust.isna().sum()) == (5, 10)
    assert codes(table) == ["partly-labelled"]
    check_reading(path, "ill")


def test_a_labelled_column_can_be_read_as_its_codes(tmp_path):
    path = tmp_path / "survey.dta"
    pyreadstat.write_dta(survey(), path, variable_value_labels=LABELS)
    table = read_table(path, kinds={"mood": "numeric"})
    assert table.frame.mood.tolist() == survey().mood.tolist()
    assert table.frame.ill.head(2).tolist() == ["yes", "no"]
    assert "missing-code" in codes(table)  # nobody declared the 99
    check_reading(path, "ill", kinds={"mood": "numeric"})


@pytest.mark.parametrize("missing", [[9], {"ill": [9]}, ["refused"]])
def test_a_labelled_value_is_made_missing_by_its_code_or_its_label(tmp_path, missing):
    path = tmp_path / "survey.sav"
    frame = survey().drop(columns="trust").assign(ill=np.resize([1.0, 2, 2, 1, 2, 9], 60))
    pyreadstat.write_sav(frame, path, variable_value_labels={"ill": {1: "yes", 2: "no", 9: "refused"}})
    assert codes(read_table(path)) == ["missing-code"]
    table = read_table(path, missing=missing)
    assert (table.frame.ill.value_counts().to_dict(), codes(table)) == ({"no": 30, "yes": 20}, [])
    check_reading(path, "ill", missing=missing)


def test_a_file_that_was_opened_as_text():
    pd.testing.assert_frame_equal(read_table(io.StringIO(CSV.decode())).frame, read_table(CSV).frame)


def test_a_format_that_is_not_read_is_named(tmp_path):
    with open(tmp_path / "a", "wb") as file:
        np.save(file, np.eye(3))
    for source, cause in ((tmp_path / "a", "NumPy"), (survey().to_html().encode(), "web page")):
        with pytest.raises(InputError, match=cause):
            read_table(source)


def test_old_stata_files_and_their_dates(tmp_path):
    days = pd.date_range("2024-03-14", periods=60)
    survey().assign(seen=days).to_stata(tmp_path / "a", version=114, write_index=False, convert_dates={"seen": "td"})
    assert read_table(tmp_path / "a").frame.seen.tolist() == days.tolist()


@pytest.mark.parametrize("write", [pyreadstat.write_xport, pyreadstat.write_sas7bdat, pyreadstat.write_por])
def test_sas_and_portable_files_whatever_their_name(tmp_path, write):
    write(survey(), str(tmp_path / "survey"))
    np.testing.assert_allclose(read_table(tmp_path / "survey").frame, survey())


def test_a_file_that_r_saved():
    table = read_table(FROM_R)
    cells = table.frame.astype(object).where(table.frame.notna(), None).to_dict("list")
    assert cells["age"] == [31, None, 47, 52]
    assert cells["ill"] == ["no", "yes", None, "no"]
    assert cells["town"] == ["Köln", None, "Oslo", "Oslo"]
    assert cells["smokes"] == ["True", None, "False", "True"]
    assert cells["sex"] == ["male", "female", "female", None]
    assert cells["seen"] == [pd.Timestamp("2024-03-14"), None, pd.Timestamp("2024-03-16"), pd.Timestamp("1969-12-31")]
    assert cells["at"][0] == pd.Timestamp("2024-03-14 10:30")
    assert table.reading.orders["dose"] == ("low", "mid", "high")
    check_reading(FROM_R, "dose")


def test_an_r_object_that_is_no_table(tmp_path):
    rdata.write_rds(tmp_path / "a.rds", np.arange(5.0))
    with pytest.raises(InputError, match="holds no data frame"):
        read_table(tmp_path / "a.rds")


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_a_package_file_that_is_cut_short_is_called_damaged(tmp_path, write):
    write(survey(), tmp_path / "a")
    with pytest.raises(InputError, match="is damaged: it starts like"):
        read_table((tmp_path / "a").read_bytes()[:400])


def test_orange_declares_types_and_roles(tmp_path):
    path = tmp_path / "survey.tab"
    rows = survey().assign(note=[f"n{row % 4}" for row in range(60)])[["ill", "height", "mood", "note"]]
    head = "ill\theight\tmood\tnote\n1 2\tcontinuous\td\tstring\nclass\t\t\tmeta\n"
    path.write_text(head + rows.to_csv(sep="\t", index=False, header=False))
    table = read_table(path)
    assert table.kinds == {"ill": "categorical", "height": "numeric", "mood": "categorical", "note": "text"}
    spec = Roles.guessed(table).spec(table.frame)
    assert (spec.target, spec.features, len(table.frame)) == ("ill", ("height", "mood"), 60)
    assert evaluate(table, "ill", methods="holdout").to_dict()["features"] == ["height", "mood"]
    check_reading(path, "ill")


def test_rows_of_single_letters_are_no_orange_header():
    assert len(read_table(b"cap\tstem\n" + b"c\td\nc\tm\nd\tc\n" * 5).frame) == 15


@pytest.mark.parametrize(
    ("row", "weights"),
    [
        ("{x},'{y}' % it's 5% off", {}),
        ("{x}\t'{y}'", {}),
        ("{x}   '{y}'", {}),
        ("{x}, '{y}', {{0.5}}", {"sample_weight": [0.5] * 6}),
        ("{{0 {x}, 1 '{y}'}}, {{2}} % both", {"sample_weight": [2] * 6}),
    ],
)
def test_arff_as_weka_takes_it(tmp_path, row, weights):
    labels = ["50 % off", "a, b"] * 3
    head = "@relation r\n@attribute x numeric % cm\n@attribute y {'50 % off','a, b'}\n@data\n"
    path = tmp_path / "a.arff"
    path.write_text(head + "".join(row.format(x=x + 0.5, y=y) + "\n" for x, y in enumerate(labels)))
    table = read_table(path)
    assert table.frame.to_dict("list") == {"x": [0.5, 1.5, 2.5, 3.5, 4.5, 5.5], "y": labels} | weights
    assert (codes(table), table.reading.weight) == ([], "".join(weights))
    check_reading(path, "y")


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(CSV),
        bz2.compress(CSV),
        lzma.compress(CSV),
        zipped(**{"d/survey.csv": CSV, "__MACOSX/d/._survey.csv": "x", "README.txt": "About"}),
        zipped(**{"survey.csv.gz": gzip.compress(CSV)}),
    ],
    ids=["gz", "bz2", "xz", "zip", "gz in zip"],
)
def test_a_packed_table(tmp_path, content):
    (tmp_path / "packed").write_bytes(content)
    pd.testing.assert_frame_equal(read_table(tmp_path / "packed").frame, read_table(CSV).frame)
    check_reading(tmp_path / "packed", "ill", with_source=True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped(**{"train.csv": CSV, "test.csv": CSV}), "2 files that could be the table: `train.csv`, `test.csv`"),
        (zipped(), "holds no file"),
        (zipped(**{"a.zip": zipped(**{"a.csv": CSV})}), "an archive inside an archive"),
        (gzip.compress(CSV)[:-30], "cut short"),
        (gzip.compress(b""), "is empty"),
        (gzip.compress(b"%PDF-1.4"), "is a PDF"),
        (gzip.compress(CSV * 2000), "unpacks to more than the limit of 1 MB"),
        (zipped(**{"a.csv": CSV * 2000}), "unpacks to more than the limit of 1 MB"),
    ],
    ids=range(8),
)
def test_an_archive_is_refused_for_its_real_cause(content, cause, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.MB)
    with pytest.raises(InputError, match=cause):
        read_table(content)
