"""A result as a short script that needs no Foldwise, reads the original file and prints the same scores.

`path` is what the script calls the file; by default its name, in the working folder. Pass the uploaded bytes as
`source`: only by trying it on them is a plain `pd.read_csv` known to be enough.
"""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..data.table import Table
from ..evaluation import nested
from ..evaluation.comparison import Evaluation
from ..evaluation.estimate import Estimate, Judge
from ..evaluation.methods import RECOMMENDED
from ..evaluation.sealed import seal
from ..evaluation.splitting import centre_of
from ..notices import InputError, counted
from ..resampling.plan import all_rows
from ..running.predictions import Run
from ..search.honest import rounds_for
from ..search.strategies import STRATEGIES
from ..search.tuning import Search
from .script_parts import script_settings, shared_values, splitter_code
from .source_code import literal, render, with_imports, wrapped

# Methods that are not simply a splitter. {rounds} is the bootstrap's; {left_out} is its leave-one-out score.
_ESTIMATES = {
    "resubstitution": "score(y, seen)",
    "bootstrap-naive": "mean_score(run((train, train) for train, _ in resamples({rounds})))",
    "bootstrap-oob": "mean_score(out_of_bag)",
    "bootstrap-loo": "score_by_row(out_of_bag)",
    "bootstrap-loo-single": "pooled_score(run(one_aside({rounds})))",
    "bootstrap-632": "point_632(score(y, seen), {left_out})",
    "bootstrap-632plus": "point_632_plus(score(y, seen), {left_out}, no_information(seen))",
}
_SHARED = {"seen": "predict(np.arange(len(y)), np.arange(len(y)))", "out_of_bag": "run(resamples({rounds}))"}


def _names_in(*code: str) -> dict[str, bool]:
    return defaultdict(bool, dict.fromkeys(re.findall(r"\w+", " ".join(code)), True))


def _centre(estimate: Estimate, judge: Judge, run: Run) -> str:
    """The function of the script that turns the splits' predictions into this estimate."""
    if not estimate.pooled and estimate.method != "loocv":
        return "mean_score"
    # The recommended RMSE is the root of the splits' mean MSE, which differs from pooling if their sizes do.
    pooled = judge.metric.score(run.outcomes(judge.problem))
    return (
        "root_mean_square"
        if judge.metric.root_of and not np.isclose(pooled, estimate.score, 1e-12, 0)
        else "pooled_score"
    )


def _estimate_code(evaluation: Evaluation, estimate: Estimate) -> str:
    comparison = evaluation.comparison
    if all(len(run.errors) == run.fits for run in evaluation.runs_of(estimate.plans)[:1]):
        return "np.nan"
    if estimate.method in _ESTIMATES:
        left_out = "score_by_row(out_of_bag)" if evaluation.metric.poolable else "mean_score(out_of_bag)"
        return _ESTIMATES[estimate.method].format(rounds=comparison.settings.rounds, left_out=left_out)
    splitter = splitter_code(comparison.problem, estimate.plans[0])
    if estimate.method == "nested-cv" and not estimate.pooled:
        return f"nested_cv({splitter})"
    return f"{_centre(estimate, evaluation.judge, evaluation.runs_of(estimate.plans)[0])}(run(splits({splitter})))"


