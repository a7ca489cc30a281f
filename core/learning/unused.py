"""Find the parameters and options that would be accepted and then ignored, given the other settings."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ..data.spec import Spec
from ..notices import InputError, quoted
from .recipe import Recipe


class _Need(NamedTuple):
    """The parameters in `names` have an effect only while the parameter `other` has one of `values`."""

    names: str
    other: str
    values: tuple[Any, ...]


_STOPS_EARLY = (True,)
_NEEDS = {
    "baseline": (_Need("constant", "strategy", ("constant",)), _Need("quantile", "strategy", ("quantile",))),
    "sgd": (
        _Need("l1_ratio", "penalty", ("elasticnet",)),
        _Need("epsilon", "loss", ("huber", "epsilon_insensitive", "squared_epsilon_insensitive")),
        _Need("power_t", "learning_rate", ("invscaling",)),
        _Need("eta0", "learning_rate", ("constant", "invscaling", "adaptive", "pa1", "pa2")),
        _Need("validation_fraction", "early_stopping", _STOPS_EARLY),
    ),
    "knn": (_Need("p", "metric", ("minkowski",)),),
    "boosting": (
        _Need("quantile", "loss", ("quantile",)),
        _Need("validation_fraction n_iter_no_change tol scoring", "early_stopping", _STOPS_EARLY),
    ),
    "svm": (
        _Need("degree", "kernel", ("poly",)),
        _Need("coef0", "kernel", ("poly", "sigmoid")),
        _Need("gamma", "kernel", ("rbf", "poly", "sigmoid")),
    ),
    "mlp": (
        _Need("momentum nesterovs_momentum learning_rate power_t", "solver", ("sgd",)),
        _Need("beta_1 beta_2 epsilon", "solver", ("adam",)),
        _Need("learning_rate_init batch_size", "solver", ("adam", "sgd")),
        _Need("validation_fraction", "early_stopping", _STOPS_EARLY),
    ),
}


def unused_parameters(recipe: Recipe, task: str, searched: Iterable[str] = ()) -> list[str]:
    """Return a sentence for each parameter that is set or searched, but changes no fit."""
    searched = list(searched)
    named = list(dict.fromkeys([*recipe.params, *searched]))
    sentences = []
    for names, other, values in _NEEDS.get(recipe.name, ()):
        if other in searched:
            continue
        value = recipe.value_of(other, task)
        if value not in values:
            unused = [name for name in named if name in names.split()]
            sentences += [f"{quoted(name)} has no effect while {quoted(other)} is {quoted(value)}." for name in unused]
    return sentences


def require_options_in_use(spec: Spec, preprocessed: bool) -> None:
    """Refuse an option that nothing would read. `preprocessed` says whether any model gets our preprocessing."""
    for name in ("impute", "scale", "encode"):
        if not preprocessed and getattr(spec, name) != getattr(Spec, name):
            raise InputError(
                f"{quoted(name)} belongs to Foldwise's preprocessing, and your estimator gets the columns as they "
                "are. Leave it out, or switch `preprocess` on."
            )
