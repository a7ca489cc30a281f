"""Answer "how many rows?" for a result: for a narrower interval, and to tell two models apart."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil, inf, isinf, log10
from numbers import Real
from typing import NamedTuple

from ..data.problem import Problem
from ..inference import intervals, sample_size
from ..inference.caveats import FEWEST_UNITS
from ..inference.estimate import Estimate
from ..inference.scorer import Scorer
from ..notices import InputError, described, look_up
from ..resampling.order import order_of
from ..resampling.plan import unit_noun
from .risk_model import RiskModel

POWER = 0.8
_MOST_UNITS = 10**9
_NAME_ONE = "To plan a study, start from the smallest difference that would matter."


class Forecast(NamedTuple):
    """A forecast is a number of rows or groups, with the Markdown that explains it. With no number, that says why."""

    units: float | None  # infinite if no number is enough
    text: str


class Lead(NamedTuple):
    """A lead is the difference between a model and a rival, either way round, with its interval."""

    rival: str  # in Markdown
    difference: float
    low: float
    high: float
    caveat: str = ""


@dataclass(frozen=True, eq=False)
class Outlook:
    """An outlook says what more rows would do for one model. It counts them as rows of the whole table."""

    mention: str  # the model's name, in Markdown
    table: Problem  # with any test set
    scorer: Scorer
    estimate: Estimate
    leads: dict[str, Lead] = field(default_factory=dict)  # by the rival's name, the best rival first
    risk_model: RiskModel | None = None
    remarks: Sequence[str] = ()

    @property
    def unit(self) -> float:
        """Return what 1 stands for where a person types a width or a difference: a point, for a percentage."""
        return 0.01 if self.scorer.metric.percent else 1.0

    @property
    def refusal(self) -> str:
        """Say why there is no forecast. The text is empty if there is one."""
        estimate, metric = self.estimate, self.scorer.metric
        if not order_of(self.table).is_exchangeable:
            return "Rows in time order are not independent, and later ones may differ, so there is no forecast of rows."
        if estimate.interval is None:
            return "With no interval, there is no forecast of rows."
        if estimate.flatters:
            return "This method's interval is not to be trusted, so there is no forecast of rows."
        is_at_an_end = estimate.score in (metric.low, metric.high)
        is_whole_range = (estimate.interval.low, estimate.interval.high) == (metric.low, metric.high)
        if estimate.interval.method in intervals.WITHOUT_SPREAD or is_at_an_end or is_whole_range:
            return "These rows do not show how much the score varies, so there is no forecast of rows."
        return ""

    @property
    def width(self) -> float:
        """Return the present interval's full width."""
        assert self.estimate.interval is not None
        return self.estimate.interval.high - self.estimate.interval.low

    @property
    def usual_width(self) -> float:
        """Return a round width near half the present one, for when none is named."""
        return float(f"{self.width / 2:.1g}")

    def _amount(self, value: float) -> str:
        """Write a width or a difference. That of a percentage is in points."""
        if self.scorer.metric.percent:
            points = f"{100 * value:.3g}"
            return f"{points} point{'' if points == '1' else 's'}"
        return f"{value:,.0f}" if 1000 <= value < 1e12 else f"{value:.3g}"

    def _require_amount(self, value: object, name: str) -> None:
        metric = self.scorer.metric
        if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < inf:
            raise InputError(f"The {name} must be a number above 0.")
        if float(value) >= metric.high - metric.low:
            hint = " In Python, 5 points are 0.05." if metric.percent else ""
            span = self._amount(metric.high - metric.low)
            raise InputError(f"The {name} must be under {span}, which is the whole range of {metric.label}.{hint}")

    def _units(self, growth: float) -> float:
        """Return the table's size after this growth, rounded up to two digits, since no forecast is finer."""
        now = self.table.unit_count
        # The floor is for the units that are scored: with fewer, no interval is known to hold.
        units = now * max(growth, FEWEST_UNITS / self.scorer.problem.unit_count)
        if units > _MOST_UNITS:
            return inf
        step = 10 ** (int(log10(units)) - 1)
        rounded: int = ceil(round(units / step, 6)) * step
        return min(rounded, now) if units <= now else rounded

    def _about(self, units: float) -> str:
        noun = unit_noun(self.table)
        return f"over a billion {noun}" if isinf(units) else f"about {units:,} {noun}"

    def for_width(self, width: float | None = None) -> Forecast:
        """Forecast the rows for an interval of this full width, in the metric's own unit."""
        if width is not None:
            self._require_amount(width, "width")
        if self.refusal:
            return Forecast(None, self.refusal)
        width = self.usual_width if width is None else float(width)
        units = self._units(sample_size.growth_for_width(self.scorer, self.estimate, width))
        return Forecast(
            units,
            f"With {self.table.unit_count:,} {unit_noun(self.table)}, the {self.scorer.view.level:.0%} interval for "
            f"{self.scorer.full_title} of {self.mention} is {self._amount(self.width)} wide, from end to end. "
            f"A width of {self._amount(width)} (about ±{self._amount(width / 2)}) takes **{self._about(units)}** "
            "in all.",
        )

    def _units_to_find(self, lead: Lead, difference: float, power: float) -> float:
        half_width = (lead.high - lead.low) / 2
        return self._units(sample_size.growth_for_difference(self.scorer, half_width, difference, power))

    def _if_as_observed(self, lead: Lead, power: float) -> str:
        """Say how far the answer moves within the interval of the observed difference."""
        nearest, farthest = sorted((abs(lead.low), abs(lead.high)))
        if lead.low <= 0 <= lead.high:
            at_best = self._about(self._units_to_find(lead, farthest, power))
            return (
                "But the true difference may be zero, and then **no number is enough**. At the far end of its "
                f"interval, {self._amount(farthest)}, it takes {at_best}. {_NAME_ONE}"
            )
        return (
            f"Its interval already leaves out zero. At the near end, {self._amount(nearest)}, it takes "
            f"{self._about(self._units_to_find(lead, nearest, power))}."
        )

    def for_difference(
        self, rival: str | None = None, difference: float | None = None, power: float = POWER
    ) -> Forecast:
        """Forecast the rows to tell this model from a rival, if they truly differ by so much.

        By default the rival is the best one, and the difference is the observed one.
        """
        if difference is not None:
            self._require_amount(difference, "difference")
        if not isinstance(power, Real) or not 0.5 <= power < 1:
            raise InputError(f"The power must be at least 0.5 and under 1, not {described(power)}. For 80%, give 0.8.")
        if self.refusal:
            return Forecast(None, self.refusal)
        lead = look_up(self.leads, next(iter(self.leads)) if rival is None else rival, "rival of this model")
        size = abs(lead.difference if difference is None else float(difference))
        units = self._units_to_find(lead, size, power)
        pair = f"{self.mention} from {lead.rival}"
        test = (
            f"{100 * power:g}% power, in a two-sided test of this pair alone at {100 - 100 * self.scorer.view.level:g}%"
        )
        takes = f"Telling {pair} takes **{self._about(units)}** in all ({test}), if they truly differ by"
        if difference is not None:
            text = f"{takes} {self._amount(size)}."
        elif isinf(units):
            text = (
                f"These rows show next to no difference, and if there is none, **no number is enough** to tell {pair}. "
                f"{_NAME_ONE}"
            )
        else:
            text = f"{takes} the observed {self._amount(size)}. {self._if_as_observed(lead, power)}"
        return Forecast(units, f"{text} {lead.caveat}".strip())

    @property
    def assumptions(self) -> str:
        """Say how the forecasts are made, and what they take for granted. The text is empty if there are none."""
        if self.refusal:
            return ""
        table, scored, noun = self.table, self.scorer.problem, unit_noun(self.table)
        sentences = [
            f"The forecast shrinks the standard error with the square root of the number of {noun}, on the interval's "
            f"own scale. It assumes new {noun} like these, and the same method and score, so it is a rough guide."
        ]
        if table.groups is not None:
            sentences.append(f"New groups are taken to have {len(table) / table.unit_count:,.1f} rows on average.")
        if table.weights is not None:
            sentences.append("New weights are taken to be as uneven as these.")
        if len(scored) < len(table):
            sentences.append("The counts include a test set of the same share as now.")
        if scored.effective_units < FEWEST_UNITS:
            sentences.append(f"From so few {noun}, it may be far out.")
        elif scored.classes and scored.units_by_class.min() < FEWEST_UNITS:
            sentences.append(f"With under {FEWEST_UNITS} {noun} of a class, it may be far out.")
        return " ".join([*sentences, *self.remarks])
