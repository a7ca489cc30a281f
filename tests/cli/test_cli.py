import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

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


@pytest.mark.parametrize("value", ["C=0.05", "alpha=20"])
def test_the_strength_of_the_penalty_has_both_its_names_on_every_scikit_learn(capsys, penguins, value):
    flags = ["evaluate", penguins, "--target", "sex", "--method", "kfold", "--metric", "log-loss", "--json"]
    exact = json.loads(printed(capsys, *flags, "--param", "C=0.05"))["estimates"][0]["score"]
    by_scikit_learn = json.loads(printed(capsys, *flags, "--param", value, "--param", "fit_intercept=true"))[
        "estimates"
    ][0]
    assert by_scikit_learn["score"] == pytest.approx(exact, abs=1e-6)
    assert json.loads(printed(capsys, *flags))["estimates"][0]["score"] < exact - 0.05


@pytest.mark.once
@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_long_search_names_its_cost_shows_progress_and_keeps_what_it_has_on_ctrl_c(penguins):
    import pty
    import re
    import select
    import termios

    terminal, its_end = pty.openpty()
    termios.tcsetwinsize(its_end, (24, 100))
    flags = ["tune", penguins, "--target", "sex", "--model", "mlp", "--trials", "2000", "--k", "2", "--json"]
    command = subprocess.Popen(
        [sys.executable, "-m", "core.cli", *flags],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"FOLDWISE_WORKERS": "1"},
        stdout=subprocess.PIPE,
        stderr=its_end,
        start_new_session=True,
        # A shell's background job ignores Ctrl-C, and passes that on to its children.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    shown, deadline = "", time.monotonic() + 120
    try:
        while not re.search(r"(?s)\rSearching: 4,002 fits, about .+ \d\d+ of 4,002 fits, about .+ left", shown):
            assert time.monotonic() < deadline, shown
            if select.select([terminal], [], [], 0.1)[0]:
                shown += os.read(terminal, 4096).decode(errors="ignore")
        os.killpg(command.pid, signal.SIGINT)  # as a terminal does
        result = json.loads(command.communicate(timeout=120)[0])
        while select.select([terminal], [], [], 0)[0]:
            shown += os.read(terminal, 4096).decode(errors="ignore")
    finally:
        command.kill()
        os.close(terminal)
        os.close(its_end)
    assert shown.count("Searching: 4,002 fits, about") == 1 and "Traceback" not in shown
    assert command.returncode == 130
    assert 1 <= len(result["trials"]) < 2000 and result["notices"][-1]["code"] == "cancelled"
