"""The closer looks at a finished search."""

import streamlit as st

from core.charts import search as charts
from core.experiments import insights
from core.experiments.search import Search, Trial
from core.inference.curves import Curve
from core.notices import quoted
from core.reporting.script import search_script
from core.search.strategies import STRATEGIES

from . import display, jobs, results
from .code import show_code
from .data import current_table, derived
from .model import simplest_of, tuned_key
from .state import remembered, workspace


def carry_button(label: str, search: Search, trial: Trial, disabled: bool) -> None:
    if st.button(label, icon=":material/arrow_forward:", disabled=disabled):
        workspace().settings.update(
            {"model": tuned_key(search, trial), "seed": search.settings.seed, "compare.now": True}
        )
        st.switch_page("pages/compare.py")


def history_label(index: int) -> str:
    search = results.searches()[index]
    return f"{index + 1}: {search.learner.model.label}, {STRATEGIES[search.settings.strategy].label.lower()}"


def pick_axis(search: Search, label: str, position: int) -> str:
    names = [dimension.name for dimension in search.space]
    return str(
        remembered(
            st.selectbox,
            label,
            names,
            key=f"search.{label}",
            default=names[position],
            format_func=lambda name: insights.label_of(search, name),
        )
    )


def progress_tab(search: Search, overlaid: list[int]) -> None:
    earlier = [(history_label(index), results.searches()[index]) for index in overlaid]
    display.chart(charts.best_so_far(search, earlier), "best-so-far")


def each_tab(search: Search) -> None:
    for dimension, column in zip(search.space, st.columns(2) * len(search.space)):
        with column:
            display.chart(charts.score_against(search, dimension.name), f"score-{dimension.name}")


def mattered_tab(search: Search) -> None:
    figures = {"Every trial as a line; drag along an axis to filter": charts.parallel_coordinates(search)}
    if shares := derived("importances", search, lambda: insights.importances(search)):
        st.markdown(
            f"**{insights.label_of(search, max(shares, key=shares.__getitem__))}** mattered most within these ranges."
        )
        figures["Importance, by a forest fitted to the trials"] = charts.importance_bars(search, shares)
    display.titled_charts(figures)


def simplest_tab(search: Search, stale: bool) -> None:
    if simple := simplest_of(search):
        st.markdown(
            f"**Occam's razor:** {quoted(insights.describe_params(simple))} is the simplest candidate within one "
            f"standard error of the winner. It scores {search.judge.metric.format(simple.score)}."
        )
        carry_button("Use the simplest in Compare", search, simple, stale)
    else:
        st.markdown("**Occam's razor:** no simpler candidate comes within one standard error of the winner.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = pick_axis(search, "Validation curve along", 0)
        inputs = f"{results.number_of(search)} {name}"
        if st.button("Draw the curve", help="Moves this hyperparameter and holds the others at the winner's values."):
            jobs.start(
                "validation",
                "Drawing the validation curve",
                lambda runner: insights.validation(search, name, runner),
                inputs,
            )
    job = jobs.follow("validation")
    if job and job.inputs == inputs and isinstance(job.result, Curve):
        display.chart(charts.validation_chart(search, name, job.result), "validation")


def table_tab(search: Search) -> None:
    metric = search.judge.metric
    formats = {dimension.name: "%.4g" for dimension in search.space if not dimension.choices}
    formats[metric.label] = "percent" if metric.percent else "%.5g"
    columns = {name: st.column_config.NumberColumn(format=pattern) for name, pattern in formats.items()}
    display.table(insights.trial_table(search), column_config=columns)


def code_tab(search: Search, stale: bool) -> None:
    if stale:
        st.markdown("This search ran on other data. Run it again to get its code.")
    else:
        show_code(search_script(current_table(), search, source=workspace().source), "search.py")


def show_tabs(search: Search, stale: bool, overlaid: list[int]) -> None:
    tabs = {
        "Best so far": lambda: progress_tab(search, overlaid),
        "Each hyperparameter": lambda: each_tab(search),
        "What mattered": lambda: mattered_tab(search),
        "Simplest and overfitting": lambda: simplest_tab(search, stale),
        "Table": lambda: table_tab(search),
        "Show the code": lambda: code_tab(search, stale),
    }
    display.open_tab(tabs, "search.tab")
