"""An entry of the history says its score, and what sets it apart."""

from core.experiments.compare.comparison import Comparison
from core.experiments.compare.leaderboard import leaderboard_of
from core.experiments.evaluate.assessment import assess
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.tune.honest import honest_estimates
from core.experiments.tune.search import Search
from core.workspace import questions
from core.workspace.actions import Choose
from core.workspace.choices import Pick
from core.workspace.entries import entries
from core.workspace.table_actions import ChangeRoles
from tests.support.at_the_desk import run, upload, wards


def test_entries_name_only_what_differs(desk):
    first = run(desk)
    desk.act(Choose(("splits", "k"), 4))
    run(desk)
    run(desk)
    score = f"{assess(first).recommended.score:.1%}"
    assert list(entries(desk.workspace, Evaluation).values()) == [
        f"3: {score} · 4 folds · as 2",
        f"2: {score} · 4 folds",
        f"1: {score} · 3 folds",
    ]
    desk.act(ChangeRoles(desk.workspace.table.key, removed=("sex",)))
    run(desk)
    upload(desk, wards(1))
    run(desk)
    lines = entries(desk.workspace, Evaluation)
    assert lines[4].endswith("% · version 1 of wards.csv · 4 folds · without sex")
    assert lines[5].endswith("% · version 2 of wards.csv · 4 folds")


def test_a_tuned_model_is_listed_at_its_honest_estimate_everywhere(desk):
    search = run(desk, questions.search)
    honest = f"{honest_estimates(search)[0].score:.1%}"
    assert honest != f"{search.best.score:.1%}"
    pick = questions.pick_of(search, search.best)
    desk.act(Choose(("classification", "model"), pick))
    run(desk)
    assert entries(desk.workspace, Search) == entries(desk.workspace, Evaluation) == {1: f"1: {honest}"}
    for rival in (pick, Pick("logistic")):
        desk.act(Choose(("classification", "rivals"), (rival,)))
        untuned = run(desk, questions.comparison)
    lines = entries(desk.workspace, Comparison)
    assert lines[1].startswith(f"1: top {honest} · with Decision tree")
    assert lines[2] == f"2: top {leaderboard_of(untuned).scored[0].estimate.score:.1%} · with Logistic regression"


def test_scores_on_different_metrics_are_named(desk):
    run(desk)
    desk.act(ChangeRoles(desk.workspace.table.key, {"target": "x"}))
    run(desk)
    lines = entries(desk.workspace, Evaluation)
    assert lines[1].startswith("1: Accuracy ") and lines[2].startswith("2: RMSE ") and "predicting x" in lines[2]
