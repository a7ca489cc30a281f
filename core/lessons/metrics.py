"""This lesson teaches metrics for a rare class: the confusion matrix, the threshold and the ROC curve."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from ..data.problem import Problem
from ..resampling.plan import Split
from ..running.unit import fit_and_predict
from .lesson import SEED, Guess, Lesson, Result, Scene, percent, question, slider
from .picture import BAD, FAINT, GOOD, OTHER, TEST, TRAIN, TRUTH, Axis, Mark, Panel, boxes, columns, named_axis
from .worlds import LOGISTIC

ROWS = 2000  # to learn from, and as many to test on
APART = 1.8
CUTS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
_SHARE = Axis("", -0.02, 1.02, ".0%")


class Counts(NamedTuple):
    """These four counts make a confusion matrix."""

    found: int
    missed: int
    false_alarms: int
    cleared: int

    @property
    def accuracy(self) -> float:
        """Return the share of all patients who were classed rightly."""
        return (self.found + self.cleared) / sum(self)

    @property
    def recall(self) -> float:
        """Return the share of the ill who were found."""
        return self.found / (self.found + self.missed)

    @property
    def precision(self) -> float:
        """Return the share of those called ill who are ill, or NaN if nobody was called ill."""
        called = self.found + self.false_alarms
        return self.found / called if called else np.nan


@lru_cache(64)
def _patients(ill_share: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return which test patients are ill, and the model's probability of that."""
    ill = np.tile(np.arange(ROWS) < round(ill_share * ROWS), 2)
    marker = np.random.default_rng(seed).normal(size=2 * ROWS) + APART * ill
    problem = Problem.from_arrays(marker[:, None], ill, classes=2)
    chances = fit_and_predict(problem, LOGISTIC, [Split(*np.split(problem.rows, 2))]).scores
    assert chances is not None
    return ill[ROWS:], chances[:, 1]


def _counts(ill: np.ndarray, chances: np.ndarray, cut: float) -> Counts:
    called = chances >= cut
    return Counts(*(int(np.sum(truth & call)) for truth in (ill, ~ill) for call in (called, ~called)))


def _matrix(counts: Counts, title: str) -> Panel:
    marks = []
    names = ("found", "missed", "false alarms", "cleared")
    for count, name, (x, y) in zip(counts, names, ((0, 1), (1, 1), (0, 0), (1, 0))):
        marks += [
            Mark("area", *boxes([(x - 0.48, x + 0.48, y - 0.48, y + 0.48)]), BAD if x == y else GOOD, opacity=0.25),
            Mark("labels", [x], [y + 0.08], TRUTH, text=[f"{count:,}"], size=1.9),
            Mark("labels", [x], [y - 0.2], TRUTH, text=[name]),
        ]
    return Panel(title, named_axis(["Called ill", "Called well"]), named_axis(["Well", "Ill"]), marks)


def confusion(ill: float, seed: int) -> Result:
    """Show that the rarer the illness is, the better accuracy looks and the fewer of the ill are found."""
    counts = _counts(*_patients(ill, seed), 0.5)
    names = named_axis(["Accuracy", "Always\n“well”", "Recall"])
    bars = columns([counts.accuracy, 1 - ill, counts.recall], [TRAIN, FAINT, TEST], ".1%", shown=1)
    matrix = _matrix(counts, f"{ROWS:,} new patients")
    return Result(
        [Panel(f"{ill:.0%} are ill", names, Axis("", 0, 1.1, ".0%"), bars), matrix.hiding("labels")],
        f"Accuracy is **{counts.accuracy:.1%}**, and calling everyone well would score **{1 - ill:.1%}**. "
        f"The model finds **{counts.recall:.1%}** of the ill. The rarer a class, the less accuracy says about it: "
        "read the matrix.",
        [
            rf"\text{{accuracy}} = \tfrac{{{counts.found} + {counts.cleared}}}{{{ROWS}}} = {percent(counts.accuracy)}",
            rf"\text{{recall}} = \tfrac{{{counts.found}}}{{{counts.found} + {counts.missed}}}"
            f" = {percent(counts.recall)}",
        ],
        facts={"counts": counts},
        answer=int(np.digitize(counts.recall, [0.4, 0.7])),
    )


