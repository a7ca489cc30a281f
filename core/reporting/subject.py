"""Finds in a result the one model that a headline, a paragraph, a card and a script are about."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ..data.dataset import Dataset
from ..experiments.compare.comparison import Comparison
from ..experiments.compare.leaderboard import Entry, Leaderboard, leaderboard_of, scorecards_of
from ..experiments.decisions import Cut, Decision, decisions_for
from ..experiments.evaluate.assessment import Assessment, assess
from ..experiments.evaluate.evaluation import Evaluation
from ..experiments.experiment import Candidate
from ..experiments.sealing import rows_in_use
from ..experiments.tune.honest import estimate_for, scorecard_for
from ..experiments.tune.search import Search
from ..experiments.tune.tuned import TunedCandidate
from ..experiments.tune.tuning import Tuning
from ..inference.estimate import Estimate
from ..inference.methods import ALL_METHODS
from ..inference.scorecard import Scorecard
from ..inference.scorer import Scorer, View
from ..inference.sites import Sites
from ..inference.soundness import why_groups_fall_short
from ..inference.thresholds import Rule
from ..notices import Notice
from ..predictions.run import Run
from ..resampling.order import order_of
from ..resampling.plan import Plan

Reportable = Evaluation | Search | Comparison

_PICKED = "It was picked as the best of several models on these folds, so its score is slightly optimistic."


@dataclass(frozen=True, eq=False)
class Subject:
    """A subject is a model, the estimate to quote for it, and held-out predictions to break down by subgroup."""

    result: Reportable  # that gave the estimate: for a tuned model, its search
    candidate: Candidate
    estimate: Estimate
    scorer: Scorer
    splits: Plan  # behind the estimate
    plan: Plan  # behind `run`
    run: Run
    notices: list[Notice]
    scorecard: Scorecard
    reading: Assessment | Leaderboard | None = None  # the methods or models that it stood among
    looks: int = 0  # at the test set of these rows, by any experiment
    decision: Decision | None = None  # the threshold that was chosen for it

    @property
    def name(self) -> str:
        """Return the model's name for a reader who has not seen the workspace, and knows no search by its number."""
        label = self.candidate.title or self.candidate.recipe.model.label
        return f"{label} (tuned)" if self.candidate.is_tuned else label

    @property
    def mention(self) -> str:
        """Return the model's name in Markdown."""
        return self.candidate.in_markdown(self.name)

    @property
    def sites(self) -> Sites | None:
        """Return the sites that are reported in place of the estimate, if they are too few for one."""
        return self.reading.leading_sites if isinstance(self.reading, Assessment) else None

    @property
    def cut(self) -> Cut | None:
        """Return the refitted model's threshold, or None if it cuts where it would by itself."""
        return self.decision.cut if self.decision else None

    @property
    def scorecards(self) -> list[Scorecard]:
        """Return the model's scorecard, and then those of any models that were scored on the same folds."""
        rivals = (
            self.reading.scorecards if isinstance(self.reading, Leaderboard) and not self.candidate.is_tuned else []
        )
        return list(dict.fromkeys([self.scorecard, *rivals]))

    @property
    def dataset(self) -> Dataset:
        """Return the dataset that the result is about: its file, target and features."""
        return self.result.experiment.dataset

    @property
    def datasets(self) -> Sequence[Dataset]:
        """Return the datasets that its script reads. A tuned model's second table is not its search's."""
        return (self.reading.evaluation if isinstance(self.reading, Assessment) else self.result).datasets

    @property
    def seed(self) -> int:
        """Return the seed that the estimate was computed with."""
        return self.result.experiment.seed


def _tuned(candidate: TunedCandidate, level: float) -> Subject:
    search = candidate.search
    run = next(trial.run for trial in search.scored if trial.run and trial.number == candidate.trial)
    estimate = estimate_for(search, candidate.trial, level)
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
        scorecard=scorecard_for(search, candidate.trial, level),
    )


