"""Tables whose names and labels are markup somewhere, and a workspace that holds one of every record."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from core import read_table
from core.data.checks import check
from core.data.problem import build_problem
from core.data.spec import Spec
from core.data.table import ReadOptions
from core.experiments.comparison import Comparison
from core.experiments.search import Search
from core.inference import curves
from core.learning.recipe import Recipe
from core.reporting.results import Results
from core.resampling.settings import Settings
from core.running.runner import Runner
from core.search.settings import SearchSettings
from core.search.space import space_from
from core.studies.study import Arm, Study

TARGET = 'a"b'
CLASSES = ("<=50K", ">50K")
LABELS = ("</script><script>alert(1)</script>", "$x$", "=1+1", "a|b `c` *d*", "名前")
MARKED_CELL = 987654.25  # in one row only


def awkward_frame(rows=60):
    random = np.random.default_rng(0)
    first, second = random.normal(size=(2, rows)).round(3)
    signal = first + 0.5 * second + random.normal(size=rows)
    return pd.DataFrame(
        {
            "<script>": first,
            "$x$": np.where(random.random(rows) < 0.1, np.nan, second),
            "名前": random.choice(LABELS, rows),
            "'''\"\"\"\\{{ x }}": random.choice(["u", "v"], rows),
            "note": np.where(np.arange(rows) == 7, MARKED_CELL, np.arange(rows) * 1.5),
            "patient": [f"p{row // 3}_{row % 3}" for row in range(rows)],
            "day": pd.date_range("2024-01-01", periods=rows // 2).repeat(2).strftime("%d.%m.%Y"),
            "amount": (signal * 10).round(2),
            "grade": np.digitize(signal, [-0.6, 0.6]) * 5,
            TARGET: np.where(signal > 0, CLASSES[1], CLASSES[0]),
        }
    )


FEATURES = tuple(awkward_frame().columns[:4])
SOURCE = awkward_frame().to_csv(index=False).encode()


def last(steps):
    return list(steps)[-1]


@cache
def full_workspace():
    options = ReadOptions(missing=("-999",))
    table = replace(read_table(SOURCE, missing=options.missing), name="<b>awkward.csv")
    spec, here = Spec(TARGET, features=FEATURES), Runner(workers=False)
    problem, tree = build_problem(table.frame, spec), Recipe("tree", {"max_depth": 2})
    methods = ("resubstitution", "holdout", "kfold", "loocv", "bootstrap-oob", "bootstrap-632plus", "recommended")
    comparison = Comparison(problem, Recipe("logistic"), methods, Settings(k=5, rounds=10)).completed()
    space = space_from(Recipe("knn").model, problem.task, {"n_neighbors": (1, 70), "weights": None})
    search = Search(problem, Recipe("knn"), space, SearchSettings("coarse-to-fine", 6, k=3)).completed()
    search = last(search.repeated_in_outer_splits(here))
    winner = search.recipe_for(search.best.params)
    contest = last(Contest(problem, (tree, winner, Recipe("baseline"))).run(here))
    scorer = contest.read().scorer
    curve = curves.validation_curve(scorer, tree, search.plan, "max_depth", [1, 2, None], here)
    population = build_problem(awkward_frame(400), spec)
    jobs = Jobs(
        Kept("Comparing", comparison),
        Kept("Comparing models", contest),
        Kept("Refitting", last(curves.error_sources(scorer, tree, 0, here)), "inputs"),
        Kept("Drawing", curve, "0 max_depth", complete=False),
        Kept("Sampling", Study("methods", tree, (Arm("Holdout", "#E69F00", "holdout"),), 40, 5).completed(population)),
    )
    opening = last(Opening(problem, (tree, winner), 0).run(here))
    settings = {"level": 0.9, "model": "logistic", "models.classification": ["tree"], "rope.None": None}
    work = Work(None, options, spec, settings, {"uses": "Teaching <b>only</b>"}, jobs, [search], [opening, opening])
    return Saved(table, SOURCE, work)


def results_of(saved):
    work, problem = saved.work, build_problem(saved.table.frame, saved.work.spec)
    return Results(
        saved.table, problem, [*saved.table.notices, *check(saved.table.frame, problem)],
        work.jobs.compare.result.read(), work.searches[0], work.jobs.models.result.read(),
        tuple(work.searches), tuple(work.test_openings),
    )  # fmt: skip
