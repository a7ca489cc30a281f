"""A corrected copy of a file is read like its original, and is named as its next version."""

import pytest

from core.workspace.table_actions import ReadAgain, Retype, Upload, UseSample
from tests.support.at_the_desk import reopened, upload, wards


def read_again(desk, **changes):
    desk.act(ReadAgain(desk.workspace.table.key, changes))


@pytest.mark.parametrize("markers", [{"missing": ("-7",)}, {"missing_in": {"dose": ("-7",)}}])
@pytest.mark.parametrize("name", ["wards.csv", "wards-fixed.csv"])
def test_a_copy_keeps_markers_and_types(desk, name, markers):
    read_again(desk, **markers)
    desk.act(Retype(desk.workspace.table.key, "sex", "text"))
    upload(desk, wards(1), name)
    table = desk.workspace.table.source.table
    assert table.frame["dose"].isna().sum() == 6 and table.kinds["sex"] == "text"


def test_a_copy_is_known_by_its_name_while_another_table_is_in_use(desk):
    read_again(desk, missing=("-7",), header=0)
    desk.act(UseSample("iris"))
    upload(desk, wards(1))
    assert len(desk.workspace.table.source.table.frame) == 61


def test_other_columns_inherit_nothing(desk):
    read_again(desk, missing=("-7",))
    upload(desk, wards(1).rename(columns={"dose": "degrees"}))
    assert desk.workspace.table.source.table.frame["degrees"].min() == -7


def test_a_file_of_another_name_keeps_its_own_decimal_mark(desk):
    read_again(desk, decimal=".", missing=("-7",))
    desk.act(Upload("theirs.csv", wards(1).to_csv(index=False, sep=";", decimal=",").encode()))
    frame = desk.workspace.table.source.table.frame
    assert frame["x"].tolist() == wards(1)["x"].tolist() and frame["dose"].isna().sum() == 6


def test_versions_are_numbered_as_they_came_and_keep_their_numbers(desk):
    keys = [desk.workspace.table.key]
    for seed in (1, 2, 3):
        upload(desk, wards(seed))
        read_again(desk, missing=("-7",))
        keys.append(desk.workspace.table.key)
    upload(desk, wards(1))
    names = reopened(desk.workspace).uploads
    assert [names[key] for key in keys] == [f"version {number} of wards.csv" for number in (1, 2, 3, 4)]
    assert "version 2 of this file" in desk.workspace.table.source.table.reading.summary()
