"""Writes a result as a short script that needs no Foldwise, reads the original file and prints the same scores.

`path` is what the script calls the file; by default its name, in the working folder.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import sklearn

from ...data.columns.untouched import ROW_OF_X
from ...data.dataset import Dataset
from ...data.problem import Problem
from ...experiments.compare.leaderboard import Leaderboard
from ...experiments.decisions import Cut
from ...experiments.evaluate.assessment import Assessment
from ...experiments.experiment import Experiment
from ...experiments.sealing import sealing_plan
from ...experiments.tune.honest import has_own_estimate, honest_estimates
from ...experiments.tune.search import Search
from ...experiments.tune.tuned import TunedCandidate
from ...inference.bbc_cv import rounds_for
from ...inference.estimate import Estimate
from ...inference.methods import RECOMMENDED
from ...inference.scorer import Scorer
from ...inference.splitting import centre_of
from ...learning.recipe import Recipe
from ...notices import InputError, counted
from ...predictions.run import Run
from ...resampling.order import order_of
from ...resampling.plan import Plan, all_rows
from ...search.strategies import STRATEGIES
from ..subject import Subject
from .estimate_code import centre_code, estimates_code
from .linking import Parts, defined_in, link
from .metric_code import metric_parts
from .model_code import Planned, writer_for
from .parts import classifying, estimates, fitting, splitting, weighted
from .problem_code import (
    own_splits_code,
    problem_code,
    sealing_code,
    second_table_code,
    splits_code,
    splitter_code,
    splitting_parts,
    table_codes,
)
from .script_reading import reading_parts
from .source_code import lines, literal, wrapped

_QUIET = (
    'warnings.simplefilter("ignore")  # Foldwise\'s notices cover small classes, undefined scores and unconverged fits'
)


def _summary(purpose: str, fits: str) -> str:
    """Return the script's docstring."""
    return f"{purpose}\n\nWritten for scikit-learn {sklearn.__version__}. It makes {fits} fits, one after another.\n"


def _opening(dataset: Dataset, reading: str, recipe: Recipe, seed: int, noisy: bool) -> list[str]:
    """Return the sections that set the seed, read the table by the code `reading`, and pose the problem."""
    settings = lines(f"SEED = {int(seed)}", _QUIET if noisy else "")
    return [settings, f"# The table\n{reading}", problem_code(dataset, recipe)]


def _sealing(experiment: Experiment[Any]) -> Plan:
    """Return the plan that sets the test set apart, or that keeps all rows if there is none."""
    if experiment.sealed:
        return sealing_plan(experiment.problem, experiment.sealed.seed, experiment.sealed.share)
    return all_rows(experiment.problem)


def _parts(experiment: Experiment[Any], scorer: Scorer, recipes: Sequence[Recipe], planned: Planned) -> dict[str, Any]:
    """Return what the script of any experiment may use. `planned` are its plans, each with its rows."""
    everything = experiment.problem
    return {
        **defined_in(classifying, estimates, splitting),
        **splitting_parts(everything, scorer.problem),
        **writer_for(everything, *recipes).parts(scorer.metric, [(everything, _sealing(experiment)), *planned]),
        "SPLITS": own_splits_code(experiment.rows, experiment.own_plan) if experiment.own_plan else "",
        "ExactLogistic": fitting.ExactLogistic,
        "run": fitting.run_all,
        "score_of": estimates.score_of if everything.weights is None else weighted.score_of,
    }


def _threshold(problem: Problem, cut: Cut, model: str, pairs: str) -> tuple[str, Parts]:
    """Return the section that counts the right and wrong calls at a threshold, and the parts that it needs."""
    section = lines(
        "# The threshold. It was chosen on these rows, so these counts flatter it; the model card corrects for that.",
        f"THRESHOLD = {literal(cut.threshold)}",
        f"POSITIVE = {problem.positive}  # its place among the classes",
        f"counts = confusion({model}, {pairs})",
        f"for name, count in zip({literal(classifying.CELLS)}, counts.ravel()):",
        '    print(f"{name}: {count:.1f}")',
    )
    is_called = classifying.called_by_probability if cut.on_probabilities else classifying.called_by_margin
    return section, {"is_called_positive": is_called}


