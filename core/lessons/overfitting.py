"""This lesson teaches overfitting and loss."""

from functools import lru_cache

import numpy as np

from ..data.problem import Problem
from ..data.spec import REGRESSION
from ..learning.recipe import Recipe
from ..predictions.metrics import METRICS
from ..predictions.outcomes import Outcomes
from ..resampling.folds import kfold
from .lesson import SEED, Guess, Lesson, Result, Scene, question, slider
from .picture import FAINT, GOOD, OTHER, TEST, TRAIN, TRUTH, Axis, Mark, Panel, piled
from .tables import Data, kept, noisy_corner
from .worlds import CURVE_X, CURVE_Y, GRID, TRUE_CURVE, curve_samples, fitted_curves, powers

DEGREES = np.arange(1, 15)
DEPTHS = np.arange(1, 13)
NOISE = 0.35
TEST_ROWS = 400
DELIVERY_DAYS = (2, 2, 2, 3, 4, 5, 5, 6)


@lru_cache(64)
def _every_degree(rows: int, seed: int) -> tuple[np.ndarray, ...]:
    rng = np.random.default_rng(seed)
    (x, y), ([new_x], [new_y]) = (curve_samples(rng, 1, count, NOISE) for count in (rows, TEST_ROWS))
    fits = np.vstack([fitted_curves(x, y, degree, np.r_[x[0], new_x, GRID]) for degree in DEGREES.tolist()])
    seen, new, curves = np.split(fits, [rows, rows + TEST_ROWS], axis=1)
    return x[0], y[0], new_x, new_y, curves, ((seen - y) ** 2).mean(axis=1), ((new - new_y) ** 2).mean(axis=1)


def _two_curves(at: np.ndarray, train: np.ndarray, test: np.ndarray, secret: bool = False) -> list[Mark]:
    return [
        Mark("line", at, train, TRAIN, "Training"),
        Mark("dots", at, train, TRAIN),
        Mark("line", at, test, TEST, "Test", secret=secret),
        Mark("dots", at, test, TEST, secret=secret),
    ]


def _course_of(test: np.ndarray) -> int:
    """Return the right option of the guess: the test error keeps falling, levels off, or falls and then rises."""
    if test.argmin() == len(test) - 1:
        return 0
    return 1 if test[-1] < 1.15 * test.min() else 2


def flexibility(degree: int, rows: int, seed: int) -> Result:
    """Fit polynomials of rising degree to one small sample: training error always falls, and test error need not."""
    x, y, new_x, new_y, curves, train, test = _every_degree(rows, seed)
    at = degree - 1
    best = int(test.argmin())
    fit = [
        Mark("dots", new_x[::4], new_y[::4], TEST, "Test rows", size=0.6, opacity=0.6, secret=True),
        TRUE_CURVE,
        Mark("line", GRID, curves[at], GOOD, "Fit", size=1.2),
        Mark("dots", x, y, TRAIN, "Training rows"),
    ]
    errors = [Mark("upright", degree, colour=FAINT), *_two_curves(DEGREES, train, test, secret=True)]
    if test[at] < 1.15 * test[best]:
        verdict = "is about right"
    elif at < best:
        verdict = "underfits"
    else:
        verdict = "overfits"
    return Result(
        [
            Panel(f"A polynomial of degree {degree}", CURVE_X, CURVE_Y, fit),
            Panel("Error at every degree", Axis("Degree", 0.5, 14.5), Axis("Mean squared error", 0, 0.8), errors),
        ],
        f"Degree {degree} **{verdict}**: its error is {train[at]:.3f} on the rows it saw and "
        f"{test[at]:.3f} on new ones. "
        f"Training error falls with every degree, but test error is lowest at **degree {best + 1}** "
        f"({test[best]:.3f}).",
        [
            rf"\text{{training error}} = \tfrac{{1}}{{{rows}}}\textstyle\sum (y - \hat y)^2 = {train[at]:.3f}",
            rf"\text{{test error}} = \tfrac{{1}}{{{TEST_ROWS}}}\textstyle\sum (y - \hat y)^2 = {test[at]:.3f}",
        ],
        facts={"train": train, "test": test},
        answer=_course_of(test),
    )


