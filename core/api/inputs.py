"""Turn a caller's table, arrays and models into the dataset and the recipes of an experiment."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_list_like
from scipy import sparse

from .. import limits
from ..data.checks.notices import lone_classes
from ..data.columns.kinds.cells import tidy
from ..data.columns.roles import could_be_either_task, is_row_weight
from ..data.columns.untouched import ALONE, CATEGORY, ROW_OF_X, Given
from ..data.dataset import Dataset, Source
from ..data.problem import Problem, as_given, build_problem
from ..data.reading.frames import in_pandas, index_names, read_frame, untyped_table, with_index
from ..data.spec import REGRESSION, Spec
from ..data.table import ReadOptions, Table
from ..inference.scorer import View
from ..learning.models import MODELS, models_for
from ..learning.own import OwnRecipe, own_recipe
from ..learning.recipe import Recipe
from ..learning.unused import require_options_in_use
from ..notices import InputError, counted, look_up, quoted
from ..predictions.metrics import METRICS, WantedMetric, task_of_metric
from ..resampling.settings import Settings
from ..search.settings import SearchSettings

Record = TypeVar("Record", Settings, View, SearchSettings)
Wanted = str | OwnRecipe | None  # a name in the catalogue, the user's own model, or the task's usual one

_ROLES = {
    "target": "y",
    "group": "group",
    "time": "time",
    "weight": "weight",
    "predictions": "predictions",
}  # and what each is called when it comes as values


def several(values: Any) -> list[Any]:
    """Return the values as a list, in which one name counts as a list of one."""
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def take_record(record: type[Record], options: dict[str, Any], **given: Any) -> Record:
    """Build a record from the options that name its fields, and remove those from `options`."""
    taken = {entry.name: options.pop(entry.name) for entry in fields(record) if entry.name in options}
    return record(**given, **taken)


def wanted_model(model: Any, preprocess: bool, name: str | None = None) -> Wanted:
    """Return a model's name, or the recipe of an own estimator, and refuse anything else.

    The catalogue's models always get Foldwise's preprocessing.
    """
    if model is None or isinstance(model, str):
        return model
    recipe = model if isinstance(model, OwnRecipe) else own_recipe(model, name)
    return replace(recipe, preprocess=bool(preprocess))


def takes_raw_columns(model: Wanted) -> bool:
    """Return whether a model does its own choosing and preparing of columns."""
    return isinstance(model, OwnRecipe) and not model.preprocess


def recipe_of(problem: Problem, model: Wanted, params: Mapping[str, Any] | None, seed: int) -> Recipe:
    """Return a model's recipe, and refuse one that cannot be fitted to this problem."""
    limits.require_seed(seed)
    if not isinstance(params or {}, Mapping):
        raise InputError("`params` must map parameter names to values, as in `{'C': 1.0}`.")
    plain = {name: value.item() if isinstance(value, np.generic) else value for name, value in (params or {}).items()}
    if isinstance(model, OwnRecipe):
        recipe: Recipe = replace(model, params=plain, seed=int(seed))
    else:
        recipe = Recipe(models_for(problem.task)[0] if model is None else model, plain, int(seed))
    recipe.check(problem)
    return recipe


def column_of(frame: pd.DataFrame, name: Any) -> Any:
    """Return the name of the column that is meant. A whole number that names no column is a 0-based position."""
    if name is None or str(name) in frame.columns:
        return name if name is None else str(name)
    if tidy(str(name)) in frame.columns:
        return tidy(str(name))
    return frame.columns[int(name)] if str(name).isdecimal() and int(name) < frame.shape[1] else str(name)


def _are_values(role: Any) -> bool:
    return bool(is_list_like(role))


def has_a_value_for_each_row(given: Any, data: Any) -> bool:
    """Return whether `given` is a column of values, and not a list of the table's columns."""
    frame = data.frame if isinstance(data, Table) else in_pandas(data)
    if not (isinstance(frame, pd.DataFrame) and _are_values(given) and hasattr(given, "__len__")):
        return False
    return len(given) == len(frame) and not all(isinstance(name, str) and name in frame for name in given)


def _as_series(values: Any, role: str, rows: int) -> pd.Series:
    if np.ndim(values) == 2 and np.shape(values)[1] == 1:
        values = values.iloc[:, 0] if isinstance(values, pd.DataFrame) else np.ravel(values)
    if np.ndim(values) != 1:
        of_classes = ": of `predict_proba`, the positive class's column" if role == "predictions" else ""
        raise InputError(
            f"The values for `{role}` have the shape {np.shape(values)}. Give one for each row{of_classes}."
        )
    if len(values) != rows:
        raise InputError(
            f"There are {rows:,} rows, but the {role} has {counted(len(values), 'value')}. "
            "Give one for each row, or the name of one column as text."
        )
    if hasattr(values, "__arrow_c_stream__") and not isinstance(values, pd.Series):
        return in_pandas(pa.table({role: pa.chunked_array(values)}))[role].rename(getattr(values, "name", None) or None)
    return values if isinstance(values, pd.Series) else pd.Series(values)


