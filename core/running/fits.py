"""Turn "this recipe on that plan" into batches for the workers, reusing those already fitted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from .. import limits
from ..data.problem import Problem
from ..learning import costs
from ..learning.recipe import Recipe, shared_for
from ..learning.shortcuts import boosting, trees
from ..learning.shortcuts.compiled import has_kernel
from ..learning.shortcuts.kernels import Kernel
from ..notices import InputError, counted
from ..predictions.metrics import metric_named
from ..predictions.run import Block, Run
from ..resampling.plan import Plan
from .families import family_of, fit_family
from .jobs import duration
from .runner import Failed, Runner, Task
from .shared_pool import worker_count
from .unit import failed_block, fit_and_predict, fit_and_score

Cache = dict[tuple[object, ...], Block]

_FEWEST_OWN_BATCHES = 50  # an own estimator may be far slower than it looks, and must still fill every core
_BATCH_CELLS = 60_000  # splits × rows: small enough for the solvers' arrays to stay in the processor's cache
_LONGEST_SHARED_FIT = limits.FIT_SECONDS / 10  # a fit that is stopped must not take smaller ones with it
_CACHE_BYTES = 256 * limits.MB


@dataclass(frozen=True, eq=False)
class Request:
    """A request names one recipe to fit on every split of one plan, and says what to keep of the fits."""

    recipe: Recipe
    plan: Plan
    training_metrics: tuple[str, ...] = ()
    only_scores: tuple[str, ...] = ()  # keep each split's score on these metrics, and not its predictions

    def predictions(self, problem: Problem) -> float:
        """Estimate the number of predictions that will be kept."""
        return 0 if self.only_scores else len(problem) * self.plan.count * self.plan.test_share

    def nbytes(self, problem: Problem) -> float:
        """Estimate the bytes of the predictions that will be kept."""
        return self.predictions(problem) * (12 + 8 * len(problem.classes))

    def training_rows(self, problem: Problem) -> int:
        """Return the average number of training rows in a split."""
        return max(round(len(problem) * self.plan.train_share), 1)

    def kernel(self, problem: Problem) -> Kernel | None:
        """Return the compiled kernel that will most likely fit this request's forest or boosting, or else None."""
        if self.recipe.name in ("forest", "boosting") and problem.weights is None:
            estimator = self.recipe.final_estimator(problem.task)
            if trees.likely_covers(estimator, problem.y):
                return trees.KERNEL
            if boosting.likely_covers(estimator, self.training_rows(problem)):
                return boosting.KERNEL
        return None

    def fit_seconds(self, problem: Problem) -> float:
        """Guess the seconds of one split, by the code that will most likely run."""
        recipe, rows = self.recipe, self.training_rows(problem)
        if kernel := self.kernel(problem):
            size, settings = recipe.size(problem, rows), recipe.settings(problem.task)
            if kernel is trees.KERNEL:
                return costs.compiled_forest(size, settings)
            return costs.compiled_boosting(size, settings, len(problem.numeric_names))
        asked = len(problem) * self.plan.test_share + (rows if self.training_metrics else 0)
        return recipe.seconds(problem, rows) + costs.more_predictions(recipe.name, recipe.size(problem, rows), asked)

    def seconds(self, problem: Problem) -> float:
        """Guess the seconds of all the splits, on one core."""
        return self.plan.count * self.fit_seconds(problem)

    def batches(self, problem: Problem) -> list[range]:
        """Cut the splits into batches without regard to the number of workers, which would change last digits."""
        seconds = costs.batch_seconds(self.recipe.name, self.recipe.size(problem))
        size = max(min(int(seconds / self.fit_seconds(problem)), _BATCH_CELLS // len(problem)), 1)
        if not self.recipe.cost_is_known:
            size = min(size, max(self.plan.count // _FEWEST_OWN_BATCHES, 1))
        return [range(start, min(start + size, self.plan.count)) for start in range(0, self.plan.count, size)]


class Cost(NamedTuple):
    """A cost is a guess at the fits and seconds of some work. It is the same on every machine."""

    fits: int
    seconds: float  # on one core

    @property
    def waiting_seconds(self) -> float:
        """Guess how long the user will wait, given this machine's workers."""
        return self.seconds / max(min(worker_count(), self.fits), 1)

    def describe(self) -> str:
        """Describe the cost in words, as in "200 fits, about 3 min"."""
        return f"{counted(self.fits, 'fit')}, about {duration(self.waiting_seconds)}"


def cost_of(problem: Problem, requests: Sequence[Request]) -> Cost:
    """Guess what the requests will cost, and refuse them if they pass the limits."""
    fits = sum(request.plan.count for request in requests)
    if fits > limits.FITS:
        raise InputError(
            f"This needs {fits:,} fits; the limit is {limits.FITS:,}. Choose fewer methods, rounds, folds or trials."
        )
    size = sum(request.nbytes(problem) for request in requests)
    if size > limits.PREDICTION_BYTES:
        raise InputError(
            f"The predictions would take {size / limits.MB:,.0f} MB; "
            f"the limit is {limits.PREDICTION_BYTES // limits.MB:,} MB. Choose fewer methods, rounds or trials."
        )
    return Cost(fits, sum(request.seconds(problem) for request in requests))


def _remember(cache: Cache, fresh: Cache) -> None:
    cache.update({key: block for key, block in fresh.items() if not block.errors})
    excess = sum(block.nbytes + 1000 for block in list(cache.values())) - _CACHE_BYTES
    for key in list(cache):
        if excess <= 0:
            break
        if dropped := cache.pop(key, None):
            excess -= dropped.nbytes + 1000


def _families(problem: Problem, requests: Sequence[Request], seconds: Sequence[float]) -> list[list[int]]:
    """Group the positions of requests that share their fits, the slowest first. Most are a family of one."""
    families: dict[object, list[int]] = {}
    for position, request in enumerate(requests):
        may_share = not request.only_scores and seconds[position] < _LONGEST_SHARED_FIT
        name = family_of(request.recipe, problem.task) if may_share else None
        families.setdefault((name, request.plan.key, request.training_metrics) if name else position, []).append(
            position
        )
    return [sorted(family, key=lambda position: -seconds[position]) for family in families.values()]


def _task(requests: Sequence[Request], batch: range, seconds: float) -> Task:
    """Make the task that fits one family on one batch of splits."""
    first = requests[0]
    splits = [first.plan.split(index) for index in batch]
    task = partial(Task, fits=len(requests) * len(batch), seconds=seconds, cost_is_known=first.recipe.cost_is_known)
    if len(requests) > 1:
        return task(fit_family, ([request.recipe for request in requests], splits, first.training_metrics))
    if first.only_scores:
        return task(fit_and_score, (first.recipe, splits, first.training_metrics, first.only_scores))
    return task(fit_and_predict, (first.recipe, splits, first.training_metrics))


def _common_kernel(problem: Problem, requests: Sequence[Request]) -> Kernel | None:
    """Return the kernel that does all of these requests' fits, unless a scorer of the user's has to run with them."""
    metrics = {name for request in requests for name in (*request.training_metrics, *request.only_scores)}
    kernels = {request.kernel(problem) for request in requests}
    return kernels.pop() if len(kernels) == 1 and all(metric_named(name).is_stored for name in metrics) else None


def run_requests(
    problem: Problem, requests: Sequence[Request], runner: Runner, cache: Cache | None = None
) -> Iterator[tuple[int, Run]]:
    """Yield (position of the request, its run) as each completes. The caller has announced the cost."""
    seconds = [request.fit_seconds(problem) for request in requests]
    families = _families(problem, requests, seconds)
    batches = {position: requests[family[0]].batches(problem) for family in families for position in family}
    blocks: list[dict[int, Block]] = [{} for _ in requests]

    def key(position: int, batch: range) -> tuple[object, ...]:
        request = requests[position]
        metrics = request.training_metrics, request.only_scores
        return shared_for(problem, [request.recipe]).shipping_key, request.recipe.key, request.plan.key, metrics, batch

    def task(members: list[int], batch: range) -> Task:
        return _task([requests[position] for position in members], batch, len(batch) * seconds[members[0]])

    def finished(members: list[int]) -> Iterator[tuple[int, Run]]:
        for position in sorted(members):
            if len(blocks[position]) == len(batches[position]):
                yield position, Run(tuple(blocks[position][batch.start] for batch in batches[position]))

    recipes = [request.recipe for request in requests]
    runner.trusts_guess &= all(recipe.cost_is_known for recipe in recipes)
    runner.wants_kernel |= any(has_kernel(recipe.final_estimator(problem.task)) for recipe in recipes)
    pending = []
    fresh = Cache()
    for family in families:
        for batch in batches[family[0]]:
            for position in family:
                if cache and (block := cache.get(key(position, batch))):
                    blocks[position][batch.start] = block
            members = [position for position in family if batch.start not in blocks[position]]
            # Of a family, only the slowest that is not cached takes time.
            spared = sum(seconds[position] for position in family if [position] != members[:1])
            runner.spare(len(batch) * (len(family) - len(members)), len(batch) * spared)
            pending += [(members, batch)] if members else []
        yield from finished(family)
    tasks = (task(*entry) for entry in pending)
    try:
        for index, result in runner.map(shared_for(problem, recipes), tasks, _common_kernel(problem, requests)):
            members, batch = pending[index]
            if isinstance(result, Failed):
                result = failed_block(problem, len(batch), result.reason)
            for position, block in zip(members, result if isinstance(result, list) else [result] * len(members)):
                blocks[position][batch.start] = block
                if not requests[position].recipe.cost_is_known:
                    runner.paces.append(block.seconds / (len(batch) * seconds[position]))
                if cache is not None:
                    fresh[key(position, batch)] = block
            yield from finished(members)
    finally:
        if cache is not None:
            _remember(cache, fresh)


def run_all(
    problem: Problem, requests: Sequence[Request], runner: Runner | None = None, cache: Cache | None = None
) -> list[Run]:
    """Announce and run the requests, and return their runs in order. With no runner, they run in this thread."""
    runner = runner or Runner(workers=False)
    cost = cost_of(problem, requests)
    runner.expect(cost.fits, cost.seconds)
    runs = dict(run_requests(problem, requests, runner, cache))
    return [runs[position] for position in range(len(requests))]
