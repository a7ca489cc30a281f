"""Writes the methods paragraph, in plain text, from what actually ran."""

import numpy as np

from ...data.columns.untouched import ROW_OF_X
from ...data.dataset import Dataset
from ...data.problem import Problem
from ...data.spec import MOST_LEVELS
from ...experiments.compare.leaderboard import Leaderboard
from ...experiments.decisions import Decision
from ...experiments.evaluate.assessment import Assessment
from ...experiments.experiment import Candidate
from ...experiments.sealing import rows_in_use
from ...experiments.tune.search import Search
from ...experiments.tune.tuned import TunedCandidate
from ...inference.baselines import LAST_KNOWN
from ...inference.estimate import Estimate
from ...inference.intervals import CORRECTED_T, LOG_SCALE, REPEATED_CV, WILSON_FORM, Interval
from ...inference.methods import TRIO
from ...learning.preprocessing import target_encoded
from ...learning.recipe import Recipe
from ...notices import counted, in_words
from ...resampling.order import order_of
from ...search.lists import describe_spaces
from ...search.space import describe_range
from ...search.strategies import STRATEGIES
from ...version import versions
from ..markup import in_prose
from ..subject import Subject
from .citations import Bibliography
from .sites_text import sites_methods, sites_result

_ESTIMATED_BY = {
    "nested-cv": "nested cross-validation",
    "corrected-t": "repeated random splits",
    "holdout": "a holdout",
    "kfold": "cross-validation",
    "cv": "resampling",
    "bootstrap-oob": "the out-of-bag bootstrap",
    "repeated-kfold": "repeated cross-validation",
    "forward-chaining": "forward chaining",
    "bbc-cv": "bootstrap bias-corrected cross-validation",
    "search-in-each-split": "repeating the whole search inside each outer split",
}
_IN_FULL = {"DeLong": "DeLong's method", "McNemar": "McNemar's exact test", "Wilson": "Wilson's score method"}
_GUARDED = "Foldwise widens this interval in situations where its simulations found the plain one too narrow."
_REPEATED = (
    "Its variance is that of the rows' held-out losses{citation}, plus Foldwise's allowance for their dependence, "
    "measured from how they changed between the repeats."
)
_NOT_POOLED = "We did not pool the sites' scores, since so few sites cannot give an interval for a new one."
_SCALING = {"standard": "were standardised", "minmax": "were scaled to the range 0 to 1"}


def mid_sentence(label: str) -> str:
    """Return a label as it stands within a sentence. Acronyms and names keep their capitals."""
    if label[1:2].isupper() or label.startswith(("Brier", "Bayes", "Cohen", "F1", "R²")):
        return label
    return label[0].lower() + label[1:]


def in_full(name: str) -> str:
    """Return the name of an interval or a test as a paper would give it."""
    return _IN_FULL.get(name, name)


def form_sentence(interval: Interval, papers: Bibliography) -> str:
    """Explain the form of an interval that is not symmetric. For any other the text is empty."""
    if interval.form == WILSON_FORM:
        wilson = f"the Wilson score interval{papers.cite('Wilson')}"
        return f"The Wilson form is {wilson} at the sample size that the standard error implies."
    if interval.form == LOG_SCALE:
        return "The interval was formed on the logarithm of the loss, and transformed back."
    return ""


def _named(candidate: Candidate, name: str) -> str:
    """Return a model's name as it stands within a sentence. A name that a user gave keeps its spelling."""
    return f"“{name}”" if candidate.title or candidate.recipe.is_named_by_user else mid_sentence(name)


def _about_labels(problem: Problem) -> str:
    one_hot = problem.spec.encode != "ordinal"
    parts = [f"categorical features were {'one-hot' if one_hot else 'ordinally'} encoded"]
    if (problem.codes == [len(levels) for levels in problem.levels.values()]).any():
        parts.append("with “missing” as a level")
    if problem.orders:
        parts.append("ordered ones in their declared order and with gaps imputed")
    if problem.spec.encode == "onehot" and any(len(levels) >= MOST_LEVELS for levels in problem.levels.values()):
        parts.append("with rare levels pooled")
    if target_encoded(problem):
        parts.append(f"but those with over {MOST_LEVELS} levels were target encoded, with cross-fitting")
    return ", ".join(parts)


