"""Hyperparameters that can be tuned, each with the range worth trying."""

from dataclasses import dataclass

from ..data.spec import TASKS

Value = bool | int | float | str | None
SCALES = ("linear", "log", "integer", "log-integer", "choice")


@dataclass(frozen=True)
class Dimension:
    """One axis of a search."""

    name: str
    scale: str
    low: float = 0.0
    high: float = 0.0
    choices: tuple[Value, ...] = ()

    @property
    def is_log(self) -> bool:
        return self.scale.startswith("log")

    @property
    def is_whole(self) -> bool:
        return self.scale.endswith("integer")


@dataclass(frozen=True)
class Hyperparameter:
    label: str
    explanation: str
    usual: Dimension
    flexibility: int = 0  # +1 if larger values (later choices) bend the model more, -1 if less
    least: float = 0.0  # what the estimator accepts, and the limits that keep a fit affordable
    most: float = 1e12
    tasks: tuple[str, ...] = TASKS

    @property
    def name(self) -> str:
        return self.usual.name


def choice(name: str, *choices: Value) -> Dimension:
    return Dimension(name, "choice", choices=choices)


def inverse_penalty(low: float, high: float, tasks: tuple[str, ...] = TASKS) -> Hyperparameter:
    explanation = "Smaller values pull the weights harder towards zero."
    return Hyperparameter(
        "Inverse regularisation C", explanation, Dimension("C", "log", low, high), 1, 1e-12, tasks=tasks
    )


def penalty_strength(low: float, high: float, tasks: tuple[str, ...] = TASKS) -> Hyperparameter:
    explanation = "Larger values pull the weights harder towards zero."
    return Hyperparameter("Regularisation strength", explanation, Dimension("alpha", "log", low, high), -1, tasks=tasks)


def learning_rate(name: str, low: float, high: float) -> Hyperparameter:
    explanation = "The size of each step: too small crawls, too large overshoots."
    return Hyperparameter("Learning rate", explanation, Dimension(name, "log", low, high), 0, 1e-12, 1000)


def depth(high: int) -> Hyperparameter:
    explanation = "How many questions a tree may ask in a row."
    return Hyperparameter("Tree depth", explanation, Dimension("max_depth", "integer", 1, high), 1, 1, 1000)


def tree_count(name: str, label: str, explanation: str) -> Hyperparameter:
    return Hyperparameter(label, explanation, Dimension(name, "log-integer", 10, 300), 1, 1, 5000)


def loss(tasks: tuple[str, ...], *names: str) -> Hyperparameter:
    return Hyperparameter(
        "Loss", "What the fit counts as a mistake, and how heavily.", choice("loss", *names), tasks=tasks
    )


LEAF_SIZE = Hyperparameter(
    "Smallest leaf", "The fewest rows a leaf may hold; larger leaves smooth the fit.",
    Dimension("min_samples_leaf", "log-integer", 1, 50), -1, 1, 1_000_000,
)  # fmt: skip
