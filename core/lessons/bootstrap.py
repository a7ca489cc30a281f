"""This lesson teaches the bootstrap."""

from functools import lru_cache

import numpy as np

from ..data.dataset import Dataset
from ..data.problem import Problem
from ..experiments.evaluate.assessment import assess
from ..experiments.evaluate.evaluation import Evaluation
from ..experiments.experiment import Candidate
from ..inference.intervals import t_value
from ..inference.methods import METHODS
from ..resampling.bootstrap import bootstrap, out_of_bag_share
from ..resampling.settings import Settings
from .lesson import SEED, Guess, Lesson, Result, Scene, choice, percent, question, slider
from .picture import FAINT, TEST, TRAIN, TRUTH, Axis, Mark, Panel, Step, piled
from .tables import Data, kept, patients

ROUNDS = 200
RERUNS = 5
SHOWN = 12
SIZES = (2, 3, 5, 10, 20, 50, 100, 1000)
NAIVE = METHODS["bootstrap-naive"]
OUT_OF_BAG = METHODS["bootstrap-oob"]


def _numbered(rows: int) -> Problem:
    return Problem.from_arrays(np.zeros((rows, 1)), np.arange(rows))


def resamples(count: int, seed: int) -> Result:
    """Draw a few numbered rows with replacement, to show that copies pile up and some rows stay out of bag."""
    splits = list(bootstrap(_numbered(count), SHOWN, seed))
    places = (np.arange(count) + 0.5) / count
    steps = []
    for round_, (drawn, left) in enumerate(splits, 1):
        marks = [
            Mark(
                "dots",
                places[drawn],
                piled(drawn),
                TRAIN,
                "Drawn: trains the model",
                text=[str(row + 1) for row in drawn],
                size=2.7,
            ),
            Mark(
                "dots",
                places[left],
                0 * left,
                OUT_OF_BAG.colour,
                "Out of bag: tests it",
                text=[str(row + 1) for row in left],
                size=2.5,
                style="square",
            ),
        ]
        steps.append(Step(str(round_), f"Resample {round_}: {len(left)} of {count} rows never drawn", marks))
    left_out = np.array([len(left) for _, left in splits])
    copies = Axis("Copies", -0.6, 5.6, ticks={times: str(times) for times in range(6)})
    return Result(
        [Panel("", Axis("", 0, 1, ticks={}), copies, steps=steps, opens_on_last=False)],
        f"Each resample draws {count} rows and puts every one back, so some come twice or more and others never. "
        "In these "
        f"{SHOWN} resamples **{left_out.min()} to {left_out.max()} rows** ({left_out.mean() / count:.0%} on average) "
        "stayed out of bag: a free test set.",
        [
            rf"P(\text{{a row is never drawn}}) = \left(1 - \tfrac{{1}}{{{count}}}\right)^{{{count}}} = "
            rf"{percent(out_of_bag_share(count))}"
        ],
        facts={"splits": splits},
    )


@lru_cache(256)
def _left_out(rows: int, seed: int) -> np.ndarray:
    return np.array([len(left) / rows for _, left in bootstrap(_numbered(rows), ROUNDS, seed)])


def left_out_share(size: int, seed: int) -> Result:
    """Show that the share of rows out of bag, simulated and by formula, settles at 1/e as the table grows."""
    shares = _left_out(size, seed)
    sizes = np.unique(np.geomspace(2, 1000, 60).round())
    marks = [
        Mark(
            "dots",
            size * np.geomspace(0.88, 1.13, ROUNDS),
            shares,
            OUT_OF_BAG.colour,
            "One resample",
            size=0.55,
            opacity=0.5,
        ),
        Mark("level", y=np.exp(-1), colour=TRUTH, name=f"1/e = {np.exp(-1):.1%}", secret=True),
        Mark("line", sizes, [out_of_bag_share(rows) for rows in sizes], TRAIN, "Expected", secret=True),
        Mark(
            "dots",
            SIZES,
            [_left_out(rows, seed).mean() for rows in SIZES],
            TEST,
            f"Mean of {ROUNDS}",
            size=1.2,
            secret=True,
        ),
    ]
    rows = Axis("Rows in the table", 1.6, 1300, ticks={size: f"{size:,}" for size in SIZES}, log=True)
    return Result(
        [Panel(f"{ROUNDS} resamples of {size:,} rows", rows, Axis("Share out of bag", -0.02, 0.82, ".0%"), marks)],
        f"With {size:,} rows, **{shares.mean():.1%}** stayed out of bag on average. More rows mean more draws, "
        "but each is less "
        f"likely to pick a given row, and the share settles at **{np.exp(-1):.1%}**. "
        f"A resample holds about {1 - np.exp(-1):.1%} of the rows.",
        [
            rf"\left(1 - \tfrac{{1}}{{{size}}}\right)^{{{size}}} = {percent(out_of_bag_share(size))}",
            rf"\left(1 - \tfrac1n\right)^n \to e^{{-1}} = {percent(np.exp(-1))}",
        ],
        facts={"share": shares.mean()},
        answer=int(np.digitize(_left_out(SIZES[-1], seed).mean(), [0.1, 0.45])),
    )