def preprocessing(problem: Problem, recipe: Recipe) -> str:
    """Describe the preprocessing in one sentence."""
    if recipe.takes_raw_columns:
        return "The estimator was given the features as they were, and was fitted afresh on each split's training rows."
    spec = problem.spec
    parts = []
    done = [_SCALING[spec.scale]] if spec.scale in _SCALING else []
    if np.isnan(problem.numeric).any():
        fill = "most frequent value" if spec.impute == "most_frequent" else spec.impute
        done.insert(0, f"had missing values replaced by the {fill}")
    if problem.numeric_names and done:
        parts.append(f"numeric features {in_words(done)}")
    if problem.levels:
        parts.append(_about_labels(problem))
    if not parts:
        return "The features were used as they were."
    return f"Using only the training rows of each split, {'; '.join(parts)}."


def looks_sentence(looks: int) -> str:
    """Say how many looks were taken at the test set, with a warning after the first."""
    if looks == 0:
        return "The test set was never opened."
    if looks == 1:
        return "The test set was opened once."
    return f"The test set was opened {looks} times, so its score may be optimistic."


def sealing_sentence(subject: Subject) -> str:
    """Say what became of the test set, if the subject's experiment had one."""
    if subject.result.experiment.sealed:
        return looks_sentence(subject.looks)
    if subject.looks:
        return "This estimate uses all the rows, with those that a search or a comparison of models kept as a test set."
    return "No rows were set aside as a test set for this estimate."


def _data(dataset: Dataset, recipe: Recipe) -> list[str]:
    problem = dataset.problem
    spec = problem.spec
    kind = f"{len(problem.classes)} classes" if problem.classes else "a numeric target"
    if spec.positive is not None:
        kind += f", with “{spec.positive}” as positive{' against the rest' if len(problem.classes) > 2 else ''}"
    features = "a matrix of features" if problem.features == (ROW_OF_X,) else counted(len(problem.features), "feature")
    text = [f"We predicted “{spec.target}” ({kind}) from {features} in {len(problem):,} rows."]
    if lost := len(dataset.table.frame) - len(problem):
        roles = {"target": spec.target, "time": spec.time, "group": spec.group}
        frame = dataset.table.frame
        lacking = " or ".join(f"no {role}" for role, name in roles.items() if name and frame[name].hasnans)
        text.append(f"We excluded {counted(lost, 'further row')} with {lacking or 'no target'}.")
    text += [in_prose(doubt.outcome) for doubt in dataset.doubts]
    together = []
    if spec.group:
        together.append(f"rows of the same “{spec.group}”")
    if spec.keep_copies_together:
        together.append("identical rows")
    if together:
        text.append(f"We kept {in_words(together)} on one side of every split ({problem.unit_count:,} groups).")
    if spec.time:
        gap = f", with a gap of {counted(spec.gap, 'distinct time')}" if spec.gap else ""
        text.append(f"Training rows always preceded test rows in “{spec.time}”{gap}.")
    if spec.weight:
        text.append(
            f"Rows were weighted by “{spec.weight}” in every fit and score, but not in preprocessing; their effective "
            f"number (Kish) was {problem.effective_units:,.0f}."
        )
    return [*text, preprocessing(problem, recipe)]


def _search(search: Search, trial: int, papers: Bibliography) -> list[str]:
    strategy = STRATEGIES[search.settings.strategy]
    candidates = counted(len(search.trials), "candidate")
    if failed := len(search.trials) - len(search.scored):
        candidates += f" ({failed:,} failed)"
    aside = len(search.experiment.problem) - len(search.rows)
    opening = f"After setting {aside:,} rows aside as a test set, we" if aside else "We"
    text = [
        f"{opening} tuned it by "
        f"{mid_sentence(strategy.label)} search{papers.cite(strategy.name)} over "
        f"{describe_spaces(search.listed) or in_words(map(describe_range, search.space))}, "
        f"scoring {candidates} on {'the other' if aside else 'all'} "
        f"{len(search.rows):,} rows ({search.plan.splitter})."
    ]
    if trial != search.ranked[0].number:
        text.append("We report the simplest candidate within one standard error of the top-scoring one.")
    return text


