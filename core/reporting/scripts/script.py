"""A result as a short script that needs no Foldwise, reads the original file and prints the same scores.

`path` is what the script calls the file; by default its name, in the working folder.
"""

import re
import textwrap
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from ...data.columns.untouched import ROW_OF_X
from ...data.dataset import Dataset
from ...experiments.compare.leaderboard import Leaderboard
from ...experiments.decisions import Decision
from ...experiments.evaluate.assessment import Assessment
from ...experiments.experiment import Experiment
from ...experiments.sealing import sealing_plan
from ...experiments.tune.honest import has_own_estimate, honest_estimates
from ...experiments.tune.search import Search
from ...experiments.tune.tuned import TunedCandidate
from ...inference import nested
from ...inference.bbc_cv import rounds_for
from ...inference.estimate import Estimate
from ...inference.methods import RECOMMENDED
from ...inference.scorer import Scorer
from ...inference.splitting import centre_of
from ...learning.recipe import Recipe
from ...notices import InputError, counted
from ...predictions.run import Run
from ...resampling.plan import all_rows
from ...search.strategies import STRATEGIES
from ..markup import as_plain_text
from ..subject import Subject
from .script_parts import file_of, script_settings, shared_values, splitter_code
from .script_reading import reading_code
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
    "bootstrap-optimism": "optimism_corrected(score(y, seen), resamples({rounds}))",
}
_SHARED = {"seen": "predict(np.arange(len(y)), np.arange(len(y)))", "out_of_bag": "run(resamples({rounds}))"}


def _names_in(*code: str) -> dict[str, bool]:
    return defaultdict(bool, dict.fromkeys(re.findall(r"\w+", " ".join(code)), True))


def _centre(estimate: Estimate, scorer: Scorer, run: Run) -> str:
    """The function of the script that turns the splits' predictions into this estimate."""
    if not estimate.pooled and estimate.method != "loocv":
        return "mean_score"
    # The recommended RMSE is the root of the splits' mean MSE, which differs from pooling if their sizes do.
    pooled = scorer.metric.score(run.outcomes(scorer.problem))
    if scorer.metric.root_of and not np.isclose(pooled, estimate.score, rtol=1e-12, atol=0):
        return "root_mean_square"
    return "pooled_score"


def _estimate_code(estimate: Estimate, scorer: Scorer, run: Run) -> str:
    if len(run.errors) == run.fits or estimate.is_withheld:
        return "np.nan"
    if estimate.method == "bootstrap-naive" and scorer.problem.has_unequal_groups:  # its rounds count alike
        return f"np.nanmean([mean_score(run([(train, train)])) for train, _ in resamples({run.fits})])"
    if estimate.method in _ESTIMATES:
        left_out = "score_by_row(out_of_bag)" if scorer.metric.poolable else "mean_score(out_of_bag)"
        return _ESTIMATES[estimate.method].format(rounds=run.fits, left_out=left_out)
    splitter = splitter_code(scorer.problem, estimate.plans[0])
    if estimate.method == "nested-cv" and not estimate.pooled:
        return f"nested_cv({splitter})"
    return f"{_centre(estimate, scorer, run)}(run(splits({splitter})))"


def _reading_both(first: Dataset, path: str | Path | None, second: Dataset, other: str | Path | None) -> dict[str, str]:
    """If either file needs the long form of reading, both get it, so that their labels come out alike."""
    tables = [(first, path), (second, other)]

    def codes(may_be_short: bool) -> list[str]:
        return [
            reading_code(
                each.table, each.problem, str(at or each.table.name), file_of(each.source, at) if may_be_short else None
            )
            for each, at in tables
        ]

    found = codes(may_be_short=True)
    if not all(code.startswith("table = ") for code in found):
        found = codes(may_be_short=False)
    return dict(zip(("reading_code", "second_code"), found))


def _doubt_lines(dataset: Dataset) -> list[str]:
    """For comments. A column's name must neither end one nor keep the script from being saved anywhere."""
    text = " ".join(as_plain_text(doubt.outcome) for doubt in dataset.problem.doubts if not doubt.is_quiet)
    return textwrap.wrap(text.encode("unicode_escape").decode(), 116)


def _unseen_rows(second: Dataset) -> str:
    """Code for the positions of the second table's scored rows, if any of its rows are not among them."""
    rows = second.problem.rows
    if len(rows) == len(second.table.frame):
        return ""
    stretches = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
    return wrapped("np.r_[", [f"{each[0]}:{each[-1] + 1}" for each in stretches], "]")


