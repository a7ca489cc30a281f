"""Read a table's columns of predictions, and settle what their names and values leave no doubt about."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite
from numbers import Real
from typing import Any, Self

import pandas as pd

from ...data.columns.arrays import FEWEST_ROWS
from ...data.columns.questions import codes_matter
from ...data.dataset import Dataset, Source
from ...data.problem import Problem, build_problem
from ...data.spec import Spec
from ...data.table import Reading
from ...notices import InputError, counted, listed, look_up, quoted
from ...predictions import class_columns
from ...predictions.class_columns import ClassColumns
from ...predictions.columns import Column, against_the_rest, read_class_columns, read_column, require_usable
from ...predictions.direction import speaks_for_the_other, with_positive
from ...predictions.forms import (
    AMOUNTS,
    BY_CLASS,
    CHANCES,
    CLASSES,
    SCORES,
    Form,
    filled_cells,
    form_of,
    has_percent_sign,
)
from ...predictions.metrics import Metric
from ...predictions.units import require_one_unit
from .class_models import class_models

MOST_COLUMNS = 50  # a column for each class counts as one
_HOW_MANY = f"Choose from 1 to {MOST_COLUMNS} columns of predictions."
_ONE_SCALE = 3  # scores whose ranges differ by more than this factor cannot share a threshold

Thresholds = float | Mapping[str, float] | None  # one for all columns, or one for each by its name


def _require_columns(spec: Spec) -> None:
    names = spec.features or ()
    if not names:
        raise InputError(_HOW_MANY)
    if spec.target in names:
        raise InputError(
            f"{quoted(spec.target)} is the truth, so it cannot also be a prediction. Choose another column."
        )


def _require_no_codes(amounts: pd.Series, reading: Reading) -> None:
    """Refuse a code for "no prediction", which would make up most of the error."""
    conversion = reading.conversions.get(str(amounts.name))
    codes = conversion.doubts.get("missing-code", ()) if conversion else ()
    if codes and codes_matter(amounts, codes):
        raise InputError(
            f"{quoted(amounts.name)} holds {listed(codes)}, far from its other values. If that is a code, read it as "
            "missing; if it is a real prediction, read the column as numeric."
        )


def _models(problem: Problem, by_class: Mapping[str, Form]) -> list[str]:
    """Return the models' names in the order of their columns. A model of one column has that column's name."""
    model_of = {name: model for model, form in by_class.items() for name in form.class_columns}
    models = list(dict.fromkeys([*(model_of.get(name, name) for name in problem.features), *by_class]))
    if len(models) > MOST_COLUMNS:
        raise InputError(_HOW_MANY)
    return models


def _filled(problem: Problem, frame: pd.DataFrame, name: str, by_class: Mapping[str, Form]) -> Any:
    """Return a model's column, or its column for each class, without the gaps."""
    if name in by_class:
        return class_columns.filled_rows(problem, frame, name, by_class[name].class_columns)
    return filled_cells(problem, frame, name)


def _predicted_rows(problem: Problem, frame: pd.DataFrame, by_class: Mapping[str, Form]) -> Problem:
    """Return the rows with the truth and any prediction."""
    predicted = pd.Index([], dtype=int)
    for name in _models(problem, by_class):
        rows = _filled(problem, frame, name, by_class).index
        if len(rows) < FEWEST_ROWS:
            raise InputError(
                f"Only {counted(len(rows), 'row has', 'rows have')} the truth and a value in {quoted(name)}; at least "
                f"{FEWEST_ROWS} are needed. Fill the gaps, or choose another column."
            )
        predicted = predicted.union(rows)
    return problem if len(predicted) == len(problem) else problem.subset(predicted.sort_values().to_numpy())


def _checked_by_class(problem: Problem, name: str, cells: pd.DataFrame, form: Form) -> Form:
    """Return the form of a model's columns for each class, or refuse columns that cannot be that."""
    class_columns.require_shares(problem, name, cells)
    if form.is_by_place and (why := class_columns.why_misordered(problem, name, cells)):
        raise InputError(
            f"{why} They were taken in the sorted order of the classes, as scikit-learn gives them. Reorder them, or "
            "name each for its class, as in `pd.DataFrame(probabilities, columns=model.classes_)`."
        )
    return replace(form, in_percent=class_columns.in_percent(cells))


