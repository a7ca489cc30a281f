"""This section forecasts the rows for a narrower interval, and for telling two models apart."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from core.experiments import outlooks
from core.experiments.evaluate.assessment import Assessment
from core.experiments.rows_needed import Forecast, Outlook
from core.notices import InputError

from ..widgets import display
from ..widgets.inputs import bound, look_at

TITLE = "How many rows do I need?"
_POWERS = {0.8: "80%", 0.9: "90%", 0.95: "95%"}


def _amount(outlook: Outlook, label: str, placeholder: str) -> float | None:
    """Ask for a width or a difference. It changes no result, so it belongs to the tab and not to the workspace."""
    metric = outlook.scorer.metric
    typed = st.session_state.setdefault("rows.typed", {})
    key = (label, metric.name, outlook.table.spec.target)
    bound(
        st.number_input,
        f"{label}, in points" if metric.percent else label,
        value=typed.get(key),
        change=lambda new: typed.update({key: new}),
        placeholder=placeholder,
        format="%g",
        step=1.0 if metric.percent else outlook.usual_width / 10,
        width=260,
    )
    return None if typed.get(key) is None else typed[key] * outlook.unit


def _say(forecast: Callable[[], Forecast]) -> None:
    try:
        st.markdown(forecast().text)
    except InputError as refusal:
        display.error(str(refusal))


def _forecasts(outlook: Outlook) -> None:
    width = _amount(outlook, "Full width of the interval", f"{outlook.usual_width / outlook.unit:g}")
    _say(partial(outlook.for_width, width))
    if outlook.leads:
        with st.container(horizontal=True):
            rival = look_at("Tell it from", {name: name for name in outlook.leads}, "rows.rival", width=260)
            difference = _amount(outlook, "True difference", "As observed")
            power = look_at("Power", _POWERS, "rows.power", width=120, help="The chance that the test finds it.")
        _say(partial(outlook.for_difference, rival, difference, power))
    st.caption(outlook.assumptions)


def draw(models: Mapping[str, Outlook]) -> None:
    """Draw the forecasts for one of these models and, for a risk model, whether it has events enough."""
    names = {name: name for name in models}
    outlook = models[look_at("Forecast for", names, "rows.model", width=260) if len(names) > 1 else next(iter(names))]
    if outlook.refusal:
        st.markdown(outlook.refusal)
    else:
        _forecasts(outlook)
    if risk := outlook.risk_model:
        st.markdown(f"**Enough events to fit a risk model?** {risk.paragraph()}")
        display.small_table(risk.table_of_criteria())


def how_many_rows(assessment: Assessment) -> None:
    """Draw the forecasts for the one model of an evaluation."""
    draw({"": outlooks.of_assessment(assessment)})


def section(models: Callable[[], Mapping[str, Outlook]], key: str) -> None:
    """Draw the forecasts in a closed section, which computes nothing until it is opened."""
    if (opened := st.expander(TITLE, key=key, on_change="rerun")).open and (found := models()):
        with opened:
            draw(found)
