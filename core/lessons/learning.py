"""This lesson teaches what learning is: the formal problem, inductive bias and Occam's razor."""

from functools import lru_cache

import numpy as np

from ..data.problem import Problem
from ..learning.recipe import Recipe
from ..resampling.folds import kfold
from ..resampling.plan import Split
from ..running.unit import fit_and_predict
from .lesson import SEED, Guess, Lesson, Result, Scene, choice, percent, question, slider
from .picture import FAINT, GOOD, OTHER, TEST, TRAIN, TRUTH, Axis, Mark, Panel, Step, band, columns, named_axis, pieces
from .worlds import CURVE_X, CURVE_Y, GRID, LOGISTIC, TRUE_CURVE, curve, fitted_curves, powers, scores_of

NOISE = 0.35
DEGREE = 4
SAMPLES = 200
NEW_ROWS = 2000
POINTS = 40
DEGREES = np.arange(1, 13)
FOLDS = 10
_LOSSES = {"Squared": 2, "Absolute": 1}  # the power of a miss

# Each learner, and what it assumes of the boundary.
LEARNERS = {
    "Logistic": (LOGISTIC, "a straight line"),
    "Tree": (Recipe("tree"), "upright and level cuts"),
    "1 neighbour": (Recipe("knn", {"n_neighbors": 1}), "near points alike"),
}
_WORLDS = {
    "Slope": lambda x, y: y > x,
    "Corner": lambda x, y: (x > -0.4) & (y > -0.4),
    "Ring": lambda x, y: x**2 + y**2 < 0.6,
}
_SIDE = np.linspace(-1, 1, 41)


def _draws(rng: np.random.Generator, *shape: int) -> tuple[np.ndarray, np.ndarray]:
    """Draw independent rows from one distribution."""
    x = rng.uniform(-1, 1, shape)
    return x, curve(x) + NOISE * rng.normal(size=shape)


def the_problem(drawn: int, loss: int, seed: int) -> Result:
    """Show that a fit is chosen by its loss on a sample, and judged by its expected loss under the distribution."""
    rng = np.random.default_rng(seed)
    x, y = _draws(rng, SAMPLES, drawn)
    new_x, new_y = _draws(rng, NEW_ROWS)
    curves = fitted_curves(x, y, DEGREE)
    training = np.array([np.mean(np.abs(np.interp(a, GRID, fit) - b) ** loss) for a, b, fit in zip(x, y, curves)])
    expected = np.array([np.mean(np.abs(np.interp(new_x, GRID, fit) - new_y) ** loss) for fit in curves])

    def sample(at: int) -> Step:
        misses = pieces(([a, a], [b, np.interp(a, GRID, curves[at])]) for a, b in zip(x[at], y[at]))
        marks = [
            Mark("line", *misses, FAINT, size=0.4),
            Mark("line", GRID, curves[at], GOOD, "Fit", size=1.2),
            Mark("dots", x[at], y[at], TRAIN, "Sample", size=0.8),
        ]
        return Step(str(at + 1), f"Sample {at + 1}: {drawn} independent draws", marks)

    spread = band(GRID, curve(GRID) - 2 * NOISE, curve(GRID) + 2 * NOISE)
    world = [Mark("area", *spread, TEST, "Distribution", opacity=0.18)]
    # The median: with few rows, one wild fit would decide a mean.
    errors = [float(np.median(training)), float(np.median(expected))]
    flattering = np.mean(training < expected)
    bars = columns(errors, [TRAIN, TEST], ".3f", shown=1)
    miss = r"(y - f(x))^2" if loss == 2 else r"|y - f(x)|"
    return Result(
        [
            Panel("", CURVE_X, CURVE_Y, world, [*map(sample, range(6))], opens_on_last=False, width=1.7),
            Panel(f"Median of {SAMPLES} samples", named_axis(["Training", "Expected"]), Axis("Error", 0, 0.55), bars),
        ],
        f"We want a low **expected error** under a distribution that we never see (**{errors[1]:.3f}**), and can only "
        f"measure the **training error** on draws from it (**{errors[0]:.3f}**). The fit was chosen to suit those "
        f"draws, so they flattered it in {flattering:.0%} of the samples.",
        [
            rf"\text{{loss}} = {miss}",
            rf"\text{{expected}} = E_{{(x, y) \sim D}}[\text{{loss}}] = {errors[1]:.3f}",
            rf"\text{{training}} = \tfrac{{1}}{{{drawn}}}\textstyle\sum \text{{loss}} = {errors[0]:.3f}",
        ],
        facts={"training": errors[0], "expected": errors[1]},
        answer=int(errors[1] > errors[0]),
    )


def inductive_bias(world: str, seed: int) -> Result:
    """Show that three learners on the same points each fill the space between them in their own way."""
    rng = np.random.default_rng(seed)
    grid = np.dstack(np.meshgrid(_SIDE, _SIDE)).reshape(-1, 2)
    points = np.vstack([rng.uniform(-1, 1, (POINTS, 2)), grid])
    y = _WORLDS[world](*points.T)
    problem = Problem.from_arrays(points, y, classes=2)
    seen, known = points[:POINTS], y[:POINTS]
    axis = Axis("", -1, 1, ticks={})
    panels = []
    scores = {}
    for name, (learner, assumes) in LEARNERS.items():
        predicted = fit_and_predict(problem, learner, [Split(*np.split(problem.rows, [POINTS]))]).predicted
        scores[name] = float(np.mean(predicted == y[POINTS:]))
        marks = [
            Mark("field", _SIDE, _SIDE, TEST, opacity=0.3, style=TRAIN, z=predicted.reshape(len(_SIDE), -1)),
            Mark("dots", seen[known, 0], seen[known, 1], TEST, size=0.85),
            Mark("dots", seen[~known, 0], seen[~known, 1], TRAIN, size=0.85, style="square"),
        ]
        panels.append(
            Panel(f"{name}: {scores[name]:.0%} right", Axis(f"Assumes {assumes}", -1, 1, ticks={}), axis, marks)
        )
    best = max(scores, key=scores.__getitem__)
    return Result(
        panels,
        f"All three saw the same {POINTS} points, which say nothing of the space between them. What a learner assumes "
        f"there is its **inductive bias**. Here none beats “{best}” (**{scores[best]:.0%}** of the square). "
        "Change the true shape: no bias suits every world.",
        [rf"\text{{{name}: }} {percent(score, 0)}" for name, score in scores.items()],
        facts=scores,
    )


