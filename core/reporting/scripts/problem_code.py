"""Writes the part of a script that turns its table into `X`, `y`, groups and moments, and splits them."""

import textwrap
from pathlib import Path

import numpy as np

from ...data.columns.arrays import GROUP_SUFFIX, copied_columns
from ...data.columns.untouched import CATEGORY, holds_booleans
from ...data.dataset import Dataset
from ...data.problem import Problem
from ...learning.recipe import Recipe
from ...resampling.plan import OWN, Plan, unit_classes
from ..markup import as_plain_text
from .linking import Parts
from .parts import estimates, fitting, splitting, weighted
from .script_reading import file_of, reading_code, stretches
from .source_code import lines, literal

# By whether the rows have groups, and whether they have a time.
_SPLITS = {
    (False, False): splitting.splits_of_rows,
    (True, False): splitting.splits_of_groups,
    (False, True): splitting.splits_in_time,
    (True, True): splitting.splits_of_groups_in_time,
}


def splitter_code(problem: Problem, plan: Plan) -> str:
    """Return the source of the scikit-learn splitter that gives this plan's splits."""
    scheme = plan.scheme
    kind = "Stratified" if scheme.stratified else ""
    if scheme.name == "leave-one-out":
        return "LeaveOneOut()"
    if scheme.name == "forward":
        return f"TimeSeriesSplit({scheme.size})"
    if scheme.name == "kfold" and scheme.repeats > 1:
        return f"Repeated{kind}KFold(n_splits={scheme.size}, n_repeats={scheme.repeats}, random_state=SEED)"
    if scheme.name == "kfold":
        shuffling = ", shuffle=True, random_state=SEED" if scheme.shuffled else ""
        return f"{kind}KFold({scheme.size}{shuffling})"
    if scheme.name == "holdouts" and scheme.shuffled:
        if scheme.stratified and 1 in np.bincount(unit_classes(problem)):
            kind = "LoneClass"
        return f"{kind}ShuffleSplit({scheme.repeats}, test_size={scheme.size}, random_state=SEED)"
    parts = problem.unit_count if problem.time is None else len(np.unique(problem.time))
    return f"PredefinedSplit([-1] * {parts - scheme.size} + [0] * {scheme.size})"


def splits_code(problem: Problem, plan: Plan) -> str:
    """Return the call that yields this plan's splits of the script's `rows`."""
    if plan.scheme.name == OWN:
        return "own_splits(SPLITS, rows)"
    return f"splits({splitter_code(problem, plan)}, rows)"


def own_splits_code(problem: Problem, plan: Plan) -> str:
    """Return the lines that list a user's own splits by their positions."""
    pairs = []
    for train, test in plan:
        is_the_rest = np.array_equal(train, np.delete(np.arange(len(problem)), test))
        pairs.append(f"({None if is_the_rest else stretches(train.tolist())}, {stretches(test.tolist())}),")
    listed = textwrap.indent(lines(*pairs), "    ")
    return lines(f"# The training and test rows of the {plan.splitter}", "SPLITS = [", listed, "]")


def splitting_parts(problem: Problem, scored: Problem) -> Parts:
    """Return the functions and values with which a script splits its rows, and averages over the `scored` ones."""
    has_groups = problem.groups is not None
    units = "groups  # whole groups are drawn" if has_groups else "np.arange(len(y))  # single rows are drawn"
    plain_mean = estimates.mean_of_splits if problem.weights is None else weighted.mean_of_splits
    in_time = splitting.splits_with_a_gap if problem.spec.gap else splitting.splits_in_time
    splits = _SPLITS[has_groups, problem.time is not None]
    return {
        "splits": in_time if splits is splitting.splits_in_time else splits,
        "splits_in_time": in_time,
        "GAP": f"GAP = {int(problem.spec.gap)}",
        "units": f"units = {units}",
        "inner_units": fitting.inner_groups if has_groups else fitting.inner_rows,
        "mean_score": estimates.mean_by_size if scored.has_unequal_groups else plain_mean,
        "HALVES_TAKE_TURNS": f"HALVES_TAKE_TURNS = {not problem.predates_doubts}",
    }


