"""Read a search at one confidence level."""

from contextlib import suppress
from dataclasses import dataclass, replace
from math import isfinite
from typing import Any

from ...inference.estimate import Estimate, plain_number
from ...inference.scorecard import with_scorecard
from ...inference.scorer import Scorer, View
from ...learning.hyperparameters import as_value
from ...notices import InputError, Notice
from ..doubts import decisive_doubts
from ..risk_model import RiskModel, risk_model
from .honest import gain_of, honest_estimates, nested_gain, winners_scorecard
from .insights import edges, gain_notice, search_notices
from .search import Search
from .tuned import TunedCandidate


def _for_json(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [*map(_for_json, value)]
    return str(value) if isinstance(value, float) and not isfinite(value) else as_value(value)


def _plain(params: dict[str, Any]) -> dict[str, Any]:
    return {name: _for_json(value) for name, value in params.items()}


def _plain_gain(gain: Estimate) -> dict[str, Any]:
    figures = gain.figures()
    return {"difference": figures["score"], "low": figures["low"], "high": figures["high"]}


@dataclass(frozen=True, eq=False)
class Tuning:
    """A tuning is a search read at one confidence level. It is what `tune` returns."""

    search: Search
    level: float = 0.95

    @property
    def own_notices(self) -> list[Notice]:
        """Return the notices about the search itself."""
        search = self.search
        return [
            *search.scorer.metric.notices,
            *filter(None, [gain_notice(search)]),
            *(edge.notice for edge in edges(search)),
            *search_notices(search),
        ]

    @property
    def scorer(self) -> Scorer:
        """Return the search's scorer, at this confidence level."""
        return replace(self.search.scorer, view=View(level=self.level))

    def risk_model_of(self, candidate: TunedCandidate) -> RiskModel | None:
        """Return how one trial's model stands on the criteria for a risk model's sample size, if it is such a model."""
        search = self.search
        run = next(trial.run for trial in search.scored if trial.number == candidate.trial)
        return risk_model(candidate.recipe, search.experiment.problem, search.rows, run)

    @property
    def notices(self) -> list[Notice]:
        """Return the notices about the data, and then the search's own."""
        risk = self.risk_model_of(TunedCandidate.of(self.search)) if self.search.best else None
        return [*self.search.experiment.dataset.notices, *self.own_notices, *(risk.notices if risk else [])]

    def to_dict(self, scorecard: bool = False) -> dict[str, Any]:
        """Return the tuning as plain values, under the keys of docs/reference.md."""
        search = self.search
        task = search.rows.task
        assert search.best is not None
        nested = nested_gain(search, self.level)
        defaults = {}
        for dimension in search.space:
            with suppress(InputError):  # it belongs to a step that only the search puts into the pipeline
                defaults[dimension.name] = search.recipe.value_of(dimension.name, task)
        values = {
            "metric": str(search.scorer.metric.name),
            "task": task,
            "model": search.recipe.model.name,
            "positive": search.rows.spec.positive,
            "strategy": search.settings.strategy,
            "seed": int(search.experiment.seed),
            "rows": len(search.experiment.problem),
            "test_rows": len(search.experiment.problem) - len(search.rows),
            "features": list(search.experiment.problem.features),
            "trials": [
                {"params": _plain(trial.params), "score": plain_number(trial.score), "error": trial.error}
                for trial in search.trials
            ],
            "best": {"params": _plain(search.best.params), "score": plain_number(search.best.score)},
            "default": {
                "params": _plain(defaults),
                "score": plain_number(search.default.score) if search.default else None,
            },
            "recommended": honest_estimates(search, self.level)[0].to_dict(),
            "gain": _plain_gain(gain_of(search, self.level)),
            "nested_gain": _plain_gain(nested) if nested else None,
            "doubts": decisive_doubts(search.rows, search.scorer.metric),
            "notices": [notice.to_dict() for notice in self.notices],
        }
        return with_scorecard(values, winners_scorecard(search, self.level)) if scorecard else values
