"""Truth lab: on a population whose truth is known, which method was right?"""

import streamlit as st

from core import limits
from core.charts import truth
from core.data.problem import Problem
from core.data.spec import CLASSIFICATION, TASKS
from core.learning.learner import Learner
from core.notices import InputError, counted
from core.resampling.plan import unit_noun
from core.running.shared_pool import worker_count
from core.studies import populations
from core.studies.designs import DEFAULT_METHODS, DESIGNS, METHOD_NAMES, Design, method_arm
from core.studies.findings import Findings
from core.studies.study import FEWEST_SAMPLES, Study
from pages.shared import display, jobs
from pages.shared.data import current_problem, current_table, derived
from pages.shared.model import pick_level, pick_metric, pick_model, pick_seed
from pages.shared.state import remembered, workspace

SLOT = "truth"
SOURCES = ("Synthetic", "My table")


def pick_generator(design: Design) -> populations.Synthetic:
    usual = populations.Synthetic()
    task = design.task or remembered(
        st.selectbox, "Task", TASKS, key="truth.task", default=usual.task, format_func=str.capitalize
    )
    with st.expander("Generator"):
        noise = remembered(
            st.slider, "Noise", 0.05, 1.0, key="truth.noise", default=usual.noise, step=0.05, format="percent",
            help="The share of variance that is noise. At 100% there is nothing to learn.",
        )  # fmt: skip
        features = remembered(
            st.slider, "Features", 1, populations.MOST_FEATURES, key="truth.features", default=usual.features
        )
        share = usual.positive_share
        if task == CLASSIFICATION:
            share = remembered(
                st.slider, "Positive class", 0.05, 0.5, key="truth.share", default=share, step=0.05, format="percent"
            )
        group_rows = remembered(
            st.slider, "Rows in a group", 1, 10, key="truth.group_rows", default=1,
            help="Rows of one group resemble each other, like one patient's visits. 1 makes all rows independent.",
        )  # fmt: skip
        heavy = remembered(
            st.checkbox,
            "Heavy tails",
            key="truth.tails",
            default=False,
            help="Noise from Student's t with 3 degrees of freedom.",
        )
    return populations.Synthetic(task, features, noise, share, group_rows, 3 if heavy else None)


