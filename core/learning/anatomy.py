"""Read from the parameters of a user's own estimator what to tune, what it costs, and how it can leak."""

from dataclasses import replace
from itertools import islice
from numbers import Real
from typing import Any, NamedTuple

from sklearn import get_config
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from sklearn.utils.validation import has_fit_parameter

from .. import logistic
from . import costs
from . import hyperparameters as common
from .costs import Params, Size
from .hyperparameters import Dimension, Hyperparameter, Value, as_value
from .inner_groups import asks_for_groups, parts_on_all_rows
from .models import MODELS, Model

_OVERHEAD_SECONDS = 0.005  # cloning, checking and indexing
_CANDIDATES = 30
_INNER_FITS = 50  # taken for an estimator that cross-validates inside itself
_TAKE_ANY_LABELS = ("sklearn", "imblearn", "lightgbm")
_USUAL_FOREST = {"n_estimators": 100, "max_features": "sqrt"}

# Names that mean the same in most libraries, the most rewarding first.
_KNOWN = {
    entry.name: entry
    for entry in (
        common.inverse_penalty(1e-3, 1e3),
        MODELS["knn"].hyperparameters[0],
        common.learning_rate("learning_rate", 0.01, 1),
        common.depth(20),
        common.tree_count("n_estimators", "Trees", "How many trees there are."),
        common.LEAF_SIZE,
        Hyperparameter("Leaves", "The most leaves in one tree.", Dimension("num_leaves", "log-integer", 2, 128), 1, 2),
        common.penalty_strength(1e-4, 1e2),
    )
}


class Part(NamedTuple):
    """A part is one predictor inside an estimator. `model` is the catalogue's entry for its class, if there is one."""

    model: Model | None
    params: Params
    fits: int


def parameters(estimator: Any, deep: bool = True) -> Params:
    """Return an estimator's parameters by their `step__param` names. An object without `get_params` has none."""
    return dict(estimator.get_params(deep=deep)) if hasattr(estimator, "get_params") else {}


def _own_name(name: str) -> str:
    return name.rpartition("__")[2]


def _nested(estimator: Any) -> list[Any]:
    inner = [value for value in parameters(estimator).values() if hasattr(value, "fit") and not isinstance(value, type)]
    return [estimator, *inner]


def parts_by_prefix(estimator: Any) -> dict[str, Any]:
    """Return the estimator and all that it holds, each under the prefix of its own parameters' names."""
    return {"": estimator} | {f"{name}__": value for name, value in parameters(estimator).items()}


def is_argument_of_fit(estimator: Any, name: str) -> bool:
    """Tell whether `name`, such as `step__sample_weight`, is an argument of `fit` and not a parameter."""
    part = parts_by_prefix(estimator).get(name.removesuffix(_own_name(name)))
    return name not in parameters(estimator) and has_fit_parameter(part, _own_name(name))


def catalogue_entry(estimator: Any) -> Model | None:
    """Return the catalogue's model of exactly this estimator's class, or None. A subclass may behave in any way."""
    for model in MODELS.values():
        if any(type(estimator) is kind for kind, _ in model.estimators.values()):
            return model
    return None


def follows_its_probabilities(estimator: Any) -> bool:
    """Tell whether the estimator's class is known to predict and rank by its probabilities.

    Asking it for anything more would then only cost time.
    """
    entry = catalogue_entry(estimator)
    return entry.predicts_likeliest if entry else type(estimator).__module__ == "lightgbm.sklearn"


def settings_for_workers(estimator: Any) -> Params:
    """Return settings that alter no prediction: one core for each fit, SVM margins by class, and a quiet LightGBM."""
    wanted = {"n_jobs": 1, "decision_function_shape": "ovr"}
    found = parameters(estimator)
    settings = {name: wanted[_own_name(name)] for name in found if _own_name(name) in wanted}
    for prefix, part in parts_by_prefix(estimator).items():
        # Unless told otherwise it prints dozens of lines for each of hundreds of fits.
        if type(part).__module__ == "lightgbm.sklearn" and not {"verbose", "verbosity"} & parameters(part).keys():
            settings[f"{prefix}verbose"] = -1
    return settings


