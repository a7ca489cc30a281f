"""Readings of what any page shows of one model's predictions: scorecard, bands and thresholds."""

from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_curve

from core.experiments.decisions import Decision
from core.inference import bands
from core.inference.caveats import caveats_about
from core.inference.scorecard import Line, Scorecard
from core.inference.thresholds import BY_COSTS, BY_RECALL, Rule
from core.predictions.metrics import METRICS
from core.predictions.outcomes import Outcomes

from .cells import Figure, Reading, Readings, ends_of

_POINTS = (0.1, 0.5, 0.8)


def _reading(line: Line, truth: Outcomes) -> Reading:
    return Reading(line.metric.score(truth), ends_of(line.estimate), bool(line.caveat))


def card_readings(where: str, card: Scorecard, truth: Outcomes) -> Readings:
    """Read every line and, of three classes or more, those of the rarest."""
    card = replace(card, baseline=lambda scorer: np.nan)
    readings = {Figure(where, name): _reading(line, truth) for name, line in card.lines.items()}
    if truth.classes > 2 and len(truth):
        rarest = int(np.bincount(truth.y).argmin())
        for name, line in card.lines_of(rarest).items():
            readings[Figure(f"{where}, rarest class", name)] = _reading(line, replace(truth, positive=rarest))
    return readings


def _at(band: bands.Band, position: int, truth: float, warned: bool) -> Reading:
    return Reading(truth, (band.low[position], band.high[position]), warned)


def _binned(
    band: bands.Band, edges: np.ndarray, predicted: np.ndarray, values: np.ndarray, warned: bool
) -> dict[str, Reading]:
    bins = np.searchsorted(edges[1:], predicted, "right")
    with np.errstate(invalid="ignore"):
        truths = np.bincount(bins, values, len(edges)) / np.bincount(bins, minlength=len(edges))
    places = {"lowest": 0, "middle": len(edges) // 2, "highest": -1}
    return {f"{name} bin": _at(band, place, truths[place], warned) for name, place in places.items()}


def _has_both_classes(card: Scorecard) -> bool:
    problem = card.scorer.problem
    return len(problem.classes) == 2 and np.ptp(problem.y) > 0


def bands_of(where: str, card: Scorecard, truth: Outcomes) -> Readings:
    """Read the bands at three points of each curve."""
    scorer = card.scorer
    run = card.run
    own = run.outcomes(scorer.problem)
    if not scorer.problem.classes:
        edges = bands.bin_edges(run, own.predicted)
        warned = bool(caveats_about(scorer.on("mae"), run))
        found = _binned(bands.residuals(scorer, run), edges, truth.predicted, truth.y - truth.predicted, warned)
        return {Figure(f"{where}, band", f"residuals, {point}"): reading for point, reading in found.items()}
    if not _has_both_classes(card):
        return {}
    warned = bool(caveats_about(scorer.on("recall"), run))
    actual = truth.y == truth.positive
    chances = truth.class_scores[:, truth.positive]
    edges = bands.bin_edges(run, own.class_scores[:, own.positive])
    binned = _binned(bands.calibration(scorer, run), edges, chances, actual, warned)
    found = {f"calibration, {point}": reading for point, reading in binned.items()}
    alarms, recalls, _ = roc_curve(actual, chances, drop_intermediate=False)
    roc, precision, benefit = (curve(scorer, run) for curve in (bands.roc, bands.precision_recall, bands.net_benefit))
    for x in _POINTS:
        reached = np.searchsorted(recalls, x)
        hits = recalls[reached] * actual.sum()
        called = chances >= x
        truths = {
            "ROC": (roc, np.interp(x, alarms, recalls)),
            "precision-recall": (precision, hits / (hits + alarms[reached] * (~actual).sum())),
            "net benefit": (benefit, np.mean(called & actual) - np.mean(called & ~actual) * x / (1 - x)),
        }
        for name, (band, value) in truths.items():
            found[f"{name} at {x}"] = _at(band, int(np.abs(band.x - x).argmin()), value, warned)
    return {Figure(f"{where}, band", name): reading for name, reading in found.items()}


def thresholds_of(where: str, card: Scorecard, truth: Outcomes) -> Readings:
    """Read the corrected figures, against those of the chosen threshold on new rows."""
    if not _has_both_classes(card):
        return {}
    best = card.cuts.threshold_for(METRICS["balanced-accuracy"])
    rules = {"at its peak": Rule(threshold=best), "by costs": Rule(BY_COSTS), "by recall": Rule(BY_RECALL)}
    readings = {}
    for label, rule in rules.items():
        decision = Decision(card, rule)
        cut = replace(truth, predicted=(truth.class_scores[:, 1] >= decision.threshold).astype(int))
        for name in ("balanced-accuracy", "recall", "precision"):
            readings[Figure(f"{where}, threshold {label}", name)] = _reading(decision.line(name), cut)
    return readings
