"""A reopened workspace runs an own model again if the server has that very model, and only then."""

import sys
from dataclasses import replace
from itertools import count

import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core import evaluate, read_table
from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.follow_ups.final_test import FinalTest
from core.experiments.tune.search import Search
from core.experiments.tune.tuned import TunedCandidate
from core.learning.named import VARIABLE
from core.learning.own import NotKept, own_recipe
from core.workspace import questions
from core.workspace.actions import Choose
from core.workspace.file.opening import open_workspace
from core.workspace.file.saving import shown_figures
from core.workspace.table_actions import UseSecond
from tests.support.at_the_desk import WARDS, reopened, run, wards
from tests.support.awkward_workspace import file_of

# It works only on the table's own columns, in their order.
FILE = """
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

def columns(frame):
    return frame.assign(sex=frame["sex"] == "f").iloc[:, :3].astype(float)

MODELS = {"mine": make_pipeline(FunctionTransformer(columns), RidgeClassifier()), "RidgeClassifier": RidgeClassifier()}
"""


@pytest.fixture
def serve(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    starts = count()

    def start_with(text):
        path = tmp_path / f"models{next(starts)}.py"
        path.write_text(text)
        monkeypatch.setenv(VARIABLE, str(path))

    start_with(FILE)
    return start_with


def final_test(workspace):
    search = workspace.shown(Search)
    return FinalTest.ask(search, [TunedCandidate.of(search)])


@pytest.fixture
def searched(desk, serve):
    desk.act(Choose(("classification", "searched_model"), "own:mine"))
    search = run(desk, questions.search)
    desk.act(Choose(("classification", "model"), questions.pick_of(search, search.best)))
    desk.act(UseSecond(desk.workspace.table.key, "later.csv", wards(1).to_csv(index=False).encode()))
    return file_of(desk.workspace)


def test_the_same_model_gives_the_same_numbers_after_a_restart(desk, serve, searched):
    def figures():
        return [shown_figures(run(desk, ask), 0.95) for ask in (questions.evaluation, final_test)]

    before = figures()
    serve(FILE)
    opened, remarks = open_workspace(searched)
    desk.replace_with(opened)
    assert figures() == before and all(before) and not remarks
    winner = desk.workspace.shown(Evaluation).experiment
    desk.start_refit(winner.dataset, winner.recipes[0])
    job = desk.refit_of(winner.dataset, winner.recipes[0])
    assert job.wait(60) and job.result, job.error


@pytest.mark.parametrize("edit", [("RidgeClassifier())", "RidgeClassifier(tol=0.1))"), (":3]", ":2]")])
def test_a_changed_model_is_said_to_have_changed(serve, searched, edit):
    serve(FILE.replace(*edit))
    opened, (remark,) = open_workspace(searched)
    assert "`mine` has changed" in remark
    with pytest.raises(NotKept, match="has changed"):
        questions.evaluation(opened)


def test_a_file_sets_no_parameter_that_a_visitor_could_not(desk, searched):
    search = desk.workspace.shown(Search)
    candidate = search.experiment.candidates[0]
    candidate = replace(candidate, recipe=replace(candidate.recipe, params={"verbose": True}))
    edited = replace(search, experiment=replace(search.experiment, candidates=(candidate,)))
    workspace = replace(desk.workspace, history=replace(desk.workspace.history, results=(edited,)))
    assert not reopened(workspace).shown(Search).recipe.can_be_fitted


def test_a_programs_result_is_reattached_only_if_its_table_was_a_file(serve, tmp_path):
    frame = WARDS.drop(columns="sex")
    for data, can_be_fitted in ((frame, False), (read_table(frame.to_csv(index=False).encode()), True)):
        path = tmp_path / f"{can_be_fitted}.zip"
        evaluate(data, "ill", RidgeClassifier(), methods="holdout").save(path)
        opened, _ = open_workspace(path.read_bytes())
        assert opened.shown(Evaluation).candidate.recipe.can_be_fitted == can_be_fitted


def test_a_change_that_a_shortened_repr_hides_changes_the_description():
    def long(centred):
        scalers = [StandardScaler(with_mean=centred or place != 45) for place in range(50)]
        return make_pipeline(*scalers, RidgeClassifier())

    assert repr(long(True)) == repr(long(False))
    first, again, other = (own_recipe(long(centred)).description for centred in (True, True, False))
    assert first == again != other
