"""Gives the sections of a report's appendix. Each is one function that yields blocks."""

from collections.abc import Iterator, Sequence

import pandas as pd

from ...charts import evaluation as evaluation_charts
from ...charts import models as model_charts
from ...charts import scorecard as scorecard_charts
from ...charts import search as search_charts
from ...data.dataset import Dataset
from ...data.table import as_labels
from ...experiments import headlines, scorecard_tables
from ...experiments.compare.leaderboard import Leaderboard
from ...experiments.decisions import Decision
from ...experiments.evaluate import summary
from ...experiments.evaluate.assessment import Assessment
from ...experiments.evaluate.trio import lanes_of
from ...experiments.evaluate.working.working import has_working, working_of
from ...experiments.sealing import rows_in_use
from ...experiments.tune.search import Search
from ...experiments.tune.tuning import Tuning
from ...inference.scorecard import Scorecard
from ...notices import in_words, quoted
from ...version import describe_versions, versions
from ..markup import as_plain_text, escaped
from ..results import Results
from ..wording.citations import Bibliography
from ..wording.methods_text import in_full, looks_sentence, mid_sentence
from .blocks import Block, Bullets, Figure, Heading, Paragraph, Table, blocks_of
from .findings import chart_of_every_method, methods_table, named_estimates, remarks, trials_table

SHOWN_ROWS = 1_000
SHOWN_COLUMNS = 50
_SHOWN_TRIALS = 20
_COLUMNS_ACROSS = 8
_MODELS_ACROSS = 3
_ASPECTS = {
    "Discrimination (the c statistic)": ("roc-auc",),
    "Calibration": ("calibration-slope", "calibration-intercept"),
    "Overall": ("brier", "r2", "rmse", "mae"),
    "Decisions (recall is sensitivity, and precision is PPV)": ("recall", "specificity", "precision", "npv"),
}


def _notes(lines: Sequence[str]) -> Paragraph:
    return Paragraph(" ".join(lines), "note")


def _every_metric(cards: Sequence[Scorecard], caption: str) -> Iterator[Block]:
    # Paper cannot scroll sideways, so many models come a few at a time.
    for start in range(0, len(cards), _MODELS_ACROSS):
        yield Table(caption, scorecard_tables.scorecard_table(cards[start : start + _MODELS_ACROSS]))
    yield _notes(scorecard_tables.scorecard_notes(cards))
    yield Table(f"Each class against the rest: {cards[0].name}", scorecard_tables.class_table(cards[0]))
    yield _notes(scorecard_tables.class_notes(cards[0]))


def _main_figures(card: Scorecard) -> Bullets:
    """Return the few figures that a results section quotes, under the names that reviewers look for."""
    items = []
    for aspect, names in _ASPECTS.items():
        if lines := [card.lines[name] for name in names if name in card.lines]:
            figures = (f"{mid_sentence(line.metric.label)} {scorecard_tables.cell(line)}" for line in lines)
            items.append(f"**{aspect}:** {'; '.join(figures)}.")
    return Bullets(items)


def _how_scored(card: Scorecard, papers: Bibliography) -> Paragraph:
    """Return the method behind each of a scorecard's intervals, and behind its figures on probabilities."""
    metrics: dict[str, list[str]] = {}
    for line in card.lines.values():
        if interval := line.estimate.interval:
            method = f"{in_full(interval.name)}{papers.cite(interval.method)}"
            metrics.setdefault(method, []).append(mid_sentence(line.metric.label))
    clauses = [f"by {method} for {in_words(names)}" for method, names in metrics.items()]
    sentences = [f"Intervals are {'; '.join(clauses)}."] if clauses else []
    if card.has_probabilities:
        sentences.append(
            f"We judged calibration{papers.cite('van-calster')} by the slope of a logistic regression of the outcome "
            "on the logit of its predicted probability, by the intercept with that slope held at 1, and by a curve. "
            f"We judged clinical usefulness by net benefit{papers.cite('vickers')}."
        )
    return Paragraph(escaped(" ".join(sentences)))


def scorecard(
    cards: Sequence[Scorecard], decisions: Sequence[Decision], basis: str, papers: Bibliography
) -> Iterator[Block]:
    """Yield every metric of these models, their curves, and what each chosen threshold gives.

    `basis` says in Markdown what the first one's figures are of.
    """
    has_intervals = any(line.estimate.interval for line in cards[0].lines.values())
    yield Heading("Scorecard", answers=("12e", "23a") if has_intervals else ("12e",))
    terms = [scorecard_tables.about_the_intervals(cards[0]), *scorecard_tables.about_the_classes(cards[0])]
    yield Paragraph(" ".join([basis, *terms, scorecard_tables.further_caveat(cards[0])]))
    yield _main_figures(cards[0])
    yield _how_scored(cards[0], papers)
    yield from _every_metric(cards, "Every metric")
    label = cards[0].class_of_interest if cards[0].scorer.problem.classes else None
    if drawn := cards[:1] if label is None else scorecard_charts.overlaid(cards, label):
        for title, chart in scorecard_charts.charts_of(drawn).items():
            parts = [chart.layout.meta.get(name) for name in ("model", "remark", "level")]
            yield Figure(f"{title} ({'; '.join(filter(None, parts))})", chart)
        yield _notes(scorecard_tables.band_notes(drawn, label))
    for decision in decisions:
        card = decision.card
        yield Heading(f"Threshold for {card.name}", 2, answers=("15",))
        yield Paragraph(f"{decision.sentence()} The scorecard above is at the usual threshold.")
        matrix = model_charts.confusion_matrix(card.scorer.problem, decision.run)
        yield Figure("Confusion matrix at the chosen threshold", matrix)
        yield Table(f"At the chosen threshold: {card.name}", decision.table())
        yield _notes(decision.notes())


