"""Word the entries of a list of earlier results: each has its score, and what sets it apart from the others."""

from collections.abc import Sequence
from typing import Any

from ..experiments.compare.comparison import Comparison
from ..experiments.compare.leaderboard import leaderboard_of
from ..experiments.differences import Facts, role_facts
from ..experiments.evaluate.assessment import assess
from ..experiments.evaluate.evaluation import Evaluation
from ..experiments.experiment_result import ExperimentResult
from ..experiments.result import Result, Status
from ..experiments.tune.honest import estimate_for
from ..experiments.tune.search import Search
from ..experiments.tune.tuned import TunedCandidate
from ..inference.estimate import Estimate
from ..inference.scorer import Scorer, View
from ..notices import counted
from ..studies.result import StudyResult
from .copies import names_of
from .value import Workspace

_MOST_NAMES = 3
# Any other fact reads as its name and then its value, as in "seed 1".
_WORDING = {
    "the model": "{}",
    "the strategy": "{}",
    "the ranges": "{}",
    "the scoring": "{}",
    "the task": "{}",
    "the number of folds": "{} folds",
    "the number of trials": "{} trials",
    "the bootstrap rounds": "{} rounds",
}


def _reported(workspace: Workspace, result: ExperimentResult[Any]) -> tuple[Estimate | None, Scorer]:
    """Return the estimate that a result's page leads with. A tuned model's is its search's, free of the luck."""
    view = View(workspace.choices.metric(result.experiment.problem.task))
    if isinstance(result, Evaluation):
        assessment = assess(result, view)
        candidate, estimate, scorer = result.candidate, assessment.recommended, assessment.scorer
    elif isinstance(result, Comparison):
        board = leaderboard_of(result, view)
        if not (result.has_answer and board.scored):
            return None, board.scorer
        candidate, estimate, scorer = board.scored[0].candidate, board.scored[0].estimate, board.scorer
    else:
        assert isinstance(result, Search)
        candidate = TunedCandidate.of(result)
    if isinstance(candidate, TunedCandidate):
        return estimate_for(candidate.search, candidate.trial, view.level), candidate.search.scorer
    return estimate, scorer


def _scores(workspace: Workspace, results: Sequence[ExperimentResult[Any]]) -> list[str]:
    """Write each result's score. The metric is named where it is not the same for all."""
    reported = [_reported(workspace, result) for result in results]
    is_mixed = len({scorer.metric.name for _, scorer in reported}) > 1
    scores = []
    for result, (estimate, scorer) in zip(results, reported):
        if estimate is None or not estimate.defined:
            scores.append("no score")
            continue
        words = ["top" * isinstance(result, Comparison), scorer.metric.label * is_mixed]
        scores.append(" ".join([*filter(None, words), scorer.metric.format(estimate.score)]))
    return scores


def _differing(facts: Facts, others: Sequence[Facts]) -> list[str]:
    """Word the facts in which any of the others differs."""
    names = [name for name, value in facts.items() if any(other.get(name, value) != value for other in others)]
    return [_WORDING.get(name, f"{name.removeprefix('the ')} {{}}").format(facts[name]) for name in names]


def _members(own: Sequence[str], others: Sequence[Sequence[str]], noun: str) -> list[str]:
    """Word how a list differs from the others, by what it lacks or else by what it has, whichever is shorter."""
    lacking = sorted({name for other in others for name in other} - set(own))
    extra = [name for name in own if any(name not in other for other in others)]
    if not (lacking or extra):
        return []
    word, names = ("without", lacking) if lacking and not 0 < len(extra) <= len(lacking) else ("with", extra)
    return [f"{word} {', '.join(names)}" if len(names) <= _MOST_NAMES else counted(len(own), noun)]


def _settings(result: ExperimentResult[Any]) -> Facts:
    """Return the facts that can be worded one by one. The lists of models and of methods are too long for that."""
    facts = result.experiment.facts()
    if isinstance(result, Search):
        facts["the search in each split"] = "on" if result.experiment.design.nested else "off"
    if isinstance(result, Evaluation):
        second = result.experiment.design.second
        facts["the second table"] = second.dataset.source.name if second else "none"
    return {name: value for name, value in facts.items() if name not in ("the models", "the methods")}


