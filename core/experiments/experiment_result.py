"""Define the result of an experiment on a user's table, which measures the table's doubts before it runs."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Self

from ..data.dataset import Dataset
from ..data.doubt import Verdict, with_verdict
from ..notices import InputError
from ..running.fits import Cache
from ..running.runner import Runner
from .examination import Examination
from .experiment import Experiment, KindOfDesign
from .result import Result


@dataclass(frozen=True, eq=False)
class ExperimentResult(Result, Generic[KindOfDesign]):
    """This is a result on a user's table.

    Whatever shows it reads the file, model, metric and seed from `experiment`.
    """

    experiment: Experiment[KindOfDesign]
    # Asks the same question of a more cautious dataset. A follow-up has none: it keeps the data of its origin.
    ask_of: Callable[[Dataset], Any] | None = field(default=None, kw_only=True)

    @property
    def cost_is_known(self) -> bool:
        """Say whether the formulas know the cost of all the models. They do not know an own model's."""
        return all(recipe.cost_is_known for recipe in self.experiment.recipes)

    def examination(self, runner: Runner, cache: Cache) -> Examination:
        """Return an examination of the experiment's dataset with the experiment's own models."""
        experiment = self.experiment
        rows, seed = experiment.rows.rows, experiment.seed
        return Examination(
            experiment.dataset,
            experiment.recipes,
            rows,
            seed,
            runner,
            cache,
            experiment.own_splits,
            [experiment.metric],
        )

    def examined(self, runner: Runner, cache: Cache | None) -> Self:
        """Measure the doubts, and return the same question asked the cautious way wherever one changes the answer."""
        dataset = self.experiment.dataset
        if self.ask_of is None or not dataset.doubts:
            return replace(self, ask_of=None)
        ahead = self.cost()
        runner.expect(*ahead)  # so that the progress bar knows what is still to come; the steps announce it again
        runner.is_examining = True
        dataset = self.examination(runner, Cache() if cache is None else cache).examined()
        runner.is_examining = False
        runner.expect(-ahead.fits, -ahead.seconds)
        try:
            asked: Self = self.ask_of(dataset)
            asked.cost()
        except InputError as error:
            doubts = [f"{doubt.outcome} {doubt.way_on}" for doubt in with_verdict(dataset.doubts, Verdict.DECISIVE)]
            raise InputError(" ".join([str(error), *doubts])) from None
        experiment = replace(asked.experiment, origin=self.experiment.origin)
        return replace(asked, experiment=experiment, number=self.number, ask_of=None)

    @property
    def datasets(self) -> list[Dataset]:
        """Return all the datasets that the experiment reads."""
        return [self.experiment.dataset]

    def differences(self, wanted: Self) -> list[str]:
        """Describe how another run's experiment differs. Any difference makes this result stale beside that run."""
        dataset = self.experiment.dataset
        if dataset.asked and wanted.ask_of and dataset.is_same_as(wanted.experiment.dataset):
            with suppress(InputError):  # Foldwise's own choices, such as the methods, follow the cautious problem
                wanted = wanted.ask_of(dataset)
        return self.experiment.differences(wanted.experiment)
