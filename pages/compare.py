"""Compare: one model under every resampling method, with one number to report."""

from typing import Any

import streamlit as st

from core import limits
from core.charts.comparison import distribution, fold_scores, interval_bars
from core.experiments import summary
from core.experiments.comparison import Comparison
from core.experiments.defaults import advice_on_k
from core.experiments.evaluation import Evaluation
from core.inference.methods import METHODS
from core.inference.scorer import HOLDOUT_INTERVALS, KFOLD_INTERVALS
from core.reporting.script import comparison_script
from core.workspace import questions
from core.workspace.actions import Choose
from core.workspace.value import Workspace
from pages.parts import choosing, running, session
from pages.parts.code import show_code
from pages.parts.second import second_table_widgets
from pages.widgets import display
from pages.widgets.inputs import bound, look_at


def model_widgets(workspace: Workspace) -> None:
    """A model with editable parameters, or what a search found."""
    task = questions.task_of(workspace)
    labels, picks = choosing.model_options(questions.offered_models(workspace))
    bound(
        st.selectbox,
        "Model",
        labels,
        value=choosing.option_of(questions.compared_pick(workspace)),
        change=lambda option: session.act(Choose((task, "model"), picks[option], "Model")),
        key="compare.model",
    )
    candidate = questions.compared_model(workspace)
    if candidate.search:
        st.caption(candidate.in_markdown(candidate.describe()))
    else:
        choosing.about(candidate.recipe, workspace.choices)
    display.show_notices(questions.waiting_picks(workspace, (workspace.choices.of(task).model,)))
    if not candidate.search:
        choosing.parameters(candidate.recipe, task, "params")


def split_widgets(workspace: Workspace) -> None:
    """The seed, and how many splits each method makes."""
    problem = workspace.table.dataset.problem
    splits = workspace.choices.splits

    def setting(widget: Any, label: str, name: str, *bounds: float, **options: Any) -> None:
        session.choice(widget, label, *bounds, path=("splits", name), **{"value": getattr(splits, name)} | options)

    choosing.seed(workspace.choices)
    setting(st.number_input, "Folds (k)", "k", 2, limits.ROWS, value=splits.folds(problem), help=advice_on_k(problem))
    setting(st.slider, "Test share of the holdouts", "test_share", 0.05, 0.5, step=0.05, format="percent")
    setting(st.number_input, "Holdout repeats", "holdout_repeats", 2, limits.REPEATS)
    setting(st.number_input, "K-fold repeats", "kfold_repeats", 1, limits.REPEATS)
    setting(st.number_input, "Bootstrap rounds", "rounds", 2, limits.ROUNDS)
    setting(st.checkbox, "Stratify by class", "stratify", disabled=not problem.classes)
    setting(st.checkbox, "Shuffle", "shuffle", help="Off: the holdout and k-fold cut the rows in file order.")


def sidebar(workspace: Workspace, asked: Comparison | None) -> None:
    """All that decides the next run, and how any run is read."""
    choices = workspace.choices
    with st.container():
        model_widgets(workspace)
    choosing.metric(choices, questions.task_of(workspace))
    choosing.level(choices)
    second_table_widgets(workspace.table)
    with st.expander("Methods"):
        usual = asked.experiment.design.methods if asked else ()
        labels = {name: method.label for name, method in METHODS.items()}
        shown = list(usual if choices.methods is None else choices.methods)
        session.choice(st.multiselect, "Methods", labels, path=("methods",), value=shown)
        st.button(
            "Let Foldwise choose",
            help="The classroom methods that suit the data, as far as they are quick enough.",
            disabled=choices.methods is None,
            on_click=session.act,
            args=(Choose(("methods",), None, "Methods"),),
        )
    with st.expander("Splits"):
        split_widgets(workspace)
    with st.expander("Intervals"):
        session.choice(
            st.radio, "Holdout", HOLDOUT_INTERVALS, path=("holdout_interval",), value=choices.holdout_interval
        )
        session.choice(st.radio, "K-fold", KFOLD_INTERVALS, path=("kfold_interval",), value=choices.kfold_interval)
    running.history_picker(workspace, workspace.shown(Comparison), describe)


def describe(comparison: Comparison) -> str:
    """For a list of comparisons."""
    experiment = comparison.experiment
    return f"{comparison.candidate.name}, seed {experiment.seed}, {experiment.dataset.source.name}"


def read(workspace: Workspace, comparison: Comparison) -> Evaluation:
    """On the chosen metric and intervals."""
    return comparison.read(workspace.choices.view(comparison.experiment.problem.task))


