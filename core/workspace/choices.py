"""These records hold what the user has chosen, the table aside. None, or a missing key, leaves a choice to Foldwise.

Only choices are kept, never the defaults that stand in for them, so a default for one table is not carried to the next.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from .. import limits
from ..data.spec import CLASSIFICATION, TASKS
from ..inference.methods import METHODS
from ..inference.scorer import View
from ..learning.hyperparameters import Dimension, Value
from ..learning.models import MODELS, models_for
from ..learning.own import PREFIX
from ..notices import look_up
from ..predictions.metrics import metrics_for, sklearn_names_for
from ..resampling.settings import Settings
from ..search.settings import SearchSettings
from ..studies.designs import DEFAULT_METHODS, DESIGNS, METHOD_NAMES
from ..studies.populations import Synthetic
from .student import Student

PICTURE_FORMATS = ("png", "svg")

ParamsByModel = dict[str, dict[str, Value]]


class Pick(NamedTuple):
    """A pick names a model of the catalogue or, with a search's number, one of that search's trials."""

    model: str
    search: int = 0
    trial: int = 0


@dataclass(frozen=True)
class TaskChoices:
    """These choices mean something for one task only. The other task's choices wait until it comes back."""

    metric: str | None = None
    model: Pick | None = None  # on Compare
    params: ParamsByModel = field(default_factory=dict)
    rivals: tuple[Pick, ...] | None = None  # on Models
    searched_model: str = "tree"
    searched: dict[str, tuple[str, ...]] = field(default_factory=dict)  # hyperparameters, by model
    ranges: dict[str, dict[str, Dimension]] = field(default_factory=dict)  # by model and hyperparameter
    studied_models: dict[str, str] = field(default_factory=dict)  # in the Truth lab, by design
    studied_params: ParamsByModel = field(default_factory=dict)

    def check(self, task: str) -> None:
        """Refuse a name that means nothing for this task. Values are judged when they are about to run."""
        if self.metric not in (None, *metrics_for(task)):  # a program may have chosen one of scikit-learn's
            look_up(dict.fromkeys([*metrics_for(task), *sklearn_names_for(task)]), self.metric, "metric")
        picks = filter(None, [self.model, *(self.rivals or ())])
        models = {name: MODELS[name] for name in models_for(task)}
        # Which own models exist depends on the server, so a choice of one can only wait for it.
        for name in [*(pick.model for pick in picks), self.searched_model, *self.studied_models.values()]:
            if not name.startswith(PREFIX):
                look_up(models, name, "model")
        for by_model in (self.params, self.searched, self.ranges, self.studied_params):
            for model, names in by_model.items():
                for name in () if model.startswith(PREFIX) else names:
                    look_up(look_up(models, model, "model").tunable(task), name, "hyperparameter")


@dataclass(frozen=True)
class StudyChoices:
    """These choices say which study the Truth lab runs, and on what population."""

    design: str = "methods"
    own_table: bool = False
    generator: Synthetic = Synthetic()  # noqa: RUF009 (it is frozen)
    size: int | None = None
    samples: dict[str, int] = field(default_factory=dict)  # by design
    methods: tuple[str, ...] = DEFAULT_METHODS

    def __post_init__(self) -> None:
        look_up(DESIGNS, self.design, "study")
        look_up(dict.fromkeys(TASKS), self.generator.task, "task")
        for name in self.methods:
            look_up(dict.fromkeys(METHOD_NAMES), name, "method")


@dataclass(frozen=True)
class Choices:
    """This record holds the choices of all pages."""

    seed: int = 0
    level: float = 0.95
    holdout_interval: str = "wilson"
    kfold_interval: str = "corrected-t"
    methods: tuple[str, ...] | None = None
    splits: Settings = field(default_factory=Settings)
    search: SearchSettings = field(default_factory=SearchSettings)
    ropes: dict[str, float] = field(default_factory=dict)  # by metric
    classification: TaskChoices = field(default_factory=TaskChoices)
    regression: TaskChoices = field(default_factory=TaskChoices)
    study: StudyChoices = field(default_factory=StudyChoices)
    report_on: str | None = None  # a page
    picture_format: str = "png"
    preprocessed: tuple[str, ...] = ()  # the own models that get Foldwise's preprocessing in front
    balanced: bool = False  # class weights, for the catalogue's classifiers that take them
    student: str = ""  # the number of whoever has started homework

    def __post_init__(self) -> None:
        limits.require_seed(self.seed)
        if self.student:
            Student.numbered(self.student)
        look_up(dict.fromkeys(PICTURE_FORMATS), self.picture_format, "picture format")
        for name in self.methods or ():
            look_up(METHODS, name, "method")
        for task in TASKS:
            self.of(task).check(task)
            self.view(task)

    @property
    def homework_of(self) -> Student | None:
        """Return the student whose homework this is, or None if it is nobody's."""
        return Student.numbered(self.student) if self.student else None

    def of(self, task: str) -> TaskChoices:
        """Return the choices for one task, classification or regression."""
        return self.classification if task == CLASSIFICATION else self.regression

    def metric(self, task: str) -> str:
        """Return the name of the metric that was chosen for this task, or else of the task's usual one."""
        return self.of(task).metric or metrics_for(task)[0]

    def view(self, task: str) -> View:
        """Return the metric, confidence level and intervals by which results of this task are read."""
        return View(self.metric(task), self.level, self.holdout_interval, self.kfold_interval)
