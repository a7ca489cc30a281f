"""Each lesson's claim, on its own numbers and across seeds."""

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core.lessons.catalogue import LESSONS
from core.lessons.tables import patients
from core.lessons.worlds import GRID, curve_samples, fitted_curves

pytestmark = pytest.mark.once
seeds = pytest.mark.parametrize("seed", range(3))


def facts(slug, label, **settings):
    scene = LESSONS[slug].scene(label)
    for control in scene.controls:
        settings.setdefault(control.name, control.default)
    assert len(settings) == len(scene.controls), "a setting that the scene does not have"
    return scene.run(settings).facts


def test_curves_are_the_least_squares_polynomials():
    x, y = curve_samples(np.random.default_rng(0), 30, 16, 0.4)
    for degree in (1, 5, 12):
        expected = [np.polynomial.Polynomial.fit(xs, ys, degree)(GRID) for xs, ys in zip(x, y)]
        np.testing.assert_allclose(fitted_curves(x, y, degree), expected, rtol=1e-4, atol=1e-4)


@seeds
def test_training_error_falls_while_test_error_turns(seed):
    found = facts("overfitting", "Flexibility", seed=seed)
    assert (np.diff(found["train"]) < 1e-9).all()
    assert min(found["test"][[0, -1]]) > 1.5 * found["test"].min()
    tree = facts("overfitting", "Tree depth", seed=seed)
    assert (np.diff(tree["train"]) > -1e-9).all() and tree["train"][-1] > 0.99
    assert tree["test"][-1] + 0.08 < tree["test"].max() < 0.95


@pytest.mark.parametrize("late", ["7", "25", "30"])
def test_each_loss_aims_at_its_own_average(late):
    found = facts("overfitting", "Losses", late=late)
    days = found["days"]
    expected = {"error": stats.mode(days).mode, "mae": np.median(days), "mse": days.mean()}
    assert found["best"] == pytest.approx(expected, abs=0.05)


@seeds
def test_a_penalty_shrinks_the_parameters(seed):
    weights = [facts("overfitting", "Parameters", penalty=p, seed=seed)["weights"] for p in ("0.01", "1", "100")]
    assert len(weights[0]) == 6
    assert (np.diff([np.linalg.norm(each[1:]) for each in weights]) < 0).all()


@seeds
def test_noise_bias_and_variance_add_up_to_a_u(seed):
    found = facts("bias-variance", "The U shape", seed=seed)
    np.testing.assert_allclose(found["total"], found["measured"], rtol=0.06)
    assert 2 <= found["measured"].argmin() <= 5
    assert found["bias"][0] > 20 * found["bias"][4] and (np.diff(found["variance"]) > 0).all()
    stiff, loose = (facts("bias-variance", "Many fits", flexibility=d, seed=seed) for d in ("1", "8"))
    assert stiff["bias"] > stiff["variance"] and loose["bias"] < loose["variance"]


@seeds
@pytest.mark.parametrize("fault", ["noisy", "blind", "straight", "shifted"])
def test_each_fault_doubles_the_error(fault, seed):
    found = facts("bias-variance", "Why learning fails", seed=seed, **{fault: True})
    assert found["clean"] < 0.09 and found["error"] > 2 * found["clean"]


@seeds
def test_search_race(seed):
    assert facts("search", "One race", seed=seed)["distinct"] == pytest.approx(
        {"grid": 5, "random": 25, "coarse-to-fine": 25}, abs=1
    )
    means = facts("search", "Many races", seed=seed)
    assert means["grid"] + 0.03 < means["random"] < means["coarse-to-fine"] <= 0.9
    counts = facts("search", "Log scale", draws="200", seed=seed)
    assert counts["linear"][2] > 165 and stats.chisquare(counts["log"]).pvalue > 0.001


@seeds
def test_the_lottery_is_wide_and_wider_with_fewer_test_rows(seed):
    small, large = (facts("holdout", "Lottery", share=share, seed=seed)["scores"] for share in ("10%", "50%"))
    assert len(small) == 200 and np.ptp(large) > 0.1 and small.std() > 1.5 * large.std()


@seeds
def test_stratifying_fixes_class_counts_and_keeps_a_rare_class(seed):
    found = facts("holdout", "Stratifying", seed=seed)
    assert (found["stratified"] == 15).all() and np.ptp(found["plain"]) >= 10
    rare = facts("holdout", "Rare class", seed=seed)
    assert rare["chance"] == pytest.approx(stats.hypergeom.pmf(0, 100, 4, 20))
    assert rare["plain"] == pytest.approx(rare["chance"], abs=0.1) and rare["stratified"] == 0


@seeds
def test_the_test_share_trades_pessimism_for_spread(seed):
    found = facts("holdout", "Test share", seed=seed)
    assert found["pessimism"][0] < found["pessimism"][4] < found["pessimism"][-1]
    assert found["spread"][0] > 1.5 * found["spread"][4]


@seeds
def test_only_unequal_pessimism_changes_a_ranking(seed):
    equal, unequal = (facts("holdout", "Ranking", hungry=hungry, seed=seed) for hungry in (False, True))
    assert equal["before"] == equal["after"] == ["A", "B", "C"] and min(equal["lost"].values()) > 0
    assert unequal["before"][0] == "D" and unequal["after"][0] == "A"


@seeds
def test_flips_follow_the_binomial_and_the_normal_needs_many(seed):
    many = facts("intervals", "Coin flips", seed=seed)
    few = facts("intervals", "Coin flips", flips="10", chance="95%", seed=seed)
    assert many["simulated_sd"] == pytest.approx(many["sd"], rel=0.06) and many["gap"] < 0.02 < few["gap"]


