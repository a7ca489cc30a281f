"""A drawn tree predicts as the refitted model does, and an effect is scikit-learn's partial dependence."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.inspection import partial_dependence
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from core import InputError, compare, evaluate
from core.charts.shapes import tree_chart
from core.experiments.follow_ups.drawn_tree import DrawnTree
from core.experiments.follow_ups.effects import Effect, effects_of
from core.experiments.follow_ups.shapes import MOST_COLUMNS, Shapes
from core.reporting.documents.blocks import Figure, Paragraph
from core.reporting.documents.shapes import shapes_section
from core.reporting.subject import subject_of_named
from core.reporting.wording.citations import Bibliography
from core.running.runner import Runner
from core.workspace.desk import Desk

FEATURES = ["age", "dose", "ward", "stage"]


def clinic(rows=160, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.integers(30, 80, rows),
            "dose": random.gamma(2, 1, rows).round(2),
            "ward": random.choice(["north", "south", "east", None], rows),
            "stage": random.integers(1, 5, rows),
            "weight": random.uniform(0.2, 3, rows),
        }
    )
    frame["cost"] = frame.age / 10 + frame.dose + 2 * frame.ward.isin(["east"]) + 3 * (frame.stage == 2)
    frame["ill"] = np.where(frame.cost + random.normal(0, 1, rows) > 8.5, "yes", "no")
    frame["grade"] = pd.qcut(frame.cost, 3, ["low", "mid", "high"]).astype(str)
    frame.loc[::7, "dose"] = np.nan
    return frame


def run(target="ill", frame=None, **options):
    frame = clinic() if frame is None else frame
    return evaluate(frame, target, methods="kfold", **{"features": FEATURES} | options)


def shapes_of(result):
    return Shapes.ask(result._record, result._candidate(None)).completed()


def by_hand(drawing, row):
    """Follow the drawing's own words and lines, as a reader would."""
    boxes = {(note["x"], note["y"]): note["name"] for note in drawing["layout"]["annotations"] if "name" in note}
    here = min(boxes)
    while asked := re.fullmatch(r"(\w+) (≤|<|is) (.+)\?", boxes[here]):
        value, sign, answers = row[asked[1]], asked[2], asked[3].split(" or ")
        if pd.isna(value):
            is_yes = "missing" in answers
        elif sign == "is":
            is_yes = str(value) in answers
        else:
            is_yes = value <= float(answers[0]) if sign == "≤" else value < float(answers[0])
        ends = [(line["x"][-1], line["y"][-1]) for line in drawing["data"] if (line["x"][0], line["y"][0]) == here]
        here = max(ends) if is_yes else min(ends)
    return boxes[here]


def own_pipeline():
    negated = FunctionTransformer(np.negative, feature_names_out="one-to-one")
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(add_indicator=True), negated, StandardScaler()), ["age", "dose"]),
        (OneHotEncoder(), ["ward", "stage"]),
        sparse_threshold=1,
    )
    return make_pipeline(columns, DecisionTreeClassifier(max_depth=4, random_state=0))


SHALLOW = {"model": "tree", "params": {"max_depth": 4}}


@pytest.mark.once
@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("ill", SHALLOW),
        ("grade", SHALLOW | {"weight": "weight", "encode": "ordinal"}),
        ("ill", {"model": own_pipeline()}),
        ("cost", {"model": DecisionTreeRegressor(max_depth=4, random_state=0), "features": ["age", "dose"]}),
    ],
)
def test_following_the_drawing_gives_the_refitted_models_prediction(target, options):
    result = run(target, **options)
    drawing = result.plot("tree").to_dict()
    rows = pd.concat([clinic(), clinic(seed=1)])  # new rows too, some of which lie right on a cut
    found = [by_hand(drawing, row) for row in rows.to_dict("records")]
    expected = result.refit().predict(rows)
    if target == "cost":
        assert list(map(float, found)) == pytest.approx(expected, rel=1e-3)
    else:
        assert [leaf.split()[0] for leaf in found] == list(expected)
    assert len(set(found)) > 3


def test_a_deep_tree_says_what_is_left_out_and_what_the_folds_ask():
    result = run("cost", model="tree")
    tree, refitted = DrawnTree.of(shapes_of(result)), result.refit()[-1]
    assert f"top 3 of {refitted.get_depth()} levels" in tree.notes()[1]
    assert f"to {refitted.get_n_leaves()} leaves" in tree.notes()[1]
    assert sum(node.rows for node in tree.root.walk() if not node.question) == 160
    first, *others = (question.split()[0] for question in tree.table()["First question"])
    assert f"comes first in {others.count(first)} of the 5 folds" in tree.sentence()