def _require_same_order(features: Any, values: Any, role: str) -> None:
    """Refuse values that have the table's index in another order.

    Pandas would match such rows by their index, and scikit-learn by position. Either may be what is meant.
    """
    if not (isinstance(features, pd.DataFrame | pd.Series) and isinstance(values, pd.DataFrame | pd.Series)):
        return
    if not values.index.equals(features.index) and set(values.index) == set(features.index):
        raise InputError(
            f"The values for `{role}` have the table's index in another order. To match them to the rows by the "
            "index, pass `values.loc[table.index]`; to match them by position, `values.to_numpy()`."
        )


def _row_count(features: Any) -> int:
    if not (is_list_like(features) or sparse.issparse(features)) or isinstance(features, Mapping | set):
        raise InputError(
            f"The data must be a DataFrame, an array or a sparse matrix, not a {type(features).__name__}. "
            "Use read_table for a file."
        )
    return features.shape[0] if hasattr(features, "shape") else len(features)


def _as_columns(features: Any, all_raw: bool) -> pd.DataFrame:
    """Return the features as a DataFrame.

    Where no table can hold the features, and no model needs one, a column of positions stands in for them.
    """
    if isinstance(features, pd.DataFrame):
        return features.reset_index(drop=True)
    if isinstance(features, pd.Series):
        return features.reset_index(drop=True).to_frame("x" if features.name is None else features.name)
    stand_in = pd.DataFrame({ROW_OF_X: np.arange(_row_count(features))})
    if sparse.issparse(features):
        if all_raw:
            return stand_in
        limits.require_shape(*features.shape)
        features = features.toarray()
    try:
        frame = pd.DataFrame(features)
        limits.require_shape(*frame.shape)
    except ValueError as error:
        if all_raw:
            return stand_in
        raise InputError(f"The features are no table of rows and columns: {quoted(error)} Reshape them.") from None
    return frame.add_prefix("x") if isinstance(frame.columns, pd.RangeIndex) else frame


@dataclass(frozen=True, eq=False)
class Arguments:
    """This holds a caller's data as one table, beside the objects that it came in."""

    source: Source
    roles: dict[str, str | None]  # the columns of the target, the group, the time and the weights
    features: Any  # as they were passed, perhaps with those columns among them
    target: Any

    @classmethod
    def of(cls, data: Any, roles: dict[str, Any], all_raw: bool = False, typed: bool = True) -> "Arguments":
        """Join the data and the roles into one table.

        Each role is a column's name or position, or else its values, which are matched to the rows by position.
        """
        valued = {role: values for role, values in roles.items() if _are_values(values)}
        data = in_pandas(data)
        index = index_names(data)
        features: Any = data.frame if isinstance(data, Table) else with_index(data)

        def source_of(frame: Any) -> Source:
            return Source(read_frame(frame, ReadOptions(), index) if typed else untyped_table(frame))

        if not valued:
            source = Source(data) if isinstance(data, Table) else source_of(features)
            names = {role: column_of(source.table.frame, name) for role, name in roles.items()}
            return cls(source, names, features, None)
        features = list(features) if isinstance(features, tuple) else features
        rows = _row_count(features)
        columns = _as_columns(features, all_raw)
        series = {role: _as_series(values, role, rows) for role, values in valued.items()}
        names = {}
        for role, values in series.items():
            _require_same_order(features, valued[role], role)
            names[role] = values.name if isinstance(values.name, str) else _ROLES[role]
            while names[role] in columns:
                names[role] += "_"
            columns[names[role]] = values.reset_index(drop=True)
        source = source_of(columns)
        names = {role: column_of(source.table.frame, name) for role, name in (roles | names).items()}
        target = series.get("target")
        if target is not None and not isinstance(valued["target"], pd.Series | pd.DataFrame):
            target = np.ravel(valued["target"])
        return cls(source, names, features.tocsr() if sparse.issparse(features) else features, target)

    def forms(self) -> dict[str, str]:
        """Return what the plain table forgets of the columns, and an estimator may depend on."""
        if isinstance(self.features, pd.DataFrame):
            names = zip(self.source.table.frame.columns, self.features.dtypes)
            return {name: CATEGORY for name, dtype in names if isinstance(dtype, pd.CategoricalDtype)}
        is_flat = not sparse.issparse(self.features) and np.ndim(next(iter(self.features))) == 0
        return {self.source.table.frame.columns[0]: ALONE} if is_flat else {}

    def given(self, names: Sequence[str]) -> Given:
        """Return what an own estimator gets, with these columns of the table as features."""
        frame = self.source.table.frame
        target = self.target
        if target is None:
            target = self.features.iloc[:, frame.columns.get_loc(self.roles["target"])]
        how = self.source.table.reading.conversions.get(str(self.roles["target"]))
        if how and how.renamed and pd.Series(np.ravel(target)).nunique() > frame[self.roles["target"]].nunique():
            target = frame[self.roles["target"]]  # it must not learn yes and Yes as two classes
        has_columns = isinstance(self.features, pd.DataFrame | np.ndarray) and self.features.ndim == 2
        if isinstance(self.features, list) and len(names) < len(set(frame) - set(self.roles.values())):
            return Given(frame[list(names)].to_numpy().tolist(), target)
        if not has_columns or ROW_OF_X in names:
            return Given(self.features, target)
        return Given(self.features, target, tuple(frame.columns.get_indexer(names).tolist()))