def tunable(estimator: Any) -> dict[str, Value]:
    """Return the estimator's parameters for which Foldwise knows a range, with their values."""
    found = parameters(estimator)
    for name in logistic.overruled_alphas(parts_by_prefix(estimator)):
        del found[name]
    return {
        name: as_value(value)
        for known in _KNOWN
        for name, value in found.items()
        if _own_name(name) == known and (value is None or isinstance(value, Real))
    }


def is_known(name: str) -> bool:
    """Tell whether Foldwise knows a range for the parameter of this name."""
    return _own_name(name) in _KNOWN


def hyperparameter(name: str) -> Hyperparameter:
    """Return the explanation and the usual range of a parameter that `tunable` lists."""
    entry = _KNOWN[_own_name(name)]
    return replace(entry, usual=replace(entry.usual, name=name))


def searched_candidates(estimator: Any) -> list[Any]:
    """Return some of the estimators that a search such as `GridSearchCV` may end up as.

    The list is empty if the estimator is no search, or if its settings cannot be set.
    """
    grids: Any = getattr(estimator, "param_grid", None) or getattr(estimator, "param_distributions", None)
    try:
        grids = [grids] if isinstance(grids, dict) else list(grids)
        listed = [{name: values for name, values in grid.items() if isinstance(values, list | tuple)} for grid in grids]
        settings = [each for grid in listed for each in islice(ParameterGrid(grid), _CANDIDATES)]
        return [clone(estimator.estimator).set_params(**clone(each, safe=False)) for each in settings]
    except (TypeError, ValueError, AttributeError):
        return []


def _cross_validates(settings: Params) -> bool:
    return "cv" in settings and not (isinstance(settings["cv"], str) and settings["cv"] == "prefit")


def _splits_rows(estimator: Any) -> bool:
    settings = parameters(estimator, deep=False)
    stops_early = settings.get("early_stopping", settings.get("n_iter_no_change"))
    if stops_early == "auto":  # histogram boosting then stops early only on long tables, where it costs next to nothing
        stops_early = False
    return _cross_validates(settings) or bool(stops_early) or settings.get("probability") is True


def splitters(estimator: Any, by_group: bool = False) -> tuple[str, ...]:
    """Name the classes in an estimator that can hold rows back to search, to calibrate, or to stop early.

    They are those that split single rows or, with `by_group`, those whose splitter gets the groups.
    """
    reached = _nested(estimator) if get_config()["enable_metadata_routing"] else list(parts_on_all_rows(estimator))
    grouped = {id(each) for each in reached if asks_for_groups(getattr(each, "cv", None), "split")}
    found = (each for each in _nested(estimator) if _splits_rows(each) and (id(each) in grouped) == by_group)
    return tuple(dict.fromkeys(type(each).__name__ for each in found))


def may_want_numbers(estimator: Any) -> bool:
    """Tell whether a classifier may take only the classes 0, 1, 2 and so on, and could safely be given those.

    Numbers would change the meaning of a `class_weight` that names labels.
    """
    if any(
        _own_name(name) == "class_weight" and isinstance(value, dict) for name, value in parameters(estimator).items()
    ):
        return False
    return any(type(each).__module__.partition(".")[0] not in _TAKE_ANY_LABELS for each in _nested(estimator))


def parts_of(estimator: Any) -> list[Part]:
    """Return the innermost predictors of an estimator, which do the work."""
    everything = _nested(estimator)
    fits = _INNER_FITS if any(_cross_validates(parameters(each, deep=False)) for each in everything) else 1
    predictors = [each for each in everything if hasattr(each, "predict") and len(_nested(each)) == 1]
    return [Part(catalogue_entry(each), parameters(each), fits) for each in predictors] or [Part(None, {}, fits)]


def _part_seconds(part: Part, size: Size) -> float:
    try:
        return part.model.seconds(size, part.params) if part.model else costs.forest(size, _USUAL_FOREST)
    except (TypeError, ZeroDivisionError):  # an unusable parameter, which the fit will complain of
        return 0.0


def seconds(parts: list[Part], size: Size) -> float:
    """Guess the seconds of one fit by a formula, so that the choice of methods needs no clock.

    An unknown class counts as a forest.
    """
    return sum(part.fits * (_OVERHEAD_SECONDS + max(_part_seconds(part, size), 0)) for part in parts)
