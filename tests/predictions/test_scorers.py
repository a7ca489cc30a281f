"""A scikit-learn scorer gives scikit-learn's scores, with an interval only where one is known to hold."""

import contextlib
import io
import threading
from functools import partial

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as theirs
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import make_scorer
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

from core import compare, evaluate, read_table, score, tune
from core.experiments.evaluate.assessment import assess
from core.experiments.tune.honest import honest_estimates
from core.notices import InputError
from core.predictions.metrics import metric_named
from core.predictions.replay import ScorerCannotTravel
from core.reporting.scripts.script import evaluation_script, search_script
from core.running.runner import Runner, Task
from core.running.unit import fit_and_score
from core.workspace.file.opening import open_workspace
from core.workspace.file.saving import save_workspace

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(150, 2)), columns=["a", "b"])
AMOUNTS = 9 + X.a + RANDOM.normal(size=150)
WORDS = pd.Series(np.where(AMOUNTS > 9.5, "ill", "well"))
NUMBERS = pd.Series(np.digitize(AMOUNTS, [8.4, 9.6])).map({0: 10, 1: 2, 2: 7})  # as text, these sort otherwise
F2 = make_scorer(theirs.fbeta_score, beta=2, pos_label="ill")
MISTAKES = make_scorer(lambda y, predicted: np.sum(y != predicted), greater_is_better=False)

run = partial(evaluate, X, progress=False)


def folds_of(result):
    estimate = result.to_dict(splits=True)["estimates"][0]
    return estimate["scores"], [(each["train"], each["test"]) for each in estimate["splits"]]


def ends(estimate):
    return estimate.score, estimate.interval.low, estimate.interval.high


def reopened(result, folder):
    result.save(folder / "work.zip")
    workspace, remarks = open_workspace((folder / "work.zip").read_bytes())
    save_workspace(workspace)
    return workspace.history.results[0], remarks


@pytest.mark.parametrize(
    ("y", "model", "scorer"),
    [
        (WORDS, GaussianNB(), F2),
        (WORDS, GaussianNB(), make_scorer(theirs.brier_score_loss, response_method="predict_proba", pos_label="ill")),
        (WORDS, LogisticRegression(), make_scorer(theirs.roc_auc_score, response_method="decision_function")),
        (WORDS, LinearSVC(), make_scorer(theirs.hinge_loss, response_method="decision_function")),
        (WORDS, GaussianNB(), lambda model, rows, y: np.mean(model.predict_proba(rows)[y == "ill", 0])),
        (WORDS, GaussianNB(), MISTAKES),
        (WORDS == "ill", GaussianNB(), make_scorer(theirs.jaccard_score, pos_label=False)),
        (NUMBERS, GaussianNB(), make_scorer(theirs.cohen_kappa_score, weights="quadratic")),
        *((NUMBERS, GaussianNB(), name) for name in ("f1_macro", "f1_weighted", "top_k_accuracy", "neg_brier_score")),
        *((AMOUNTS, Ridge(), name) for name in ("neg_max_error", "neg_root_mean_squared_error", "explained_variance")),
    ],
)
def test_each_split_scores_as_in_scikit_learn(y, model, scorer):
    ours, folds = folds_of(run(y, model=model, metric=scorer, methods="kfold", k=3))
    assert ours == pytest.approx(cross_val_score(model, X, y, scoring=scorer, cv=folds))


def test_a_named_scorer_is_about_the_positive_class():
    result = run(WORDS, model=GaussianNB(), metric="jaccard", methods="kfold", k=3)
    ours, folds = folds_of(result)
    assert result.scorer.title == "jaccard for `ill`"
    assert ours == pytest.approx(cross_val_score(GaussianNB(), X, WORDS == "ill", scoring="jaccard", cv=folds))


def test_a_negated_loss_has_the_mirror_of_our_interval():
    ours, negated = (run(AMOUNTS, metric=name, methods="recommended") for name in ("mse", "neg_mean_squared_error"))
    centre, low, high = ends(ours.recommended)
    assert ends(negated.recommended) == pytest.approx((-centre, -high, -low))
    assert "higher is better" in repr(negated)


