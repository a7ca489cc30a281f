"""Draw the shape of what a model learned: a tree's questions, and how the prediction moves with a column."""

from typing import Any

import streamlit as st

from core.charts.shapes import effect_chart, tree_chart
from core.experiments.experiment import Candidate
from core.experiments.experiment_result import ExperimentResult
from core.experiments.follow_ups.drawn_tree import DrawnTree
from core.experiments.follow_ups.effects import Effect, about_the_effects, about_the_fits, effects_of
from core.experiments.follow_ups.shapes import Shapes
from core.notices import InputError

from ..widgets import display
from ..widgets.inputs import look_at
from . import running, session


def _start(asked: Shapes) -> None:
    session.desk().start_shapes(asked)


def _await(asked: Shapes) -> None:
    """Make quick fits at once, offer slow ones, and follow their progress."""
    desk = session.desk()
    job = desk.shapes_of(asked)
    if job is None and asked.is_quick:
        job = desk.start_shapes(asked)
    if job and (job.running or job.state == "done"):
        running.progress(job)
        return
    cost = asked.cost()
    label = "Draw the tree and each column's effect" if asked.is_a_tree else "Show each column's effect"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(label, icon=":material/play_arrow:", on_click=_start, args=(asked,))
        st.caption(cost.describe() if asked.candidate.recipe.cost_is_known else f"{cost.fits} fits")
    if job and job.error:
        display.error(job.error)


def _tree(shapes: Shapes) -> None:
    try:
        tree = DrawnTree.of(shapes)
    except InputError as refusal:
        st.markdown(str(refusal))
        return
    st.markdown(tree.sentence())
    display.chart(tree_chart(tree), "tree")
    display.notes(tree.notes())
    st.markdown("**Each fold grows its own tree.** How much they differ is the model's variance.")
    display.small_table(tree.table())


def _effect(shapes: Shapes) -> None:
    columns = {effect.column: effect.column for effect in effects_of(shapes)}
    classes = shapes.experiment.problem.classes
    with st.container(horizontal=True):
        order = "The column that moves the prediction most comes first."
        effect = Effect(shapes, look_at("How the prediction moves with", columns, "effect", width=260, help=order))
        if len(classes) > 2:
            label = look_at("For the class", dict(enumerate(classes)), "effect.class", effect.output, width=260)
            effect = Effect(shapes, effect.column, label)
    st.markdown(f"{effect.sentence()} {effect.caution()}")
    display.chart(effect_chart(effect), "effect")
    variance = "The further the thin lines lie apart, the more the model depends on which rows it learned from."
    display.notes([variance, f"This is called partial dependence. {about_the_effects(shapes)}"])


def draw(result: ExperimentResult[Any], candidate: Candidate) -> None:
    """Draw one of a result's models as a tree, if it is one, and the effect of a column that the visitor picks."""
    try:
        shapes = Shapes.ask(result, candidate)
        if not shapes.has_numbers:
            _await(shapes)
            return
    except InputError as refusal:
        st.markdown(str(refusal))
        return
    if shapes.is_a_tree:
        _tree(shapes)
    _effect(shapes)
    st.caption(about_the_fits(shapes))
