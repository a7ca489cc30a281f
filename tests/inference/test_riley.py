"""The criteria for a risk model's sample size give the published values."""

import pytest

from core.inference.riley import cox_snell, criteria


def test_the_papers_example_of_pre_eclampsia():
    assert cox_snell(0, 0.05) == pytest.approx(0.33, abs=0.005)
    assert max(criteria(30, 0.05, 0.05)) == 5249
    assert max(criteria(20, 0.05, 0.05)) == 3500


def test_each_criterion_equals_the_example_of_pmsampsize():
    assert cox_snell(0, 0.174) == pytest.approx(0.603, abs=0.0005)
    assert criteria(24, 0.174, 0.288) == (623, 662, 221)
