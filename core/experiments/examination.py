"""Measure a dataset's doubts: run the user's models both ways, and take the cautious way where the answers differ.

Every doubt starts in force, and each in turn is lifted to see whether that flatters. The other way round, one fault
would hide another: a leak scores 100% with the patients kept together or not.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from ..data.checks.caution import cautious_problem, left_out_by
from ..data.checks.subjects import has_real_group
from ..data.dataset import Dataset
from ..data.doubt import GROUP, TIME, Doubt, Verdict, with_verdict
from ..data.problem import Problem
from ..inference import splitting
from ..inference.flattery import flatters
from ..inference.scorer import Scorer
from ..inference.soundness import mostly_failed
from ..learning.models import BASELINE
from ..learning.recipe import Recipe
from ..notices import InputError, quoted
from ..predictions.metrics import Metric, choose_metric, metrics_for
from ..predictions.run import Run
from ..resampling.controls import both_ways, quick_folds
from ..resampling.own_splits import OwnSplits
from ..resampling.plan import Plan
from ..running.fits import Cache, Request, run_all
from ..running.runner import Runner
from ..search.space import Space, candidate_at
from ..search.strategies import Configuration

_SAMPLE_SIZES = (50_000, 10_000, 3_000)
_FIT_SECONDS = 0.3  # by the cost formulas; a slower model is measured on a sample
_REPEATS = 3
_REPEATED_FIT_SECONDS = 0.03  # a quicker model's folds are repeated, which shows smaller gaps
_LARGEST_SAMPLED_GROUP = 30


def corners(space: Space) -> list[Configuration]:
    """Return the configurations at the ends of the first two ranges, with any further ranges at their middle.

    The most flexible model lies at one of these corners.
    """
    ends = product((0.01, 0.99), repeat=min(len(space), 2))
    return [candidate_at(space, [*corner, *[0.5] * (len(space) - 2)]) for corner in ends]


def _on_rows(problem: Problem, rows: np.ndarray) -> Problem:
    """Narrow a problem to these rows, which are positions in the table."""
    return problem.subset(np.flatnonzero(np.isin(problem.rows, rows)))


def _as_a_clause(error: InputError) -> str:
    text = str(error).split(". ")[0].rstrip(".")
    return text[0].lower() + text[1:]


@dataclass(frozen=True, eq=False)
class Examination:
    """An examination measures one dataset's doubts with some models, on the rows that an experiment may use."""

    dataset: Dataset
    recipes: Sequence[Recipe]
    rows: np.ndarray  # positions in the table, without those of any test set
    seed: int
    runner: Runner
    cache: Cache
    own_splits: OwnSplits | None = None  # which no doubt may replace
    metrics: Sequence[str] = ()  # to score on, beside the catalogue's
    _problems: dict[tuple[object, ...], Problem] = field(default_factory=dict)

    @property
    def _models(self) -> list[Recipe]:
        return [recipe for recipe in self.recipes if recipe.name != BASELINE] or list(self.recipes)

    @property
    def _has_own_model(self) -> bool:
        return any(recipe.takes_raw_columns for recipe in self.recipes)

    def _problem(self, in_force: Sequence[Doubt]) -> Problem:
        key = tuple((doubt.code, doubt.columns) for doubt in in_force)
        if key not in self._problems:
            dataset = self.dataset
            self._problems[key] = cautious_problem(dataset.table, dataset.posed, in_force, self._has_own_model)
        return self._problems[key]

    def _sample(self, problem: Problem) -> Problem:
        """Keep as many usable rows as quick fits allow. Small groups are drawn whole, so that they still repeat."""
        problem = _on_rows(problem, self.rows)
        quick = (size for size in _SAMPLE_SIZES if self._slowest_fit(problem, size) <= _FIT_SECONDS)
        size = next(quick, _SAMPLE_SIZES[-1])
        if len(problem) <= size:
            return problem
        has_small_groups = len(problem) <= _LARGEST_SAMPLED_GROUP * problem.unit_count
        units = problem.units if has_small_groups else np.arange(len(problem))
        turns = np.random.default_rng(self.seed).random(units.max() + 1)[units]
        return problem.subset(np.flatnonzero(turns < size / len(problem)))

    def _slowest_fit(self, problem: Problem, size: int) -> float:
        return max(recipe.seconds(problem, min(size, len(problem))) for recipe in self._models)

    def _repeats(self, problem: Problem) -> int:
        is_known = all(recipe.cost_is_known for recipe in self._models)
        return _REPEATS if is_known and self._slowest_fit(problem, len(problem)) <= _REPEATED_FIT_SECONDS else 1

    def _runs(self, problem: Problem, plan: Plan) -> list[Run]:
        return run_all(problem, [Request(recipe, plan) for recipe in self._models], self.runner, self.cache)

    def _both_ways(self, cautious: Problem, lenient: Problem) -> tuple[bool, str]:
        """Return whether the lenient problem flatters a model, and why the cautious one's fits fail, if they do."""
        careful_plan, easy_plan = both_ways(cautious, lenient, self.seed, self._repeats(lenient))
        runs = list(zip(self._models, self._runs(cautious, careful_plan), self._runs(lenient, easy_plan)))
        task = cautious.task
        matters = any(flatters(lenient, easy, cautious, careful, each.gives(task)) for each, careful, easy in runs)
        failed = [careful for _, careful, easy in runs if not len(careful.rows) and not mostly_failed(easy)]
        return matters, failed[0].errors[0] if failed else ""

    def _shuffled(self, doubt: Doubt, lenient: Problem) -> Problem | None:
        """Return the lenient problem with the doubted features shuffled: they keep their places but tell nothing.

        Only an own model that gets those columns needs this. For any other, return None.
        """
        places = [place for place, name in enumerate(lenient.given_names) if name in left_out_by([doubt])]
        if not (places and lenient.given and self._has_own_model):
            return None
        return replace(lenient, given=lenient.given.with_shuffled(places))

    def _matters(self, doubt: Doubt, cautious: Problem, lenient: Problem) -> bool:
        """Say whether the two ways give different answers. Refuse a doubt whose cautious way gives no sound number."""
        shuffled = self._shuffled(doubt, lenient)
        # An own model may need a column to be there only to drop it, or pick the others by their position.
        if shuffled and not self._both_ways(shuffled, lenient)[0]:
            return False
        matters, failure = self._both_ways(cautious, lenient)
        if failure:
            raise InputError(f"The model then fails with {quoted(failure.split('. ')[0])}.")
        if shuffled and self._both_ways(cautious, shuffled)[0]:
            raise InputError("The model seems to pick its columns by position, and would then get other ones.")
        posed = self.dataset.posed
        if matters and doubt.code == GROUP and has_real_group(posed):
            raise InputError(f"Only one column can be the group, and that is {quoted(posed.spec.group)}.")
        if matters and self.own_splits and (leak := self.own_splits.leak(self._problem([doubt]))):
            raise InputError(f"In the splits that were given, {leak}.")
        return matters

    def _measured(self, doubt: Doubt, in_force: list[Doubt]) -> Doubt:
        """Return the doubt with its verdict, measured while the others of `in_force` hold.

        `in_force` includes the doubt itself. Further group or time columns wait their turn on both sides.
        """
        is_rivalled = doubt.code in (GROUP, TIME)
        others = [each for each in in_force if each is not doubt and not (is_rivalled and each.code == doubt.code)]
        try:
            cautious = self._sample(self._problem([each for each in in_force if each is doubt or each in others]))
            matters = self._matters(doubt, cautious, _on_rows(self._problem(others), cautious.rows))
        except InputError as error:
            if others:  # the obstacle may be one of them
                return self._measured(doubt, [doubt])
            return replace(doubt, verdict=Verdict.UNANSWERABLE, obstacle=_as_a_clause(error))
        return replace(doubt, verdict=Verdict.DECISIVE if matters else Verdict.HARMLESS)

    def _verdicts(self, doubts: Sequence[Doubt]) -> list[Doubt]:
        """Return the doubts, each with a verdict. One that an earlier experiment found decisive stays so."""
        found = [replace(each, verdict=Verdict.OPEN) if each.verdict is Verdict.HARMLESS else each for each in doubts]
        for place, doubt in enumerate(found):
            if doubt.verdict is not Verdict.OPEN:
                continue
            decided = {each.code for each in with_verdict(found, Verdict.DECISIVE)}
            if doubt.code in decided:  # there is room for one group column, and for one time
                found[place] = replace(doubt, verdict=Verdict.SUPERSEDED)
            else:
                in_force = [each for each in found if each.verdict in (Verdict.OPEN, Verdict.DECISIVE)]
                found[place] = self._measured(doubt, in_force)
        return found

    def _quick_scores(self, problem: Problem) -> list[dict[str, float]]:
        """Return each model's score on every metric, by one quick k-fold."""
        problem = self._sample(problem)
        plan = quick_folds(problem, self.seed, self._repeats(problem))
        found = []
        for recipe, run in zip(self._models, self._runs(problem, plan)):
            usable = dict.fromkeys([*metrics_for(problem.task, recipe.gives(problem.task)), *self.metrics])
            names = list(usable) if len(run.rows) else []
            scorers = (Scorer(problem, choose_metric(name, problem.task, len(problem.classes))) for name in names)
            found.append({each.metric.name: splitting.score_over_folds(each, plan, run, True) for each in scorers})
        return found

    def with_best_model(self, metric: Metric) -> "Examination":
        """Return a copy with only the model that scores best on the problem as it was posed."""
        merits = [metric.merit(scores.get(metric.name, np.nan)) for scores in self._quick_scores(self.dataset.posed)]
        return replace(self, recipes=[self._models[np.nan_to_num(merits, nan=-np.inf).argmax()]])

    def _scores_if_accepted(self, doubt: Doubt) -> dict[str, float]:
        """Return the best model's score on each metric, with this doubt ruled out and the others measured again."""
        rest = [each for each in self.dataset.doubts if each.code != doubt.code]
        problem = self._problem(with_verdict(self._verdicts(rest), Verdict.DECISIVE))
        scores: dict[str, float] = {}
        for of_model in self._quick_scores(problem):
            for name, score in of_model.items():
                merit = choose_metric(name, problem.task, len(problem.classes)).merit
                if np.isfinite(score) and (name not in scores or merit(score) > merit(scores[name])):
                    scores[name] = float(score)
        return scores

    def examined(self) -> Dataset:
        """Return the dataset with a verdict on each doubt, and with the decisive ones in force."""
        doubts = self._verdicts(self.dataset.doubts)
        for place, doubt in enumerate(doubts):
            if doubt.verdict is Verdict.DECISIVE:
                doubts[place] = replace(doubt, scores_if_accepted=self._scores_if_accepted(doubt))
        problem = replace(self._problem(with_verdict(doubts, Verdict.DECISIVE)), doubts=tuple(doubts))
        problem = replace(problem, predates_doubts=False)
        return Dataset(self.dataset.source, problem, self.dataset.posed if problem.scope else None)