@lru_cache(64)
def _cross_validated(rows: int, seed: int) -> tuple[np.ndarray, ...]:
    """Return a sample, and its cross-validated squared errors as degrees × folds."""
    x, y = _draws(np.random.default_rng(seed), rows)
    problems = [Problem.from_arrays(powers(x, degree), y) for degree in DEGREES.tolist()]
    splits = list(kfold(problems[0], FOLDS, seed))
    return x, y, np.array([scores_of(problem, Recipe("linear"), splits, "mse") for problem in problems])


def razor(evidence: int, seed: int) -> Result:
    """Show that the one-standard-error rule takes the simplest model that the data cannot tell from the best."""
    x, y, by_fold = _cross_validated(evidence, seed)
    means = by_fold.mean(axis=1)
    errors = by_fold.std(axis=1, ddof=1) / FOLDS**0.5
    best = int(means.argmin())
    limit = means[best] + errors[best]
    simplest = int(np.argmax(means <= limit))
    whiskers = pieces(
        ([degree] * 2, [mean - error, mean + error]) for degree, mean, error in zip(DEGREES, means, errors)
    )
    scores = [
        Mark("line", *whiskers, FAINT, size=0.6),
        Mark("dots", DEGREES, means, TEST),
        Mark("level", y=limit, colour=TRUTH, name="Best + 1 SE"),
        Mark("dots", [best + 1], [means[best]], OTHER, "Best", size=2.2, style="diamond-open"),
        Mark("dots", [simplest + 1], [means[simplest]], GOOD, "Chosen", size=2.2, style="circle-open"),
    ]
    fits = [Mark("dots", x, y, FAINT, size=0.6), TRUE_CURVE]
    for at, colour in {best: OTHER, simplest: GOOD}.items():
        fits.append(Mark("line", GRID, fitted_curves(x[None], y[None], at + 1)[0], colour, f"Degree {at + 1}"))
    if simplest == best:
        verdict = f"Nothing simpler comes within one standard error of it, so the rule keeps **degree {best + 1}**."
    else:
        verdict = f"**Degree {simplest + 1}** is within one standard error of it, so the rule takes that."
    degrees = Axis("Degree", 0.5, 12.5, ticks={degree: str(degree) for degree in DEGREES.tolist()})
    return Result(
        [
            Panel(f"{FOLDS}-fold error, ± 1 standard error", degrees, Axis("Mean squared error", 0, 0.7), scores),
            Panel(f"The fits on all {evidence} rows", CURVE_X, CURVE_Y, fits),
        ],
        "Occam's razor: of models that the data cannot tell apart, prefer the simplest. "
        f"Degree {best + 1} has the lowest error. {verdict}",
        [
            rf"\text{{SE}} = \text{{sd}}/\sqrt{{{FOLDS}}} = {errors[best]:.3f}",
            rf"{means[simplest]:.3f} \le {means[best]:.3f} + {errors[best]:.3f}",
        ],
        facts={"means": means, "limit": limit, "best": best, "simplest": simplest},
    )


LESSON = Lesson(
    "learning",
    "What learning is",
    "school",
    (
        Scene(
            "The problem",
            "What do we want from a model, and what can we measure?",
            the_problem,
            (slider("drawn", "Rows in a sample", (15, 25, 50, 100), default=15), choice("loss", "Loss", _LOSSES), SEED),
            guess=Guess("Beside the training error, the expected error on new draws is…", ("Lower", "Higher")),
        ),
        Scene(
            "Inductive bias",
            "Same points, three learners. Why three answers?",
            inductive_bias,
            (choice("world", "True shape", {name: name for name in _WORLDS}), SEED),
        ),
        Scene(
            "Occam's razor",
            "Several models score about alike. Which do we take?",
            razor,
            (slider("evidence", "Rows", (40, 60, 100, 300), default=60), SEED),
        ),
    ),
    (
        question(
            "Why does an error measured on test rows say anything about future rows?",
            1,
            ("The test rows are many", "Many rows from the wrong source measure the wrong thing very precisely."),
            (
                "Both come from one distribution",
                "Then the test error is a mean of draws of the very loss we care about.",
            ),
            ("The model is flexible", "Flexibility changes the error, and not whether a test estimates it."),
        ),
        question(
            "A learner with no inductive bias at all would…",
            2,
            ("learn any problem best", "It could fit any sample, and so could every rule that differs elsewhere."),
            ("be fair to every group", "That is another meaning of bias. This one is what a learner assumes."),
            ("have no ground to predict a new point", "Only an assumption links the points seen to those unseen."),
        ),
        question(
            "Depth 9 errs by 0.200 ± 0.020, depth 4 by 0.215 and depth 2 by 0.260. The one-standard-error rule takes…",
            1,
            ("depth 9", "It is the best here, but by less than the luck of the folds."),
            ("depth 4", "It is the simplest that stays under 0.200 + 0.020."),
            ("depth 2", "It is simpler still, but three standard errors worse."),
        ),
    ),
)