def _how_much_worse(gain: float, score: float) -> int:
    """Return the right option of the guess: the score is no worse, a little worse, or much worse."""
    if gain <= 0:
        return 0
    return 1 if gain < 0.15 * score else 2


def naive_against_out_of_bag(data: Data, fitted: bool, seed: int) -> Result:
    """Score the same fits on the rows that they drew, and on the rows that they left out."""
    learner = data.learner(fitted)
    axis = data.axis
    names = (NAIVE.name, OUT_OF_BAG.name)
    evaluation = Evaluation.ask(
        Dataset.without_table(data.problem), Candidate(learner), names, Settings(rounds=ROUNDS), seed, data.metric.name
    )
    naive, honest = assess(evaluation.completed()).estimates
    truth = data.truth(learner)
    heights = np.linspace(-0.3, 0.3, ROUNDS)
    marks = []
    for at, estimate, method in ((1, naive, NAIVE), (0, honest, OUT_OF_BAG)):
        side = "middle left" if at or truth is None or truth > estimate.score else "middle right"  # clear of the truth
        marks += [
            Mark("dots", estimate.scores, at + heights, method.colour, size=0.7, opacity=0.65, secret=not at),
            Mark("line", [estimate.score] * 2, [at - 0.36, at + 0.36], TRUTH, secret=not at),
            Mark(
                "labels",
                [estimate.score],
                [at + 0.46],
                TRUTH,
                text=[data.show(estimate.score)],
                style=side,
                secret=not at,
            ),
        ]
    if truth is not None:
        marks.append(Mark("upright", truth, colour=TEST, name="Truth: the full fit, on new rows", secret=True))
    schemes = Axis("", -0.45, 1.62, ticks={1: "Naive", 0: "Out of\nbag"})
    gain = data.metric.sign * (naive.score - honest.score)
    return Result(
        [Panel(f"{learner.model.label}, on {ROUNDS} resamples", axis, schemes, marks)],
        f"Scored on the rows it was fitted to, the model's {data.noun} is **{data.show(naive.score)}**; "
        f"on the rows left out, **{data.show(honest.score)}**. "
        + ("" if truth is None else f"New rows give {data.show(truth)}. ")
        + f"The naive {data.noun} rewards memory. "
        "Out of bag tends to be pessimistic, as each fit sees only 63% of the rows.",
        [
            rf"\text{{naive}} = \tfrac{{1}}{{{ROUNDS}}}\textstyle\sum_b \text{{{data.noun}}}(f_b, "
            rf"\text{{drawn}}_b) = {data.tex(naive.score)}",
            rf"\text{{out of bag}} = \tfrac{{1}}{{{ROUNDS}}}\textstyle\sum_b \text{{{data.noun}}}(f_b, "
            rf"\text{{left}}_b) = {data.tex(honest.score)}",
        ],
        facts={"naive": naive.score, "out_of_bag": honest.score, "truth": truth},
        answer=_how_much_worse(gain, max(naive.score, honest.score)),
    )


@kept
def _reruns(data: Data, seed: int) -> np.ndarray:
    return data.scores(data.learner(), bootstrap(data.problem, RERUNS * ROUNDS, seed)).reshape(RERUNS, ROUNDS)


