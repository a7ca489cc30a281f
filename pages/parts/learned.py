"""Show what a model learned: a linear one's coefficients and equation, and for any other its `shapes`."""

from functools import partial

import streamlit as st

from core.charts.coefficients import MOST_TERMS, coefficient_chart
from core.experiments.coefficients import wording
from core.experiments.coefficients.equation import equation_of
from core.experiments.coefficients.inquiry import QUICK_SECONDS, Inquiry, Learned
from core.experiments.coefficients.model import Coefficients
from core.experiments.compare.comparison import Comparison
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.experiment import Candidate
from core.notices import quoted
from core.reporting.documents.tables import safe_csv

from ..server.downloads import download
from ..widgets import display
from ..widgets.inputs import bound
from . import running, session, shapes

TITLE = "What it learned"

_UNPENALISED = "learned.unpenalised"  # in the session's state: it changes no result, so it belongs to the tab
_SMALL_TABLE = 40  # lines; a longer table scrolls


def _answer(inquiry: Inquiry) -> Learned | None:
    """Return the coefficients if they are ready. Otherwise start their fits, offer to, or show how far they are."""
    if learned := inquiry.answer:
        return learned
    desk = session.desk()
    job = desk.inquiring if desk.inquiring and desk.inquiring.inputs == inquiry.key else None
    if job is None and inquiry.cost().seconds <= QUICK_SECONDS:
        desk.inquire(inquiry)
        job = desk.inquiring
    if job and job.running:
        running.progress(job)
    elif job and job.result:
        return job.result
    elif job and job.error:
        st.markdown(job.error)
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Work out the coefficients", on_click=desk.inquire, args=(inquiry,))
            st.caption(inquiry.cost().describe())
    return None


def _chosen_fit(learned: Learned) -> Coefficients:
    """Offer the fit with no penalty, where the model is another one. Return the fit to show."""
    if learned.unpenalised is learned.scored:
        return learned.scored
    is_wanted = st.session_state.get(_UNPENALISED, False) and learned.unpenalised is not None
    bound(
        st.toggle,
        "Without the penalty, as in a statistics textbook",
        value=is_wanted,
        change=lambda wanted: st.session_state.update({_UNPENALISED: wanted}),
        disabled=learned.unpenalised is None,
        help=learned.obstacle or None,
    )
    return learned.unpenalised if is_wanted and learned.unpenalised else learned.scored


def _chart(inquiry: Inquiry, fit: Coefficients, level: float) -> None:
    if not (steadiness := fit.steadiness()):
        st.markdown("No coefficient could be estimated in two folds or more, so there is nothing to compare.")
        return
    st.markdown(steadiness)
    display.chart(coefficient_chart(fit, inquiry.origin.experiment.dataset, level), "coefficients")
    some = f" Only the {MOST_TERMS} largest effects are drawn." if fit.estimates[1:].size > MOST_TERMS else ""
    st.caption(wording.FOLDS + some)


def _table(inquiry: Inquiry, fit: Coefficients, level: float) -> None:
    table = fit.table(level)
    st.markdown(f"**{fit.title}** for {quoted(fit.outcome)}")
    (display.small_table if len(table) <= _SMALL_TABLE else display.table)(table)
    st.caption(wording.UNITS)
    name = inquiry.origin.experiment.dataset.source.named(f"{fit.title.lower().replace(' ', '-')}.csv")
    download("All digits (CSV)", partial(safe_csv, fit.frame(level).reset_index()), name)


def _equation(inquiry: Inquiry, fit: Coefficients, level: float) -> None:
    if (equation := equation_of(fit, inquiry.problem)) is None:
        st.markdown(wording.NO_EQUATION)
        return
    table = equation.table()
    is_short = len(table) <= _SMALL_TABLE
    st.code(equation.text(), None, height="content" if is_short else 400)
    st.markdown(f"{equation.how_to_read()} {equation.worked()}")
    (display.small_table if is_short else display.table)(table)


def _effects(inquiry: Inquiry, fit: Coefficients, level: float) -> None:
    shapes.draw(inquiry.origin, inquiry.candidate)


def what_it_learned(origin: Evaluation | Comparison, candidate: Candidate, level: float) -> None:
    """Draw what one of a result's models learned."""
    inquiry = Inquiry(origin, candidate)
    if inquiry.why_not:
        shapes.draw(origin, candidate)
    elif learned := _answer(inquiry):
        fit = _chosen_fit(learned)
        st.markdown(fit.about)
        display.show_notices(fit.notices)
        tabs = {"Fold by fold": _chart, "Table": _table, "Equation": _equation, "One column's effect": _effects}
        display.open_tab(tabs, "learned.tab", inquiry, fit, level)
