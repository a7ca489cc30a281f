"""Models: several on identical splits, and a closer look at one."""

from collections.abc import Callable

import streamlit as st

from core.charts import models as charts
from core.charts.comparison import Bar, bar_chart
from core.charts.style import BLUE
from core.experiments import summary
from core.experiments.leaderboard import Entry
from core.inference import curves, diagnostics
from core.learning.models import BASELINE
from core.notices import quoted
from core.predictions.metrics import PROBABILITIES
from pages.shared import display, jobs, results, sealed
from pages.shared.data import current_problem, current_table
from pages.shared.model import current_seed, model_options, option_labels, pick_level, pick_metric, pick_seed, tuned_key
from pages.shared.state import remembered, workspace

SLOT = "models"


def pick_entry(standings: Standings) -> Entry:
    entries = {entry.name: entry for entry in standings.entries}
    return entries[
        remembered(st.selectbox, "Look at", entries, key="models.entry", default=next(iter(entries)), width=300)
    ]


def pairs_tab(standings: Standings) -> None:
    display.table(standings.pair_table())
    metric, rope = standings.judge.metric, standings.rope
    field, note = st.columns([1, 5], vertical_alignment="bottom")
    with field:
        key = f"rope.{standings.judge.view.metric}"
        remembered(st.number_input, "Equal within", 0.0, key=key, default=None, placeholder=f"{rope:g}", format="%g")
    note.caption(
        f"Better, equal and worse are probabilities, where a difference in {metric.label} under {rope:g} "
        "counts as equal. Holm's p allows for testing every pair."
    )


def errors_tab(standings: Standings) -> None:
    entry, rows = pick_entry(standings), standings.judge.problem
    run = diagnostics.once_each(rows, entry.run)
    if not rows.classes:
        display.titled_charts(charts.regression_charts(rows, run))
        return
    left, right = st.columns([2, 3])
    with left:
        display.chart(charts.confusion_matrix(rows, run), "confusion")
    with right:
        by_class = diagnostics.class_table(rows, run)
        formats = dict.fromkeys(by_class.columns[2:], st.column_config.NumberColumn(format="%.3f"))
        display.table(by_class, column_config=formats, placeholder="undefined")
        st.caption(
            "Each row counts once, as predicted by a fit that had not seen it. Each class is set against the rest, "
            "and the macro average weighs all classes alike."
        )
    if class_curves := diagnostics.class_curves(rows, run, entry.learner.gives(rows.task) == PROBABILITIES):
        display.titled_charts(charts.class_charts(class_curves))


def slices_tab(standings: Standings) -> None:
    frame, judge = current_table().frame, standings.judge
    if not (names := diagnostics.sliceable(frame, judge.problem)):
        st.markdown("No column has few enough values to score each one.")
        return
    with st.container(horizontal=True):
        entry = pick_entry(standings)
        name = remembered(st.selectbox, "Score by", names, key="models.slice", default=names[0], width=300)
    display.chart(
        charts.slice_bars(
            judge, diagnostics.slices(judge, diagnostics.once_each(judge.problem, entry.run), frame[name])
        ),
        "slices",
    )
    st.caption(f"{judge.view.level:.0%} intervals for each {quoted(name)}. Among many, one may stand out by chance.")


def hardest_tab(standings: Standings) -> None:
    hardest = diagnostics.hardest_rows(standings.judge.problem, pick_entry(standings).run, current_table().frame)
    if hardest.empty:
        st.markdown("No row was ever predicted wrongly.")
    else:
        display.table(hardest)
        st.caption("Rows count from 1, in the table as read. A row that is always wrong may have a wrong label.")


def sources_tab(standings: Standings) -> None:
    judge, seed, cache = standings.judge, standings.contest.seed, workspace().cache
    with st.container(horizontal=True, vertical_alignment="bottom"):
        learner = pick_entry(standings).learner
        inputs = f"{judge.problem.fingerprint} {learner.key} {judge.metric.name}"
        if st.button("Draw the learning curve and split the error"):
            jobs.start(
                "sources", "Refitting", lambda runner: curves.error_sources(judge, learner, seed, runner, cache), inputs
            )
    job = jobs.follow("sources")
    if job and job.inputs == inputs and isinstance(sources := job.result, curves.ErrorSources):
        left, right = st.columns(2)
        with left:
            st.markdown(curves.more_data_verdict(sources.curve))
            display.chart(charts.learning_chart(judge, sources.curve), "learning")
        with right:
            if parts := sources.decomposition:
                st.markdown(parts.verdict())
                display.chart(charts.decomposition_bars(judge.problem, parts), "bias-variance")
            elif judge.problem.time is not None:
                st.markdown("Bias and variance come from resampling the rows, which time order does not allow.")


