"""Draw the editor of a search's hyperparameters, ranges and scales."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core.learning.hyperparameters import Dimension
from core.learning.recipe import Recipe
from core.notices import quoted
from core.search.space import entry_for, on_scale, parse_values, scales_for, with_end
from core.workspace import questions
from core.workspace.actions import EditRange
from core.workspace.value import Workspace

from ..widgets.inputs import bound
from . import session

Change = Callable[[Dimension, Any], Dimension]


def _with_choices(dimension: Dimension, choices: list[Any]) -> Dimension:
    return replace(dimension, choices=tuple(choices))


def _with_values(dimension: Dimension, text: str) -> Dimension:
    return replace(dimension, choices=parse_values(text))


def _edit(task: str, recipe: Recipe, dimension: Dimension) -> None:
    model = recipe.name
    entry = entry_for(recipe, task, dimension)

    def field(widget: Any, label: str, *args: Any, value: Any, changed: Change) -> None:
        def change(new: Any) -> None:
            session.act(EditRange(task, model, entry.name, lambda present: changed(present, new)))

        bound(widget, label, *args, value=value, change=change, key=f"{task}.ranges.{model}.{entry.name}.{label}")

    def with_scale(present: Dimension, scale: str) -> Dimension:
        return on_scale(present, entry, scale)

    about, inputs = st.columns([2, 3], vertical_alignment="center")
    about.markdown(f"**{entry.label}** {quoted(entry.name)}  \n:small[{entry.explanation}]")
    with inputs, st.container(horizontal=True):
        if entry.usual.choices:
            field(st.multiselect, "Choices", entry.usual.choices, value=list(dimension.choices), changed=_with_choices)
            return
        field(st.selectbox, "Scale", scales_for(entry), value=dimension.scale, changed=with_scale)
        if dimension.scale == "choice":
            text = ", ".join(map(str, dimension.choices))
            field(st.text_input, "Values, with commas between", value=text, changed=_with_values)
            return
        field(st.text_input, "From", value=f"{dimension.low:.12g}", changed=partial(with_end, end="low"))
        field(st.text_input, "To", value=f"{dimension.high:.12g}", changed=partial(with_end, end="high"))


def edit_ranges(workspace: Workspace) -> None:
    """Draw the hyperparameters to search and their ranges, for the model that the Search page has chosen."""
    task = questions.task_of(workspace)
    recipe = questions.searched_recipe(workspace)
    tunable = recipe.model.tunable(task)
    space = questions.searched_space(workspace)
    session.choice(
        st.multiselect,
        "Hyperparameters to search",
        {name: recipe.label_of(entry) for name, entry in tunable.items()},
        path=(task, "searched", recipe.name),
        value=[dimension.name for dimension in space],
    )
    for dimension in space:
        _edit(task, recipe, dimension)
