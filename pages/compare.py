"""Compare: one model under every resampling method, with one number to report."""

from dataclasses import replace

import streamlit as st

from core import limits
from core.charts.comparison import distribution, fold_scores, interval_bars
from core.data.problem import Problem
from core.experiments import summary
from core.experiments.comparison import Comparison
from core.experiments.defaults import advice_on_k, default_methods
from core.experiments.evaluation import Evaluation
from core.experiments.experiment import metric_for
from core.inference.methods import METHODS, RECOMMENDED
from core.inference.scorer import HOLDOUT_INTERVALS, KFOLD_INTERVALS
from core.notices import InputError, Notice
from core.reporting.script import comparison_script
from core.resampling.settings import Settings
from pages.shared import display, jobs, results
from pages.shared.code import show_code
from pages.shared.data import current_problem, current_table
from pages.shared.model import pick_level, pick_metric, pick_model, pick_seed
from pages.shared.state import remembered, workspace

SLOT = "compare"


def pick_settings(problem: Problem, seed: int) -> Settings:
    usual = Settings()

    def whole(label: str, name: str, low: int, high: int, default: int, help_text: str | None = None) -> int:
        return int(remembered(st.number_input, label, low, high, key=name, default=default, help=help_text))

    return Settings(
        seed,
        whole("Folds (k)", "k", 2, problem.unit_count, usual.folds(problem), advice_on_k(problem)),
        remembered(
            st.slider,
            "Test share of the holdouts",
            0.05,
            0.5,
            key="test_share",
            default=usual.test_share,
            step=0.05,
            format="percent",
        ),
        whole("Holdout repeats", "holdout_repeats", 2, limits.REPEATS, usual.holdout_repeats),
        whole("K-fold repeats", "kfold_repeats", 1, limits.REPEATS, usual.kfold_repeats),
        whole("Bootstrap rounds", "rounds", 2, limits.ROUNDS, usual.rounds),
        remembered(st.checkbox, "Stratify by class", key="stratify", default=True, disabled=not problem.classes),
        remembered(
            st.checkbox,
            "Shuffle",
            key="shuffle",
            default=True,
            help="Off: the holdout and k-fold cut the rows in file order.",
        ),
    )


def pick_methods(wanted: Comparison) -> tuple[tuple[str, ...], list[Notice]]:
    """Until the user chooses, the selection follows the data and the model, so that it stays affordable."""
    try:
        wanted.learner.check(wanted.problem)
        usual, left_off = default_methods(
            wanted.problem, wanted.learner, wanted.settings, metric_for(wanted.problem, wanted.learner, wanted.metric)
        )
    except InputError:  # the run bar shows it
        usual, left_off = (RECOMMENDED,), []
    settings, names = workspace().settings, [name for name in usual if name != RECOMMENDED]
    key = f"methods.{'.'.join(names)}"
    chosen = remembered(
        st.multiselect, "Methods", METHODS, key=key, default=names, format_func=lambda name: METHODS[name].label
    )
    ordered = tuple(name for name in METHODS if name in chosen)
    return (ordered if wanted.learner.tuned else (RECOMMENDED, *ordered)), left_off if settings[key] == names else []


def lead(evaluation: Evaluation) -> None:
    learner, level = evaluation.comparison.learner, evaluation.judge.view.level
    honest = None
    if search := results.search_that_tuned(learner, evaluation.comparison.problem):
        remark = (
            f"**{learner.describe()},** so the methods below tend to be optimistic; they leave out the sealed test "
            "set. This number comes from the search and allows for the tuning."
        )
        found = search.honest_estimates(level)[0]
        display.headline(found, search.judge.metric, level, remark)
        honest = found if search.judge.metric == evaluation.metric else None
    elif best := evaluation.recommended:
        remark = f"**{learner.describe()}.** {summary.against_no_skill(best, evaluation.judge)}"
        display.headline(best, evaluation.metric, level, remark)
    if evaluation.estimates or evaluation.recommended:
        display.chart(interval_bars(evaluation, honest), "intervals")


