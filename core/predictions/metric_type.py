"""The `Metric` record says all that any code needs to know of a metric. `metrics.py` holds the catalogue.

Most metrics are a function (`combine`) of the means of a few per-row `terms`. Scoring thousands of splits, pooling
them, reweighting rows and linearising for a standard error then need no code of their own for each metric. The others
bring a `Statistic`. An undefined score is NaN, never 0.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ..data.problem import Problem
from ..data.spec import CLASSIFICATION
from ..notices import InputError, Notice, counted, quoted
from . import formulas
from .outcomes import Outcomes

LABELS, RANKING, PROBABILITIES = range(3)  # what a model gives; each includes those before it


class MetricRefusal(InputError):
    """A metric does not apply. The message's last sentence quotes others, by the names that a caller types."""


Array = np.ndarray


def _only_term(means: Array) -> Array:
    return means[..., 0]


def _as_plain_mean(values: Array, weights: Array, segments: Array) -> Array:
    """Return values whose plain mean in each segment is the weighted mean of these.

    Each row's departure from that mean grows with its weight, so their spread gives the weighted mean's variance.
    """
    with np.errstate(invalid="ignore"):
        totals = np.bincount(segments, weights)
        means = (np.bincount(segments, weights * values) / totals)[segments]
        return means + (values - means) * weights / (totals / np.bincount(segments))[segments]


class Statistic(NamedTuple):
    """A statistic is a score that depends on all the rows at once, through their ranks or a regression."""

    row_values: Callable[[Outcomes, Array], Array]  # whose weighted mean in each numbered segment is its score
    weighted: Callable[[Outcomes, Array], Array]  # gets all the weights as its second argument
    poolable: bool  # predictions of different fits may be scored as one set
    score: Callable[[Outcomes], float] | None = None  # a scorer's, which alone gives its exact score of a test set


class Among(IntEnum):
    """These are the rows that a rate of the confusion matrix, such as recall, is a share of."""

    POSITIVES = 1
    CALLED_POSITIVE = 2
    NEGATIVES = 3
    CALLED_NEGATIVE = 4


class OutOfRange(NamedTuple):
    """This marks the targets or predictions that a metric's formula cannot take."""

    marks: Callable[[Array], Array]  # true for each such value
    words: str  # completes "a target is …" or "a prediction is …"


