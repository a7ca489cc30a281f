"""Ask whether a new model is no worse than an old one by more than a margin: a test of non-inferiority."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite
from numbers import Real
from typing import Any

from ..notices import InputError, look_up, quoted
from ..predictions.metrics import Metric
from ..predictions.run import Run
from .caveats import caveats_about, repairs
from .estimate import Estimate, plain_number
from .fixed import Gap
from .scorer import Scorer
from .soundness import why_doubt_remains

_WIDEST_MARGIN = 0.5  # of a score that runs to about 1; more than this was surely meant as points


def new_models(names: Sequence[str], old: str, margin: float, metric: Metric) -> list[str]:
    """Return the models that are to be judged against the old one. Refuse a question that makes no sense."""
    look_up(dict.fromkeys(names), old, "model")
    if len(names) < 2:
        raise InputError(f"There is no new model to set against {quoted(old)}. Give both the old model and the new.")
    metric.require_direction("say which model is worse")
    if isinstance(margin, bool) or not (isinstance(margin, Real) and isfinite(margin) and margin >= 0):
        raise InputError(
            f"The margin is by how much the new model may be worse, so it cannot be {quoted(margin)}. Give a number "
            "from 0 up, whichever way the metric runs."
        )
    if (metric.percent or metric.high <= 2) and margin >= _WIDEST_MARGIN:
        example = "2 points are 0.02" if metric.percent else "0.02, for example"
        raise InputError(
            f"A margin of {margin:g} in {metric.label} would let almost any model pass. Give one under "
            f"{_WIDEST_MARGIN}: {example}."
        )
    return [name for name in names if name != old]


def why_unsound(scorer: Scorer, name: str, estimate: Estimate, run: Run) -> str:
    """Say why a model's predictions allow no interval that a decision can rest on. It is empty if they do."""
    if estimate.is_withheld:
        return f"{quoted(name)} has no sound number. {estimate.reason}"
    if not estimate.defined:
        return f"{scorer.metric.label} is undefined for {quoted(name)}, where {scorer.metric.undefined}."
    repaired = repairs(scorer, run)  # those change the score, and leave its interval sound
    rough = [each.message for each in caveats_about(scorer, run) if each.serious and each not in repaired]
    return " ".join([why_doubt_remains(scorer.problem), *rough]).strip()


@dataclass(frozen=True)
class Challenge:
    """A challenge sets one new model against the old one."""

    new: str
    old: str
    margin: float
    scorer: Scorer
    gap: Gap | None  # the new model's score minus the old one's
    objection: str = ""  # why that gap, if there is one, cannot be relied on

    @property
    def _losses(self) -> list[float]:
        """Return by how much the new model is worse: at least, as estimated, and at most. It is empty if unknown."""
        if self.objection or self.gap is None or not isfinite(self.gap.low + self.gap.high):
            return []
        least, most = sorted(-self.scorer.metric.sign * end for end in (self.gap.low, self.gap.high))
        return [least, -self.scorer.metric.sign * self.gap.difference, most]

    @property
    def outcome(self) -> str:
        """Return "no-worse", "worse", "undecided" if the interval holds the margin, or "unsound" if there is none."""
        if not self._losses:
            return "unsound"
        least, _, most = self._losses
        if most <= self.margin:
            return "no-worse"
        return "worse" if least > self.margin else "undecided"

    def _amount(self, value: float) -> str:
        """Write the size of a difference, with more digits where rounding would make it look like the margin."""
        metric = self.scorer.metric
        text, margin = (metric.format(abs(each), signed=True).lstrip("+") for each in (value, self.margin))
        if text != margin and value != self.margin:
            return text
        return f"{100 * abs(value):.5g} points" if metric.percent else f"{abs(value):.5g}"

    def sentence(self) -> str:
        """Say whether the new model passes, and by how much it may be worse."""
        new, old = quoted(self.new), quoted(self.old)
        scope = f" {scope}" if (scope := self.scorer.problem.scope) else ""
        if not self._losses:
            why = self.objection or "Their difference has no interval on these rows."
            return f"Gate failed{scope}: {new} cannot be judged against {old}. {why}"
        least, loss, most = self._losses
        margin = f"the margin of {self._amount(self.margin)}"
        seen = f"{self._amount(loss)} {'worse' if loss > 0 else 'better'} than" if loss else "the same as"
        found = f"in {self.scorer.metric.label}, {new} scores {seen} {old}"
        by_interval = f"By the {self.scorer.view.level:.0%} interval it"
        at_worst = f"{by_interval} may be up to {self._amount(most)} worse"
        if self.outcome == "no-worse":
            at_worst = f"{at_worst}, within" if most > 0 else f"{by_interval} is no worse at all, even without"
            return f"Gate passed{scope}: {found}. {at_worst} {margin}."
        if self.outcome == "worse":
            return f"Gate failed{scope}: {found}. {at_worst}, and at least {self._amount(least)}: beyond {margin}."
        if loss >= self.margin:
            return f"Gate failed{scope}: {found}. {at_worst}, beyond {margin}, though the gap could also be within it."
        return (
            f"Gate failed{scope}, only because the interval is wide: {found}. {at_worst}, beyond {margin}. "
            "That does not show that it is worse; more rows would narrow the interval."
        )

    def to_dict(self) -> dict[str, Any]:
        """Return plain values, under the keys of docs/reference.md."""
        figures = {key: getattr(self.gap, key) if self._losses else None for key in ("difference", "low", "high")}
        return {
            "name": self.new,
            "outcome": self.outcome,
            **{key: plain_number(value) for key, value in figures.items()},
            "worse_by_at_most": plain_number(self._losses[-1]) if self._losses else None,
            "message": self.sentence(),
        }


@dataclass(frozen=True, repr=False)
class Gate:
    """A gate is true if every new model is shown to be no worse than the old by more than the margin."""

    challenges: tuple[Challenge, ...]

    @property
    def met(self) -> bool:
        """Return whether every new model passes. As all must, their number calls for no adjustment."""
        return all(challenge.outcome == "no-worse" for challenge in self.challenges)

    def __bool__(self) -> bool:
        """Return `met`, so that a test can assert the gate itself."""
        return self.met

    def __repr__(self) -> str:
        """Return a sentence for each new model."""
        return "\n".join(challenge.sentence() for challenge in self.challenges)

    def to_dict(self) -> dict[str, Any]:
        """Return plain values, under the keys of docs/reference.md."""
        first = self.challenges[0]
        models = [challenge.to_dict() for challenge in self.challenges]
        return {"old": first.old, "margin": float(first.margin), "met": self.met, "models": models}
