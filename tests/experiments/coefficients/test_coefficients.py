"""A linear model's coefficients equal statsmodels', its equation gives its predictions, and the rest is refused."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler
from sklearn.svm import LinearSVC

from core import InputError, compare, evaluate
from core.experiments.coefficients import inquiry
from core.resampling.bootstrap import bootstrap

FEATURES = ["age", "dose", "pain"]
ENDS = ["estimate", "low", "high"]
ROUNDS = 30
NO_PENALTY = {"C": np.inf}


def patients(rows=150):
    random = np.random.default_rng(1)
    age, dose = random.normal(55, 10, rows).round(), random.gamma(3, 800, rows).round()
    pain = random.choice(["mild", "none", "sharp"], rows)
    signal = (age - 55) / 12 - (dose - 2400) / 3000 + (pain == "sharp") + random.logistic(size=rows)
    return pd.DataFrame(
        {
            "age": age,
            "dose": np.where(random.random(rows) < 0.1, np.nan, dose),
            "pain": np.where(random.random(rows) < 0.1, None, pain),
            "ill": np.where(signal > 0.3, "yes", "no"),
            "grade": np.array(["a", "b", "c"])[np.digitize(signal, [-0.7, 1.2])],
            "cost": 100 + 20 * signal,
            "ward": random.integers(15, size=rows).astype(str),
            "share": random.uniform(0.2, 3, rows),
        }
    )


def run(frame, target="ill", features=FEATURES, **options):
    return evaluate(frame, target, features=features, methods="kfold", k=3, **options)


def design(frame):
    labels = {f"pain = {level}": frame.pain == level for level in ("none", "sharp")}
    columns = {"(Intercept)": 1, "age": frame.age, "dose": frame.dose.fillna(frame.dose.median())}
    return pd.DataFrame(columns | labels | {"pain is missing": frame.pain.isna()}).astype(float)


def assert_equal_to(found, fitted):
    wanted = np.column_stack([np.ravel(fitted.params, order="F"), np.asarray(fitted.conf_int())])
    np.testing.assert_allclose(found[ENDS], wanted, rtol=1e-6)


def own(predictor, imputer=None):
    numbers = make_pipeline(imputer or SimpleImputer(strategy="median"), StandardScaler())
    columns = make_column_transformer((numbers, ["age", "dose"]), (OneHotEncoder(drop="first"), ["pain"]))
    return make_pipeline(columns, predictor)


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(inquiry, "_SOLVED_ROUNDS", ROUNDS)
    monkeypatch.setattr(inquiry, "_FITTED_ROUNDS", 5)


def test_every_way_to_ask_for_no_penalty_equals_statsmodels():
    frame = patients()
    fitted = sm.Logit(frame.ill == "yes", design(frame)).fit(disp=0)
    found = run(frame, params=NO_PENALTY).coefficients()
    assert list(found.index) == list(design(frame)) and found.reference["pain = sharp"] == "mild"
    np.testing.assert_allclose(found.odds_ratio, np.exp(fitted.params))
    assert_equal_to(found, fitted)
    assert_equal_to(run(frame, model=own(LogisticRegression(C=np.inf))).coefficients(), fitted)
    assert_equal_to(run(frame).coefficients(penalty=False), fitted)
    other_way = run(frame, params=NO_PENALTY, positive="no").coefficients(reference={"pain": "sharp"})
    assert other_way.estimate["pain = mild"] == pytest.approx(fitted.params["pain = sharp"])


def test_amounts_classes_groups_and_weights_equal_statsmodels():
    frame = patients()
    X, ill = design(frame), frame.ill == "yes"
    assert_equal_to(run(frame, "cost", model="linear").coefficients(), sm.OLS(frame.cost, X).fit())
    assert_equal_to(run(frame, "grade", params=NO_PENALTY).coefficients(), sm.MNLogit(frame.grade, X).fit(disp=0))
    by_ward = {"cov_type": "cluster", "cov_kwds": {"groups": frame.ward.astype(int)}, "use_t": True}
    grouped = run(frame, params=NO_PENALTY, group="ward").coefficients()
    assert_equal_to(grouped, sm.Logit(ill, X).fit(disp=0, **by_ward))
    weighted = run(frame, "cost", model="linear", weight="share").coefficients()
    assert_equal_to(weighted, sm.WLS(frame.cost, X, frame.share).fit(cov_type="HC1", use_t=True))


def calculator(text, frame):
    """Follow the printed equation, with the printed fills."""
    sums = {}
    for name, intercept, lines in re.findall(r"^(z\d*|prediction) = (\S+)((?:\n    .*)*)", text, re.MULTILINE):
        sums[name] = np.full(len(frame), float(intercept))
        for sign, size, term in re.findall(r"([+-]) (\S+) × (.*)", lines):
            if label := re.fullmatch(r"\[(\w+) (?:= (.*)|is missing)\]", term):
                values = frame[label[1]] == label[2] if label[2] else frame[label[1]].isna()
            elif frame[term].dtype.kind == "M":
                values = (frame[term] - pd.Timestamp("1970")).dt.days
            else:
                has_term = f"[{term} is missing]" in text
                values = frame[term].fillna(0 if has_term else float(re.search(rf"\n *{term} +\S+ +(\S+)", text)[1]))
            sums[name] += float(sign + size) * values.to_numpy(float)
    return np.column_stack(list(sums.values()))


@pytest.mark.parametrize(
    "options",
    [
        {"positive": "no", "weight": "share"},
        {"encode": "ordinal", "scale": "minmax", "impute": "mean", "params": NO_PENALTY},
        {"model": own(LogisticRegression(C=np.inf), SimpleImputer(add_indicator=True))},
        {"model": own(LogisticRegression(C=np.inf, tol=0.1))},
    ],
)
def test_a_calculator_reproduces_the_refitted_models_risks(options):
    frame = patients()
    result = run(frame, **options)
    risks = result.refit().predict_proba(frame)[:, int("positive" not in options)]
    np.testing.assert_allclose(expit(calculator(result.equation(), frame)[:, 0]), risks, atol=1e-4)


def test_a_calculator_reproduces_amounts_from_dates_and_three_classes():
    frame = patients().assign(seen=pd.date_range("2020", periods=150, freq="3D"))
    result = run(frame, "cost", [*FEATURES, "seen"], model="sgd", accept=["possible-time"])
    np.testing.assert_allclose(calculator(result.equation(), frame)[:, 0], result.refit().predict(frame), atol=0.01)
    result = run(frame, "grade", ["age", "pain"])
    chances = result.refit().predict_proba(frame)
    np.testing.assert_allclose(calculator(result.equation(), frame), np.log(chances[:, 1:] / chances[:, :1]), atol=2e-4)


def test_penalised_numbers_are_those_of_the_scored_model_on_its_folds_and_on_resamples(capsys):
    frame = patients()
    result = run(frame, features=["age"], params={"C": 0.05})
    found = result.coefficients()
    assert found.penalised.all() and "penalty=False" in capsys.readouterr().err
    age = frame[["age"]].to_numpy()

    def slope(rows, spread):
        return LogisticRegression(C=0.05, tol=1e-9).fit((age[rows] - 55) / spread, frame.ill[rows]).coef_[0, 0] / spread

    splits = result.predictions().split.to_numpy()
    in_folds = [slope(rows, age[rows].std()) for rows in (np.flatnonzero(splits != fold) for fold in range(3))]
    assert found.fold_sd["age"] == pytest.approx(np.std(in_folds, ddof=1), rel=1e-3)
    draws = [slope(train, age.std()) for train, _ in bootstrap(result.subject().problem, ROUNDS, 0)]
    wanted = [slope(np.arange(150), age.std()), *np.quantile(draws, [0.025, 0.975])]
    np.testing.assert_allclose(found.loc["age", ENDS].astype(float), wanted, rtol=1e-4)


def test_separation_takes_only_the_estimates_that_it_touches():
    frame = patients()
    frame.loc[frame.pain == "sharp", "ill"] = "yes"
    result = run(frame, params=NO_PENALTY)
    found, rest = result.coefficients(), frame.pain != "sharp"
    assert found.loc["pain = sharp", ENDS].isna().all() and "separation" in found.note["pain = sharp"]
    limit = sm.Logit(frame.ill[rest] == "yes", design(frame)[rest].drop(columns="pain = sharp")).fit(disp=0)
    assert_equal_to(found.drop("pain = sharp"), limit)
    with pytest.raises(InputError, match="separation"):
        result.equation()
    assert run(frame).coefficients().note["pain = sharp"] == "separation: size set by the penalty"
    cut = frame.assign(ill=frame.age + frame.share > 57)
    assert run(cut, features=["age", "share"]).coefficients(penalty=False).estimate.isna().all()


def test_collinear_terms_and_too_many_terms_have_no_estimates():
    frame = patients().assign(months=lambda frame: 12 * frame.age + 6)
    found = run(frame, "cost", [*FEATURES, "months"], model="linear").coefficients()
    assert found.estimate.isna().tolist() == [True, True, False, False, False, False, True]
    wide = np.random.default_rng(0).normal(size=(12, 21))
    found = evaluate(wide[:, 1:], wide[:, 0], model="linear", methods="kfold", k=3).coefficients()
    assert found.estimate.isna().all() and "only 12 rows" in found.attrs["notes"][1]
    found = evaluate(wide[:, 1:], wide[:, 0], model="ridge", methods="kfold", k=3).coefficients()
    assert found.estimate.notna().all() and found.low.isna().all()


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"time": "share"}, "time order"),
        pytest.param({"model": own(LogisticRegressionCV(Cs=2, cv=2))}, "splits its rows again", marks=pytest.mark.once),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_intervals_that_would_not_hold_are_withheld(options, reason):
    found = run(patients(), **options).coefficients()
    assert found.low.isna().all() and found.estimate.notna().all() and reason in " ".join(found.attrs["notes"])


def test_with_few_sites_the_intervals_are_those_of_the_rows_and_say_so():
    frame = patients().assign(site=np.arange(150) % 4)
    found = run(frame, group="site", params=NO_PENALTY).coefficients()
    assert_equal_to(found, sm.Logit(frame.ill == "yes", design(frame)).fit(disp=False))
    assert "these sites only" in " ".join(found.attrs["notes"])


def test_a_term_that_a_lasso_always_drops_has_no_interval_of_no_width():
    line = run(patients(), "cost", ["age", "share"], model="lasso", params={"alpha": 12}).coefficients().loc["share"]
    assert line.estimate == 0 and np.isnan(line.low) and line.note == "dropped by the penalty"


def test_pooled_and_target_encoded_labels_are_not_passed_off_as_estimates():
    frame = patients().assign(town=[f"t{row % 35:02}" for row in range(150)])
    options = {"features": ["age", "town"], "model": "linear", "accept": ["possible-group"], "time": "share"}
    assert "share a coefficient" in " ".join(
        run(frame, "cost", encode="onehot", **options).coefficients().attrs["notes"]
    )
    result = run(frame, "cost", **options)
    assert "mean target" in " ".join(result.coefficients().attrs["notes"])
    with pytest.raises(InputError, match="look at the target"):
        result.coefficients(penalty=False)


def test_a_model_that_is_no_plain_regression_is_not_shown_as_one():
    frame, numbers = patients(), ["age", "share"]
    squares = make_pipeline(StandardScaler(), PolynomialFeatures(), LogisticRegression())
    for model, reason in (("tree", "no weighted sum"), ("polynomial", "no weighted sum"), (squares, "powers")):
        with pytest.raises(InputError, match=reason):
            run(frame, features=numbers, model=model).coefficients()
    assert "odds_ratio" not in run(frame, features=numbers, model=LinearSVC(), time="age").coefficients()
    selecting = make_pipeline(SelectKBest(k=1), LogisticRegression(C=np.inf))
    assert "bootstrap" in run(frame, features=numbers, model=selecting).coefficients().attrs["notes"][0]
    with pytest.raises(InputError, match="no label of this column named `dull`"):
        run(frame).coefficients(reference={"pain": "dull"})


@pytest.mark.once
def test_the_appendix_has_the_tables_of_a_paper():
    board = compare(patients(), "ill", ["logistic"], features=FEATURES)
    tables = {table.caption: table.frame for table in board.report_tables(appendix=True)}
    line = tables["Unpenalised odds ratios for ill = yes against no"].set_index("Term").loc["pain = sharp"]
    ratio, low, high = board.coefficients(penalty=False).loc["pain = sharp", ["odds_ratio", "odds_low", "odds_high"]]
    assert line.tolist() == ["mild", f"{ratio:.2f}", f"{low:.2f} to {high:.2f}"]
    assert "Penalised odds ratios for ill = yes against no" in tables
    assert "If missing, use" in tables["The equation of the penalised model that was scored, with a worked example"]
