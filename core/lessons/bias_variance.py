"""This lesson teaches bias and variance, and why learning fails."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from ..data.problem import Problem
from ..inference.curves import decompose
from ..learning.recipe import Recipe
from ..notices import counted
from ..predictions.run import Block, Run
from ..resampling.plan import Split
from ..running.unit import fit_and_predict
from .lesson import SEED, Guess, Lesson, Result, Scene, percent, question, slider, switch
from .picture import (
    BAD,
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
    band,
    columns,
    named_axis,
    pieces,
)
from .worlds import CURVE_X, CURVE_Y, GRID, LOGISTIC, TRUE_CURVE, curve, curve_samples, fitted_curves

DEGREES = np.arange(1, 11)
SAMPLES = 100
SHOWN = 30
TRAINING_ROWS = 200
TEST_ROWS = 1000
DRAWN = 250
FLIPPED = 0.2
_LEAST_WRITTEN = 0.0005  # anything less would be written as 0.000
FAULTS = {
    "Noisy\nlabels": "A fifth of the labels are wrong, in training and test alike, and no model can predict those.",
    "Missing\nfeature": "The class depends on x₂, which the model never sees. More rows cannot replace it.",
    "Wrong\nmodel": "A straight boundary cannot follow a wave, however many rows it gets.",
    "Shifted\ntest": "The test rows come from a region that training never saw.",
}


@lru_cache(64)
def _every_degree(rows: int, noise: float, seed: int) -> tuple[np.ndarray, ...]:
    rng = np.random.default_rng(seed)
    x, y = curve_samples(rng, SAMPLES, rows, noise)
    fits = np.array([fitted_curves(x, y, degree) for degree in DEGREES.tolist()])
    # Against the noiseless truth, what `decompose` calls bias holds no noise.
    truth = Problem.from_arrays(GRID[:, None], curve(GRID))
    sizes = np.full(SAMPLES, len(GRID))
    parts = [decompose(truth, Run((Block(sizes, np.tile(truth.rows, SAMPLES), fit.ravel(), None),))) for fit in fits]
    measured = ((fits - truth.y - noise * rng.normal(size=fits.shape[1:])) ** 2).mean(axis=(1, 2))
    bias, variance = np.array([[part.bias, part.variance] for part in parts]).T
    # The average of finitely many fits still wobbles, and that much of its miss is variance.
    wobble = np.minimum(variance / (SAMPLES - 1), bias)
    return x, y, fits, np.c_[bias - wobble, variance + wobble], measured


def many_fits(flexibility: int, sample: int, noise: float, seed: int) -> Result:
    """Fit one polynomial degree to many fresh samples: bias is their average's miss, and variance their scatter."""
    x, y, fits, parts, _ = _every_degree(sample, noise, seed)
    curves = fits[flexibility - 1]
    (bias, variance) = parts[flexibility - 1]

    def after(count: int) -> Step:
        marks = [
            Mark(
                "line",
                *pieces((GRID, fit) for fit in curves[: min(count, SHOWN)]),
                TRAIN,
                "Fits",
                size=0.45,
                opacity=max(count**-0.2, 0.65),
            ),
            Mark("dots", x[count - 1], y[count - 1], FAINT, "Latest sample", size=0.8),
            Mark("line", GRID, curves[:count].mean(axis=0), TEST, "Average fit", size=1.3),
        ]
        caption = f"Degree {flexibility}, fitted to {counted(count, 'fresh sample')}"
        if count > SHOWN:
            caption += f" ({SHOWN} drawn)"
        return Step(str(count), caption, marks)

    if bias > variance:
        verdict = "Bias leads: the fits are wrong together more than they differ"
    else:
        verdict = "Variance leads: each fit chases its own sample"
    sizes = columns([bias, variance], [TEST, TRAIN], ".3f")
    # What the picture shows is the miss of this one average, which holds some luck as well as the bias.
    miss = float(((curves.mean(axis=0) - curve(GRID)) ** 2).mean())
    size = f"**{bias:.3f}**"
    written = f"= {bias:.3f}"
    if bias < _LEAST_WRITTEN:
        size, written = "under 0.001", "< 0.001"
        sizes[0] = replace(sizes[0], text=[written])
    luck = ""
    if miss >= max(2 * bias, _LEAST_WRITTEN):
        luck = f" The average drawn misses by more ({miss:.3f}), through the luck of only {SAMPLES} samples."
    return Result(
        [
            Panel(
                "", CURVE_X, CURVE_Y, [TRUE_CURVE], [after(count) for count in (1, 2, 3, 5, 10, 20, SAMPLES)], width=2.6
            ),
            Panel(f"Over all {SAMPLES}", named_axis(["Bias²", "Variance"]), Axis("Squared error", 0, 0.6), sizes),
        ],
        f"Bias² ({size}) is how far the average fit lies from the truth, squared.{luck} "
        f"Variance (**{variance:.3f}**) is how far "
        f"the fits scatter around their average. {verdict}.",
        [
            rf"\text{{bias}}^2 = \text{{mean}}\,(\bar f - f)^2 {written}",
            rf"\text{{variance}} = \text{{mean}}\,(\hat f - \bar f)^2 = {variance:.3f}",
        ],
        facts={"bias": bias, "variance": variance},
    )