@kept
def _every_depth(data: Data, seed: int) -> np.ndarray:
    plan = kfold(data.problem, 10, seed)
    runs = [data.run(Recipe("tree", {"max_depth": int(depth)}), plan, with_training=True) for depth in DEPTHS]
    return np.array([[run.training_scores(data.metric), run.scores(data.problem, data.metric)] for run in runs]).mean(2)


def tree_depth(data: Data, depth: int, seed: int) -> Result:
    """Show a decision tree's training and held-out score at each depth, by 10-fold cross-validation."""
    train, test = _every_depth(data, seed).T
    at = depth - 1
    best = int((data.metric.sign * test).argmax())
    marks = [Mark("upright", depth, colour=FAINT), *_two_curves(DEPTHS, train, test)]
    depths = Axis("Tree depth", 0.5, len(DEPTHS) + 0.5, ticks={depth: str(depth) for depth in DEPTHS.tolist()})
    return Result(
        [Panel("A decision tree, averaged over 10 splits", depths, data.axis, marks)],
        f"At depth {depth} the tree's {data.noun} is **{data.show(train[at])}** on rows it has seen and "
        f"**{data.show(test[at])}** "
        f"on rows it has not. Only the second tells you about new rows, and it is best at depth {best + 1}. "
        f"There it is {data.show(test[best])}.",
        [
            rf"\text{{gap}} = |\,\text{{training}} - \text{{test}}\,| = |\,{data.tex(train[at])} - "
            rf"{data.tex(test[at])}\,|"
            rf" = \text{{{data.gap(train[at] - test[at])}}}"
        ],
        facts={"train": train, "test": test},
    )


def losses(late: int, promise: int) -> Result:
    """Show that the best constant prediction is the mode, the median or the mean, depending on the loss."""
    days = np.array([*DELIVERY_DAYS, late], dtype=float)
    problem = Problem.from_arrays(days[:, None], days)
    promises = np.arange(0, 301) / 10

    def loss(metric: str, value: float) -> float:
        return METRICS[metric].score(Outcomes.of(problem, problem.rows, np.full(len(days), value), None))

    best = {name: min(promises, key=lambda value: loss(name, value)) for name in ("error", "mae", "mse")}
    miss = np.linspace(-3, 3, 61)
    shapes = [
        Mark("line", [-3, 3], [1, 1], OTHER, "Zero-one"),
        Mark("line", [0, 0], [0, 1], OTHER, style="dot", size=0.6),
        Mark("line", miss, np.abs(miss), GOOD, "Absolute"),
        Mark("line", miss, miss**2, TEST, "Squared"),
        Mark("dots", [0], [0], OTHER, size=1.2),
    ]
    parcels = [
        Mark("upright", best["error"], colour=OTHER, name="Mode", style="solid"),
        Mark("upright", best["mae"], colour=GOOD, name="Median", style="solid"),
        Mark("upright", best["mse"], colour=TEST, name="Mean", style="solid"),
        Mark("dots", days, piled(days), TRAIN, size=1.5),
        Mark("dots", [promise], [0.25], TRUTH, "Your promise", size=1.6, style="triangle-up"),
    ]
    return Result(
        [
            Panel("The price of one miss", Axis("Miss (days)", -3, 3), Axis("Loss", -0.2, 5), shapes),
            Panel(
                "Nine parcels, and each loss's best promise",
                Axis("Days to arrive", 0, 31),
                Axis("Parcels", 0, 4, ticks={1: "1", 2: "2", 3: "3"}),
                parcels,
                width=1.5,
            ),
        ],
        f"Zero-one loss is least at the commonest value (**{best['error']:g} days**), absolute loss at the median "
        f"(**{best['mae']:g}**) and squared loss at the mean (**{best['mse']:g}**). "
        "Only squared loss chases the late parcel.",
        [
            rf"\tfrac19\textstyle\sum [y \ne {promise}] = {loss('error', promise):.2f}",
            rf"\tfrac19\textstyle\sum |y - {promise}| = {loss('mae', promise):.2f}",
            rf"\tfrac19\textstyle\sum (y - {promise})^2 = {loss('mse', promise):.2f}",
        ],
        facts={"best": best, "days": days},
    )


