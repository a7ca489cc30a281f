"""Search: tune hyperparameters, and see what the winner is really worth."""

from typing import Any

import streamlit as st

from core import limits
from core.charts import search as charts
from core.experiments import insights, summary
from core.experiments.search import Search
from core.learning.models import MODELS, models_for
from core.search.settings import SCORINGS, SearchSettings
from core.search.space import Space, within
from core.search.strategies import STRATEGIES
from pages.shared import display, jobs, results, sealed
from pages.shared.data import current_problem
from pages.shared.model import pick_level, pick_metric, pick_seed
from pages.shared.search_tabs import carry_button, history_label, pick_axis, show_tabs
from pages.shared.space import edit_space, set_space
from pages.shared.state import remembered, workspace

SLOT = "search"


def pick_settings() -> SearchSettings:
    strategy = remembered(
        st.selectbox,
        "Strategy",
        STRATEGIES,
        key="strategy",
        default="random",
        format_func=lambda name: STRATEGIES[name].label,
    )
    st.caption(STRATEGIES[strategy].explanation)
    trials = remembered(
        st.number_input, "Trials", 1, limits.TRIALS, key="trials", default=SearchSettings.trials, step=10
    )
    with st.expander("Scoring and time budget"):
        scoring = remembered(
            st.radio, "Score each candidate by", SCORINGS, key="scoring", default="kfold", format_func=SCORINGS.get
        )
        k = remembered(
            st.number_input, "Folds (k)", 2, 100, key="search.k", default=SearchSettings.k, disabled=scoring != "kfold"
        )
        seconds = remembered(
            st.number_input, "Time budget in seconds", 1, 86_400, key="seconds", default=None, placeholder="No limit"
        )
        return SearchSettings(strategy, trials, scoring, k, pick_seed(), seconds)


def search_again(search: Search, space: Space) -> None:
    set_space(search.learner.model, search.problem.task, space)
    workspace().settings.update({"search.model": search.learner.name, "search.now": True})


def pick_overlay(shown: Search | None) -> list[int]:
    history = results.searches()
    others = [
        index for index, other in enumerate(history) if shown and other is not shown and other.comparable_with(shown)
    ]
    if not others:
        return []
    return list(remembered(st.multiselect, "Overlay", others, key="overlay", default=[], format_func=history_label))


def live(search: Search) -> None:
    left, right = st.columns([3, 2])
    with left:
        display.chart(charts.trial_scatter(search), "live-trials")
    with right:
        display.chart(charts.best_so_far(search), "live-best")


def score_cards(search: Search) -> None:
    metric, best, honest = search.judge.metric, search.ranked[0], search.honest_estimates(level)[0]
    style: dict[str, Any] = {"delta_color": "off", "delta_arrow": "off", "border": True}
    label, interval = f"**Report this:** {honest.label}", f"{level:.0%} interval {honest.interval_text(metric)}"
    st.metric(
        label, f"{metric.label} {metric.format(honest.score)}", interval, help=summary.provenance(honest), **style
    )
    default = search.default.score if search.default else None
    why = "It was picked for scoring best on these very rows, so some of its lead is luck."
    st.metric("Winner's own score (optimistic)", metric.format(best.score), help=why, border=True)
    st.metric("Default settings, same splits", metric.format(default), border=True)


def next_steps(search: Search, stale: bool) -> None:
    metric, best, honest = search.judge.metric, search.ranked[0], search.honest_estimates(level)[0]
    winner = [search.learner_for(best.params)]
    with st.container(horizontal=True):
        carry_button("Use the winner in Compare", search, best, stale)
        help_text = (
            "Searches afresh on each of 5 outer training sets: the most trustworthy estimate, at five times the cost."
        )
        if st.button(
            "Repeat the search in each split",
            icon=":material/layers:",
            help=help_text,
            disabled=stale or search.outer is not None,
        ):
            jobs.start("outer", "Searching inside each split", search.repeated_in_outer_splits)
            st.rerun()
        sealed.open_button(search.problem, winner, search.settings.seed, search.metric, stale)
    if (repeat := jobs.follow("outer")) and repeat.state == "done":
        st.rerun()  # it ended after the scores above were drawn
    if opening := sealed.latest_opening(search.problem, winner, search.settings.seed):
        tested = opening.estimates(level)[0]
        st.success(
            f"**Test set:** {summary.headline(tested, opening.judge().metric, level)}. {summary.provenance(tested)}",
            icon=":material/lock_open:",
        )
    if search.outer is not None:
        st.caption(
            f"By BBC-CV, which needs no refits: {summary.headline(search.honest_estimates(level)[-1], metric, level)}."
        )
    if honest.caveat:
        st.caption(f"{honest.label}: {honest.caveat}")
    if edges := insights.edges(search):
        offer_wider(search, edges, stale)