def _one_model_script(
    experiment: Experiment[Any],
    recipe: Recipe,
    scorer: Scorer,
    named: dict[str, Estimate],
    runs: dict[str, Run],
    path: str | Path | None,
    second: Dataset | None = None,
    second_path: str | Path | None = None,
    cut: Cut | None = None,
) -> str:
    """Return a script that prints each estimate under its name. `runs` are by the keys of the estimates' plans."""
    dataset, problem, sealed = experiment.dataset, experiment.problem, experiment.sealed
    # The halves give only an interval, and the script prints none.
    plans = {plan.key: plan for each in named.values() for plan in each.plans if plan.scheme.name != "halves"}
    used = [runs[key] for key in plans]
    rounds = max((plan.count for plan in plans.values() if plan.scheme.name == "bootstrap"), default=0)
    scoring = estimates_code(named, scorer, runs, rounds)
    noisy = (
        any(np.isnan(estimate.scores).any() for estimate in named.values())
        or any(run.unconverged for run in used)
        or (order_of(problem).is_exchangeable and any(plan.notices for plan in plans.values()))
        or (bool(problem.classes) and problem.groups is not None)
    )
    files = [(dataset, path), (second, second_path)] if second else [(dataset, path)]
    readings = table_codes(*files)
    parts = _parts(experiment, scorer, [recipe], [(scorer.problem, plan) for plan in plans.values()])
    parts |= reading_parts(*(each.table for each, _ in files))
    parts |= metric_parts(problem, scorer.metric)
    if any(run.errors for run in used):
        parts["run"] = fitting.run_past_failures

    sections = _opening(dataset, readings[0], recipe, sealed.seed if sealed else experiment.seed, noisy)
    sections.append(writer_for(problem, recipe).code(searching=False))
    if sealed:
        sections.append(sealing_code(problem, _sealing(experiment), recipe))
    if sealed and sealed.seed != experiment.seed:
        sections.append(f"SEED = {int(experiment.seed)}  # the test set was drawn with the seed of the search")
    sections.append(scoring)
    if second:
        sections.append(second_table_code(dataset, second, readings[1], recipe))
    sections.append('for method, value in scores.items():\n    print(f"{method}: {value:.4f}")')
    if cut:
        section, needed = _threshold(problem, cut, "model", splits_code(scorer.problem, next(iter(plans.values()))))
        sections.append(section)
        parts |= needed

    fits = sum(run.fits for run in used)
    if "bootstrap-naive" in named and "out_of_bag" in scoring:
        fits += rounds  # Foldwise shares these fits, and the script does not
    purpose = f"Repeats a Foldwise comparison, and prints each method's {scorer.metric.label}."
    return link(_summary(f"{purpose} The intervals are in the report.", f"{fits:,}"), sections, parts)


def _second_table(reading: object) -> Dataset | None:
    """Return the second table of an assessment, if it has a score and its features are in a file."""
    if not (isinstance(reading, Assessment) and reading.external and reading.external.defined):
        return None
    table = reading.evaluation.experiment.design.second
    return table.dataset if table and reading.scorer.problem.features != (ROW_OF_X,) else None


def evaluation_script(
    assessment: Assessment, path: str | Path | None = None, second_path: str | Path | None = None
) -> str:
    """Return a script that prints every method's score, and the recommended one."""
    evaluation = assessment.evaluation
    named = {estimate.method: estimate for estimate in assessment.estimates}
    if assessment.recommended:
        named[RECOMMENDED] = assessment.recommended
    recipe = evaluation.candidate.recipe
    second = _second_table(assessment)
    return _one_model_script(
        evaluation.experiment, recipe, assessment.scorer, named, evaluation.runs, path, second, second_path
    )


def script_for(subject: Subject, path: str | Path | None = None) -> str:
    """Return the script that prints the subject's own estimate, as `recommended`."""
    if isinstance(subject.result, Search):
        return search_script(subject.result, path, subject)
    if isinstance(subject.reading, Assessment):
        return evaluation_script(subject.reading, path)
    named = {subject.estimate.method: subject.estimate, RECOMMENDED: subject.estimate}
    runs = {subject.plan.key: subject.run}
    experiment = subject.result.experiment
    recipe = subject.candidate.recipe
    return _one_model_script(experiment, recipe, subject.scorer, named, runs, path, cut=subject.cut)


