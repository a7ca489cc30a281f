"""Draw the tabs that the Models and Predictions pages share: the scorecard, the curves and the threshold."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from core.charts import scorecard as charts
from core.charts.models import confusion_matrix
from core.data.dataset import Dataset
from core.experiments import scorecard_tables as tables
from core.experiments.decisions import Decision, can_be_cut
from core.inference import diagnostics
from core.inference.scorecard import Scorecard
from core.inference.thresholds import BY_COSTS, BY_HAND, WAYS, Rule
from core.workspace.open_table import OpenTable
from core.workspace.table_actions import ChooseRule

from ..widgets import display
from ..widgets.inputs import bound, look_at
from . import session


def _pick(cards: Sequence[Scorecard], key: str, label: str = "Look at") -> Scorecard:
    named = {card.name: card for card in cards}
    if len(named) == 1:
        return cards[0]
    return named[look_at(label, {name: name for name in named}, key, width=260)]


def scorecard(cards: Sequence[Scorecard], key: str) -> None:
    """Draw every metric of every model and, with three classes or more, each class of one model."""
    with st.spinner("Scoring"):
        table = tables.scorecard_table(cards)
    display.small_table(table)
    display.notes(tables.scorecard_notes(cards))
    if len(cards[0].scorer.problem.classes) > 2:
        card = _pick(cards, key, "Each class against the rest, for")
        display.small_table(tables.class_table(card))
        display.notes(tables.class_notes(card))


def curves(dataset: Dataset, cards: Sequence[Scorecard], key: str) -> None:
    """Draw the models' curves overlaid or, for amounts, the charts of one model at a time."""
    problem = cards[0].scorer.problem
    if not problem.classes:
        card = _pick(cards, key)
        display.titled_charts(charts.amount_charts(card), dataset)
        display.notes(tables.band_notes([card], None))
        return
    label = cards[0].class_of_interest
    if len(problem.classes) > 2:
        label = look_at("Class, against the rest", dict(enumerate(problem.classes)), f"{key}.class", label, width=260)
    if not (shown := charts.overlaid(cards, label)):
        st.markdown("Curves need probabilities or scores, and rows both of the class and of others.")
        return
    display.titled_charts(charts.curve_charts(shown, label), dataset, across=2)
    left_out = [card.name for card in cards if card not in shown]
    display.notes(tables.band_notes(shown, label, left_out))


def _rule_widgets(table_key: str, name: str, decision: Decision) -> None:
    rule = decision.rule

    def setting(widget: Any, label: str, field: str, *args: Any, **options: Any) -> None:
        bound(
            widget,
            label,
            *args,
            change=lambda new: session.act(ChooseRule(table_key, name, {field: new})),
            **{"value": getattr(rule, field), "key": f"rule.{name}.{field}"} | options,
        )

    setting(st.segmented_control, "Choose it", "way", WAYS, required=True)
    if rule.way == BY_HAND:
        low, high, step = decision.span
        setting(st.slider, "Threshold", "threshold", low, high, value=decision.threshold, step=step, format="%g")
    elif rule.way == BY_COSTS:
        help_text = "Of a positive row that is called negative. Only the ratio of the two costs matters."
        setting(st.number_input, "Cost of a miss", "miss_cost", step=1.0, format="%g", width=130, help=help_text)
        setting(st.number_input, "Cost of a false alarm", "alarm_cost", step=1.0, format="%g", width=130)
    else:
        setting(st.slider, "Recall to reach", "recall", 0.01, 1.0, step=0.01, format="percent")
    reset = ChooseRule(table_key, name, vars(Rule()))
    st.button("Reset", disabled=not rule.is_set, on_click=session.act, args=(reset,), help="Back to the usual cut.")


def threshold(table: OpenTable, dataset: Dataset, cards: Mapping[str, Scorecard], key: str, travels: str) -> None:
    """Draw the controls that choose one model's threshold, and what follows from it.

    `cards` are by the keys of their rules. `travels` says where a chosen threshold goes.
    """
    if not (usable := {card: name for name, card in cards.items() if can_be_cut(card)}):
        st.markdown("A threshold needs probabilities or scores, and rows of both classes.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        card = _pick(list(usable), key)
        decision = Decision(card, table.rules.get(usable[card], Rule()))
        _rule_widgets(table.key, usable[card], decision)
    st.markdown(decision.sentence())
    problem = card.scorer.problem
    matrix, trade, numbers = st.columns([3, 4, 6])
    with matrix:
        model = f"{card.name}, at a threshold of {decision.threshold:.3g}"
        display.chart(confusion_matrix(problem, decision.run), "threshold-confusion", dataset, model)
    with trade:
        display.chart(charts.threshold_chart(decision), "threshold", dataset)
    with numbers:
        display.small_table(decision.table())
    counted = diagnostics.about_the_counts(problem, decision.run)
    display.notes([counted, *decision.notes(), *[travels] * decision.rule.is_set])