def threshold(cut: float, ill: float, seed: int) -> Result:
    """Move the threshold, while the model and its probabilities stay the same."""
    patients = _patients(ill, seed)
    counts = _counts(*patients, cut)
    cuts = np.arange(1, 100) / 100
    every = [_counts(*patients, each) for each in cuts]
    marks = [
        Mark("upright", cut, colour=FAINT),
        Mark("line", cuts, [each.recall for each in every], TEST, "Recall"),
        Mark("line", cuts, [each.precision for each in every], OTHER, "Precision"),
        Mark("dots", [cut], [counts.recall], TEST, size=1.4),
        Mark("dots", [cut], [counts.precision], OTHER, size=1.4),
    ]
    formula = [rf"\text{{recall}} = \tfrac{{{counts.found}}}{{{counts.found} + {counts.missed}}}"]
    if np.isnan(counts.precision):
        outcome = "nobody is called ill, so recall is **0%** and precision is undefined"
    else:
        outcome = f"it finds **{counts.recall:.0%}** of the ill, and **{counts.precision:.0%}** of its alarms are true"
        formula.append(rf"\text{{precision}} = \tfrac{{{counts.found}}}{{{counts.found} + {counts.false_alarms}}}")
    return Result(
        [
            Panel("At every threshold", Axis("Threshold", 0, 1), _SHARE, marks, width=1.3),
            _matrix(counts, f"Called ill from {cut:g} on"),
        ],
        f"At a threshold of {cut:g}, {outcome}. A lower one trades misses for false alarms, with no refit. "
        "Their costs should choose it, not the habit of 0.5.",
        [*formula, r"\text{cheapest cut} = \tfrac{\text{alarm's cost}}{\text{alarm's cost} + \text{miss's cost}}"],
        facts={"counts": counts},
    )


def _curves(ill: np.ndarray, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the false alarm rate, recall and precision, as the threshold falls past about 100 of the ill."""
    ranked = ill[np.argsort(-chances)]
    reached = np.flatnonzero(ranked)[::-1][:: max(ill.sum() // 100, 1)][::-1]
    found = ranked.cumsum()[reached]
    return (reached + 1 - found) / (~ill).sum(), found / ill.sum(), found / (reached + 1)


def roc(ill: float, seed: int) -> Result:
    """Show that the ROC curve does not depend on how rare the class is, but precision does."""
    rocs = [Mark("line", [0, 1], [0, 1], FAINT, size=0.5, style="dash")]
    precisions = [Mark("level", y=ill, colour=FAINT)]
    for share, colour in ({0.5: FAINT} | {ill: TRAIN}).items():
        alarms, recalls, precision = _curves(*_patients(share, seed))
        name = f"{share:.0%} ill"
        rocs.append(Mark("line", np.r_[0, alarms, 1], np.r_[0, recalls, 1], colour, name))
        precisions.append(Mark("line", recalls, precision, colour, name))
    area, average = (float(score(*_patients(ill, seed))) for score in (roc_auc_score, average_precision_score))
    return Result(
        [
            Panel(f"ROC: area {area:.2f}", Axis("False alarms, of the well", -0.02, 1, ".0%"), _titled("Recall"), rocs),
            Panel(f"Average precision {average:.2f}", _titled("Recall"), _titled("Precision"), precisions),
        ],
        f"With {ill:.0%} ill, the area under the ROC curve is **{area:.2f}** and average precision is "
        f"**{average:.2f}**. ROC judges each class by its own size, so rarity hardly moves it. Precision falls with "
        "rarity, since a small share of the many well outnumbers the ill.",
        [r"\text{AUC} = P(\text{an ill patient is ranked above a well one})"],
        facts={"auc": area, "average_precision": average},
    )


def _titled(title: str) -> Axis:
    return Axis(title, _SHARE.low, _SHARE.high, _SHARE.format)


_ILL = slider("ill", "Share who are ill", (0.01, 0.02, 0.05, 0.1, 0.2, 0.5), default=0.05, format=".0%")

LESSON = Lesson(
    "metrics",
    "Metrics for a rare class",
    "grid_view",
    (
        Scene(
            "Confusion matrix",
            "Does a high accuracy mean that the model finds the ill?",
            confusion,
            (_ILL, SEED),
            guess=Guess("What share of the ill does this model find?", ("Under 40%", "40 to 70%", "Over 70%")),
        ),
        Scene(
            "Threshold",
            "From which probability on should we call a patient ill?",
            threshold,
            (slider("cut", "Threshold", CUTS, default=0.2), _ILL, SEED),
        ),
        Scene("ROC", "Can one curve show every threshold?", roc, (_ILL, SEED)),
    ),
    (
        question(
            "One payment in 100 is fraud, and a model is 99% accurate. How much fraud does it catch?",
            2,
            ("About 99%", "That would be its recall. Accuracy counts the honest payments too."),
            ("About half", "Nothing here says so."),
            ("Perhaps none", "Calling every payment honest is also 99% accurate."),
        ),
        question(
            "A missed illness costs nine times a false alarm. With honest probabilities, cut at…",
            0,
            ("0.1", "At 0.1 a miss is expected to cost 0.1 × 9 and an alarm 0.9 × 1: the same."),
            ("0.5", "That suits equal costs."),
            ("0.9", "That suits false alarms that cost nine times a miss."),
        ),
        question(
            "A test moves from a clinic to the general public, where the illness is rarer. What falls?",
            1,
            ("Recall", "It is a share of the ill alone, however few they are."),
            ("Precision", "The same rate of false alarms now comes from far more well people."),
            ("The ROC area", "Both of its axes are shares within one class."),
        ),
    ),
)
