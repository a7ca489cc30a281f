"""The lines of scikit-learn that close each lesson run, and show what it showed."""

from types import SimpleNamespace

import numpy as np
import pytest

from core.lessons.catalogue import LESSONS

SHOWS = {
    "learning": lambda run: run.simplest < run.best,
    "overfitting": lambda run: run.train[-1].mean() > 0.99 and 0 < run.test.mean(axis=1).argmax() < 9,
    "bias-variance": lambda run: run.bias[1] > 10 * run.bias[10] and run.variance[10] > 3 * run.variance[1],
    "search": lambda run: run.tried == [3, 9],
    "holdout": lambda run: np.ptp(run.scores) > 0.1,
    "intervals": lambda run: run.low < run.right.mean() < run.high,
    "bootstrap": lambda run: np.mean(run.naive) == 1 and np.mean(run.out_of_bag) < 0.95,
    "kfold": lambda run: len(run.scores) == 10 and run.scores.min() < run.scores.mean(),
    "testing": lambda run: run.leaky > 0.8 and run.honest < 0.66,
    "metrics": lambda run: run.recall[0.1] > run.recall[0.5],
    "model-card": lambda run: run.right[run.child].mean() < run.right.mean() - 0.1,
}


@pytest.mark.once
@pytest.mark.parametrize("slug", LESSONS)
def test_the_code_shows_the_lessons_point(slug, capsys):
    names = {}
    exec(LESSONS[slug].code, names)
    assert capsys.readouterr().out
    assert SHOWS[slug](SimpleNamespace(**names))