@pytest.mark.parametrize(
    ("y", "name", "scorer", "weight"),
    [
        (WORDS, "f1", make_scorer(theirs.f1_score, pos_label="ill"), None),
        (WORDS, "f1", make_scorer(theirs.f1_score, pos_label="ill"), np.exp(X.b)),
        (WORDS, "log-loss", make_scorer(theirs.log_loss, response_method="predict_proba"), None),
        (AMOUNTS, "rmse", make_scorer(theirs.root_mean_squared_error), None),
    ],
)
def test_a_black_box_gets_nearly_the_interval_of_the_same_known_metric(y, name, scorer, weight):
    known, unknown = (run(y, metric=each, weight=weight, methods="recommended").recommended for each in (name, scorer))
    assert unknown.score == pytest.approx(known.score)
    assert ends(unknown) == pytest.approx(ends(known), abs=0.05 * (known.interval.high - known.interval.low))


def test_a_median_gets_the_spread_that_theory_gives():
    errors = np.random.default_rng(1).normal(size=2000)
    table = pd.DataFrame({"y": np.linspace(0, 50, 2000), "guess": np.linspace(0, 50, 2000) + errors})
    _, low, high = ends(score(table, "y", "guess", metric="neg_median_absolute_error").estimates[0])
    assert (high - low) / 2 == pytest.approx(1.96 * 0.5 / 0.6356 / 2000**0.5, rel=0.25)  # 0.6356 is the density


@pytest.mark.parametrize(
    ("y", "scorer", "why"), [(WORDS, MISTAKES, "as a sum does"), (AMOUNTS, "neg_max_error", "extreme")]
)
def test_a_score_that_depends_on_the_number_of_rows_is_not_pooled_and_has_no_interval(y, scorer, why):
    result = run(y, metric=scorer, methods=["recommended", "holdout", "kfold"])
    assert result.recommended.score == pytest.approx(result.recommended.scores.mean())
    assert not any(each.interval for each in (result.recommended, *result.estimates)) and why in repr(result)
    board = compare(X, y, models=["knn", "tree"], metric=scorer, progress=False)
    assert not board.pairs and "cannot be tested" in repr(board)
    honest = honest_estimates(tune(X, y, model="knn", trials=2, metric=scorer, progress=False).search)[0]
    assert not honest.defined and why in honest.reason


def test_a_search_by_a_scorer_agrees_with_one_by_the_same_known_metric():
    scorer = make_scorer(lambda y, predicted: np.mean(y != predicted))  # a loss whose sign was not turned
    known, unknown = (tune(X, WORDS, model="knn", trials=4, metric=each, progress=False) for each in ("error", scorer))
    assert unknown.search.best.params == known.search.best.params and "lower is taken as better" in repr(unknown)
    assert honest_estimates(unknown.search)[0].score == pytest.approx(honest_estimates(known.search)[0].score, abs=2e-3)


def test_a_split_that_the_scorer_fails_on_is_undefined():
    def fussy(y, predicted):
        return 1 / (len(y) - 37) * 0 + np.mean(y == predicted)

    result = run(WORDS, metric=make_scorer(fussy), methods="kfold", k=4)
    assert np.isnan(result.estimates[0].scores).sum() == 2 and "the scorer fails" in repr(result)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"metric": lambda model, rows, y: model.coef_.sum()}, "`<lambda>` reads the estimator's coef_"),
        ({"metric": lambda model, rows, y: rows["a"].mean()}, "reads the features"),
        ({"metric": lambda model, rows, y: np.asarray(rows).mean()}, "reads the features"),
        ({"metric": lambda model, rows, y: 1.0}, "no prediction"),
        ({"metric": theirs.f1_score}, "`f1_score` cannot be used.*make_scorer"),
        ({"metric": make_scorer(theirs.f1_score)}, "pos_label=1 is not a valid label"),
        ({"metric": MISTAKES, "weight": np.exp(X.b)}, "must take as `sample_weight`"),
        ({"metric": "d2_log_loss_score", "model": "svm"}, "d2_log_loss_score needs probabilities"),
        ({"metric": make_scorer(theirs.hinge_loss, response_method="decision_function")}, "only the probabilities"),
        ({"metric": "explained_variance"}, "is a metric for regression"),
        ({"metric": "max_error"}, "calls it `neg_max_error`"),
        ({"metric": "custom-score"}, "Pass the scorer itself"),
    ],
)
def test_a_scorer_that_cannot_be_served_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        run(WORDS, methods="kfold", **options)


