"""These two scenes of the honest-testing lesson treat rows in groups and rows in time order."""

from dataclasses import replace

import numpy as np

from ..data.problem import Problem
from ..learning.recipe import Recipe
from ..resampling.folds import kfold
from ..resampling.plan import Split
from .lesson import SEED, Result, Scene, percent, slider
from .picture import BAD, GOOD, TEST, TRAIN, Axis, Mark, Panel, Step, boxes, columns, named_axis
from .worlds import scores_of, two_clouds

NEIGHBOUR = Recipe("knn", {"n_neighbors": 1})
FOLDS = 5
PATIENTS = 80
NEW_PATIENTS = 1000
DRAWN = 10
DAYS = 120
SERIES = 8


def groups(visits: int, seed: int) -> Result:
    """Show that when patients have several visits each, splitting by row lets the model recognise the patient."""
    rng = np.random.default_rng(seed)
    people = two_clouds(rng, PATIENTS + NEW_PATIENTS, apart=1.2)
    who = np.r_[np.arange(PATIENTS).repeat(visits), np.arange(PATIENTS, len(people))]
    rows = PATIENTS * visits
    features = people.numeric[who] + 0.3 * rng.normal(size=(len(who), people.numeric.shape[1]))
    world = Problem.from_arrays(features, people.y[who], classes=2, groups=who)
    grouped = world.subset(world.rows[:rows])
    plans = [list(kfold(problem, FOLDS, seed, stratify=False)) for problem in (replace(grouped, groups=None), grouped)]
    by_row, by_patient = (float(scores_of(grouped, NEIGHBOUR, splits).mean()) for splits in plans)
    truth = float(scores_of(world, NEIGHBOUR, [Split(*np.split(world.rows, [rows]))])[0])
    # Show a fold that tests at least one of the patients drawn.
    shown = [max(splits, key=lambda split: np.sum(who[split.test] < DRAWN)) for splits in plans]

    def cells(side: int) -> tuple[np.ndarray, np.ndarray]:
        return boxes(
            (
                left + row % visits / visits + 0.01,
                left + (row % visits + 1) / visits - 0.01,
                who[row] + 0.6,
                who[row] + 1.4,
            )
            for left, split in zip((0, 1.15), shown)
            for row in split[side]
            if who[row] < DRAWN
        )

    marks = [Mark("area", *cells(0), TRAIN, "Training visit", opacity=0.5), Mark("area", *cells(1), TEST, "Test visit")]
    schemes = Axis("", 0, 2.15, ticks={0.5: "Split by row", 1.65: "Split by patient"})
    leaked = np.mean([np.isin(who[test], who[train]).mean() for train, test in plans[0]])
    names = named_axis(["Split\nby row", "Split by\npatient", "New\npatients"])
    bars = columns([by_row, by_patient, truth], [BAD, TRAIN, GOOD], ".0%")
    moral = (
        "Its nearest neighbour is then the same person. Keep each group on one side."
        if leaked
        else "With one visit each, rows are patients and the two ways are the same."
    )
    return Result(
        [
            Panel(
                f"One fold, for {DRAWN} of {PATIENTS} patients",
                schemes,
                Axis("Patient", 0.4, DRAWN + 0.6, ticks={}),
                marks,
            ),
            Panel("Nearest neighbour", names, Axis("Accuracy", 0, 1.1, ".0%"), bars),
        ],
        f"Splitting by row claims **{by_row:.0%}**, by patient **{by_patient:.0%}**; "
        f"new patients give **{truth:.0%}**. "
        f"Split by row, a test visit has its own patient in training {leaked:.0%} of the time. {moral}",
        [
            rf"{rows}\text{{ rows}} = {PATIENTS}\text{{ independent patients}} \times {visits}",
            rf"P(\text{{patient also in training}}) \approx 1 - (1/{FOLDS})^{{{visits - 1}}} = "
            rf"{percent(1 - FOLDS ** (1 - visits))}",
        ],
        facts={"by_row": by_row, "by_patient": by_patient, "truth": truth},
    )


def time_order(drift: float, seed: int) -> Result:
    """Show that on a drifting series, shuffled folds understate the error that the future brings."""
    rng = np.random.default_rng(seed)
    ahead = DAYS // (FOLDS + 1)
    days = np.arange(DAYS + ahead)
    series = drift * rng.normal(size=(SERIES, len(days))).cumsum(axis=1) + rng.normal(size=(SERIES, len(days)))
    series -= (series.max(axis=1, keepdims=True) + series.min(axis=1, keepdims=True)) / 2
    worlds = [Problem.from_arrays(days[:, None] * 1.0, values) for values in series]
    past = worlds[0].subset(days[:DAYS])
    schemes = {
        "Shuffled": ("Shuffled: test days sit between training days", list(kfold(past, FOLDS, seed))),
        "Forward": (
            "Forward: train on the past, test on what follows",
            list(kfold(replace(past, time=days[:DAYS]), FOLDS, seed)),
        ),
        "Future": (f"Real use: the next {ahead} days", [Split(days[:DAYS], days[DAYS:])]),
    }
    errors = [
        float(np.mean([scores_of(world, NEIGHBOUR, splits, "mae") for world in worlds]))
        for _, splits in schemes.values()
    ]
    steps = [
        Step(
            label,
            caption,
            [
                Mark("dots", rows, series[0, rows], colour, name, size=size)
                for rows, colour, name, size in zip(
                    splits[len(splits) // 2], (TRAIN, TEST), ("Training", "Test"), (0.7, 1)
                )
            ],
        )
        for label, (caption, splits) in schemes.items()
    ]
    shuffled, forward, future = errors
    moral = (
        "Shuffling lets the model fill gaps between known days, but real use asks it to look ahead."
        if drift
        else "With no drift the days are independent, and the order does not matter."
    )
    return Result(
        [
            Panel(
                "", Axis("Day", -2, len(days) + 1), Axis("Value", -16, 16), steps=steps, opens_on_last=False, width=1.5
            ),
            Panel(
                f"Mean of {SERIES} such series",
                named_axis(list(schemes)),
                Axis("Mean absolute error", 0, 5),
                columns(errors, [BAD, TRAIN, GOOD], ".2f"),
            ),
        ],
        f"Predicting from the nearest known day, shuffled folds claim an error of **{shuffled:.2f}** and forward "
        f"chaining **{forward:.2f}**; "
        f"the future brings **{future:.2f}**. {moral}",
        [
            rf"y_t = \text{{level}}_t + \text{{noise}},\ \ \text{{level}}_t = \text{{level}}_{{t-1}} + "
            rf"{drift:g}\,\varepsilon_t",
            rf"\text{{future}} / \text{{shuffled}} = {future:.2f} / {shuffled:.2f} = {future / shuffled:.1f}",
        ],
        facts={"shuffled": shuffled, "forward": forward, "future": future},
    )


GROUPS = Scene(
    "Groups",
    "What if one patient fills several rows?",
    groups,
    (slider("visits", "Visits per patient", (1, 2, 3, 5, 8), default=5), SEED),
)
TIME = Scene(
    "Time",
    "What if the rows are in time order?",
    time_order,
    (slider("drift", "Daily drift", (0, 0.25, 0.5, 1), default=1), SEED),
)
