"""This lesson teaches k-fold cross-validation."""

from functools import lru_cache

import numpy as np

from ..data.problem import Problem
from ..resampling.folds import kfold, leave_one_out
from ..resampling.plan import Plan, Split, unit_noun
from ..running.unit import fit_and_predict
from .lesson import SEED, Control, Guess, Lesson, Result, Scene, percent, points, question, slider
from .picture import FAINT, GOOD, OTHER, TEST, TRAIN, TRUTH, Axis, Mark, Panel, boxes, columns, named_axis, pieces
from .tables import Data, patients
from .worlds import CURVE_X, CURVE_Y, GRID, LOGISTIC, TRUE_CURVE, curve, curve_samples, fitted_curves, two_clouds

KS = (2, 3, 5, 10, 30)
ROWS = 30
SAMPLES = 50
NEW_ROWS = 150
CURVE_ROWS = 30
CURVE_SAMPLES = 50
CURVE_DEGREE = 5
_MOST_LABELLED = 10
_NO_BIAS = 0.0005  # which would be written as 0.0 points


def _plan(problem: Problem, k: int | None, seed: int) -> Plan:
    return leave_one_out(problem) if k is None else kfold(problem, k, seed, stratify=False)


def _rounds(count: int) -> tuple[np.ndarray, Axis]:
    """Return the height at which each round is drawn, the first on top, and their axis."""
    return 1 - (np.arange(count) + 0.5) / count, Axis("Rounds, first to last", 0, 1, ticks={})


def folds(data: Data, k: int | None, seed: int) -> Result:
    """Show which rows each round tests, and the scores that are averaged. A k of None is leave-one-out."""
    problem = data.problem
    plan = _plan(data.problem, k, seed)
    run = data.run(data.learner(), plan)
    scores = run.scores(problem, data.metric)
    sizes = run.sizes
    count = plan.count
    (heights, rounds) = _rounds(count)
    ends = sizes.cumsum()
    half = (0.42 if count <= 20 else 0.5) / count
    cuts = list(zip(ends - sizes, ends, heights - half, heights + half))
    training = [side for a, b, *rest in cuts for side in ((0, a, *rest), (b, len(problem), *rest))]
    diagram = [
        Mark("area", *boxes(training), TRAIN, "Training", opacity=0.4),
        Mark("area", *boxes(cuts), TEST, "Test"),
    ]
    if problem.classes:
        right = np.round(scores * sizes).astype(int)
        labels = [f"{r}/{m}" for r, m in zip(right, sizes)]
        terms = [rf"\tfrac{{{r}}}{{{m}}}" for r, m in zip(right, sizes)]
        axis = Axis(data.axis.title, -0.05, 1.25, ticks={0: "0%", 0.5: "50%", 1: "100%"})
    else:
        labels = [data.show(score) for score in scores]
        terms = [data.tex(score) for score in scores]
        axis = Axis(data.axis.title, data.axis.low, 2 * data.axis.high)
    results = [
        Mark("upright", scores.mean(), colour=TRUTH, name=f"Average {data.show(scores.mean())}"),
        Mark("dots", scores, heights, TEST, size=1.3 if count <= 20 else 0.55),
    ]
    if count <= 20:
        place = [axis.high] * count
        size = 1 if count <= _MOST_LABELLED else 0.72
        results.append(Mark("labels", place, heights, TRUTH, text=labels, style="middle left", size=size))
    written = " + ".join(terms if count <= 5 else [*terms[:4], r"\cdots", terms[-1]])
    return Result(
        [
            Panel(
                f"{count} folds, so {count} fits",
                Axis("Rows, shuffled and then dealt into folds", 0, len(problem)),
                rounds,
                diagram,
                width=1.5,
            ),
            Panel(f"Each fold's {data.noun}", axis, Axis("", 0, 1, ticks={}), results),
        ],
        f"Each of the {problem.unit_count} {unit_noun(problem)} is tested exactly once, by a model that never saw it. "
        f"The single folds' {data.noun}s run from "
        f"{data.show(scores.min())} to {data.show(scores.max())}; their average, **{data.show(scores.mean())}**, "
        "is the estimate.",
        [
            rf"\text{{CV}} = \tfrac1k \textstyle\sum s_i = \tfrac{{1}}{{{count}}}\left({written}\right) = "
            rf"{data.tex(scores.mean())}"
        ],
        facts={"scores": scores, "tested": run.rows, "plan": plan},
    )


