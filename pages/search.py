"""The Search page tunes hyperparameters, and shows what the winner is really worth."""

from typing import Any

import streamlit as st

from core import limits
from core.charts import search as charts
from core.experiments import headlines
from core.experiments.follow_ups.final_test import FinalTest, rows_note
from core.experiments.tune import insights
from core.experiments.tune.honest import honest_estimates
from core.experiments.tune.search import OUTER_FOLDS, Search
from core.experiments.tune.tuned import TunedCandidate
from core.inference.scorer import View
from core.notices import InputError
from core.search.settings import SCORINGS
from core.search.space import Space, within
from core.search.strategies import STRATEGIES
from core.workspace import questions
from core.workspace.actions import ChooseRanges
from core.workspace.value import Workspace
from pages.parts import choosing, doubts, final_test, running, search_tabs, session
from pages.parts.presenting import present_switch
from pages.parts.ranges import edit_ranges
from pages.widgets import display
from pages.widgets.inputs import bound


def sidebar(workspace: Workspace) -> None:
    """Draw the controls that decide the next search, the ranges aside."""
    choices = workspace.choices
    task = questions.task_of(workspace)

    def setting(widget: Any, label: str, name: str, *args: Any, **options: Any) -> None:
        session.choice(widget, label, *args, path=("search", name), value=getattr(choices.search, name), **options)

    recipe = questions.searched_recipe(workspace)
    models = {name: each.model.label for name, each in questions.searchable(workspace).items()}
    session.choice(st.selectbox, "Model", models, path=(task, "searched_model"), value=recipe.name)
    with st.empty():
        choosing.preprocessing_switches([recipe], choices)
    setting(st.selectbox, "Strategy", "strategy", {name: each.label for name, each in STRATEGIES.items()})
    st.caption(STRATEGIES[choices.search.strategy].explanation)
    setting(st.number_input, "Trials", "trials", 1, limits.TRIALS, step=10)
    with st.expander("Scoring and time"):
        setting(st.radio, "Score each candidate by", "scoring", SCORINGS)
        setting(st.number_input, "Folds (k)", "k", 2, 100, disabled=choices.search.scoring != "kfold")
        setting(st.number_input, "Time budget in seconds", "seconds", 1, 86_400, placeholder="No limit")
        choosing.seed(choices)
    choosing.metric(choices, task)
    choosing.class_weights(choices, task)
    choosing.level(choices)
    running.history_picker(workspace, workspace.shown(Search))


def pick_overlay(workspace: Workspace) -> list[Search]:
    """Offer other searches of the same data and metric to draw behind the one shown, and return those picked."""
    shown = workspace.shown(Search)
    history = workspace.history.showable(Search)
    others = {other.number: other for other in history if shown and other is not shown and other.comparable_with(shown)}
    if not others:
        return []
    labels = {number: line for number, line in running.entries_of(workspace, Search).items() if number in others}
    picked = [number for number in st.session_state.get("overlaid", []) if number in others]
    bound(st.multiselect, "Overlay", labels, value=picked, change=lambda new: st.session_state.update(overlaid=new))
    return [others[number] for number in picked]


def search_again(ranges: ChooseRanges) -> None:
    """Run the search on screen again over other ranges.

    It keeps its strategy, metric and seed, whatever the sidebar says by now.
    """
    session.act(ranges)
    session.run(lambda seen: seen.on_screen(Search).again_over(ranges.space))


def again_button(label: str, search: Search, space: Space, **style: Any) -> None:
    """Draw a button that runs this search over other ranges, and puts them into the controls."""
    st.button(label, on_click=search_again, args=(ChooseRanges(search.rows.task, search.recipe.name, space),), **style)


def live(search: Search) -> None:
    """Draw the trials of a running search so far."""
    left, right = st.columns([3, 2])
    with left:
        display.chart(charts.trial_scatter(search), "live-trials")
    with right:
        display.chart(charts.best_so_far(search), "live-best")


def score_cards(search: Search) -> None:
    """Show the winner with its own score, and the score of the default settings."""
    metric = search.scorer.metric
    best = search.ranked[0]
    st.markdown(insights.winner_sentence(search))
    why = "It was picked for scoring best on these very rows, so some of its lead is luck."
    st.metric("Its own score (optimistic)", metric.format(best.score), help=why)
    default = metric.format(search.default.score) if search.default else "not run"
    st.metric("Default settings", default, help="The model with no tuning, scored on the same splits.")


def nesting_button(search: Search) -> None:
    """Offer to repeat the search in each outer split, and say what that will cost before anything starts."""
    with st.popover("Repeat the search in each split", icon=":material/layers:", disabled=search.outer is not None):
        try:
            cost = session.desk().derived("nesting", search, search.nested().cost)
        except InputError as error:
            session.show_obstacle(error)
            return
        st.markdown(
            f"Searches afresh on each of {OUTER_FOLDS} outer training sets, with {len(search.trials):,} trials each. "
            f"That gives the most trustworthy estimate, and takes **{cost.describe()}**."
        )
        st.button("Start", type="primary", on_click=session.run, args=(lambda seen: seen.on_screen(Search).nested(),))


def ask_final_test(seen: Workspace) -> FinalTest:
    """Return the final test of the winner on screen, not yet run."""
    search = seen.on_screen(Search)
    return FinalTest.ask(search, [TunedCandidate.of(search)])