def _where_lowest(best: int) -> int:
    """Return the right option of the guess: the error is lowest at the first degree, in between, or at the last."""
    if best == 0:
        return 0
    return 2 if best == len(DEGREES) - 1 else 1


def u_shape(flexibility: int, sample: int, noise: float, seed: int) -> Result:
    """Show that noise, bias² and variance, stacked at every degree, add up to the test error that is measured."""
    *_, parts, measured = _every_degree(sample, noise, seed)
    (bias, variance) = parts.T
    at = flexibility - 1
    floor = noise**2
    total = floor + bias + variance
    best = int(total.argmin())
    by_luck = "" if measured.argmin() == best else f", whose luck puts its own lowest at {measured.argmin() + 1}"
    marks = [
        Mark("area", *band(DEGREES, 0, floor), FAINT, "Noise", opacity=0.4),
        Mark("area", *band(DEGREES, floor, floor + bias), TEST, "Bias²", opacity=0.65),
        Mark("area", *band(DEGREES, floor + bias, total), TRAIN, "Variance", opacity=0.65, secret=True),
        Mark("upright", flexibility, colour=FAINT),
        Mark("dots", DEGREES, measured, TRUTH, "Measured test error", size=1.1, secret=True),
    ]
    degrees = Axis("Degree of the polynomial", 0.8, 10.2, ticks={value: str(value) for value in DEGREES.tolist()})
    return Result(
        [Panel(f"Averaged over {SAMPLES} samples of {sample} rows", degrees, Axis("Mean squared error", 0, 1), marks)],
        f"Flexibility trades bias for variance, and their sum is lowest at **degree {best + 1}**. "
        "The three parts add up to "
        f"about the test error measured on new rows{by_luck}. No model gets below the noise, {floor:.2f}.",
        [
            rf"\text{{degree {flexibility}: noise}} + \text{{bias}}^2 + \text{{variance}} = {floor:.3f} + "
            rf"{bias[at]:.3f} + {variance[at]:.3f} = {total[at]:.3f}",
            rf"\text{{measured: }} {measured[at]:.3f}",
        ],
        facts={"bias": bias, "variance": variance, "total": total, "measured": measured},
        answer=_where_lowest(best),
    )


def _wave(x: np.ndarray) -> np.ndarray:
    return 1.3 * np.sin(2.2 * x)


_ACROSS = np.linspace(0, 9, 91)
_UP = np.linspace(-2, 2, 41)


