"""The part of a script that scores predictions on one metric, copied from the functions that its record names."""

import ast
import inspect
from collections.abc import Callable, Iterable
from typing import Any

from ...data.problem import Problem
from ...predictions import formulas
from ...predictions.metrics import Metric


def _names_in(function: Callable) -> list[str]:
    """List the names in a function's source, each once."""
    nodes = ast.walk(ast.parse(inspect.getsource(function)))
    return list(dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name)))


def _with_helpers(functions: Iterable[Callable]) -> list[Callable]:
    """List these formulas and those that they call, each after its helpers."""
    found = []
    for function in functions:
        used = (vars(formulas).get(name) for name in _names_in(function))
        found += _with_helpers(
            each for each in used if inspect.isfunction(each) and inspect.getmodule(each) is formulas
        )
        found.append(function)
    return list(dict.fromkeys(found))


def _imports_and_constants(functions: Iterable[Callable]) -> list[str]:
    """Return the lines that give these formulas the libraries' names and the numbers that they use."""
    used = {name for function in functions for name in _names_in(function)}
    lines = []
    for statement in ast.parse(inspect.getsource(formulas)).body:
        if isinstance(statement, ast.ImportFrom) and statement.level == 0:
            statement.names = [alias for alias in statement.names if (alias.asname or alias.name) in used]
            if statement.names:
                lines.append(ast.unparse(statement))
    numbers = {name: value for name, value in vars(formulas).items() if isinstance(value, int | float)}
    return lines + [f"{name} = {value!r}" for name, value in numbers.items() if name in used]


def _judged_classes(problem: Problem, metric: Metric) -> str:
    """Return the line that names the classes which a formula about one class is averaged over."""
    if problem.positive is None or metric.over_all_classes:
        return "JUDGED = range(len(classes))  # the score is the mean over the classes"
    return f"JUDGED = [{problem.positive}]  # the positive class"


def metric_source(problem: Problem, metric: Metric, weighs: bool = False) -> str:
    """Return source that defines `score(actual, predicted, weights=None)`, with its own imports and constants.

    With `weighs`, it also defines `no_information(y, predicted)`. The script must have `np`, and `classes` if any.
    """
    functions = [metric.formula]
    bindings = [f"score = {metric.formula.__name__}"]
    if metric.by_class or metric.over_all_classes:
        functions.append(formulas.mean_over_classes)
        averaged = f"score = partial(mean_over_classes, {metric.formula.__name__}, JUDGED)"
        bindings = [_judged_classes(problem, metric), averaged]
    if weighs:
        functions.append(metric.formula_of_pairs)
        bindings.append(f"no_information = partial({metric.formula_of_pairs.__name__}, score)")
    functions = _with_helpers(functions)
    opening = [f"# The metric: {metric.label}"]
    if any("partial(" in line for line in bindings):
        opening.append("from functools import partial")
    opening += _imports_and_constants(functions)
    copies = [inspect.getsource(function).rstrip() for function in functions]
    return "\n\n\n".join(["\n".join(opening), *copies, "\n".join(bindings)])


def metric_values(problem: Problem, metric: Metric, weighs: bool = False) -> dict[str, Any]:
    """Return what the scripts' templates need to know of the metric."""
    return {"metric": metric, "metric_source": metric_source(problem, metric, weighs), "judged": False}
