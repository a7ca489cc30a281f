from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core.charts import truth
from core.data.problem import build_problem
from core.data.reading.read import read_table
from core.data.spec import Spec
from core.learning.recipe import Recipe
from core.notices import InputError
from core.predictions.metrics import METRICS
from core.running.runner import Runner
from core.studies.designs import DESIGNS
from core.studies.findings import Findings, Record
from core.studies.populations import Synthetic, check_population, take_sample
from core.studies.result import StudyResult, side_by_side
from core.studies.study import Study
from core.studies.verdicts import HOLDS, MISSES, UNCLEAR, judgement, standing, trust


def study_of(design, model, methods=(), **changes):
    entry = DESIGNS[design]
    return replace(
        Study(design, Recipe(model), entry.arms_for(methods), samples=entry.samples, metric=entry.metric), **changes
    )


def test_the_generator_has_the_best_possible_score_that_its_noise_implies():
    classes = take_sample(Synthetic(noise=0.5).population(2000), Recipe("logistic"), 2000, 0, 0)
    assert METRICS["accuracy"].score(classes.truth) == pytest.approx(stats.norm.cdf(1), abs=0.006)
    amounts = take_sample(Synthetic("regression", noise=0.3).population(2000), Recipe("ridge"), 2000, 0, 0)
    assert METRICS["r2"].score(amounts.truth) == pytest.approx(0.7, abs=0.01)
    assert Synthetic(positive_share=0.1).population(100).y.mean() == pytest.approx(0.1, abs=0.01)


def test_the_truth_is_scikit_learns_score_on_the_other_rows_and_groups_stay_whole():
    table = Synthetic("regression", group_rows=4).population(20).subset(np.arange(800))
    sample = take_sample(table, Recipe("ridge"), 20, 3, 7)
    drawn = np.isin(table.rows, sample.problem.rows)
    assert drawn.sum() == 80 and not set(table.groups[drawn]) & set(table.groups[~drawn])
    model = make_pipeline(StandardScaler(), Ridge()).fit(table.numeric[drawn], table.y[drawn])
    assert METRICS["r2"].score(sample.truth) == pytest.approx(
        r2_score(table.y[~drawn], model.predict(table.numeric[~drawn]))
    )


def test_a_record_counts_only_samples_with_a_truth_and_an_interval():
    readings = np.array([[0.6, 0.4, 0.8, 5], [0.9, 0.8, 1.0, 5], [0.3, np.nan, np.nan, 5], [0.5, 0.4, 0.6, 5]])
    record = Record("", "", np.array([0.5, 0.5, 0.5, np.nan]), readings)
    assert (record.bias, record.spread, record.rmse) == pytest.approx((0.1, 0.3, 0.07**0.5))
    assert (record.coverage, record.width) == pytest.approx((0.5, 0.3))
    assert record.coverage_range == pytest.approx(tuple(stats.binomtest(1, 2).proportion_ci(method="wilson")))


@pytest.mark.parametrize(
    ("covered", "samples", "expected"), [(94, 100, HOLDS), (91, 100, UNCLEAR), (88, 100, MISSES), (10, 10, UNCLEAR)]
)
def test_an_interval_is_said_to_hold_or_miss_only_when_the_samples_show_it(covered, samples, expected):
    record = Record("", "", (np.arange(samples) >= covered) * 2.0, np.tile([0.0, -1, 1, 1], (samples, 1)))
    assert standing(record, 0.95) == expected


@pytest.mark.parametrize(
    ("metric", "score", "width", "is_wide"),
    [("accuracy", 0.5, 0.91, True), ("accuracy", 0.5, 0.2, False), ("mae", 40, 50, True), ("mae", 40, 10, False)],
)
def test_an_interval_that_holds_only_by_its_width_is_called_wide(metric, score, width, is_wide):
    truths = np.full(40, score)
    record = Record("Holdout", "", truths, np.tile([score, score - width / 2, score + width / 2, 1], (40, 1)))
    findings = Findings("methods", metric, 0.95, "", 20, "rows", 40, "", "", 0, truths, (record,))
    assert judgement(record, findings) == ("holds, but wide" if is_wide else HOLDS)
    assert ("too wide to say much" in trust(findings)[0]) == is_wide


@pytest.mark.once
def test_the_verdict_exposes_the_naive_bootstrap_and_the_ladder_marks_its_misses():
    study = study_of("methods", "logistic", ["resubstitution", "kfold", "bootstrap-naive"], samples=40, size=50)
    findings = study.completed(Synthetic(features=15).population(50))
    training, kfold, naive = findings.records
    assert training.bias > 0.1 and abs(kfold.bias) < 0.04 and naive.coverage < 0.3
    verdict = DESIGNS["methods"].verdict(findings)
    assert "trust **K-fold**" in verdict[0] and "too seldom: Bootstrap, naive" in verdict[2]
    covers, misses = truth.ladder_chart(findings, naive).data
    assert (len(covers.x), len(misses.x)) == (naive.covered.sum(), 40 - naive.covered.sum())


