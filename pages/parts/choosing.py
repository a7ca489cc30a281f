"""Draw the controls that several pages share: the model and its parameters, the metric, the level and the seed."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core.data.spec import CLASSIFICATION
from core.experiments.experiment import Candidate
from core.inference.intervals import LEVELS
from core.learning.own import OwnRecipe
from core.learning.recipe import Recipe, show
from core.notices import quoted
from core.predictions.metrics import metric_named, metrics_for
from core.search.space import parse_value
from core.workspace.actions import AUTOMATIC, Choose
from core.workspace.choices import Choices, Pick

from ..widgets.inputs import bound
from . import session


def seed(choices: Choices) -> None:
    """Draw the field for the seed, which all pages share."""
    help_text = "The same seed gives the same splits and the same numbers, on every page."
    session.choice(st.number_input, "Seed", 0, 2**32 - 1, path=("seed",), value=choices.seed, help=help_text)


def level(choices: Choices) -> None:
    """Draw the choice of the confidence level, which holds for every interval."""
    labels = {each: f"{each:.0%}" for each in sorted({*LEVELS, choices.level})}
    session.choice(st.segmented_control, "Confidence", labels, path=("level",), value=choices.level, required=True)


def metric(choices: Choices, task: str) -> None:
    """Offer all the task's metrics. One that a model cannot give is refused, not swapped for another."""
    metrics = [metric_named(name) for name in dict.fromkeys([*metrics_for(task), choices.metric(task)])]
    meanings = "\n\n".join(f"**{each.label}:** {each.explanation}" for each in metrics)
    labels = {str(each.name): each.label for each in metrics}
    session.choice(st.selectbox, "Metric", labels, path=(task, "metric"), value=choices.metric(task), help=meanings)


def class_weights(choices: Choices, task: str) -> None:
    """Draw the switch for balanced class weights, which all pages share. Only classification has it."""
    if task != CLASSIFICATION:
        return
    help_text = (
        "Every class gets the same total weight in a fit. That finds more rows of a rare class, but overstates its "
        "probability, so calibration suffers. Nearest neighbours, naive Bayes, the neural network, your own models and "
        "those already tuned stay as they are."
    )
    with st.expander("Rare classes", expanded=choices.balanced):
        session.choice(st.toggle, "Balanced class weights", path=("balanced",), value=choices.balanced, help=help_text)


def option_of(pick: Pick) -> str:
    """Return the text that stands for a pick in a widget, whose options must be plain values."""
    return f"search {pick.search}, trial {pick.trial}" if pick.search else pick.model


def model_options(offered: Mapping[Pick, Candidate]) -> tuple[dict[str, str], dict[str, Pick]]:
    """Return two mappings from a widget's options: to their labels, and to the picks that they stand for."""
    labels = {option_of(pick): candidate.short_name for pick, candidate in offered.items()}
    return labels, {option_of(pick): pick for pick in offered}


def about(recipe: Recipe, choices: Choices) -> None:
    """Say what a model is and, for an own one, what it is given."""
    if not isinstance(recipe, OwnRecipe):
        st.caption(recipe.model.explanation)
        return
    st.caption(
        "Your own estimator. It gets the features chosen on the Data page.", help=quoted(recipe.description.text)
    )
    preprocessing_switches([recipe], choices)


def preprocessing_switches(recipes: Iterable[Recipe], choices: Choices) -> None:
    """Draw a checkbox for each own model among these, which puts Foldwise's preprocessing in front of it."""

    def switch(name: str, is_on: bool) -> None:
        others = tuple(other for other in session.desk().workspace.choices.preprocessed if other != name)
        session.act(Choose(("preprocessed",), (*others, name) if is_on else others, "the preprocessing"))

    for recipe in {recipe.name: recipe for recipe in recipes if recipe.preprocessing_is_optional}.values():
        bound(
            st.checkbox,
            f"Preprocess for {quoted(recipe.model.label)}",
            value=recipe.name in choices.preprocessed,
            change=partial(switch, recipe.name),
            help="Fill gaps, scale numbers and encode labels first, as for Foldwise's own models.",
        )


def _choose_parameter(path: tuple[str, ...], label: str, usual: Any, entered: Any) -> None:
    value = parse_value(entered) if isinstance(entered, str) else entered
    is_usual = value in ("", usual)
    session.act(Choose(path, AUTOMATIC if is_usual else value, label))


def parameters(recipe: Recipe, task: str, kept_under: str) -> None:
    """Draw an expander with a field for each tunable hyperparameter. An empty field means the default."""
    tunable = recipe.model.tunable(task)
    if not tunable:
        return
    with st.expander("Hyperparameters"):
        for name, entry in tunable.items():
            usual = replace(recipe, params={}).value_of(name, task)
            path = (task, kept_under, recipe.name, name)
            label = f"{entry.label} ({quoted(name)})"
            change = partial(_choose_parameter, path, entry.label, usual)
            common: dict[str, Any] = {"change": change, "help": entry.explanation, "key": ".".join(path)}
            if entry.usual.choices:
                bound(st.selectbox, label, entry.usual.choices, value=recipe.params.get(name, usual), **common)
            else:
                text = str(recipe.params[name]) if name in recipe.params else ""
                bound(st.text_input, label, value=text, placeholder=show(usual), **common)
