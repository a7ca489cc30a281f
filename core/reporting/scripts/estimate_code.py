"""Writes the part of a script that computes each method's estimate."""

import numpy as np

from ...inference import nested
from ...inference.estimate import Estimate
from ...inference.scorer import Scorer
from ...predictions.run import Run
from .linking import names_used
from .problem_code import splits_code
from .source_code import lines

# Methods that are not simply a splitter. {left_out} is the bootstrap's leave-one-out score. Where the score is a
# root, {squared} undoes it before the blending, and {root} takes it again.
_ESTIMATES = {
    "resubstitution": "score_of(rows, seen)",
    "bootstrap-naive": "mean_score(run(model, ((train, train) for train, _ in resamples({rounds}))))",
    "bootstrap-oob": "mean_score(out_of_bag)",
    "bootstrap-loo": "score_by_row(out_of_bag)",
    "bootstrap-loo-single": "pooled_score(run(model, one_aside({rounds})))",
    "bootstrap-632": "point_632(score_of(rows, seen){squared}, {left_out}{squared}){root}",
    "bootstrap-632plus": "point_632_plus(score_of(rows, seen){squared}, {left_out}{squared}, "
    "no_information(seen){squared}){root}",
    "bootstrap-optimism": "optimism_corrected(model, score_of(rows, seen), resamples({rounds}))",
}
_SHARED = {"seen": "predict(model, rows, rows)", "out_of_bag": "run(model, resamples({rounds}))"}


def centre_code(estimate: Estimate, scorer: Scorer, run: Run) -> str:
    """Return the name of the script's function that turns the splits' predictions into this estimate."""
    if not estimate.pooled and estimate.method != "loocv":
        return "mean_score"
    # The recommended RMSE is the root of the splits' mean MSE, which differs from pooling if their sizes do.
    pooled = scorer.metric.score(run.outcomes(scorer.problem))
    if scorer.metric.root_of and not np.isclose(pooled, estimate.score, rtol=1e-12, atol=0):
        return "root_mean_square"
    return "pooled_score"


def _estimate_code(estimate: Estimate, scorer: Scorer, run: Run) -> str:
    """Return the expression that computes one estimate."""
    metric = scorer.metric
    squared, root = (" ** 2", " ** 0.5") if metric.root_of else ("", "")
    if len(run.errors) == run.fits or estimate.is_withheld:
        return "np.nan"
    if estimate.method == "bootstrap-naive" and scorer.problem.has_unequal_groups:  # its rounds count alike
        return f"np.nanmean([mean_score(run(model, [(train, train)])) for train, _ in resamples({run.fits})])"
    if estimate.method in _ESTIMATES:
        left_out = "score_by_row(out_of_bag)" if metric.poolable else "mean_score(out_of_bag)"
        return _ESTIMATES[estimate.method].format(rounds=run.fits, left_out=left_out, squared=squared, root=root)
    pairs = splits_code(scorer.problem, estimate.plans[0])
    if estimate.method == "nested-cv" and not estimate.pooled:
        pooled = "pooled_square" if metric.root_of else "pooled_score"
        return f"nested_cv(model, {pairs}, {pooled if metric.poolable else 'mean_by_size'}, k={nested.FOLDS}){root}"
    return f"{centre_code(estimate, scorer, run)}(run(model, {pairs}))"


def estimates_code(named: dict[str, Estimate], scorer: Scorer, runs: dict[str, Run], rounds: int) -> str:
    """Return the section that puts each estimate into `scores` under its name. `rounds` are the bootstrap's."""
    codes: dict[str, str] = {}
    for name, estimate in named.items():
        code = _estimate_code(estimate, scorer, runs[estimate.plans[0].key])
        codes[name] = f'scores["{estimate.method}"]' if codes.get(estimate.method) == code else code
    scores = lines(*(f'scores["{name}"] = {code}' for name, code in codes.items()))
    shared = [f"{name} = {code.format(rounds=rounds)}" for name, code in _SHARED.items() if name in names_used(scores)]
    return lines("# The estimates", *shared, "scores = {}", scores)
