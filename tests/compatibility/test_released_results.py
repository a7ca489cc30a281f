import json
from pathlib import Path

import pytest
from released_cases import CASES, result_of

RELEASED = json.loads((Path(__file__).parents[1] / "fixtures" / "released-results.json").read_text())


def assert_kept(now, released, where):
    """Later releases may add keys."""
    if isinstance(released, dict):
        for key, value in released.items():
            assert_kept(now[key], value, f"{where}.{key}")
    elif isinstance(released, list):
        assert len(now) == len(released), where
        for position, value in enumerate(released):
            assert_kept(now[position], value, f"{where}[{position}]")
    elif isinstance(released, float):
        assert now == pytest.approx(released, rel=1e-7), where
    else:
        assert now == released, where


def without(values, *keys):
    return {key: value for key, value in values.items() if key not in keys}


# The number to report has become repeated 10-fold, as has the rule of `compare`. The changelog says so.
NEW_HEADLINE = ("pima", "pima auc", "penguins bayes", "groups", "amounts")


@pytest.mark.parametrize("name", [name for name in CASES if name != "compare"])
def test_public_results_equal_those_of_the_release(name):
    changed = ["recommended"] * (name in NEW_HEADLINE)
    assert_kept(result_of(name), without(RELEASED[name], *changed), name)


@pytest.mark.parametrize("name", NEW_HEADLINE)
def test_the_earlier_headline_is_given_by_its_methods_name(name):
    earlier = RELEASED[name]["recommended"]
    (now,) = result_of(name, methods=[earlier["method"]])["estimates"]
    assert now["score"] == pytest.approx(earlier["score"], rel=1e-7)


def test_compare_keeps_its_keys_and_its_scores_stay_well_inside_the_earlier_intervals():
    now, released = result_of("compare"), RELEASED["compare"]
    assert_kept(now, without(released, "models", "pairs"), "compare")
    for kind, figure in (("models", "score"), ("pairs", "difference")):
        for ours, theirs in zip(now[kind], released[kind], strict=True):
            assert ours.keys() >= theirs.keys()
            assert abs(ours[figure] - theirs[figure]) < (theirs["high"] - theirs["low"]) / 8
