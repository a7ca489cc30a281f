"""These tabs take the closer looks at a comparison of models."""

from collections.abc import Callable

import streamlit as st

from core.charts import models as charts
from core.charts.scorecard import importance_bars
from core.experiments import outlooks
from core.experiments.compare.comparison import Comparison
from core.experiments.compare.leaderboard import Entry, Leaderboard
from core.experiments.follow_ups.curves import ErrorAnalysis
from core.experiments.follow_ups.final_test import FinalTest
from core.experiments.follow_ups.importance import Importance
from core.inference import curves, diagnostics
from core.notices import InputError, quoted
from core.resampling.order import order_of
from core.workspace.actions import AUTOMATIC, Choose
from core.workspace.history import is_about
from core.workspace.value import Workspace

from ..widgets import display
from ..widgets.inputs import bound, look_at
from . import final_test, learned, rows_needed, running, scorecard_tabs, session

Tab = Callable[[Workspace, Leaderboard], None]

_ENTRY = "models.entry"
_FEW_CLASSES = 6
_NO_TABLE = "This needs the table, and the workspace file did not keep this result's."


def _pick_entry(board: Leaderboard) -> Entry:
    entries = {entry.name: entry for entry in board.entries}
    return entries[look_at("Look at", {name: name for name in entries}, _ENTRY, width=300)]


def _pairs(workspace: Workspace, board: Leaderboard) -> None:
    if not board.comparison.has_answer:
        st.markdown("Pairs are tested once every model has been scored.")
        return
    display.small_table(board.pair_table())
    if board.scorer.metric.ideal is None:
        _equal_within(board)
    display.chart(charts.paired_lines(board), "paired")
    st.caption("Each line is one fold. Where most lines slope the same way, a lead does not depend on the split.")


def _equal_within(board: Leaderboard) -> None:
    metric = board.scorer.metric
    path = ("ropes", metric.name)
    field, note = st.columns([1, 5], vertical_alignment="bottom")
    with field:
        bound(
            st.number_input,
            "Equal within",
            0.0,
            value=board.chosen_rope,
            change=lambda rope: session.act(Choose(path, AUTOMATIC if rope is None else rope, "Equal within")),
            placeholder=f"{board.rope:g}",
            format="%g",
        )
    note.caption(
        f"Better, equal and worse are probabilities, where a difference in {metric.label} under {board.rope:g} "
        "counts as equal. Holm's p allows for testing every pair."
    )


def _scorecard(workspace: Workspace, board: Leaderboard) -> None:
    scorecard_tabs.scorecard(board.scorecards, _ENTRY)


def _curves(workspace: Workspace, board: Leaderboard) -> None:
    scorecard_tabs.curves(board.comparison.experiment.dataset, board.scorecards, _ENTRY)


def _threshold(workspace: Workspace, board: Leaderboard) -> None:
    if not is_about(board.comparison, workspace.dataset):
        st.markdown("A threshold belongs to the data in use, and this result is about other data. Run it again.")
        return
    travels = "It goes into this model's card, script and predictions for new rows, on the Report page."
    scorecard_tabs.threshold(workspace.table, board.comparison.experiment.dataset, board.by_rule, _ENTRY, travels)


def _errors(workspace: Workspace, board: Leaderboard) -> None:
    entry = _pick_entry(board)
    rows = board.scorer.problem
    if not rows.classes:
        _hardest_rows(board, entry)
        return
    # Many classes need the page's whole width for their names.
    left, right = st.columns([2, 3]) if len(rows.classes) <= _FEW_CLASSES else (st.container(), st.container())
    with left:
        display.chart(
            charts.confusion_matrix(rows, entry.run), "confusion", board.comparison.experiment.dataset, entry.name
        )
        st.caption(f"{diagnostics.about_the_counts(rows, entry.run)} The scorecard rests on the same predictions.")
    with right:
        _hardest_rows(board, entry)


def _by_column(workspace: Workspace, board: Leaderboard) -> None:
    dataset = board.comparison.experiment.dataset
    scorer = board.scorer
    if not (names := diagnostics.sliceable(dataset.table.frame, scorer.problem)):
        st.markdown("No column has few enough values to score each one." if dataset.has_table else _NO_TABLE)
        return
    with st.container(horizontal=True):
        entry = _pick_entry(board)
        name = look_at("Score by", {name: name for name in names}, "models.slice", width=300)
    slices = diagnostics.slices(scorer, entry.run, dataset.table.frame[name], board.comparison.plan)
    display.chart(charts.slice_bars(scorer, slices, name), "slices", dataset, entry.name)
    st.caption(f"{board.view.level:.0%} intervals for each {quoted(name)}. Among many, one may stand out by chance.")


