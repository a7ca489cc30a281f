"""The Truth lab shows which method was right, on a population whose truth is known."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from core import limits
from core.charts import truth
from core.data.spec import CLASSIFICATION, TASKS
from core.notices import InputError
from core.resampling.plan import unit_noun
from core.studies import populations
from core.studies.designs import DESIGNS, METHOD_NAMES, Design, method_arm
from core.studies.findings import Findings
from core.studies.result import StudyResult, side_by_side
from core.studies.study import FEWEST_SAMPLES
from core.studies.verdicts import explain_judgements
from core.workspace import questions
from core.workspace.actions import Choose
from core.workspace.offered import offered_recipes
from core.workspace.value import Workspace
from pages.parts import choosing, running, session
from pages.widgets import display
from pages.widgets.inputs import bound, look_at

HEAVY_TAIL_DF = 3


def generator_widgets(generator: populations.Synthetic, design: Design) -> None:
    """Draw the controls that say what the synthetic population is like."""

    def setting(widget: Any, label: str, name: str, *args: Any, **options: Any) -> None:
        session.choice(
            widget, label, *args, path=("study", "generator", name), value=getattr(generator, name), **options
        )

    def choose_tails(heavy: bool) -> None:
        session.act(Choose(("study", "generator", "tail_df"), HEAVY_TAIL_DF if heavy else None, "Heavy tails"))

    if not design.task:
        setting(st.selectbox, "Task", "task", {task: task.capitalize() for task in TASKS})
    with st.expander("Generator"):
        help_text = "The share of variance that is noise. At 100% there is nothing to learn."
        setting(st.slider, "Noise", "noise", 0.05, 1.0, step=0.05, format="percent", help=help_text)
        setting(st.slider, "Features", "features", 1, populations.MOST_FEATURES)
        if generator.task == CLASSIFICATION:
            setting(st.slider, "Positive class", "positive_share", 0.05, 0.5, step=0.05, format="percent")
        help_text = "Rows of one group resemble each other, like one patient's visits. 1 makes all rows independent."
        setting(st.slider, "Rows in a group", "group_rows", 1, 10, help=help_text)
        help_text = f"Noise from Student's t with {HEAVY_TAIL_DF} degrees of freedom."
        bound(st.checkbox, "Heavy tails", value=bool(generator.tail_df), change=choose_tails, help=help_text)


def sample_widgets(workspace: Workspace, design: Design) -> None:
    """Draw the controls for the population, and for how many samples of what size are taken from it."""
    chosen = workspace.choices.study
    bound(
        st.segmented_control,
        "Population",
        ("Synthetic", "My table"),
        value="My table" if chosen.own_table else "Synthetic",
        change=lambda source: session.act(Choose(("study", "own_table"), source == "My table", "Population")),
        required=True,
    )
    if chosen.own_table:
        st.caption(workspace.table.dataset.describe())
        noun = unit_noun(workspace.table.dataset.problem)
    else:
        generator_widgets(questions.studied_generator(workspace), design)
        noun = "rows" if chosen.generator.group_rows == 1 else "groups"
    if not design.size:
        label = f"{noun.capitalize()} in a sample"
        size = questions.studied_size(workspace)
        session.choice(st.number_input, label, populations.SMALLEST_SAMPLE, path=("study", "size"), value=size, step=10)
    samples = chosen.samples.get(design.name, design.samples)
    path = ("study", "samples", design.name)
    session.choice(st.number_input, "Samples", FEWEST_SAMPLES, limits.SAMPLES, path=path, value=samples, step=25)


def sidebar(workspace: Workspace, design: Design) -> None:
    """Draw the controls for all that the study's design leaves to the user."""
    choices = workspace.choices
    sample_widgets(workspace, design)
    task = questions.studied_task(workspace)
    recipe = questions.studied_recipe(workspace)
    models = {name: each.model.label for name, each in offered_recipes(workspace, task).items()}
    session.choice(st.selectbox, "Model", models, path=(task, "studied_models", design.name), value=recipe.name)
    with st.container():
        choosing.about(recipe, choices)
    choosing.parameters(recipe, task, "studied_params")
    if not design.metric:
        choosing.metric(choices, task)
    if not design.arms:
        with st.expander("Methods"):
            labels = {name: method_arm(name).label for name in METHOD_NAMES}
            session.choice(
                st.multiselect, "Methods", labels, path=("study", "methods"), value=list(choices.study.methods)
            )
    with st.expander("More settings"):
        choosing.seed(choices)
        choosing.class_weights(choices, task)
        if not design.arms:
            choosing.level(choices)


