"""Wrap a study as a result, so that it runs and is kept like any other."""

from collections.abc import Iterator, Sequence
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

MOST_SIDE_BY_SIDE = 4


@dataclass(frozen=True, eq=False)
class StudyResult(Result):
    """This result holds a study. Its findings say what was asked, so it needs the population only until it has run."""

    kind = "study"
    activity = "Sampling"

    design: str
    findings: Findings | None = None
    to_run: tuple[Study, Problem] | None = None

    @classmethod
    def ask(cls, study: Study, population: Problem) -> Self:
        """Make the result of a study that has not run yet."""
        return cls(study.design, to_run=(study, population))

    def _question(self) -> tuple[Study, Problem]:
        assert self.to_run is not None
        return self.to_run

    def cost(self) -> Cost:
        """Guess the cost of all the study's samples."""
        study, population = self._question()
        return study.cost(population)

    def steps(self, runner: Runner, cache: Cache | None) -> Iterator[Self]:
        """Run the study, and yield a more complete result as its samples finish."""
        study, population = self._question()
        for findings in study.run(population, runner):
            yield replace(self, findings=findings, to_run=None)

    @property
    def has_numbers(self) -> bool:
        """Tell whether some method has a spread to show."""
        return bool(self.findings and self.findings.scored)

    def describe(self) -> str:
        """Name the study's design and model, for a list of studies."""
        label = DESIGNS[self.design].label
        return f"{label}, {self.findings.model}" if self.findings else label

    def differences(self, wanted: "StudyResult") -> list[str]:
        """List the ways in which `wanted`, a study that has not run yet, differs from this one."""
        assert self.findings is not None
        study, population = wanted._question()
        changes = differences(self.findings.facts(), study.facts(population))
        if not changes and self.findings.population != population.fingerprint:
            return ["the population's rows"]
        return changes


def side_by_side(shown: StudyResult, results: Sequence[StudyResult]) -> dict[str, Findings]:
    """Return the findings of `shown` and of the latest other studies with its design and metric.

    They come oldest first, each named by what sets it apart.
    """
    assert shown.findings is not None
    metric = shown.findings.metric.name
    alike = [
        other
        for other in results
        if other.number != shown.number
        and other.design == shown.design
        and other.findings
        and other.findings.metric.name == metric
    ]
    chosen = sorted([*alike[1 - MOST_SIDE_BY_SIDE :], shown], key=lambda result: result.number)
    findings = {result.title: result.findings for result in chosen if result.findings}
    facts = {title: each.facts() for title, each in findings.items()}
    # The chart's rows already show which methods each had.
    names = [name for name in shown.findings.facts() if name != "the methods"]
    differing = [name for name in names if len({each.get(name) for each in facts.values()}) > 1]

    def label(title: str) -> str:
        return " · ".join([title, *(f"{name.removeprefix('the ')} {facts[title].get(name, '')}" for name in differing)])

    return {label(title): each for title, each in findings.items()}