def comparison_script(
    table: Table, evaluation: Evaluation, path: str | Path | None = None, source: bytes | None = None
) -> str:
    comparison, metric, best = evaluation.comparison, evaluation.metric, evaluation.recommended
    problem, estimates = comparison.problem, [*evaluation.estimates, *filter(None, [best])]
    lines = {estimate.method: _estimate_code(evaluation, estimate) for estimate in evaluation.estimates}
    if best:
        code = _estimate_code(evaluation, best)
        lines[RECOMMENDED] = f'scores["{best.method}"]' if lines.get(best.method) == code else code
    named = _names_in(*lines.values())
    shared = {name: code.format(rounds=comparison.settings.rounds) for name, code in _SHARED.items() if named[name]}
    nested_needs = f"splits {'pooled_score' * metric.poolable}" if named["nested_cv"] else ""
    uses = _names_in(*lines.values(), *shared.values(), nested_needs)
    plans = {plan.key: plan for estimate in estimates for plan in estimate.plans if not plan.key.startswith("halves")}
    runs = evaluation.runs_of(list(plans.values()))
    values = shared_values(
        table, path, source, [comparison.learner], metric,
        [(problem, plan) for plan in (all_rows(problem), *plans.values())],
        weighs=metric.poolable and (uses["score_by_row"] or uses["no_information"]),
    )  # fmt: skip
    refits = comparison.settings.rounds * ("bootstrap-naive" in lines and "out_of_bag" in shared)
    small_classes = problem.time is None and any(plan.notices for plan in plans.values())
    undefined = any(np.isnan(estimate.scores).any() for estimate in estimates)
    return with_imports(
        render(
            "comparison.py.jinja", **values, lines=lines, shared=shared, uses=uses, seed=int(comparison.settings.seed),
            fits=f"{sum(run.fits for run in runs) + refits:,}", failures=any(run.errors for run in runs),
            noisy=undefined or any(run.unconverged for run in runs) or small_classes,
            bounds=f"{literal(metric.low)}, {literal(metric.high)}", nested_folds=nested.FOLDS,
        )
    )  # fmt: skip


def _changes(search: Search, params: dict[str, Any]) -> dict[str, Any]:
    """A candidate's values, with any settings that they call for, such as another solver."""
    base, settings = (script_settings(search.rows, each) for each in (search.learner, search.learner_for(params)))
    return {name: settings[name] for name in params if name in settings} | {
        name: value for name, value in settings.items() if name not in base or base[name] != value
    }


def _inner_searches(search: Search) -> list[Search]:
    """Those inside the outer splits, if they tried the same candidates as this one."""
    settings = search.settings
    if search.outer is None or STRATEGIES[settings.strategy].adaptive or len(search.trials) < search.size:
        return []
    return [replace(search, problem=search.rows.subset(train), sealed=False) for train, _ in search.outer_plan]


def search_script(table: Table, search: Search, path: str | Path | None = None, source: bytes | None = None) -> str:
    if not search.scored:
        raise InputError("The search has no scored trial yet. Run it first.")
    problem, judge, inner, seed = search.problem, search.judge, _inner_searches(search), search.settings.seed
    metric, honest = judge.metric, search.honest_estimates()[0]
    runs = [trial.run for trial in (search.default, *search.scored) if trial and trial.run]
    may_pool = metric.poolable and (metric.root_of or not metric.per_row)
    pools = may_pool and (inner or any(centre_of(judge, run, run.scores(search.rows, metric))[1] for run in runs))
    centre = "trial_score" if pools else "mean_score"
    outer_centre = _centre(honest, judge, search.outer) if inner and search.outer else ""
    sealing = seal(problem, seed) if search.sealed else all_rows(problem)
    planned = [(problem, sealing), *((each.rows, each.plan) for each in (search, *inner))]
    planned += [(search.rows, search.outer_plan)] * bool(inner)
    learners = [search.learner, *(search.learner_for(trial.params) for trial in search.scored)]
    splitters = [splitter_code(each.rows, each.plan) for each in inner]
    alike, failed = len(set(splitters)) == 1, len(search.trials) - len(search.scored)
    return with_imports(
        render(
            "search.py.jinja", **shared_values(table, path, source, learners, metric, planned, searching=True),
            uses=_names_in("splits mean_score", centre, outer_centre, "pooled_score" * bool(pools)), seed=int(seed),
            candidates=[_changes(search, trial.params) for trial in search.scored], centre=centre,
            sealer=search.sealed and splitter_code(problem, sealing), splitter=splitter_code(search.rows, search.plan),
            inner=inner and (f"[{splitters[0]}] * {len(inner)}" if alike else wrapped("[", splitters, "]")),
            outer=inner and splitter_code(search.rows, search.outer_plan), outer_centre=outer_centre,
            unrepeatable=honest.method != "bbc-cv" and not inner, strategy=STRATEGIES[search.settings.strategy],
            has_default=bool(search.default and search.default.run), failed=failed and counted(failed, "trial"),
            rounds=rounds_for(metric, [trial.run for trial in search.scored if trial.run]), failures=False,
            fits=f"{len(runs) * search.plan.count * (1 + len(inner)):,}",
            noisy=not metric.per_row or any(run.unconverged for run in runs) or bool(search.plan.notices),
        )
    )  # fmt: skip