def table_codes(*files: tuple[Dataset, str | Path | None]) -> list[str]:
    """Return code that reads each file. If one needs the long form, all get it, so that labels come out alike."""
    named = [(each.table, each.problem, str(path or each.table.name)) for each, path in files]
    codes = [reading_code(*names, file_of(each.source, path)) for names, (each, path) in zip(named, files)]
    if all(code.startswith("table = ") for code in codes):
        return codes
    return [reading_code(*names, None) for names in named]


def _doubt_comments(problem: Problem) -> list[str]:
    """Return the doubts as comments. A column's name must not end one, or keep the script from being saved."""
    text = " ".join(as_plain_text(doubt.outcome) for doubt in problem.doubts if not doubt.is_quiet)
    return [f"# {line}" for line in textwrap.wrap(text.encode("unicode_escape").decode(), 116)]


def _feature_lists(problem: Problem, recipe: Recipe) -> dict[str, list[str]]:
    """Return the lists of columns that make up `X`, by the names that the script gives them."""
    if recipe.takes_raw_columns:
        return {"FEATURES": list(problem.given_names)}
    lists = {"NUMBERS": list(problem.numeric_names), "LABELS": list(problem.levels)}
    return {name: columns for name, columns in lists.items() if columns}


def _categories_code(problem: Problem, recipe: Recipe) -> str:
    """Return the line that restores the categorical columns which an own estimator was given, if there are any."""
    names = [name for name in problem.given_names if problem.given_forms.get(name) == CATEGORY]
    if not (names and recipe.takes_raw_columns):
        return ""
    return f'X = X.astype(dict.fromkeys({literal(names)}, "category"))'


def _features_code(dataset: Dataset, recipe: Recipe) -> str:
    """Return the lines that take `X` from the table, in the form in which the model gets it."""
    problem, table = dataset.problem, dataset.table
    untouched = [problem.spec.target] if recipe.takes_raw_target else []
    dates = [literal(name) for name in problem.numeric_names if table.kinds[name] == "date"]
    if recipe.takes_raw_columns:
        untouched += problem.given_names
        dates = []
    booleans = [literal(name) for name in untouched if holds_booleans(table.frame[name])]
    return lines(
        *(f'table[{name}] = table[{name}].astype(str).isin(["True", "1"])' for name in booleans),
        f"X = table[{' + '.join(_feature_lists(problem, recipe))}]",
        *(f'X[{name}] = (X[{name}] - pd.Timestamp("1970", tz="UTC")) / pd.Timedelta(days=1)' for name in dates),
    )


def needs_groups(problem: Problem, recipe: Recipe) -> bool:
    """Say whether the rows have groups, and the model splits the rows again and so may ask for them."""
    return problem.groups is not None and bool(recipe.inner_splitters or recipe.inner_group_splitters)


def _groups_code(dataset: Dataset, recipe: Recipe) -> str:
    """Return the lines that number each row's group, if the rows have groups."""
    problem, spec = dataset.problem, dataset.problem.spec
    code = []
    if spec.group:
        names = f"table[{literal(spec.group)}]"
        if spec.group_by_prefix:
            whole = '.str.removesuffix(".0")' if dataset.table.kinds[spec.group] == "numeric" else ""
            code.append(f"names = {names}.astype(str){whole}")
            names = f'names.str.replace({literal(GROUP_SUFFIX)}, "", regex=True)'
        code.append(f"groups = pd.factorize({names})[0]")
    if spec.keep_copies_together:
        copied = copied_columns(dataset.table.frame.iloc[problem.rows], spec)
        columns = literal(copied)
        if len(copied) > len(problem.features):
            columns = " + ".join([*_feature_lists(problem, recipe), "[TARGET]"])
        code.append(f"copies = table.groupby({columns}, dropna=False, sort=False).ngroup().to_numpy()")
        code.append("groups = joined(groups, copies)" if spec.group else "groups = copies")
    if needs_groups(problem, recipe):
        by_label = f"pd.factorize(table[{literal(spec.group)}], sort=True)[0]"
        code.append(f"sorted_groups = {'groups' if problem.group_order is None else by_label}  # for inner splitters")
    return lines(*code)


