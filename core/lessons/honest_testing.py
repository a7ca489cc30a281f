"""This lesson teaches training, development and test sets, two ways to cheat, and two kinds of dependent rows."""

from functools import lru_cache

import numpy as np

from ..data.problem import Problem
from ..learning.recipe import Recipe
from ..resampling.folds import kfold
from ..resampling.holdouts import holdouts
from ..resampling.plan import Split, fixed
from .dependent_rows import GROUPS, TIME
from .lesson import SEED, Control, Guess, Lesson, Result, Scene, percent, points, question, slider
from .picture import (
    BAD,
    BLANK,
    FAINT,
    GOOD,
    OTHER,
    TEST,
    TRAIN,
    TRUTH,
    Axis,
    Mark,
    Panel,
    Step,
    boxes,
    columns,
    named_axis,
)
from .tables import Data, patients
from .worlds import LOGISTIC, scores_of

RECIPES = {"60/20/20": (0.2, 0.2), "70/10/20": (0.1, 0.2), "80/10/10": (0.1, 0.1)}
NEIGHBOURS = (1, 3, 5, 9, 15, 25, 45)
CANDIDATES = 200
TRAINING_ROWS = 70
TEST_ROWS = 30
NEW_ROWS = 2000
SELECTION_ROWS = 60
FOLDS = 5
_CLEARLY = 0.03  # a smaller gap between two accuracies makes no point
_VERDICT = ("Under 60%", "60 to 70%", "Over 70%")


def recipe(data: Data, split: tuple[float, float], seed: int) -> Result:
    """Fit on training rows, choose the number of neighbours on development rows, and test once."""
    problem = data.problem
    (dev_share, test_share) = split
    rest, test = holdouts(problem, test_share, 1, seed).split(0)
    train, dev = (rest[part] for part in holdouts(problem.subset(rest), dev_share / (1 - test_share), 1, seed).split(0))

    def score(neighbours: int, *sides: np.ndarray) -> float:
        plan = fixed("recipe", "one split", [Split(*sides)], len(problem))
        return float(data.scores(Recipe("knn", {"n_neighbors": neighbours}), plan)[0])

    tried = np.array([score(count, train, dev) for count in NEIGHBOURS if count <= len(train)])
    best = int((data.metric.sign * tried).argmax())
    at = np.arange(len(tried))
    final = score(NEIGHBOURS[best], rest, test)
    sizes = np.array([len(train), len(dev), len(test)])
    tops = 1 - np.r_[0, sizes.cumsum()] / len(problem)
    parts = []
    for top, bottom, size, name, colour in zip(
        tops, tops[1:], sizes, ("Train", "Development", "Test"), (TRAIN, OTHER, TEST)
    ):
        parts += [
            Mark("area", *boxes([(0, 1, bottom + 0.004, top)]), colour, opacity=0.5),
            Mark("labels", [0.5], [(top + bottom) / 2], TRUTH, text=[f"{name}: {size}"]),
        ]
    layers = [
        Mark("dots", at, tried, OTHER, f"Development {data.noun}", size=1.4),
        Mark("dots", [best], [tried[best]], TRUTH, "Winner", size=2.6, style="circle-open"),
        Mark("dots", [best], [final], TEST, f"Test {data.noun}", size=1.7, style="diamond"),
    ]
    captions = {
        "Fit": "1. Fit every candidate on the training rows",
        "Choose": "2. Choose one on the development rows",
        "Test": "3. Refit it on both parts, and test it once",
    }
    steps = [
        Step(label, caption, [mark if place <= shown else Mark(mark.kind) for place, mark in enumerate(layers)])
        for shown, (label, caption) in enumerate(captions.items())
    ]
    candidates = named_axis([str(count) for count in NEIGHBOURS], "Candidates: how many neighbours vote")
    return Result(
        [Panel(f"{len(problem)} rows", BLANK, BLANK, parts, width=0.3), Panel("", candidates, data.axis, steps=steps)],
        f"Training rows set the parameters, development rows pick the hyperparameter ({NEIGHBOURS[best]}, "
        f"at {data.show(tried[best])}), and test rows are opened once. "
        f"Report **{data.show(final)}**: it is the only {data.noun} that had no say in any choice.",
        [
            rf"{len(problem)} = {len(train)} + {len(dev)} + {len(test)}",
            rf"k^* = \text{{the best on development}} = {NEIGHBOURS[best]}",
            rf"\text{{test}}(k^*) = {data.tex(final)}",
        ],
        facts={"parts": (train, dev, test), "chosen": NEIGHBOURS[best], "test": final},
    )


