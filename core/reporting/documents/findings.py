"""Gives each kind of result its figure, its table, and the few sentences that read them."""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd
import plotly.graph_objects as go

from ...charts import evaluation as evaluation_charts
from ...charts import models as model_charts
from ...charts import search as search_charts
from ...charts import trio
from ...experiments import headlines
from ...experiments.compare.leaderboard import Leaderboard
from ...experiments.evaluate import summary
from ...experiments.evaluate.assessment import Assessment
from ...experiments.score.scoring import Scoring
from ...experiments.tune import insights
from ...experiments.tune.honest import estimate_for, honest_estimates
from ...experiments.tune.search import Search
from ...experiments.tune.tuned import TunedCandidate
from ...inference.estimate import Estimate
from ...inference.scorer import Scorer
from ...learning.recipe import show
from ...notices import Notice, counted, quoted
from ..wording.differences import differences, in_a_sentence, three_estimates
from ..wording.methods_text import mid_sentence
from .blocks import Block, Bullets, Figure, Heading, Paragraph, Table

_BEST_TRIALS = 5


def warning(message: str) -> Paragraph:
    """Return a paragraph that stands out, also in black and white."""
    return Paragraph(f"**Warning:** {message}", "warning")


def remarks(notices: Iterable[Notice]) -> Iterator[Block]:
    """Yield each notice once: the serious ones as warnings, and then the others in small print."""
    distinct = {notice.message: notice for notice in notices}.values()
    yield from (warning(notice.message) for notice in distinct if notice.serious)
    yield from (Paragraph(notice.message, "note") for notice in distinct if not notice.serious)


def _figures(estimate: Estimate, scorer: Scorer) -> dict[str, str]:
    """Return the cells of a score and its interval."""
    metric = scorer.metric
    interval = f"{scorer.view.level:.0%} interval"
    return {metric.label: metric.format(estimate.score), interval: estimate.interval_text(metric)}


def methods_table(assessment: Assessment, named: Sequence[tuple[str, Estimate]], caption: str) -> Iterator[Block]:
    """Yield a table of these estimates, and below it their caveats."""
    rows = [
        {"Method": name, **_figures(estimate, assessment.scorer)}
        | {"Interval by": estimate.interval.name if estimate.interval else "", "Splits": estimate.plans[0].splitter}
        for name, estimate in named
    ]
    yield Table(caption, pd.DataFrame(rows))
    by_caveat: dict[str, list[str]] = {}
    for _, estimate in named:
        if estimate.caveat:
            by_caveat.setdefault(estimate.caveat, []).append(estimate.label)
    for caveat, labels in by_caveat.items():
        yield Paragraph(f"{'; '.join(labels)}: {caveat}", "note")


def named_estimates(assessment: Assessment) -> list[tuple[str, Estimate]]:
    """Return every estimate under its name. A tuned model's has no star: its number to report is its search's."""
    named = summary.with_recommended(assessment)
    return [(each.label, each) for _, each in named] if assessment.evaluation.candidate.is_tuned else named


def chart_of_every_method(assessment: Assessment) -> go.Figure:
    """Draw every method's interval, below the search's own estimate if the model was tuned for this metric."""
    candidate = assessment.evaluation.candidate
    honest = None
    if isinstance(candidate, TunedCandidate) and candidate.search.scorer.metric.name == assessment.metric.name:
        honest = estimate_for(candidate.search, candidate.trial, assessment.view.level)
    return evaluation_charts.interval_bars(assessment, honest)


def methods_compared(assessment: Assessment) -> Iterator[Block]:
    """Yield holdout, k-fold and the bootstrap side by side and why they differ, or else the methods that ran."""
    scorer = assessment.scorer
    three = three_estimates(assessment)
    named = named_estimates(assessment)
    best = assessment.recommended
    if best and len(three) > 1:
        named = [(name, each) for name, each in named if each is best or each in three.values()]
    is_tuned = assessment.evaluation.candidate.is_tuned
    yield Heading("The methods compared")
    if is_tuned:
        yield warning("This model was tuned on these rows, so every score that resamples them tends to be optimistic.")
    model = assessment.evaluation.candidate.name
    caption = f"{model}: {mid_sentence(scorer.metric.label)} by each method, with its {scorer.view.level:.0%} interval"
    if len(three) > 1:
        yield Figure(caption, trio.side_by_side(assessment), in_a_sentence(three, scorer.metric))
    else:
        yield Figure(caption, chart_of_every_method(assessment), in_a_sentence(dict(named), scorer.metric))
    star = "; ★ marks the number to report" if best and not is_tuned else ""
    yield from methods_table(assessment, named, f"{model}: the estimates{star}")
    if len(three) > 1:
        agreement, reasons = differences(assessment)
        yield Heading("Why they differ")
        yield Paragraph(agreement)
        yield Bullets(reasons)


