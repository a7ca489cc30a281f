"""The public function `evaluate` estimates one model's score on new rows."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ..experiments.evaluate.evaluation import Evaluation
from ..experiments.experiment import Candidate
from ..inference.scorer import View
from ..notices import refuses_unknown_options
from ..predictions.metrics import WantedMetric, name_for
from ..resampling.settings import Settings
from .inputs import (
    dataset_of,
    recipe_of,
    several,
    take_record,
    wanted_model,
)
from .progress import finish
from .results import EvaluateResult
from .second_input import second_of
from .splits import own_splits_of


@refuses_unknown_options
def evaluate(
    frame: Any,
    target: Any,
    model: Any = None,
    params: Mapping[str, Any] | None = None,
    methods: str | Iterable[str] | None = None,
    metric: WantedMetric = None,
    task: str | None = None,
    features: Iterable[str | int] | None = None,
    group: Any = None,
    time: Any = None,
    seed: int = 0,
    *,
    test: Any = None,
    positive: Any = None,
    weight: Any = None,
    cv: Any = None,
    gap: int = 0,
    group_by_prefix: bool = False,
    keep_copies_together: bool = False,
    accept: str | Iterable[str] = (),
    preprocess: bool = False,
    impute: str = "median",
    scale: str = "standard",
    encode: str = "auto",
    k: int | None = None,
    kfold_repeats: int = 5,
    test_share: float = 0.3,
    holdout_repeats: int = 50,
    rounds: int = 200,
    stratify: bool = True,
    shuffle: bool = True,
    level: float = 0.95,
    holdout_interval: str = "wilson",
    kfold_interval: str = "corrected-t",
    progress: bool = True,
) -> EvaluateResult:
    """Estimate how well a model will score on new rows, by several resampling methods.

    Each method splits the rows in its own way, fits the model to one part and scores it on another. One estimate is
    recommended as the number to report.

    Parameters
    ----------
    frame : DataFrame, Table or array-like
        The data: a table of pandas, Polars or Arrow, or the result of `read_table`. If `target` holds values, it may
        also be an array, a sparse matrix, a Series or a list, like scikit-learn's X.
    target : str, int or array-like
        What to predict: a column's name or 0-based position, or one value for each row, like scikit-learn's y.
    model : str or estimator, default=None
        A built-in model's name, such as "tree" or "forest", or any scikit-learn estimator. None means "logistic" for
        classes and "ridge" for amounts.
    params : dict, default=None
        The model's hyperparameters, as in `{"C": 0.1}`.
    methods : str or list of str, default=None
        The resampling methods to run, such as "holdout", "kfold" or "bootstrap-632plus"; docs/methods.md lists them.
        None runs "recommended", and the classroom methods that apply and are affordable.
    metric : str or scorer, default=None
        What to measure, such as "roc-auc", "f1" or "mae". None means "accuracy" for classes and "rmse" for amounts.
        A scikit-learn scorer or its name also serves, as `make_scorer(fbeta_score, beta=2)` or "f1_weighted".
    task : {"classification", "regression"}, default=None
        Whether the target holds classes or amounts. None guesses it.
    features : list of str or int, default=None
        The columns to learn from. None takes all that suit; an own estimator gets all that have no other role.
    group : str, int or array-like, default=None
        The column, or the values, that say which rows belong together, such as one patient's visits. No split divides a
        group.
    time : str, int or array-like, default=None
        The column, or the values, that put the rows in time order. The model then always trains on earlier rows than it
        is tested on.
    seed : int, default=0
        Fixes every random choice, so that the same call gives the same numbers.
    test : DataFrame, Table or tuple (X, y), default=None
        A second table, on which the model fitted to the first is scored. It adds the estimate "external".
    positive : str, int or bool, default=None
        The class that recall, precision and the like are about. None takes the class that means yes, or the rarer of
        two. Of three classes or more, this one is set against the rest.
    weight : str, int, array-like or False, default=None
        The column, or the values, that say how much each row counts, in every fit and in every score. Intervals use the
        effective number of rows. None takes the weights that an ARFF or Orange file declares, and False takes none.
    cv : splitter, int or iterable of (train, test), default=None
        Your own splits: a scikit-learn splitter, which gets `group` as its groups, a number of folds, or pairs of
        positions or masks in the table as you passed it. There is an interval only where the splits allow one.
        They run as the method "cv", which is then the recommended one.
    gap : int, default=0
        With `time`: how many distinct times are left out between the training rows and the test rows of every split.
        With a row for each day, 7 is a week.
    group_by_prefix : bool, default=False
        Whether to ignore a closing number in the group's labels, so that "S01_1" and "S01_2" are one group.
    keep_copies_together : bool, default=False
        Whether rows that are copies of one another stay on the same side of every split.
    accept : str or list of str, default=()
        The codes of the doubts about the data that you have ruled out, such as "leak"; see docs/doubts.md.
    preprocess : bool, default=False
        Whether to put Foldwise's imputing, scaling and encoding in front of an own estimator. Built-in models always
        get them.
    impute : {"median", "mean", "most_frequent"}, default="median"
        What fills a missing number. Like all preprocessing, it is learned from each split's training rows.
    scale : {"standard", "minmax", "none"}, default="standard"
        How numeric features are scaled.
    encode : {"auto", "onehot", "onehot-all", "ordinal"}, default="auto"
        How labels become numbers. "auto" is one-hot up to 30 labels, and target encoding beyond. "onehot" pools the
        rarest labels to keep within 30 columns, and "onehot-all" pools none.
    k : int, default=None
        The number of folds. None means 10, or fewer if there are not that many rows or groups.
    kfold_repeats : int, default=5
        How often repeated k-fold cuts the rows into folds.
    test_share : float, default=0.3
        The share of the rows that a holdout tests on.
    holdout_repeats : int, default=50
        How many splits the repeated holdout makes.
    rounds : int, default=200
        How many samples the bootstrap draws.
    stratify : bool, default=True
        Whether each split keeps the classes' shares.
    shuffle : bool, default=True
        Whether "holdout" and "kfold" shuffle the rows before they split them.
    level : float, default=0.95
        The confidence level of the intervals.
    holdout_interval : {"wilson", "normal"}, default="wilson"
        The interval around a holdout's score.
    kfold_interval : {"corrected-t", "wald"}, default="corrected-t"
        The interval around a k-fold's score.
    progress : bool, default=True
        Whether to show a progress bar in a terminal or a notebook. Elsewhere, work of over 10 seconds is announced in
        one line on standard error.

    Returns
    -------
    EvaluateResult
        Each method's estimate, with its interval.
        It prints as a short report, and has `to_dict()`, `to_frame()`, `plot()` and `save(path)`.

    Raises
    ------
    InputError
        If the input cannot be used. The message names the cause and the remedy.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from foldwise import evaluate
    >>> X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    >>> result = evaluate(X, y, model="naive-bayes", methods=["holdout", "kfold"])
    >>> result.to_frame()[["method", "score", "low", "high"]].round(2)
        method  score   low  high
    0  holdout   0.91  0.86  0.95
    1    kfold   0.94  0.89  0.96
    """
    arguments = dict(locals())  # every parameter, by its name
    del arguments["progress"]
    asked, view = ask_evaluation(**arguments)
    return EvaluateResult(finish(asked, progress), view)


def ask_evaluation(
    frame: Any,
    target: Any,
    model: Any = None,
    params: Mapping[str, Any] | None = None,
    methods: str | Iterable[str] | None = None,
    metric: WantedMetric = None,
    seed: int = 0,
    preprocess: bool = False,
    test: Any = None,
    cv: Any = None,
    **options: Any,
) -> tuple[Evaluation, View]:
    """Return the evaluation that `evaluate` would run, and the view in which it would read it.

    `options` are fields of `Settings`, `View` and `Spec`.
    """
    settings = take_record(Settings, options)
    view = take_record(View, options)
    wanted = wanted_model(model, preprocess)
    dataset = dataset_of(frame, target, [wanted], metric, options)
    candidate = Candidate(recipe_of(dataset.problem, wanted, params, seed))
    metric = name_for(metric, dataset.problem)
    names = several(() if methods is None else methods)
    second = second_of(dataset, test, wanted)
    own = own_splits_of(cv, dataset, seed)
    asked = Evaluation.ask(dataset, candidate, names or None, settings, seed, metric, second=second, own_splits=own)
    return asked, replace(view, metric=asked.experiment.metric)
