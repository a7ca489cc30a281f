"""This is the catalogue of study designs: the user's own choice of methods, and three classic studies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..data.problem import Problem
from ..data.spec import CLASSIFICATION, REGRESSION
from ..inference.methods import METHODS, RECOMMENDED
from ..notices import InputError, look_up, quoted
from ..resampling.settings import Settings
from .findings import Findings
from .study import Arm
from .verdicts import (
    KOHAVI_FOLDS,
    RECOMMENDED_LABEL,
    compare_folds,
    compare_holdouts,
    judge_optimism,
    kfold_label,
    trust,
)

# True R² minus its estimate, as mean and sd, in the order of the design's arms.
HAWKINS_PUBLISHED = ((0.010, 0.149), (0.028, 0.184), (0.055, 0.305), (0.123, 0.504))
METHOD_NAMES = (RECOMMENDED, *METHODS)
DEFAULT_METHODS = (RECOMMENDED, *(name for name, method in METHODS.items() if method.classroom))


def method_arm(name: str, settings: Settings | None = None) -> Arm:
    """Make the arm for a method of the catalogue, or for the recommended one, with its usual label and colour."""
    if name == RECOMMENDED:
        return Arm(RECOMMENDED_LABEL, METHODS["nested-cv"].colour, name)
    method = look_up(METHODS, name, "method")
    return Arm(method.label, method.colour, name, settings or Settings())


def _kohavi_arms() -> tuple[Arm, ...]:
    folds = (
        Arm(kfold_label(k, stratify), METHODS[like].colour, "kfold", Settings(k=k, stratify=stratify))
        for stratify, like in ((False, "repeated-kfold"), (True, "kfold"))
        for k in KOHAVI_FOLDS
    )
    return (*folds, method_arm("loocv"), method_arm("bootstrap-632", Settings(rounds=50)))


def _hawkins_arms() -> tuple[Arm, ...]:
    holdouts = (
        Arm(f"Holdout of {count} more", METHODS["holdout"].colour, further_units=count) for count in (50, 20, 10)
    )
    return (method_arm("loocv"), *holdouts)


def _harrell_arms() -> tuple[Arm, ...]:
    names = ("resubstitution", "bootstrap-optimism", "bootstrap-632plus", "kfold")
    return tuple(method_arm(name, Settings(rounds=50)) for name in names)


@dataclass(frozen=True)
class Design:
    """A design says what a study fixes in advance. A field left as None is the user's to choose."""

    name: str
    label: str
    explanation: str
    verdict: Callable[[Findings], list[str]]  # the answer first
    arms: tuple[Arm, ...] | None = None
    task: str | None = None
    metric: str | None = None
    size: int | None = None
    usual_size: int = 100  # where the size is the user's to choose
    samples: int = 100
    model: str | None = None  # one that shows the study's point; the user may choose another

    def check(self, table: Problem) -> None:
        """Refuse a table whose task is not the one that the study was about."""
        if self.task not in (None, table.task):
            raise InputError(
                f"{self.label} is a study of {self.task}, and {quoted(table.spec.target)} is a target for "
                f"{table.task}. Use synthetic data, or choose another target on the Data page."
            )

    def arms_for(self, methods: Sequence[str]) -> tuple[Arm, ...]:
        """Return an arm for each chosen method. A classic study keeps its own arms, whatever was chosen."""
        return self.arms or tuple(map(method_arm, methods))


DESIGNS = {
    design.name: design
    for design in (
        Design("methods", "Which method is right?",
               "Draw many small samples from a population, run every method on each, and compare with the true score "
               "of the model fitted on that sample.", trust),
        Design("kohavi", "Kohavi 1995",
               "How many folds, and stratified or not? Kohavi (1995) measured the bias and sd of cross-validation "
               "and of the .632 bootstrap, on tables such as chess, soybean and mushroom. Two folds learn from half "
               "the rows, which costs most while a model is still improving quickly, so the samples are small.",
               compare_folds, _kohavi_arms(), task=CLASSIFICATION, metric="accuracy", usual_size=40,
               model="naive-bayes"),
        Design("hawkins", "Hawkins 2003",
               "Leave-one-out or a small holdout? Hawkins, Basak and Mills (2003) fitted ridge regression on 100 "
               "rows, 75 times, and compared the true R² with leave-one-out q² and with holdouts of 50, 20 and 10 "
               "further rows.",
               compare_holdouts, _hawkins_arms(), task=REGRESSION, metric="r2", size=100, samples=75, model="ridge"),
        Design("harrell", "Harrell 1996",
               "Does the optimism bootstrap remove the optimism? Harrell, Lee and Mark (1996) recommend it for "
               "regression models. Try it on a tree, which memorises its rows, and then on a linear model.",
               judge_optimism, _harrell_arms(), samples=50, model="tree"),
    )
}  # fmt: skip
