"""The public function `tune` searches a model's hyperparameters."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..experiments.sealing import TEST_SHARE
from ..experiments.tune.design import SearchDesign
from ..experiments.tune.search import Search
from ..inference.scorer import View
from ..notices import refuses_unknown_options
from ..predictions.metrics import WantedMetric, name_for
from ..search.lists import axes_of, spaces_from
from ..search.settings import SearchSettings
from ..search.space import default_space
from .inputs import (
    dataset_of,
    recipe_of,
    take_record,
    wanted_model,
)
from .progress import finish
from .results import TuneResult
from .splits import own_splits_of


@refuses_unknown_options
def tune(
    frame: Any,
    target: Any,
    model: Any = None,
    strategy: str = "random",
    trials: int = 40,
    seed: int = 0,
    *,
    space: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    params: Mapping[str, Any] | None = None,
    metric: WantedMetric = None,
    scoring: str = "kfold",
    k: int = 5,
    seconds: float | None = None,
    nested: bool = False,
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
    progress: bool = True,
) -> TuneResult:
    """Search a model's hyperparameters, and estimate the winner's score without selection bias.

    The best of many trials is partly just the luckiest, so its own score is too good. The recommended estimate
    corrects for that. By default a fifth of the rows stays sealed as a test set.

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
    strategy : {"random", "grid", "coarse-to-fine", "tpe"}, default="random"
        How the search chooses the settings to try.
    trials : int, default=40
        How many settings to try. A grid takes the finest even one within this number.
    seed : int, default=0
        Fixes every random choice, so that the same call gives the same numbers.
    space : dict or list of dict, default=None
        Maps each hyperparameter to search to None (its usual range), a list of choices, `(low, high)`, `(low, high,
        scale)` or a SciPy distribution. The scales are "linear", "log", "integer" and "log-integer". With no space, the
        model's first two hyperparameters are searched. "grid" and "random" also take a list of spaces.
    params : dict, default=None
        Hyperparameters that stay fixed, unless `space` names them.
    metric : str or scorer, default=None
        What to measure, such as "roc-auc", "f1" or "mae". None means "accuracy" for classes and "rmse" for amounts.
        A scikit-learn scorer or its name also serves, as `make_scorer(fbeta_score, beta=2)` or "f1_weighted".
    scoring : {"kfold", "dev"}, default="kfold"
        How a trial is scored: by k-fold, or on one development set, an eighth of the rows that are not sealed.
    k : int, default=5
        The number of folds that score each trial.
    seconds : float, default=None
        A time budget, after which the search stops. How many trials it allows depends on the machine.
    nested : bool, default=False
        Whether to also repeat the whole search inside each outer split, and recommend that estimate.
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
        They take the place of `k` and `scoring`, and leave out the rows of any sealed test set.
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
    progress : bool, default=True
        Whether to show a progress bar in a terminal or a notebook. Elsewhere, work of over 10 seconds is announced in
        one line on standard error.

    Returns
    -------
    TuneResult
        The trials, the winner and the estimate to report.
        It prints as a short report, and has `to_dict()`, `to_frame()`, `plot()` and `save(path)`.

    Raises
    ------
    InputError
        If the input cannot be used. The message names the cause and the remedy.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from foldwise import tune
    >>> X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    >>> result = tune(X, y, model="knn", strategy="grid", space={"n_neighbors": [1, 5, 25]}).to_dict()
    >>> result["best"]["params"]
    {'n_neighbors': 5}
    >>> round(result["recommended"]["score"], 2)
    0.96
    """
    arguments = dict(locals())  # every parameter, by its name
    del arguments["progress"]
    asked, view = ask_search(**arguments)
    return TuneResult(finish(asked, progress), view.level)


def ask_search(
    frame: Any,
    target: Any,
    model: Any = None,
    space: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    params: Mapping[str, Any] | None = None,
    metric: WantedMetric = None,
    level: float = 0.95,
    nested: bool = False,
    seed: int = 0,
    preprocess: bool = False,
    cv: Any = None,
    test_share: float = TEST_SHARE,
    **options: Any,
) -> tuple[Search, View]:
    """Return the search that `tune` would run, and the view in which it would read it.

    `options` are fields of `SearchSettings` and `Spec`.
    """
    settings = take_record(SearchSettings, options)
    view = View(level=level)
    wanted = wanted_model(model, preprocess)
    dataset = dataset_of(frame, target, [wanted], metric, options)
    metric = name_for(metric, dataset.problem)
    task = dataset.problem.task
    recipe = recipe_of(dataset.problem, wanted, params, seed)
    usual = tuple(each for each in default_space(recipe.model, task) if each.name not in recipe.params)
    spaces = (usual,) if space is None else spaces_from(recipe, task, space)
    design = SearchDesign(axes_of(spaces), settings, nested=nested, listed=spaces if len(spaces) > 1 else ())
    return Search.ask(dataset, recipe, design, seed, metric, test_share, own_splits_of(cv, dataset, seed)), view
