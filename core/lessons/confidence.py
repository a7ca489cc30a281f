"""This lesson teaches confidence intervals."""

import numpy as np
from scipy import stats

from ..inference import intervals
from ..inference.intervals import LEVELS, Interval, z_value
from .lesson import SEED, Control, Guess, Lesson, Result, Scene, number, percent, question, slider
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
    band,
    named_axis,
    pieces,
)

TEST_SETS = 2000
INTERVALS = 100
TRUE_ACCURACY = 0.75


def coin_flips(flips: int, chance: float, seed: int) -> Result:
    """Show that accuracy on a test set is a binomial count, which a normal curve approximates."""
    right = np.random.default_rng(seed).random((TEST_SETS, flips)) < chance
    counts = np.arange(flips + 1)
    sd = (chance * (1 - chance) / flips) ** 0.5
    seen = np.bincount(right.sum(axis=1), minlength=flips + 1) / TEST_SETS
    exact = stats.binom.pmf(counts, flips, chance)
    x, y = (np.arange(flips) % 10 + 0.5) / 10, 1 - (np.arange(flips) // 10 + 0.5) / 10
    coins = [
        Mark("dots", x[right[0]], y[right[0]], GOOD, "Right", size=1.7),
        Mark("dots", x[~right[0]], y[~right[0]], BAD, "Wrong", size=1.5, style="x"),
    ]
    smooth = np.linspace(0, 1.15, 231)
    likely = exact > 1e-3 * exact.max()
    layers = [
        Mark("bars", counts / flips, seen / exact.max(), TRAIN, "Simulated", size=0.85 / flips, opacity=0.65),
        Mark("dots", counts[likely] / flips, exact[likely] / exact.max(), TRUTH, "Binomial", size=0.8),
        Mark("line", smooth, stats.norm.pdf(smooth, chance, sd) / flips / exact.max(), TEST, "Normal"),
    ]
    captions = {
        "Flips": f"Flip {TEST_SETS:,} such test sets",
        "Binomial": "The binomial predicts the pile",
        "Normal": "A normal curve approximates it",
    }
    steps = [
        Step(label, caption, [mark if at <= shown else Mark(mark.kind) for at, mark in enumerate(layers)])
        for shown, (label, caption) in enumerate(captions.items())
    ]
    gap = float(np.abs(stats.norm.cdf((counts + 0.5) / flips, chance, sd) - exact.cumsum()).max())
    ticks = {share / 5: f"{share / 5:.0%}" for share in range(6)}
    return Result(
        [
            Panel(f"One test set: {right[0].sum()} of {flips}", BLANK, BLANK, coins, width=0.45),
            Panel(
                "", Axis("Measured accuracy", 0, 1.15, ticks=ticks), Axis("How often", 0, 1.2, ticks={}), steps=steps
            ),
        ],
        f"Each test row is a coin that lands right {chance:.0%} of the time, so accuracy on {flips} rows scatters by "
        f"**{100 * sd:.1f} points**. The normal curve is a **{'good' if gap < 0.02 else 'rough'}** match here: "
        f"its tail areas are off by up to {gap:.3f}.",
        [
            rf"P(k\text{{ right}}) = \tbinom{{{flips}}}{{k}}\,{chance:g}^k\,{1 - chance:.2g}^{{{flips} - k}}",
            rf"\text{{sd}} = \sqrt{{p(1-p)/m}} = \sqrt{{{chance:g} \times {1 - chance:.2g} / {flips}}} = {sd:.3f}",
        ],
        facts={"gap": gap, "sd": sd, "simulated_sd": right.mean(axis=1).std()},
    )


def z_score(confidence: float) -> Result:
    """Show the central area of the standard normal curve that gives a confidence level its z."""
    z = z_value(confidence)
    x = np.linspace(-3.6, 3.6, 145)
    inside = np.linspace(-z, z, 81)
    tail = np.linspace(z, 3.6, 30)
    marks = [
        Mark("area", *band(inside, 0, stats.norm.pdf(inside)), TRAIN, opacity=0.3),
        Mark("area", *pieces(band(side * tail, 0, stats.norm.pdf(tail)) for side in (-1, 1)), BAD, opacity=0.6),
        Mark("line", x, stats.norm.pdf(x), TRUTH),
        Mark("line", *pieces(([at, at], [0, 0.27]) for at in (-z, z)), BAD, style="dash", size=0.7),
        Mark("labels", [0], [0.16], TRUTH, text=[f"{confidence:.0%}"], size=2.2),
        Mark("labels", [-z, z], [0.3, 0.3], TRUTH, text=[f"−{z:.3f}", f"+{z:.3f}"], size=1.2),
        Mark("labels", [-3.1, 3.1], [0.045, 0.045], BAD, text=[f"{(1 - confidence) / 2:.1%}"] * 2),
    ]
    return Result(
        [
            Panel(
                "The standard normal curve",
                Axis("Standard deviations from the centre", -3.6, 3.6),
                Axis("Density", 0, 0.42),
                marks,
            )
        ],
        f"{confidence:.0%} of the area lies within **z = {z:.3f}** standard deviations of the centre. "
        "Certainty is paid for in "
        f"width: a 99% interval is {z_value(0.99) / z_value(0.9) - 1:.0%} wider than a 90% one.",
        [
            rf"z = \Phi^{{-1}}({0.5 + confidence / 2:g}) = {z:.3f}",
            *(rf"z_{{{percent(each, 0)}}} = {z_value(each):.3f}" for each in LEVELS),
        ],
        facts={"z": z},
    )


def _ends(found: list[Interval]) -> np.ndarray:
    return np.array([[interval.low, interval.high] for interval in found]).T


def hundred_intervals(confidence: float, tested: int, seed: int) -> Result:
    """Test one model on a hundred fresh test sets: the level is the share of their intervals that cover the truth."""
    shares = np.random.default_rng(seed).binomial(tested, TRUE_ACCURACY, INTERVALS) / tested
    low, high = _ends([intervals.normal(share, tested, confidence) for share in shares])
    missed = (low > TRUE_ACCURACY) | (high < TRUE_ACCURACY)
    order = np.arange(1, INTERVALS + 1)

    def after(count: int) -> Step:
        marks = []
        for kind, colour, name, size in ((~missed, TRAIN, "Covers", 0.7), (missed, BAD, "Misses", 1.3)):
            drawn = np.flatnonzero(kind[:count])
            marks += [
                Mark("line", *pieces(([at + 1] * 2, [low[at], high[at]]) for at in drawn), colour, name, size=size),
                Mark("dots", order[drawn], shares[drawn], colour, size=0.7 * size),
            ]
        return Step(str(count), f"Missed so far: {missed[:count].sum()} of {count}", marks)

    steps = [after(count) for count in (1, 2, 3, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100)]
    truth = [Mark("level", y=TRUE_ACCURACY, colour=TRUTH, name="True accuracy")]
    first = shares[0]
    return Result(
        [Panel("", Axis(f"Test sets of {tested} rows", 0, 101), Axis("Accuracy", 0.42, 1.02, ".0%"), truth, steps)],
        f"**{missed.sum()} of {INTERVALS}** intervals miss the truth; about {INTERVALS * (1 - confidence):.0f} should. "
        f"“{confidence:.0%}” is how "
        "often the recipe works over many test sets. It is not the chance that yours is right: "
        "that one covers the truth or it does not.",
        [
            rf"\text{{the first: }} \hat p \pm z\sqrt{{\hat p(1-\hat p)/m}} = {first:.3f} \pm {z_value(confidence):.3f}"
            rf"\sqrt{{{first:.3f} \times {1 - first:.3f} / {tested}}} = {percent(low[0])}\text{{ to "
            rf"}}{percent(high[0])}"
        ],
        facts={"misses": int(missed.sum())},
        answer=int(np.digitize(missed.sum(), [1, 13])),
    )


def coverage(m: int, truth: float, confidence: float) -> Result:
    """Compute coverage exactly, as the binomial's weight on the counts whose interval covers each true accuracy."""
    counts = np.arange(m + 1)
    truths = np.r_[np.arange(500, 996) / 1000, truth][:, None]
    found = {
        "Normal": [intervals.normal(count / m, m, confidence) for count in counts],
        "Wilson": [intervals.wilson(count / m, m, z_value(confidence)) for count in counts],
    }
    chances = stats.binom.pmf(counts, m, truths)
    covered = {}
    marks = [Mark("upright", truth, colour=FAINT), Mark("level", y=confidence, colour=TRUTH, name="Promised")]
    for name, colour in (("Normal", TEST), ("Wilson", GOOD)):
        low, high = _ends(found[name])
        shares = (chances * ((low <= truths) & (truths <= high))).sum(axis=1)
        covered[name] = float(shares[-1])
        marks += [
            Mark("line", truths[:-1, 0], shares[:-1], colour, name, size=0.8),
            Mark("dots", [truth], shares[-1:], colour, size=1.5),
        ]
    return Result(
        [
            Panel(
                f"Exact coverage with {m} test rows",
                Axis("True accuracy", 0.5, 1, ".0%"),
                Axis("Intervals that cover the truth", 0, 1.03, ".0%"),
                marks,
            )
        ],
        f"At a true accuracy of {truth:.0%}, the normal “{confidence:.0%}” interval covers **{covered['Normal']:.0%}** "
        "of the time and "
        f"Wilson's **{covered['Wilson']:.0%}**. A test set with no errors ({truth**m:.0%} of them here) gives the "
        "normal interval no width at all.",
        [
            rf"\text{{{m} of {m}, normal: }} 1 \pm z\sqrt{{1 \times 0 / {m}}} = 100\%\text{{ to }}100\%",
            rf"\text{{Wilson: }} \tfrac{{m}}{{m + z^2}} = {percent(found['Wilson'][-1].low)}\text{{ to }}100\%",
        ],
        facts=covered,
    )


def blank_calculator(**_: float) -> Result:
    """Draw the Calculator with no result in it. The player's calculator.js fills in whatever the student types."""
    colours = {"Clopper-\nPearson": OTHER, "Wilson": GOOD, "Normal": TEST}
    marks = []
    for at, colour in enumerate(colours.values()):
        marks += [
            Mark("line", y=[at, at], colour=colour, size=3),
            Mark("dots", [0], [at], TRUTH),
            Mark("labels", y=[at + 0.1], colour=TRUTH),
        ]
    return Result([Panel("", Axis("Accuracy", -0.02, 1.02, ".0%"), named_axis(list(colours)), marks)], "", [])


_LEVEL = Control(
    "confidence",
    "Confidence",
    "choice",
    options={f"{confidence:.0%}": confidence for confidence in LEVELS},
    default="95%",
)

LESSON = Lesson(
    "intervals",
    "Confidence intervals",
    "straighten",
    (
        Scene(
            "Coin flips",
            "Why does a test score follow a bell curve?",
            coin_flips,
            (
                slider("flips", "Test rows", (5, 10, 20, 40, 70, 100), default=40),
                slider("chance", "True accuracy", (0.5, 0.6, 0.7, 0.8, 0.9, 0.95), default=0.7, format=".0%"),
                SEED,
            ),
        ),
        Scene("z values", "Where does 1.96 come from?", z_score, (_LEVEL,)),
        Scene(
            "100 intervals",
            "What does “95% confident” promise?",
            hundred_intervals,
            (_LEVEL, slider("tested", "Test rows", (50, 100, 200, 500), default=100), SEED),
            guess=Guess(
                "We test one model on 100 fresh test sets. How many intervals miss?", ("None", "1 to 12", "More")
            ),
        ),
        Scene(
            "Wilson",
            "When does the normal approximation break its promise?",
            coverage,
            (
                slider("m", "Test rows", (10, 20, 30, 50, 100, 300), default=30),
                slider("truth", "True accuracy", (0.6, 0.7, 0.8, 0.9, 0.95, 0.97, 0.99), default=0.97, format=".0%"),
                _LEVEL,
            ),
        ),
        Scene(
            "Calculator",
            "What is the interval for your own test result?",
            blank_calculator,
            (
                number("right", "Right answers", low=0, high=1_000_000, default=109),
                number("total", "Test rows", low=1, high=1_000_000, default=134),
                _LEVEL,
            ),
            is_calculator=True,
        ),
    ),
    (
        question(
            "A 95% interval for accuracy runs from 75% to 88%. Which reading is right?",
            1,
            (
                "95% of new test scores land in it",
                "It is about the true accuracy. A new score has luck of its own and lands outside more often.",
            ),
            ("The recipe covers the truth 95% of the time", "The 95% belongs to the procedure, over many test sets."),
            (
                "The truth is in it with chance 95%",
                "The truth is fixed and so, now, is the interval. Such a statement needs a prior.",
            ),
        ),
        question(
            "How many test rows make an interval half as wide?",
            2,
            ("Half as many", "Fewer rows make it wider."),
            ("Twice as many", "That shrinks it by √2, to about 71% of its width."),
            ("Four times as many", "The width goes with 1/√m, and √4 = 2."),
        ),
        question(
            "A model gets 20 of 20 right. What do you report?",
            0,
            (
                "Wilson's interval",
                "It stays wide: a model that is right 9 times in 10 passes such a test about one time in eight.",
            ),
            ("100% ± 0", "The normal formula says so only because it saw no errors from which to judge the spread."),
            ("No interval exists", "The approximation fails here, but Wilson's and the exact interval both work."),
        ),
    ),
)