def _moments_code(dataset: Dataset) -> str:
    """Return the line that numbers each row's moment in time order, if the rows have a time."""
    if not (name := dataset.problem.spec.time):
        return ""
    column = f"table[{literal(name)}]"
    if dataset.table.kinds[name] in ("numeric", "date"):
        times = column
    elif order := dataset.table.reading.orders.get(name):
        times = f"pd.Index({literal(list(order))}).get_indexer({column})"
    else:
        times = f'pd.to_datetime({column}, format="ISO8601", utc=True)'
    return f"moments = pd.factorize({times}, sort=True)[0]"


def problem_code(dataset: Dataset, recipe: Recipe) -> str:
    """Return the section that says what to predict, and from what."""
    problem, spec, frame = dataset.problem, dataset.problem.spec, dataset.table.frame
    code = [*_doubt_comments(problem), "# What to predict, and from what", f"TARGET = {literal(spec.target)}"]
    code += [f"{name} = {literal(columns)}" for name, columns in _feature_lists(problem, recipe).items()]
    if problem.orders and not recipe.takes_raw_columns:
        code.append(f"ORDERS = {literal(problem.orders)}")
    if len(problem) < len(frame):
        required = [literal(name) for name in (spec.time, spec.group) if name and frame[name].hasnans]
        code.append(f"table = table.dropna(subset=[{', '.join(['TARGET', *required])}])")
    code += [_features_code(dataset, recipe), _categories_code(problem, recipe)]
    if recipe.takes_raw_target:
        code.append("target = table[TARGET]  # the estimator gets the labels as they are")
    if problem.classes:
        code.append("y, classes = pd.factorize(table[TARGET], sort=True)  # each class becomes a number")
    else:
        code.append("y = table[TARGET].to_numpy(float)")
    if spec.weight:
        code.append(f"weights = table[{literal(spec.weight)}].to_numpy(float)")
    return lines(*code, _groups_code(dataset, recipe), _moments_code(dataset), "rows = np.arange(len(y))")


def sealing_code(problem: Problem, plan: Plan, recipe: Recipe) -> str:
    """Return the section that drops the test set, so that the estimates never see it."""
    code = [
        "# The test set stays sealed: from here on, only the other rows exist.",
        f"kept, test_set = next({splits_code(problem, plan)})",
        "X, y, rows = X.iloc[kept], y[kept], np.arange(len(kept))",
    ]
    if recipe.takes_raw_target:
        code.append("target = target.iloc[kept]")
    if problem.weights is not None:
        code.append("weights = weights[kept]")
    if needs_groups(problem, recipe):
        code.append("sorted_groups = sorted_groups[kept]")
    for name, values in {"groups": problem.groups, "moments": problem.time}.items():
        if values is not None:
            code.append(f"{name} = np.unique({name}[kept], return_inverse=True)[1]")
    return lines(*code)


def second_table_code(first: Dataset, second: Dataset, reading: str, recipe: Recipe) -> str:
    """Return the section that reads the second table by the code `reading`, and scores one fit on it."""
    code = [
        "# The second table: one fit on the first predicts its rows, which go at the end.",
        "first = X",
        reading,
    ]
    if len(second.problem) < len(second.table.frame):
        code.append(f"scored = {stretches(second.problem.rows)}")
        code.append("table = table.iloc[scored]  # the others have no target, or the model has seen them")
    actual = "classes.get_indexer(table[TARGET])" if first.problem.classes else "table[TARGET]"
    if first.problem.weights is not None:
        name = second.problem.spec.weight
        code.append(f"weights = np.r_[weights, {f'table[{literal(name)}]' if name else 'np.ones(len(table))'}]")
    return lines(
        *code,
        _features_code(first, recipe),
        "X = pd.concat([first, X])",
        _categories_code(first.problem, recipe),
        f"y = np.r_[y, {actual}]",
        'scores["external"] = mean_score(run(model, [(rows, np.arange(len(first), len(y)))]))',
    )
