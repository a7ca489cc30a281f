import json

import pytest

from core import evaluate, read_table, tune
from core.cli import main
from core.data.samples import sample_csv


@pytest.fixture
def penguins(tmp_path):
    (path := tmp_path / "penguins.csv").write_bytes(sample_csv("penguins"))
    return path


def printed(capsys, *arguments):
    assert main(list(map(str, arguments))) == 0
    return capsys.readouterr().out


def test_json_is_the_value_of_to_dict(capsys, penguins):
    flags = ["--target", "sex", "--model", "tree", "--seed", 3, "--json"]
    more = [
        "--param",
        "max_depth=2",
        "--method",
        "kfold",
        "--feature",
        "island",
        "--feature",
        "body_mass_g",
        "--splits",
    ]
    expected = evaluate(
        read_table(penguins), "sex", "tree", {"max_depth": 2}, ["kfold"], features=["island", "body_mass_g"], seed=3
    )
    assert json.loads(printed(capsys, "evaluate", penguins, *flags, *more)) == expected.to_dict(splits=True)
    tuned = tune(read_table(penguins), "sex", "tree", "grid", 4, seed=3).to_dict()
    assert json.loads(printed(capsys, "tune", penguins, *flags, "--strategy", "grid", "--trials", 4)) == tuned


def test_inspect_gives_kinds_and_roles(capsys, penguins):
    result = json.loads(printed(capsys, "inspect", penguins, "--target", "sex", "--time", "year", "--json"))
    assert (result["rows"], result["task"]) == (344, "classification")
    assert result["columns"][6] == {"name": "sex", "kind": "categorical", "missing": 11, "role": "target"}
    assert result["columns"][7]["role"] == "time"


def test_reading_flags(capsys, tmp_path):
    (path := tmp_path / "odd.txt").write_text("1.500:-200:7\n2.250:3:8\n3.750:4:9\n")
    flags = ["--separator", ":", "--header", 0, "--decimal", ",", "--missing", -200, "--type", "column_2=categorical"]
    columns = json.loads(printed(capsys, "inspect", path, *flags, "--json"))["columns"]
    assert [(column["kind"], column["missing"]) for column in columns] == [
        ("numeric", 0),
        ("numeric", 1),
        ("categorical", 0),
    ]


def test_text_output_leads_with_the_number_to_report(capsys, penguins):
    assert "95% interval" in printed(capsys, "evaluate", penguins, "--target", "sex").splitlines()[2]
    assert "is optimistic" in printed(capsys, "tune", penguins, "--target", "sex", "--model", "knn", "--trials", 3)


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--target", "weight"], "no column named `weight`"), (["--target", "sex", "--param", "C"], "NAME=VALUE")],
)
def test_bad_input_exits_2_with_only_a_message(capsys, penguins, flags, message):
    assert main(["evaluate", str(penguins), "--json", *flags]) == 2
    output = capsys.readouterr()
    assert (output.out, message in output.err) == ("", True)