def test_set_tab(standings: Standings) -> None:
    contest, view = standings.contest, standings.judge.view
    st.markdown("A fifth of the rows is sealed. Opening it refits every model on the other rows and scores each once.")
    sealed.open_button(contest.problem, contest.learners, contest.seed, view.metric)
    if opening := sealed.latest_opening(contest.problem, contest.learners, contest.seed):
        judge = opening.judge(view.level)
        bars = [
            Bar(
                name,
                estimate,
                BLUE,
                f"<b>{judge.metric.format(estimate.score)}</b>  {estimate.interval.name if estimate.interval else ''}",
            )
            for name, estimate in zip(names_of(opening.learners), opening.estimates(view.level))
        ]
        display.chart(bar_chart(judge, bars), "test-set")
        plain = contest.problem.classes and contest.problem.groups is None
        st.markdown(
            "**McNemar's exact test**"
            if plain
            else "**Sign test** (McNemar's test, on which model errs less for each row or group)"
        )
        display.table(mcnemar_table(opening))


TABS: dict[str, Callable[[Standings], None]] = {
    "Pairs": pairs_tab,
    "Errors": errors_tab,
    "By column": slices_tab,
    "Hardest rows": hardest_tab,
    "More data? Bias and variance": sources_tab,
    "Test set": test_set_tab,
}


def show(standings: Standings) -> None:
    level = standings.judge.view.level
    with st.container(border=True, gap="xxsmall"):
        st.markdown(standings.verdict())
        for entry in standings.entries:
            if search := results.search_that_tuned(entry.learner, standings.judge.problem):
                honest = summary.headline(search.honest_estimates(level)[0], search.judge.metric, level)
                st.caption(f"{entry.learner.describe()}. Free of selection bias: {honest}.")
    if standings.entries:
        left, right = st.columns([3, 2])
        with left:
            display.chart(charts.leaderboard(standings), "leaderboard")
            st.caption(standings.method_note())
        with right:
            display.chart(charts.paired_lines(standings), "paired")


def add_new_winner(setting: str, usual: list[str], options: dict[str, Learner]) -> None:
    """Whoever has just tuned a model wants to see it compared."""
    settings, history = workspace().settings, results.searches()
    if settings.pop("models.new_winner", False) and history and (best := history[-1].best):
        chosen = [*settings.get(setting, usual), tuned_key(history[-1], best)]
        settings[setting] = [key for key in dict.fromkeys(chosen) if key in options]


problem = current_problem()
with st.sidebar:
    options = {key: learner for key, learner in model_options(problem, current_seed()).items() if key != BASELINE}
    usual, setting = [next(iter(options)), "knn", "tree"], f"models.{problem.task}"
    add_new_winner(setting, usual, options)
    chosen = remembered(
        st.multiselect,
        "Models",
        options,
        key=setting,
        default=usual,
        format_func=option_labels(options).get,
    )
    st.caption("The baseline always takes part. Models tuned with this seed are listed too.")
    wanted = Contest(
        problem, (*(options[key] for key in chosen), Learner(BASELINE, seed=current_seed())), current_seed()
    )
    pick_metric(problem, wanted.least_giving)
    pick_level()
    pick_seed()

if display.run_bar("Choose a model", problem, "Compare models", SLOT, wanted.cost):
    fitted = workspace().cache
    jobs.start(SLOT, "Comparing models", lambda runner: wanted.run(runner, fitted))
job, standings = jobs.follow(SLOT), results.current_standings()
if standings and not (job and job.running):
    stale, contest = results.is_stale(standings.contest), standings.contest
    display.stale_banner(stale, (contest.learners, contest.seed) != (wanted.learners, wanted.seed))
    show(standings)
    display.show_notices(standings.notices)
    if standings.entries and not stale:
        display.open_tab(TABS, "models.tab", standings)
elif not job:
    st.markdown("**Compare models** scores these on identical splits, and says whether any lead is more than chance.")
    st.markdown(
        "\n".join(
            f"- **{name}.** {learner.model.explanation}"
            for name, learner in zip(names_of(wanted.learners), wanted.learners)
        )
    )