def _one_model_script(
    experiment: Experiment[Any],
    recipe: Recipe,
    scorer: Scorer,
    estimates: dict[str, Estimate],
    runs: dict[str, Run],
    path: str | Path | None,
    second: Dataset | None = None,
    second_path: str | Path | None = None,
    decision: Decision | None = None,
) -> str:
    """Prints each estimate under its name. `runs` are by the keys of the estimates' plans."""
    metric = scorer.metric
    lines: dict[str, str] = {}
    for name, estimate in estimates.items():
        code = _estimate_code(estimate, scorer, runs[estimate.plans[0].key])
        lines[name] = f'scores["{estimate.method}"]' if lines.get(estimate.method) == code else code
    # The halves give only an interval, and the script prints none.
    plans = {plan.key: plan for each in estimates.values() for plan in each.plans if plan.scheme.name != "halves"}
    rounds = max((plan.count for plan in plans.values() if plan.scheme.name == "bootstrap"), default=0)
    named = _names_in(*lines.values())
    shared = {name: code.format(rounds=rounds) for name, code in _SHARED.items() if named[name]}
    uses = _names_in(*lines.values(), *shared.values())
    uses["splits"] |= named["nested_cv"] or bool(experiment.sealed)
    uses["pooled_score"] |= named["nested_cv"] and metric.poolable
    uses["mean_score"] |= bool(second)

    everything = experiment.problem
    sealing = sealing_plan(everything, experiment.sealed.seed) if experiment.sealed else all_rows(everything)
    planned = [(everything, sealing), *((scorer.problem, plan) for plan in plans.values())]
    weighs = metric.poolable and (uses["score_by_row"] or uses["no_information"])
    used = [runs[key] for key in plans]
    refits = rounds if "bootstrap-naive" in lines and "out_of_bag" in shared else 0
    small_classes = everything.time is None and any(plan.notices for plan in plans.values())
    small_classes |= bool(everything.classes) and everything.groups is not None
    undefined = any(np.isnan(estimate.scores).any() for estimate in estimates.values())
    values = shared_values(experiment.dataset.source, path, [recipe], metric, planned, weighs=weighs)
    script = render(
        "evaluation.py.jinja",
        **values | (_reading_both(experiment.dataset, path, second, second_path) if second else {"second_code": ""}),
        lines=lines,
        doubt_lines=_doubt_lines(experiment.dataset),
        unequal=scorer.problem.has_unequal_groups,
        unseen=second and _unseen_rows(second),
        shared=shared,
        uses=uses,
        sealer=experiment.sealed and splitter_code(everything, sealing),
        seed=int(experiment.sealed.seed if experiment.sealed else experiment.seed),
        later_seed=int(experiment.seed),
        fits=f"{sum(run.fits for run in used) + refits:,}",
        failures=any(run.errors for run in used),
        noisy=undefined or small_classes or any(run.unconverged for run in used),
        bounds=f"{literal(metric.low)}, {literal(metric.high)}",
        nested_folds=nested.FOLDS,
        cut=decision and decision.cut,
        cut_splitter=decision and splitter_code(scorer.problem, next(iter(plans.values()))),
    )
    return with_imports(script)


def evaluation_script(
    assessment: Assessment, path: str | Path | None = None, second_path: str | Path | None = None
) -> str:
    """Prints every method's score, and the recommended one."""
    evaluation = assessment.evaluation
    estimates = {estimate.method: estimate for estimate in assessment.estimates}
    if assessment.recommended:
        estimates[RECOMMENDED] = assessment.recommended
    recipe = evaluation.candidate.recipe
    table = evaluation.experiment.design.second
    second = table.dataset if table and assessment.external and assessment.external.defined else None
    if assessment.scorer.problem.features == (ROW_OF_X,):
        second = None  # its features are in no file
    return _one_model_script(
        evaluation.experiment, recipe, assessment.scorer, estimates, evaluation.runs, path, second, second_path
    )


def script_for(subject: Subject, path: str | Path | None = None) -> str:
    """The script that prints the subject's own estimate, as `recommended`."""
    if isinstance(subject.result, Search):
        return search_script(subject.result, path, subject)
    if isinstance(subject.reading, Assessment):
        return evaluation_script(subject.reading, path)
    estimates = {subject.estimate.method: subject.estimate, RECOMMENDED: subject.estimate}
    runs = {subject.plan.key: subject.run}
    experiment = subject.result.experiment
    recipe = subject.candidate.recipe
    return _one_model_script(experiment, recipe, subject.scorer, estimates, runs, path, decision=subject.decision)


