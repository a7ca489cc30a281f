"""Describe the hyperparameters that can be tuned, each with the range worth trying."""

from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from ..data.spec import TASKS

Value = bool | int | float | str | None
SCALES = ("linear", "log", "integer", "log-integer", "choice")


def as_value(value: Any) -> Value:
    """Return a value that JSON and files can hold: a plain value stays as it is, and an object becomes its repr."""
    if isinstance(value, np.generic):
        value = value.item()
    return value if isinstance(value, Value) else " ".join(repr(value).split())


@dataclass(frozen=True)
class Dimension:
    """A dimension is one axis of a search: a range on some scale, or a list of choices."""

    name: str
    scale: str
    low: float = 0.0
    high: float = 0.0
    choices: tuple[Value, ...] = ()
    quantiles: tuple[float, ...] = ()  # evenly spaced, of a distribution that is not uniform on the scale

    @property
    def is_log(self) -> bool:
        """Tell whether equal steps along this dimension are equal ratios."""
        return self.scale in ("log", "log-integer")

    @property
    def is_plain(self) -> bool:
        """Tell whether all of the choices are values that a file or a control can hold."""
        return all(isinstance(choice, Value) for choice in self.choices)

    @property
    def is_whole(self) -> bool:
        """Tell whether the values of this dimension are rounded to whole numbers."""
        return self.scale in ("integer", "log-integer")


@dataclass(frozen=True)
class Hyperparameter:
    """A hyperparameter is a setting of a model, with its explanation, its usual range and the limits of any other."""

    label: str
    explanation: str
    usual: Dimension
    flexibility: int = 0  # +1 if larger values (later choices) bend the model more, -1 if less
    least: float = 0.0  # what the estimator accepts, and the limits that keep a fit affordable
    most: float = 1e12
    tasks: tuple[str, ...] = TASKS

    @property
    def name(self) -> str:
        """Return the hyperparameter's name as scikit-learn spells it. `label` is the name for people."""
        return self.usual.name

    @property
    def accepted(self) -> str:
        """Describe the values that are accepted, as in "a whole number, such as 1 or 50"."""
        usual = self.usual
        if usual.choices:
            return f"one of {', '.join(map(str, usual.choices))}"
        return f"{'a whole number' if usual.is_whole else 'a number'}, such as {usual.low:g} or {usual.high:g}"

    def as_meant(self, typed: Value) -> Value:
        """Turn a whole number that was typed for a share into a float.

        To scikit-learn, `1` means one feature, but whoever types it as a share means all of them.
        """
        is_share = self.usual.scale == "linear" and self.most == 1
        return float(typed) if is_share and type(typed) is int else typed


def choice(name: str, *choices: Value) -> Dimension:
    """Make a dimension of listed values, with nothing in between."""
    return Dimension(name, "choice", choices=choices)


def unlisted(name: str) -> Hyperparameter:
    """Describe a parameter with no usual range and no known limits, so that the user must give its range."""
    return Hyperparameter(name, "", Dimension(name, "linear"), least=-inf, most=inf)


def inverse_penalty(low: float, high: float, tasks: tuple[str, ...] = TASKS) -> Hyperparameter:
    """Describe scikit-learn's `C`, which is searched on a log scale. A larger value is more flexible."""
    explanation = "Smaller values pull the weights harder towards zero."
    usual = Dimension("C", "log", low, high)
    return Hyperparameter("Inverse regularisation C", explanation, usual, flexibility=1, least=1e-12, tasks=tasks)


def penalty_strength(low: float, high: float, tasks: tuple[str, ...] = TASKS) -> Hyperparameter:
    """Describe scikit-learn's `alpha`, which is searched on a log scale. A larger value is less flexible."""
    explanation = "Larger values pull the weights harder towards zero."
    usual = Dimension("alpha", "log", low, high)
    return Hyperparameter("Regularisation strength", explanation, usual, flexibility=-1, tasks=tasks)


def learning_rate(name: str, low: float, high: float) -> Hyperparameter:
    """Describe a learning rate, which is searched on a log scale. Each estimator has its own `name` for it."""
    explanation = "The size of each step: too small crawls, too large overshoots."
    return Hyperparameter("Learning rate", explanation, Dimension(name, "log", low, high), least=1e-12, most=1000)


def depth(high: int) -> Hyperparameter:
    """Describe a tree's `max_depth`, which is usually searched from a single question up to `high`."""
    explanation = "How many questions a tree may ask in a row."
    usual = Dimension("max_depth", "integer", 1, high)
    return Hyperparameter("Tree depth", explanation, usual, flexibility=1, least=1, most=1000)


def tree_count(name: str, label: str, explanation: str) -> Hyperparameter:
    """Describe the size of an ensemble. It is searched on a log scale, since each further tree changes less."""
    usual = Dimension(name, "log-integer", 10, 300)
    return Hyperparameter(label, explanation, usual, flexibility=1, least=1, most=5000)


def loss(tasks: tuple[str, ...], *names: str) -> Hyperparameter:
    """Describe the choice of the loss that a fit minimises, which is not the metric that scores it."""
    return Hyperparameter(
        "Loss", "What the fit counts as a mistake, and how heavily.", choice("loss", *names), tasks=tasks
    )


LEAF_SIZE = Hyperparameter(
    "Smallest leaf",
    "The fewest rows a leaf may hold; larger leaves smooth the fit.",
    Dimension("min_samples_leaf", "log-integer", 1, 50),
    flexibility=-1,
    least=1,
    most=1_000_000,
)
