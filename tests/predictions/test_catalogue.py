"""Whatever the metric catalogue holds goes through every method, script and chart, and nothing else asks its name."""

import ast
import contextlib
import io
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import root_mean_squared_log_error

from core import compare, evaluate, read_table, score, tune
from core.charts.evaluation import distribution, fold_scores, interval_bars
from core.charts.models import prediction_bars
from core.data.spec import CLASSIFICATION
from core.experiments.scorecard_tables import scorecard_notes
from core.inference import methods, nested
from core.notices import InputError
from core.predictions.metrics import METRICS
from core.predictions.outcomes import Outcomes
from core.reporting.scripts.scoring_script import scoring_script
from core.reporting.scripts.script import evaluation_script
from tests.support.reference_metrics import REFERENCES

ROOT = Path(__file__).parents[2]
ROWS = 30
QUICK = {"rounds": 6, "k": 2, "holdout_repeats": 2, "kfold_repeats": 2, "test_share": 0.5, "features": ["x"]}


def table_of(rows=ROWS):
    random = np.random.default_rng(3)
    ill = np.arange(rows) % 2
    x = ill + random.normal(size=rows)
    amount = 9 + x + random.normal(size=rows)
    return pd.DataFrame({"x": x, "ill": ill, "risk": 1 / (1 + np.exp(0.5 - x)), "amount": amount, "guess": 9 + x})


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(nested, "REPEATS", 1)
    monkeypatch.setattr(methods, "SMALL_TEST_SHARE", 0.25)
    monkeypatch.setattr(methods, "CORRECTED_T_SPLITS", 2)
    monkeypatch.setattr(methods, "HALVINGS", 4)
    monkeypatch.setattr(methods, "SPLITS_PER_HALF", 2)
    table_of().to_csv(path := tmp_path / "table.csv", index=False)
    return path


def printed_by(script):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(script, {})
    return {name: float(value) for name, value in re.findall(r"(?m)^'?([\w-]+)'?: (\S+)$", printed.getvalue())}


class Textbook:
    """Each method's score, worked out from its fits' predictions with the metric's independent value."""

    def __init__(self, assessment, estimate):
        self.metric, self.estimate = assessment.metric, estimate
        self.problem = assessment.scorer.problem
        self.runs = assessment.runs_of(estimate.plans)
        self.power = 2 if self.metric.root_of else 1  # blends and extrapolations are of the mean under a root

    def of(self, outcomes, weights=None):
        return REFERENCES[self.metric.name](outcomes, weights)

    def splits(self, run):
        outcomes = run.outcomes(self.problem)
        return [outcomes.take(run.segments == split) for split in range(run.fits)]

    def pooled(self, run):
        return self.of(run.outcomes(self.problem))

    def mean(self, run, weights=None):
        """scikit-learn scores some undefined splits as 0, so those are left out first."""
        scores = [np.nan if np.isnan(self.metric.score(split)) else self.of(split) for split in self.splits(run)]
        return np.ma.average(np.ma.masked_invalid(scores), weights=weights)

    def by_row(self, run):
        if not self.metric.poolable:
            return self.mean(run)
        return self.of(run.outcomes(self.problem), 1 / np.bincount(run.rows)[run.rows])

    def blend(self, plus):
        seen = self.runs[1].outcomes(self.problem)
        pairs = replace(seen.take(np.tile(np.arange(ROWS), ROWS)), y=seen.y.repeat(ROWS))
        to_loss = -self.metric.sign
        scores = np.array([self.of(seen), self.by_row(self.runs[0]), self.of(pairs) if plus else np.nan])
        training, left_out, chance = to_loss * scores**self.power
        loss = 0.368 * training + 0.632 * left_out
        if plus and (capped := min(left_out, chance)) > training:
            rate = (capped - training) / (chance - training)
            loss += (capped - training) * (0.632 / (1 - 0.368 * rate) - 0.632)
        return (to_loss * loss) ** (1 / self.power)

    def on_own_resamples(self, run):
        return np.array([self.of(fit.take(train)) for fit, (train, _) in zip(self.splits(run), self.estimate.plans[0])])

    def nested(self):
        without_one, without_two = self.runs
        if self.metric.poolable:
            outer, inner = self.pooled(without_one), self.pooled(without_two)
        else:
            folds = without_one.segments[np.argsort(without_one.rows)][without_two.rows]
            parts = without_two.segments * nested.FOLDS + folds
            outcomes = without_two.outcomes(self.problem)
            outer = self.mean(without_one, without_one.sizes)
            inner = np.mean([self.of(outcomes.take(parts == part)) for part in np.unique(parts)])
        outer, inner = outer**self.power, inner**self.power
        return (inner + (2 - 2 / nested.FOLDS) * (outer - inner)) ** (1 / self.power)

    def score(self, optimism):
        run = self.runs[0]
        match self.estimate.method:
            case "bootstrap-naive":  # its run keeps no training predictions, but the same fits of `optimism` do
                return optimism.on_own_resamples(optimism.runs[0]).mean()
            case "bootstrap-optimism":
                return self.pooled(self.runs[1]) - self.on_own_resamples(run).mean() + self.mean(run)
            case "bootstrap-loo":
                return self.by_row(run)
            case "bootstrap-632" | "bootstrap-632plus":
                return self.blend(plus=self.estimate.method.endswith("plus"))
            case "nested-cv":
                return self.nested()
        return self.pooled(run) if self.estimate.pooled else self.mean(run)


