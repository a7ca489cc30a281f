"""Tables whose names and labels are markup somewhere, and a workspace that holds one of every record."""

from functools import cache

import numpy as np
import pandas as pd

from core.data.table import ReadOptions
from core.experiments.compare.leaderboard import leaderboard_of
from core.experiments.follow_ups.curves import ErrorAnalysis, ValidationCurve
from core.experiments.follow_ups.final_test import FinalTest
from core.experiments.follow_ups.importance import Importance
from core.experiments.tune.tuned import TunedCandidate
from core.inference.thresholds import BY_COSTS
from core.learning.hyperparameters import Dimension
from core.resampling.settings import Settings
from core.search.settings import SearchSettings
from core.workspace import questions
from core.workspace.actions import AnswerCard, Choose
from core.workspace.choices import Pick
from core.workspace.desk import Desk
from core.workspace.file.saving import save_workspace
from core.workspace.table_actions import ChangeRoles, ChooseRule, Upload, change_features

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


def finish(desk, asked):
    """Run it on the desk, and return it as it stands in the history."""
    assert desk.start(asked).wait(120)
    ended = desk.workspace.history.latest(type(asked))
    assert ended.status == "complete", ended.error
    return ended


@cache
def full_workspace():
    desk = Desk()
    desk.act(Upload("<b>awkward.csv", SOURCE, ReadOptions(missing=("-999",))))
    table = desk.workspace.table
    desk.act(ChangeRoles(table.key, {"target": TARGET}))
    desk.act(change_features(table.key, desk.workspace.table.spec.features, FEATURES))
    choices = {
        ("methods",): ("resubstitution", "holdout", "kfold", "loocv", "bootstrap-oob", "bootstrap-632plus"),
        ("splits",): Settings(k=5, rounds=10),
        ("search",): SearchSettings("coarse-to-fine", 6, k=3),
        ("classification", "searched_model"): "knn",
        ("classification", "ranges", "knn", "n_neighbors"): Dimension("n_neighbors", "log-integer", 1, 70),
        ("classification", "params", "svm", "C"): float("inf"),
        ("study", "methods"): ("holdout",),
        ("study", "samples", "methods"): 5,
        ("ropes", "accuracy"): 0.02,
    }
    for path, value in choices.items():
        desk.act(Choose(path, value))
    desk.act(AnswerCard("uses", "Teaching <b>only</b>", table.source.table.sha256))

    finish(desk, questions.evaluation(desk.workspace))
    search = finish(desk, finish(desk, questions.search(desk.workspace)).nested())
    desk.act(Choose(("classification", "rivals"), (Pick("tree"), questions.pick_of(search, search.best))))
    models = finish(desk, questions.comparison(desk.workspace))
    finish(desk, ValidationCurve.ask(search, "n_neighbors"))
    finish(desk, ErrorAnalysis.ask(models, models.experiment.candidates[0], "accuracy"))
    finish(desk, Importance.ask(models, models.experiment.candidates[0]))
    desk.act(ChooseRule(table.key, next(iter(leaderboard_of(models).by_rule)), {"way": BY_COSTS, "miss_cost": 3.0}))
    finish(desk, FinalTest.ask(search, [TunedCandidate.of(search)]))
    finish(desk, FinalTest.ask(models, models.experiment.candidates))
    finish(desk, questions.study(desk.workspace))
    return desk.workspace


def results_of(workspace):
    return questions.report(workspace)[0]


def file_of(workspace):
    return b"".join(save_workspace(workspace))
