"""This lesson teaches that the score of one holdout is a lottery."""

from math import comb

import numpy as np

from ..data.problem import Problem
from ..notices import quoted
from ..resampling.holdouts import holdouts
from .lesson import SEED, Guess, Lesson, Result, Scene, percent, question, slider, switch
from .pessimism import RANKING, TEST_SHARE
from .picture import GOOD, TEST, TRUTH, Axis, Mark, Panel, Step, named_axis, piled
from .tables import Data, patients, sample

SPLITS = 200
ROWS = 100


def _tallest_pile(data: Data) -> float:
    """Return the height to leave for the piles of dots.

    The nearer to 100% accuracies are, the fewer values they share.
    """
    if data.world or not data.problem.classes:
        return 75
    return SPLITS if data.pilot.mean() > 0.9 else SPLITS / 2


def _guess_of_errors(data: Data) -> tuple[Guess, list[float]]:
    """Return Lottery's guess for an amount, in the target's own unit, with the limits between its options."""
    low, high = (float(f"{share * data.pilot.mean():.2g}") for share in (0.15, 0.4))
    first, second = (np.format_float_positional(limit, trim="-") for limit in (low, high))
    prompt = f"How far apart will the errors of the best and the worst of {SPLITS} splits be, in the target's unit?"
    return Guess(prompt, (f"Under {first}", f"{first} to {second}", f"Over {second}")), [low, high]


def lottery(data: Data, share: float, deep: bool, seed: int) -> Result:
    """Score one model on many random splits of the same rows: the spread of scores is the luck of one holdout."""
    learner = data.learner(deep)
    plan = holdouts(data.problem, share, SPLITS, seed, stratify=False)
    scores = data.scores(learner, plan)
    tested = round(plan.test_share * len(data.problem))
    axis = data.axis
    # Accuracy on m rows comes in steps of 1/m already; finer scores are put in bins. Dots stand three abreast.
    step = (axis.high - axis.low) / 33
    stepped = data.problem.classes and data.problem.groups is None and step < 1 / tested
    bins = scores if stepped else np.round(scores / step) * step
    layers, seats = np.divmod(piled(bins) - 1, 3)
    places = bins + np.array([0, -0.3, 0.3])[seats] * step
    heights = 3 * layers + 2

    def after(count: int) -> Step:
        so_far = f"; so far {data.show(scores[:count].min())} to {data.show(scores[:count].max())}" if count > 1 else ""
        marks = [
            Mark("dots", places[:count], heights[:count], TEST, size=0.75),
            Mark("dots", places[count - 1 : count], heights[count - 1 : count], TRUTH, size=1.5, style="circle-open"),
        ]
        return Step(str(count), f"Split {count}: {data.noun} {data.show(scores[count - 1])}{so_far}", marks)

    steps = [after(count) for count in (1, 2, 3, 4, 5, 10, 20, 35, 50, 75, 100, 150, SPLITS)]
    tallest = _tallest_pile(data)
    guess, limits = (None, [0.05, 0.15]) if data.problem.classes else _guess_of_errors(data)
    return Result(
        [Panel("One dot for each split", axis, Axis("Splits", 0, tallest), steps=steps)],
        f"Same rows, same model ({learner.model.label.lower()}), and {data.noun}s from **{data.show(scores.min())} to "
        f"{data.show(scores.max())}**. The first split said {data.show(scores[0])}; "
        f"only the luck of which {tested} rows "
        "were tested sets it apart from the others.",
        [
            rf"\bar s = \tfrac{{1}}{{{SPLITS}}}\textstyle\sum s_i = {data.tex(scores.mean())}",
            rf"\text{{sd}} = \sqrt{{\tfrac{{1}}{{{SPLITS - 1}}}\textstyle\sum (s_i - \bar s)^2}} = "
            rf"\text{{{data.gap(scores.std(ddof=1))}}}",
        ],
        facts={"scores": scores},
        answer=int(np.digitize(np.ptp(scores), limits)),
        guess=guess,
    )


def _class_counts(problem: Problem, share: float, seed: int, stratify: bool) -> np.ndarray:
    plan = holdouts(problem, share, SPLITS, seed, stratify)
    return np.array([np.bincount(problem.y[test], minlength=len(problem.classes)) for _, test in plan])


def stratifying(data: Data, share: float, seed: int) -> Result:
    """Count each class in the test set, over plain and over stratified splits."""
    problem = data.problem
    at = np.arange(len(data.problem.classes))
    plain, stratified = (_class_counts(problem, share, seed, stratify) for stratify in (False, True))
    totals = np.bincount(problem.y, minlength=len(at))
    tested = plain.sum(axis=1).mean()
    steps = [
        Step(
            str(split + 1),
            f"Test rows of each class in split {split + 1}",
            [
                Mark(
                    "bars",
                    at + shift,
                    counts[split],
                    colour,
                    name,
                    text=[str(count) for count in counts[split]],
                    size=0.36,
                )
                for counts, shift, colour, name in (
                    (plain, -0.2, TEST, "Plain random"),
                    (stratified, 0.2, GOOD, "Stratified"),
                )
            ],
        )
        for split in range(12)
    ]
    worst = int(np.ptp(plain, axis=0).argmax())
    low, high = stratified[:, worst].min(), stratified[:, worst].max()
    held = f"{low} every time" if low == high else f"{low} to {high}"
    classes = named_axis([f"{name[:16]}\n({total} rows)" for name, total in zip(problem.classes, totals)])
    return Result(
        [Panel("", classes, Axis("Test rows", 0, 0.72 * totals.max()), steps=steps, opens_on_last=False)],
        f"Over {SPLITS} plain splits the test set held from **{plain[:, worst].min()} to "
        f"{plain[:, worst].max()}** rows of "
        f"{quoted(problem.classes[worst][:30])}. Stratified, it held "
        f"**{held}**. "
        "A class that the test set has too much of, the training set lacks.",
        [
            r"\text{fair share} = \text{test rows} \times \tfrac{\text{rows of the class}}{\text{all rows}}"
            rf" = {tested:.0f} \times \tfrac{{{totals[worst]}}}{{{len(problem)}}} = "
            rf"{tested * totals[worst] / len(problem):.1f}"
        ],
        facts={"plain": plain, "stratified": stratified},
    )


