"""The public function `compare` tests whether one model is better than others."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from ..experiments.compare.comparison import Comparison
from ..experiments.experiment import Candidate
from ..experiments.sealing import TEST_SHARE
from ..inference.scorer import View
from ..learning.recipe import Recipe
from ..notices import InputError, refuses_unknown_options
from ..predictions.metrics import WantedMetric, name_for
from .inputs import (
    Wanted,
    dataset_of,
    recipe_of,
    several,
    wanted_model,
)
from .progress import finish
from .ranked_results import CompareResult
from .splits import own_splits_of


@refuses_unknown_options
def compare(
    frame: Any,
    target: Any,
    models: Mapping[str, Any] | Iterable[Any],
    metric: WantedMetric = None,
    *,
    task: str | None = None,
    features: Iterable[str | int] | None = None,
    group: Any = None,
    time: Any = None,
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
    test_share: float = TEST_SHARE,
    level: float = 0.95,
    seed: int = 0,
    progress: bool = True,
) -> CompareResult:
    """Score several models on identical splits, and say whether any lead is more than chance.

    A fifth of the rows stays sealed, and the rest is cut into repeated 10-fold splits. A baseline that ignores the
    features takes part. A winner has beaten it and every other model.

    Parameters
    ----------
    frame : DataFrame, Table or array-like
        The data: a table of pandas, Polars or Arrow, or the result of `read_table`. If `target` holds values, it may
        also be an array, a sparse matrix, a Series or a list, like scikit-learn's X.
    target : str, int or array-like
        What to predict: a column's name or 0-based position, or one value for each row, like scikit-learn's y.
    models : list or dict
        The models to compare: a list of names and estimators, or a dictionary that gives each a name.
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
    positive : str, int or bool, default=None
        The class that recall, precision and the like are about. None takes the class that means yes, or the rarer of
        two. Of three classes or more, this one is set against the rest.
    weight : str, int, array-like or False, default=None
        The column, or the values, that say how much each row counts, in every fit and in every score. Intervals use the
        effective number of rows. None takes the weights that an ARFF or Orange file declares, and False takes none.
    cv : splitter, int or iterable of (train, test), default=None
        Your own splits: a scikit-learn splitter, which gets `group` as its groups, a number of folds, or pairs of
        positions or masks in the table as you passed it. There is an interval only where the splits allow one.
        They leave out the rows of any sealed test set.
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
    test_share : float, default=0.2
        The share of the rows that stays sealed until the result's `open_test_set`. 0 seals nothing.
    level : float, default=0.95
        The confidence level of the intervals.
    seed : int, default=0
        Fixes every random choice, so that the same call gives the same numbers.
    progress : bool, default=True
        Whether to show a progress bar in a terminal or a notebook. Elsewhere, work of over 10 seconds is announced in
        one line on standard error.

    Returns
    -------
    CompareResult
        Each model's estimate, a test of each pair, and the winner if there is one.
        It prints as a short report, and has `to_dict()`, `to_frame()`, `plot()` and `save(path)`.

    Raises
    ------
    InputError
        If the input cannot be used. The message names the cause and the remedy.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from foldwise import compare
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> result = compare(X, y, models=["ridge", "knn"], metric="r2")
    >>> result.to_frame()[["name", "score", "low", "high"]].round(2)
        name  score   low  high
    0  ridge   0.52  0.44  0.59
    1    knn   0.43  0.31  0.51
    >>> print(result.to_dict()["winner"])
    ridge
    """
    arguments = dict(locals())  # every parameter, by its name
    del arguments["progress"]
    asked, view, names = ask_comparison(**arguments)
    return CompareResult(finish(asked, progress), view, names=names)


def ask_comparison(
    frame: Any,
    target: Any,
    models: Mapping[str, Any] | Iterable[Any],
    metric: WantedMetric = None,
    level: float = 0.95,
    seed: int = 0,
    preprocess: bool = False,
    cv: Any = None,
    test_share: float = TEST_SHARE,
    **options: Any,
) -> tuple[Comparison, View, tuple[str, ...]]:
    """Return the comparison that `compare` would run, the view in which it would read it, and the models' names.

    `options` are fields of `Spec`.
    """
    view = View(level=level)
    wanted = _by_name(models, preprocess)
    if not wanted or None in wanted.values():
        raise InputError("`models` must list names or estimators, or map a name to each: `{'old': model, ...}`.")
    dataset = dataset_of(frame, target, list(wanted.values()), metric, options)
    metric = name_for(metric, dataset.problem)
    candidates = [
        Candidate(recipe_of(dataset.problem, model, None, seed), title="" if name == model else name)
        for name, model in wanted.items()
    ]
    own = own_splits_of(cv, dataset, seed)
    return Comparison.ask(dataset, candidates, seed, metric, test_share, own), view, tuple(wanted)


def _by_name(models: Mapping[str, Any] | Iterable[Any], preprocess: bool) -> dict[str, Wanted]:
    """Give each model a name.

    In a list, a model is called by its name or its class, with a number from the second of a kind on.
    """
    if isinstance(models, Mapping):
        return {str(name): wanted_model(model, preprocess, str(name)) for name, model in models.items()}
    found = {}
    times: Counter[str] = Counter()
    for model in [models] if hasattr(models, "fit") else several(models):
        if isinstance(model, Recipe):
            name = model.model.name
        else:
            name = model if isinstance(model, str) else type(model).__name__
        times[name] += 1
        name += f" {times[name]}" if times[name] > 1 else ""
        found[name] = wanted_model(model, preprocess, name)
    return found