def pick_size(design: Design, noun: str, largest: int) -> int:
    if design.size:
        return design.size
    low = populations.SMALLEST_SAMPLE
    return int(
        remembered(
            st.number_input,
            f"{noun.capitalize()} in a sample",
            low,
            largest,
            key=f"truth.size.{largest}",
            default=min(100, max(largest // 2, low)),
            step=10,
        )
    )


def pick_population(design: Design, seed: int) -> tuple[Problem, int, str]:
    """The population, the sample size, and the population in words."""
    source = remembered(
        st.segmented_control, "Population", SOURCES, key="truth.source", default=SOURCES[0], required=True
    )
    if source == SOURCES[1]:
        table = current_problem()
        design.check(table)
        size = pick_size(design, unit_noun(table), populations.largest_sample(table))
        return (
            table,
            size,
            f"{current_table().name}, predicting {table.spec.target} ({counted(len(table), 'row')})",
        )
    generator = pick_generator(design)
    size = pick_size(design, "rows" if generator.group_rows == 1 else "groups", generator.largest_sample)
    return (
        derived("population", (generator, size, seed), lambda: generator.population(size, seed)),
        size,
        generator.describe(),
    )


def pick_learner(design: Design, population: Problem, seed: int) -> Learner:
    key = f"truth.model.{design.name}"
    if design.model:
        workspace().settings.setdefault(key, design.model)
    return pick_model(population, key, tuned=False, seed=seed)


def pick_study(design: Design) -> tuple[Problem, Study]:
    top, more = st.container(), st.expander("More settings")
    with more:
        seed, level = pick_seed(), 0.95 if design.arms else pick_level()
    with top:
        population, size, source = pick_population(design, seed)
        samples = remembered(
            st.number_input,
            "Samples",
            FEWEST_SAMPLES,
            limits.SAMPLES,
            key=f"truth.samples.{design.name}",
            default=design.samples,
            step=25,
        )
        learner = pick_learner(design, population, seed)
        metric, methods = design.metric or pick_metric(population, learner), []
        if not design.arms:
            with st.expander("Methods"):
                methods = remembered(
                    st.multiselect,
                    "Methods",
                    METHOD_NAMES,
                    key="truth.methods",
                    default=list(DEFAULT_METHODS),
                    format_func=lambda name: method_arm(name).label,
                )
    return population, Study(
        design.name, learner, design.arms_for(methods), size, int(samples), metric, level, seed, source
    )


def method_charts(findings: Findings) -> None:
    display.titled_charts(
        {
            "Bias and spread": truth.errors_chart(findings),
            f"Coverage of {findings.level:.0%} intervals": truth.coverage_chart(findings),
        }
    )
    st.caption("Left: the mean error ± one sd, and a dot for each sample. Right: whiskers show the simulation error.")
    ladder, cost = st.columns(2, vertical_alignment="bottom")
    if records := {record.label: record for record in findings.with_intervals}:
        with ladder:
            shown = remembered(
                st.selectbox, "**Ladder of intervals**", records, key="truth.ladder", default=next(iter(records))
            )
            display.chart(truth.ladder_chart(findings, records[shown]), "ladder")
    with cost:
        st.markdown("**Error against cost**")
        display.chart(truth.cost_chart(findings), "cost")


def kohavi_charts(findings: Findings) -> None:
    display.titled_charts(
        {"Bias": truth.folds_chart(findings, True), "sd of the estimates": truth.folds_chart(findings, False)}
    )
    st.caption("Whiskers are twice the simulation error. The design is Kohavi's (1995); every figure is computed here.")


def hawkins_charts(findings: Findings) -> None:
    display.chart(truth.hawkins_chart(findings), "hawkins")
    display.table(truth.hawkins_table(findings))
    st.caption("Published by Hawkins, Basak and Mills (2003), on other data: compare the pattern, not the sizes.")


CHARTS = {"methods": method_charts, "kohavi": kohavi_charts, "hawkins": hawkins_charts}


def show(findings: Findings) -> None:
    if not findings.scored:
        return
    answer, *more = DESIGNS[findings.design].verdict(findings)
    with st.container(border=True, gap="xxsmall"):
        st.markdown(answer)
        st.text("\n".join([findings.describe(), *findings.notes]))
    CHARTS[findings.design](findings)
    if more:
        st.markdown("\n".join(f"- {sentence}" for sentence in more))
    if findings.design != "hawkins":
        display.small_table(truth.findings_table(findings))
        st.caption(
            "Typical error is the root mean squared error. ± is one simulation error; brackets hold a 95% range."
        )


bar = st.container(horizontal=True, vertical_alignment="center")
bar.header("Truth lab", anchor=False, width="content")
with bar:
    name = remembered(
        st.segmented_control, "Study", DESIGNS, key="truth.design", default="methods", required=True,
        format_func=lambda name: DESIGNS[name].label, label_visibility="collapsed",
    )  # fmt: skip
    st.space("stretch")
design, job, refused = DESIGNS[name], workspace().jobs.get(SLOT), False
try:
    with st.sidebar:
        population, study = pick_study(design)
    cost = derived("study cost", (population, study), lambda: study.cost(population))
    bar.caption(
        f"{counted(cost.fits, 'fit')} · about {jobs.duration(cost.seconds / max(worker_count(), 1))}", width="content"
    )
except InputError as error:
    refused = True
    st.error(str(error), icon=":material/error:")
if bar.button(
    "Run study", type="primary", icon=":material/play_arrow:", disabled=bool(refused or (job and job.running))
):
    jobs.start(SLOT, "Sampling", lambda runner: study.run(population, runner))

job = jobs.follow(SLOT, show)
if not (job and job.running):
    findings = job and job.result
    if isinstance(findings, Findings) and findings.design == name:
        display.stale_banner(
            not refused and findings.population != population.fingerprint, refused or findings.study != study.key
        )
        show(findings)
    else:
        st.markdown(f"{design.explanation} Press **Run study** to start.")
