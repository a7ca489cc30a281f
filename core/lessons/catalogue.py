"""Every lesson, in teaching order. Pages, tests and benchmarks all list them from here."""

from . import bias_variance, bootstrap, confidence, holdout, honest_testing, kfold, overfitting, search_race

LESSONS = {
    module.LESSON.slug: module.LESSON
    for module in (overfitting, bias_variance, search_race, holdout, confidence, bootstrap, kfold, honest_testing)
}

# (lesson, scene or quiz), as Next and Previous walk through them.
STOPS = [(lesson.slug, stop) for lesson in LESSONS.values() for stop in lesson.stops]
