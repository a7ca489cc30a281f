"""A list of spaces is searched as scikit-learn searches it, and the command takes a space."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier

from core import InputError, read_table, tune
from core.charts import search as charts
from core.cli import main
from core.cli.space_flag import space_of
from core.experiments.follow_ups.curves import ValidationCurve
from core.experiments.tune import insights
from core.reporting.scripts.script import search_script
from core.reporting.scripts.source_code import estimator_source
from tests.support.round_trips import printed_by, reopened

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(80, 2)).round(3), columns=list("ab"))
FRAME = X.assign(y=np.where(X["a"] + RANDOM.normal(size=80) > 0, "yes", "no"))
PIPELINE = Pipeline([("clf", LogisticRegression())])
STEPS = [
    {"clf__C": [0.001, 1], "clf": [LogisticRegression()]},
    {"clf": [DecisionTreeClassifier(random_state=0)], "clf__max_depth": [1, None]},
    {},
]
KERNELS = [{"kernel": ["linear"], "C": [1, 10]}, {"kernel": ["rbf"], "C": (0.1, 5, "log"), "gamma": (0.01, 1, "log")}]


@pytest.fixture
def path(tmp_path):
    FRAME.to_csv(tmp_path / "rows.csv", index=False)
    return tmp_path / "rows.csv"


@pytest.mark.once
def test_a_grid_over_different_steps_equals_grid_search_and_travels(path, monkeypatch):
    result = tune(read_table(path), "y", PIPELINE, "grid", space=STEPS, k=2)
    search = result.search
    rows = FRAME.iloc[search.rows.rows]
    expected = GridSearchCV(PIPELINE, STEPS, cv=list(search.plan)).fit(rows[["a", "b"]], rows["y"]).cv_results_
    assert [trial.params for trial in search.trials] == expected["params"]
    assert [trial.score for trial in search.trials] == pytest.approx(expected["mean_test_score"])
    json.dumps(result.to_dict(), allow_nan=False)
    monkeypatch.setattr("runpy.run_path", lambda _: {"model": PIPELINE})
    for each in (search, reopened(result, path.parent)):
        assert printed_by(search_script(each, path))["best"] == pytest.approx(search.best.score, abs=1e-4)
        assert len(charts.trial_scatter(each).data[0].x) == len(insights.trial_table(each)) == 5


@pytest.mark.parametrize("strategy", ["grid", "random"])
def test_each_trial_stays_within_one_space(strategy):
    search = tune(FRAME, "y", "svm", strategy, 10, space=KERNELS, k=2).search
    by_kernel = {trial.params["kernel"]: sorted(trial.params) for trial in search.trials}
    assert by_kernel == {"linear": ["C", "kernel"], "rbf": ["C", "gamma", "kernel"]}
    assert len({repr(trial.params) for trial in search.trials}) == len(search.trials) == search.size <= 10
    assert len(charts.score_against(search, "gamma").data[0].x) == search.size - 2
    assert "not set" in charts.parallel_coordinates(search).data[0].dimensions[2].ticktext
    assert ValidationCurve.ask(search, "C").completed().curve


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"space": KERNELS, "strategy": "tpe"}, "Use `grid` or `random`"),
        ({"space": KERNELS, "strategy": "grid", "trials": 2}, "has 3 points"),
        ({"space": []}, "empty list"),
        ({"space": [{"C": [1]}, "gamma"]}, "must map"),
    ],
)
def test_what_cannot_be_searched_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        tune(FRAME, "y", "svm", **options)


@pytest.mark.parametrize("text", ["print('x')", "SVC(C=open('x'))", "SVC(**{'C': 1})", "os.SVC()"])
def test_a_script_gets_no_other_call_from_a_file(text):
    with pytest.raises(ValueError):
        estimator_source(text)


def test_the_flag_reads_ranges_choices_and_json(tmp_path):
    space = {"C": (0.1, 10, "log"), "kernel": ["rbf", "linear"], "gamma": None}
    text = '[{"C": {"low": 0.1, "high": 10, "scale": "log"}, "kernel": ["rbf", "linear"], "gamma": null}]'
    (file := tmp_path / "space.json").write_text(text)
    assert [space_of(["C=0.1:10:log", "kernel=rbf,linear", "gamma"])] == [space] == space_of([text])
    assert space_of([str(file)]) == [space]
    for texts, message in ([["{C: 1}"], "no valid JSON"], [["C=1", "C=2"], "twice"], [[text, "C"], "only once"]):
        with pytest.raises(InputError, match=message):
            space_of(texts)


def test_the_command_searches_the_space(path, capsys):
    main(["tune", str(path), "--target=y", "--model=tree", "--strategy=grid", "--space=max_depth=1,none", "--json"])
    trials = json.loads(capsys.readouterr().out)["trials"]
    assert [trial["params"] for trial in trials] == [{"max_depth": 1}, {"max_depth": None}]