def method_charts(findings: Findings) -> None:
    """Draw each method's error and coverage."""
    display.titled_charts(
        {
            "Bias and spread": truth.errors_chart(findings),
            f"Coverage of {findings.level:.0%} intervals": truth.coverage_chart(findings),
        }
    )
    st.caption(
        f"{explain_judgements(findings.level)}  \n"
        "Left: the mean error ± one sd, and a dot for each sample. Right: whiskers show the simulation error."
    )


def ladder_and_cost(findings: Findings) -> None:
    """Draw one method's intervals sample by sample, and every method's error against its cost."""
    ladder, cost = st.columns(2, vertical_alignment="bottom")
    if records := {record.label: record for record in findings.with_intervals}:
        with ladder:
            shown = look_at("**Ladder of intervals**", {label: label for label in records}, "truth.ladder")
            display.chart(truth.ladder_chart(findings, records[shown]), "ladder")
    with cost:
        st.markdown("**Error against cost**")
        display.chart(truth.cost_chart(findings), "cost")


def kohavi_charts(findings: Findings) -> None:
    """Draw the bias and spread of the estimates, by the number of folds."""
    display.titled_charts(
        {"Bias": truth.folds_chart(findings, True), "sd of the estimates": truth.folds_chart(findings, False)}
    )
    st.caption("Whiskers are twice the simulation error. The design is Kohavi's (1995); every figure is computed here.")


def hawkins_charts(findings: Findings) -> None:
    """Draw this study's errors beside those that Hawkins, Basak and Mills published."""
    display.chart(truth.hawkins_chart(findings), "hawkins")
    display.table(truth.hawkins_table(findings))
    st.caption(
        "Published by Hawkins, Basak and Mills (2003), on other data: compare the pattern, not the sizes. Their "
        "question was how far single estimates stray, so this study shows no intervals. **Which method is right?** "
        "measures those."
    )


CHARTS = {"methods": method_charts, "harrell": method_charts, "kohavi": kohavi_charts, "hawkins": hawkins_charts}


def show(result: StudyResult) -> None:
    """Draw a study's verdict, and the charts behind it."""
    findings = result.findings
    assert findings is not None
    answer, *more = DESIGNS[findings.design].verdict(findings)
    with st.container(border=True, gap="xxsmall"):
        st.markdown(answer)
        if more:
            display.bullets(more)
        st.text("\n".join([findings.describe(), *findings.notes]))
    draw = CHARTS[findings.design]
    draw(findings)
    if findings.design != "hawkins":
        display.small_table(truth.findings_table(findings))
        key = "Typical error is the root mean squared error. ± is one simulation error; brackets hold a 95% range."
        st.caption(key if draw is method_charts else f"{key} {explain_judgements(findings.level)}")
    if draw is method_charts:
        ladder_and_cost(findings)


def show_together(studies: dict[str, Findings]) -> None:
    """Draw this study beside earlier ones."""
    display.chart(truth.studies_chart(studies), "studies")
    st.caption("The latest studies of this design and metric. **Show study** in the sidebar opens any one in full.")


def page() -> None:
    """Draw the Truth lab from top to bottom."""
    workspace = session.draw()
    design = DESIGNS[workspace.choices.study.design]
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        st.header("Truth lab", anchor=False, width="content")
        st.space("stretch")
        session.undo_and_redo()
    labels = {name: each.label for name, each in DESIGNS.items()}
    session.choice(
        st.segmented_control,
        "Study",
        labels,
        path=("study", "design"),
        value=design.name,
        required=True,
        label_visibility="collapsed",
    )
    session.show_refusal()
    with st.container():
        asked = running.run_button(bar, "Run study", workspace, questions.study)
    shown = questions.shown_study(workspace)
    with st.sidebar:
        with suppress(InputError):  # the table cannot be a population; the Run button has said why
            sidebar(workspace, design)
        running.history_picker(workspace, shown)
    if not running.follow(workspace, StudyResult, show):
        running.show_ending(workspace.history.latest(StudyResult), shown)
        if shown:
            display.stale_banner(shown.differences(asked) if asked else [])
            studies = side_by_side(shown, workspace.history.showable(StudyResult))
            tabs = {"This study": partial(show, shown), "Side by side": partial(show_together, studies)}
            if len(studies) > 1:
                display.open_tab(tabs, "truth.view")
            else:
                show(shown)
        else:
            st.markdown(f"{design.explanation} Press **Run study** to start.")


page()
