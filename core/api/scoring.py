"""The public function `score` judges predictions that were made elsewhere."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..data.spec import Spec
from ..experiments.score.class_models import task_of_predictions
from ..experiments.score.prediction_table import PredictionTable
from ..inference.scorer import View
from ..notices import look_up, refuses_unknown_options
from ..predictions.metrics import WantedMetric, name_for, task_of_metric
from .given_predictions import GivenPredictions
from .inputs import Arguments, column_of, require_classes, several, weight_of
from .ranked_results import ScoreResult


@refuses_unknown_options
def score(
    frame: Any,
    truth: Any,
    predictions: Any,
    metric: WantedMetric = None,
    positive: Any = None,
    group: Any = None,
    threshold: float | Mapping[Any, float] | None = None,
    *,
    percent: Any = None,
    task: str | None = None,
    weight: Any = None,
    group_by_prefix: bool = False,
    accept: str | Iterable[str] = (),
    level: float = 0.95,
    seed: int = 0,
) -> ScoreResult:
    """Judge predictions that were made elsewhere, with intervals and paired tests.

    Nothing is fitted. The scores are only honest if the models never trained on these rows.

    Parameters
    ----------
    frame : DataFrame or Table
        The table that holds the predictions: one of pandas, Polars or Arrow, or the result of `read_table`.
    truth : str, int or array-like
        What really happened: a column's name or 0-based position, or one value for each row.
    predictions : str, list of str, array-like, DataFrame or dict
        One column or up to 50, or one model's predictions as values. They may be labels, probabilities, ranking scores
        or amounts. A probability for each class is the array of `predict_proba`, a DataFrame whose columns name the
        classes, or `{class: column}`. To compare such models, name each: `{"old": array, "new": ["p_a", "p_b"]}`.
    metric : str or scorer, default=None
        What to measure, such as "roc-auc", "f1" or "mae". None means "accuracy" for classes and "rmse" for amounts, or
        "roc-auc" if a column outside 0 to 1 has no threshold. A scikit-learn scorer or its name also serves.
    positive : str, int or bool, default=None
        The class that probabilities and ranking scores speak for. None takes the class that means yes, or the one in a
        column's name; if there is neither, it must be given.
    group : str, int or array-like, default=None
        The column, or the values, that say which rows belong together, such as one patient's visits. The intervals then
        count groups, not rows.
    threshold : float or dict, default=None
        A row is called positive from this value on: one number, or one for each column by its name. None means 0.5 for
        probabilities, and no threshold for ranking scores.
    percent : bool or list of str, default=None
        Whether risks from 0 to 100 are percentages, or the columns in which they are. None goes by a % sign or the
        column's name.
    task : {"classification", "regression"}, default=None
        Whether the truth holds classes or amounts. None follows the metric, or else guesses.
    weight : str, int, array-like or False, default=None
        The column, or the values, that say how much each row counts, as in a survey. Intervals use the
        effective number of rows. None takes the weights that an ARFF or Orange file declares, and False takes none.
    group_by_prefix : bool, default=False
        Whether to ignore a closing number in the group's labels, so that "S01_1" and "S01_2" are one group.
    accept : str or list of str, default=()
        The codes of the doubts about the data that you have ruled out, such as "leak"; see docs/doubts.md.
    level : float, default=0.95
        The confidence level of the intervals.
    seed : int, default=0
        Fixes every random choice, so that the same call gives the same numbers.

    Returns
    -------
    ScoreResult
        Each column's score, a test of each pair, and the winner if there is one.
        It prints as a short report, and has `to_dict()`, `to_frame()`, `plot()` and `save(path)`.

    Raises
    ------
    InputError
        If the input cannot be used. The message names the cause and the remedy.

    Examples
    --------
    >>> import pandas as pd
    >>> from foldwise import score
    >>> patients = pd.DataFrame({"ill": ["yes"] * 40 + ["no"] * 60, "test": ["yes"] * 30 + ["no"] * 70})
    >>> result = score(patients, truth="ill", predictions="test", metric="recall")
    >>> result.to_frame()[["name", "score", "low", "high"]].round(2)
       name  score  low  high
    0  test   0.75  0.6  0.86
    """
    roles = {"target": truth, "group": group, "weight": weight_of(frame, weight)}
    given = GivenPredictions(frame, truth)
    given.add_all(predictions)
    arguments = Arguments.of(frame, roles | given.values)
    table = arguments.source.table.frame
    target = look_up({name: name for name in table.columns}, arguments.roles["target"], "column")

    def name_of(column: Any) -> str:
        return str(arguments.roles[column] if str(column) in given.values else column_of(table, column))

    names = tuple(dict.fromkeys(map(name_of, given.columns)))
    by_class = {model: dict(zip(map(name_of, each), each.values())) for model, each in given.by_class.items()}
    task = task or task_of_metric(metric)
    spec = Spec(target, task, positive, names, arguments.roles["group"], group_by_prefix, accept=tuple(several(accept)))
    task = task or task_of_predictions(table, target, names, by_class)
    spec = replace(spec, task=task, weight=arguments.roles["weight"])
    require_classes(spec.task, target, positive)
    if isinstance(threshold, Mapping):
        threshold = {name if name in by_class else column_of(table, name): value for name, value in threshold.items()}
    read = PredictionTable.of(arguments.source, spec, _in_percent(table, names, percent), by_class, given.by_place)
    return ScoreResult.of(read, View(name_for(metric, read.judged), level), threshold, seed)


def _in_percent(table: pd.DataFrame, names: tuple[str, ...], percent: Any) -> dict[str, bool]:
    """Return whether each column holds percentages. True spares those from 0 to 1, unless no column goes higher."""
    if percent is None:
        return {}
    if not isinstance(percent, bool | np.bool_):
        return dict.fromkeys(names, False) | {column_of(table, name): True for name in several(percent)}
    highest = {name: pd.to_numeric(table[name], errors="coerce").max() for name in names if name in table}
    above_one = [name for name, value in highest.items() if value > 1]
    return dict.fromkeys(above_one or names, bool(percent))
