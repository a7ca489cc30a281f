"""The Compare page shows holdout, k-fold and the bootstrap side by side, under one number to report."""

from typing import Any

import streamlit as st

from core import limits
from core.charts.evaluation import distribution, fold_scores, interval_bars
from core.experiments import headlines
from core.experiments.evaluate import summary
from core.experiments.evaluate.assessment import Assessment, assess
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.tune.honest import estimate_for
from core.experiments.tune.tuned import TunedCandidate
from core.inference.estimate import Estimate
from core.inference.methods import METHODS
from core.inference.scorer import HOLDOUT_INTERVALS, KFOLD_INTERVALS
from core.notices import Notice, counted
from core.reporting.scripts.script import evaluation_script
from core.resampling.sites import has_few_sites
from core.workspace import questions
from core.workspace.actions import Choose
from core.workspace.value import Workspace
from pages.parts import choosing, doubts, learned, rows_needed, running, session, sites, stage
from pages.parts.code import show_code
from pages.parts.presenting import present_switch
from pages.parts.second import second_table_widgets
from pages.widgets import display
from pages.widgets.inputs import bound, look_at


def model_widgets(workspace: Workspace) -> None:
    """Draw the choice of a model: one with editable parameters, or one that a search found."""
    task = questions.task_of(workspace)
    labels, picks = choosing.model_options(questions.offered_models(workspace))
    bound(
        st.selectbox,
        "Model",
        labels,
        value=choosing.option_of(questions.evaluated_pick(workspace)),
        change=lambda option: session.act(Choose((task, "model"), picks[option], "Model")),
        key="compare.model",
    )
    candidate = questions.evaluated_model(workspace)
    if candidate.is_tuned:
        st.caption(candidate.in_markdown(candidate.describe()))
    else:
        choosing.about(candidate.recipe, workspace.choices)
    display.show_notices(questions.waiting_picks(workspace, (workspace.choices.of(task).model,)))
    if not candidate.is_tuned:
        choosing.parameters(candidate.recipe, task, "params")


def split_widgets(workspace: Workspace) -> None:
    """Draw the seed, and the settings of the splits that have no place in the three columns."""
    problem = workspace.table.dataset.problem
    splits = workspace.choices.splits

    def setting(widget: Any, label: str, name: str, *bounds: float, **options: Any) -> None:
        session.choice(widget, label, *bounds, path=("splits", name), **{"value": getattr(splits, name)} | options)

    choosing.seed(workspace.choices)
    setting(st.number_input, "Holdout repeats", "holdout_repeats", 2, limits.REPEATS)
    setting(st.number_input, "K-fold repeats", "kfold_repeats", 1, limits.REPEATS)
    setting(st.checkbox, "Stratify by class", "stratify", disabled=not problem.classes)
    setting(st.checkbox, "Shuffle", "shuffle", help="Off: the holdout and k-fold cut the rows in file order.")