@dataclass(frozen=True, kw_only=True)
class Metric:
    """A metric is one way to score predictions. Its facts decide how it is estimated, shown and exported."""

    # Every metric must state these, since no default would be right for all.
    name: str
    label: str
    explanation: str
    task: str
    needs: int  # LABELS (or amounts), RANKING or PROBABILITIES
    terms: Callable[[Outcomes], Array]  # rows × terms; for amounts, the first is the row's loss
    formula: Callable[..., float]  # the same score for one test set, from `formulas.py`; scripts hold a copy
    higher_is_better: bool
    low: float
    high: float
    by_class: bool  # it is about the positive class or, with none, the mean over the classes
    # For a score that behaves like a proportion, the share of the rows that it rests on, from the means of its terms.
    # Such a score gets intervals in Wilson form. Any other has None, and gets them on the log scale.
    support: Callable[[Array], float] | None
    undefined: str  # completes "It is undefined where …"
    refused_targets: OutOfRange | None  # a table with one of these cannot be scored
    repaired_predictions: OutOfRange | None  # `terms` and `formula` replace these, and the user is told so

    # How the terms become a score. Without any of these, it is the mean of the one term.
    combine: Callable[[Array], Array] = _only_term
    root_of: str = ""  # the score is the root of that mean, which has this name
    statistic: Statistic | None = None  # with one, `terms` serve only `support`
    over_all_classes: bool = False  # `formula` is about one class, and is averaged over all whichever is positive
    ideal: float | None = None  # it can be too high and too low, so it has no better direction

    # Shortcuts for the no-information score. Without them every target meets every prediction: right, but slow.
    loss_of_pairs: Callable[[Outcomes], float] | None = None  # the first term's mean over all those pairs
    formula_of_pairs: Callable[..., float] = formulas.over_all_pairs  # for scripts

    # Facts that allow a sharper interval or test. Without them, a general one is used.
    among: Among | None = None  # with two classes, it is the share of these rows that are right
    has_delong_variance: bool = False
    is_steady: bool = False  # an unbounded loss whose interval was measured to need no longer tail
    high_for_two_classes: float | None = None
    chance: float | None = None  # its value with no signal, where a constant guess does not give that

    # Facts that the coverage study found, and that call for a caveat or a wider interval.
    needs_each_class_predicted: bool = False
    has_noisy_differences: bool = False
    punishes_certainty: bool = False  # one probability of 0 for the true class outweighs many rows

    # Facts of scikit-learn's scorers and names.
    is_negated: bool = False  # it is minus what `formula` gives
    needs_margins: bool = False  # it reads the values of `decision_function`, and not only their order
    why_no_interval: str = ""  # completes "It has no interval, since …", and ends with the remedy
    scorer_labels: tuple[Any, ...] = ()  # each class as the scorer knows it
    own_scorer: str = ""  # describes a scorer that has no name, in Markdown
    is_at_hand: bool = True  # False where only the scorer's name is left
    is_stored: bool = True  # its name is all that a workspace file or a script needs

    # How it is shown.
    percent: bool = False
    unit: str = ""  # for an axis, with {target} for the target's name
    other_names: tuple[str, ...] = ()  # which a refusal leads to `name`
    is_symmetric: bool = False  # with two classes, it is the same whichever is positive
    in_class_table: bool = False  # with three classes or more, a scorecard gives it for each
    is_restatement: bool = False  # it says what another metric does, so short tables leave it out

    def __post_init__(self) -> None:
        """Refuse a record whose facts contradict what the intervals assume."""
        if self.proportion and not np.isfinite(self.high - self.low):
            raise ValueError(f"{self.name}: a score with `support` needs a finite `low` and `high`.")
        is_perfect_as_usual = self.perfect == (self.higher_is_better and not self.is_negated)
        if not (self.proportion or self.ideal is not None or self.is_black_box or is_perfect_as_usual):
            raise ValueError(f"{self.name}: a perfect score must be 1 if higher is better, and 0 if lower is.")
        if self.root_of and not self.per_row:
            raise ValueError(f"{self.name}: `root_of` takes the root by itself, so give no `combine` or `statistic`.")

    @property
    def proportion(self) -> bool:
        """Return whether the score behaves like a share of the way from `low` to `high`, so that the Wilson form
        applies.
        """
        return self.support is not None

    @property
    def perfect(self) -> float:
        """Return the better end of the range. It is infinite if no end is known."""
        return self.high if self.higher_is_better else self.low

    @property
    def is_black_box(self) -> bool:
        """Return whether the score comes from a scorer, which can only be called on one test set at a time."""
        return self.statistic is not None and self.statistic.score is not None

    @property
    def poolable(self) -> bool:
        """Return whether predictions of different fits may be scored as one set."""
        return self.statistic is None or self.statistic.poolable

    @property
    def counts_one_class(self) -> bool:
        """Return whether, with two classes, the score is one count of rows over another."""
        return self.among is not None

    @property
    def is_within_a_class(self) -> bool:
        """Return whether the score is a share of one actual class's rows, which are the same for every model."""
        return self.among in (Among.POSITIVES, Among.NEGATIVES)

    @property
    def ranks_rows(self) -> bool:
        """Return whether the metric reads only the order of the rows' scores."""
        return self.needs == RANKING

    @property
    def per_row(self) -> bool:
        """Return whether the metric is a mean of per-row losses, or the root of one."""
        return not self.statistic and self.combine is _only_term

    @property
    def squared(self) -> "Metric":
        """Return the mean under the root, for estimating a metric such as RMSE. It is not for showing."""
        return replace(self, name=self.root_of, root_of="")

    @property
    def sign(self) -> int:
        """Return the factor, 1 or −1, that makes a higher score the better one."""
        return 1 if self.higher_is_better else -1

    @property
    def notices(self) -> list[Notice]:
        """Say what an own scorer is, and which way a score runs where that may surprise."""
        said = [f"{self.label} is what your scorer {self.own_scorer} gives."] if self.own_scorer else []
        if self.higher_is_better and self.high == 0:
            said.append(f"{'It' if said else self.label} is minus a loss, as in scikit-learn: higher is better.")
        if self.is_black_box and not self.higher_is_better:
            said.append("It is lowest for perfect predictions, so lower is taken as better.")
        return [Notice("scorer", " ".join(said))] if said else []

    def merit(self, scores: Any) -> Any:
        """Return values that are higher for better scores, whichever way the metric runs."""
        return self.sign * scores if self.ideal is None else -abs(scores - self.ideal)

    def require_direction(self, purpose: str) -> None:
        """Refuse a metric that is no better for being higher or lower."""
        if self.ideal is not None:
            raise MetricRefusal(
                f"{self.label} is best at {self.ideal:g}, not when it is highest or lowest, so it cannot {purpose}. "
                "Choose `log-loss` or `brier`, which reward good calibration."
            )

    def why_ruled_out(self, problem: Problem) -> str:
        """Say which targets keep this table from being scored, as "a target is 0". It is empty if none do."""
        if self.refused_targets and self.refused_targets.marks(problem.y).any():
            return f"a target is {self.refused_targets.words}"
        return ""

    def require_targets(self, problem: Problem) -> None:
        """Refuse a table that holds a target which the metric cannot take."""
        if self.refused_targets and (count := int(self.refused_targets.marks(problem.y).sum())):
            raise MetricRefusal(
                f"{self.label} (`{self.name}`) is undefined for this table: {quoted(problem.spec.target)} is "
                f"{self.refused_targets.words} in {counted(count, 'row')}. Choose another metric, such as `mae`."
            )

    def format(self, value: float | None, signed: bool = False) -> str:
        """Write a score as it is shown. `signed` is for differences, which for a percentage are in points."""
        if value is None or not np.isfinite(value):
            return "undefined"
        plus = "+" if signed else ""
        if self.percent:
            return f"{value * 100:{plus}.1f} points" if signed else f"{value:.1%}"
        has_no_unit = self.high == 1 or (self.task == CLASSIFICATION and not self.is_black_box)
        if has_no_unit and abs(value) < 1000:
            return f"{value:{plus}.3f}"
        return f"{value:{plus},.0f}" if 1000 <= abs(value) < 1e12 else f"{value:{plus}.4g}"

    def from_means(self, means: Array) -> Array:
        """Compute the score from the means of its terms along the last axis. Division by zero gives NaN."""
        with np.errstate(all="ignore"):
            values = self.combine(means)
            if self.root_of:
                values = np.sqrt(values)
        return np.where(np.isfinite(values), values, np.nan)

    def means(self, outcomes: Outcomes) -> Array:
        """Return each term's mean over the rows, which is all that `from_means` needs to know of them."""
        if outcomes.weights is None:
            return self.terms(outcomes).mean(axis=0)
        with np.errstate(invalid="ignore"):
            return outcomes.weights @ self.terms(outcomes) / outcomes.weights.sum()

    def score(self, outcomes: Outcomes) -> float:
        """Score all these rows as one test set. The score is NaN if there are none."""
        return float(self.by_split(outcomes, np.array([len(outcomes)]))[0])

    def by_split(self, outcomes: Outcomes, sizes: Array) -> Array:
        """Return one score for each stretch of rows."""
        scores = np.full(len(sizes), np.nan)
        filled = sizes > 0
        if self.statistic and self.statistic.score:
            for split, end in zip(np.flatnonzero(filled), np.cumsum(sizes)[filled]):
                scores[split] = self.statistic.score(outcomes.take(slice(end - sizes[split], end)))
        elif filled.any():
            if self.statistic:
                segments = np.repeat(np.arange(len(sizes)), sizes)
                terms = self.statistic.row_values(outcomes, segments)[:, None]
            else:
                terms = self.terms(outcomes)
            starts = np.cumsum(sizes) - sizes
            totals = sizes[filled]
            if outcomes.weights is not None:
                terms = terms * outcomes.weights[:, None]
                totals = np.add.reduceat(outcomes.weights, starts[filled])
            with np.errstate(invalid="ignore"):
                means = np.add.reduceat(terms, starts[filled], axis=0, dtype=float) / totals[:, None]
            scores[filled] = np.clip(self.from_means(means), self.low, self.high)
        return scores

    def weighted(self, outcomes: Outcomes, weights: Array) -> Array:
        """Return one score for each row of `weights`, which multiply any that the rows have of their own."""
        if outcomes.weights is not None:
            weights = weights * outcomes.weights
        if self.statistic:
            return self.statistic.weighted(outcomes, weights)
        with np.errstate(invalid="ignore"):
            return self.from_means(weights @ self.terms(outcomes).astype(float) / weights.sum(axis=1, keepdims=True))

    def row_values(self, outcomes: Outcomes, segments: Array) -> Array:
        """Return per-row losses or, for other metrics, their first-order stand-ins. `segments` numbers the fits."""
        if self.poolable:
            segments = np.zeros_like(segments)
        values = self.statistic.row_values(outcomes, segments) if self.statistic else self._linearised(outcomes)
        return values if outcomes.weights is None else _as_plain_mean(values, outcomes.weights, segments)

    def _linearised(self, outcomes: Outcomes) -> Array:
        terms = self.terms(outcomes).astype(float)
        if self.per_row and not self.root_of:
            return terms[:, 0]
        # The delta method, with slopes by central differences.
        means = terms.mean(axis=0) if outcomes.weights is None else self.means(outcomes)
        steps = 1e-6 * np.abs(terms).mean(axis=0)
        rise = self.from_means(means + np.diag(steps)) - self.from_means(means - np.diag(steps))
        slopes = np.divide(rise, 2 * steps, out=np.zeros(len(steps)), where=steps > 0)
        return self.from_means(means) + (terms - means) @ slopes

    def no_information(self, outcomes: Outcomes) -> float:
        """Return the score if these predictions were dealt to the rows at random (Efron's γ)."""
        if self.ranks_rows:  # every score then meets every class alike: it is as if all rows tied
            return self.score(replace(outcomes, scores=np.zeros_like(outcomes.class_scores), margins=None))
        if self.loss_of_pairs:
            means = self.means(outcomes)
            means[0] = self.loss_of_pairs(outcomes)
            return float(self.from_means(means))
        rows = len(outcomes)
        targets, positions = np.unique(outcomes.y, return_inverse=True)
        counts = np.bincount(positions, outcomes.weights)
        if self.statistic:
            pairs = replace(outcomes.take(np.tile(np.arange(rows), len(targets))), y=targets.repeat(rows))
            return float(self.weighted(pairs, counts.repeat(rows)[None])[0])
        of_each = [self.means(replace(outcomes, y=np.full_like(outcomes.y, target))) for target in targets]
        return float(self.from_means(np.average(of_each, axis=0, weights=counts)))