def settling(data: Data, rounds: int, seed: int) -> Result:
    """Show that more rounds make different seeds agree, but leave the interval as wide as it was."""
    scores = _reruns(data, seed)[:, :rounds]
    counts = np.arange(1, rounds + 1)
    means = scores.cumsum(axis=1) / counts
    sd = scores[0].std(ddof=1)
    t = t_value(0.95, rounds - 1)
    marks = [
        Mark("dots", counts, scores[0], OUT_OF_BAG.colour, "One round", size=0.55, opacity=0.55),
        *(
            Mark("line", counts, line, FAINT, "" if at else "Other seeds", size=0.6)
            for at, line in enumerate(means[1:])
        ),
        Mark("line", counts, means[0], OUT_OF_BAG.colour, "Mean so far", size=1.4),
    ]
    pilot = _reruns(data, 0)
    centre = pilot.mean()
    reach = 3.2 * pilot.std() or 0.05
    ceiling = data.axis.high if data.problem.classes else np.inf
    axis = Axis(data.axis.title, max(centre - reach, 0), min(centre + reach, ceiling), data.axis.format)
    return Result(
        [Panel(f"{data.learner().model.label}, scored out of bag", Axis("Rounds", 0, ROUNDS + 2), axis, marks)],
        f"After {rounds} rounds the estimate is **{data.show(means[0, -1])}**, and {RERUNS} seeds agree to within "
        f"**{data.gap(np.ptp(means[:, -1]))}**. More rounds remove the luck of resampling. They add no rows, "
        "so the interval does not close.",
        [
            rf"\text{{luck of resampling}} = \text{{sd}}/\sqrt{{{rounds}}} = \text{{{data.gap(sd / rounds**0.5)}}}",
            rf"\text{{95\% interval: mean}} \pm t \cdot \text{{sd}} = {data.tex(means[0, -1])} \pm {t:.3f} \times "
            rf"\text{{{data.gap(sd)}}}",
        ],
        facts={"disagreement": np.ptp(means[:, -1]), "sd": sd},
    )


LESSON = Lesson(
    "bootstrap",
    "The bootstrap",
    "cached",
    (
        Scene(
            "Resamples",
            "What happens when we draw rows with replacement?",
            resamples,
            (slider("count", "Rows", (6, 10, 15, 20), default=15), SEED),
        ),
        Scene(
            "Left out",
            "How many rows does a resample leave out?",
            left_out_share,
            (slider("size", "Rows", SIZES, default=10), SEED),
            guess=Guess(
                "As the table grows huge, the share that is left out tends to…", ("Nothing", "About a third", "A half")
            ),
        ),
        Scene(
            "Naive or not",
            "Which rows should score a bootstrap model?",
            naive_against_out_of_bag,
            (choice("fitted", "Model", {"Deep tree": True, "Simple": False}), SEED),
            guess=Guess(
                "Scored on the rows it left out instead, the model will do…",
                ("No worse", "A little worse", "Much worse"),
            ),
            table=patients,
        ),
        Scene(
            "Rounds",
            "How many rounds are enough?",
            settling,
            (slider("rounds", "Rounds", (5, 10, 20, 50, 100, 200), default=200), SEED),
            table=patients,
        ),
    ),
    (
        question(
            "A resample of 1,000 rows holds about how many different rows?",
            1,
            ("368", "That is how many are left out."),
            ("632", "Each row is missed with chance 0.368, so 63.2% appear. Copies fill the other places."),
            ("1,000", "It has 1,000 places, but drawing with replacement fills many with copies."),
        ),
        question(
            "One nearest neighbour scores 100% under the naive bootstrap. Why?",
            0,
            (
                "Each row is its own neighbour",
                "It is scored on rows it stored. It would get 100% on random labels too.",
            ),
            ("Resampling removes noise", "Resampling copies rows, noise and all."),
            ("The model is excellent", "The naive score cannot tell. Score the rows that were left out."),
        ),
        question(
            "You go from 200 rounds to 20,000. The interval becomes…",
            2,
            ("ten times narrower", "That is the mistake of dividing by √B. Rounds are not new evidence."),
            ("wider", "Its width comes from the spread of the rounds, which more rounds only measure better."),
            ("about the same", "The uncertainty comes from having few rows, and you still have the same rows."),
        ),
    ),
)
