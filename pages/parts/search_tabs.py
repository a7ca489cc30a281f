"""These tabs take the closer looks at a finished search."""

import streamlit as st

from core.charts import search as charts
from core.experiments import headlines
from core.experiments.follow_ups.curves import ValidationCurve
from core.experiments.tune import insights
from core.experiments.tune.honest import estimate_for
from core.experiments.tune.search import Search, Trial
from core.notices import quoted
from core.reporting.scripts.script import search_script
from core.workspace import questions
from core.workspace.actions import Choose
from core.workspace.history import is_about
from core.workspace.value import Workspace

from ..widgets import display
from ..widgets.inputs import look_at
from . import running, session
from .code import show_code


def _carry(choose: Choose) -> None:
    session.act(choose)
    session.run(questions.evaluation, "compare")


def carry_button(label: str, workspace: Workspace, search: Search, trial: Trial) -> None:
    """Draw a button that makes a trial the Compare page's model, and runs it there."""
    choose = Choose((search.rows.task, "model"), questions.pick_of(search, trial), "Model")
    is_in_use = is_about(search, workspace.dataset)
    st.button(label, icon=":material/arrow_forward:", disabled=not is_in_use, on_click=_carry, args=(choose,))


def pick_axis(search: Search, label: str, position: int) -> str:
    """Let the user pick one of the search's hyperparameters for an axis, and return its name."""
    labels = {dimension.name: insights.label_of(search, dimension.name) for dimension in search.space}
    return str(look_at(label, labels, f"search.{label}", list(labels)[position]))


def _each_hyperparameter(search: Search) -> None:
    for dimension, column in zip(search.space, st.columns(2) * len(search.space)):
        with column:
            display.chart(charts.score_against(search, dimension.name), f"score-{dimension.name}")


def _what_mattered(search: Search) -> None:
    figures = {"Every trial as a line; drag along an axis to filter": charts.parallel_coordinates(search)}
    if shares := session.desk().derived("importances", search, lambda: insights.importances(search)):
        most = insights.label_of(search, max(shares, key=shares.__getitem__))
        st.markdown(f"**{search.recipe.in_markdown(most)}** mattered most within these ranges.")
        figures["Importance, by a forest fitted to the trials"] = charts.importance_bars(search, shares)
    display.titled_charts(figures)


def _simplest(workspace: Workspace, search: Search) -> None:
    if simple := questions.simplest_trial(search):
        st.markdown(
            f"**Occam's razor:** {quoted(insights.describe_params(simple))} is the simplest candidate within one "
            f"standard error of the winner. It scores {search.scorer.metric.format(simple.score)}."
        )
        level = workspace.choices.level
        estimate = estimate_for(search, simple.number, level)
        st.caption(f"If you use it, report: {headlines.headline(estimate, search.scorer, level)}. {estimate.caveat}")
        carry_button("Use the simplest in Compare", workspace, search, simple)
    else:
        st.markdown("**Occam's razor:** no simpler candidate comes within one standard error of the winner.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = pick_axis(search, "Validation curve along", 0)
        st.button(
            "Draw the curve",
            help="Moves this hyperparameter and holds the others at the winner's values.",
            on_click=session.run,
            args=(lambda seen: ValidationCurve.ask(seen.on_screen(Search), name),),
        )
    if not running.follow(workspace, ValidationCurve):
        drawn = workspace.history.answering(ValidationCurve.ask(search, name))
        running.show_ending(drawn, None)
        if drawn and drawn.curve:
            display.chart(charts.validation_chart(search, name, drawn.curve), "validation")


def _table(search: Search) -> None:
    metric = search.scorer.metric
    formats = {dimension.name: "%.4g" for dimension in search.space if not dimension.choices}
    formats[metric.label] = "percent" if metric.percent else "%.5g"
    columns = {name: st.column_config.NumberColumn(format=pattern) for name, pattern in formats.items()}
    display.table(insights.trial_table(search), column_config=columns)


def show_tabs(workspace: Workspace, search: Search, overlaid: list[Search]) -> None:
    """Draw the tabs below the winner and the map of trials."""
    earlier = [(other.title, other) for other in overlaid]
    tabs = {
        "Best so far": lambda: display.chart(charts.best_so_far(search, earlier), "best-so-far"),
        "Each hyperparameter": lambda: _each_hyperparameter(search),
        "What mattered": lambda: _what_mattered(search),
        "Simplest and overfitting": lambda: _simplest(workspace, search),
        "Table": lambda: _table(search),
        "Show the code": lambda: show_code(search.datasets, search, lambda: search_script(search), "search.py"),
    }
    display.open_tab(tabs, "search.tab")