@lru_cache(128)
def _trial(faults: tuple[bool, ...], seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Fit once with these faults.

    Return the points and their classes (training rows first), which test rows were missed, and the class that is
    predicted everywhere.
    """
    (noisy, blind, straight, shifted) = faults
    rng = np.random.default_rng(seed)
    rows = TRAINING_ROWS + TEST_ROWS
    points = rng.uniform([0, -2], [5.7, 2], (rows, 2))
    if shifted:
        points[TRAINING_ROWS:, 0] += 3.3
    flipped = rng.random(rows) < (FLIPPED if noisy else 0)
    y = (points[:, 1] > _wave(points[:, 0])) ^ flipped
    everywhere = np.vstack([points, np.dstack(np.meshgrid(_ACROSS, _UP)).reshape(-1, 2)])
    features = everywhere[:, :1] if blind else everywhere
    problem = Problem.from_arrays(features, np.pad(y, (0, len(everywhere) - rows)), classes=2)
    learner = LOGISTIC if straight else Recipe("svm", {"C": 10.0, "gamma": 2.0})
    predicted = fit_and_predict(problem, learner, [Split(*np.split(problem.rows, [TRAINING_ROWS]))]).predicted
    return points, y, predicted[:TEST_ROWS] != y[TRAINING_ROWS:], predicted[TEST_ROWS:].reshape(len(_UP), -1)


def failures(noisy: bool, blind: bool, straight: bool, shifted: bool, seed: int) -> Result:
    """Measure four faults that raise the test error, each alone and together as they are switched on."""
    faults = (noisy, blind, straight, shifted)
    points, y, missed, regions = _trial(faults, seed)
    clean, *alone = (_trial(tuple(at == on for at in range(4)), seed)[2].mean() for on in range(-1, 4))
    train = points[:TRAINING_ROWS]
    y = y[:TRAINING_ROWS]
    error = missed.mean()
    wrong = points[TRAINING_ROWS:][:DRAWN][missed[:DRAWN]]
    marks = [
        Mark("field", _ACROSS, _UP, TEST, opacity=0.22, style=TRAIN, z=regions),
        Mark("line", _ACROSS, _wave(_ACROSS), TRUTH, "True boundary", style="dash", size=0.7),
        Mark("dots", train[y, 0], train[y, 1], TEST, size=0.65),
        Mark("dots", train[~y, 0], train[~y, 1], TRAIN, size=0.65, style="square"),
        Mark(
            "dots",
            wrong[:, 0],
            wrong[:, 1],
            TRUTH,
            f"Missed, of {DRAWN} test rows",
            size=0.75,
            style="x",
        ),
    ]
    bars = columns([clean, *alone], [FAINT if any(faults) else GOOD, *(BAD if on else FAINT for on in faults)], ".0%")
    bars.append(Mark("level", y=error, colour=OTHER, name="With your switches"))
    reasons = [reason for reason, on in zip(FAULTS.values(), faults) if on]
    if len(reasons) > 1:
        reasons = [f"These {len(reasons)} faults need different cures, and a test score alone cannot tell them apart."]
    if reasons:
        takeaway = f"Test error rises from {clean:.0%} to **{error:.0%}**. {reasons[0]}"
    else:
        takeaway = (
            "With clean labels, both features, a model that can bend and test rows like the training rows, "
            f"the error is **{clean:.0%}**. Now switch a fault on."
        )
    return Result(
        [
            Panel(
                "Training rows; shading shows the predicted class",
                Axis("x₁", 0, 9),
                Axis("x₂", -2, 2),
                marks,
                width=1.15,
            ),
            Panel("Each fault on its own", named_axis(["No\nfault", *FAULTS]), Axis("Test error", 0, 0.6, ".0%"), bars),
        ],
        takeaway,
        [rf"\text{{test error}} = \text{{missed}} / \text{{tested}} = {missed.sum()} / {TEST_ROWS} = {percent(error)}"],
        facts={"clean": clean, "error": error},
    )


_CURVE = (
    slider("flexibility", "Degree", DEGREES.tolist(), default=2),
    slider("sample", "Rows in a sample", (16, 25, 50), default=16),
    slider("noise", "Noise (sd)", (0.3, 0.45, 0.6), default=0.45),
    SEED,
)

LESSON = Lesson(
    "bias-variance",
    "Bias and variance",
    "target",
    (
        Scene("Many fits", "What if we had drawn a different sample?", many_fits, _CURVE, apart=("sample", "noise")),
        Scene(
            "The U shape",
            "What is test error made of?",
            u_shape,
            _CURVE,
            guess=Guess(
                "Bias falls as the degree grows. Where is test error lowest?", ("Degree 1", "In between", "Degree 10")
            ),
        ),
        Scene(
            "Why learning fails",
            "Four ways to fail with a working algorithm. Which hurts most?",
            failures,
            (
                switch("noisy", "Noisy labels"),
                switch("blind", "A missing feature"),
                switch("straight", "A model that cannot bend"),
                switch("shifted", "Test rows from elsewhere"),
                SEED,
            ),
        ),
    ),
    (
        question(
            "Training and test error are both high, and close together. What helps most?",
            1,
            ("More rows", "Rows reduce variance, and the small gap says that there is little of it."),
            ("A more flexible model", "It cannot even fit the rows it sees: that is bias. Better features help too."),
            ("A stronger penalty", "That makes the model stiffer still."),
        ),
        question(
            "Which part of the error stays, with the right model and endless rows?",
            2,
            ("Bias²", "A model that can express the truth has none, given enough rows."),
            ("Variance", "Fits to huge samples all agree, so it vanishes."),
            ("Noise", "It is the part of the target that the features do not determine."),
        ),
        question(
            "A model tests well at one hospital and fails at the next. The likeliest cause?",
            0,
            ("The patients differ", "A test score speaks only for rows drawn like the test rows."),
            ("It overfitted its training rows", "That would have shown in the first hospital's test score."),
            ("Its bias is too high", "Then it would have done badly at the first hospital too."),
        ),
    ),
)