def _method_of(estimate: Estimate, problem: Problem) -> str:
    if not order_of(problem).is_exchangeable and estimate.method == "kfold":
        return "forward-chaining"
    return estimate.method


def _scope(subject: Subject) -> str:
    scope = in_prose(subject.scorer.problem.scope)
    return f" {scope}" if scope else ""


def _warnings(subject: Subject) -> list[str]:
    """Return the serious notices as sentences: whatever the pages warn of, the paragraph's reader must hear too."""
    notices = [*subject.dataset.plain_notices, *subject.notices]
    return [f"Caution: {in_prose(notice.message)}" for notice in notices if notice.serious]


def _estimate(subject: Subject, papers: Bibliography) -> list[str]:
    estimate = subject.estimate
    metric = subject.scorer.metric
    method = _method_of(estimate, subject.scorer.problem)
    how = _ESTIMATED_BY.get(method, mid_sentence(estimate.label))
    if method != "corrected-t":  # its paper is cited for the interval
        how += papers.cite(method)
    if method != "bbc-cv":  # its splits are the search's
        how += f": {subject.splits.splitter}"
    result = f"The estimate was {metric.format(estimate.score)}"
    if interval := estimate.interval:
        result += f", with a {subject.scorer.view.level:.0%} interval of {estimate.interval_text(metric)}"
        result += f" by {in_full(interval.name)}{papers.cite(interval.method)}"
    return [
        f"We estimated {mid_sentence(metric.label)}{_scope(subject)} by {how}.",
        f"{result}; it estimates {estimate.meaning}.",
        _REPEATED.format(citation=papers.cite("bayle")) if interval and interval.method == REPEATED_CV else "",
        form_sentence(interval, papers) if interval else "",
        _GUARDED if method in ("nested-cv", "corrected-t") else "",
        estimate.caveat,
    ]


def result_sentence(subject: Subject) -> str:
    """Return the estimate in one sentence, for an abstract or a results section."""
    if subject.sites:
        return sites_result(subject.sites)
    estimate = subject.estimate
    metric = subject.scorer.metric
    problem = subject.scorer.problem
    basis = _ESTIMATED_BY.get(_method_of(estimate, problem), mid_sentence(estimate.label))
    basis += f" on {len(problem):,} rows"
    if problem.groups is not None:
        basis += f" in {problem.unit_count:,} groups"
    if estimate.interval:
        basis = f"{subject.scorer.view.level:.0%} confidence interval {estimate.interval_text(metric)}; {basis}"
    return (
        f"For predicting “{problem.spec.target}” with {_named(subject.candidate, subject.name)}, the estimated "
        f"{mid_sentence(subject.scorer.title_with('“{}”'.format))}{_scope(subject)} "
        f"was {metric.format(estimate.score)} ({basis})."
    )


def _external(assessment: Assessment, papers: Bibliography) -> str:
    estimate = assessment.external
    second = assessment.evaluation.experiment.design.second
    if not (second and estimate and estimate.defined):
        return ""
    metric = assessment.metric
    text = (
        f"We then fitted the model once on these rows, and validated it on {len(second.problem):,} rows of a second "
        f"table, “{second.dataset.source.name}”, where its {mid_sentence(metric.label)} was "
        f"{metric.format(estimate.score)}"
    )
    if interval := estimate.interval:
        text += f", with a {assessment.view.level:.0%} interval of {estimate.interval_text(metric)}"
        text += f" by {in_full(interval.name)}{papers.cite(interval.method)}"
    return f"{text}."


def _three_methods(subject: Subject, papers: Bibliography) -> str:
    """Name those of holdout, k-fold and the bootstrap that ran beside the subject's own method."""
    assert isinstance(subject.reading, Assessment)
    parts = []
    for estimate in subject.reading.estimates:
        if estimate.method in TRIO and estimate.method != subject.estimate.method and estimate.defined:
            method = _method_of(estimate, subject.scorer.problem)
            name = _ESTIMATED_BY.get(method, mid_sentence(estimate.label))
            interval = estimate.interval
            by = f"; its interval is by {in_full(interval.name)}{papers.cite(interval.method)}" if interval else ""
            parts.append(f"We also ran {name}{papers.cite(method)}{by}.")
    return " ".join(parts)