def offer_wider(search: Search, edges: list[insights.Edge], stale: bool) -> None:
    found = " ".join(edge.notice.message for edge in edges)
    if insights.widened_in_vain(search, results.searches()):
        st.caption(f"{found} But the last widening hardly changed the best score, so it is flat out there.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":orange[:material/warning:] {found}", width="stretch")
        label = f"Widen {'it' if len(edges) == 1 else 'them'} and search"
        st.button(label, on_click=search_again, args=(search, insights.widened(search, edges)), disabled=stale)


def trial_map(search: Search, stale: bool, overlaid: list[int]) -> None:
    history, picture = results.searches(), st.container()
    x, y = search.space[0].name, search.space[:2][-1].name
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(search.space) > 2:
            x, y = pick_axis(search, "Across", 0), pick_axis(search, "Up", 1)
        with picture:
            figure = charts.trial_scatter(search, x, y, [history[index] for index in overlaid])
            key = f"trials-{results.number_of(search)}-{x}-{y}"
            event = display.chart(figure, key, on_select="rerun", selection_mode="box")
        if boxes := event.selection.get("box"):
            inside = within(search.space, {y: boxes[0]["y"], x: boxes[0]["x"]})
            arguments = (search, inside)
            st.button("Search inside the box", type="primary", on_click=search_again, args=arguments, disabled=stale)
        else:
            st.caption("Drag a box on the chart to search inside it.", text_alignment="center")


problem, history = current_problem(), results.searches()
with st.sidebar:
    tunable = [name for name in models_for(problem.task) if MODELS[name].tunable(problem.task)]
    model = MODELS[
        remembered(
            st.selectbox,
            "Model",
            tunable,
            key="search.model",
            default="tree",
            format_func=lambda name: MODELS[name].label,
        )
    ]
    settings = pick_settings()
    learner = Learner(model.name, seed=settings.seed)
    metric_name, level = pick_metric(problem, learner), pick_level()
    if len(history) > 1:
        remembered(
            st.selectbox,
            "Show search",
            range(len(history)),
            key="search.shown",
            default=len(history) - 1,
            format_func=history_label,
        )
    overlaid = pick_overlay(results.current_search())

bar = st.container()
with st.expander(
    "Hyperparameters, ranges and scales", expanded=not history and SLOT not in workspace().jobs, icon=":material/tune:"
):
    wanted = Search(problem, learner, edit_space(model, problem.task), settings, metric_name).after(history)
with bar:
    pressed = display.run_bar("Search hyperparameters", problem, "Run search", SLOT, wanted.cost)
if workspace().settings.pop("search.now", False) or pressed:
    cache = workspace().cache
    jobs.start(SLOT, "Searching", lambda runner: wanted.run(runner, cache))
    st.rerun()
job, shown = jobs.follow(SLOT, live), results.current_search()
if shown and not (job and job.running):
    is_stale = results.is_stale(shown)
    display.stale_banner(is_stale, shown is history[-1] and not shown.answers(wanted))
    gain = insights.gain_notice(shown)
    st.markdown(f"**Winner:** {shown.learner_for(shown.ranked[0].params).describe()}. {gain.message if gain else ''}")
    cards, picture = st.columns([1, 2])
    with cards:
        score_cards(shown)
    with picture:
        trial_map(shown, is_stale, overlaid)
    next_steps(shown, is_stale)
    show_tabs(shown, is_stale, overlaid)
    display.show_notices(insights.search_notices(shown))
    st.caption(f"Scored on {len(shown.rows):,} rows by {shown.plan.splitter}. The test set took no part in the search.")
elif not job:
    st.caption(
        "Every candidate is scored on the same splits. A fifth of the rows is sealed as a test set and takes no part."
    )