def _changes(search: Search, params: dict[str, Any]) -> dict[str, Any]:
    """A candidate's values, with any settings that they call for, such as another solver."""
    base = script_settings(search.rows, search.recipe)
    settings = script_settings(search.rows, search.recipe_for(params))
    chosen = {name: settings[name] for name in params if name in settings}
    implied = {name: value for name, value in settings.items() if name not in base or base[name] != value}
    return chosen | implied


def _inner_searches(search: Search) -> list[Search]:
    """Those inside the outer splits, if they tried the same candidates as this one."""
    if search.outer is None or STRATEGIES[search.settings.strategy].adaptive or len(search.trials) < search.size:
        return []
    return list(search.inner_searches())


def _list_of_splitters(searches: list[Search]) -> str:
    splitters = [splitter_code(each.rows, each.plan) for each in searches]
    if len(set(splitters)) == 1:
        return f"[{splitters[0]}] * {len(splitters)}"
    return wrapped("[", splitters, "]")


def _threshold_values(search: Search, subject: Subject | None) -> dict[str, Any]:
    """A tuned model got its threshold on the folds of the models that it was compared with."""
    if not (subject and subject.cut and isinstance(subject.reading, Leaderboard)):
        return {"cut": None}
    assert isinstance(subject.candidate, TunedCandidate)
    comparison = subject.reading.comparison
    splitter = splitter_code(search.rows, comparison.plan).replace("SEED", str(comparison.experiment.seed))
    params = next(trial.params for trial in search.trials if trial.number == subject.candidate.trial)
    return {"cut": subject.cut, "cut_splitter": splitter, "cut_candidate": _changes(search, params)}


def _own_position(search: Search, subject: Subject | None) -> int | None:
    """The subject's place among the candidates, if it is quoted at its own score."""
    if not (subject and isinstance(subject.candidate, TunedCandidate)):
        return None
    if not has_own_estimate(search, subject.candidate.trial):
        return None
    return [trial.number for trial in search.scored].index(subject.candidate.trial)


def search_script(search: Search, path: str | Path | None = None, subject: Subject | None = None) -> str:
    """Scores the candidates that the search tried, and prints its honest estimates."""
    if not search.scored:
        raise InputError("The search has no scored trial yet. Run it first.")
    experiment = search.experiment
    scorer = search.scorer
    metric = scorer.metric
    inner = _inner_searches(search)
    honest = honest_estimates(search)[0]
    scored_runs = [trial.run for trial in search.scored if trial.run]
    default_runs = [search.default.run] if search.default and search.default.run else []
    runs = default_runs + scored_runs

    may_pool = metric.poolable and (bool(metric.root_of) or not metric.per_row)
    pools = may_pool and (
        bool(inner) or any(centre_of(scorer, run, run.scores(search.rows, metric))[1] for run in runs)
    )
    centre = "trial_score" if pools else "mean_score"
    outer_centre = _centre(honest, scorer, search.outer) if inner and search.outer else ""
    uses = _names_in("splits mean_score", centre, outer_centre)
    uses["pooled_score"] |= pools

    problem = experiment.problem
    sealing = sealing_plan(problem, experiment.sealed.seed) if experiment.sealed else all_rows(problem)
    planned = [(problem, sealing), *((each.rows, each.plan) for each in (search, *inner))]
    if inner:
        planned.append((search.rows, search.outer_plan))
    recipes = [search.recipe, *(search.recipe_for(trial.params) for trial in search.scored)]
    failed = len(search.trials) - len(search.scored)
    script = render(
        "search.py.jinja",
        **shared_values(experiment.dataset.source, path, recipes, metric, planned, searching=True),
        **_threshold_values(search, subject),
        uses=uses,
        seed=int(experiment.seed),
        candidates=[_changes(search, trial.params) for trial in search.scored],
        centre=centre,
        doubt_lines=_doubt_lines(experiment.dataset),
        unequal=search.rows.has_unequal_groups,
        sealer=experiment.sealed and splitter_code(problem, sealing),
        splitter=splitter_code(search.rows, search.plan),
        inner=inner and _list_of_splitters(inner),
        outer=inner and splitter_code(search.rows, search.outer_plan),
        outer_centre=outer_centre,
        reported=_own_position(search, subject),
        unrepeatable=honest.method != "bbc-cv" and not inner,
        strategy=STRATEGIES[search.settings.strategy],
        has_default=bool(default_runs),
        failed=failed and counted(failed, "trial"),
        rounds=rounds_for(metric, scored_runs),
        failures=False,
        fits=f"{len(runs) * search.plan.count * (1 + len(inner)):,}",
        noisy=not metric.per_row
        or any(run.unconverged for run in runs)
        or bool(search.plan.notices)
        or problem.groups is not None,
    )
    return with_imports(script)