def trials_table(search: Search, count: int) -> Table:
    """Return the best trials, with their settings and their own scores."""
    metric = search.scorer.metric
    best = search.ranked[: min(count, len(search.scored))]
    rows = [
        {"Rank": rank, "Trial": trial.number, metric.label: metric.format(trial.score)}
        | {name: show(value) for name, value in trial.params.items()}
        for rank, trial in enumerate(best, 1)
    ]
    return Table(f"The best {len(best)} of {counted(len(search.trials), 'trial')}", pd.DataFrame(rows))


def search_made(search: Search, level: float, search_count: int) -> Iterator[Block]:
    """Yield a search's trials, its winner, and why the winner's own score is not the one to report."""
    metric = search.scorer.metric
    assert search.best is not None
    winner = insights.describe_params(search.best)
    own_score = metric.format(search.best.score)
    honest = honest_estimates(search, level)[0]
    default = f"The default settings score {metric.format(search.default.score)}." if search.default else ""
    model = search.recipe.in_markdown(search.recipe.describe())
    yield Heading("The search")
    yield Paragraph(f"{model} was tuned. {insights.gain_sentence(search, level)} {default}")
    yield Paragraph(
        f"The winner is {quoted(winner)}. Its own score, {own_score}, tends to be optimistic, because it was picked "
        f"for scoring well. Allowing for that: {headlines.headline(honest, search.scorer, level)}. {honest.caveat}"
    )
    if search_count > 1:
        yield warning(f"{search_count} searches were run on these rows; no estimate allows for choosing among them.")
    description = f"{counted(len(search.trials), 'trial')}. The best is {winner}, with {metric.label} {own_score}."
    yield Figure(f"The trials of {search.recipe.describe()}", search_charts.trial_scatter(search), description)
    yield trials_table(search, _BEST_TRIALS)


def models_compared(board: Leaderboard) -> Iterator[Block]:
    """Yield the verdict on the models, and each one's score beside its gap to the leader."""
    scorer = board.scorer
    yield Heading("The models compared")
    yield Paragraph(board.verdict())
    yield from (warning(f"{remark} Its score below tends to be optimistic.") for remark in board.tuning_remarks())
    estimates = {entry.name: entry.estimate for entry in board.entries}
    caption = f"{scorer.metric.label} of each model, with its {scorer.view.level:.0%} interval"
    yield Figure(caption, model_charts.leaderboard(board), in_a_sentence(estimates, scorer.metric))
    pairs = zip(board.pairs, board.pair_table().to_dict("records"))
    tests = {
        pair.second: {"Leader minus this": cells["Difference"], "Holm p": cells["Holm p"]}
        for pair, cells in pairs
        if pair.first is board.scored[0]
    }
    rows = [{"Model": each.name, **_figures(each.estimate, scorer), **tests.get(each, {})} for each in board.entries]
    yield Table("The models, the best first", pd.DataFrame(rows).fillna(""))
    yield Paragraph(board.method_note(), "note")


def predictions_scored(scoring: Scoring) -> Iterator[Block]:
    """Yield the score of each column of predictions."""
    scorer = scoring.scorer
    estimates = {column.name: estimate for column, estimate in scoring.ranked}
    caption = f"{scorer.metric.label} of the predictions, with its {scorer.view.level:.0%} interval"
    yield Heading("The scores")
    yield Figure(caption, model_charts.prediction_bars(scoring), in_a_sentence(estimates, scorer.metric))
    yield Table("The columns of predictions, the best first", scoring.table())
    yield Paragraph(scoring.method_note(), "note")