def test_a_scorer_travels_to_a_worker_with_its_name():
    result = run(WORDS, metric=MISTAKES, methods="kfold", k=3)
    name, estimate = result.metric.name, result.estimates[0]
    task = Task(fit_and_score, (result.evaluation.candidate.recipe, list(estimate.plans[0]), [name], [name]), 3, 1)
    block = cloudpickle.loads(cloudpickle.dumps(task))(result.scorer.problem.arrays_only)
    assert block.tested[name].tolist() == estimate.scores.tolist() and np.isfinite(block.training[name]).all()


@pytest.mark.once
def test_a_scorer_that_cannot_travel_is_run_by_the_caller():
    lock = threading.Lock()
    result = run(WORDS, metric=make_scorer(lambda y, p: np.mean(y == p) + lock.locked()), methods="kfold", k=3)
    name, estimate = result.metric.name, result.estimates[0]
    with pytest.raises(ScorerCannotTravel):
        cloudpickle.loads(cloudpickle.dumps(name))
    task = Task(fit_and_score, (result.evaluation.candidate.recipe, list(estimate.plans[0]), [], [name]), 3, 10)
    [(_, block)] = Runner().map(result.scorer.problem.arrays_only, [task])
    assert block.tested[name].tolist() == estimate.scores.tolist()


def test_a_doubt_gives_its_other_answer_on_the_scorer():
    table = X.assign(patient=[f"p{row // 5}" for row in range(150)], y=WORDS[:30].repeat(5).to_numpy())
    table["a"] = X.b[:30].repeat(5).to_numpy() + X.a / 1000
    (doubt,) = evaluate(table.drop(columns="b"), "y", "tree", metric=F2, methods="kfold", progress=False).to_dict()[
        "doubts"
    ]
    assert doubt["score_if_accepted"] > 0.9


@pytest.mark.parametrize("name", ["f1_weighted", "neg_log_loss"])
def test_a_name_is_saved_and_written_into_a_script(name, tmp_path):
    X.assign(y=WORDS).to_csv(tmp_path / "rows.csv", index=False)
    result = evaluate(read_table(tmp_path / "rows.csv"), "y", metric=name, methods="kfold", k=3, progress=False)
    again, remarks = reopened(result, tmp_path)
    assert not remarks and ends(assess(again).estimates[0]) == ends(result.estimates[0])
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(evaluation_script(result, tmp_path / "rows.csv"), {})
    assert f"kfold: {result.estimates[0].score:.4f}" in printed.getvalue()


def test_a_file_opens_without_its_scorer_and_says_so(tmp_path):
    evaluation, remarks = reopened(run(WORDS, metric=F2, methods=["kfold", "bootstrap-naive"], rounds=5), tmp_path)
    assert assess(evaluation).estimates[0].score == run(WORDS, methods="kfold").estimates[0].score
    assert "is not at hand" in remarks[0]
    tuned = tune(X, WORDS, model="knn", trials=3, metric=F2, progress=False)
    search, _ = reopened(tuned, tmp_path)
    assert (search.best.params, search.best.score) == (tuned.search.best.params, tuned.search.best.score)
    assert "holds no code" in honest_estimates(search)[0].reason
    with pytest.raises(InputError, match="no script"):
        search_script(search)


def test_every_name_of_scikit_learn_is_known():
    assert {metric_named(name).task for name in theirs.get_scorer_names()} == {"classification", "regression"}
    assert metric_named("neg_mean_poisson_deviance").task == "regression" != metric_named("rand_score").task
