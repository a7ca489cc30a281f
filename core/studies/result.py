"""A study as a result, so that it runs and is kept like any other."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from ..data.problem import Problem
from ..experiments.differences import differences
from ..experiments.result import Result
from ..running.fits import Cache, Cost
from ..running.runner import Runner
from .designs import DESIGNS
from .findings import Findings
from .study import Study


@dataclass(frozen=True, eq=False)
class StudyResult(Result):
    """Its findings say what was asked, so the population is needed only until it has run."""

    kind = "study"
    activity = "Sampling"

    design: str
    findings: Findings | None = None
    to_run: tuple[Study, Problem] | None = None

    @classmethod
    def ask(cls, study: Study, population: Problem) -> Self:
        """A study that has not run yet."""
        return cls(study.design, to_run=(study, population))

    def _question(self) -> tuple[Study, Problem]:
        assert self.to_run is not None
        return self.to_run

    def cost(self) -> Cost:
        """Of all samples."""
        study, population = self._question()
        return study.cost(population)

    def steps(self, runner: Runner, cache: Cache | None) -> Iterator[Self]:
        """One for each sample."""
        study, population = self._question()
        for findings in study.run(population, runner):
            yield replace(self, findings=findings, to_run=None)

    @property
    def has_numbers(self) -> bool:
        """Whether some method has a spread to show."""
        return bool(self.findings and self.findings.scored)

    def describe(self) -> str:
        """For a list of studies."""
        label = DESIGNS[self.design].label
        return f"{label}, {self.findings.model}" if self.findings else label

    def differences(self, wanted: "StudyResult") -> list[str]:
        """In what a study that has not run yet differs from this one."""
        assert self.findings is not None
        study, population = wanted._question()
        changes = differences(self.findings.facts(), study.facts(population))
        if not changes and self.findings.population != population.fingerprint:
            return ["the population's rows"]
        return changes
