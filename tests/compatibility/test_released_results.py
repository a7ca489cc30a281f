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


@pytest.mark.parametrize("name", CASES)
def test_public_results_equal_those_of_the_release(name):
    assert_kept(result_of(name), RELEASED[name], name)
