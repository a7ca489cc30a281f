"""Choices about a table's cells take effect, or say why they cannot."""

import pytest

from core import evaluate, read_table
from core.data.samples import sample_csv
from core.notices import InputError
from core.workspace import questions
from core.workspace.actions import Choose
from core.workspace.choices import Pick
from core.workspace.desk import Desk
from core.workspace.table_actions import ChangeRoles, ReadAgain, Upload, UseSecond, with_markers


def test_a_closing_number_is_ignored_for_one_column_and_never_in_decimals():
    rows = "".join(f"S{row // 4}_{row % 4},W-{row % 10},{row % 8}.{row % 3 + 1},{row % 2}\n" for row in range(40))
    desk = Desk()
    desk.act(Upload("visits.csv", f"visit,ward,dose,y\n{rows}".encode()))
    key = desk.workspace.table.key
    desk.act(ChangeRoles(key, {"group": "visit", "group_by_prefix": True}))
    desk.act(ChangeRoles(key, {"group": "ward"}))
    assert desk.workspace.dataset.problem.unit_count == 10 and not desk.workspace.table.spec.group_by_prefix
    desk.act(ChangeRoles(key, {"group": "dose"}))
    with pytest.raises(InputError, match=r"`dose` holds numbers such as `0\.1`"):
        desk.act(ChangeRoles(key, {"group_by_prefix": True}))


def test_the_field_of_markers_edits_those_that_a_button_set():
    desk = Desk()
    desk.act(Upload("air.csv", b"a;b;y\n-200,0;7;0\n1,5;8;1\n2,5;9;0\n3,5;6;1\n4,5;5;1\n"))
    desk.act(ReadAgain(desk.workspace.table.key, {"missing_in": {"a": ("-200",)}}))
    for text, for_all, gaps in (("-200; 7", ("7",), 2), ("-200; -200,0", ("-200,0",), 1), ("", (), 0)):
        table = desk.workspace.table
        desk.act(ReadAgain(table.key, with_markers(table.source.options, text)))
        source = desk.workspace.table.source
        assert (source.options.missing, source.table.frame.isna().sum().sum()) == (for_all, gaps)


@pytest.mark.parametrize(("cell", "day_first"), [("25/02/2024", False), ("02/25/2024", True)])
def test_an_impossible_order_of_dates_is_explained(cell, day_first):
    content = f"day,y\n01/02/2024,0\n{cell},1\n03/04/2024,0\n".encode()
    (notice,) = read_table(content, day_first=day_first).notices
    assert notice.code == "date-order-kept" and cell in notice.message
    assert not read_table(content, day_first=not day_first).notices


def test_a_page_offers_metrics_by_label_and_the_library_by_name():
    desk = Desk()
    desk.act(Choose(("classification", "model"), Pick("svm")))
    desk.act(Choose(("classification", "metric"), "brier"))
    with pytest.raises(InputError, match=r"from: Accuracy, [^`]*Balanced accuracy[^`]*$"):
        questions.evaluation(desk.workspace)
    with pytest.raises(InputError, match=r"from: `accuracy`, .*`balanced-accuracy`"):
        evaluate(read_table(sample_csv("pima")), "diabetes", model="svm", metric="brier")


def test_a_changed_second_table_is_named_as_its_file_is():
    header, *rows = sample_csv("pima").splitlines(keepends=True)
    desk = Desk()
    desk.act(Upload("first.csv", b"".join([header, *rows[:200]])))
    asked = [questions.evaluation(desk.workspace)]
    for part in (rows[200:300], rows[300:]):
        desk.act(UseSecond(desk.workspace.table.key, "later.csv", b"".join([header, *part])))
        asked.append(questions.evaluation(desk.workspace))
    assert asked[0].differences(asked[1]) == ["the second table (`none`, now `later.csv`)"]
    assert asked[1].differences(asked[2]) == ["the second table (another one named `later.csv`)"]