def _hardest_rows(board: Leaderboard, entry: Entry) -> None:
    dataset = board.comparison.experiment.dataset
    st.markdown("**Hardest rows**")
    if not dataset.has_table:
        st.markdown(_NO_TABLE)
        return
    hardest = diagnostics.hardest_rows(board.scorer.problem, entry.run, dataset.table.frame)
    if hardest.empty:
        st.markdown("No row was ever predicted wrongly.")
        return
    display.table(hardest, height=300 if len(hardest) > 7 else "content")
    st.caption("Rows count from 1, in the table as read. A row that is always wrong may have a wrong label.")


def _importance(workspace: Workspace, board: Leaderboard) -> None:
    metric = board.scorer.metric
    with st.container(horizontal=True, vertical_alignment="bottom"):
        position = _pick_entry(board).position

        def ask(seen: Workspace) -> Importance:
            comparison = seen.on_screen(Comparison)
            return Importance.ask(comparison, comparison.experiment.candidates[position])

        found = workspace.history.answering(ask(workspace))
        if not (found and found.has_numbers):
            st.button("Measure which columns matter", on_click=session.run, args=(ask,))
    if running.follow(workspace, Importance):
        return
    running.show_ending(found, None)
    if found and found.has_numbers:
        st.markdown(found.verdict(metric))
        display.show_notices(found.notices)
        display.chart(importance_bars(found, metric), "importance")
        st.caption(found.method_note())


def _learned(workspace: Workspace, board: Leaderboard) -> None:
    learned.what_it_learned(board.comparison, _pick_entry(board).candidate, board.view.level)


def _error_analysis(workspace: Workspace, board: Leaderboard) -> None:
    rows_needed.section(lambda: outlooks.of_leaderboard(board), "models.rows")
    scorer = board.scorer
    metric = scorer.metric.name
    with st.container(horizontal=True, vertical_alignment="bottom"):
        position = _pick_entry(board).position

        def ask(seen: Workspace) -> ErrorAnalysis:
            comparison = seen.on_screen(Comparison)
            return ErrorAnalysis.ask(comparison, comparison.experiment.candidates[position], metric)

        st.button("Draw the learning curve and split the error", on_click=session.run, args=(ask,))
    if running.follow(workspace, ErrorAnalysis):
        return
    analysis = workspace.history.answering(ask(workspace))
    running.show_ending(analysis, None)
    if not (analysis and analysis.curve):
        return
    subject = (analysis.experiment.dataset, analysis.experiment.candidates[0].describe())
    left, right = st.columns(2)
    with left:
        st.markdown(curves.more_data_verdict(analysis.curve))
        display.chart(charts.learning_chart(scorer, analysis.curve), "learning", *subject)
    with right:
        if parts := analysis.decomposition:
            st.markdown(parts.verdict())
            display.chart(charts.decomposition_bars(scorer.problem, parts), "bias-variance", *subject)
        elif not order_of(scorer.problem).is_exchangeable:
            st.markdown("Bias and variance come from resampling the rows, which time order does not allow.")


def _ask_final_test(seen: Workspace) -> FinalTest:
    comparison = seen.on_screen(Comparison)
    return FinalTest.ask(comparison, comparison.experiment.candidates)


def _test_set(workspace: Workspace, board: Leaderboard) -> None:
    if board.comparison.experiment.sealed is None:
        st.markdown("These models were chosen on all the rows, so there is no test set.")
        return
    if look := final_test.look(workspace, _ask_final_test(workspace)):
        final_test.show_scores(workspace, board, look)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        final_test.open_button(workspace, _ask_final_test)
        st.markdown("Each model is refitted on all the other rows, and scored once on the test set.")
    final_test.warn_of_looks(workspace, board.comparison.experiment.dataset)


def _or_why_not(draw: Tab) -> Tab:
    """Wrap a tab that some metrics rule out, so that it shows the reason in place of its content."""

    def tab(workspace: Workspace, board: Leaderboard) -> None:
        try:
            draw(workspace, board)
        except InputError as refusal:
            st.markdown(str(refusal))

    return tab


def tabs_for(board: Leaderboard) -> dict[str, Tab]:
    """Return the function that draws each tab, by title. Only two classes have a threshold."""
    threshold = {"Threshold": _threshold} if len(board.scorer.problem.classes) == 2 else {}
    return {
        "Scorecard": _scorecard,
        "Pairs": _pairs,
        "Curves": _curves,
        **threshold,
        "Errors": _errors,
        "By column": _by_column,
        "Importance": _or_why_not(_importance),
        learned.TITLE: _learned,
        "More data? Bias and variance": _or_why_not(_error_analysis),
        "Test set": _test_set,
    }
