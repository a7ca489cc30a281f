"""This catalogue holds every lesson, in teaching order. Pages, the site, tests and benchmarks list them from here."""

from . import (
    bias_variance,
    bootstrap,
    confidence,
    holdout,
    honest_testing,
    kfold,
    learning,
    metrics,
    model_card,
    overfitting,
    search_race,
)

_FIRST_LECTURE = (learning, overfitting, bias_variance, search_race)
_SECOND_LECTURE = (holdout, confidence, bootstrap, kfold, honest_testing, metrics, model_card)

LESSONS = {module.LESSON.slug: module.LESSON for module in (*_FIRST_LECTURE, *_SECOND_LECTURE)}