def _of_assessment(assessment: Assessment, best: Estimate | None = None) -> Subject | None:
    evaluation = assessment.evaluation
    candidate = evaluation.candidate
    if isinstance(candidate, TunedCandidate):
        return replace(_tuned(candidate, assessment.view.level), reading=assessment)
    best = best or assessment.recommended
    if best is None or assessment.scorecard is None:
        return None
    # K-fold tests every row once, which suits a table of predictions best.
    folds = [each.plans[0] for each in assessment.estimates if ALL_METHODS[each.method].chart == "folds"]
    plan = folds[0] if folds else best.plans[0]
    return Subject(
        result=evaluation,
        candidate=candidate,
        estimate=best,
        scorer=assessment.scorer,
        splits=best.plans[0],
        plan=plan,
        run=evaluation.runs[plan.key],
        notices=assessment.own_notices,
        scorecard=assessment.scorecard,
        reading=assessment,
    )


def _of_sites(assessment: Assessment, sites: Sites) -> Subject:
    """Return a model that is reported site by site. Its estimate has no score."""
    scorecard = assessment.scorecard
    assert scorecard is not None
    plan = replace(sites.plan, splitter=f"each of the {len(sites.each)} sites left out once")
    estimate = Estimate(
        float("nan"),
        method="loocv",
        label="Internal-external cross-validation",
        meaning="the score at each site of a model fitted on the other sites",
        reason=why_groups_fall_short(assessment.scorer.problem),
        is_withheld=True,
        plans=(plan,),
    )
    return Subject(
        result=assessment.evaluation,
        candidate=assessment.evaluation.candidate,
        estimate=estimate,
        scorer=assessment.scorer,
        splits=plan,
        plan=plan,
        run=sites.run,
        notices=assessment.notices_beside_sites,
        scorecard=replace(scorecard, run=sites.run),
        reading=assessment,
    )


def _of_entry(board: Leaderboard, entry: Entry) -> Subject:
    comparison = board.comparison
    if isinstance(entry.candidate, TunedCandidate):
        return replace(_tuned(entry.candidate, board.view.level), reading=board)
    plan = comparison.plan
    estimate = replace(
        entry.estimate,
        method="kfold",
        label=order_of(board.scorer.problem).folds_label,
        caveat=f"{entry.estimate.caveat} {_PICKED if entry is board.scored[0] else ''}".strip(),
        fits=plan.count,
        meaning=f"the average score on new rows of models fitted on {plan.train_share:.0%} of the "
        f"{rows_in_use(comparison.experiment.sealed)}",
        plans=(plan,),
    )
    return Subject(
        result=comparison,
        candidate=entry.candidate,
        estimate=estimate,
        scorer=board.scorer,
        splits=plan,
        plan=plan,
        run=entry.run,
        notices=board.notices,
        scorecard=scorecards_of(comparison, board.view.level)[entry.position],
        reading=board,
    )


def subject_of(result: Reportable, view: View, looks: int = 0) -> Subject | None:
    """Return the model to report, or None if it has no number. A tuned one is quoted at its search's estimate."""
    if not result.has_numbers:
        return None
    if isinstance(result, Search):
        subject: Subject | None = _tuned(TunedCandidate.of(result), view.level)
    elif isinstance(result, Evaluation):
        assessment = assess(result, view)
        if assessment.leading_sites and assessment.scorecard:
            return replace(_of_sites(assessment, assessment.leading_sites), looks=looks)
        subject = _of_assessment(assessment)
    else:
        board = leaderboard_of(result, view)
        # The last known value is no fitted model, so there is nothing to export or describe.
        models = [entry for entry in board.scored if not result.repeats_last_known(entry.candidate.recipe)]
        subject = _of_entry(board, models[0]) if result.has_answer and models else None
    return replace(subject, looks=looks) if subject and subject.estimate.defined else None


def subject_of_named(assessment: Assessment) -> Subject | None:
    """Return the model of an evaluation without a number to report, at the method that its scorecard is by."""
    named = sorted(assessment.estimates, key=lambda estimate: not ALL_METHODS[estimate.method].tests_unseen_rows)
    if assessment.recommended or assessment.objection or not (named and named[0].defined):
        return None
    return _of_assessment(assessment, named[0])


def subjects_with_thresholds(board: Leaderboard, rules: Mapping[str, Rule], looks: int) -> dict[str, Subject]:
    """Return a subject for each model that has been given a threshold. The leader's goes by the page's name."""
    found = {}
    for decision in decisions_for(board.by_rule, rules):
        for entry in board.scored:
            if entry.position == decision.card.position:
                page = "Models" if entry is board.scored[0] else f"Models, number {board.scored.index(entry) + 1}"
                found[page] = replace(_of_entry(board, entry), looks=looks, decision=decision)
    return found