def held_out_rows(workspace: Workspace, search: Search) -> None:
    """Say which rows were kept out of the search, and offer the winner's score on them, or show it."""
    how = f"Every trial is scored by {search.plan.splitter}. The test set takes no part, so it can check the winner."
    st.caption(rows_note(search.experiment), help=how if search.experiment.sealed else None)
    final_test.open_button(workspace, ask_final_test)
    if look := final_test.look(workspace, ask_final_test(workspace)):
        view = View(workspace.choices.metric(search.rows.task), workspace.choices.level)
        (tested,) = look.estimates(view)
        score = headlines.headline(tested, look.scorer(view), view.level)
        with st.container(border=True, gap=None):
            st.markdown(f"**Test set:** {score}", help=headlines.provenance(tested))
            display.notes(look.notes(view))
    final_test.warn_of_looks(workspace, search.experiment.dataset)


def next_steps(workspace: Workspace, search: Search) -> None:
    """Offer what can be done with the winner, and give the estimate that a repeat in each split has replaced."""
    level = workspace.choices.level
    with st.container(horizontal=True):
        search_tabs.carry_button("Use the winner in Compare", workspace, search, search.ranked[0])
        nesting_button(search)
    for other in honest_estimates(search, level)[1:]:
        earlier = headlines.headline(other, search.scorer, level)
        st.caption(f"Before the search was repeated: {earlier}.", help=headlines.provenance(other))


def offer_wider(workspace: Workspace, search: Search) -> None:
    """Offer a search over a wider range, if the best value lies at an end of its own."""
    if not (edges := insights.edges(search)):
        return
    found = " ".join(edge.notice.message for edge in edges)
    if insights.widened_in_vain(search, workspace.history.showable(Search)):
        st.caption(f"{found} But the last widening hardly changed the best score, so it is flat out there.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":orange[:material/warning:] {found}", width="stretch")
        again_button(f"Widen {'it' if len(edges) == 1 else 'them'} and search", search, insights.widened(search, edges))


def offer_box(search: Search, box: dict[str, list[float]], overlaid: list[Search]) -> None:
    """Offer a search inside a dragged box, or say that it holds nothing to search."""
    if inside := within(search.space, box, insights.settings_tried(overlaid)):
        again_button("Search inside the box", search, inside, type="primary")
    else:
        st.caption("That box holds no settings to choose between. Drag a larger one.", text_alignment="center")


def trial_map(search: Search, overlaid: list[Search]) -> None:
    """Draw the trials on two hyperparameters, where a dragged box offers a closer search."""
    if search.listed:  # its spaces share no two axes on which to drag a box
        display.chart(charts.trial_scatter(search), f"trials-{search.number}")
        return
    x = search.space[0].name
    y = search.space[:2][-1].name
    # Above the chart and of one height, so that its button is in view and moves nothing when it appears.
    offer = st.container(height=42, border=False, horizontal_alignment="center", vertical_alignment="center")
    picture = st.container()
    if len(search.space) > 2:
        with st.container(horizontal=True):
            x = search_tabs.pick_axis(search, "Across", 0)
            y = search_tabs.pick_axis(search, "Up", 1)
    with picture:
        figure = charts.trial_scatter(search, x, y, overlaid)
        event = display.chart(figure, f"trials-{search.number}-{x}-{y}", on_select="rerun", selection_mode="box")
    with offer:
        if boxes := event.selection.get("box"):
            offer_box(search, {y: boxes[0]["y"], x: boxes[0]["x"]}, overlaid)
        else:
            st.caption("Drag a box to search there.", text_alignment="center")


def show(workspace: Workspace, search: Search, overlaid: list[Search]) -> None:
    """Draw a search that has a winner, from its honest estimate down to its notices."""
    level = workspace.choices.level
    remark = f"It allows for the luck of being picked.  \n{insights.gain_sentence(search, level)}"
    display.headline(honest_estimates(search, level)[0], search.scorer, level, remark)
    doubts.beside(workspace, search, search.scorer.metric, questions.search)
    cards, picture = st.columns([1, 2])
    with cards, st.container(gap="xsmall"):
        score_cards(search)
        held_out_rows(workspace, search)
    with picture:
        trial_map(search, overlaid)
    next_steps(workspace, search)
    offer_wider(workspace, search)
    search_tabs.show_tabs(workspace, search, overlaid)
    display.show_notices([*insights.search_notices(search), *search.experiment.dataset.quiet_doubts])


def page() -> None:
    """Draw the Search page from top to bottom."""
    workspace = session.draw()
    bar = session.title_bar("Search hyperparameters")
    with bar:
        present_switch()
    session.require_dataset(workspace)
    with st.container():
        asked = running.run_button(bar, "Run search", workspace, questions.search)
    with st.sidebar:
        sidebar(workspace)
        overlaid = pick_overlay(workspace)
    is_first = Search.kind not in workspace.history.started
    with st.expander("Hyperparameters, ranges and scales", expanded=is_first, icon=":material/tune:"):
        edit_ranges(workspace)
    if shown := running.result_frame(workspace, Search, asked, live):
        show(workspace, shown, overlaid)
    elif is_first and asked:
        st.caption(rows_note(asked.experiment))


page()