@dataclass(frozen=True, eq=False)
class PredictionTable:
    """This holds the truth and the columns of predictions, before any metric or threshold is applied."""

    source: Source
    problem: Problem  # with the positive class as it was named, or as it would be for any target
    cells: dict[str, Any]  # by model, without their gaps: a Series, or a DataFrame with a column for each class
    forms: dict[str, Form]
    percent: Mapping[str, bool]  # what the user has said of single columns

    @classmethod
    def of(
        cls, source: Source, spec: Spec, percent: Mapping[str, bool], given: ClassColumns, by_place: Container[str] = ()
    ) -> Self:
        """Read the columns that `spec` names as its features.

        `given` says which of them are one model's, and `by_place` whose classes a caller has only assumed.
        """
        _require_columns(spec)
        table = source.table
        problem, by_class = class_models(build_problem(table.frame, spec, table.reading), table.frame, given)
        if spec.positive is None and len(problem.classes) > 2:  # the truth's own two may have gained a third
            problem = replace(problem, spec=replace(problem.spec, positive=None), assumes_positive=False)
        problem = _predicted_rows(problem, table.frame, by_class)
        for name in percent:
            look_up(dict.fromkeys([*problem.features, *by_class]), name, "column of predictions")
        cells = {name: _filled(problem, table.frame, name, by_class) for name in _models(problem, by_class)}
        forms = {}
        for name, each in cells.items():
            if form := by_class.get(name):
                form = replace(form, is_by_place=form.is_by_place or name in by_place)
                forms[name] = _checked_by_class(problem, name, each, form)
            else:
                forms[name] = form_of(problem, each, table.reading, percent.get(name))
        for name, each in cells.items():
            if forms[name].kind == AMOUNTS:
                require_one_unit(spec.target, problem.y[each.index], each, table.reading)
                _require_no_codes(each, table.reading)
        return cls(source, problem, cells, forms, percent)

    @cached_property
    def graded(self) -> dict[str, pd.Series]:
        """Return the values of the columns that hold probabilities or scores."""
        return {name: form.values(self.cells[name]) for name, form in self.forms.items() if form.is_graded}

    @property
    def class_columns(self) -> dict[str, dict[str, str]]:
        """Return, for each model that has a column for each class, the class of each of those columns."""
        by_class = {name: form for name, form in self.forms.items() if form.kind == BY_CLASS}
        return {name: dict(zip(form.class_columns, self.problem.classes)) for name, form in by_class.items()}

    @property
    def cuttable(self) -> list[str]:
        """Return the models that can take a threshold. Of three classes or more, the likeliest is always called."""
        by_class = self.class_columns if len(self.problem.classes) == 2 else {}
        return [name for name in self.forms if name in self.graded or name in by_class]

    @cached_property
    def dataset(self) -> Dataset:
        """Return the dataset with its positive class settled.

        Raise `UnknownDirection` if only the user can settle it.
        """
        return Dataset(self.source, with_positive(self.problem, self.graded))

    @cached_property
    def judged(self) -> Problem:
        """Return the problem that the metrics see, in which the classes that no column tells apart are one."""
        problem = self.dataset.problem
        return against_the_rest(problem) if self.graded and len(problem.classes) > 2 else problem

    def has_percent_sign(self, name: str) -> bool:
        """Return whether a column's own cells say that they are percentages."""
        return has_percent_sign(self.source.table.reading, name)

    def could_be_percent(self, name: str) -> bool:
        """Return whether a column's cells leave it open if they are percentages or a ranking score."""
        if name not in self.graded or self.forms[name].bands or self.has_percent_sign(name):
            return False
        numbers = pd.to_numeric(self.cells[name])
        return bool(numbers.between(0, 100).all() and numbers.max() > 1)

    def only_ranks(self, name: str) -> bool:
        """Return whether a column's values, as they are written, have no usual threshold."""
        return self.forms[name].kind == SCORES or self.could_be_percent(name)

    def _require_one_scale(self) -> None:
        kinds = {self.forms[name].kind == SCORES for name in self.cuttable}
        spans = [float(values.max() - values.min()) for values in self.graded.values()]
        if len(kinds) > 1 or (any(kinds) and max(spans) > _ONE_SCALE * min(spans)):
            raise InputError(
                f"One threshold cannot cut {listed(self.cuttable)}, which are on different scales. Give each its own, "
                "as in `threshold={'points': 3, 'risk': 0.2}` or `--threshold points=3 --threshold risk=0.2`."
            )

    def _on_its_scale(self, name: str, threshold: float) -> float:
        form = self.forms[name]
        if form.in_percent and not self.has_percent_sign(name):
            lowest = self.cells[name].to_numpy(float).min()
            if not 0 <= threshold <= 100 or 0 < threshold < min(lowest, 1):
                raise InputError(
                    f"{quoted(name)} holds percentages from {lowest:g} up, which {threshold:g} does not cut. Give its "
                    "threshold in percent too; 20% is 20."
                )
            return threshold / 100
        if form.in_percent and 1 < threshold <= 100:  # a cell of 20% is 0.2 to some, and 20 to others
            return threshold / 100
        if form.kind != SCORES and not 0 <= threshold <= 1:
            raise InputError(
                f"{quoted(name)} holds probabilities, so its threshold cannot be {threshold:g}. Give one from 0 to 1; "
                "20% is 0.2."
            )
        return float(threshold)

    def thresholds(self, given: Thresholds) -> dict[str, float]:
        """Return the threshold of each column that was given one and can be cut, on the scale of its values."""
        if given is None:
            return {}
        by_name = given if isinstance(given, Mapping) else dict.fromkeys(self.forms, given)
        for name, threshold in by_name.items():
            look_up(self.forms, name, "column of predictions")
            if not (isinstance(threshold, Real) and isfinite(threshold)):
                raise InputError(f"The threshold must be a number, not {quoted(threshold)}.")
        if not isinstance(given, Mapping):
            self._require_one_scale()
        return {name: self._on_its_scale(name, by_name[name]) for name in self.cuttable if name in by_name}

    def column(self, name: str, metric: Metric, threshold: float | None) -> Column:
        """Read one column's predictions. Refuse a column that cannot be scored on this metric."""
        form = self.forms[name]
        problem = self.dataset.problem
        if form.kind == BY_CLASS:
            return read_class_columns(problem, name, self.cells[name], form, threshold, self.judged is not problem)
        require_usable(self.judged, self.graded.get(name, self.cells[name]), form, metric, threshold)
        if form.is_graded:
            is_turned = speaks_for_the_other(problem, self.graded[name], are_chances=form.kind == CHANCES)
            return read_column(self.judged, self.graded[name], form, threshold, is_turned)
        values = form.values(self.cells[name])
        if form.kind == CLASSES and self.judged is not problem:
            values = values.where(values == problem.spec.positive, self.judged.classes[0])
            form = replace(form, strays=())
        return read_column(self.judged, values, form, None, is_turned=False)
