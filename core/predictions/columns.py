"""Turn a table's column of predictions, which were made elsewhere, into a `Run`."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..data.problem import Problem
from ..data.table import as_labels, is_numeric
from ..notices import listed, quoted
from .forms import AMOUNTS, BY_CLASS, CHANCES, CLASSES, SCORES, Form
from .metric_type import MetricRefusal
from .metrics import LABELS, METRICS, PROBABILITIES, RANKING, Metric, metrics_for
from .run import Block, Run

USUAL_THRESHOLD = 0.5


@dataclass(frozen=True, eq=False)
class Column:
    """A column holds one model's predictions. Its run has only the rows that it has a value for."""

    name: str
    form: Form
    run: Run
    threshold: float | None = None  # as the user fixed it, on the scale of `form.values`
    is_turned: bool = False  # its values speak for the class that is not positive

    @property
    def cut(self) -> float | None:
        """Return the value from which a row is called the class that the column speaks for, if there is one."""
        if self.threshold is None and self.form.kind == CHANCES:
            return USUAL_THRESHOLD
        return self.threshold

    @property
    def has_decisions(self) -> bool:
        """Return whether the column calls each row a class or an amount, as ranking scores with no threshold do not."""
        return self.form.kind != SCORES or self.threshold is not None

    def metrics(self, problem: Problem) -> list[str]:
        """Name the metrics that the column can be scored on.

        Labels could be read as a ranking, but only as a very coarse one.
        """
        gives = {CHANCES: PROBABILITIES, BY_CLASS: PROBABILITIES, SCORES: RANKING}.get(self.form.kind, LABELS)
        names = metrics_for(problem.task, gives)
        return [name for name in names if self.has_decisions or METRICS[name].needs != LABELS]


def for_the_other_class(values: np.ndarray, form: Form) -> np.ndarray:
    """Return what probabilities or scores for one of two classes say of the other."""
    return 1 - values if form.kind == CHANCES else -values


def against_the_rest(problem: Problem) -> Problem:
    """Merge all classes but the positive one, since one class's probabilities say nothing of the others."""
    classes = (f"not {problem.spec.positive}", str(problem.spec.positive))
    return replace(problem, y=(problem.y == problem.positive).astype(np.int16), classes=classes)


def with_strays(problem: Problem, column: Column) -> Problem:
    """Return the problem with one more class for a column's labels that the truth lacks, so that a matrix can show
    them.
    """
    strays = column.form.strays
    if not strays:
        return problem
    return replace(problem, classes=(*problem.classes, strays[0] if len(strays) == 1 else "(others)"))


def require_usable(problem: Problem, values: pd.Series, form: Form, metric: Metric, threshold: float | None) -> None:
    """Refuse a column that does not give what the metric needs."""
    name = quoted(values.name)
    if form.kind == CLASSES:
        can_rank = is_numeric(values) and len(problem.classes) == 2 and not form.strays
        if metric.needs > (RANKING if can_rank else LABELS):
            needed = "probabilities" if metric.needs == PROBABILITIES else "probabilities or scores"
            raise MetricRefusal(
                f"{metric.label} needs {needed}, and {name} holds only labels. Choose another column, or a metric "
                "such as `accuracy`."
            )
    if form.kind != SCORES or metric.needs == RANKING or (metric.needs == LABELS and threshold is not None):
        return
    if form.bands:
        cause = f"{name} holds bands of risk, which count as 1 ({quoted(form.bands[0])}) to {len(form.bands)}."
    else:
        strays = listed(as_labels(values[~values.between(0, 1)].drop_duplicates().head(3)))
        cause = f"{name} holds values such as {strays}, and probabilities lie between 0 and 1."
        if values.between(0, 100).all():
            cause += " If they are percentages, say so with `percent`."
    if metric.needs == PROBABILITIES:
        raise MetricRefusal(f"{metric.label} needs probabilities. {cause} A ranking score can be judged by `roc-auc`.")
    raise MetricRefusal(
        f"{metric.label} needs a class for each row. {cause} For a ranking score, give a threshold, or choose the "
        "metric `roc-auc`."
    )


def read_column(problem: Problem, values: pd.Series, form: Form, threshold: float | None, is_turned: bool) -> Column:
    """Turn a column's values into predictions. `values` are indexed by their positions among the problem's rows."""
    column = Column(str(values.name), form, Run(()), threshold, is_turned)
    classes = len(problem.classes)
    scores = None
    if form.kind == AMOUNTS:
        predicted = values.to_numpy(float)
    elif form.kind == CLASSES:
        predicted = pd.Index(problem.classes).get_indexer(values)
        predicted[predicted < 0] = classes  # a stray label comes one past the last class, and so is never right
        scores = np.eye(classes + 1, classes)[predicted]
    else:
        assert problem.positive is not None
        spoken_for = 1 - problem.positive if is_turned else problem.positive
        is_called = values.to_numpy() >= (column.cut or 0)  # in the column's own precision, in which 0.7 is 0.7
        predicted = np.where(is_called, spoken_for, 1 - spoken_for)
        scores = np.empty((len(values), 2))
        scores[:, spoken_for] = values.to_numpy(float)
        scores[:, 1 - spoken_for] = for_the_other_class(values.to_numpy(float), form)
    block = Block(np.array([len(values)]), values.index.to_numpy(), predicted, scores)
    return replace(column, run=Run((block,)))


def read_class_columns(
    problem: Problem, name: str, cells: pd.DataFrame, form: Form, threshold: float | None, as_two: bool
) -> Column:
    """Turn a column for each class into predictions. With no threshold, each row is called its likeliest class.

    With `as_two`, the classes that are not positive then count as one.
    """
    scores = cells.to_numpy() / (100 if form.in_percent else 1)
    predicted = scores.argmax(axis=1)
    positive = problem.positive
    if threshold is not None:
        assert positive is not None
        predicted = np.where(scores[:, positive] >= threshold, positive, 1 - positive)
    if as_two:
        predicted = (predicted == positive).astype(int)
        scores = np.column_stack([1 - scores[:, positive], scores[:, positive]])
    block = Block(np.array([len(cells)]), cells.index.to_numpy(), predicted, scores)
    return Column(name, form, Run((block,)), threshold)
