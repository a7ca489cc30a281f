"""Put findings in words. Each sentence is computed, and claims no more than the number of samples can show."""

import numpy as np

from ..inference.methods import METHODS
from ..inference.splitting import mean_of
from ..notices import counted
from ..predictions.metrics import Metric
from .findings import Findings, Record, error_of_mean, sd_of

KOHAVI_FOLDS = (2, 5, 10, 20)
RECOMMENDED_LABEL = "Recommended"
HOLDS = "holds"
UNCLEAR = "unclear"
MISSES = "misses"
ENOUGH_SAMPLES = 30
_MOST_OPTIMISM_LEFT = 0.25
_TOO_WIDE = 0.5  # half of the scale from 0 to 1
_CLEARLY_NARROWER = 0.9  # of a dozen intervals, some slightly narrower one will hold by luck


def amount(metric: Metric, value: float) -> str:
    """Format the distance between two scores, without a sign."""
    return metric.format(abs(value), signed=True).lstrip("+")


def standing(record: Record, level: float) -> str:
    """Say whether a method's interval holds, misses, or cannot be judged yet.

    It holds within one simulation error of its level, and misses if chance cannot explain the gap.
    """
    if record.coverage_range[1] < level:
        return MISSES
    count = record.judged.sum()
    near = record.coverage >= level - (level * (1 - level) / count) ** 0.5
    return HOLDS if near and count >= ENOUGH_SAMPLES else UNCLEAR


def is_too_wide(record: Record, metric: Metric) -> bool:
    """Tell whether the intervals say little: wider than half of a score's scale, or than a loss itself."""
    if metric.high == 1 or metric.ideal is not None:
        return record.width > _TOO_WIDE
    return record.width > abs(mean_of(record.truths))


def judgement(record: Record, findings: Findings) -> str:
    """Return a method's `standing`, and say so if its interval holds only by being wide."""
    word = standing(record, findings.level)
    return f"{word}, but wide" if word == HOLDS and is_too_wide(record, findings.metric) else word


def explain_judgements(level: float) -> str:
    """Define the words of `judgement`, in Markdown."""
    return (
        f"An interval **{HOLDS}** if it covered the truth in about {level:.0%} of the samples or more, and "
        f"**{MISSES}** if it fell short by more than chance explains. Otherwise it is **{UNCLEAR}**: run more samples. "
        "A **wide** one spans over half of the scale, or more than the error itself, and so says little."
    )


def is_biased(record: Record) -> bool:
    """Tell whether the mean error is more than two of its standard errors from zero."""
    return abs(record.bias) > 2 * record.bias_error


def clearly_worse(record: Record, best: Record) -> bool:
    """Tell whether a method is clearly worse than `best`, by their squared errors on the same samples."""
    excess = (record.scores - record.truths) ** 2 - (best.scores - best.truths) ** 2
    return bool(np.nansum(excess) > 2 * error_of_mean(excess) * np.count_nonzero(~np.isnan(excess)))


def _lean(record: Record, metric: Metric) -> str:
    if not is_biased(record):
        return "shows no clear bias"
    direction = "optimistic" if record.bias * metric.sign > 0 else "pessimistic"
    if metric.ideal is not None:
        direction = "too high" if record.bias > 0 else "too low"
    return f"is {direction} by {amount(metric, record.bias)}"


def _closest(findings: Findings) -> str:
    best = min(findings.scored, key=lambda record: record.rmse)
    cheapest = min((record for record in findings.scored if not clearly_worse(record, best)), key=lambda r: r.fits)
    sentence = (
        f"Closest to the truth is **{best.label}**, typically off by {amount(findings.metric, best.rmse)} "
        f"for {counted(round(best.fits), 'fit')}."
    )
    if cheapest.fits < best.fits:
        sentence += (
            f" **{cheapest.label}** is not clearly worse ({amount(findings.metric, cheapest.rmse)}) "
            f"with {counted(round(cheapest.fits), 'fit')}."
        )
    return sentence


def _width_to_beat(record: Record) -> float:
    """Return the width to rank by, which keeps the recommended interval first unless another is clearly narrower."""
    if record.label == RECOMMENDED_LABEL:
        return record.width * _CLEARLY_NARROWER
    return record.width