def test_every_record_has_an_independent_value():
    assert set(REFERENCES) == set(METRICS), "Give each metric one in tests/support/reference_metrics.py."


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning:scipy")
@pytest.mark.parametrize("name", METRICS)
def test_every_method_script_and_chart(file, name):
    metric = METRICS[name]
    target, column, model = ("ill", "risk", "naive-bayes")
    if metric.task != CLASSIFICATION:
        target, column, model = ("amount", "guess", "linear")
    table = read_table(file)
    assessment = evaluate(table, target, model, metric=name, methods=list(methods.METHODS), **QUICK)
    problem = assessment.scorer.problem
    estimates = {estimate.method: estimate for estimate in assessment.estimates}
    assert set(estimates) == {key for key, method in methods.METHODS.items() if not method.declines(problem, metric)}

    optimism = Textbook(assessment, estimates["bootstrap-optimism"])
    expected = {key: float(Textbook(assessment, estimate).score(optimism)) for key, estimate in estimates.items()}
    assert {key: estimate.score for key, estimate in estimates.items()} == pytest.approx(expected, abs=1e-6)
    assert [key for key, estimate in estimates.items() if not estimate.covers(estimate.score)] == ["resubstitution"]
    assert printed_by(evaluation_script(assessment, file)) == pytest.approx(expected, abs=0.51e-4)

    bars = interval_bars(assessment).to_json(engine="json")
    assert all(metric.format(estimate.score) in bars for estimate in estimates.values())
    folds = fold_scores(estimates["kfold"], assessment.scorer)
    assert np.nanmean(folds.data[0].y) == pytest.approx(expected["kfold"], abs=1e-6)
    assert metric.label in folds.layout.yaxis.title.text
    rounds = estimates["bootstrap-oob"]
    assert sum(distribution(rounds, assessment.scorer).data[0].y) == len(rounds.known_scores)

    scoring = score(table, target, column, name)
    given = table.frame[column].to_numpy()
    outcomes = Outcomes.of(problem, np.arange(ROWS), given, None)
    if problem.classes:
        outcomes = replace(outcomes, predicted=(given >= 0.5).astype(int), scores=np.column_stack([1 - given, given]))
    value = REFERENCES[name](outcomes, None)
    assert scoring.estimates[0].score == pytest.approx(value, abs=1e-6)
    assert printed_by(scoring_script(scoring, file)) == pytest.approx({column: value}, abs=0.51e-4)
    assert metric.format(value) in prediction_bars(scoring).to_json(engine="json")