def parameters(terms: int, penalty: float, seed: int) -> Result:
    """Show that degree and penalty are chosen by hand, and that the weights are what ridge regression then learns."""
    [x], [y] = curve_samples(np.random.default_rng(seed), 1, 20, NOISE)
    model = Recipe("ridge", {"alpha": penalty}).estimator(REGRESSION).fit(powers(x, terms), y)
    weights = np.r_[model.intercept_, model.coef_]
    fit = [
        TRUE_CURVE,
        Mark("line", GRID, model.predict(powers(GRID, terms)), GOOD, "Fit", size=1.2),
        Mark("dots", x, y, TRAIN, "Training rows"),
    ]
    bars = [Mark("bars", range(terms + 1), weights, GOOD, text=[f"{w:z.1f}" for w in weights], size=0.7)]
    names = Axis("Weight", -0.6, 8.6, ticks={at: "w" + "₀₁₂₃₄₅₆₇₈"[at] for at in range(9)})
    written = " ".join(f"{weight:+z.2f}P_{at}(x)" for at, weight in enumerate(weights[1:4], 1))
    return Result(
        [
            Panel(f"You chose: degree {terms}, penalty {penalty:g}", CURVE_X, CURVE_Y, fit),
            Panel(f"The fit learned: {terms + 1} weights", names, Axis("Value", -2, 2), bars),
        ],
        f"You set **2 hyperparameters** before fitting; the rows then set **{terms + 1} parameters**. "
        "Another seed changes "
        "the weights and leaves your choices alone. A larger penalty shrinks them: "
        f"their squares sum to {weights[1:] @ weights[1:]:.2f}.",
        [
            rf"\min_w \textstyle\sum (y - \hat y)^2 + {penalty:g} \sum_{{j \ge 1}} w_j^2",
            rf"\hat y = {weights[0]:z.2f} {written}" + (r" + \cdots" if terms > 3 else ""),
            r"P_j\text{: polynomial of degree }j",
        ],
        facts={"weights": weights},
    )


LESSON = Lesson(
    "overfitting",
    "Overfitting and loss",
    "show_chart",
    (
        Scene(
            "Flexibility",
            "Does a closer fit make better predictions?",
            flexibility,
            (
                slider("degree", "Degree", DEGREES.tolist(), default=12),
                slider("rows", "Training rows", (16, 20, 30, 60), default=16),
                SEED,
            ),
            guess=Guess(
                "Training error falls as the degree grows. What does test error do?",
                ("Keeps falling", "Levels off", "Falls, then rises"),
            ),
        ),
        Scene(
            "Tree depth",
            "Does a tree overfit in the same way?",
            tree_depth,
            (slider("depth", "Tree depth", DEPTHS.tolist(), default=10), SEED),
            table=noisy_corner,
        ),
        Scene(
            "Losses",
            "What delivery time should we promise? It depends on the loss.",
            losses,
            (
                slider("late", "The late parcel took (days)", (7, 10, 15, 20, 25, 30), default=25),
                slider("promise", "Your promise (days)", range(1, 11), default=3),
            ),
        ),
        Scene(
            "Parameters",
            "Which numbers do you choose, and which does the model learn?",
            parameters,
            (
                slider("terms", "Degree", range(1, 9), default=5),
                slider("penalty", "Penalty", (0.01, 0.1, 1, 10, 100), default=0.1),
                SEED,
            ),
        ),
    ),
    (
        question(
            "A model makes no errors on its training rows. What does that say about new rows?",
            2,
            ("It will make few errors", "A lookup table is also perfect on its training rows, and knows nothing else."),
            ("It will make many errors", "It may, but an easy problem can be learned perfectly too."),
            (
                "Almost nothing",
                "Learning and memorising look alike on the training rows. Only unseen rows tell them apart.",
            ),
        ),
        question(
            "A few targets are typing errors, 100 times too large. Which loss suffers least?",
            0,
            ("Absolute loss", "It aims at the median, which does not care how far away an outlier lies."),
            ("Squared loss", "A miss 100 times larger costs 10,000 times more, so those few rows steer the fit."),
            ("Both alike", "Absolute loss grows in step with a miss; squared loss grows much faster."),
        ),
        question(
            "Which of these is a hyperparameter of a decision tree?",
            1,
            ("The first split's threshold", "The fit finds it from the rows, so it is a parameter."),
            (
                "The greatest depth allowed",
                "You fix it before fitting. Training error cannot choose it: deeper always looks better.",
            ),
            ("The class in a leaf", "It is the vote of the training rows in that leaf, so it is learned."),
        ),
    ),
)
