"""Draw a result's "tree" and "effect". Both read the same fits, which are made the first time that either is asked."""

from functools import partial
from typing import Any

import plotly.graph_objects as go

from ..charts.heading import titled
from ..charts.shapes import effect_chart, tree_chart
from ..data.table import as_label
from ..experiments.experiment import Candidate
from ..experiments.experiment_result import ExperimentResult
from ..experiments.follow_ups.drawn_tree import DrawnTree
from ..experiments.follow_ups.effects import Effect, about_the_fits, effects_of
from ..experiments.follow_ups.shapes import Shapes, is_a_tree
from ..notices import InputError, look_up
from ..printing import tell
from ..reporting.markup import as_plain_text
from .plots import Charts, whole
from .progress import finish


def _finished(origin: ExperimentResult[Any], candidate: Candidate, column: str | None = None) -> Shapes:
    shapes = Shapes.ask(origin, candidate, column)
    if shapes.has_numbers:
        return shapes
    shapes.cost()
    shapes = finish(shapes, shown=True)
    if shapes.experiment.sealed:
        tell(f"Note: {as_plain_text(about_the_fits(shapes))}")
    return shapes


def _tree(origin: ExperimentResult[Any], candidate: Candidate) -> go.Figure:
    tree = DrawnTree.of(_finished(origin, candidate))
    for note in tree.lists():
        tell(f"Note: {as_plain_text(note)}")
    return tree_chart(tree)


def _effect(origin: ExperimentResult[Any], candidate: Candidate, of: Any) -> go.Figure:
    problem = origin.experiment.problem
    column, label = of if isinstance(of, tuple) and len(of) == 2 else (of, None)
    if label is not None:
        if not problem.classes:
            raise InputError("The target is an amount, which has no classes. Pass only a column as `of`.")
        label = look_up({name: place for place, name in enumerate(problem.classes)}, as_label(label), "class")
    if column is not None:
        column = look_up({name: name for name in problem.features}, as_label(column), "feature")
    shapes = _finished(origin, candidate, column)
    effect = Effect(shapes, column or effects_of(shapes)[0].column, label)
    return titled(effect_chart(effect), remark=as_plain_text(effect.caution(), "{}"))


def of_the_model(origin: ExperimentResult[Any], candidate: Candidate) -> Charts:
    """Return the charts of what a model learned."""
    charts: Charts = {"effect": partial(_effect, origin, candidate)}
    if is_a_tree(candidate, origin.experiment.problem):
        charts["tree"] = whole(partial(_tree, origin, candidate))
    return charts