@pytest.mark.parametrize(("name", "target", "words"), [("mape", 0, "0"), ("rmsle", -1, "−1 or less")])
def test_a_metric_that_the_table_rules_out_is_refused_or_undefined(name, target, words):
    frame = table_of(60)
    frame.loc[7, "amount"] = target
    for ask in (
        lambda: evaluate(frame, "amount", metric=name, features=["x"]),
        lambda: tune(frame, "amount", "ridge", metric=name, features=["x"]),
        lambda: compare(frame, "amount", ["ridge", "tree"], name, features=["x"]),
        lambda: score(frame, "amount", "guess", name),
    ):
        with pytest.raises(InputError, match=f"`{name}`.* is {words} in 1 row"):
            ask()
    fitted = evaluate(frame, "amount", methods="kfold", features=["x"]).scorecard
    for card in (fitted, score(frame, "amount", "guess").scorecards[0]):
        line = card.line(name).to_dict()
        assert (line["score"], line["baseline"], line["reason"]) == (None, None, f"a target is {words}")
        notes = " ".join(scorecard_notes([card]))
        assert f"Undefined where a target is {words}" in notes and "one class" not in notes
    assert np.isnan(fitted.run.scores(fitted.scorer.problem, METRICS[name])).all()  # also the folds without that row


def test_a_prediction_that_rmsle_cannot_take_counts_as_zero_and_is_reported(tmp_path):
    frame = table_of()
    frame.loc[:2, "guess"] = [-1, -40, -0.5]
    frame.to_csv(path := tmp_path / "table.csv", index=False)
    scoring = score(read_table(path), "amount", "guess", "rmsle")
    value = root_mean_squared_log_error(frame.amount, [0, 0, *frame.guess[2:]])
    assert scoring.estimates[0].score == pytest.approx(value)
    assert printed_by(scoring_script(scoring, path)) == pytest.approx({"guess": value}, abs=0.51e-4)
    assert any("cannot take 2 of 30 predictions" in notice["message"] for notice in scoring.to_dict()["notices"])
    assert "counts as 0" in scoring.scorecards[0].line("rmsle").caveat


def _names_a_metric(node):
    if isinstance(node, ast.Tuple | ast.List | ast.Set):
        return any(map(_names_a_metric, node.elts))
    if isinstance(node, ast.Subscript) and ast.unparse(node.value) == "METRICS":
        return _names_a_metric(node.slice)
    return isinstance(node, ast.Constant) and node.value in METRICS


def _asks_which_metric(node):
    match node:
        case ast.Compare(left=left, comparators=others):
            sides = [left, *others]
            parts = [side.attr for side in sides if isinstance(side, ast.Attribute)]
            return any(map(_names_a_metric, sides)) or not {"terms", "combine", "formula"}.isdisjoint(parts)
        case ast.Dict(keys=keys):  # a lone "error" is some message
            return any(_names_a_metric(key) and key.value != "error" for key in keys if isinstance(key, ast.Constant))
        case ast.MatchValue(value=value):
            return _names_a_metric(value)
        case ast.Call(func=ast.Attribute(attr="startswith" | "endswith", value=value)):
            return ast.unparse(value).endswith("metric.name")
    return False


def questions_in(source):
    return [node.lineno for node in ast.walk(ast.parse(source)) if _asks_which_metric(node)]


@pytest.mark.parametrize(
    "source",
    ['m.name == "mae"', 'name in ("f1", "mcc")', "m.terms is errors", '{"r2": 1}[name]', 'm is METRICS["mae"]'],
)
def test_the_search_for_such_questions_finds_them(source):
    assert questions_in(source) == [1]


def test_no_code_outside_the_catalogue_asks_which_metric_it_has():
    in_a_template = re.compile(r"metric\.(name|label) *(==|!=|in |not in )|\[metric\.name\]")
    found = []
    for folder in ("core", "pages"):
        for path in (ROOT / folder).rglob("*.py"):
            if path.name != "metric_type.py":
                found += [f"{path.relative_to(ROOT)}:{line}" for line in questions_in(path.read_text("utf-8"))]
        found += [
            path.name for path in (ROOT / folder).rglob("*.jinja") if in_a_template.search(path.read_text("utf-8"))
        ]
    assert not found, "Put the fact in the metric's record, and ask for that."