def _about_the_data(result: ExperimentResult[Any], results: Sequence[ExperimentResult[Any]]) -> list[str]:
    """Word the target, roles and features. Each is set only against results for which it could have been the same."""
    dataset = result.experiment.dataset
    target = dataset.problem.spec.target
    of_file = [each.experiment.dataset for each in results if each.experiment.dataset.source.key == dataset.source.key]
    of_target = [other for other in of_file if other.problem.spec.target == target]
    missing = [
        {"the missing markers": "; ".join(each.source.options.missing) or "none"} for each in (dataset, *of_file)
    ]
    return [
        *([f"predicting {target}"] if len(of_target) < len(of_file) else []),
        *_differing(role_facts(dataset), [role_facts(other) for other in of_target]),
        *_members(dataset.posed.features, [other.posed.features for other in of_target], "feature"),
        *_differing(missing[0], missing),
    ]


def _about_the_run(result: ExperimentResult[Any], results: Sequence[ExperimentResult[Any]]) -> list[str]:
    """Word the models and the settings."""
    words = []
    if isinstance(result, Comparison):
        models = [[each.describe() for each in other.experiment.candidates] for other in (result, *results)]
        words += _members(models[0], models, "model")
    facts = _settings(result)
    others = [_settings(other) for other in results]
    # Ranges differ between models as a matter of course.
    others = [each if each.get("the model") == facts.get("the model") else _but_ranges(each) for each in others]
    words += _differing(facts, others)
    if isinstance(result, Evaluation):
        # The default methods follow the data and the model, so they are named only where those are the same.
        alike = [each for each in results if isinstance(each, Evaluation) and _has_same_subject(each, result)]
        methods = [[method.label for method in each.methods] for each in (result, *alike)]
        words += _members(methods[0], methods, "method")
    return words


def _but_ranges(facts: Facts) -> Facts:
    return {name: value for name, value in facts.items() if name != "the ranges"}


def _has_same_subject(one: ExperimentResult[Any], other: ExperimentResult[Any]) -> bool:
    first, second = one.experiment, other.experiment
    return first.dataset.is_same_as(second.dataset) and first.candidates == second.candidates


def _on_tables(workspace: Workspace, results: Sequence[ExperimentResult[Any]]) -> list[list[str]]:
    sources = [result.experiment.dataset.source for result in results]
    files = names_of([*(table.source for table in workspace.tables), *sources])
    has_several_files = len({source.key for source in sources}) > 1
    apart = [
        [*[files[source.key]] * has_several_files, *_about_the_run(result, results), *_about_the_data(result, results)]
        for result, source in zip(results, sources)
    ]
    entries = []
    for result, score, words in zip(results, _scores(workspace, results), apart):
        first = results[apart.index(words)]
        if first is not result:
            changes = first.experiment.differences(result.experiment)
            likeness = (
                f"as {first.number}, but for {changes[0].partition(' (')[0]}" if changes else f"as {first.number}"
            )
            words = [*words, likeness]
        entries.append([score, *words])
    return entries


def _of_studies(results: Sequence[StudyResult]) -> list[list[str]]:
    facts = [result.findings.facts() if result.findings else {} for result in results]
    entries = []
    for result, own in zip(results, facts):
        alike = [theirs for other, theirs in zip(results, facts) if other.design == result.design]
        rest = {name: value for name, value in own.items() if name != "the model"}
        score = result.findings.true_score if result.findings else "no score"
        entries.append([score, result.describe(), *_differing(rest, alike)])
    return entries


def entries(workspace: Workspace, kind: type[Result]) -> dict[int, str]:
    """Return a line for each result of this kind that has numbers, by its number and the latest first.

    A line reads "2: 77.4% · 4 folds". A study's line has the true score, and names its design and model.
    """
    results: list[Any] = workspace.history.showable(kind)
    worded = _of_studies(results) if kind is StudyResult else _on_tables(workspace, results)
    lines = {}
    for result, (lead, *rest) in reversed(list(zip(results, worded))):
        ending = "" if result.status is Status.COMPLETE else f" ({result.status})"
        lines[result.number] = " · ".join([f"{result.number}: {lead}{ending}", *rest])
    return lines