def split_scores(evaluation: Evaluation) -> None:
    kinds = (
        ("folds", "Score in each fold", fold_scores, "kfold"),
        ("distribution", "Scores over many splits", distribution, "bootstrap-oob"),
    )
    for column, (kind, title, draw, usual) in zip(st.columns(2), kinds):
        if estimates := {estimate.method: estimate for estimate in summary.charted(evaluation, kind)}:
            with column:
                labels = {name: estimate.label for name, estimate in estimates.items()}
                default = usual if usual in estimates else next(iter(estimates))
                name = remembered(
                    st.selectbox, f"**{title}**", labels, key=f"shown.{kind}", default=default, format_func=labels.get
                )
                display.chart(draw(estimates[name], evaluation.judge), kind)
                st.caption(f"Splitter: {estimates[name].plans[0].splitter}.")
    if charted := summary.charted(evaluation, "folds") + summary.charted(evaluation, "distribution"):
        display.small_table(summary.score_summary(charted, evaluation.metric))
        st.caption("The spread of the splits' scores is not a confidence interval: the splits share their rows.")


def details(evaluation: Evaluation, stale: bool) -> None:
    display.show_notices(evaluation.notices)
    with st.expander("What each method does, and what to beware of", icon=":material/help:"):
        st.markdown("\n".join(f"- {line}" for line in summary.meanings(evaluation)))
        st.caption("The Lessons menu shows the holdout, k-fold, the bootstrap and intervals step by step.")
    if sentences := summary.why_they_differ(evaluation):
        st.subheader("Why the methods differ", anchor=False)
        st.markdown("\n".join(f"- {sentence}" for sentence in sentences))
    st.caption(advice_on_k(evaluation.comparison.problem))
    split_scores(evaluation)
    st.subheader("All estimates", anchor=False)
    display.small_table(summary.estimate_table(evaluation).iloc[:, : summary.FIGURE_COLUMNS])
    if conditions := summary.holdout_conditions(evaluation):
        marks = [f":green[✓] {text}" if holds else f":red[✗] {text} fails" for text, holds in conditions]
        st.caption(
            "The holdout's normal approximation (under **Intervals**) needs, for m test rows and a score p: "
            + " · ".join(marks)
        )
    if not stale:
        with (code := st.expander("Show the code", icon=":material/code:", key="compare.code", on_change="rerun")):
            if code.open:
                show_code(comparison_script(current_table(), evaluation, source=workspace().source), "compare.py")


def introduction(wanted: Comparison) -> None:
    st.markdown("**Run comparison** scores the model by each of these methods, and recommends one number to report.")
    chosen = [METHODS[name] for name in wanted.methods if name in METHODS]
    st.markdown("\n".join(f"- **{method.label}.** {method.explanation}" for method in chosen))


with st.sidebar:
    learner = pick_model(current_problem())
    problem = results.rows_for(learner)
    metric = pick_metric(problem, learner)
    pick_level()
    methods_box = st.expander("Methods")
    with st.expander("Splits"):
        wanted = Comparison(problem, learner, (), pick_settings(problem, pick_seed()), metric)
    with methods_box:
        methods, left_off = pick_methods(wanted)
    with st.expander("Intervals"):
        remembered(
            st.radio,
            "Holdout",
            HOLDOUT_INTERVALS,
            key="holdout_interval",
            default="wilson",
            format_func=HOLDOUT_INTERVALS.get,
        )
        remembered(
            st.radio,
            "K-fold",
            KFOLD_INTERVALS,
            key="kfold_interval",
            default="corrected-t",
            format_func=KFOLD_INTERVALS.get,
        )
wanted = replace(wanted, methods=methods)

pressed = display.run_bar("Compare methods", problem, "Run comparison", SLOT, wanted.cost)
if workspace().settings.pop("compare.now", False) or pressed:
    cache = workspace().cache
    jobs.start(SLOT, "Comparing", lambda runner: wanted.run(runner, cache, every_metric=True))
job = jobs.follow(SLOT, lambda partial: lead(results.read(partial)))
if not (job and job.running):
    if evaluation := results.current_evaluation():
        stale = results.is_stale(evaluation.comparison)
        display.stale_banner(stale, not evaluation.comparison.answers(wanted))
        lead(evaluation)
        display.show_notices([] if stale else left_off)
        details(evaluation, stale)
    else:
        introduction(wanted)
        display.show_notices(left_off)