def _changes(search: Search, params: dict[str, Any]) -> dict[str, Any]:
    """Return a candidate's values, with any settings that they call for, such as another solver."""
    base = writer_for(search.rows, search.recipe).settings()
    settings = writer_for(search.rows, search.recipe_for(params)).settings()
    chosen = {name: settings[name] for name in params if name in settings}
    implied = {name: value for name, value in settings.items() if name not in base or base[name] != value}
    return chosen | implied


def _inner_searches(search: Search) -> list[Search]:
    """Return the searches inside the outer splits, if they tried the same candidates as this one."""
    if search.outer is None or STRATEGIES[search.settings.strategy].adaptive:
        return []
    return list(search.inner_searches())


def _list_of_splitters(searches: list[Search]) -> str:
    """Return the source of a list with each search's splitter."""
    splitters = [splitter_code(each.rows, each.plan) for each in searches]
    if len(set(splitters)) == 1:
        return f"[{splitters[0]}] * {len(splitters)}"
    return wrapped("[", splitters, "]")


def _own_position(search: Search, subject: Subject | None) -> int | None:
    """Return the subject's place among the candidates, if it is quoted at its own score."""
    if not (subject and isinstance(subject.candidate, TunedCandidate)):
        return None
    if not has_own_estimate(search, subject.candidate.trial):
        return None
    return [trial.number for trial in search.scored].index(subject.candidate.trial)


def _search_code(search: Search, centre: str, has_default: bool) -> list[str]:
    """Return the sections that score the candidates and print the winner. `centre` scores one candidate."""
    strategy, metric = STRATEGIES[search.settings.strategy], search.scorer.metric
    code = [f"# The search. {strategy.label}: {strategy.explanation.lower()}"]
    if failed := len(search.trials) - len(search.scored):
        code.append(f"# Left out here: {counted(failed, 'trial')} that failed.")
    code += ["CANDIDATES = [", *(f"    {literal(_changes(search, each.params), 4)}," for each in search.scored), "]"]
    if search.experiment.sealed:
        sealing = splits_code(search.experiment.problem, _sealing(search.experiment))
        code += ["# The search never sees the test set.", f"rows, test_set = next({sealing})"]
    code += [
        f"pairs = list({splits_code(search.rows, search.plan)})",
        "trials = [run(make_model(**candidate), pairs) for candidate in CANDIDATES]",
        f"scores = [{centre}(trial) for trial in trials]",
        f"best = np.{'argmax' if metric.higher_is_better else 'argmin'}(scores)",
        'print(f"winner {CANDIDATES[best]!a}")',
    ]
    if has_default:
        code.append(f'print(f"default: {{{centre}(run(make_model(), pairs)):.4f}}")')
    code.append('print(f"best: {scores[best]:.4f}")  # optimistic: it was picked for scoring well')
    honest = f"bbc_cv(trials, rounds={rounds_for(metric, [trial.run for trial in search.scored if trial.run])})"
    if metric.root_of:
        honest = f"np.sqrt({honest})"
    return [lines(*code), lines("# The honest estimate", f"honest = {honest}", 'print(f"bbc-cv: {honest:.4f}")')]


def _nested_search_code(search: Search, inner: list[Search], centre: str, honest: Estimate) -> str:
    """Return the section that repeats the whole search inside each outer split."""
    assert search.outer
    return lines(
        "# The whole search again inside each outer split",
        f"inner_splitters = {_list_of_splitters(inner)}",
        "outer = []",
        f"for (train, test), splitter in zip({splits_code(search.rows, search.outer_plan)}, inner_splitters):",
        f"    outer += run(winner_of(list(splits(splitter, train)), {centre}), [(train, test)])",
        f"honest = {centre_code(honest, search.scorer, search.outer)}(outer)",
        'print(f"search-in-each-split: {honest:.4f}")',
    )