def implied_task(target: pd.Series, models: Sequence[Wanted], metric: WantedMetric) -> str | None:
    """Return the task that the models or the metric imply, if any.

    An own estimator says what it is for. Whole numbers can be classes or amounts: a model or metric settles it.
    """
    for model in models:
        if isinstance(model, OwnRecipe) and len(model.description.tasks) == 1:
            return model.description.tasks[0]
    if not could_be_either_task(target):
        return None
    for model in models:
        if isinstance(model, str) and len(tasks := look_up(MODELS, model, "model").estimators) == 1:
            return next(iter(tasks))
    return task_of_metric(metric)


def _require_real_classes(problem: Problem, metric: WantedMetric) -> None:
    """Refuse classes of one row for a metric by class: a slip in one row would move the mean by a third."""
    is_by_class = str(metric) in METRICS and METRICS[str(metric)].by_class
    if is_by_class and problem.positive is None and (trouble := lone_classes(problem)):
        raise InputError(trouble)


def require_classes(task: str | None, target: str, positive: Any) -> None:
    """Refuse a positive class for an amount, which has none."""
    if positive is not None and task == REGRESSION:
        raise InputError(
            f"{quoted(target)} is predicted as an amount, so {quoted(positive)} cannot be its positive class. Leave "
            "`positive` out or, if its values are classes, set the task to `classification`."
        )


def weight_of(data: Any, weight: Any) -> Any:
    """Return the weights that were named or, if none were, those that the table's file declares. False means none."""
    if weight is None and isinstance(data, Table):
        return data.reading.weight or None
    return None if weight is False else weight


def dataset_of(
    data: Any, target: Any, models: Sequence[Wanted], metric: WantedMetric, options: dict[str, Any]
) -> Dataset:
    """Build the dataset that the arguments describe.

    `options` are the remaining fields of Spec. Unless features are named, an own estimator gets every column.
    """
    all_raw = all(map(takes_raw_columns, models))
    roles = {"target": target, "group": options.get("group"), "time": options.get("time")}
    arguments = Arguments.of(data, roles | {"weight": weight_of(data, options.get("weight"))}, all_raw)
    frame = arguments.source.table.frame
    look_up(dict.fromkeys(frame.columns), arguments.roles["target"], "column")
    reading = arguments.source.table.reading
    if options.get("features") is None:
        taken = (*arguments.roles.values(), *reading.set_aside)
        raw = tuple(name for name in frame if name not in taken and not is_row_weight(frame, name))
        features = raw if all_raw else None
    else:
        raw = features = tuple(dict.fromkeys(column_of(frame, name) for name in several(options["features"])))
    chosen: dict[str, Any] = {**options, **arguments.roles, "features": features}
    chosen["accept"] = tuple(several(options.get("accept") or ()))
    spec = Spec(**chosen)
    if spec.gap and not spec.time:
        raise InputError("A `gap` lies between earlier and later rows. Name the `time` column too, or leave it out.")
    task = spec.task or implied_task(frame[spec.target], models, metric)
    problem = build_problem(frame, replace(spec, task=task), reading)
    require_classes(problem.task, spec.target, spec.positive)
    _require_real_classes(problem, metric)
    require_options_in_use(spec, preprocessed=not all_raw)
    given = (
        as_given(frame, spec.target, raw)
        if isinstance(data, Table) and arguments.target is None
        else arguments.given(raw)
    )
    return Dataset(arguments.source, replace(problem, given=given, given_names=raw, given_forms=arguments.forms()))