def _noise_score(features: np.ndarray, y: np.ndarray, trained: int) -> float:
    problem = Problem.from_arrays(features, y, classes=2)
    return float(scores_of(problem, LOGISTIC, [Split(*np.split(problem.rows, [trained]))])[0])


def _on_new_noise(features: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> float:
    new = rng.normal(size=(NEW_ROWS, features.shape[1]))
    return _noise_score(np.vstack([features, new]), np.r_[y, rng.integers(2, size=NEW_ROWS)], len(y))


@lru_cache(32)
def _candidates(seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the features, the classes and the candidates' test scores.

    Each candidate is a logistic regression on three features of its own.
    """
    rng = np.random.default_rng(seed)
    rows = TRAINING_ROWS + TEST_ROWS
    features = rng.normal(size=(CANDIDATES, rows, 3))
    y = np.arange(rows) % 2
    return features, y, np.array([_noise_score(own, y, TRAINING_ROWS) for own in features])


def tuning_on_test(tries: int, seed: int) -> Result:
    """Show that on pure noise, the best of many candidates scores well only on the test set that picked it."""
    features, y, scores = _candidates(seed)
    scores = scores[:tries]
    order = np.arange(1, tries + 1)
    best = int(scores.argmax())
    truth = _on_new_noise(features[best, :TRAINING_ROWS], y[:TRAINING_ROWS], np.random.default_rng([seed, best]))
    marks = [
        Mark("dots", order, scores, FAINT, "A candidate", size=0.75, opacity=0.8),
        Mark("line", order.repeat(2)[1:], np.maximum.accumulate(scores).repeat(2)[:-1], BAD, "Best so far"),
        Mark("dots", [best + 1], [scores[best]], BAD, size=1.8, style="star"),
        Mark("level", y=truth, colour=GOOD, name=f"The winner on {NEW_ROWS:,} new rows", secret=True, style="solid"),
    ]
    axes = (
        Axis("Candidates tried (each uses other features)", -2, CANDIDATES + 3),
        Axis(f"Accuracy on the {TEST_ROWS} test rows", 0.15, 0.9, ".0%"),
    )
    return Result(
        [Panel(f"We keep the best on the test set: {scores[best]:.0%}", *axes, marks)],
        f"Every feature is pure noise. The best of {tries} scored **{scores[best]:.0%}** on the test set and "
        f"**{truth:.0%}** on new rows. "
        + (
            "A test set that picks the winner has become a development set, and its score rewards luck."
            if scores[best] - truth > _CLEARLY
            else "So few candidates found no luck to reward. Try more."
        ),
        [
            rf"\text{{one candidate: }} 50\% \pm \sqrt{{0.25 / {TEST_ROWS}}} = 50\% \pm "
            rf"{percent((0.25 / TEST_ROWS) ** 0.5)}",
            rf"\text{{optimism}} = {percent(scores[best])} - {percent(truth)} \approx "
            rf"\text{{{points(scores[best] - truth)}}}",
        ],
        facts={"claimed": scores[best], "truth": truth},
        answer=int(np.digitize(truth, [0.6, 0.7])),
    )


def selecting_first(offered: int, keep: int, seed: int) -> Result:
    """Show that on pure noise, selecting features before splitting fools cross-validation.

    Selecting them inside each fold does not.
    """
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(offered, SELECTION_ROWS)).T
    y = np.arange(SELECTION_ROWS) % 2

    def selected(rows: np.ndarray) -> np.ndarray:
        """Return the features that are most correlated with the class on these rows."""
        strength = np.abs((y[rows] - y[rows].mean()) @ features[rows]) / features[rows].std(axis=0)
        return features[:, np.argsort(strength)[-keep:]]

    leaky = Problem.from_arrays(selected(np.arange(SELECTION_ROWS)), y, classes=2)
    splits = list(kfold(leaky, FOLDS, seed, repeats=4))
    before = float(scores_of(leaky, LOGISTIC, splits).mean())
    inside = float(
        np.mean([scores_of(Problem.from_arrays(selected(s.train), y, classes=2), LOGISTIC, [s]) for s in splits])
    )
    truth = _on_new_noise(leaky.numeric, y, rng)
    names = named_axis(["Select first,\nthen split", "Select inside\neach fold", f"On {NEW_ROWS:,}\nnew rows"])
    bars = columns([before, inside, truth], [BAD, TRAIN, GOOD], ".0%", shown=1)
    return Result(
        [
            Panel(
                f"The best {keep} of {offered:,} features, on {SELECTION_ROWS} rows",
                names,
                Axis("Accuracy", 0, 1.08, ".0%"),
                bars,
            )
        ],
        f"Every feature is pure noise. Cross-validation says **{before:.0%}** "
        "after a selection that had already seen the test folds' labels. "
        f"Selecting inside each fold gives **{inside:.0%}**, and new rows **{truth:.0%}**. "
        "Whatever learns belongs inside the split.",
        [
            rf"\text{{leak}} = \text{{claimed}} - \text{{true}} = {percent(before)} - {percent(truth)} \approx "
            rf"\text{{{points(before - truth)}}}"
        ],
        facts={"claimed": before, "inside": inside, "truth": truth},
        answer=int(np.digitize(truth, [0.6, 0.7])),
    )


LESSON = Lesson(
    "testing",
    "Train, development, test",
    "lock",
    (
        Scene(
            "Recipe",
            "How do we tune a model and still test it fairly?",
            recipe,
            (Control("split", "Train / development / test", "slider", options=RECIPES, default="70/10/20"), SEED),
            table=lambda: patients(500),
        ),
        Scene(
            "Peeking",
            "What if we tune on the test set?",
            tuning_on_test,
            (slider("tries", "Candidates", (2, 5, 20, 50, 100, CANDIDATES), default=CANDIDATES), SEED),
            guess=Guess("What will the winner score on new rows?", _VERDICT),
        ),
        Scene(
            "Selecting",
            "What if we select features before splitting?",
            selecting_first,
            (
                slider("offered", "Features on offer", (50, 200, 1000, 5000), default=1000),
                slider("keep", "Features kept", (5, 10, 20), default=20),
                SEED,
            ),
            guess=Guess("Cross-validation gives the red score. What will new rows give?", _VERDICT),
        ),
        GROUPS,
        TIME,
    ),
    (
        question(
            "The test score disappoints, so you change the model and test again. The new score is…",
            1,
            ("as trustworthy as the first", "The test rows have now steered a choice, although no fit saw them."),
            ("optimistic", "You keep changes that suit these rows. A fair score needs rows that chose nothing."),
            ("pessimistic", "Keeping what scores well pushes the score up, never down."),
        ),
        question(
            "Which step is safe to do on all rows before splitting?",
            2,
            ("Keeping the best-correlated features", "That reads the test rows' labels."),
            (
                "Filling gaps with the column's mean",
                "The mean is learned from rows, test rows included. The leak is small, but it is one.",
            ),
            ("Converting inches to centimetres", "A fixed rule learns nothing from any row."),
        ),
        question(
            "You have 20 scans from each of 50 patients, and will diagnose new patients. Split by…",
            0,
            ("patient", "The test then asks what real use asks: how well do we do on a stranger?"),
            (
                "scan, at random",
                "Each test scan would have near copies in training. The model could just recognise the patient.",
            ),
            (
                "scan, stratified by diagnosis",
                "That balances the classes, and still leaves each patient on both sides.",
            ),
        ),
    ),
)