def _recommended_code(position: int | None, is_repeated: bool) -> str:
    """Return the section that prints the estimate to quote: the honest one, or the candidate's at `position`."""
    if position is not None:
        return lines(
            f'print(f"simplest {{CANDIDATES[{position}]!a}}")',
            f'print(f"recommended: {{scores[{position}]:.4f}}")  # the simplest candidate\'s own score',
        )
    if is_repeated:
        return 'print(f"recommended: {honest:.4f}")'
    return lines(
        "# Foldwise recommends the search repeated inside each split. Those searches proposed candidates of their own,",
        "# which only Foldwise can propose again, so that estimate is not repeated here.",
    )


def _trial_centre(search: Search, runs: list[Run], is_nested: bool) -> str:
    """Return the name of the script's function that scores a candidate. It pools folds only if a trial may have."""
    metric = search.scorer.metric
    if not metric.poolable or (metric.per_row and not metric.root_of):
        return "mean_score"
    pools = is_nested or any(centre_of(search.scorer, run, run.scores(search.rows, metric))[1] for run in runs)
    return "trial_score" if pools else "mean_score"


def _tuned_model_code(search: Search, subject: Subject) -> str:
    """Return the call that makes the subject's own candidate."""
    assert isinstance(subject.candidate, TunedCandidate)
    params = next(trial.params for trial in search.trials if trial.number == subject.candidate.trial)
    return f"make_model(**{literal(_changes(search, params))})"


def search_script(search: Search, path: str | Path | None = None, subject: Subject | None = None) -> str:
    """Return a script that scores the candidates that the search tried, and prints its honest estimates."""
    if not search.scored:
        raise InputError("The search has no scored trial yet. Run it first.")
    experiment, metric = search.experiment, search.scorer.metric
    dataset, problem = experiment.dataset, experiment.problem
    inner = _inner_searches(search)
    honest = honest_estimates(search)[0]
    runs = [trial.run for trial in (search.default, *search.scored) if trial and trial.run]
    centre = _trial_centre(search, runs, bool(inner))
    recipes = [search.recipe, *(search.recipe_for(trial.params) for trial in search.scored)]
    planned = [(each.rows, each.plan) for each in (search, *inner)]
    noisy = (
        not metric.per_row
        or any(run.unconverged for run in runs)
        or bool(search.plan.notices)
        or problem.groups is not None
    )

    second = _second_table(subject.reading) if subject else None
    files = [(dataset, path), (second, None)] if second else [(dataset, path)]
    readings = table_codes(*files)
    sections = _opening(dataset, readings[0], search.recipe, experiment.seed, noisy)
    sections.append(writer_for(problem, *recipes).code(searching=True))
    sections += _search_code(search, centre, has_default=bool(search.default and search.default.run))
    if inner:
        planned.append((search.rows, search.outer_plan))
        sections.append(_nested_search_code(search, inner, centre, honest))
    sections.append(_recommended_code(_own_position(search, subject), bool(inner) or honest.method == "bbc-cv"))
    parts = _parts(experiment, search.scorer, recipes, planned)
    parts |= {**reading_parts(*(each.table for each, _ in files)), **metric_parts(problem, metric)}
    if subject and second:
        sections.append(f"model = {_tuned_model_code(search, subject)}\nscores = {{}}")
        sections.append(second_table_code(dataset, second, readings[1], search.recipe))
        sections.append("print(f\"external: {scores['external']:.4f}\")")
    if subject and subject.cut and isinstance(subject.reading, Leaderboard):
        # A tuned model got its threshold on the folds of the models that it was compared with.
        comparison = subject.reading.comparison
        pairs = splits_code(search.rows, comparison.plan).replace("SEED", str(comparison.experiment.seed))
        section, needed = _threshold(problem, subject.cut, _tuned_model_code(search, subject), pairs)
        sections.append(section)
        parts |= needed

    purpose = "Repeats a Foldwise search: scores the candidates that it tried, then estimates the winner's"
    fits = len(runs) * search.plan.count * (1 + len(inner))
    return link(_summary(f"{purpose} {metric.label} honestly.", f"about {fits:,}"), sections, parts)