def sidebar(workspace: Workspace, asked: Evaluation | None) -> None:
    """Draw the controls that decide the next run, and how any run is read."""
    choices = workspace.choices
    with st.container():
        model_widgets(workspace)
    choosing.metric(choices, questions.task_of(workspace))
    choosing.class_weights(choices, questions.task_of(workspace))
    choosing.level(choices)
    second_table_widgets(workspace.table)
    with st.expander("Methods"):
        usual = asked.experiment.design.methods if asked else ()
        labels = {name: method.on(workspace.table.dataset.problem).label for name, method in METHODS.items()}
        shown = list(usual if choices.methods is None else choices.methods)
        session.choice(st.multiselect, "Methods", labels, path=("methods",), value=shown)
        st.button(
            "Let Foldwise choose",
            help="Holdout, k-fold and the bootstrap, and their variants as far as they are quick enough.",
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
    running.history_picker(workspace, workspace.shown(Evaluation))


def read(workspace: Workspace, evaluation: Evaluation) -> Assessment:
    """Assess an evaluation on the chosen metric and intervals."""
    return assess(evaluation, workspace.choices.view(evaluation.experiment.problem.task))


def honest_estimate(assessment: Assessment) -> Estimate | None:
    """Return the search's estimate for a tuned model, if that is on the metric in view, and otherwise None."""
    candidate = assessment.evaluation.candidate
    if not isinstance(candidate, TunedCandidate) or candidate.search.scorer.metric != assessment.metric:
        return None
    return estimate_for(candidate.search, candidate.trial, assessment.view.level)


def lead(assessment: Assessment, warnings: int = 0) -> None:
    """Draw the number to report, which no shuffle changes."""
    candidate = assessment.evaluation.candidate
    name = candidate.in_markdown(candidate.describe())
    level = assessment.view.level
    below = f":orange[:material/warning: {counted(warnings, 'warning')} below.]" if warnings else ""
    if isinstance(candidate, TunedCandidate):
        search = candidate.search
        remark = f"{name}. This number allows for the tuning; those below do not, and tend to be optimistic."
        if honest_estimate(assessment) is None:
            remark += f" For one in {assessment.metric.label}, search by that metric."
        display.headline(estimate_for(search, candidate.trial, level), search.scorer, level, remark, below)
    elif assessment.leading_sites:
        sites.headline(assessment.leading_sites, name, below)
    elif (best := assessment.recommended) and best.defined:
        skill = headlines.against_no_skill(best, assessment.scorer)
        display.headline(best, assessment.scorer, level, f"{name}, by {headlines.origin(best)}.", skill, below)
    else:
        st.container(border=True).markdown(f"**No number to report.** {name}. {summary.why_no_number(assessment)}")
    if external := summary.on_second_table(assessment):
        st.markdown(external)


def live(evaluation: Evaluation) -> None:
    """Draw the methods of a running evaluation that have finished so far."""
    workspace = session.desk().workspace
    assessment = read(workspace, evaluation)
    if assessment.leading_sites:
        lead(assessment)
        sites.forest(assessment.leading_sites)
    elif evaluation.candidate.is_tuned or not has_few_sites(assessment.scorer.problem):
        if assessment.recommended or evaluation.candidate.is_tuned:
            lead(assessment)
        stage.draw(workspace, evaluation, "Still running…")


def split_scores(assessment: Assessment) -> None:
    """Draw the scores behind the estimates: by fold, and as a distribution."""
    kinds = (
        ("folds", "Score in each fold", fold_scores, "kfold"),
        ("distribution", "Scores over many splits", distribution, "bootstrap-oob"),
    )
    for column, (kind, title, draw, usual) in zip(st.columns(2), kinds):
        if estimates := {estimate.method: estimate for estimate in summary.charted(assessment, kind)}:
            with column:
                labels = {name: estimate.label for name, estimate in estimates.items()}
                estimate = estimates[look_at(f"**{title}**", labels, f"shown.{kind}", usual)]
                dataset, model = assessment.evaluation.experiment.dataset, assessment.evaluation.candidate.describe()
                display.chart(draw(estimate, assessment.scorer), kind, dataset, model)
                st.caption(f"Splitter: {estimate.plans[0].splitter}.")
    if charted := summary.charted(assessment, "folds") + summary.charted(assessment, "distribution"):
        display.small_table(summary.score_summary(charted, assessment.metric))
        st.caption("The spread of the splits' scores is not a confidence interval: the splits share their rows.")


def all_methods(assessment: Assessment) -> None:
    """Draw every variant of the methods under its family, and say why they differ."""
    sites.pooling_warning(assessment)
    display.chart(interval_bars(assessment, honest_estimate(assessment)), "intervals")
    st.caption(
        "Point at a dot for the method's name in the papers, and its formula. A dotted interval is not to be trusted."
    )
    display.bullets(summary.why_they_differ(assessment))


def numbers(assessment: Assessment) -> None:
    """Draw the table of all estimates under their names in the papers, and say what each one estimates."""
    sites.pooling_warning(assessment)
    display.small_table(summary.estimate_table(assessment).iloc[:, : summary.FIGURE_COLUMNS])
    display.bullets(summary.meanings(assessment))


def what_it_learned(assessment: Assessment) -> None:
    """Draw what the model learned."""
    learned.what_it_learned(assessment.evaluation, assessment.evaluation.candidate, assessment.view.level)


def code(assessment: Assessment) -> None:
    """Show a script that prints the same scores."""
    show_code(assessment.evaluation.datasets, assessment, lambda: evaluation_script(assessment), "compare.py")


def details(assessment: Assessment) -> None:
    """Draw the sections under the picture. Each is one click away, and is computed only when it is open."""
    sections = {
        "All methods, and why they differ": all_methods,
        "Scores split by split": split_scores,
        "All numbers, and what each estimates": numbers,
        learned.TITLE: what_it_learned,
        rows_needed.TITLE: rows_needed.how_many_rows,
        "Show the code": code,
    }
    if assessment.by_site and not assessment.leading_sites:
        sections = {"Site by site": sites.site_scores, **sections}
    for title, draw in sections.items():
        if (section := st.expander(title, key=f"compare.{draw.__name__}", on_change="rerun")).open:
            with section:
                draw(assessment)


def invitation(asked: Evaluation | None) -> None:
    """Invite a first run, in the place of the number to report."""
    if asked:
        with st.container(border=True, gap=None, key="headline"):
            st.subheader("Three ways to test a model on rows it has not seen", anchor=False)
            st.markdown("Each line is one split of your table, and each cell a row. **Run comparison** scores them.")


def notices_of(assessment: Assessment) -> list[Notice]:
    """Return the notices that stand under the picture."""
    own = assessment.notices_beside_sites if assessment.leading_sites else assessment.notices_at_any_level
    return [*own, *assessment.evaluation.experiment.dataset.quiet_doubts]


def first_screen(workspace: Workspace) -> Assessment | None:
    """Draw the title, the number to report and the three columns. Return the result that they show, if any."""
    bar = session.title_bar("Compare methods")
    with bar:
        present_switch()
    session.require_dataset(workspace)
    with st.container():
        asked = running.run_button(bar, "Run comparison", workspace, questions.evaluation)
    with st.sidebar:
        sidebar(workspace, asked)
    with st.container(gap="xxsmall"):
        shown = running.result_frame(workspace, Evaluation, asked, live)
        is_idle = Evaluation.kind not in session.desk().jobs
        assessment = read(workspace, shown) if shown else None
        if assessment:
            lead(assessment, sum(notice.serious for notice in notices_of(assessment)))
            doubts.beside(workspace, assessment.evaluation, assessment.metric, questions.evaluation)
        elif is_idle:
            invitation(asked)
    if assessment and assessment.leading_sites:
        sites.forest(assessment.leading_sites)
    elif assessment and (own := assessment.leading_splits):
        dataset, model = assessment.evaluation.experiment.dataset, assessment.evaluation.candidate.describe()
        display.chart(fold_scores(own, assessment.scorer), "own-splits", dataset, model)
    elif shown:
        stage.play(shown)
    elif is_idle:
        with st.container():
            stage.draw(workspace, asked, "Not run yet")
    return assessment


def page() -> None:
    """Draw the Compare page from top to bottom."""
    workspace = session.draw()
    stage.styles()
    with st.container(key="first_screen", gap="xxsmall"):
        assessment = first_screen(workspace)
    if assessment:
        display.show_notices(notices_of(assessment))
        details(assessment)


page()
