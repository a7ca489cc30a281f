"""The editor of a search's hyperparameters, ranges and scales."""

import streamlit as st

from core.learning.hyperparameters import SCALES, Dimension, Hyperparameter
from core.learning.models import Model
from core.learning.recipe import show
from core.search.space import Space, default_space, parse_value

from .state import remembered, workspace


def _key(model: Model, task: str) -> str:
    return f"space.{model.name}.{task}"


def set_space(model: Model, task: str, space: Space) -> None:
    settings, key = workspace().settings, _key(model, task)
    settings[key] = [dimension.name for dimension in space]
    for dimension in space:
        fields: dict[str, object] = {"scale": dimension.scale, "low": show(dimension.low), "high": show(dimension.high)}
        if dimension.choices:
            fields = {
                "scale": "choice",
                "choices": list(dimension.choices),
                "values": ", ".join(map(show, dimension.choices)),
            }
        settings.update({f"{key}.{dimension.name}.{field}": value for field, value in fields.items()})


def _edit(entry: Hyperparameter, key: str) -> Dimension:
    usual, name = entry.usual, entry.name
    about, inputs = st.columns([2, 3], vertical_alignment="center")
    about.markdown(f"**{entry.label}** `{name}`  \n:small[{entry.explanation}]")
    with inputs, st.container(horizontal=True):
        if usual.choices:
            chosen = remembered(
                st.multiselect, "Choices", usual.choices, key=f"{key}.choices", default=list(usual.choices)
            )
            return Dimension(name, "choice", choices=tuple(chosen))
        scales = [scale for scale in SCALES if scale == "choice" or scale.endswith("integer") == usual.is_whole]
        scale = remembered(st.selectbox, "Scale", scales, key=f"{key}.scale", default=usual.scale)
        if scale == "choice":
            ends = f"{show(usual.low)}, {show(usual.high)}"
            text = remembered(st.text_input, "Values, with commas between", key=f"{key}.values", default=ends)
            return Dimension(
                name, scale, choices=tuple(dict.fromkeys(parse_value(part) for part in text.split(",") if part.strip()))
            )
        low = remembered(st.text_input, "From", key=f"{key}.low", default=show(usual.low))
        high = remembered(st.text_input, "To", key=f"{key}.high", default=show(usual.high))
        return Dimension(name, scale, parse_value(low), parse_value(high))  # type: ignore[arg-type]  # check_space judges them


def edit_space(model: Model, task: str) -> Space:
    tunable, key = model.tunable(task), _key(model, task)
    usual = [dimension.name for dimension in default_space(model, task)]
    names = remembered(
        st.multiselect,
        "Hyperparameters to search",
        tunable,
        key=key,
        default=usual,
        format_func=lambda name: tunable[name].label,
    )
    return tuple(_edit(tunable[name], f"{key}.{name}") for name in names)
