"""Every sentence against its chart, over all the settings that the site stores."""

import re

import numpy as np
import pytest

from core.lessons.catalogue import LESSONS
from core.lessons.worlds import GRID, curve

SCENES = {scene.label: scene for lesson in LESSONS.values() for scene in lesson.scenes}
NUMBER = r"\d[\d,]*(?:\.\d+)?"


def marks(result):
    return [mark for panel in result.panels for holder in (panel, *panel.steps) for mark in holder.marks]


def named(result, name):
    return next(mark for mark in marks(result) if mark.name == name)


def heights(result, panel=-1):
    return [mark.y[0] for mark in result.panels[panel].marks if mark.kind == "bars"]


def on_chart(result):
    """All that is written on it, and where its marks stand, also as percentages."""
    texts = [text for mark in marks(result) for text in (mark.name, *mark.text)]
    texts += [text for p in result.panels for text in (p.title, p.y.title, *(step.caption for step in p.steps))]
    places = np.concatenate([np.ravel(ends) for mark in marks(result) for ends in (mark.x, mark.y)]).astype(float)
    written = [float(number.replace(",", "")) for number in re.findall(NUMBER, " ".join(texts))]
    return np.abs(np.r_[places, 100 * places, written])


def degree_in(result):
    return int(re.search(r"\*\*[Dd]egree (\d+)\*\*", result.takeaway)[1])


def lowest_of_the_stack(result):
    top = named(result, "Variance").y[10:][::-1]
    luckiest = np.argmin(named(result, "Measured test error").y)
    says_luck = f"its own lowest at {luckiest + 1}" in result.takeaway
    return degree_in(result) == top.argmin() + 1 and says_luck == (luckiest != top.argmin())


def simplest_under_the_line(result):
    means = result.panels[0].marks[1].y
    return degree_in(result) == np.argmax(means <= named(result, "Best + 1 SE").y) + 1


def explains_the_miss(result):
    """Where the average that is drawn lies far further from the truth than the bias would put it."""
    drawn = result.panels[0].steps[-1].marks[-1].y
    miss = np.mean((drawn - curve(GRID)) ** 2)
    return miss < 0.001 + 2 * heights(result)[0] or f"misses by more ({miss:.3f})" in result.takeaway


def says(words, condition):
    return lambda result: (words in result.takeaway) == bool(condition(result))


names_the_leader = says("Bias leads", lambda result: heights(result)[0] > heights(result)[1])

# Bold numbers that sum up a chart, and so do not stand on it.
SUMMARIES = {
    "Log scale": lambda facts: [sum(facts["log"][:2]), sum(facts["linear"][:2])],
    "Stratifying": lambda facts: np.ravel(facts["plain"]),
    "Coin flips": lambda facts: [100 * facts["sd"]],
    "Rounds": lambda facts: [100 * facts["disagreement"]],
}
# What a sentence claims in words.
CLAIMS = {
    "The problem": lambda result: heights(result)[0] < heights(result)[1],
    "Inductive bias": lambda result: f"“{max(result.facts, key=result.facts.get)}”" in result.takeaway,
    "Occam's razor": simplest_under_the_line,
    "Flexibility": lambda result: degree_in(result) == np.argmin(named(result, "Test").y) + 1,
    "Tree depth": lambda result: f"best at depth {np.argmax(named(result, 'Test').y) + 1}." in result.takeaway,
    "Many fits": lambda result: names_the_leader(result) and explains_the_miss(result),
    "The U shape": lowest_of_the_stack,
    "Why learning fails": says("rises", lambda result: named(result, "With your switches").y > heights(result)[0]),
    "Many races": lambda result: named(result, "Coarse to fine").y[-1] > named(result, "Grid").y[-1],
    "Rare class": says("never vanished", lambda result: named(result, "Stratified").y[0] == 0),
    "Ranking": says("stays", lambda result: result.facts["before"] == result.facts["after"]),
    "Coin flips": says("**good**", lambda result: result.facts["gap"] < 0.02),
    "Naive or not": lambda result: result.facts["naive"] > result.facts["out_of_bag"],
    "Peeking": lambda result: named(result, "Best so far").y[-1] > named(result, "The winner on 2,000 new rows").y,
    "Selecting": lambda result: heights(result)[0] > max(heights(result)[1:]),
    "Groups": says("the two ways are the same", lambda result: heights(result)[0] == heights(result)[1]),
    "Time": lambda result: "no drift" in result.takeaway or heights(result)[0] < min(heights(result)[1:]),
    "ROC": lambda result: abs(result.facts["auc"] - 0.9) < 0.06,
    "Subgroups": says("hides a group", lambda result: result.facts["Everyone"] - result.facts["Children"] > 0.1),
}


def test_every_claim_is_about_a_scene():
    assert len(SCENES) == sum(len(lesson.scenes) for lesson in LESSONS.values())
    assert {*SUMMARIES, *CLAIMS} <= set(SCENES)


@pytest.mark.once
@pytest.mark.parametrize("label", [label for label, scene in SCENES.items() if not scene.is_calculator])
def test_the_sentence_says_what_the_chart_shows(label):
    checked = 0
    for settings in SCENES[label].stored_settings():
        result = SCENES[label].run(settings)
        shown = np.r_[on_chart(result), SUMMARIES.get(label, lambda facts: [])(result.facts)]
        for number in re.findall(NUMBER, " ".join(re.findall(r"\*\*(.*?)\*\*", result.takeaway))):
            rounding = 0.50001 * 10 ** -len(number.partition(".")[2])
            assert np.nanmin(abs(shown - float(number.replace(",", "")))) <= rounding, (settings, number)
        assert CLAIMS.get(label, bool)(result), (settings, result.takeaway)
        assert not re.search(r"\*\*0\.0+( points)?\*\*", result.takeaway), (settings, result.takeaway)
        checked += 1
    assert checked > 1
