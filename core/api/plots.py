"""Name the charts that a result's `plot` can draw. Each is drawn by the function that its page calls."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import plotly.graph_objects as go

from ..charts import evaluation as evaluation_charts
from ..charts import models as model_charts
from ..charts import scorecard as scorecard_charts
from ..charts import search as search_charts
from ..charts.heading import titled
from ..charts.trio import side_by_side
from ..data.dataset import Dataset
from ..data.table import as_label
from ..experiments.evaluate import summary
from ..experiments.evaluate.assessment import Assessment
from ..experiments.evaluate.trio import lanes_of
from ..experiments.follow_ups.curves import ValidationCurve
from ..experiments.tune import insights
from ..experiments.tune.search import Search
from ..inference import bands, diagnostics
from ..inference.scorecard import Scorecard
from ..inference.scorer import Scorer
from ..notices import InputError, look_up, quoted
from ..resampling.plan import Plan
from .follow_up_log import FollowUpLog

Draw = Callable[[Any], go.Figure]  # takes the `of` of `plot`
Charts = dict[str, Draw]

_OF_RANKINGS = {"roc": bands.ROC, "precision-recall": bands.PRECISION_RECALL}
_OF_PROBABILITIES = {"calibration": bands.CALIBRATION, "net-benefit": bands.NET_BENEFIT}
_OF_AMOUNTS = {"predicted": "Predicted against actual", "residuals": "Residuals"}


def whole(draw: Callable[[], go.Figure]) -> Draw:
    """Wrap a chart that leaves nothing to choose."""

    def draw_whole(of: Any) -> go.Figure:
        if of is not None:
            raise InputError(f"This chart is of no one class, column or method, so leave out `of={of!r}`.")
        return draw()

    return draw_whole


def _chosen(names: Sequence[str], of: Any, kind: str) -> str:
    """Return the name that was asked for, or else the first."""
    return names[0] if of is None else look_up({name: name for name in names}, as_label(of), kind)


def _curve(cards: Sequence[Scorecard], title: str, of: Any) -> go.Figure:
    classes = cards[0].scorer.problem.classes
    label = cards[0].class_of_interest if of is None else classes.index(_chosen(classes, of, "class"))
    if title not in (curves := scorecard_charts.curve_charts(cards, label)):
        raise InputError(f"No held-out row is of the class {quoted(classes[label])}. Choose another with `of`.")
    remarks = [curves[title].layout.meta["remark"], cards[0].curve_caveat]
    return titled(curves[title], remark=" · ".join(filter(None, remarks)))


def _amounts(card: Scorecard, title: str) -> go.Figure:
    return scorecard_charts.amount_charts(card)[title]


def of_predictions(cards: Sequence[Scorecard], scorer: Scorer, dataset: Dataset, plan: Plan | None) -> Charts:
    """Return the charts of held-out predictions. Curves overlay all the scorecards; other charts show the first."""
    if not (cards and len(cards[0].run.rows)):
        return {}
    card, problem = cards[0], cards[0].scorer.problem
    charts: Charts = {}
    if not problem.classes:
        charts |= {name: whole(partial(_amounts, card, title)) for name, title in _OF_AMOUNTS.items()}
    elif shown := scorecard_charts.overlaid(cards, card.class_of_interest):
        curves = _OF_RANKINGS | (_OF_PROBABILITIES if any(each.has_probabilities for each in shown) else {})
        charts |= {name: partial(_curve, cards, title) for name, title in curves.items()}
    if problem.classes and card.has_decisions:
        charts["confusion"] = whole(lambda: titled(model_charts.confusion_matrix(problem, card.run), model=card.name))

    def by_column(of: Any) -> go.Figure:
        name = _chosen(columns, of, "column of few values")
        on_its_rows = card.scorer.on(scorer.metric.name)
        slices = diagnostics.slices(on_its_rows, card.run, dataset.table.frame[name], plan)
        slices = [replace(each, estimate=card.as_allowed(each.estimate)) for each in slices]
        return titled(model_charts.slice_bars(on_its_rows, slices, name), model=card.name)

    if columns := diagnostics.sliceable(dataset.table.frame, problem):
        charts["by-column"] = by_column
    return charts


def of_evaluation(assessment: Assessment) -> Charts:
    """Return the charts of the methods' splits."""

    def splits(kind: str, draw: Callable[..., go.Figure], of: Any) -> go.Figure:
        estimates = {each.method: each for each in summary.charted(assessment, kind)}
        chart = draw(estimates[_chosen(list(estimates), of, "method of this chart")], assessment.scorer)
        return titled(chart, model=assessment.evaluation.candidate.describe())

    kinds = {"folds": evaluation_charts.fold_scores, "distribution": evaluation_charts.distribution}
    charts: Charts = {
        kind: partial(splits, kind, draw) for kind, draw in kinds.items() if summary.charted(assessment, kind)
    }
    if any(lane.estimate for lane in lanes_of(assessment)):
        charts["side-by-side"] = whole(partial(side_by_side, assessment))
    return charts


def of_search(search: Search, log: FollowUpLog) -> Charts:
    """Return the charts of a search's trials."""
    along = partial(_chosen, [dimension.name for dimension in search.space], kind="searched hyperparameter")

    def validation(of: Any) -> go.Figure:
        curve = log.answer(ValidationCurve.ask(search, along(of))).curve
        assert curve is not None
        return search_charts.validation_chart(search, along(of), curve)

    def what_mattered() -> go.Figure:
        if not (shares := insights.importances(search)):
            raise InputError(
                "These trials cannot tell what mattered. Search two hyperparameters or more, with more trials."
            )
        return search_charts.importance_bars(search, shares)

    return {
        "best-so-far": whole(partial(search_charts.best_so_far, search)),
        "hyperparameter": lambda of: search_charts.score_against(search, along(of)),
        "parallel-coordinates": whole(partial(search_charts.parallel_coordinates, search)),
        "what-mattered": whole(what_mattered),
        "validation-curve": validation,
    }