def rare_class(rare: int, held: float, seed: int) -> Result:
    """Show how often a split tests no row of a rare class, beside the hypergeometric chance of that."""
    problem = Problem.from_arrays(np.zeros((ROWS, 1)), np.arange(ROWS) < rare, classes=2)
    tested = round(held * ROWS)
    plain, stratified = (
        np.bincount(np.minimum(_class_counts(problem, held, seed, stratify)[:, 1], 5), minlength=6)
        for stratify in (False, True)
    )
    chance = comb(ROWS - rare, tested) / comb(ROWS, tested)
    marks = [
        Mark(
            "bars",
            np.arange(6) + shift,
            splits,
            colour,
            name,
            text=[str(count or "") for count in splits],
            size=0.36,
            secret=secret,
        )
        for splits, shift, colour, name, secret in (
            (plain, -0.2, TEST, "Plain random", True),
            (stratified, 0.2, GOOD, "Stratified", False),
        )
    ]
    counts = named_axis(["none", "1", "2", "3", "4", "5 or more"], "Rare rows in the test set")
    cure = "Stratified, it never vanished"
    if stratified[0]:
        cure = f"Stratified, it vanished in {stratified[0]}: so few rows cannot be divided, so hold out more"
    return Result(
        [
            Panel(
                f"{rare} rare rows in {ROWS}; {tested} rows are tested",
                counts,
                Axis(f"Splits, of {SPLITS}", 0, 1.12 * SPLITS),
                marks,
            )
        ],
        f"The rare class vanished from the test set in **{plain[0]} of {SPLITS}** plain splits "
        f"(chance alone expects {chance * SPLITS:.0f}). Without it, its recall "
        f"is undefined, and a model that never predicts it can score 100%. {cure}.",
        [
            rf"P(\text{{none tested}}) = \tbinom{{{ROWS - rare}}}{{{tested}}} \big/ \tbinom{{{ROWS}}}{{{tested}}} = "
            rf"{percent(chance)}"
        ],
        facts={"plain": plain[0] / SPLITS, "stratified": stratified[0] / SPLITS, "chance": chance},
        answer=int(np.digitize(plain[0] / SPLITS, [0.05, 0.25])),
    )


_SHARE = slider("share", "Test share", (0.1, 0.2, 0.3, 0.4, 0.5), default=0.3, format=".0%")

LESSON = Lesson(
    "holdout",
    "The holdout lottery",
    "casino",
    (
        Scene(
            "Lottery",
            "Split the same rows again. Do you get the same result?",
            lottery,
            (_SHARE, switch("deep", "Use a deep tree"), SEED),
            guess=Guess(
                "How far apart will the best and the worst of 200 splits be?",
                ("Under 5 points", "5 to 15 points", "Over 15 points"),
            ),
            table=patients,
            apart=("share",),
        ),
        Scene(
            "Stratifying",
            "Does a random split give each class its fair share?",
            stratifying,
            (_SHARE, SEED),
            table=lambda: sample("iris"),
            needs_classes=True,
        ),
        Scene(
            "Rare class",
            "Can a whole class go missing from the test set?",
            rare_class,
            (
                slider("rare", "Rare rows in 100", (2, 3, 4, 5, 7, 10), default=4),
                slider("held", "Test share", (0.1, 0.2, 0.3), default=0.2, format=".0%"),
                SEED,
            ),
            guess=Guess(
                "How often does a plain random split test no rare row at all?", ("Under 5%", "5 to 25%", "Over 25%")
            ),
        ),
        TEST_SHARE,
        RANKING,
    ),
    (
        question(
            "Two people run one model on one table, with different random splits, and get 78% and 87%. Why?",
            1,
            ("One of them has a bug", "Possible, but with a few dozen test rows such a gap needs no bug."),
            (
                "They tested different rows",
                "With 30 test rows, each row is worth 3.3 points. Three lucky rows explain it.",
            ),
            ("The 87% model is better", "Both come from one procedure. Keeping the luckier split only keeps its luck."),
        ),
        question(
            "What does stratifying guarantee?",
            0,
            ("Like class shares on both sides", "Each class is split separately, so that source of luck is removed."),
            (
                "The same score on every split",
                "Which rows of each class are tested is still random, so scores still vary.",
            ),
            ("Equally large classes", "It keeps the table's own shares. A rare class stays rare."),
        ),
        question(
            "You raise the test share from 10% to 50%. The estimate becomes…",
            2,
            ("steadier and more optimistic", "Fewer training rows make a weaker model, so the score tends to fall."),
            ("noisier and more pessimistic", "More test rows average out more luck, so it gets steadier."),
            ("steadier and more pessimistic", "More rows judge the model, and fewer are left to teach it."),
        ),
    ),
)
