"""The methods paragraph, in plain text, written from what actually ran."""

from collections.abc import Sequence

from ..data.problem import Problem
from ..evaluation.contest import names_of
from ..evaluation.estimate import Estimate
from ..learning.hyperparameters import Dimension
from ..learning.learner import Learner, arguments_for, show
from ..learning.preprocessing import MOST_LEVELS
from ..notices import counted
from ..search.strategies import STRATEGIES
from ..search.tuning import Search
from .citations import Bibliography
from .results import Results, Subject, versions

_ESTIMATED_BY = {
    "nested-cv": "nested cross-validation",
    "corrected-t": "repeated random splits",
    "kfold": "cross-validation",
    "forward-chaining": "forward chaining",
    "bbc-cv": "bootstrap bias-corrected cross-validation",
    "search-in-each-split": "repeating the whole search inside each outer split",
}
_FORMS = {
    "Wilson form": "The Wilson form is the Wilson score interval at the sample size that the standard error implies.",
    "log scale": "The interval was formed on the logarithm of the loss, and transformed back.",
}
_GUARDED = "Foldwise widens this interval in situations where its simulations found the plain one too narrow."
_SCALING = {"standard": " and were standardised", "minmax": " and were scaled to the range 0 to 1", "none": ""}


def in_words(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def mid_sentence(label: str) -> str:
    """Acronyms and names keep their capitals."""
    return (
        label
        if label[1:2].isupper() or label.startswith(("Brier", "Bayes", "F1", "R²"))
        else label[0].lower() + label[1:]
    )


def estimator_of(learner: Learner, task: str) -> str:
    arguments = arguments_for(learner.model.estimators[task][0], learner.settings(task))
    settings = ", ".join(f"{name}={show(value)}" for name, value in arguments.items())
    scaled = ", on a standardised target" if learner.model.scales_target and task == "regression" else ""
    return f"{learner.model.estimators[task][0].__name__}{f' with {settings}' if settings else ''}{scaled}"


def range_of(dimension: Dimension) -> str:
    if dimension.scale == "choice":
        return f"{dimension.name} among {', '.join(map(show, dimension.choices))}"
    return (
        f"{dimension.name} from {show(dimension.low)} to {show(dimension.high)}{' on a log scale' * dimension.is_log}"
    )


def preprocessing(problem: Problem) -> str:
    spec, parts = problem.spec, []
    if problem.numeric_names:
        fill = "most frequent value" if spec.impute == "most_frequent" else spec.impute
        parts.append(f"numeric features had any missing values replaced by the {fill}{_SCALING[spec.scale]}")
    if problem.levels:
        pooled = spec.encode == "onehot" and any(len(levels) >= MOST_LEVELS for levels in problem.levels.values())
        has_gaps = (problem.codes == [len(levels) for levels in problem.levels.values()]).any()
        gaps = ", with “missing” as a level" if has_gaps else ""
        encoding = "one-hot" if spec.encode == "onehot" else "ordinally"
        parts.append(f"categorical features were {encoding} encoded{gaps}{', with rare levels pooled' * pooled}")
    return f"Using only the training rows of each split, {'; '.join(parts)}."


def openings_sentence(results: Results) -> str:
    count = len(results.openings)
    if not (count or results.search or results.standings):
        return "No rows were set aside as a test set."
    if count < 2:
        return f"The test set was {'opened once' if count else 'never opened'}."
    return f"The test set was opened {count} times, so its score may be optimistic."


def _data(results: Results) -> list[str]:
    problem, spec = results.problem, results.problem.spec
    kind = f"{len(problem.classes)} classes" if problem.classes else "a numeric target"
    kind += "" if spec.positive is None else f", with “{spec.positive}” as positive"
    text = [
        f"We predicted “{spec.target}” ({kind}) from {counted(len(problem.features), 'feature')} "
        f"in {len(problem):,} rows."
    ]
    if lost := len(results.table.frame) - len(problem):
        text.append(f"We excluded {counted(lost, 'further row')} with no target{' or no time' if spec.time else ''}.")
    if problem.groups is not None:
        kept = [f"rows of the same “{spec.group}”"] * bool(spec.group) + ["identical rows"] * spec.keep_copies_together
        text.append(f"We kept {in_words(kept)} on one side of every split ({problem.unit_count:,} groups).")
    if spec.time:
        text.append(f"Training rows always preceded test rows in “{spec.time}”.")
    return [*text, preprocessing(problem)]


def _search(search: Search, learner: Learner, papers: Bibliography) -> str:
    strategy = STRATEGIES[search.settings.strategy]
    failed = len(search.trials) - len(search.scored)
    won = search.best and search.learner_for(search.best.params) == learner
    return (
        f"After setting {len(search.problem) - len(search.rows):,} rows aside as a test set, we tuned it by "
        f"{mid_sentence(strategy.label)} search{papers.cite(strategy.name)} over "
        f"{in_words([*map(range_of, search.space)])}, "
        f"scoring {counted(len(search.trials), 'candidate')}{f' ({failed:,} failed)' if failed else ''} on the other "
        f"{len(search.rows):,} rows ({search.plan.splitter})."
        + (
            ""
            if won
            else " The settings reported are not the top-scoring candidate's; the estimate below is "
            "that of the search's winner."
        )
    )


def _method_of(estimate: Estimate, problem: Problem) -> str:
    return "forward-chaining" if problem.time is not None and estimate.method == "kfold" else estimate.method


def _estimate(subject: Subject, papers: Bibliography) -> list[str]:
    estimate, metric = subject.estimate, subject.judge.metric
    method = _method_of(estimate, subject.judge.problem)
    how = _ESTIMATED_BY.get(method, mid_sentence(estimate.label)) + (
        papers.cite(method) if method != "corrected-t" else ""
    )
    splits = "" if method == "bbc-cv" else f": {subject.splits.splitter}"
    result = f"The estimate was {metric.format(estimate.score)}"
    if interval := estimate.interval:
        source = papers.cite("corrected-t") if interval.name.startswith("corrected t") else ""
        result += f", with a {subject.judge.view.level:.0%} interval of {estimate.interval_text(metric)}"
        result += f" by {interval.name}{source}"
    return [
        f"We estimated {mid_sentence(metric.label)} by {how}{splits}.",
        f"{result}; it estimates {estimate.meaning}.",
        *(text for form, text in _FORMS.items() if interval and form in interval.name),
        _GUARDED if estimate.reason and method in ("nested-cv", "corrected-t") else "",
        estimate.caveat,
    ]


def result_sentence(results: Results, subject: Subject) -> str:
    """For an abstract or a results section."""
    estimate, metric, problem = subject.estimate, subject.judge.metric, subject.judge.problem
    method, interval = _method_of(estimate, problem), estimate.interval_text(metric)
    groups = "" if problem.groups is None else f" in {problem.unit_count:,} groups"
    spread = f"{subject.judge.view.level:.0%} confidence interval {interval}; " if estimate.interval else ""
    return (
        f"For predicting “{results.problem.spec.target}” with {mid_sentence(subject.name)}, the estimated "
        f"{mid_sentence(metric.label)} was {metric.format(estimate.score)} ({spread}"
        f"{_ESTIMATED_BY.get(method, mid_sentence(estimate.label))} on {len(problem):,} rows{groups})."
    )


def _beside(results: Results, subject: Subject, papers: Bibliography) -> list[str]:
    text, evaluation, standings = [], results.evaluation, results.standings
    if evaluation and evaluation.estimates and evaluation.comparison.learner == subject.learner:
        others = [
            # The catalogue says "Bootstrap, naive", which in a sentence is "naive bootstrap".
            " ".join(mid_sentence(each.label).split(", ")[::-1]) + papers.cite(_method_of(each, results.problem))
            for each in evaluation.estimates
        ]
        text.append(f"For comparison we also computed: {'; '.join(others)}.")
    if standings and len(standings.entries) > 1:
        contest = standings.contest
        text.append(
            f"We compared {in_words([*map(mid_sentence, names_of(contest.learners))])} on identical splits of the "
            f"{len(contest.rows):,} rows outside the test set ({contest.plan.splitter}), by the corrected resampled "
            f"t test{papers.cite('corrected-t')} with Holm's adjustment{papers.cite('holm')}."
        )
    if results.search or standings or results.openings:
        text.append(openings_sentence(results))
    return text


def methods_paragraph(results: Results, subject: Subject, papers: Bibliography) -> str:
    learner, used = subject.learner, versions()
    sentences = [
        *_data(results),
        f"The model was {mid_sentence(subject.name)}: scikit-learn's {estimator_of(learner, results.problem.task)}.",
        _search(subject.search, learner, papers) if subject.search else "",
        *_estimate(subject, papers),
        *_beside(results, subject, papers),
        f"We used Foldwise {used['Foldwise']} and scikit-learn {used['scikit-learn']}{papers.cite('pedregosa')}, "
        f"with random seed {subject.seed}.",
        f"Results reopened from a workspace file were computed with {results.saved_with}."
        if results.saved_with
        else "",
    ]
    return " ".join(filter(None, sentences))


def methods_with_references(results: Results, subject: Subject) -> str:
    papers = Bibliography()
    paragraph = methods_paragraph(results, subject, papers)
    return f"{paragraph}\n\nReferences\n" + "\n".join(papers.references)