def _optimism(assessment: Assessment, papers: Bibliography) -> str:
    """Report the bootstrap's optimism, if it was estimated. Clinical journals ask for this figure by name."""
    for estimate in assessment.estimates:
        if estimate.method == "bootstrap-optimism" and estimate.defined:
            score = assessment.metric.format(estimate.score)
            return (
                f"The bootstrap correction for optimism{papers.cite(estimate.method)}, with "
                f"{estimate.plans[0].count:,} resamples, gave {score}. {estimate.caveat}"
            ).strip()
    return ""


def _threshold(decision: Decision, papers: Bibliography) -> str:
    return (
        f"We chose a decision threshold of {decision.threshold:g} on the held-out predictions, and corrected its "
        f"scores for that choice by bootstrap bias-corrected cross-validation{papers.cite('bbc-cv')}. "
        "All other scores are at the usual threshold."
    )


def _other_models(board: Leaderboard, papers: Bibliography) -> str:
    experiment = board.comparison.experiment
    names = in_words(_named(candidate, candidate.name) for candidate in experiment.candidates)
    if board.rule.test == CORRECTED_T:
        test = f"the corrected resampled t test{papers.cite('corrected-t')}"
    else:
        test = f"a paired t test on the rows' losses{papers.cite('bayle')}, allowing for their dependence,"
    chances = ""
    if board.pairs and board.scorer.metric.ideal is None:
        chances = f"The chances that one is better, equal or worse are posterior masses{papers.cite('benavoli')}. "
    return (
        f"We compared {names} on identical splits of the {len(experiment.rows):,} {rows_in_use(experiment.sealed)} "
        f"({board.comparison.plan.splitter}), by {test} with Holm's adjustment{papers.cite('holm')}. "
        f"{chances}{LAST_KNOWN if experiment.design.last_known else ''}"
    ).strip()


def methods_parts(subject: Subject, papers: Bibliography, with_warnings: bool = True) -> list[str]:
    """Return the methods in three parts: the data and the model, the estimate, and the software.

    `papers` collects what they cite.
    """
    candidate = subject.candidate
    estimator = candidate.recipe.credit_estimator(subject.dataset.problem.task)
    model = _data(subject.dataset, candidate.recipe)
    model.append(f"The model was {_named(candidate, subject.name)}: {estimator}.")
    if isinstance(candidate, TunedCandidate):
        model += _search(candidate.search, candidate.trial, papers)
    estimate = [*sites_methods(subject.sites, papers), _NOT_POOLED] if subject.sites else _estimate(subject, papers)
    if isinstance(subject.reading, Assessment):
        estimate += [] if subject.sites else [_three_methods(subject, papers), _optimism(subject.reading, papers)]
        estimate.append(_external(subject.reading, papers))
    if isinstance(subject.reading, Leaderboard):
        estimate.append(_other_models(subject.reading, papers))
    if subject.decision:
        estimate.append(_threshold(subject.decision, papers))
    if subject.result.experiment.sealed:
        estimate.append(looks_sentence(subject.looks))
    if with_warnings:
        estimate += _warnings(subject)
    software = [
        f"We used Foldwise {versions()['Foldwise']} and scikit-learn {versions()['scikit-learn']}"
        f"{papers.cite('pedregosa')}, with random seed {subject.seed}."
    ]
    if subject.result.computed_with:
        software.append(f"The fits were reopened from a workspace file, and made with {subject.result.computed_with}.")
    return [" ".join(filter(None, sentences)) for sentences in (model, estimate, software)]


def methods_with_references(subject: Subject) -> str:
    """Return the methods paragraph, and below it the papers that it cites."""
    papers = Bibliography()
    paragraph = " ".join(methods_parts(subject, papers))
    return f"{paragraph}\n\nReferences\n" + "\n".join(papers.references)