def lead(evaluation: Evaluation) -> None:
    """The number to report, and every method's bar."""
    candidate = evaluation.comparison.candidate
    name = candidate.in_markdown(candidate.describe())
    level = evaluation.view.level
    honest = None
    if search := candidate.search:
        remark = (
            f"**{name},** so the methods below tend to be optimistic; they leave out the sealed test "
            "set. This number comes from the search and allows for the tuning."
        )
        found = search.honest_estimates(level)[0]
        if search.scorer.metric == evaluation.metric:
            honest = found
        else:
            remark += f" For such a number in {evaluation.metric.label}, search by that metric."
        display.headline(found, search.scorer.metric, level, remark)
    elif best := evaluation.recommended:
        remark = f"**{name}.** {summary.against_no_skill(best, evaluation.scorer)}"
        display.headline(best, evaluation.metric, level, remark)
    else:
        st.markdown(f"**{name}.** The method that gives the number to report has not finished.")
    if external := summary.on_second_table(evaluation):
        st.markdown(external)
    if evaluation.estimates or evaluation.recommended:
        display.chart(interval_bars(evaluation, honest), "intervals")


def live(comparison: Comparison) -> None:
    """The methods that have finished so far."""
    lead(read(session.desk().workspace, comparison))


def split_scores(evaluation: Evaluation) -> None:
    """The scores behind the estimates: by fold, and as a distribution."""
    kinds = (
        ("folds", "Score in each fold", fold_scores, "kfold"),
        ("distribution", "Scores over many splits", distribution, "bootstrap-oob"),
    )
    for column, (kind, title, draw, usual) in zip(st.columns(2), kinds):
        if estimates := {estimate.method: estimate for estimate in summary.charted(evaluation, kind)}:
            with column:
                labels = {name: estimate.label for name, estimate in estimates.items()}
                estimate = estimates[look_at(f"**{title}**", labels, f"shown.{kind}", usual)]
                display.chart(draw(estimate, evaluation.scorer), kind)
                st.caption(f"Splitter: {estimate.plans[0].splitter}.")
    if charted := summary.charted(evaluation, "folds") + summary.charted(evaluation, "distribution"):
        display.small_table(summary.score_summary(charted, evaluation.metric))
        st.caption("The spread of the splits' scores is not a confidence interval: the splits share their rows.")


def details(evaluation: Evaluation) -> None:
    """All below the chart."""
    display.show_notices(evaluation.own_notices)
    with st.expander("What each method does, and what to beware of", icon=":material/help:"):
        display.bullets(summary.meanings(evaluation))
        st.caption("The Lessons menu shows the holdout, k-fold, the bootstrap and intervals step by step.")
    if sentences := summary.why_they_differ(evaluation):
        st.subheader("Why the methods differ", anchor=False)
        display.bullets(sentences)
    st.caption(advice_on_k(evaluation.scorer.problem))
    split_scores(evaluation)
    st.subheader("All estimates", anchor=False)
    display.small_table(summary.estimate_table(evaluation).iloc[:, : summary.FIGURE_COLUMNS])
    if conditions := summary.holdout_conditions(evaluation):
        marks = [f":green[✓] {text}" if holds else f":red[✗] {text} fails" for text, holds in conditions]
        needs = "The holdout's normal approximation (under **Intervals**) needs, for m test rows and a score p:"
        st.caption(f"{needs} {' · '.join(marks)}")
    with (code := st.expander("Show the code", icon=":material/code:", key="compare.code", on_change="rerun")):
        if code.open:
            show_code(evaluation.comparison.datasets, evaluation, lambda: comparison_script(evaluation), "compare.py")


def introduction(asked: Comparison) -> None:
    """What the button will do."""
    st.markdown("**Run comparison** scores the model by each of these methods, and recommends one number to report.")
    methods = (METHODS[name] for name in asked.experiment.design.methods)
    display.bullets([f"**{method.label}.** {method.explanation}" for method in methods])
    display.show_notices(asked.read().absences)


def page() -> None:
    """From top to bottom."""
    workspace = session.draw()
    bar = session.title_bar("Compare methods")
    session.require_dataset(workspace)
    with st.container():
        asked = running.run_button(bar, "Run comparison", workspace, questions.comparison)
    with st.sidebar:
        sidebar(workspace, asked)
    if shown := running.result_frame(workspace, Comparison, asked, live):
        lead(read(workspace, shown))
        details(read(workspace, shown))
    elif asked and Comparison.kind not in session.desk().jobs:
        introduction(asked)


page()
