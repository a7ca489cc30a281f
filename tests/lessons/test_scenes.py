"""What every scene owes the room, on built-in tables and on a user's own."""

import json
import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from core.charts.lessons import panel_chart
from core.data.problem import build_problem
from core.data.samples import load_sample
from core.data.spec import Spec
from core.lessons.catalogue import LESSONS
from core.lessons.picture import Axis, Mark, Panel
from core.lessons.tables import own_table
from core.notices import InputError

SCENES = {f"{lesson.slug}/{scene.label}": scene for lesson in LESSONS.values() for scene in lesson.scenes}
COMPUTED = {name: scene for name, scene in SCENES.items() if not scene.is_calculator}
HOSTILE = "<b>$x$</b>"


def figures(result):
    return [panel_chart(panel) for panel in result.panels]


def axes(result):
    return [(figure["layout"]["xaxis"]["range"], figure["layout"]["yaxis"]["range"]) for figure in figures(result)]


def shown(result):
    return json.dumps([result.takeaway, result.formula, figures(result)], allow_nan=False)


@pytest.mark.once
@pytest.mark.parametrize("scene", COMPUTED.values(), ids=COMPUTED)
def test_every_control_changes_the_scene_and_leaves_the_axes(scene):
    usual = scene.run()
    for figure in figures(usual):
        steps = [trace for step in figure["steps"][:1] for trace in step["data"]]
        go.Figure([*steps, *figure["data"]], figure["layout"])  # Plotly's own check of every property
    for control in scene.controls:
        ends = [control.default + 1] if control.kind == "number" else [[*control.options][at] for at in (0, -1)]
        for setting in set(ends) - {control.default}:
            moved = scene.run({control.name: setting})
            assert axes(moved) == axes(usual) and shown(moved) != shown(usual)
    assert shown(scene.run()) == shown(usual)


@pytest.mark.parametrize("name", [name for name, scene in SCENES.items() if scene.guess])
def test_a_prediction_has_an_answer_that_the_chart_holds_back(name):
    result = SCENES[name].run()
    assert result.answer in range(len(SCENES[name].guess.options))
    assert any(panel.steps or any(mark.secret for mark in panel.marks) for panel in result.panels)


@pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)
def test_a_name_means_one_control_in_a_lesson(lesson):
    """The address holds all of a lesson's settings, by name."""
    controls = {control for scene in lesson.scenes for control in scene.controls}
    names = [*(control.name for control in controls), "scene", "own", "present", "reveal"]
    assert len(set(names)) == len(names)
    assert "seed" in names  # or a walk through the lessons would lose it here
    assert all(control.default in control.stored for control in controls)


def test_a_link_holds_only_changed_controls():
    link = LESSONS["holdout"].link("Rare class", {"rare": "4", "held": "10%", "deep": True, "table": "secret"})
    assert link == "lesson-holdout?scene=Rare+class&held=10%25&deep=true"


def test_a_dot_beyond_the_axis_stays_in_sight():
    panel = Panel("", Axis("", 0, 1), Axis("", 0, 1), [Mark("dots", [0.5, 0.5], [0.5, 7])])
    [trace] = panel_chart(panel)["data"]
    assert trace["y"] == [0.5, 1] and trace["marker"]["symbol"] == ["circle", "triangle-up"]


def awkward(rows):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 60)), columns=[f"x{at}" for at in range(60)])
    frame.loc[::7, "x0"] = np.nan
    frame.insert(0, "town", rng.choice(list("abc"), rows))
    return frame.assign(y=[HOSTILE, *rng.choice(["a", "b"], rows - 1)], who=np.arange(rows) // 4)


OWN = {
    "regression": lambda: build_problem(load_sample("diabetes").frame, Spec("progression")),
    "tiny, wide, a class of one": lambda: build_problem(awkward(20).drop(columns="who"), Spec("y")),
    "grouped": lambda: build_problem(awkward(400), Spec("y", group="who", features=("town", "x0"))),
}


@pytest.mark.once
@pytest.mark.parametrize("make", OWN.values(), ids=OWN)
def test_scenes_run_on_a_users_table(make):
    data = own_table(make())
    for scene in SCENES.values():
        if scene.takes(data):
            result = scene.run(data=data)
            assert shown(result) != shown(scene.run()) and "undefined" not in shown(result)
            assert HOSTILE not in json.dumps(figures(result))
            assert data.problem.classes or not re.search(r"\bscores?\b", shown(result))  # an error is no score


def test_a_large_table_is_cut_down_and_says_so():
    data = own_table(build_problem(awkward(400), Spec("y", group="who")))
    assert data.note.startswith("Your table, predicting `y`: a random 200 of 400 rows, the ")
    assert "of 61 features that help most on the other rows, groups kept whole." in data.note
    assert set(np.bincount(data.problem.units)) == {4}


def test_features_are_chosen_for_their_signal_but_never_on_the_rows_that_are_scored():
    frame = awkward(600).drop(columns="who").assign(y=lambda frame: frame.x59)
    data = own_table(build_problem(frame, Spec("y")))
    assert "x59" in data.problem.features
    frame.loc[data.problem.rows, "y"] = 100 * frame.x58
    assert own_table(build_problem(frame, Spec("y"))).problem.features == data.problem.features


def test_for_an_amount_the_lottery_asks_in_the_targets_unit():
    result = SCENES["holdout/Lottery"].run(data=own_table(OWN["regression"]()))
    low, high = map(float, result.guess.options[1].split(" to "))
    spread = np.ptp(result.facts["scores"])
    assert 1 < low < high and result.answer == int(spread >= low) + int(spread >= high)


@pytest.mark.parametrize(
    ("rows", "spec", "reason"),
    [(19, Spec("y"), "need 20 rows"), (99, Spec("y", time="who"), "time order"),
     (99, Spec("who", "classification"), "up to 10 classes")],
)  # fmt: skip
def test_a_table_that_would_mislead_is_declined(rows, spec, reason):
    with pytest.raises(InputError, match=reason):
        own_table(build_problem(awkward(rows), spec))
