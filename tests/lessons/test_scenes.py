"""What every scene owes the room, on built-in tables and on a user's own."""

import json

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
HOSTILE = "<b>$x$</b>"


def figures(result):
    return [panel_chart(panel) for panel in result.panels]


def axes(result):
    return [(figure["layout"]["xaxis"]["range"], figure["layout"]["yaxis"]["range"]) for figure in figures(result)]


def shown(result):
    return json.dumps([result.takeaway, result.formula, figures(result)], allow_nan=False)


@pytest.mark.once
@pytest.mark.parametrize("scene", SCENES.values(), ids=SCENES)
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
    names = [*(control.name for control in controls), "scene", "present", "reveal"]
    assert len(set(names)) == len(names)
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


def test_a_large_table_is_cut_down_and_says_so():
    data = own_table(build_problem(awkward(400), Spec("y", group="who")))
    assert data.note.startswith("Your table: a random 200 of 400 rows, the first 38 of 61 features, groups kept whole.")
    assert set(np.bincount(data.problem.units)) == {4}


@pytest.mark.parametrize(
    ("rows", "spec", "reason"),
    [(19, Spec("y"), "need 20 rows"), (99, Spec("y", time="who"), "time order"),
     (99, Spec("who", "classification"), "up to 10 classes")],
)  # fmt: skip
def test_a_table_that_would_mislead_is_declined(rows, spec, reason):
    with pytest.raises(InputError, match=reason):
        own_table(build_problem(awkward(rows), spec))