@pytest.mark.parametrize(("level", "z", "misses"), [("90%", 1.645, 10), ("95%", 1.960, 5), ("99%", 2.576, 1)])
def test_intervals_miss_as_often_as_promised(level, z, misses):
    assert facts("intervals", "z values", confidence=level)["z"] == pytest.approx(z, abs=5e-4)
    runs = [facts("intervals", "100 intervals", confidence=level, tested="500", seed=seed) for seed in range(20)]
    assert np.mean([run["misses"] for run in runs]) == pytest.approx(misses, abs=3 * (misses / 20) ** 0.5)


def test_wilson_holds_where_the_normal_fails():
    found = facts("intervals", "Wilson")
    wilson = [stats.binomtest(right, 30).proportion_ci(method="wilson") for right in range(31)]
    expected = sum(stats.binom.pmf(right, 30, 0.97) for right, (low, high) in enumerate(wilson) if low <= 0.97 <= high)
    assert found["Wilson"] == pytest.approx(expected) and found["Normal"] < 0.65 < 0.93 < found["Wilson"]


@seeds
def test_resamples_leave_out_a_share_of_one_over_e(seed):
    for drawn, left in facts("bootstrap", "Resamples", seed=seed)["splits"]:
        assert len(drawn) == 15 and sorted([*set(drawn), *left]) == list(range(15))
    assert facts("bootstrap", "Left out", size="1000", seed=seed)["share"] == pytest.approx(0.368, abs=0.003)


@seeds
def test_the_naive_bootstrap_flatters_and_rounds_settle(seed):
    found = facts("bootstrap", "Naive or not", seed=seed)
    assert found["naive"] == 1 and found["out_of_bag"] == pytest.approx(found["truth"], abs=0.05)
    few, many = (facts("bootstrap", "Rounds", rounds=rounds, seed=seed) for rounds in ("5", "200"))
    assert many["disagreement"] < min(0.015, few["disagreement"]) and many["sd"] > 0.03


@pytest.mark.parametrize(("k", "seed"), [("2", 0), ("5", 1), ("20", 2), ("Leave one out", 3)])
def test_folds_test_each_row_once_and_agree_with_scikit_learn(k, seed):
    found, problem = facts("kfold", "Folds", k=k, seed=seed), patients().problem
    assert sorted(found["tested"]) == list(range(100))
    model, splits = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-8)), list(found["plan"])
    np.testing.assert_allclose(found["scores"], cross_val_score(model, problem.numeric, problem.y, cv=splits))


@seeds
def test_larger_k_overlaps_more_and_is_less_biased(seed):
    for k in (2, 5, 60):
        assert facts("kfold", "Overlap", parts=str(k), seed=seed) == {"share": (k - 2) / (k - 1), "both_test": 0}
    found = facts("kfold", "Choosing k", seed=seed)
    assert found["bias"][0] > found["bias"][2] > found["bias"][-1] and abs(found["bias"][-1]) < 0.005
    assert found["spread"][-1] == pytest.approx(found["spread"][-2], rel=0.15)
    errors = facts("kfold", "Refit", seed=seed)
    assert errors["refit"] < 1.05 * errors["average"] < errors["one"]


@seeds
def test_the_recipe_keeps_three_parts_apart(seed):
    parts = facts("testing", "Recipe", seed=seed)["parts"]
    assert [len(part) for part in parts] == [350, 50, 100] and len(set(np.concatenate(parts))) == 500


@seeds
def test_cheating_finds_skill_in_pure_noise(seed):
    peeking, selecting = (facts("testing", label, seed=seed) for label in ("Peeking", "Selecting"))
    assert peeking["claimed"] >= 0.7 and selecting["claimed"] > 0.8 and selecting["inside"] < 0.66
    assert [peeking["truth"], selecting["truth"]] == pytest.approx([0.5, 0.5], abs=0.04)


@seeds
def test_shuffling_flatters_grouped_and_ordered_rows(seed):
    found, single = (facts("testing", "Groups", visits=visits, seed=seed) for visits in ("5", "1"))
    assert found["by_row"] > found["truth"] + 0.25 and found["by_patient"] == pytest.approx(found["truth"], abs=0.15)
    assert single["by_row"] == single["by_patient"]
    drifting, steady = (facts("testing", "Time", drift=drift, seed=seed) for drift in ("1", "0"))
    assert 1.3 * drifting["shuffled"] < min(drifting["forward"], drifting["future"])
    assert steady["shuffled"] == pytest.approx(steady["forward"], rel=0.2)


@seeds
def test_training_error_flatters_less_with_more_rows_and_no_bias_suits_every_shape(seed):
    scene = LESSONS["learning"].scene("The problem")
    size = scene.controls[0]
    few, many = (scene.run({size.name: size.stored[at], "seed": seed}).facts for at in (0, -1))
    assert few["expected"] - few["training"] > many["expected"] - many["training"] > 0
    scene = LESSONS["learning"].scene("Inductive bias")
    slope, corner, ring = (
        scene.run({scene.controls[0].name: shape, "seed": seed}).facts for shape in scene.controls[0].stored
    )
    assert slope["Logistic"] > slope["Tree"] and corner["Tree"] > corner["Logistic"]
    assert ring["1 neighbour"] > ring["Logistic"]


@seeds
def test_rarity_lowers_precision_and_leaves_the_roc_area(seed):
    scene = LESSONS["metrics"].scene("ROC")
    ill = scene.controls[0]
    rare, common = (scene.run({ill.name: ill.stored[at], "seed": seed}).facts for at in (0, -1))
    assert rare["auc"] == pytest.approx(common["auc"], abs=0.06)
    assert rare["average_precision"] < common["average_precision"] - 0.3