def test_a_date_is_asked_about_as_a_date():
    frame = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=40, freq="2D"), "y": [0.5] * 10 + [7.5] * 30})
    tree = DrawnTree.of(shapes_of(run("y", frame, model="tree", features=["day"], task="regression")))
    assert re.fullmatch(r"day [≤<] 2020-01-20\?", tree_chart(tree).layout.annotations[-1].name)


def test_a_tree_on_mixed_columns_is_declined_but_has_effects():
    result = run(model=make_pipeline(PCA(), DecisionTreeClassifier()), features=["age", "stage"])
    with pytest.raises(InputError, match=r"asks about `pca.`, which is no plain question"):
        result.plot("tree")
    assert result.plot("effect").layout.xaxis.title.text == "age"


@pytest.mark.parametrize(
    ("target", "options"),
    [("ill", {"positive": "no"}), ("grade", {"model": "svm"}), ("cost", {"model": "tree", "weight": "weight"})],
)
def test_an_effect_is_scikit_learns_partial_dependence(target, options):
    frame = clinic().astype({"age": float}).fillna({"ward": "west"})
    result = run(target, frame, **options)
    shapes, model = shapes_of(result), result.refit()
    weights = frame.weight if "weight" in options else None
    for column in ("stage", "ward"):
        effect = Effect(shapes, column)
        grid = {column: list(effect.grid.labels or effect.grid.values)}
        rows = frame[FEATURES].astype({"stage": float})
        expected = partial_dependence(
            model, rows, [column], method="brute", custom_values=grid, sample_weight=weights
        ).average
        assert effect.line == pytest.approx(1 - expected[0] if target == "ill" else expected[effect.output])


def test_each_thin_line_is_a_folds_own_fit_and_never_sees_a_sealed_row():
    frame = clinic()[["age", "stage", "cost"]].astype(float)
    X, y = frame[["age", "stage"]].to_numpy(), frame.cost.to_numpy()
    shapes = shapes_of(compare(X, y, models=[Ridge(30), Ridge(40)]))
    in_use, effect = shapes.experiment.rows.rows, effects_of(shapes)[0]
    trains = [np.arange(len(X)), *(in_use[shapes.plan.split(fold).train] for fold in range(5))]
    assert len(in_use) < len(X)
    for train, line in zip(trains, [effect.line, *effect.fold_lines], strict=True):
        model = shapes.candidate.recipe.final_estimator("regression").fit(X[train], y[train])
        expected = partial_dependence(model, X[in_use], [0], method="brute", custom_values={0: effect.grid.values})
        assert line == pytest.approx(expected.average[0])


def test_a_wide_and_long_table_is_bounded_and_any_column_can_be_named():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 40))).add_prefix("x")
    frame = frame.assign(twin=frame.x39 + frame.x0 / 4, y=frame.x39 + frame.x1 / 2 + frame.pop("x2"))
    result = evaluate(frame, "y", methods="holdout")
    runner = Runner(workers=False)
    shapes = Shapes.ask(result._record, result._candidate(None)).completed(runner)
    assert (runner.fits_done, len(shapes.grids)) == (6, MOST_COLUMNS) and len(shapes.averaged) < 500
    assert "`x39` is strongly correlated with `twin`" in Effect(shapes, "x39").caution()
    assert Shapes.ask(result._record, result._candidate(None), "x1").has_numbers
    other = next(name for name in frame if name not in shapes.grids)
    assert result.plot("effect", of=other).layout.xaxis.title.text == other
    with pytest.raises(InputError, match="no feature named `y`"):
        result.plot("effect", of="y")


def test_the_appendix_waits_to_be_asked_about_a_model_that_may_be_slow():
    def section(result):
        return list(shapes_section(subject_of_named(result), Bibliography()))

    own = run(model=own_pipeline())
    assert 'plot("effect")' in section(own)[-1].text
    own.plot("effect")
    for blocks in (section(own), section(run(model="tree"))):
        assert sum(isinstance(block, Figure) for block in blocks) == 4
        assert any("Friedman, 2001" in each.text for each in blocks if type(each) is Paragraph)


def test_a_desks_job_leaves_its_fits_with_the_result():
    result, desk = run("cost"), Desk()
    asked = Shapes.ask(result._record, result._candidate(None))
    job = desk.start_shapes(asked)
    assert desk.shapes_of(asked) is job
    job.wait()
    assert Shapes.ask(result._record, asked.candidate).whole is job.result.whole is not None