def overlap(parts: int, seed: int) -> Result:
    """Show that two rounds share no test row, but (k − 2)/(k − 1) of their training rows."""
    rows = 60
    problem = Problem.from_arrays(np.zeros((rows, 1)), np.arange(rows))
    plan = _plan(problem, parts, seed)
    first, second = plan.split(0), plan.split(1)
    shared = np.intersect1d(first.train, second.train)
    both_test = np.intersect1d(first.test, second.test)

    def cells(*lines: tuple[int, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        return boxes((row + 0.08, row + 0.92, at - 0.36, at + 0.36) for at, chosen in lines for row in chosen)

    marks = [
        Mark("area", *cells((2, first.train), (1, second.train)), TRAIN, "Training", opacity=0.55),
        Mark("area", *cells((2, first.test), (1, second.test)), TEST, "Test"),
        Mark("area", *cells((0, shared)), GOOD, "Trained on twice", secret=True),
    ]
    share = len(shared) / len(first.train)
    if share > 0.5:
        moral = (
            "The fits are near copies, so their scores are not independent, "
            "and sd/√k tends to understate the uncertainty."
        )
    else:
        moral = "Even so the scores are linked, because each round tests on rows that the other trains on."
    return Result(
        [
            Panel(
                f"Two of the {parts} rounds",
                Axis(f"The {rows} rows, in table order", 0, rows),
                named_axis(["Both", "Round 2", "Round 1"]),
                marks,
            )
        ],
        f"The two test folds share **{len(both_test)} rows**; the training sets share **{len(shared)} of "
        f"{len(first.train)}** ({share:.0%}). {moral}",
        [
            rf"\text{{shared training rows}} = \tfrac{{k - 2}}{{k - 1}} = \tfrac{{{parts - 2}}}{{{parts - 1}}} = "
            rf"{percent((parts - 2) / (parts - 1))}"
        ],
        facts={"share": share, "both_test": len(both_test)},
        answer=int(np.digitize(share, [0.01, 0.6])),
    )


@lru_cache(64)
def _every_k(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return for each k the points lost by training on fewer rows, and the sd of the estimate between samples."""
    rng = np.random.default_rng(seed)
    rows = np.arange(ROWS + NEW_ROWS)
    # The rows of a fresh sample come in random order already, so consecutive folds are random folds.
    splits = [Split(np.delete(rows[:ROWS], fold), fold) for k in KS for fold in np.split(rows[:ROWS], k)]
    starts = np.cumsum([0, *KS[:-1]])
    judged = [Split(rows[:ROWS], rows[ROWS:])] + [
        Split(splits[at + i].train, rows[ROWS:]) for at in starts for i in (0, 1)
    ]
    estimates = list[np.ndarray]()
    truths = list[np.ndarray]()
    for _ in range(SAMPLES):
        world = two_clouds(rng, len(rows), features=5)
        for problem, chosen, found in ((world.subset(rows[:ROWS]), splits, estimates), (world, judged, truths)):
            block = fit_and_predict(problem, LOGISTIC, chosen)
            found.append(block.predicted == world.y[block.rows])
    full, *partial = np.reshape(truths, (SAMPLES, -1, NEW_ROWS)).mean(axis=(0, 2))
    spread = np.reshape(estimates, (SAMPLES, len(KS), ROWS)).mean(axis=2).std(axis=0, ddof=1)
    return full - np.reshape(partial, (-1, 2)).mean(axis=1), spread


def choosing_k(choose: int, seed: int) -> Result:
    """Measure the cost, pessimism and spread of k-fold for each k, over fresh samples."""
    (bias, spread) = _every_k(seed)
    at = KS.index(choose)
    cost = np.array(KS) - 1
    ks = named_axis([str(k) for k in KS], f"k ({ROWS} is leave-one-out)")

    lean = f"is **{points(abs(bias[at]))}** too {'low' if bias[at] >= 0 else 'high'}"
    if abs(bias[at]) < _NO_BIAS:
        lean = "has **next to no bias**"

    def panel(title: str, axis: Axis, values: np.ndarray, colour: str, format: str) -> Panel:
        return Panel(title, ks, axis, columns(list(values), [colour if k == choose else FAINT for k in KS], format))

    return Result(
        [
            panel("Cost", Axis("Work, in fits on all rows", -2.4, 33.6), cost, OTHER, "d"),
            panel("Bias", Axis("Points too pessimistic", -1, 14), 100 * bias, TRAIN, "z.1f"),
            panel("Spread", Axis(f"Points of sd over {SAMPLES} samples", -1, 14), 100 * spread, TEST, ".1f"),
        ],
        f"With k = {choose}, each fit sees {ROWS - ROWS // choose} of {ROWS} rows, "
        f"so the estimate {lean}; it scatters by "
        f"**{points(spread[at])}**. A larger k tends to buy less bias with more work. Beyond 10 it gains little: "
        "only more rows would.",
        [
            rf"\text{{training rows}} = n\,\tfrac{{k - 1}}{{k}} = {ROWS} \times \tfrac{{{choose - 1}}}{{{choose}}} = "
            rf"{ROWS - ROWS // choose}",
            rf"\text{{work}} = k \times \tfrac{{k - 1}}{{k}} = {choose - 1}\text{{ full fits}}",
        ],
        facts={"bias": bias, "spread": spread},
    )


def refit(models: int, seed: int) -> Result:
    """Set one fold's model, the average of all k, and a refit on every row against the true curve."""
    rng = np.random.default_rng(seed)
    x, y = curve_samples(rng, CURVE_SAMPLES, CURVE_ROWS, 0.5)
    plan = _plan(Problem.from_arrays(x[0][:, None], y[0]), models, seed)
    orders = rng.permuted(np.tile(np.arange(CURVE_ROWS), (CURVE_SAMPLES, 1)), axis=1)
    x, y = np.take_along_axis(x, orders, 1), np.take_along_axis(y, orders, 1)
    parts = np.array([fitted_curves(x[:, train], y[:, train], CURVE_DEGREE) for train, _ in plan])
    average = parts.mean(axis=0)
    whole = fitted_curves(x, y, CURVE_DEGREE)
    # The median: with few rows, one wild fit would decide a mean.
    errors = [float(np.median(((fits - curve(GRID)) ** 2).mean(axis=-1))) for fits in (parts, average, whole)]
    marks = [
        Mark("line", *pieces((GRID, fit) for fit in parts[:, 0]), TRAIN, "Folds", size=0.45, opacity=0.7),
        Mark("dots", x[0], y[0], FAINT, size=0.7),
        TRUE_CURVE,
        Mark("line", GRID, average[0], TEST, "Average", size=1.6),
        Mark("line", GRID, whole[0], GOOD, "Refit", size=0.9),
    ]
    names = named_axis(["One fold's\nmodel", f"Average\nof {models}", "One\nrefit"])
    bars = columns(errors, [TRAIN, TEST, GOOD], ".3f")
    return Result(
        [
            Panel(f"One sample: {models} fold models and a refit", CURVE_X, CURVE_Y, marks, width=1.4),
            Panel(f"Median of {CURVE_SAMPLES} samples", names, Axis("Squared error", 0, 0.25), bars),
        ],
        f"One fold's model misses the truth by **{errors[0]:.3f}**, "
        f"the average of all {models} by **{errors[1]:.3f}** and one refit on every "
        f"row by **{errors[2]:.3f}**. Cross-validation judges the recipe; to predict, "
        f"refit once and keep one model in place of {models}.",
        [
            rf"\text{{average}}(x) = \tfrac{{1}}{{{models}}}\textstyle\sum_i \hat f_i(x),\ \text{{each from "
            rf"{CURVE_ROWS - CURVE_ROWS // models} rows}}",
            rf"\text{{refit}}(x) = \hat f(x),\ \text{{from all {CURVE_ROWS}}}",
        ],
        facts=dict(zip(("one", "average", "refit"), errors)),
    )


_K = Control(
    "k", "Folds, k", "slider", options={str(k): k for k in (2, 3, 4, 5, 10, 20)} | {"Leave one out": None}, default="5"
)

LESSON = Lesson(
    "kfold",
    "K-fold",
    "view_week",
    (
        Scene("Folds", "Can every row be a test row?", folds, (_K, SEED), table=patients),
        Scene(
            "Overlap",
            "Are the k rounds independent experiments?",
            overlap,
            (slider("parts", "Folds, k", (2, 3, 5, 10, 20, 60), default=10), SEED),
            guess=Guess(
                "How much of its training set does one round share with another?", ("None", "Up to half", "Most of it")
            ),
        ),
        Scene(
            "Choosing k",
            "What does a larger k buy, and what does it cost?",
            choosing_k,
            (slider("choose", "Folds, k", KS, default=5), SEED),
        ),
        Scene(
            "Refit",
            "Cross-validation made k models. Which one do we use?",
            refit,
            (slider("models", "Folds, k", (2, 3, 5, 10), default=3), SEED),
        ),
    ),
    (
        question(
            "In 10-fold cross-validation, how often is each row used?",
            1,
            ("Tested 10 times", "The test folds are disjoint: a row is in exactly one."),
            (
                "Tested once, trained on 9 times",
                "It is tested in its own fold's round, and trains the model in all the others.",
            ),
            ("It depends on the shuffle", "The shuffle decides which fold a row is in, not how often it is used."),
        ),
        question(
            "Why is 2-fold more pessimistic than 10-fold?",
            0,
            ("Each fit sees only half the rows", "It measures a weaker model than the one you will fit on all rows."),
            ("Its test folds are larger", "Larger test folds change a fold's noise, not its expected score."),
            ("It averages only two scores", "That affects the spread, and favours neither direction."),
        ),
        question(
            "Fold 3 scored best. Which model do you put to use?",
            2,
            ("Fold 3's model", "It most likely had the easiest test rows. You would be choosing luck."),
            ("The worst fold's, to be safe", "It had the hardest test rows, which makes it no safer."),
            (
                "A new fit on all rows",
                "It learns from everything, and the cross-validated average estimates its score.",
            ),
        ),
    ),
)