def test_a_study_fills_in_and_gives_the_same_numbers_on_workers():
    study, population = (
        study_of("methods", "tree", ["recommended", "holdout"], samples=5, size=500),
        Synthetic().population(500),
    )
    steps = list(study.run(population, Runner(workers=False)))
    assert [len(step.truths) for step in steps] == [2, 3, 4, 5]
    runner = Runner()
    runner.expect(0, 100)  # too long a job to stay in this thread
    for here, there in zip(steps[-1].records, study.completed(population, runner).records):
        np.testing.assert_array_equal(here.readings, there.readings)


def test_hawkins_small_holdouts_are_further_off_than_leave_one_out():
    findings = study_of("hawkins", "ridge").completed(Synthetic("regression").population(100))
    spreads = [record.spread for record in findings.records]
    assert spreads == sorted(spreads) and findings.records[-1].bias < -0.05
    assert DESIGNS["hawkins"].verdict(findings)[0].count("clearly worse") == 3
    assert list(truth.hawkins_table(findings)["sd, published (other data)"]) == ["0.149", "0.184", "0.305", "0.504"]


@pytest.mark.once
def test_kohavi_two_folds_are_pessimistic_and_632_flatters_a_memorising_model():
    study = study_of("kohavi", "logistic", size=30, samples=25)
    findings = study.completed(Synthetic(features=15, noise=0.4).population(30))
    bias = {record.label: record.bias for record in findings.records}
    assert bias["2-fold"] < -0.02 and abs(bias["10-fold, stratified"]) < 0.025 and bias["Bootstrap .632"] > 0.02
    assert "Bootstrap .632 is optimistic" in DESIGNS["kohavi"].verdict(findings)[1]
    assert len(truth.folds_chart(findings, True).data[0].x) == 5


@pytest.mark.once
def test_kohavi_on_soybean_whose_rare_classes_are_absent_from_samples(real_files):
    table = build_problem(read_table(real_files / "soybean.arff").frame, Spec("class"))
    findings = study_of("kohavi", "tree", samples=5).completed(table)
    assert len(findings.scored) == 10 and findings.records[0].bias < -0.05
    assert "noisy" in findings.notes[0]


def test_declined_methods_and_undefined_samples_are_announced():
    study = study_of("methods", "logistic", ["kfold", "loocv"], metric="roc-auc", size=20, samples=30)
    findings = study.completed(Synthetic(positive_share=0.1).population(20))
    assert [record.label for record in findings.records] == ["K-fold"]
    assert "Leave-one-out is declined" in findings.notes[0] and "left out" in findings.notes[1]


def test_what_cannot_be_studied_is_refused_with_the_reason():
    table = Synthetic().population(100).subset(np.arange(150))
    with pytest.raises(InputError, match="time order"):
        check_population(replace(table, time=np.arange(150)), 20)
    with pytest.raises(InputError, match="from 10 to 75"):
        check_population(table, 100)
    with pytest.raises(InputError, match="study of regression"):
        DESIGNS["hawkins"].check(table)
    with pytest.raises(InputError, match="at least 20 rows"):
        study_of("kohavi", "tree", size=15).cost(table)
    with pytest.raises(InputError, match="No method is chosen"):
        study_of("methods", "tree", size=20).cost(table)
    failing = replace(
        study_of("methods", "knn", ["kfold"], size=20, samples=5), recipe=Recipe("knn", {"n_neighbors": 19})
    )
    with pytest.raises(InputError, match=r"No method gave estimates.*n_neighbors"):
        failing.completed(table)


@pytest.mark.once
def test_kohavis_defaults_show_that_two_folds_are_pessimistic():
    design = DESIGNS["kohavi"]
    study = study_of("kohavi", design.model, size=design.usual_size, arms=design.arms[0:3:2])
    two, ten = study.completed(Synthetic().population(design.usual_size)).records
    assert two.bias < -3 * two.bias_error and two.bias < ten.bias - 0.02


def test_studies_stand_side_by_side_under_what_sets_them_apart():
    population = Synthetic().population(60)

    def result(number, design="methods", model="logistic", **changes):
        study = study_of(design, model, ["holdout"], samples=5, **{"size": 40, **changes})
        return StudyResult(design, study.completed(population), number=number)

    results = [result(1), result(2, size=60), result(3, metric="roc-auc"), result(4, model="tree")]
    studies = side_by_side(results[1], results)
    assert list(studies) == [
        "Study 1 · model Logistic regression · sample size 40",
        "Study 2 · model Logistic regression · sample size 60",
        "Study 4 · model Decision tree · sample size 40",
    ]
    drawn = [trace.x[0] for trace in truth.studies_chart(studies).data]
    assert drawn == [100 * results[at].findings.records[0].bias for at in (0, 1, 3)]
    assert list(side_by_side(results[2], results)) == ["Study 3"]