def _interval_to_trust(findings: Findings) -> list[str]:
    level = findings.level
    records = findings.with_intervals
    if not records:
        return []

    def performance(record: Record) -> str:
        return (
            f"covered the truth in {record.coverage:.0%} of samples and is {amount(findings.metric, record.width)} wide"
        )

    if len(findings.truths) < ENOUGH_SAMPLES:
        return [f"Fewer than {ENOUGH_SAMPLES} samples cannot show that an interval holds."]
    if holding := [record for record in records if standing(record, level) == HOLDS]:
        best = min(holding, key=_width_to_beat)
        sentences = [
            f"Here, trust **{best.label}**: its {level:.0%} interval {performance(best)}, "
            f"and no other that held is much narrower."
        ]
        if is_too_wide(best, findings.metric):
            sentences[0] += f" **That is too wide to say much:** it takes more than {findings.size:,} {findings.noun}."
    else:
        best = max(records, key=lambda record: record.coverage)
        sentences = [
            f"**No {level:.0%} interval is shown to hold here.** The nearest, {best.label}, {performance(best)}."
        ]
    for record in records:
        if record.label == RECOMMENDED_LABEL and record is not best:
            sentences[0] += f" The recommended interval {performance(record)}."
    return sentences


def trust(findings: Findings) -> list[str]:
    """Give the verdict on a free choice of methods: whose interval holds, who is closest, and who misleads."""
    sentences = [*_interval_to_trust(findings), _closest(findings)]
    if missing := [record for record in findings.with_intervals if standing(record, findings.level) == MISSES]:
        shares = "; ".join(f"{record.label} ({record.coverage:.0%})" for record in missing)
        sentences.append(f"Intervals that covered too seldom: {shares}.")
    worst = max(findings.scored, key=lambda record: abs(record.bias))
    if is_biased(worst):
        sentences.append(f"The most biased is {worst.label}, which {_lean(worst, findings.metric)}.")
    return sentences


def kfold_label(k: int, stratified: bool) -> str:
    """Name an arm of Kohavi's study. Saved studies know their arms by this label, so it cannot be reworded."""
    return f"{k}-fold, stratified" if stratified else f"{k}-fold"


def compare_folds(findings: Findings) -> list[str]:
    """Give the verdict on Kohavi's study: how bias and sd change with k, and whether stratifying helped."""
    metric = findings.metric
    named = {record.label: record for record in findings.scored}
    sentences = [_closest(findings)]
    usual = (kfold_label(2, False), kfold_label(10, True), METHODS["loocv"].label, METHODS["bootstrap-632"].label)
    shown = [named[label] for label in usual if label in named]
    sentences.append(
        "; ".join(f"{r.label} {_lean(r, metric)} (sd {amount(metric, sd_of(r.scores))})" for r in shown) + "."
    )
    twins = [(kfold_label(k, False), kfold_label(k, True)) for k in KOHAVI_FOLDS]
    if pairs := [(named[plain], named[stratified]) for plain, stratified in twins if {plain, stratified} <= set(named)]:
        better = sum(stratified.rmse < plain.rmse for plain, stratified in pairs)
        sentences.append(f"Stratifying gave the smaller typical error for {better} of the {len(pairs)} values of k.")
    return sentences


def compare_holdouts(findings: Findings) -> list[str]:
    """Give the verdict on Hawkins's study, which sets each holdout against the first arm, leave-one-out."""
    first, *holdouts = findings.scored

    def against_first(record: Record) -> str:
        if clearly_worse(record, first):
            return "clearly worse"
        return "clearly better" if clearly_worse(first, record) else "not clearly different"

    others = (f"{r.label}: {amount(findings.metric, r.rmse)}, {against_first(r)}." for r in holdouts)
    lead = f"**{first.label}** is typically off the true R² by {amount(findings.metric, first.rmse)}."
    return [" ".join([lead, *others])]


def judge_optimism(findings: Findings) -> list[str]:
    """Give the verdict on Harrell's bootstrap: how much of the training score's optimism it leaves."""
    metric = findings.metric
    named = {record.label: record for record in findings.scored}
    seen, corrected = (named.get(METHODS[name].label) for name in ("resubstitution", "bootstrap-optimism"))
    if not (seen and corrected):
        return [_closest(findings)]
    share_left = corrected.bias / seen.bias if is_biased(seen) and is_biased(corrected) else 0.0
    if share_left > _MOST_OPTIMISM_LEFT:
        answer = f"**The optimism bootstrap fails here:** it leaves {share_left:.0%} of the optimism."
    else:
        answer = f"**The optimism bootstrap {'works' if is_biased(seen) else 'has little to correct'} here.**"
    leans = f"The training score {_lean(seen, metric)}, and the corrected one {_lean(corrected, metric)}."
    return [f"{answer} {leans}", _closest(findings)]
