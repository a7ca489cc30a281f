"""The one model that a headline, a paragraph, a card and a script are about, read from one result."""

from dataclasses import dataclass, replace

from ..data.dataset import Dataset
from ..experiments.comparison import Comparison
from ..experiments.evaluation import Evaluation
from ..experiments.experiment import Candidate
from ..experiments.leaderboard import Leaderboard
from ..experiments.model_comparison import ModelComparison
from ..experiments.search import Search
from ..experiments.tuning import Tuning
from ..inference.estimate import Estimate
from ..inference.methods import METHODS
from ..inference.scorer import Scorer, View
from ..notices import Notice
from ..predictions.run import Run
from ..resampling.plan import Plan

Reportable = Comparison | Search | ModelComparison

_PICKED = "It was picked as the best of several models on these folds, so its score is slightly optimistic."


@dataclass(frozen=True, eq=False)
class Subject:
    """A model, the estimate to quote for it, and held-out predictions to break down by subgroup."""

    result: Reportable  # that gave the estimate: for a tuned model, its search
    candidate: Candidate
    estimate: Estimate
    scorer: Scorer
    splits: Plan  # behind the estimate
    plan: Plan  # behind `run`
    run: Run
    notices: list[Notice]
    reading: Evaluation | Leaderboard | None = None  # the methods or models that it stood among
    looks: int = 0  # at the test set of these rows, by any experiment

    @property
    def name(self) -> str:
        """For a reader who has not seen the workspace, and so knows no search by its number."""
        label = self.candidate.title or self.candidate.recipe.model.label
        return f"{label} (tuned)" if self.candidate.search else label

    @property
    def mention(self) -> str:
        """Its name, in Markdown."""
        return self.candidate.in_markdown(self.name)

    @property
    def dataset(self) -> Dataset:
        """The file, target and features."""
        return self.result.experiment.dataset

    @property
    def seed(self) -> int:
        """That the estimate was computed with."""
        return self.result.experiment.seed


def _tuned(candidate: Candidate, search: Search, level: float) -> Subject:
    run = next(trial.run for trial in search.scored if trial.run and trial.number == candidate.trial)
    estimate = search.honest_estimates(level)[0]
    scorer = replace(search.scorer, view=View(level=level))
    splits = estimate.plans[0] if estimate.plans else search.plan
    return Subject(
        result=search,
        candidate=candidate,
        estimate=estimate,
        scorer=scorer,
        splits=splits,
        plan=search.plan,
        run=run,
        notices=Tuning(search).own_notices,
    )


def _compared(evaluation: Evaluation) -> Subject | None:
    comparison = evaluation.comparison
    candidate = comparison.candidate
    if candidate.search:
        return replace(_tuned(candidate, candidate.search, evaluation.view.level), reading=evaluation)
    best = evaluation.recommended
    if best is None:
        return None
    # K-fold tests every row; 25 random tenths miss some.
    folds = [each.plans[0] for each in evaluation.estimates if METHODS[each.method].chart == "folds"]
    plan = folds[0] if folds else best.plans[0]
    return Subject(
        result=comparison,
        candidate=candidate,
        estimate=best,
        scorer=evaluation.scorer,
        splits=best.plans[0],
        plan=plan,
        run=comparison.runs[plan.key],
        notices=evaluation.own_notices,
        reading=evaluation,
    )


def _leader(board: Leaderboard) -> Subject | None:
    comparison = board.comparison
    if not (comparison.has_answer and board.scored):
        return None
    leader = board.scored[0]
    if search := leader.candidate.search:
        return replace(_tuned(leader.candidate, search, board.view.level), reading=board)
    plan = comparison.plan
    estimate = replace(
        leader.estimate,
        method="kfold",
        label="K-fold" if board.scorer.problem.time is None else "Forward chaining",
        caveat=f"{leader.estimate.caveat} {_PICKED}".strip(),
        fits=plan.count,
        meaning=f"the average score on new rows of models fitted on {plan.train_share:.0%} of the rows outside the "
        "test set",
        plans=(plan,),
    )
    return Subject(
        result=comparison,
        candidate=leader.candidate,
        estimate=estimate,
        scorer=board.scorer,
        splits=plan,
        plan=plan,
        run=leader.run,
        notices=board.notices,
        reading=board,
    )


def subject_of(result: Reportable, view: View, looks: int = 0) -> Subject | None:
    """None if the result has no number to report. A tuned model is always quoted at its own search's estimate."""
    if not result.has_numbers:
        return None
    if isinstance(result, Search):
        subject: Subject | None = _tuned(result.candidate(result.ranked[0]), result, view.level)
    elif isinstance(result, Comparison):
        subject = _compared(result.read(view))
    else:
        subject = _leader(result.read(view))
    return replace(subject, looks=looks) if subject and subject.estimate.defined else None
