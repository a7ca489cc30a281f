"""Write scorecards as tables of text, with the notes that belong under them."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ..inference.calibration_curve import FEWEST_OF_A_CLASS, FEWEST_RISKS
from ..inference.caveats import caveats_about
from ..inference.scorecard import Line, Scorecard
from ..notices import in_words, listed, quoted
from ..predictions.metrics import LABELS, METRICS, Metric

MARK = "⚠"


def cell(line: Line) -> str:
    """Write a line's figure as "84.6% (81.2% to 88.0%)". A mark sends the reader to the notes."""
    estimate = line.estimate
    score = line.metric.format(estimate.score)
    if estimate.interval is None:
        return score
    return f"{score} ({estimate.interval_text(line.metric)}) {MARK if line.caveat else ''}".strip()


def _baseline(line: Line) -> str:
    return line.metric.format(line.baseline) if line.metric.ideal is None else f"ideal: {line.metric.ideal:g}"


def _lacking(metric: Metric) -> str:
    return "needs a threshold" if metric.needs == LABELS else "needs probabilities"


def scorecard_table(cards: Sequence[Scorecard]) -> pd.DataFrame:
    """Return a line for each metric, and a column for each model. The baseline is that of the first one's rows."""
    rows = []
    for name, metric in METRICS.items():
        if lines := [card.lines[name] for card in cards if name in card.lines]:
            cells = [cell(card.lines[name]) if name in card.lines else _lacking(metric) for card in cards]
            rows.append([metric.label, *cells, _baseline(lines[0])])
    positive = cards[0].scorer.problem.spec.positive
    first = "Metric" if positive is None else f"Metric (positive class: {positive})"
    names = [card.name for card in cards]
    models = [f"{name} " if name in (first, "Baseline") else name for name in names]  # no two columns alike
    return pd.DataFrame(rows, columns=[first, *models, "Baseline"])


def class_table(card: Scorecard) -> pd.DataFrame:
    """Return a line for each class against the rest. It is empty unless there are three or more."""
    problem = card.scorer.problem
    counts = np.bincount(problem.y, minlength=len(problem.classes)) if card.by_class else ()
    return pd.DataFrame(
        {"Class": label, "Rows": count} | {line.metric.label: cell(line) for line in lines.values()}
        for (label, lines), count in zip(card.by_class.items(), counts)
    )


def notes_on(lines: Iterable[tuple[str, Line]]) -> list[str]:
    """Write one note for each reason, naming the figures that it holds for."""
    figures: dict[str, list[str]] = {}
    for name, line in lines:
        if line.reason:
            figures.setdefault(f"Undefined where {line.reason}", []).append(name)
        if line.caveat:
            figures.setdefault(f"{MARK} Only a rough guide, since {line.caveat}", []).append(name)
    return [f"{why}: {in_words(dict.fromkeys(names))}." for why, names in figures.items()]


def about_the_classes(card: Scorecard) -> list[str]:
    """Say which class the figures about one class are of. For amounts there is no sentence."""
    problem = card.scorer.problem
    if not problem.classes:
        return []
    if problem.positive is not None:
        rest = f", against the other {len(problem.classes) - 1}" if len(problem.classes) > 2 else ""
        return [f"The positive class is {quoted(problem.spec.positive)}{rest}."]
    return [f"Figures about one class, such as recall, are means over the {len(problem.classes)} classes."]


def about_the_intervals(card: Scorecard) -> str:
    """Say what stands in brackets after a figure, or why nothing does."""
    return card.no_interval or f"In brackets, {card.scorer.view.level:.0%} intervals."


def further_caveat(card: Scorecard) -> str:
    """Return a scorecard's caveat, unless `about_the_intervals` says the same."""
    return "" if card.caveat == card.no_interval else card.caveat


def scorecard_notes(cards: Sequence[Scorecard]) -> list[str]:
    """Write the notes for `scorecard_table`, in Markdown."""
    lines = [line for card in cards for line in card.lines.values()]
    notes = [" ".join([about_the_intervals(cards[0]), *about_the_classes(cards[0])])]
    notes += notes_on((line.metric.label, line) for line in lines)
    lacking = [line.metric.label for line in lines if np.isnan(line.baseline) and line.metric.ideal is None]
    if lacking and cards[0].scorer.problem.classes:
        notes.append(f"The baseline gives every row one class, so it has no {in_words(dict.fromkeys(lacking))}.")
    is_uneven = len({len(card.scorer.problem) for card in cards}) > 1
    for card in cards:
        rows = f"Scored on {len(card.scorer.problem):,} rows." if is_uneven else ""
        cut = "" if card.threshold is None else f"Figures such as recall are at the threshold {card.threshold:g}."
        remarks = filter(None, [rows, cut, further_caveat(card), *(notice.message for notice in card.notices)])
        notes += [f"{quoted(card.name)}: {remark}" if len(cards) > 1 else remark for remark in remarks]
    return notes


def class_notes(card: Scorecard) -> list[str]:
    """Write the notes for `class_table`, in Markdown."""
    return notes_on((quoted(label), line) for label, lines in card.by_class.items() for line in lines.values())


def _calibration_notes(cards: Sequence[Scorecard], label: int) -> list[str]:
    """Say how the calibration chart was made, and why a model has no smooth curve."""
    notes = []
    if knots := sorted({len(spline.knots) for card in cards if (spline := card.spline(label))}):
        notes.append(
            "The calibration curve is a logistic regression on a restricted cubic spline of the logit, with "
            f"{' or '.join(map(str, knots))} knots. It leaves out risks of nearly 0 or 1."
        )
    if rough := [card.name for card in cards if not card.spline(label)]:
        notes.append(
            f"No smooth curve for {listed(rough)}: one needs {FEWEST_RISKS} different risks, not mostly 0 or 1, and "
            f"{FEWEST_OF_A_CLASS} rows of each class, whose risks overlap."
        )
    points = "Points are bins of about equal size. " if rough or len(cards) == 1 else ""
    histogram = "The histogram shows each class's risks as shares of that class, scaled to the model's tallest bar."
    return [*notes, points + histogram]


def band_notes(cards: Sequence[Scorecard], label: int | None, left_out: Sequence[str] = ()) -> list[str]:
    """Write the notes for the curves of this class, or of amounts, in Markdown."""
    scorer = cards[0].scorer
    no_bands = cards[0].no_interval
    bands = no_bands or f"Bands are {scorer.view.level:.0%} intervals at each point, not for a whole curve at once."
    if label is None:
        notes = [f"Residuals are averaged in bins of about equal size. {bands}"]
        scorer = scorer.on("mae")
    else:
        notes = [f"For {quoted(scorer.problem.classes[label])} against the rest. {bands}"]
        scorer = scorer.for_class(label).on("recall")
    if label is not None and (with_risks := [card for card in cards if card.has_probabilities]):
        notes.append(" ".join(_calibration_notes(with_risks, label)))
        notes.append("Net benefit counts true positives for each row, less false ones at the odds of the threshold.")
    caveats = dict.fromkeys(caveat.brief for card in cards for caveat in caveats_about(scorer, card.run))
    notes += [f"{MARK} The bands are only a rough guide, since {caveat}." for caveat in caveats if not no_bands]
    notes += [
        f"{quoted(card.name)}: {caveat}" for card in cards if (caveat := card.curve_caveat or further_caveat(card))
    ]
    return [*notes, f"Not drawn: {listed(left_out)}."] if left_out else notes