def the_working(assessment: Assessment) -> Iterator[Block]:
    """Yield the calculation of each of the three methods, as Compare shows it."""
    for lane in filter(has_working, lanes_of(assessment)):
        working = working_of(assessment, lane)
        yield Heading(f"{working.title}: the working")
        for part in working.parts:
            yield Table(f"{working.title}. {part.title}", pd.DataFrame(part.steps, columns=["Step", "Calculation"]))
        yield Paragraph(" ".join(working.remarks))


def all_methods(assessment: Assessment) -> Iterator[Block]:
    """Yield every method that ran, with the scores of its splits."""
    evaluation = assessment.evaluation
    model = evaluation.candidate.in_markdown(evaluation.candidate.describe())
    yield Heading("All methods")
    yield Paragraph(f"{model}, under each resampling method. Seed {evaluation.experiment.seed}.")
    yield Figure("Every method's estimate and interval", chart_of_every_method(assessment))
    yield Bullets(summary.why_they_differ(assessment))
    yield from methods_table(assessment, named_estimates(assessment), "Every method")
    for estimate in summary.charted(assessment, "folds")[:1]:
        chart = evaluation_charts.fold_scores(estimate, assessment.scorer)
        yield Figure(f"{estimate.label}: score in each fold", chart)
    for estimate in summary.charted(assessment, "distribution")[-1:]:
        chart = evaluation_charts.distribution(estimate, assessment.scorer)
        yield Figure(f"{estimate.label}: scores over the splits", chart)
    yield from remarks(assessment.own_notices)


def second_table(assessment: Assessment) -> Iterator[Block]:
    """Yield the scores on a second table, if there is one. They are apart from those that resample the first."""
    if second := assessment.evaluation.experiment.design.second:
        yield Heading("The second table")
        yield Paragraph(summary.on_second_table(assessment))
        if card := assessment.external_scorecard:
            yield from _every_metric([card], f"Every metric on {second.dataset.source.name}")


def course_of_search(search: Search) -> Iterator[Block]:
    """Yield how a search got to its winner, and more of its trials."""
    yield Heading("The search in detail", answers=("12c",))
    yield Paragraph(
        f"Each trial was scored on the {len(search.rows):,} {rows_in_use(search.experiment.sealed)} "
        f"({search.plan.splitter}). Seed {search.experiment.seed}."
    )
    yield Figure("Best score so far", search_charts.best_so_far(search))
    yield trials_table(search, _SHOWN_TRIALS)
    yield from remarks(Tuning(search).own_notices)


def pairs_of_models(board: Leaderboard) -> Iterator[Block]:
    """Yield the test of every two models."""
    yield Heading("The models in pairs")
    yield Table("The difference of every two models", board.pair_table())
    rope = f"Better, equal and worse are probabilities, where a difference under {board.rope:g} counts as equal."
    yield _notes([rope, f"Seed {board.comparison.experiment.seed}."])
    yield from remarks(board.notices)


def looks_at_test_set(results: Results) -> Iterator[Block]:
    """Yield every score that was read from the test set, if it was opened."""
    if not results.final_tests:
        return
    view = results.view
    rows = [
        {
            "Look": look,
            "Model": name,
            "Score": as_plain_text(headlines.headline(estimate, test.scorer(view), view.level)),
            "Interval": f"{estimate.interval.name}. {estimate.caveat}".strip(". ") if estimate.interval else "",
        }
        for look, test in results.looks
        for name, estimate in zip(test.names(view), test.estimates(view))
    ]
    yield Heading("Test set")
    yield Paragraph(looks_sentence(len(results.final_tests)), "warning" if len(results.final_tests) > 1 else "body")
    yield Table("The scores on the test set", pd.DataFrame(rows))


def record(dataset: Dataset, seed: int, more: Sequence[str] = ()) -> Iterator[Block]:
    """Yield what someone needs to repeat the run. `more` are further lines, in Markdown."""
    table = dataset.table
    fingerprint = f", SHA-256 {quoted(table.sha256)}" if table.sha256 else ""
    software = escaped(describe_versions(versions()))
    yield Heading("Record of the run")
    yield Bullets(
        [f"**Seed:** {seed}", f"**Data:** {quoted(table.name)}{fingerprint}", f"**Versions:** {software}", *more]
    )


def card_section(card: str, has_subgroups: bool) -> Iterator[Block]:
    """Yield a model card, which is given in Markdown."""
    yield Heading("Model card", on_new_page=True, answers=("23a",) if has_subgroups else ())
    yield from blocks_of(card, "Model card")


def _cells(column: pd.Series) -> pd.Series:
    return column.astype("str") if column.dtype.kind == "M" else as_labels(column)


def data_rows(dataset: Dataset) -> Iterator[Block]:
    """Yield the first rows of the table as read, a few columns at a time."""
    frame = dataset.table.frame
    rows = frame.iloc[:SHOWN_ROWS, :SHOWN_COLUMNS].apply(_cells).fillna("")
    rows = rows.set_axis(pd.RangeIndex(1, len(rows) + 1, name="Row"))
    yield Heading("Data rows", on_new_page=True)
    yield _notes([f"{len(rows):,} of {len(frame):,} rows and {rows.shape[1]} of {frame.shape[1]:,} columns, as read."])
    for start in range(0, rows.shape[1], _COLUMNS_ACROSS):
        part = rows.iloc[:, start : start + _COLUMNS_ACROSS]
        yield Table(f"Columns {start + 1} to {start + part.shape[1]}", part.reset_index(allow_duplicates=True))
